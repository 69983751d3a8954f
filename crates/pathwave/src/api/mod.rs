//! The engine, and the types that it hands out.

pub(crate) mod builder;
pub(crate) mod crowd;
pub(crate) mod diffusion;
pub(crate) mod engine;
pub(crate) mod field;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu_batch;
mod graph;
pub(crate) mod hpa;
pub mod internals;
mod labels;
pub(crate) mod matrix;
mod mesh;
mod overlay;
mod reach;
mod sight;
pub(crate) mod simulation;
mod solve;
mod world;
