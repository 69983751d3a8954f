//! What the host and the field kernels exchange. `field/bindings.wgsl` documents each field.

use bytemuck::{Pod, Zeroable};
use pathwave_model::Point;

/// Four sweeps abreast, and one lane for each word of a tile's flows.
pub(crate) const LANES: u32 = 128;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Params {
    pub tiles_across: u32,
    pub tiles_down: u32,
    pub n_fields: u32,
    pub n_seeds: u32,
    pub field_words: u32,
    pub costs_base: u32,
    pub goals_base: u32,
    pub straight_cost: u32,
    pub diagonal_cost: u32,
    pub band: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Seed {
    pub field_ix: u32,
    pub cell: Point,
    pub cost: u32,
    pub goal_ix: u32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TileState {
    pub least_cost: [u32; 2],
    pub listed: [u32; 2],
    pub is_dirty: u32,
}

/// `Agenda`, up to its array of tiles.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AgendaHeader {
    pub round: u32,
    pub n_groups_done: u32,
    pub n_awake: [u32; 2],
    pub least_cost: [u32; 2],
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Probe {
    pub step: [i32; 2],
    pub cost: u32,
    pub goal: u32,
    pub is_reached: u32,
    pub padding: u32,
}
