use std::sync::Arc;

use super::MeshPoint;

/// A start on a [`NavMesh`](super::NavMesh), and one goal or a set of goals.
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshRequest {
    start: MeshPoint,
    goals: Goals,
    pub(super) snap: f64,
    pub(super) length_limit: f64,
    pub(super) allows_partial: bool,
}

#[derive(Clone, Debug)]
enum Goals {
    One(MeshPoint),
    Set(Arc<[MeshPoint]>),
}

impl MeshRequest {
    /// Asks for the shortest path from `start` to `goal`.
    pub fn new(start: impl Into<MeshPoint>, goal: impl Into<MeshPoint>) -> Self {
        Self::to(start.into(), Goals::One(goal.into()))
    }

    /// Asks for the path to whichever of `goals` is nearest by its path. Those off the mesh are passed
    /// over. Requests can share one large set by cloning its `Arc`.
    pub fn to_any(start: impl Into<MeshPoint>, goals: impl Into<Arc<[MeshPoint]>>) -> Self {
        Self::to(start.into(), Goals::Set(goals.into()))
    }

    /// Moves an end that is off the mesh to its nearest point, if that is within `distance` in the plan.
    pub fn with_snap(self, distance: f64) -> Self {
        Self { snap: distance, ..self }
    }

    /// Whether to settle for the reachable point that is nearest to a goal, when no goal can be reached.
    pub fn with_partial(self, partial: bool) -> Self {
        Self { allows_partial: partial, ..self }
    }

    /// A longer path is [`Status::OverLimit`](crate::Status).
    pub fn with_length_limit(self, limit: impl Into<Option<f64>>) -> Self {
        Self { length_limit: limit.into().unwrap_or(f64::INFINITY), ..self }
    }

    /// Where the unit stands.
    pub fn start(&self) -> MeshPoint {
        self.start
    }

    /// The goal, or the set of goals.
    pub fn goals(&self) -> &[MeshPoint] {
        match &self.goals {
            Goals::One(goal) => std::slice::from_ref(goal),
            Goals::Set(goals) => goals,
        }
    }

    fn to(start: MeshPoint, goals: Goals) -> Self {
        Self { start, goals, snap: 0.0, length_limit: f64::INFINITY, allows_partial: false }
    }
}
