//! The scheduler of `shaders/slots/`, for searches whose memory is known before they start.
//!
//! Each workgroup has a *slot*, and takes one query after another from a queue. A *launch* is one
//! dispatch of a few milliseconds and its readback. Queries carry on from one launch to the next.

mod collector;
mod launcher;
mod workspace;

pub(crate) use launcher::Errand;
pub(crate) use workspace::{Appetite, Workspace};

use crate::shaders::slots::{open_list, runner as wire};

/// An item that is not due takes this many bytes of scratch memory.
pub(crate) const ITEM_BYTES: u64 = size_of::<open_list::Item>() as u64;
/// The binding `slots` has this much before its array, in every kernel.
const SLOTS_HEADER_BYTES: u64 = crate::shaders::jps::search(32).bindings()[2].bytes;
