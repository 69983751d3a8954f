//! Games at 60 frames a second, with new requests and edits, under a budget, on a borrowed device.

mod buffers;
mod check;
mod game;
mod renderer;
mod works;

pub use buffers::{Round, time_in_buffers};
pub use game::{Log, Rules, percentile, play};
