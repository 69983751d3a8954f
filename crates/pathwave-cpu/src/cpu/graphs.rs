//! Batches on graphs.

use std::ops::Range;

use pathwave_model::graph::{Graph, GraphQuery, Guide, NodeId, Tree};
use pathwave_model::landmarks::{LandmarkCosts, Scale};
use pathwave_model::{PathsShare, PathsWriter, Status};
use rayon::prelude::*;

use super::{Cpu, SearchStats};
use crate::graph::GraphSearcher;

const QUERIES_PER_TASK: usize = 2048;

impl Cpu {
    /// Answers `queries`, and calls `progress` with the number answered so far.
    pub fn search_graph(
        &mut self,
        (graph, guide): (&Graph, Guide<'_>),
        queries: &[GraphQuery],
        writer: &mut PathsWriter<'_>,
        progress: impl FnMut(usize) + Send,
    ) -> SearchStats {
        let request_ix = |ix: usize| queries[ix].request_ix as usize;
        self.answer_each(
            queries.len(),
            request_ix,
            writer,
            progress,
            |worker, ix, (writer, place)| {
                if let Some((cost, nodes)) =
                    worker.graph_searcher.find_route(graph, guide, queries[ix])
                {
                    writer.answer(place, Status::Found, cost, bytemuck::cast_slice(nodes));
                }
            },
        )
    }

    /// For each of `goals`, the cost to it from each of `probes`, or `u32::MAX`.
    pub fn cost_rows(&self, graph: &Graph, goals: &[NodeId], probes: &[NodeId]) -> Vec<Vec<u32>> {
        let row = |searcher: &mut GraphSearcher, &goal| {
            let costs = searcher.costs_to(graph, goal);
            probes.iter().map(|node| costs[node.ix()]).collect()
        };
        self.install(|| goals.par_iter().map_init(GraphSearcher::default, row).collect())
    }

    /// The tree of each of `goals`, from the cost to it from every node.
    pub fn grow_trees(&self, graph: &Graph, goals: &[NodeId], rows: Vec<Vec<u32>>) -> Vec<Tree> {
        let grow = |(costs, &goal)| Tree::new(graph, costs, goal);
        self.install(|| rows.into_par_iter().zip(goals).map(grow).collect())
    }

    /// Answers those of `n_queries` that have a tree, and returns how many. They must be in the order
    /// of their requests.
    pub fn follow_trees<'a>(
        &self,
        n_queries: usize,
        query_at: impl Fn(usize) -> (GraphQuery, Option<&'a Tree>) + Sync,
        writer: &mut PathsWriter<'_>,
    ) -> usize {
        let tasks = (0..n_queries)
            .into_par_iter()
            .step_by(QUERIES_PER_TASK)
            .map(|first| first..n_queries.min(first + QUERIES_PER_TASK));
        let route = |ix: usize| {
            let (query, tree) = query_at(ix);
            Some((query.request_ix as usize, tree?.route(query)?))
        };
        // The lengths are known, so each route is written where it stays.
        let measure = |task: Range<usize>| {
            let end = query_at(task.end - 1).0.request_ix as usize + 1;
            (end, task.filter_map(route).map(|(_, (_, nodes))| nodes.len()).sum())
        };
        let fill = |(task, mut share): (Range<usize>, PathsShare<'_>)| {
            task.filter_map(route).fold(0, |n_answered, (request_ix, (cost, nodes))| {
                let room = bytemuck::cast_slice_mut(share.answer(request_ix, cost, nodes.len()));
                room.iter_mut().zip(nodes).for_each(|(place, node)| *place = node);
                n_answered + 1
            })
        };
        self.install(|| {
            let shares: Vec<_> = tasks.clone().map(measure).collect();
            tasks.zip(writer.share_out(&shares)).map(fill).sum()
        })
    }

    /// Works out the landmarks of `graph`.
    pub fn graph_landmarks(&mut self, graph: &Graph) -> (Scale, Vec<LandmarkCosts>) {
        GraphSearcher::default().landmarks(graph)
    }
}
