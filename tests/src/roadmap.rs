//! Generated graphs, and their rules stated again around a plain Dijkstra.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pathwave::{Cost, Graph, NodeId, Status};

use crate::generate::Dice;

/// A graph as plain lists.
#[derive(Clone, Debug)]
pub struct Roadmap {
    /// One for each node.
    pub positions: Vec<[f64; 2]>,
    /// From, to and weight.
    pub arcs: Vec<(u32, u32, Cost)>,
}

impl Roadmap {
    /// Scattered nodes, joined both ways: each to the nearest before it, and then the nearest pairs.
    pub fn scattered(n_nodes: u32, n_arcs: usize, seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let positions: Vec<_> =
            (0..n_nodes).map(|_| [(); 2].map(|()| f64::from(dice.roll(0..=9999)))).collect();
        let length = |&(a, b): &(u32, u32)| {
            let [a, b] = [a, b].map(|node| positions[node as usize]);
            (a[0] - b[0]).hypot(a[1] - b[1]).ceil() as u32
        };
        let earlier = |a| (0..a).map(move |b| (a, b));
        let mut pairs: Vec<_> =
            (0..n_nodes).filter_map(|a| earlier(a).min_by_key(length)).collect();
        let mut others: Vec<_> = (0..n_nodes)
            .flat_map(earlier)
            .filter(|pair| pairs[pair.0 as usize - 1] != *pair)
            .collect();
        others.sort_by_cached_key(length);
        pairs.extend(others);
        let both_ways = |pair: &(u32, u32)| {
            [(pair.0, pair.1), (pair.1, pair.0)].map(|(a, b)| (a, b, Cost(length(pair))))
        };
        Self { arcs: pairs.iter().flat_map(both_ways).take(n_arcs).collect(), positions }
    }

    /// Any tangle: loops, parallel arcs, hubs, free cycles and weights that overflow.
    pub fn random(seed: u64, max_nodes: u32) -> Self {
        let dice = &mut Dice::new(seed);
        let n_nodes = dice.roll(1..=max_nodes);
        let positions: Vec<_> =
            (0..n_nodes).map(|_| [(); 2].map(|()| f64::from(dice.roll(0..=50)) - 1e6)).collect();
        let weights = dice.pick(&[
            0..=0,
            0..=1,
            0..=3,
            1..=1,
            1..=1000,
            0..=u32::MAX / 2,
            u32::MAX - 2..=u32::MAX,
        ]);
        let (hub_percent, is_metric) = (dice.pick(&[0, 0, 30]), dice.chance(30));
        let n_arcs = n_nodes * dice.pick(&[1, 2, 3, 9]);
        let arc = |_| {
            let [from, to] = [(); 2]
                .map(|()| if dice.chance(hub_percent) { 0 } else { dice.roll(0..=n_nodes - 1) });
            let [a, b] = [from, to].map(|node| positions[node as usize]);
            let length = (a[0] - b[0]).hypot(a[1] - b[1]);
            (
                from,
                to,
                Cost(if is_metric {
                    length as u32 * 1_000_000
                } else {
                    dice.roll(weights.clone())
                }),
            )
        };
        Self { arcs: (0..n_arcs).map(arc).collect(), positions }
    }

    /// The graph, with its positions.
    pub fn graph(&self) -> Graph {
        let graph = Graph::new(self.positions.len() as u32, self.arcs.iter().copied());
        graph.and_then(|graph| graph.with_positions(&self.positions)).expect("the roadmap is valid")
    }

    /// For each node, the least cost to any of `goals`, and then the fewest arcs.
    pub fn distances(&self, goals: &[NodeId]) -> Vec<Option<(u64, u32)>> {
        let mut known = vec![None; self.positions.len()];
        let mut open: BinaryHeap<_> = goals.iter().map(|goal| Reverse(((0, 0), goal.0))).collect();
        while let Some(Reverse(((cost, n_arcs), node))) = open.pop() {
            if known[node as usize].is_none() {
                known[node as usize] = Some((cost, n_arcs));
                let entries = self.arcs.iter().filter(|&&(_, to, _)| to == node);
                open.extend(entries.map(|&(from, _, weight)| {
                    Reverse(((cost + u64::from(weight.0), n_arcs + 1), from))
                }));
            }
        }
        known
    }

    /// The one right answer.
    pub fn answer(
        &self,
        start: NodeId,
        goals: &[NodeId],
        limit: Option<Cost>,
    ) -> (Status, Option<Cost>, Vec<NodeId>) {
        let refusal = |status| (status, None, Vec::new());
        if goals.iter().chain([&start]).any(|node| node.0 as usize >= self.positions.len()) {
            return refusal(Status::OutOfBounds);
        }
        let distances = self.distances(goals);
        let cost = match distances[start.0 as usize] {
            None => return refusal(Status::NoPath),
            Some((cost, _)) if limit.is_some_and(|limit| cost > limit.0.into()) => {
                return refusal(Status::OverLimit);
            }
            Some((cost, _)) if cost >= u32::MAX.into() => return refusal(Status::CostOverflow),
            Some((cost, _)) => Cost(cost as u32),
        };
        let next = |&NodeId(here): &NodeId| {
            let leads_on = |&&(from, to, weight): &&(u32, u32, Cost)| {
                let through = distances[to as usize]
                    .map(|(cost, n_arcs)| (cost + u64::from(weight.0), n_arcs + 1));
                from == here && through == distances[here as usize]
            };
            self.arcs.iter().filter(leads_on).map(|&(_, to, _)| NodeId(to)).min()
        };
        (Status::Found, Some(cost), std::iter::successors(Some(start), next).collect())
    }
}
