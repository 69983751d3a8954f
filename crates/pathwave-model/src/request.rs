use std::sync::Arc;

use crate::{Cell, Cost, Length};

/// One end of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    /// Where the unit stands.
    Start,
    /// Its goal, or all of them.
    Goal,
}

impl End {
    /// `start` or `goal`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Goal => "goal",
        }
    }

    #[doc(hidden)]
    pub const fn other(self) -> Self {
        match self {
            Self::Start => Self::Goal,
            Self::Goal => Self::Start,
        }
    }
}

/// A start, and one goal, a set of goals or an area.
#[derive(Clone, Debug)]
pub struct Request {
    start: Cell,
    goals: Goals,
    goal_radius: Length,
    snap: Length,
    /// An `Option` would make each request a fifth larger.
    cost_limit: Cost,
    has_cost_limit: bool,
    is_rect: bool,
    partial: bool,
    escape: bool,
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

    /// Asks for the path to whichever cell of a rectangle is cheapest to reach. The rectangle is given
    /// by two opposite cells, and takes no longer than its border would.
    pub fn to_rect(
        start: impl Into<Cell>,
        corner: impl Into<Cell>,
        opposite: impl Into<Cell>,
    ) -> Self {
        Self { is_rect: true, ..Self::to_any(start, [corner.into(), opposite.into()]) }
    }

    /// Makes a goal of each cell of the map that is within `radius` of one.
    ///
    /// ```
    /// # use pathwave_model::{Length, Request};
    /// let in_range = Request::new((0, 0), (40, 30)).with_goal_radius(6);
    /// let next_to_barn = Request::to_rect((0, 0), (8, 8), (11, 10));
    /// let next_to_barn = next_to_barn.with_goal_radius(Length::from_cells(1.5)?);
    /// # Ok::<(), pathwave_model::ModelError>(())
    /// ```
    #[must_use]
    pub fn with_goal_radius(self, radius: impl Into<Length>) -> Self {
        Self { goal_radius: radius.into(), ..self }
    }

    /// Moves a start or a goal where the unit does not fit to the nearest cell where it does, if that
    /// is within `distance`. Of equally near cells the first in reading order wins.
    ///
    /// This comes before all else, so the end may be off the map. A rectangle does not move.
    #[must_use]
    pub fn with_snap(self, distance: impl Into<Length>) -> Self {
        Self { snap: distance.into(), ..self }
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
        let limit = limit.into();
        (self.cost_limit, self.has_cost_limit) = (limit.unwrap_or_default(), limit.is_some());
        self
    }

    /// Where the unit stands.
    pub fn start(&self) -> Cell {
        self.start
    }

    /// The goal, the set of goals, or the two corners of a rectangle.
    pub fn goals(&self) -> &[Cell] {
        match &self.goals {
            Goals::One(goal) => std::slice::from_ref(goal),
            Goals::Set(goals) => goals,
        }
    }

    /// Whether it was made by [`to_rect`](Self::to_rect).
    pub fn is_to_rect(&self) -> bool {
        self.is_rect
    }

    /// See [`with_goal_radius`](Self::with_goal_radius).
    pub fn goal_radius(&self) -> Length {
        self.goal_radius
    }

    /// See [`with_snap`](Self::with_snap).
    pub fn snap(&self) -> Length {
        self.snap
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
        self.has_cost_limit.then_some(self.cost_limit)
    }

    /// Whether it has more goals than it lists.
    #[inline]
    pub(crate) fn has_area(&self) -> bool {
        self.is_rect || self.goal_radius.whole_cells() > 0
    }

    fn with_goals(start: Cell, goals: Goals) -> Self {
        Self {
            start,
            goals,
            goal_radius: Length::ZERO,
            snap: Length::ZERO,
            cost_limit: Cost(0),
            has_cost_limit: false,
            is_rect: false,
            partial: false,
            escape: false,
        }
    }
}
