//! What the host and the jump point kernels exchange. `shaders/jps/` documents each field.

use bytemuck::{Pod, Zeroable};

/// The bits of a claim that hold its route. The others hold an estimate within the band.
pub(crate) const ROUTE_BITS: u32 = 18;
pub(crate) const ENTRY_BYTES: u64 = 12;
pub(crate) const PROGRESS_WORDS: u32 = 7;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BuildParams {
    pub width: u32,
    pub height: u32,
    pub tiles_across: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Params {
    pub width: u32,
    pub height: u32,
    pub tiles_across: u32,
    pub straight_cost: u32,
    pub diagonal_cost: u32,
    pub weight: u32,
    pub per_long: u32,
    pub per_short: u32,
    pub least_band: u32,
    pub greatest_band: u32,
    pub longest_jump: u32,
    pub scratch_words: u32,
    pub hash_shift: u32,
    pub far_capacity: u32,
    pub tally: u32,
}
