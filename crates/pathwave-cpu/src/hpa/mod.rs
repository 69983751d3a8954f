//! HPA*: the twin of `shaders/hpa/`.

mod cluster;
mod hierarchy;
mod links;
mod route;
mod search;

pub(crate) use hierarchy::Graph;
pub use hierarchy::Hierarchy;
pub(crate) use route::Router;
