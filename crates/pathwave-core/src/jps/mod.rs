//! The host side of jump point search, in `shaders/jps/`.

mod build;
mod search;

use crate::device::Buffer;

/// The jumps of a layer on the GPU. They count against the memory budget until this is dropped.
#[derive(Debug)]
pub struct ResidentJumps {
    table: Buffer,
    /// The orders that have been sent to be built, wrapping.
    tally: u32,
    /// The last size of slot that was too small for a search.
    outgrown_capacity: u64,
}
