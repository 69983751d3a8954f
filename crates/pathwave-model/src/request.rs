use std::sync::Arc;

use crate::{Cell, Cost};

/// A start, and one goal or a set of goals.
#[derive(Clone, Debug)]
pub struct Request {
    start: Cell,
    goals: Goals,
    partial: bool,
    escape: bool,
    cost_limit: Option<Cost>,
}

/// A lone goal is the common case, and needs no allocation.
#[derive(Clone, Debug)]
enum Goals {
    One(Cell),
    Set(Arc<[Cell]>),
}

impl Request {
    /// Asks for the cheapest path from `start` to `goal`.
    pub fn new(start: impl Into<Cell>, goal: impl Into<Cell>) -> Self {
        Self::with_goals(start.into(), Goals::One(goal.into()))
    }

    /// Asks for the path to whichever of `goals` is cheapest to reach.
    ///
    /// Requests can share one large set by cloning its `Arc`.
    pub fn to_any(start: impl Into<Cell>, goals: impl Into<Arc<[Cell]>>) -> Self {
        Self::with_goals(start.into(), Goals::Set(goals.into()))
    }

    /// Whether to settle for the reachable cell nearest to a goal when no goal can be reached.
    ///
    /// Nearness is straight-line distance. Among equally near cells the cheapest wins.
    #[must_use]
    pub fn with_partial(mut self, partial: bool) -> Self {
        self.partial = partial;
        self
    }

    /// Whether a unit on a blocked cell may step off it, to a neighbour where it fits.
    #[must_use]
    pub fn with_escape(mut self, escape: bool) -> Self {
        self.escape = escape;
        self
    }

    /// Stops the search at `limit`: a costlier path is [`Status::OverLimit`](crate::Status).
    #[must_use]
    pub fn with_cost_limit(mut self, limit: impl Into<Option<Cost>>) -> Self {
        self.cost_limit = limit.into();
        self
    }

    /// Where the unit stands.
    pub fn start(&self) -> Cell {
        self.start
    }

    /// The goal, or the set of goals.
    pub fn goals(&self) -> &[Cell] {
        match &self.goals {
            Goals::One(goal) => std::slice::from_ref(goal),
            Goals::Set(goals) => goals,
        }
    }

    /// See [`with_partial`](Self::with_partial).
    pub fn allows_partial(&self) -> bool {
        self.partial
    }

    /// See [`with_escape`](Self::with_escape).
    pub fn allows_escape(&self) -> bool {
        self.escape
    }

    /// See [`with_cost_limit`](Self::with_cost_limit).
    pub fn cost_limit(&self) -> Option<Cost> {
        self.cost_limit
    }

    fn with_goals(start: Cell, goals: Goals) -> Self {
        Self { start, goals, partial: false, escape: false, cost_limit: None }
    }
}
