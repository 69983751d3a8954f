//! What the host and the HPA* kernels exchange. `shaders/hpa/` documents each field.

use bytemuck::{Pod, Zeroable};
use pathwave_model::Layer;
use pathwave_model::hpa::{ClusterSize, Lattice};
use pathwave_model::tiling::TILE_SIDE;

pub(crate) const CLUSTER_HEADER_WORDS: u32 = 8;
pub(crate) const MAX_PORTS: u32 = 4 * ClusterSize::MAX.get();
/// The most hops that are refined together.
pub(crate) const MAX_LEGS: u32 = 96;
/// The host only sizes a slot.
pub(crate) const SLOT_BYTES: u64 = 60 + 8 * MAX_LEGS as u64;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Grid {
    pub width: u32,
    pub height: u32,
    pub tiles_across: u32,
    pub straight_cost: u32,
    pub diagonal_cost: u32,
    pub pitch: u32,
    pub clusters_across: u32,
    pub clusters_down: u32,
}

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

/// The size of the field of one port in one sense.
pub(crate) fn field_bytes(lattice: Lattice) -> u64 {
    4 * u64::from((lattice.pitch / 8 + 1) * (lattice.pitch + 1))
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BuildParams {
    pub grid: Grid,
    pub stores_fields: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Order {
    pub first_nodes: [u32; 4],
    pub cluster_ix: u32,
    pub block: u32,
    pub first_field: u32,
    pub padding: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Params {
    pub grid: Grid,
    pub per_long: u32,
    pub per_short: u32,
    pub band: u32,
    pub row_words: u32,
    pub row_of: u32,
    pub tally: u32,
    pub refined_steps: u32,
    pub hops_per_record: u32,
}
