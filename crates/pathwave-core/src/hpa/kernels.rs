//! The HPA* kernels that run in slots, and the memory that they need.

use pathwave_model::hpa::Lattice;

use super::wire;
use crate::shaders::{KernelVariant, hpa};
use crate::slots::Appetite;

/// Whether something is looked up, or worked out by each query that needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Stored,
    OnDemand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HpaKernel {
    Tabulate,
    Query { routes: Source, legs: Source },
}

impl HpaKernel {
    /// What a slot needs, if it refines `n_legs` hops at a time.
    pub(super) fn appetite(self, lattice: Lattice, row_words: u64, n_legs: u64) -> Appetite {
        let has_own_row = matches!(self, Self::Query { routes: Source::OnDemand, .. });
        let has_own_fields = matches!(self, Self::Query { legs: Source::OnDemand, .. });
        let searches = has_own_row || self == Self::Tabulate;
        Appetite {
            lanes: self.variant().lanes(),
            slot_bytes: self.variant().slot_bytes(),
            scratch_bytes: u64::from(searches) * 3 * 4 * lattice.grid.area() as u64,
            needs_zeroed_scratch: searches,
            extra_bytes: [
                u64::from(has_own_fields) * n_legs * wire::field_bytes(lattice),
                u64::from(has_own_row) * 4 * row_words,
            ],
            record_points: n_legs * wire::leg_points(lattice),
        }
    }

    /// The least memory in which any of these kernels runs.
    pub(super) fn least_bytes(lattice: Lattice, row_words: u64) -> u64 {
        let largest = Self::Query { routes: Source::OnDemand, legs: Source::OnDemand };
        largest.appetite(lattice, row_words, 1).least_bytes()
    }

    pub(super) fn variant(self) -> KernelVariant {
        match self {
            Self::Tabulate => hpa::TABULATE,
            Self::Query { routes, legs } => {
                hpa::query(legs == Source::Stored, routes == Source::Stored)
            }
        }
    }
}
