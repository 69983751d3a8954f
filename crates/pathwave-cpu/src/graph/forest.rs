//! Answers the queries that share their goals from one shortest-path tree.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::{cast, cast_slice, cast_slice_mut};
use pathwave_model::graph::{Graph, NodeId, Tree};
use pathwave_model::{Batch, Cost, End, Groups, PathsShare, Query, Status};
use rayon::prelude::*;

use super::search::{FEW_COSTS, cost_rows};
use crate::cpu::Cpu;

const QUERIES_PER_TASK: usize = 512;
const MOST_TASKS_TO_FOLLOW_ALONE: usize = 4;
const MOST_TASKS_TO_CHECK_ALONE: usize = 128;
/// The most costs that the trees of one part hold together.
const MAX_COSTS: usize = 1 << 24;

/// The trees that a batch needs. Either backend works out their costs.
#[derive(Debug)]
pub struct Forest<'a> {
    graph: &'a Graph,
    batch: &'a Batch,
    /// In the order of their requests, so that each thread has a range of the answers to itself.
    queries: Cow<'a, [Query]>,
    nodes: Vec<NodeId>,
    /// `None` if each node has a tree. One thread would take longer to group such queries than all take for the rest.
    groups: Option<Groups>,
}

impl<'a> Forest<'a> {
    /// One tree for each set of goals in `batch`.
    pub fn new(cpu: &Cpu, graph: &'a Graph, batch: &'a Batch) -> Self {
        let mut queries = Cow::from(batch.queries());
        let is_sorted = |queries: &[Query]| queries.is_sorted_by_key(|query| query.request_ix);
        let tasks = Vec::from_iter(ranges(queries.len(), QUERIES_PER_TASK));
        let check =
            |task: &Range<usize>| is_sorted(&queries[task.start.saturating_sub(1)..task.end]);
        if cpu.threads.map(&tasks, MOST_TASKS_TO_CHECK_ALONE, check).contains(&false) {
            queries.to_mut().sort_unstable_by_key(|query| query.request_ix);
        }
        let nodes = Vec::from_iter(graph.nodes());
        let groups = (!batch.goals.are_all_nodes(&queries, nodes.len()))
            .then(|| Groups::new(&queries, &batch.goals, End::Goal));
        Self { graph, batch, queries, nodes, groups }
    }

    /// Those that each tree needs a cost for.
    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    /// Ranges of trees that fit in memory together.
    pub fn parts(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        ranges(self.n_trees(), (MAX_COSTS / self.nodes.len()).max(1))
    }

    /// The roots of each tree of `part`.
    pub fn goals(&self, part: Range<usize>) -> Vec<&[NodeId]> {
        let Some(Groups { firsts, .. }) = &self.groups else {
            return self.nodes[part].chunks(1).collect();
        };
        firsts[part].iter().map(|first| cast_slice(self.batch.search(first).goals)).collect()
    }

    /// Answers the queries of `part`, given the cost from every node for each of its trees.
    pub fn follow(&self, cpu: &Cpu, part: Range<usize>, rows: Vec<Vec<u32>>) {
        if self.is_small() {
            self.follow_alone(part, rows);
        } else {
            cpu.threads.install(|| self.follow_in_parallel(part, rows));
        }
    }

    /// Works out the costs too, and answers all queries.
    pub fn solve(&self, cpu: &Cpu) {
        let work = || {
            for part in self.parts().take_while(|_| !self.batch.sink.is_closed()) {
                let rows = cost_rows(cpu, self.graph, &self.goals(part.clone()), &self.nodes);
                self.follow(cpu, part, rows);
            }
        };
        // The threads are woken once for all stages.
        if self.is_small() { work() } else { cpu.threads.install(work) }
    }

    fn n_trees(&self) -> usize {
        self.groups.as_ref().map_or(self.nodes.len(), |it| it.firsts.len())
    }

    fn is_small(&self) -> bool {
        self.n_trees().saturating_mul(self.nodes.len()) <= FEW_COSTS
            && self.queries.len() <= MOST_TASKS_TO_FOLLOW_ALONE * QUERIES_PER_TASK
    }

    /// The request, the cost and the nodes of query `ix`, if its tree is among `trees`, which begin at `first_tree`.
    #[inline]
    fn route(
        &self,
        trees: &[Tree],
        first_tree: usize,
        ix: usize,
    ) -> Option<(usize, (Cost, impl ExactSizeIterator<Item = NodeId>))> {
        let Query { start, goal, bound, request_ix } = self.queries[ix];
        let tree_ix = self.groups.as_ref().map_or(cast(goal), |it| it.group_ixs[ix]);
        let tree = trees.get((tree_ix as usize).wrapping_sub(first_tree))?;
        Some((request_ix as usize, tree.route(cast(start), Cost(bound))?))
    }

    fn follow_alone(&self, part: Range<usize>, rows: Vec<Vec<u32>>) {
        let grow = |(costs, goals)| Tree::new(self.graph, costs, goals);
        let trees = Vec::from_iter(rows.into_iter().zip(self.goals(part.clone())).map(grow));
        let (mut route, mut n_found) = (Vec::new(), 0);
        let routes = (0..self.queries.len()).filter_map(|ix| self.route(&trees, part.start, ix));
        self.batch.sink.write(|writer| {
            for (request_ix, (cost, nodes)) in routes {
                route.clear();
                route.extend(nodes);
                writer.answer(request_ix, Status::Found, cost, cast_slice(&route));
                n_found += 1;
            }
        });
        self.batch.sink.advance(n_found, 0);
    }

    fn follow_in_parallel(&self, part: Range<usize>, rows: Vec<Vec<u32>>) {
        let grow = |(costs, goals)| Tree::new(self.graph, costs, goals);
        let trees: Vec<_> = rows.into_par_iter().zip(self.goals(part.clone())).map(grow).collect();
        let route = |ix: usize| self.route(&trees, part.start, ix);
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
        let shares: Vec<_> = tasks.par_iter().map(measure).collect();
        let n_found = self
            .batch
            .sink
            .write(|writer| tasks.par_iter().zip(writer.share_out(&shares)).map(fill).sum());
        self.batch.sink.advance(n_found, 0);
    }
}

fn ranges(count: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(size).map(move |first| first..count.min(first + size))
}
