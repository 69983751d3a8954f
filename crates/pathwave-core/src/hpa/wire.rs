//! Sizes and parameters for the HPA* kernels.

use pathwave_model::Layer;
use pathwave_model::hpa::Lattice;
use pathwave_model::tiling::TILE_SIDE;

pub(crate) use crate::shaders::hpa::bindings::{MAX_LEGS, Params};
pub(crate) use crate::shaders::hpa::build_bindings::{Params as BuildParams, Task};
pub(crate) use crate::shaders::hpa::graph::{CLUSTER_HEADER_WORDS, Grid};

impl Grid {
    pub fn new(layer: &Layer, lattice: Lattice) -> Self {
        let costs = layer.profile().step_costs();
        Self {
            width: lattice.extent.width,
            height: lattice.extent.height,
            tiles_across: lattice.extent.in_tiles(TILE_SIDE).width,
            straight_cost: costs.straight(),
            diagonal_cost: costs.diagonal(),
            pitch: lattice.pitch,
            clusters_across: lattice.grid.width,
            clusters_down: lattice.grid.height,
        }
    }
}

/// The most turning points of a leg, with the end of its path.
pub(crate) fn leg_points(lattice: Lattice) -> u64 {
    u64::from(lattice.pitch + 1).pow(2) + 1
}

/// The size of the field of one port in one direction.
pub(crate) fn field_bytes(lattice: Lattice) -> u64 {
    4 * u64::from((lattice.pitch / 8 + 1) * (lattice.pitch + 1))
}
