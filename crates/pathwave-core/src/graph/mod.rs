//! The host side of searches on graphs, in `shaders/graph/`.

mod layout;
mod search;

pub use search::{ResidentGraph, ResidentHeuristic};
