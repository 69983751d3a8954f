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
//! beside the renderer, within a budget for each frame. On a [`NavMesh`], or [on a layer](Engine::any_angle), paths can
//! take any angle. [`Link`]s join any two cells, also of different [floors](Map::from_floors).
//! The agents of a [`CrowdSimulation`] walk to their goals, and keep apart.
//!
//! # Which path
//! Of the cheapest paths there is one right one. From the start, it always takes the first move,
//! in the order E, S, W, N, SE, SW, NW, NE, that lies on a cheapest route to any goal. The backend,
//! the GPU, the thread count, the memory budget and the other requests never change it.
//!
//! # Async
//! Each call that can wait for the GPU has an `async` form, which needs no particular executor. It
//! yields while it waits for the GPU, or for searches on the engine's threads. Triage, smoothing,
//! and fields, diffusions and crowds on the CPU run within a poll.
//!
//! Dropping such a future cancels the work, and leaves the engine sound. `paths` is then empty, and
//! a field, a diffusion or a [`CrowdSimulation`] on the GPU that was being changed is [lost](Error::Lost).
//!
//! # Features
//! `gpu`, on by default, brings in wgpu 30. `wgpu-29` or `wgpu-31` selects that version instead.
//! Without any of them the engine runs on the CPU alone. `serde` lets a [`Map`], a [`Profile`] and an
//! [`OwnedPath`] be saved.
//!
//! # Stability
//! What is documented here keeps working in later releases. Items that are hidden from these pages
//! serve Pathwave's own crates, and may change.

// Without wgpu, much that serves the GPU has no use.
#![cfg_attr(not(feature = "any-wgpu"), allow(unused))]

mod api;
mod runtime;
mod scheduler;
mod solvers;
mod types;

pub use api::builder::{EngineBuilder, gpus, gpus_async};
pub use api::crowd::Crowd;
pub use api::diffusion::Diffusion;
pub use api::engine::Engine;
pub use api::field::Field;
#[cfg(feature = "any-wgpu")]
pub use api::gpu_batch::{GpuBatch, GpuBatchSpec};
pub use api::hpa::AbstractGraph;
#[doc(hidden)]
pub use api::internals;
pub use api::matrix::CostTable;
pub use api::simulation::CrowdSimulation;
#[cfg(feature = "any-wgpu")]
pub use pathwave_core::{SAMPLE_WGSL, wgpu};
pub use pathwave_model::crowd::{
    AgentFault, AgentId, AgentSpec, AgentState, AgentStatus, CrowdError, Destination, Formation,
};
pub use pathwave_model::graph::{Graph, GraphEdit, GraphRequest, NodeId, Route, Routes};
pub use pathwave_model::hpa::{ClusterSize, Refinement};
pub use pathwave_model::jps::JumpRefusal;
pub use pathwave_model::labels::LabelFileError;
pub use pathwave_model::mesh::{
    MeshEdit, MeshError, MeshOptions, MeshPath, MeshPaths, MeshPoint, MeshRequest, NavMesh,
    Obstacle, ObstacleId, PolygonFault, RayHit,
};
pub use pathwave_model::{
    Agent, Cause, Cell, Charge, Cost, CostScale, DiagonalRule, DiffusionRun, Edit, End,
    Explanation, FieldDetail, FieldGrid, FieldSample, FieldSpec, Floor, Flow, HexLayout, Inflation,
    Length, Link, LinkId, LinkKind, Map, ModelError, OverlayEdit, OwnedPath, Path, PathPart, Paths,
    Placement, Pose, Profile, RegionId, RegionMap, Request, Scent, Side, Status, StepCosts,
    TakenLink, Terrain, Weight, WeightOptions,
};
pub use scheduler::{Answer, Priority, Scheduler, Submission, Ticket};
pub use types::{
    Algorithm, Backend, Device, DeviceKind, Error, FrameBudget, FrameReport, GpuFault, GraphId,
    LayerId, MapId, MapVersion, MeshId, Options, Reason, Report, Share,
};
