//! Best-first search on a graph, from the goal back to the start: the twin of `shaders/graph/`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pathwave_model::Cost;
use pathwave_model::graph::{Graph, GraphQuery, Guide, NodeId, Tracer};
use pathwave_model::landmarks::{LandmarkCosts, N_LANDMARKS, Scale};

const UNREACHED: u32 = u32::MAX;

/// One thread's search state.
#[derive(Debug, Default)]
pub(crate) struct GraphSearcher {
    /// Unreached, but for the nodes in `touched`.
    costs: Vec<u32>,
    touched: Vec<NodeId>,
    /// The estimate, and below it the node.
    open: BinaryHeap<Reverse<u64>>,
    tracer: Tracer,
    route: Vec<NodeId>,
    pub n_expansions: u64,
}

impl GraphSearcher {
    /// The cost and the nodes of the route, if there is one within the bound.
    pub fn find_route(
        &mut self,
        graph: &Graph,
        guide: Guide<'_>,
        query: GraphQuery,
    ) -> Option<(Cost, &[NodeId])> {
        self.settle(graph, query.goal, (Some(query.start), query.bound), |node| {
            guide.bound(query.start, node)
        });
        let cost = Some(self.costs[query.start.ix()]).filter(|&cost| cost <= query.bound)?;
        self.tracer.trace(graph, &mut self.costs, (query.start, query.goal), &mut self.route);
        Some((Cost(cost), &self.route))
    }

    /// The cost to `goal` from every node.
    pub fn costs_to(&mut self, graph: &Graph, goal: NodeId) -> &[u32] {
        self.settle(graph, goal, (None, Cost::MAX.0), |_| 0);
        &self.costs[..graph.n_nodes() as usize]
    }

    /// Each landmark is the node that is farthest from those before it, so they come one by one.
    pub fn landmarks(&mut self, graph: &Graph) -> (Scale, Vec<LandmarkCosts>) {
        // A node that little else can reach would say nothing of the rest.
        let candidates = graph.largest_component();
        let mut nearest =
            candidates.first().map_or(Vec::new(), |&node| self.costs_to(graph, node).to_vec());
        let radius = nearest.iter().copied().filter(|&cost| cost != UNREACHED).max().unwrap_or(0);
        // Marks reach at least twice that radius.
        let shift = (u32::BITS - (radius >> 15).leading_zeros()).min(16);
        let scale = Scale { shift, is_symmetric: graph.exits() == graph.entries() };
        let mut marks = vec![LandmarkCosts::default(); nearest.len()];
        for ix in 0..N_LANDMARKS {
            let Some(&landmark) = candidates.iter().max_by_key(|node| nearest[node.ix()]) else {
                break;
            };
            for ((marks, nearest), &cost) in
                marks.iter_mut().zip(&mut nearest).zip(self.costs_to(graph, landmark))
            {
                (marks[ix], *nearest) =
                    (scale.mark(cost), if ix == 0 { cost } else { cost.min(*nearest) });
            }
        }
        (scale, marks)
    }

    /// Makes the cost to go exact on every cheapest route from the start, if there is one.
    fn settle(
        &mut self,
        graph: &Graph,
        goal: NodeId,
        (start, mut bound): (Option<NodeId>, u32),
        to_start: impl Fn(NodeId) -> u32,
    ) {
        let Self { costs, touched, open, n_expansions, .. } = self;
        touched.drain(..).for_each(|node| costs[node.ix()] = UNREACHED);
        costs.resize(costs.len().max(graph.n_nodes() as usize), UNREACHED);
        let item = |cost: u32, node: NodeId| {
            Reverse(u64::from(cost.saturating_add(to_start(node))) << 32 | u64::from(node.0))
        };
        costs[goal.ix()] = 0;
        touched.push(goal);
        open.clear();
        open.push(item(0, goal));
        while let Some(due) = open.pop().filter(|due| (due.0 >> 32) as u32 <= bound) {
            let node = NodeId(due.0 as u32);
            let cost = costs[node.ix()];
            if due != item(cost, node) {
                continue;
            }
            if start == Some(node) {
                bound = cost;
            }
            *n_expansions += 1;
            for link in graph.entries().of(node) {
                let (offer, known) = (cost.saturating_add(link.weight), &mut costs[link.node.ix()]);
                if offer < *known {
                    if std::mem::replace(known, offer) == UNREACHED {
                        touched.push(link.node);
                    }
                    open.push(item(offer, link.node));
                }
            }
        }
    }
}
