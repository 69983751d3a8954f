//! Queries that the host has joined to the corners, for the GPU.

use std::ops::Range;

use bytemuck::cast;

use super::{Direct, First, Join, NavMesh};
use crate::graph::{Graph, NodeId};
use crate::labels::{Last, Network};
use crate::{Batch, Cost, Goals, ModelError, Paths, Point, Query, Status, Threads};

/// Enough queries to be worth a thread.
const CHUNK: usize = 256;

/// A batch, with the arcs of its ends.
#[derive(Debug)]
pub struct Joined {
    batch: Batch,
    chunks: Vec<Chunk>,
}

#[derive(Debug, Default)]
struct Chunk {
    entries: Vec<Entry>,
    firsts: Vec<First>,
    lasts: Vec<Last>,
}

#[derive(Debug)]
struct Entry {
    bound: u32,
    direct: Option<Direct>,
    firsts: Range<usize>,
    lasts: Range<usize>,
}

/// A query whose path may go by way of corners. Its bound leaves out those that lose to a straight one.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct JoinedQuery<'a> {
    pub query: Query,
    pub firsts: &'a [First],
    pub lasts: &'a [Last],
    /// Whether other queries may have the same `lasts`.
    pub has_goal_set: bool,
}

impl Joined {
    /// Joins each query of `batch`.
    pub fn new(mesh: &NavMesh, network: &Network, batch: Batch, threads: &Threads) -> Self {
        let chunk = |queries: &&[Query]| {
            let (mut chunk, mut join) = (Chunk::default(), Join::default());
            for query in queries.iter() {
                mesh.join(network.windows.as_ref(), &batch.goals, query, &mut join);
                let (n_firsts, n_lasts) = (chunk.firsts.len(), chunk.lasts.len());
                chunk.firsts.extend(&join.firsts);
                chunk.lasts.extend(&join.own_lasts);
                let (firsts, lasts) = (n_firsts..chunk.firsts.len(), n_lasts..chunk.lasts.len());
                chunk.entries.push(Entry {
                    bound: join.bound(query),
                    direct: join.direct,
                    firsts,
                    lasts,
                });
            }
            chunk
        };
        Self {
            chunks: threads.map(&Vec::from_iter(batch.queries().chunks(CHUNK)), 1, chunk),
            batch,
        }
    }

    fn entries(&self) -> impl Iterator<Item = (&Query, (&Entry, &Chunk))> {
        let entries =
            self.chunks.iter().flat_map(|chunk| chunk.entries.iter().map(move |it| (it, chunk)));
        self.batch.queries().iter().zip(entries)
    }

    /// Those that need a search.
    pub fn queries(&self) -> impl Iterator<Item = JoinedQuery<'_>> {
        let each = self.entries().map(|(query, (entry, chunk))| {
            let shared = self.batch.goals.shared_lasts(query);
            JoinedQuery {
                query: Query { bound: entry.bound, ..*query },
                firsts: &chunk.firsts[entry.firsts.clone()],
                lasts: shared.unwrap_or(&chunk.lasts[entry.lasts.clone()]),
                has_goal_set: shared.is_some(),
            }
        });
        each.filter(|it| !it.firsts.is_empty() && !it.lasts.is_empty())
    }

    /// After the searches: gives its straight path to each query for which they found none better.
    pub fn finish(&self) {
        self.batch.sink.write(|writer| {
            for (query, (entry, _)) in self.entries() {
                if let Some(direct) = entry.direct.filter(|_| !writer.has_path(query)) {
                    direct.answer(query, writer, query.request_ix as usize);
                }
            }
        });
        self.batch.sink.advance(self.batch.queries().len() - self.queries().count(), 0);
    }

    /// The graph that defines the answers, with two nodes after the corners for each query, and those
    /// queries on it.
    ///
    /// # Errors
    /// If that is too large.
    pub fn as_graph(
        &self,
        mesh: &NavMesh,
        network: &Network,
    ) -> Result<(Graph, Vec<Query>), ModelError> {
        let corners = (0..mesh.n_corners()).map(NodeId);
        let mut arcs = Vec::from_iter(corners.flat_map(|from| {
            network.exits.of(from).iter().map(move |it| (from.0, it.node.0, Cost(it.weight)))
        }));
        let mut positions =
            Vec::from_iter((0..mesh.n_corners()).map(|it| mesh.corner_position(it)));
        let mut queries = Vec::new();
        for (request_ix, JoinedQuery { query, firsts, lasts, .. }) in (0..).zip(self.queries()) {
            let (start, goal) = (positions.len() as u32, positions.len() as u32 + 1);
            arcs.extend(firsts.iter().map(|it| (start, it.corner, Cost(it.cost))));
            arcs.extend(lasts.iter().map(|it| (it.vertex, goal, Cost(it.cost))));
            positions.extend(self.batch.goals.positions(&query));
            queries.push(Query {
                start: cast(start),
                goal: cast(goal),
                bound: query.bound,
                request_ix,
            });
        }
        Ok((Graph::new(positions.len() as u32, arcs)?.with_positions(&positions)?, queries))
    }

    /// Takes in the `routes` of the queries [on that graph](Self::as_graph).
    pub fn answer_with(&self, routes: &Paths, n_expansions: u64) {
        self.batch.sink.write(|writer| {
            for (JoinedQuery { query, lasts, .. }, route) in self.queries().zip(routes.iter()) {
                let (Some(cost), [before @ .., corner, _]) = (route.cost(), route.points) else {
                    continue;
                };
                let last =
                    lasts[lasts.partition_point(|it| it.vertex < cast::<Point, u32>(*corner))];
                let points = [before, &[*corner, last.goal]].concat();
                writer.answer(query.request_ix as usize, Status::Found, cost, &points);
            }
        });
        self.batch.sink.advance(routes.len(), n_expansions);
    }
}

impl Goals {
    /// Of the start of `query`, and of a goal.
    fn positions(&self, query: &Query) -> [[f64; 2]; 2] {
        let located = &self.located[query.request_ix as usize];
        [located.start, located.aim.spot(0)].map(|it| it.at.to_floats())
    }
}
