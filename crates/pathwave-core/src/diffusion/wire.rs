//! What the host and the diffusion kernels exchange. `diffusion/bindings.wgsl` documents it.

use bytemuck::{Pod, Zeroable};
use pathwave_model::{Point, Scent};

pub(crate) const LANES: u32 = 256;
pub(crate) const STEPS_PER_DISPATCH: u32 = 4;
/// The side of the part of a window that a workgroup writes.
pub(crate) const WINDOW_STRIDE: u32 = 32 - 2 * STEPS_PER_DISPATCH;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Params {
    pub width: u32,
    pub height: u32,
    pub tiles_across: u32,
    pub least_weight: u32,
    pub damping: u32,
    pub settles: u32,
    pub n_sources: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Source {
    pub scent: Scent,
    pub cell: Point,
    pub padding: u32,
}

/// `Clock`, up to its marks.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ClockHeader {
    pub step: u32,
    pub last_step: u32,
    pub last_growth: u32,
    pub half: u32,
    pub n_groups_done: u32,
}
