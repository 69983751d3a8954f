use std::sync::Arc;

use super::NodeId;
use crate::Cost;

/// A start on a [`Graph`](super::Graph), and one goal or a set of goals.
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

    /// Asks for the route to whichever of `goals` is cheapest to reach.
    pub fn to_any(start: impl Into<NodeId>, goals: impl Into<Arc<[NodeId]>>) -> Self {
        Self { start: start.into(), goals: Goals::Set(goals.into()), cost_limit: None }
    }

    /// Stops the search at `limit`: a costlier route is [`Status::OverLimit`](crate::Status).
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
