//! The HPA* kernels, joined from their pieces.

use pathwave_model::FlowCode;
use pathwave_model::hpa::{ClusterSize, Lattice};
use pathwave_model::tiling::TILE_SHIFT;

use super::wire;
use crate::device::Access::{self, Read, ReadWrite, Uniform};
use crate::shader::{Recipe, Shader, wgsl};
use crate::slots::{self, Appetite};

/// Whether something is looked up, or worked out by each query that needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Stored,
    OnDemand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HpaKernel {
    Entrances,
    Survey,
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
            lanes: self.lanes(),
            slot_bytes: wire::SLOT_BYTES,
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
        let hungriest = Self::Query { routes: Source::OnDemand, legs: Source::OnDemand };
        hungriest.appetite(lattice, row_words, 1).least_bytes()
    }

    fn lanes(self) -> u32 {
        match self {
            // A query of look-ups has work for few lanes, and waits on memory.
            Self::Query { routes: Source::Stored, legs: Source::Stored } => 32,
            Self::Tabulate | Self::Query { routes: Source::OnDemand, .. } => 256,
            _ => wire::MAX_PORTS,
        }
    }
}

impl Recipe for HpaKernel {
    fn bindings(self) -> &'static [Access] {
        match self {
            Self::Entrances | Self::Survey => &[Uniform, Read, Read, ReadWrite, ReadWrite],
            _ => &[
                Uniform, Read, ReadWrite, ReadWrite, ReadWrite, Uniform, Read, Read, ReadWrite,
                ReadWrite,
            ],
        }
    }

    fn shader(self) -> Shader {
        const SOLVER: &str = wgsl!("hpa/solver.wgsl");
        const SEARCH: &str = wgsl!("hpa/search.wgsl");
        let building = |label| {
            Shader::new(label, &[wgsl!("common/saturating.wgsl"), wgsl!("hpa/build_bindings.wgsl")])
                .with_constant("LANES", self.lanes())
                .with_constant("TILE_SHIFT", TILE_SHIFT)
        };
        let in_slots =
            |label| slots::shader(label, self.lanes()).with_pieces(&[wgsl!("hpa/bindings.wgsl")]);
        let shader = match self {
            Self::Entrances => building("entrances").with_pieces(&[wgsl!("hpa/entrances.wgsl")]),
            Self::Survey => building("survey").with_pieces(&[SOLVER, wgsl!("hpa/survey.wgsl")]),
            Self::Tabulate => {
                in_slots("tabulate").with_pieces(&[SEARCH, wgsl!("hpa/tabulate.wgsl")])
            }
            Self::Query { routes, legs } => in_slots("query")
                .with_pieces(&[wgsl!("hpa/query.wgsl"), wgsl!("hpa/refine.wgsl")])
                .with_pieces(match routes {
                    Source::Stored => &[wgsl!("hpa/routes_stored.wgsl")],
                    Source::OnDemand => &[SEARCH, wgsl!("hpa/routes_searched.wgsl")],
                })
                .with_pieces(match legs {
                    Source::Stored => &[wgsl!("hpa/legs_stored.wgsl")],
                    Source::OnDemand => &[SOLVER, wgsl!("hpa/legs_solved.wgsl")],
                }),
        };
        shader
            .with_pieces(&[
                wgsl!("common/grid.wgsl"),
                wgsl!("common/layer.wgsl"),
                wgsl!("hpa/graph.wgsl"),
            ])
            .with_constant("FLOW_FIRST_MOVE", FlowCode::FIRST_MOVE.0)
            .with_constant("MAX_CLUSTER_SIZE", ClusterSize::MAX.get())
            .with_constant("CLUSTER_HEADER_WORDS", wire::CLUSTER_HEADER_WORDS)
            .with_constant("MAX_PORTS", wire::MAX_PORTS)
            .with_constant("MAX_LEGS", wire::MAX_LEGS)
    }
}
