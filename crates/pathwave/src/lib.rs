//! Batch pathfinding on any GPU: optimal paths, identical on every device and on the CPU.
//!
//! ```
//! use pathwave::{Cell, Engine, Map, Profile, Request};
//!
//! // A cell's number is its weight, and 0 is a wall.
//! let map = Map::new(4, 2, &[
//!     1, 0, 1, 1,
//!     1, 1, 1, 9,
//! ])?;
//! let mut engine = Engine::new()?;
//! let map = engine.add_map(map);
//! let walker = engine.add_layer(map, Profile::default())?;
//! let paths = engine.solve(walker, &[Request::new((0, 0), (3, 0))])?;
//!
//! let turns: Vec<Cell> = paths.get(0).unwrap().turning_points().collect();
//! assert_eq!(turns, [(0, 0), (0, 1), (2, 1), (3, 0)].map(Cell::from));
//! # Ok::<(), pathwave::Error>(())
//! ```
//!
//! A [`Map`] holds terrain, and a [`Profile`] describes one kind of unit. The [`Engine`] compiles
//! the two into a *layer*, on which it answers batches of [`Request`]s with [`Paths`]. When many
//! units share a goal, one [`Field`] serves them all. In a game, a [`Scheduler`] runs the engine
//! beside the renderer, within a budget for each frame.
//!
//! # Which path
//! Of the cheapest paths there is one right one. From the start, it always takes the first move,
//! in the order E, S, W, N, SE, SW, NW, NE, that lies on a cheapest route to any goal. The backend,
//! the GPU, the thread count, the memory budget and the other requests never change it.
//!
//! # Features
//! `gpu`, on by default, brings in wgpu 30. `wgpu-29` or `wgpu-31` selects that version instead.
//! Without any of them the engine runs on the CPU alone.
//!
//! # Stability
//! What is documented here keeps working in later releases. Items that are hidden from these pages
//! serve Pathwave's own crates, and may change.

mod builder;
mod by_fields;
mod by_queries;
mod by_search;
mod crowd;
mod device;
mod diffusion;
mod engine;
mod error;
mod field;
mod forecast;
#[cfg_attr(not(feature = "any-wgpu"), path = "no_gpu.rs")]
mod gpu;
mod graph;
mod hierarchy;
mod ids;
mod method;
mod options;
mod planner;
mod report;
mod routing;
mod scheduler;
mod selector;
mod sight;
mod solve;
mod world;

pub use builder::{Backend, EngineBuilder};
pub use crowd::Crowd;
pub use device::{Device, DeviceKind};
pub use diffusion::Diffusion;
pub use engine::Engine;
pub use error::{Error, GpuFault};
pub use field::Field;
pub use gpu::gpus;
#[cfg(feature = "any-wgpu")]
pub use gpu::{GpuBatch, GpuBatchSpec};
pub use graph::CostTable;
pub use hierarchy::AbstractGraph;
pub use ids::{GraphId, LayerId, MapId, MapVersion};
pub use options::{Algorithm, Options};
#[cfg(feature = "any-wgpu")]
pub use pathwave_core::{SAMPLE_WGSL, wgpu};
pub use pathwave_model::graph::{Graph, GraphRequest, NodeId, Route, Routes};
pub use pathwave_model::hpa::{ClusterSize, Refinement};
pub use pathwave_model::jps::JumpRefusal;
pub use pathwave_model::{
    Agent, Cell, Cost, DiagonalRule, DiffusionRun, Edit, FieldDetail, FieldGrid, FieldSample,
    FieldSpec, Flow, Map, ModelError, Path, Paths, Placement, Profile, Request, Scent, Side,
    Status, StepCosts, Terrain, Weight,
};
pub use report::Report;
pub use scheduler::{Answer, FrameBudget, FrameReport, Priority, Scheduler, Submission, Ticket};
