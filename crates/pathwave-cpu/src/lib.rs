//! The CPU backend of Pathwave: the GPU's answers, point for point, on all cores.
//!
//! This crate is an internal part of `pathwave`, and its interface may change in any release.

mod astar;
mod buckets;
mod costs;
mod cpu;
mod diffusion;
mod field;
mod graph;
mod hpa;
mod jps;
mod landmarks;
mod pruning;
mod smoothing;

pub use cpu::{Batch, Cpu, SearchStats, ThreadPoolError};
pub use diffusion::settle_for;
pub use hpa::Hierarchy;
pub use jps::Jumps;
pub use landmarks::Landmarks;
