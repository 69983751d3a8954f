//! The host side of the batch search in `shaders/astar/`.
//!
//! A batch runs as a series of *launches*, each one submission with its own readback. A launch
//! is a few *slices*: a dispatch of the search, and then of the steward and the sweep, which look
//! after the page pool. Searches carry on from one slice to the next.

mod feeder;
mod in_place;
pub(crate) mod kernels;
mod launcher;
mod plan;
mod run;
mod shape;
pub(crate) mod wire;
mod workspace;

use pathwave_model::{Guidance, Layer, Request};

use crate::{ResidentLandmarks, ResidentLayer};
pub use in_place::{InPlaceSearch, InPlaceSpec};
pub use run::SearchRun;
use workspace::Workspace;

/// Requests on one layer.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// The layer, for triage.
    pub layer: &'a Layer,
    /// Its copy on the GPU.
    pub resident: &'a ResidentLayer,
    /// What is asked.
    pub requests: &'a [Request],
    /// A* or Dijkstra.
    pub guidance: Guidance,
    /// What tightens the bounds of A*.
    pub landmarks: Option<&'a ResidentLandmarks>,
}

/// What a batch took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SearchStats {
    /// Submissions to the GPU.
    pub launches: u64,
    /// The most bytes of the budget in use at once.
    pub peak_bytes: u64,
    /// Cells expanded, counting each time that one was.
    pub expansions: u64,
    /// Steps taken, summed over all workgroups.
    pub steps: u64,
    /// Searches that were started again because the page pool ran dry.
    pub evictions: u64,
    /// Launches whose output filled up, so that some paths waited for the next.
    pub full_outputs: u64,
}

/// What the search keeps from one batch to the next.
#[derive(Debug, Default)]
pub(crate) struct Searcher {
    /// Buffers that a finished batch left clean. A batch in progress holds them itself.
    idle_workspace: Option<Workspace>,
}

impl Searcher {
    /// The memory that `release_workspace` would give back.
    pub fn idle_bytes(&self) -> u64 {
        self.idle_workspace.as_ref().map_or(0, |workspace| workspace.plan.bytes())
    }

    /// Gives idle buffers back to the budget.
    pub fn release_workspace(&mut self) {
        self.idle_workspace = None;
    }
}
