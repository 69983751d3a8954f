//! Batches on graphs.

use pathwave_model::graph::{Graph, GraphTrip, Guide, NodeId, Tree};
use pathwave_model::landmarks::{Marks, Scale};
use pathwave_model::{Cost, PathsWriter, Status};
use rayon::prelude::*;

use super::{Cpu, SearchStats};
use crate::graph::GraphSearcher;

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

    /// Answers `crowds`, each of trips to one goal, from the cost to that goal from every node.
    pub fn follow_trees(
        &self,
        graph: &Graph,
        crowds: &[Vec<GraphTrip>],
        rows: &[Vec<u32>],
        writer: &mut PathsWriter<'_>,
    ) {
        let walk = |tree: &mut Tree, (crowd, costs): (&Vec<GraphTrip>, &Vec<u32>)| {
            tree.grow(graph, costs, crowd[0].goal);
            let within_bound = crowd.iter().filter(|trip| costs[trip.start.ix()] <= trip.bound);
            let mut nodes = Vec::with_capacity(
                within_bound.clone().map(|trip| tree.route(trip.start).len()).sum(),
            );
            let answer = |trip: &GraphTrip| {
                nodes.extend(tree.route(trip.start));
                (trip.request_ix, Cost(costs[trip.start.ix()]), nodes.len())
            };
            (within_bound.map(answer).collect::<Vec<_>>(), nodes)
        };
        let walked: Vec<_> =
            self.install(|| crowds.par_iter().zip(rows).map_init(Tree::default, walk).collect());
        for (answers, nodes) in walked {
            let base = writer.points().len();
            writer.points().extend_from_slice(bytemuck::cast_slice(&nodes));
            answers.into_iter().fold(base, |first, (request_ix, cost, end)| {
                writer.point_to(request_ix as usize, Status::Found, cost, first..base + end);
                base + end
            });
        }
    }

    /// Works out the landmarks of `graph`.
    pub fn graph_landmarks(&mut self, graph: &Graph) -> (Scale, Vec<Marks>) {
        GraphSearcher::default().landmarks(graph)
    }
}
