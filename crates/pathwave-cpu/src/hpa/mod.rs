//! HPA*: the twin of `shaders/hpa/`.

mod cluster;
mod hierarchy;
mod links;
mod route;
mod search;

pub use hierarchy::{Hierarchy, StoredRoutes};
