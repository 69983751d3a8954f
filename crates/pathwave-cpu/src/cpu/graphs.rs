//! Batches on graphs.

use pathwave_model::graph::{Graph, GraphTrip, Guide, NodeId, Tree};
use pathwave_model::landmarks::{Marks, Scale};
use pathwave_model::{PathsWriter, Point, Status};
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

    /// Answers those of `trips` for whose index there is a tree.
    pub fn follow_trees<'a>(
        &self,
        trips: &[GraphTrip],
        tree_of: impl Fn(usize) -> Option<&'a Tree> + Sync,
        writer: &mut PathsWriter<'_>,
    ) {
        let routes = |task_ix: usize| {
            let ixs = task_ix * TRIPS_PER_TASK..trips.len().min((task_ix + 1) * TRIPS_PER_TASK);
            ixs.filter_map(|ix| Some((trips[ix].request_ix, tree_of(ix)?.route(&trips[ix])?)))
        };
        // The lengths are known, so each route is written where it stays.
        let (base, mut lengths) =
            (writer.points().len(), vec![0; trips.len().div_ceil(TRIPS_PER_TASK)]);
        let mut end = base;
        for (task_ix, length) in lengths.iter_mut().enumerate() {
            for (request_ix, (cost, nodes)) in routes(task_ix) {
                writer.point_to(request_ix as usize, Status::Found, cost, end..end + nodes.len());
                (end, *length) = (end + nodes.len(), *length + nodes.len());
            }
        }
        writer.points().resize(end, Point::default());
        let mut rest: &mut [NodeId] = bytemuck::cast_slice_mut(&mut writer.points()[base..]);
        let rooms: Vec<_> =
            lengths.iter().filter_map(|&length| rest.split_off_mut(..length)).collect();
        let fill = |(task_ix, room): (usize, &mut [NodeId])| {
            let mut places = room.iter_mut();
            routes(task_ix).for_each(|(_, (_, nodes))| {
                nodes.zip(&mut places).for_each(|(node, place)| *place = node)
            });
        };
        self.install(|| rooms.into_par_iter().enumerate().for_each(fill));
    }

    /// Works out the landmarks of `graph`.
    pub fn graph_landmarks(&mut self, graph: &Graph) -> (Scale, Vec<Marks>) {
        GraphSearcher::default().landmarks(graph)
    }
}
