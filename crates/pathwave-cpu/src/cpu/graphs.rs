//! Batches on graphs.

use std::ops::Range;

use pathwave_model::graph::{Graph, GraphTrip, Guide, NodeId, Tree};
use pathwave_model::landmarks::{Marks, Scale};
use pathwave_model::{PathsShare, PathsWriter, Status};
use rayon::prelude::*;

use super::{Cpu, SearchStats};
use crate::graph::GraphSearcher;

const TRIPS_PER_TASK: usize = 2048;

impl Cpu {
    /// Answers `trips`, and calls `progress` with the number answered so far.
    pub fn search_graph(
        &mut self,
        (graph, guide): (&Graph, Guide<'_>),
        trips: &[GraphTrip],
        writer: &mut PathsWriter<'_>,
        progress: impl FnMut(usize) + Send,
    ) -> SearchStats {
        let request_ix = |ix: usize| trips[ix].request_ix as usize;
        self.answer_each(
            trips.len(),
            request_ix,
            writer,
            progress,
            |worker, ix, (writer, place)| {
                if let Some((cost, nodes)) =
                    worker.graph_searcher.find_route(graph, guide, trips[ix])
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

    /// Answers those of `n_trips` that have a tree, and returns how many. They must be in the order
    /// of their requests.
    pub fn follow_trees<'a>(
        &self,
        n_trips: usize,
        trip_at: impl Fn(usize) -> (GraphTrip, Option<&'a Tree>) + Sync,
        writer: &mut PathsWriter<'_>,
    ) -> usize {
        let tasks = (0..n_trips)
            .into_par_iter()
            .step_by(TRIPS_PER_TASK)
            .map(|first| first..n_trips.min(first + TRIPS_PER_TASK));
        let route = |ix: usize| {
            let (trip, tree) = trip_at(ix);
            Some((trip.request_ix as usize, tree?.route(trip)?))
        };
        // The lengths are known, so each route is written where it stays.
        let measure = |task: Range<usize>| {
            let end = trip_at(task.end - 1).0.request_ix as usize + 1;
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
    pub fn graph_landmarks(&mut self, graph: &Graph) -> (Scale, Vec<Marks>) {
        GraphSearcher::default().landmarks(graph)
    }
}
