//! Searches and shortest-path trees on graphs: the twin of `shaders/graph/`.

mod forest;
mod search;

pub use forest::Forest;
pub use search::{cost_rows, landmarks, solve};
