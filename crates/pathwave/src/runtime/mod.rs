//! The machinery between the API and the backends. It knows no algorithm: `solvers` has those.
//!
//! ```text
//! request → triage → plan → queue ⇉ solvers (CPU and GPU) → paths
//!                     ↑                ↑
//!                 cost model       index cache ← space ← edits
//! ```

mod backends;
mod background;
mod cache;
mod clock;
mod cost;
mod dispatch;
mod estimator;
#[cfg_attr(not(feature = "any-wgpu"), path = "no_gpu.rs")]
pub(crate) mod gpu;
mod index;
mod live;
mod offer;
mod pacer;
mod pipeline;
mod plan;
mod popular;
mod prepare;
mod processor;
mod queue;
mod solver;
#[cfg(test)]
mod tests;

pub(crate) use backends::Runtime;
pub(crate) use cache::AfterEdit;
pub(crate) use cost::{Side, Task, Work};
pub(crate) use index::{Context, Estimate, Estimator, Index, OnCpu, Pinned};
pub(crate) use live::Live;
pub(crate) use pacer::Pacer;
pub(crate) use plan::Pace;
pub(crate) use processor::{Accelerator, Concurrency};
pub(crate) use solver::{
    Join, Method, N_SAMPLES, Role, Row, Sample, Selection, Solver, Table, spread,
};
