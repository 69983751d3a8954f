//! What layers, graphs and meshes have in common: above all, that each can examine a request.

mod graph;
mod layer;

use std::sync::Arc;

use foldhash::HashMap;

use crate::area::Area;
use crate::mesh::Located;
use crate::reach::{Reach, Region};
use crate::{Cell, Cost, Length, Moves, Point, Status};

/// The targets of a smaller set of goals are not worth looking up.
const LEAST_SHARED_GOALS: usize = 16;

/// Something that can be searched.
pub trait Space: Send + Sync + Sized + 'static {
    /// What can be asked of it.
    type Request: Sync;
    /// A part of it that an edit has changed.
    type Change: Copy + Send + Sync + std::fmt::Debug;

    /// Decides all that can be known of `request` without searching, alike for every backend.
    ///
    /// # Errors
    /// The request's final status, if it has no path.
    fn examine(&self, request: &Self::Request, memo: &mut Memo) -> Result<Ends, Status>;

    /// The highest cost that `request` accepts.
    fn cost_limit(request: &Self::Request) -> Option<Cost>;

    /// On a mesh, `requests` themselves: a query has no room for their ends.
    fn located(_requests: &[Self::Request]) -> &[Located] {
        &[]
    }

    /// A few changes that cover all of `changes`, or the whole space if those are not known.
    fn cover(&self, changes: Option<Vec<Self::Change>>) -> Vec<Self::Change>;

    /// About what share of it `change` bears on.
    fn share_touched(&self, change: Self::Change) -> f64;

    /// Whether the last edit, which made `_changes`, is known to have made no move new or cheaper.
    fn keeps_bounds(&self, _changes: &[Self::Change]) -> bool {
        false
    }
}

/// The ends of a request that has a path.
#[derive(Clone, Debug)]
pub struct Ends {
    pub(crate) start: Point,
    pub(crate) escapes: Moves,
    pub(crate) targets: Targets,
}

/// Where a path may end.
#[derive(Clone, Debug)]
pub(crate) enum Targets {
    Goal(Point),
    /// The goals that can be reached.
    Goals(Arc<[Point]>),
    /// None can, and these cells are the nearest.
    Nearest(Arc<[Point]>),
}

/// One thread's buffers for the requests of one batch.
#[derive(Debug, Default)]
pub struct Memo {
    reach: Reach,
    places: Vec<Point>,
    /// Requests that share a goal set and start in one region have the same targets.
    shared: HashMap<SharedSet, Result<Targets, Status>>,
    areas: HashMap<GoalSet, Result<Arc<Area>, Status>>,
}

/// Equal only for requests that have the same goals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct GoalSet {
    /// That of a list of goals. For one or two it is 0, and they are in `ends`.
    address: usize,
    ends: [Cell; 2],
    is_rect: bool,
    radius: Length,
    snap: Length,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct SharedSet {
    goals: GoalSet,
    /// The regions where the unit starts, unless it may not.
    origins: Option<Vec<Region>>,
    allows_partial: bool,
}

impl Memo {
    /// What `work_out` gives, or gave for an equal `key`.
    #[inline]
    fn targets(
        &mut self,
        key: Option<SharedSet>,
        work_out: impl FnOnce(&mut Reach, &mut Vec<Point>) -> Result<Targets, Status>,
    ) -> Result<Targets, Status> {
        let Self { reach, places, shared, .. } = self;
        places.clear();
        match key {
            Some(key) => shared.entry(key).or_insert_with(|| work_out(reach, places)).clone(),
            None => work_out(reach, places),
        }
    }
}

impl Targets {
    #[inline]
    fn of(reachable: &mut Vec<Point>) -> Result<Self, Status> {
        reachable.sort_unstable();
        reachable.dedup();
        match reachable[..] {
            [] => Err(Status::NoPath),
            [goal] => Ok(Self::Goal(goal)),
            _ => Ok(Self::Goals(reachable[..].into())),
        }
    }
}
