//! A* on the abstract graph, from the goal back to the start.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pathwave_model::hpa::{Cluster, Port};
use pathwave_model::{Guidance, Heuristic, Point, Query, Rect, UNREACHED};

use super::cluster::AbstractGraph;

#[derive(Clone, Copy, Debug)]
struct Open {
    port: Port,
    cost: u32,
    /// The cluster that gave it this cost. Its other ports have been offered better.
    via: Option<Cluster>,
}

/// One thread's search state.
#[derive(Debug, Default)]
pub(super) struct GraphSearch {
    costs: Vec<u32>,
    /// Each is `estimate << 32 | index into entries`.
    open: BinaryHeap<Reverse<u64>>,
    entries: Vec<Open>,
    pub n_expansions: u64,
}

impl GraphSearch {
    /// The cost from every node to `port`.
    pub fn costs_to(&mut self, graph: AbstractGraph<'_>, port: Port) -> &[u32] {
        self.reset(graph);
        self.offer(Open { port, cost: 0, via: None }, 0);
        self.settle(graph, |_| 0, |_| UNREACHED, UNREACHED);
        &self.costs
    }

    /// The cost to the goal from each node: exact on every cheapest path, and nowhere too low.
    pub fn costs_to_goal(
        &mut self,
        graph: AbstractGraph<'_>,
        query: Query,
        from_start: &[u32],
        to_goal: &[u32],
    ) -> &[u32] {
        let lattice = graph.entrances.lattice();
        let (first, last) = (lattice.home(query.start), lattice.home(query.goal));
        let heuristic = Heuristic::new(graph.layer, Guidance::Distance);
        let to_start = |point| heuristic.between(point, query.start);
        self.reset(graph);
        for (&port, &cost) in graph.cluster(last).ports.iter().zip(to_goal) {
            self.offer(Open { port, cost, via: Some(last) }, to_start(port.point));
        }
        let (rect, first) = (lattice.rect(first), graph.cluster(first));
        let link =
            |point| if rect.contains(point) { from_start[first.port_ix(point)] } else { UNREACHED };
        self.settle(graph, to_start, link, query.bound);
        &self.costs
    }

    fn reset(&mut self, graph: AbstractGraph<'_>) {
        self.open.clear();
        let n_nodes = graph.entrances.n_node_numbers();
        if self.costs.len() != n_nodes {
            (self.costs, self.entries) = (vec![UNREACHED; n_nodes], Vec::new());
        }
        self.entries.drain(..).for_each(|open| self.costs[open.port.node as usize] = UNREACHED);
    }

    #[inline]
    fn offer(&mut self, open: Open, to_start: u32) {
        let known = &mut self.costs[open.port.node as usize];
        if open.cost < *known {
            *known = open.cost;
            let estimate = open.cost.saturating_add(to_start);
            self.open.push(Reverse(u64::from(estimate) << 32 | self.entries.len() as u64));
            self.entries.push(open);
        }
    }

    /// Ties with the best cost are settled too: the choice among hops needs every cheapest path.
    fn settle(
        &mut self,
        graph: AbstractGraph<'_>,
        to_start: impl Fn(Point) -> u32,
        link_from_start: impl Fn(Point) -> u32,
        mut bound: u32,
    ) {
        let lattice = graph.entrances.lattice();
        while let Some(Reverse(key)) = self.open.pop().filter(|key| (key.0 >> 32) as u32 <= bound) {
            let Open { port, cost, via } = self.entries[key as u32 as usize];
            if cost != self.costs[port.node as usize] {
                continue;
            }
            self.n_expansions += 1;
            bound = bound.min(cost.saturating_add(link_from_start(port.point)));
            for cluster in
                lattice.touching(Rect::at(port.point)).filter(|&other| Some(other) != via)
            {
                let map = graph.cluster(cluster);
                for (&from, &hop) in map.ports.iter().zip(map.costs_to(map.port_ix(port.point))) {
                    let cost = cost.saturating_add(hop);
                    if cost < self.costs[from.node as usize] {
                        self.offer(
                            Open { port: from, cost, via: Some(cluster) },
                            to_start(from.point),
                        );
                    }
                }
            }
        }
    }
}
