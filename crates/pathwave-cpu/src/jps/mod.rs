//! Jump point search with precomputed jumps: the twin of `shaders/jps/`.

mod search;
mod table;
mod visited;

pub use table::Jumps;
