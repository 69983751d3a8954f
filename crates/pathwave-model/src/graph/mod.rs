//! Roadmap graphs: their data, their requests and answers, and their tie rule.

mod adjacency;
mod edit;
mod heuristic;
mod request;
mod roadmap;
mod routes;
mod tie_rule;

pub use adjacency::{Adjacency, Link, NodeId};
pub use edit::{CheckedEdits, GraphChange, GraphEdit};
pub use heuristic::{GraphHeuristic, Positions};
pub use request::GraphRequest;
pub use roadmap::Graph;
pub use routes::{Route, Routes};
pub use tie_rule::{Tracer, Tree};
