//! The host side of jump point search, in `shaders/jps/`.

mod search;
mod table;

pub use table::ResidentJumps;
