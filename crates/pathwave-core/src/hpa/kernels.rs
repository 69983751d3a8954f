//! The HPA* kernels that run in slots, and the sizes that go with them.

use pathwave_model::Layer;
use pathwave_model::hpa::Lattice;
use pathwave_model::tiling::TILE_SIDE;

use crate::shaders::common::weights::Weights;
use crate::shaders::hpa::{self, graph::Grid};
use crate::slots::SlotLayout;

/// Whether something is looked up, or worked out by each query that needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Stored,
    OnDemand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HpaKernel {
    Tabulate,
    Query { routes: Source, legs: Source, is_wide: bool },
}

/// The words that a slot has for the costs of its search, and for each of its two open lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SlotSize {
    pub cost_words: u64,
    pub list_words: u64,
    /// Whether the costs are in a hash table, which a search may outgrow.
    pub is_hashed: bool,
}

impl SlotSize {
    /// Enough for any search.
    pub fn whole(lattice: Lattice, row_words: u64) -> Self {
        Self { cost_words: row_words, list_words: lattice.grid.area() as u64, is_hashed: false }
    }

    /// With a hash table of `n_words`, a power of two, if that is smaller.
    pub fn or_hashed(self, n_words: u64) -> Self {
        let list_words = (n_words / 32).clamp(1, self.list_words);
        if n_words < self.cost_words {
            Self { cost_words: n_words, list_words, is_hashed: true }
        } else {
            self
        }
    }
}

impl HpaKernel {
    pub fn has_own_costs(self) -> bool {
        matches!(self, Self::Query { routes: Source::OnDemand, .. })
    }

    pub fn cost_words(self, size: SlotSize) -> u64 {
        if self.has_own_costs() { size.cost_words } else { 0 }
    }

    /// What a slot needs, if it refines `n_legs` hops at a time.
    pub fn layout(self, lattice: Lattice, size: SlotSize, n_legs: u64) -> SlotLayout {
        let has_own_fields = matches!(self, Self::Query { legs: Source::OnDemand, .. });
        let searches = self.has_own_costs() || self == Self::Tabulate;
        let scratch_words =
            lattice.grid.area() as u64 + 2 * size.list_words + self.cost_words(size);
        SlotLayout {
            kernel: match self {
                Self::Tabulate => hpa::TABULATE,
                Self::Query { routes, legs, is_wide } => {
                    hpa::query(legs == Source::Stored, routes == Source::Stored, is_wide)
                }
            },
            scratch_bytes: u64::from(searches) * 4 * scratch_words,
            needs_zeroed_scratch: searches,
            extra_bytes: [u64::from(has_own_fields) * n_legs * field_bytes(lattice), 0],
            record_points: n_legs * leg_points(lattice),
        }
    }

    /// The least memory in which any of these kernels runs.
    pub fn least_bytes(lattice: Lattice, row_words: u64) -> u64 {
        let largest =
            Self::Query { routes: Source::OnDemand, legs: Source::OnDemand, is_wide: true };
        largest.layout(lattice, SlotSize::whole(lattice, row_words), 1).least_bytes()
    }
}

impl Grid {
    pub fn new(layer: &Layer, lattice: Lattice) -> Self {
        Self {
            weights: Weights::of(layer),
            width: lattice.extent.width,
            height: lattice.extent.height,
            tiles_across: lattice.extent.in_tiles(TILE_SIDE).width,
            pitch: lattice.pitch,
            clusters_across: lattice.grid.width,
            clusters_down: lattice.grid.height,
            n_clusters: lattice.grid.area() as u32,
            words_per_field_row: words_per_field_row(lattice),
        }
    }
}

/// The most turning points of a leg, with the end of its path.
pub(super) fn leg_points(lattice: Lattice) -> u64 {
    u64::from(lattice.pitch + 1).pow(2) + 1
}

/// The size of the field of one port in one direction.
pub(super) fn field_bytes(lattice: Lattice) -> u64 {
    4 * u64::from(words_per_field_row(lattice) * (lattice.pitch + 1))
}

fn words_per_field_row(lattice: Lattice) -> u32 {
    lattice.pitch / 8 + 1
}
