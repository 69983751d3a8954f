//! The CPU backend of Pathwave: the GPU's answers, point for point, on all cores.
//!
//! This crate is an internal part of `pathwave`, and its interface may change in any release.

pub mod astar;
mod buckets;
mod costs;
mod cpu;
pub mod crowd;
pub mod diffusion;
pub mod field;
pub mod graph;
mod hpa;
mod jps;
mod labels;
mod landmarks;
mod links;
mod mesh;
mod pruning;
pub mod smoothing;
mod trail;

pub use cpu::Cpu;
pub use hpa::{Hierarchy, StoredRoutes};
pub use jps::{CornerGraph, Jumps};
pub use labels::{Labels, Tie};
pub use landmarks::LandmarkTable;
pub use links::LinkFields;
pub use mesh::KnownArcs;
