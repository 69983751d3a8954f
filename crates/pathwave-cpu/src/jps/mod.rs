//! Jump point search with precomputed jumps: the twin of `shaders/jps/`.

mod search;
mod table;
mod visited;

pub(crate) use search::Jumper;
pub use table::Jumps;
