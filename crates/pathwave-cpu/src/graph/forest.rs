//! Answers the queries that share their goals from one shortest-path tree.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::{cast, cast_slice, cast_slice_mut};
use pathwave_model::graph::{Graph, NodeId, Tree};
use pathwave_model::{Batch, Cost, End, Groups, PathsShare, Query};
use rayon::prelude::*;

use crate::cpu::Cpu;

const QUERIES_PER_TASK: usize = 2048;
/// The most costs that the trees of one part hold together.
const MAX_COSTS: usize = 1 << 24;

/// The trees that a batch needs. Either backend works out their costs.
#[derive(Debug)]
pub struct Forest<'a> {
    graph: &'a Graph,
    batch: &'a Batch,
    /// In the order of their requests, so that each thread has a range of the answers to itself.
    queries: Cow<'a, [Query]>,
    groups: Groups,
}

impl<'a> Forest<'a> {
    /// One tree for each set of goals in `batch`.
    pub fn new(graph: &'a Graph, batch: &'a Batch) -> Self {
        let mut queries = Cow::from(batch.queries());
        if !queries.is_sorted_by_key(|query| query.request_ix) {
            queries.to_mut().sort_unstable_by_key(|query| query.request_ix);
        }
        Self { graph, batch, groups: Groups::new(&queries, &batch.goals, End::Goal), queries }
    }

    /// Ranges of trees that fit in memory together.
    pub fn parts(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        ranges(self.groups.firsts.len(), (MAX_COSTS / self.graph.n_nodes() as usize).max(1))
    }

    /// The roots of each tree of `part`.
    pub fn goals(&self, part: Range<usize>) -> Vec<&[NodeId]> {
        self.groups.firsts[part]
            .iter()
            .map(|first| cast_slice(self.batch.search(first).goals))
            .collect()
    }

    /// Answers the queries of `part`, given the cost from every node for each of its trees.
    pub fn follow(&self, cpu: &Cpu, part: Range<usize>, rows: Vec<Vec<u32>>) {
        let grow = |(costs, goals)| Tree::new(self.graph, costs, goals);
        let trees: Vec<_> = cpu
            .threads
            .install(|| rows.into_par_iter().zip(self.goals(part.clone())).map(grow).collect());
        let route = |ix: usize| {
            let tree = trees.get((self.groups.group_ixs[ix] as usize).wrapping_sub(part.start))?;
            let Query { start, bound, request_ix, .. } = self.queries[ix];
            Some((request_ix as usize, tree.route(cast(start), Cost(bound))?))
        };
        // The lengths are known, so each route is written where it stays.
        let measure = |task: &Range<usize>| {
            let n_nodes = task.clone().filter_map(route).map(|(_, (_, nodes))| nodes.len()).sum();
            (self.queries[task.end - 1].request_ix as usize + 1, n_nodes)
        };
        let fill = |(task, mut share): (&Range<usize>, PathsShare<'_>)| {
            let routes = task.clone().filter_map(route).map(|(request_ix, (cost, nodes))| {
                let room = cast_slice_mut(share.answer(request_ix, cost, nodes.len()));
                room.iter_mut().zip(nodes).for_each(|(place, node)| *place = node);
            });
            routes.count()
        };
        let tasks = Vec::from_iter(ranges(self.queries.len(), QUERIES_PER_TASK));
        let n_found = cpu.threads.install(|| {
            let shares: Vec<_> = tasks.par_iter().map(measure).collect();
            self.batch
                .sink
                .write(|writer| tasks.par_iter().zip(writer.share_out(&shares)).map(fill).sum())
        });
        self.batch.sink.advance(n_found, 0);
    }
}

fn ranges(count: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(size).map(move |first| first..count.min(first + size))
}
