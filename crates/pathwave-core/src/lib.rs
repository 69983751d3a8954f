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
pub mod astar;
mod avoidance;
mod batch;
mod budget;
mod crowd;
mod device;
mod diffusion;
mod driver;
mod error;
mod field;
mod gpu;
mod graph;
mod hpa;
mod in_place;
mod job;
mod jps;
mod labels;
mod landmarks;
mod layer;
mod memory;
mod pace;
#[cfg(test)]
mod shader_tests;
mod shaders;
pub mod sight;
mod slots;
mod transfer;
mod tuning;

pub use adapter::{Adapter, AdapterKind, Identity};
pub use avoidance::ResidentBodies;
pub use batch::{InPlaceBatch, InPlaceIndex};
pub use crowd::ResidentCrowd;
pub use diffusion::ResidentScents;
pub use error::GpuError;
use error::Result;
pub use field::{ResidentField, SAMPLE_WGSL};
pub use gpu::{Event, Evict, Gpu, Interceptor, SearchCounts, Usage};
pub use graph::{ResidentGraph, ResidentHeuristic};
pub use hpa::{ResidentHierarchy, ResidentRoutes, Routing};
pub use in_place::InPlaceSpec;
pub use jps::ResidentJumps;
pub use labels::ResidentLabels;
pub use landmarks::ResidentLandmarks;
pub use layer::ResidentLayer;
pub use pace::{Allowance, Throttle};
pub use tuning::{Lanes, Tuning};
