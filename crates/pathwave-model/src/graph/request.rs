use std::sync::Arc;

use super::{Graph, NodeId};
use crate::reach::Reach;
use crate::triage::bound_for;
use crate::{Cost, Status};

/// A start on a [`Graph`], and one goal or a set of goals.
#[derive(Clone, Debug)]
pub struct GraphRequest {
    start: NodeId,
    goals: Goals,
    cost_limit: Option<Cost>,
}

#[derive(Clone, Debug)]
enum Goals {
    One(NodeId),
    Set(Arc<[NodeId]>),
}

impl GraphRequest {
    /// Asks for the cheapest route from `start` to `goal`.
    pub fn new(start: impl Into<NodeId>, goal: impl Into<NodeId>) -> Self {
        Self { start: start.into(), goals: Goals::One(goal.into()), cost_limit: None }
    }

    /// Asks for the route to whichever of `goals` is cheapest to reach. Each goal takes a search.
    pub fn to_any(start: impl Into<NodeId>, goals: impl Into<Arc<[NodeId]>>) -> Self {
        Self { start: start.into(), goals: Goals::Set(goals.into()), cost_limit: None }
    }

    /// Stops the search at `limit`: a dearer route is [`Status::OverLimit`].
    #[must_use]
    pub fn with_cost_limit(mut self, limit: impl Into<Option<Cost>>) -> Self {
        self.cost_limit = limit.into();
        self
    }

    /// Where the route begins.
    pub fn start(&self) -> NodeId {
        self.start
    }

    /// The goal, or the set of goals.
    pub fn goals(&self) -> &[NodeId] {
        match &self.goals {
            Goals::One(goal) => std::slice::from_ref(goal),
            Goals::Set(goals) => goals,
        }
    }

    /// The highest cost to accept, if there is one.
    pub fn cost_limit(&self) -> Option<Cost> {
        self.cost_limit
    }
}

/// A request that is known to have a route.
#[derive(Clone, Copy, Debug)]
pub struct GraphSearch<'a> {
    /// The goals that can be reached: at least one.
    pub goals: &'a [NodeId],
    /// The highest cost worth finding.
    pub bound: Cost,
    /// The status if no route lies within it.
    pub beyond_bound: Status,
}

/// Decides all that can be known of a request without searching. It holds buffers for reuse.
#[derive(Debug, Default)]
pub struct GraphTriage {
    reach: Reach,
    goals: Vec<NodeId>,
}

impl GraphTriage {
    /// What is left to do for `request`.
    ///
    /// # Errors
    /// The request's final status, if it has no route.
    #[inline]
    pub fn examine<'a>(
        &'a mut self,
        graph: &Graph,
        request: &'a GraphRequest,
    ) -> Result<GraphSearch<'a>, Status> {
        let (region_of, mut goals) =
            (|node: NodeId| graph.region_of.get(node.ix()).copied(), request.goals());
        let home = region_of(request.start).ok_or(Status::OutOfBounds)?;
        if goals.iter().any(|&goal| region_of(goal) != Some(home)) {
            let mut reach = self.reach.from(&graph.downstream, [home].into_iter());
            self.goals.clear();
            for &goal in goals {
                if reach.includes(region_of(goal).ok_or(Status::OutOfBounds)?) {
                    self.goals.push(goal);
                }
            }
            goals = &self.goals;
        }
        let (bound, beyond_bound) = bound_for(request.cost_limit);
        if goals.is_empty() {
            Err(Status::NoPath)
        } else {
            Ok(GraphSearch { goals, bound, beyond_bound })
        }
    }
}
