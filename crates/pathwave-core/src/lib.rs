//! The GPU backend of Pathwave: the host side of its kernels, their scheduler and memory plan.
//!
//! This crate is an internal part of `pathwave`, and its interface may change in any release.

#[cfg(all(feature = "wgpu-29", not(feature = "wgpu-31")))]
pub extern crate wgpu_29 as wgpu;
#[cfg(not(any(feature = "wgpu-29", feature = "wgpu-31")))]
pub extern crate wgpu_30 as wgpu;
#[cfg(feature = "wgpu-31")]
pub extern crate wgpu_31 as wgpu;

mod adapter;
mod astar;
mod crowd;
mod device;
mod diffusion;
mod error;
mod field;
mod gpu;
mod graph;
mod hpa;
mod jps;
mod landmarks;
mod memory;
mod resident;
#[cfg(test)]
mod shader_tests;
mod shaders;
mod sight;
mod slots;
mod tuning;

pub use adapter::{Adapter, AdapterKind, DeviceLimits, Identity};
pub use astar::{Batch, InPlaceSearch, InPlaceSpec, SearchRun, SearchStats};
pub use crowd::ResidentCrowd;
pub use device::{Allowance, Throttle};
pub use diffusion::ResidentScents;
pub use error::GpuError;
pub use field::{ResidentField, SAMPLE_WGSL};
pub use gpu::{Gpu, Usage};
pub use graph::ResidentGraph;
pub use hpa::{ResidentHierarchy, Routing};
pub use jps::ResidentJumps;
pub use landmarks::ResidentLandmarks;
pub use resident::ResidentLayer;
pub use tuning::{Lanes, Tuning};
