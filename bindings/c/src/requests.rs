//! Batches of requests, and their options.

use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use pathwave::{Algorithm, CostScale, Length, ModelError, Options, Paths, Request};

use crate::failure::{PathwaveResult, Result, guard};
use crate::layer::PathwaveLayer;
use crate::map::PathwaveCell;
use crate::paths::{Found, PathwavePaths};
use crate::pointers::{array, choice, give, required, settings};

/// Asks for the cheapest path. A cell that is off the map or blocked gives a status, not an error.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveRequest {
    /// Where the unit stands.
    pub start: PathwaveCell,
    /// Where it wants to be.
    pub goal: PathwaveCell,
}

/// How paths are found. All but `HPA` give the same, optimal path.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum PathwaveAlgorithm {
    /// Whichever exact one is fastest.
    Auto = 0,
    /// A*, without an index.
    Astar = 1,
    /// Dijkstra's.
    Dijkstra = 2,
    /// A* with landmarks.
    Landmarks = 3,
    /// Jump point search, for equal weights.
    Jps = 4,
    /// Distance labels, for equal weights.
    Labels = 5,
    /// One field for each goal.
    Field = 6,
    /// HPA*, whose paths are near optimal.
    Hpa = 7,
}

/// Settings for a batch. Distances are in cells.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PathwaveOptions {
    /// `sizeof(PathwaveOptions)`.
    pub size: usize,
    /// A `PathwaveAlgorithm`.
    pub algorithm: u32,
    /// Keep only so many turning points of each path, the start included. The default is all.
    pub max_points: u32,
    /// Tickets with a higher priority are searched first.
    pub priority: i32,
    /// Give every cell of each path, instead of its turning points.
    pub every_cell: bool,
    /// Straighten the paths to any angle.
    pub smooth: bool,
    /// If the goal cannot be reached, go as near as can be.
    pub partial: bool,
    /// Let a unit that starts in a wall step out of it.
    pub escape: bool,
    /// Answer a ticket on the map exactly as it is at submission, as a lockstep game needs.
    pub pinned: bool,
    /// Every cell within this distance of the goal is a goal.
    pub within: f64,
    /// An end where the unit does not fit moves by up to this distance to where it does.
    pub snap: f64,
    /// A costlier path is not searched for. The default is no limit.
    pub cost_limit: f64,
}

impl PathwaveOptions {
    pub(crate) fn for_engine(&self) -> Result<Options<'static>> {
        let algorithm = match choice(self.algorithm, "PathwaveAlgorithm")? {
            PathwaveAlgorithm::Auto => Algorithm::Auto,
            PathwaveAlgorithm::Astar => Algorithm::AStar,
            PathwaveAlgorithm::Dijkstra => Algorithm::Dijkstra,
            PathwaveAlgorithm::Landmarks => Algorithm::Landmarks,
            PathwaveAlgorithm::Jps => Algorithm::Jps,
            PathwaveAlgorithm::Labels => Algorithm::Labels,
            PathwaveAlgorithm::Field => Algorithm::Field,
            PathwaveAlgorithm::Hpa => Algorithm::Hpa,
        };
        Ok(Options::from(algorithm).smooth(self.smooth).first_turns(self.max_points.checked_sub(1)))
    }

    pub(crate) fn applied_to(
        &self,
        requests: &[PathwaveRequest],
        scale: CostScale,
    ) -> Result<Vec<Request>> {
        let (within, snap) = (Length::from_cells(self.within)?, Length::from_cells(self.snap)?);
        let limit = match self.cost_limit {
            0.0 => None,
            0.0.. => Some(scale.limit_of(self.cost_limit)),
            _ => return Err(ModelError::Negative("a cost limit").into()),
        };
        let convert = |it: &PathwaveRequest| {
            Request::new(it.start, it.goal)
                .with_partial(self.partial)
                .with_escape(self.escape)
                .with_goal_radius(within)
                .with_snap(snap)
                .with_cost_limit(limit)
        };
        Ok(requests.iter().map(convert).collect())
    }
}

/// Opens the GPU and builds now what `options` need, behind a loading screen. `options` may be null.
///
/// Otherwise that happens in the first batch that needs it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_prepare(
    layer: Option<&PathwaveLayer>,
    options: *const PathwaveOptions,
) -> PathwaveResult {
    guard(|| {
        let layer = &required(layer, "layer")?.shared;
        // SAFETY: The header asks this of every struct of settings.
        let (id, options) = (layer.id, unsafe { settings(options, "options") }?.for_engine()?);
        layer.engine().call(move |engine| engine.prepare(id, options))
    })
}

/// Answers a batch now. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_find_paths(
    layer: Option<&PathwaveLayer>,
    requests: *const PathwaveRequest,
    n_requests: usize,
    options: *const PathwaveOptions,
    out: Option<&mut MaybeUninit<*mut PathwavePaths>>,
) -> PathwaveResult {
    give(out, || {
        let layer = &required(layer, "layer")?.shared;
        // SAFETY: The header asks this of every array and every struct of settings.
        let (requests, given) =
            unsafe { (array(requests, n_requests, "requests")?, settings(options, "options")?) };
        let (requests, options) = (given.applied_to(requests, layer.scale)?, given.for_engine()?);
        let id = layer.id;
        let found = layer.engine().call(move |engine| {
            let mut paths = Paths::new();
            let device = engine.solve_into(id, &requests, options, &mut paths)?.device;
            Ok(Found { paths, layer: id, version: engine.layer_version(id)?, device })
        })?;
        Ok(PathwavePaths::new(found, layer.scale, &given))
    })
}
