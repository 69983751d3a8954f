//! The host side of `shaders/slots/`, for searches whose memory is known before they start.
//!
//! Each workgroup has a *slot*, and takes one query after another from a queue. A *launch* is one
//! dispatch of a few milliseconds and its readback. Queries carry on from one launch to the next.

mod collector;
mod goal_sets;
mod in_place;
mod job;
mod workspace;

pub(crate) use goal_sets::GoalSets;
pub(crate) use in_place::InPlaceSlots;
pub(crate) use job::{GROWTH, SlotKernel, solve_growing};
pub(crate) use workspace::{ITEM_BYTES, SlotLayout, room};
