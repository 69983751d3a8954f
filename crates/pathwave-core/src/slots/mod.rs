//! The scheduler of `shaders/slots/`, for searches whose memory is known before they start.
//!
//! Each workgroup has a *slot*, and takes one query after another from a queue. A *launch* is one
//! dispatch of a few milliseconds and its readback. Queries carry on from one launch to the next.

mod collector;
mod launcher;
pub(crate) mod open_list;
pub(crate) mod wire;
mod workspace;

use pathwave_model::tiling::TILE_SHIFT;

use crate::shader::{Shader, wgsl};
pub(crate) use launcher::Errand;
pub(crate) use workspace::{Appetite, Workspace};

/// The scheduler's part of a kernel.
pub(crate) fn shader(label: &'static str, lanes: u32) -> Shader {
    Shader::new(label, &[wgsl!("common/saturating.wgsl"), wgsl!("slots/slots.wgsl")])
        .with_constant("LANES", lanes)
        .with_constant("TILE_SHIFT", TILE_SHIFT)
        .with_constant("CONTINUED", wire::CONTINUED)
        .with_constant("UNFINISHED", wire::UNFINISHED)
        .with_constant("OUTGROWN", wire::OUTGROWN)
}
