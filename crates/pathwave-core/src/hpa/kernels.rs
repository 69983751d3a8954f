//! The HPA* kernels, joined from their pieces.

use pathwave_model::FlowCode;
use pathwave_model::hierarchy::{ClusterSize, SPACING, WIDE_RUN};
use pathwave_model::tiling::TILE_SHIFT;

use super::wire;
use crate::device::Access::{self, Read, ReadWrite, Uniform};
use crate::shader::{Recipe, Shader, wgsl};

/// Whether something is looked up, or worked out by each trip that needs it.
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
    Trip { routes: Source, legs: Source },
}

impl HpaKernel {
    fn lanes(self) -> u32 {
        match self {
            // A trip of look-ups has work for few lanes, and waits on memory.
            Self::Trip { routes: Source::Stored, legs: Source::Stored } => 32,
            Self::Tabulate | Self::Trip { routes: Source::OnDemand, .. } => 256,
            _ => wire::MAX_PORTS,
        }
    }
}

impl Recipe for HpaKernel {
    fn bindings(self) -> &'static [Access] {
        match self {
            Self::Entrances | Self::Survey => &[Uniform, Read, Read, ReadWrite, ReadWrite],
            _ => {
                &[Uniform, Read, Read, Read, ReadWrite, ReadWrite, ReadWrite, ReadWrite, ReadWrite]
            }
        }
    }

    fn shader(self) -> Shader {
        const BUILD: &str = wgsl!("hpa/build_bindings.wgsl");
        const SLOTS: &str = wgsl!("hpa/slots.wgsl");
        const SOLVER: &str = wgsl!("hpa/solver.wgsl");
        const SEARCH: &str = wgsl!("hpa/search.wgsl");
        let shader = match self {
            Self::Entrances => Shader::new("entrances", &[BUILD, wgsl!("hpa/entrances.wgsl")]),
            Self::Survey => Shader::new("survey", &[BUILD, SOLVER, wgsl!("hpa/survey.wgsl")]),
            Self::Tabulate => Shader::new("tabulate", &[SLOTS, SEARCH, wgsl!("hpa/tabulate.wgsl")]),
            Self::Trip { routes, legs } => {
                Shader::new("trip", &[SLOTS, wgsl!("hpa/trip.wgsl"), wgsl!("hpa/refine.wgsl")])
                    .with_pieces(match routes {
                        Source::Stored => &[wgsl!("hpa/routes_stored.wgsl")],
                        Source::OnDemand => &[SEARCH, wgsl!("hpa/routes_searched.wgsl")],
                    })
                    .with_pieces(match legs {
                        Source::Stored => &[wgsl!("hpa/legs_stored.wgsl")],
                        Source::OnDemand => &[SOLVER, wgsl!("hpa/legs_solved.wgsl")],
                    })
            }
        };
        shader
            .with_pieces(&[
                wgsl!("common/grid.wgsl"),
                wgsl!("common/layer.wgsl"),
                wgsl!("common/saturating.wgsl"),
                wgsl!("hpa/graph.wgsl"),
            ])
            .with_constant("LANES", self.lanes())
            .with_constant("TILE_SHIFT", TILE_SHIFT)
            .with_constant("FLOW_FIRST_MOVE", FlowCode::FIRST_MOVE.0)
            .with_constant("MAX_CLUSTER_SIZE", ClusterSize::MAX.get())
            .with_constant("WIDE_RUN", WIDE_RUN)
            .with_constant("SPACING", SPACING)
            .with_constant("CLUSTER_HEADER_WORDS", wire::CLUSTER_HEADER_WORDS)
            .with_constant("MAX_PORTS", wire::MAX_PORTS)
            .with_constant("MAX_LEGS", wire::MAX_LEGS)
            .with_constant("CONTINUED", wire::CONTINUED)
            .with_constant("UNFINISHED", wire::UNFINISHED)
    }
}
