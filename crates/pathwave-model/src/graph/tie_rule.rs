//! Of the cheapest routes, the one with the fewest arcs, and then with the lowest next node.
//!
//! An arc is *tight* if it lies on a cheapest route to the goal. The rule is a breadth-first search
//! over tight arcs, which also ends in a cycle that costs nothing.

use super::{Graph, NodeId};
use crate::{Cost, UNREACHED};

/// Finds one route. `shaders/graph/trace.wgsl` is its twin.
#[derive(Debug, Default)]
pub struct Tracer {
    /// Each node found, its cost to go, and the place of the node that it was found from.
    queue: Vec<(NodeId, u32, usize)>,
}

impl Tracer {
    /// Replaces `route` with the nodes from `start` to one of `goals`, which are sorted. It uses up
    /// some of `costs`, which must be exact on every cheapest route.
    ///
    /// Exits are in order of their nodes, so the first way found to any node is the rule's.
    pub fn trace(
        &mut self,
        graph: &Graph,
        costs: &mut [u32],
        start: NodeId,
        goals: &[NodeId],
        route: &mut Vec<NodeId>,
    ) {
        self.queue.clear();
        self.queue.push((start, std::mem::replace(&mut costs[start.ix()], UNREACHED), 0));
        let mut place = 0;
        while self.queue[place].1 > 0 || goals.binary_search(&self.queue[place].0).is_err() {
            let (here, to_go, _) = self.queue[place];
            for link in graph.exits().of(here) {
                if costs[link.node.ix()].saturating_add(link.weight) == to_go {
                    self.queue.push((
                        link.node,
                        std::mem::replace(&mut costs[link.node.ix()], UNREACHED),
                        place,
                    ));
                }
            }
            place += 1;
        }
        let places =
            std::iter::successors(Some(place), |&place| (place > 0).then(|| self.queue[place].2));
        route.clear();
        route.extend(places.map(|place| self.queue[place].0));
        route.reverse();
    }
}

/// The routes from every node to the nearest of some goals.
#[derive(Debug)]
pub struct Tree {
    costs: Vec<u32>,
    /// For each node, the arcs that are left and the next node.
    hops: Vec<(u32, NodeId)>,
}

impl Tree {
    /// The tree of `goals`, given the exact cost to them from every node.
    pub fn new(graph: &Graph, costs: Vec<u32>, goals: &[NodeId]) -> Self {
        let (mut hops, mut queue) =
            (vec![(UNREACHED, NodeId(0)); costs.len()], Vec::<NodeId>::with_capacity(costs.len()));
        goals.iter().for_each(|goal| hops[goal.ix()].0 = 0);
        queue.extend(goals);
        let mut place = 0;
        while let Some(&next) = queue.get(place) {
            let offer = (hops[next.ix()].0 + 1, next);
            for link in graph.entries().of(next) {
                let (through, hop) =
                    (costs[next.ix()].saturating_add(link.weight), &mut hops[link.node.ix()]);
                if through == costs[link.node.ix()] && through != UNREACHED {
                    if hop.0 == UNREACHED {
                        queue.push(link.node);
                    }
                    *hop = offer.min(*hop);
                }
            }
            place += 1;
        }
        Self { costs, hops }
    }

    /// The cost and the nodes of the route from `start`, if there is one within `bound`.
    #[inline]
    pub fn route(
        &self,
        start: NodeId,
        bound: Cost,
    ) -> Option<(Cost, impl ExactSizeIterator<Item = NodeId>)> {
        let mut here = start;
        let cost = Some(self.costs[here.ix()]).filter(|&cost| cost <= bound.0)?;
        let step = move |_| {
            let next = self.hops[here.ix()].1;
            std::mem::replace(&mut here, next)
        };
        Some((Cost(cost), (0..self.hops[start.ix()].0 + 1).map(step)))
    }
}
