//! Best-first search on a graph, from the goals back to the start.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bytemuck::{cast, cast_slice};
use pathwave_model::graph::{Graph, GraphHeuristic, NodeId, Tracer};
use pathwave_model::landmarks::{LandmarkCosts, N_LANDMARKS, Scale};
use pathwave_model::{Batch, Cost, Search, Status, UNREACHED};

use crate::cpu::Cpu;

/// Trees with no more costs in all are done sooner than threads wake.
pub(super) const FEW_COSTS: usize = 2048;
const COSTS_PER_TASK: usize = 512;

/// One thread's search state.
#[derive(Debug, Default)]
struct Searcher {
    /// Unreached, but for the nodes in `touched`.
    costs: Vec<u32>,
    touched: Vec<NodeId>,
    /// The estimate, and below it the node.
    open: BinaryHeap<Reverse<u64>>,
    tracer: Tracer,
    route: Vec<NodeId>,
    n_expansions: u64,
}

/// Answers `batch`.
pub fn solve(cpu: &Cpu, graph: &Graph, heuristic: GraphHeuristic<'_>, batch: &Batch) {
    let queries = batch.queries();
    cpu.answer_each(queries, &batch.sink, |searcher: &mut Searcher, ix, (writer, place)| {
        let Search { start, goals, bound, .. } = batch.search(&queries[ix]);
        let (start, goals) = (cast(start), cast_slice(goals));
        searcher.settle(graph, goals, Some(start), bound.0, |node| heuristic.bound(start, node));
        let Searcher { costs, tracer, route, n_expansions, .. } = searcher;
        let cost = Cost(costs[start.ix()]);
        if cost <= bound {
            tracer.trace(graph, costs, start, goals, route);
            writer.answer(place, Status::Found, cost, cast_slice(route));
        }
        std::mem::take(n_expansions)
    });
}

/// For each of `goal_sets`, the cost to it from each of `probes`, or `u32::MAX`.
pub fn cost_rows(
    cpu: &Cpu,
    graph: &Graph,
    goal_sets: &[&[NodeId]],
    probes: &[NodeId],
) -> Vec<Vec<u32>> {
    // Searchers that grow afresh on many threads at once would wait for the allocator.
    let rows = |goal_sets: &&[&[NodeId]]| {
        cpu.with_state(|searcher: &mut Searcher| {
            let row = |&goals| {
                let costs = searcher.costs_to(graph, goals);
                probes.iter().map(|node| costs[node.ix()]).collect()
            };
            let rows = Vec::from_iter(goal_sets.iter().map(row));
            searcher.n_expansions = 0;
            rows
        })
    };
    let n_nodes = graph.n_nodes().max(1) as usize;
    let tasks = Vec::from_iter(goal_sets.chunks(COSTS_PER_TASK.div_ceil(n_nodes)));
    let few = FEW_COSTS / COSTS_PER_TASK.max(n_nodes);
    cpu.threads.map(&tasks, few, rows).into_iter().flatten().collect()
}

/// Each landmark is the node that is farthest from those before it, so they come one by one.
pub fn landmarks(graph: &Graph) -> (Scale, Vec<LandmarkCosts>) {
    let mut searcher = Searcher::default();
    // A node that little else can reach would say nothing of the rest.
    let candidates = graph.largest_component();
    let mut nearest =
        candidates.first().map_or(Vec::new(), |&node| searcher.costs_to(graph, &[node]).to_vec());
    let radius = nearest.iter().copied().filter(|&cost| cost != UNREACHED).max().unwrap_or(0);
    // Quantized costs reach at least twice that radius.
    let shift = (u32::BITS - (radius >> 15).leading_zeros()).min(16);
    let scale = Scale { shift, is_symmetric: graph.exits() == graph.entries() };
    let mut table = vec![LandmarkCosts::default(); nearest.len()];
    for ix in 0..N_LANDMARKS {
        let Some(&landmark) = candidates.iter().max_by_key(|node| nearest[node.ix()]) else {
            break;
        };
        for ((row, nearest), &cost) in
            table.iter_mut().zip(&mut nearest).zip(searcher.costs_to(graph, &[landmark]))
        {
            (row[ix], *nearest) =
                (scale.quantize(cost), if ix == 0 { cost } else { cost.min(*nearest) });
        }
    }
    (scale, table)
}

impl Searcher {
    /// The cost to the nearest of `goals` from every node.
    fn costs_to(&mut self, graph: &Graph, goals: &[NodeId]) -> &[u32] {
        self.settle(graph, goals, None, Cost::MAX.0, |_| 0);
        &self.costs[..graph.n_nodes() as usize]
    }

    /// Makes the cost to go exact on every cheapest route from the start, if there is one.
    fn settle(
        &mut self,
        graph: &Graph,
        goals: &[NodeId],
        start: Option<NodeId>,
        mut bound: u32,
        to_start: impl Fn(NodeId) -> u32,
    ) {
        let Self { costs, touched, open, n_expansions, .. } = self;
        touched.drain(..).for_each(|node| costs[node.ix()] = UNREACHED);
        costs.resize(costs.len().max(graph.n_nodes() as usize), UNREACHED);
        let item = |cost: u32, node: NodeId| {
            Reverse(u64::from(cost.saturating_add(to_start(node))) << 32 | u64::from(node.0))
        };
        goals.iter().for_each(|goal| costs[goal.ix()] = 0);
        touched.extend(goals);
        open.clear();
        open.extend(goals.iter().map(|&goal| item(0, goal)));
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
