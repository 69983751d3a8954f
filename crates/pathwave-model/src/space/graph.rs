//! How a graph examines a request.

use super::{Ends, GoalSet, LEAST_SHARED_GOALS, Memo, SharedSet, Space, Targets};
use crate::graph::{Graph, GraphChange, GraphRequest, NodeId};
use crate::{Cost, Moves, Point, Status};

impl Space for Graph {
    type Request = GraphRequest;
    type Change = GraphChange;

    #[inline]
    fn examine(&self, request: &GraphRequest, memo: &mut Memo) -> Result<Ends, Status> {
        let region_of = |node: NodeId| {
            let region = self.region_of.get(node.ix()).filter(|_| !self.is_removed(node));
            region.copied().ok_or(Status::OutOfBounds)
        };
        let home = region_of(request.start())?;
        let key = (request.goals().len() >= LEAST_SHARED_GOALS).then(|| SharedSet {
            goals: GoalSet { address: request.goals().as_ptr().addr(), ..GoalSet::default() },
            origins: Some(vec![home]),
            allows_partial: false,
        });
        let targets = match *request.goals() {
            [goal] if region_of(goal)? == home => Targets::Goal(bytemuck::cast(goal)),
            _ => memo.targets(key, |reach, goals| {
                let mut reach = reach.from(&self.downstream, [home].into_iter());
                for &goal in request.goals() {
                    goals.extend(
                        reach.includes(region_of(goal)?).then(|| bytemuck::cast::<_, Point>(goal)),
                    );
                }
                Targets::of(goals)
            })?,
        };
        Ok(Ends { start: bytemuck::cast(request.start()), escapes: Moves::NONE, targets })
    }

    fn cost_limit(request: &GraphRequest) -> Option<Cost> {
        request.cost_limit()
    }

    fn cover(&self, changes: Option<Vec<GraphChange>>) -> Vec<GraphChange> {
        changes.unwrap_or_else(|| vec![GraphChange { n_arcs: self.n_arcs(), keeps_bounds: false }])
    }

    fn keeps_bounds(&self, changes: &[GraphChange]) -> bool {
        changes.iter().all(|it| it.keeps_bounds)
    }

    /// An arc bears on the separators above it, which have about the root of all nodes.
    fn share_touched(&self, change: GraphChange) -> f64 {
        change.n_arcs as f64 / (1.0 + 20.0 * f64::from(self.n_nodes()).sqrt())
    }
}
