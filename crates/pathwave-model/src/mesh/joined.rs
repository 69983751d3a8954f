//! Queries that the host has joined to the corners, for the GPU.

use std::ops::Range;

use bytemuck::{cast, cast_slice};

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
    /// The lists of each query in turn, as [`Lists`] describes them.
    words: Vec<u32>,
}

#[derive(Debug)]
struct Entry {
    bound: u32,
    direct: Option<Direct>,
    firsts: Range<usize>,
    lasts: Range<usize>,
}

/// Where a query's own lists are, in the form that the labels' kernel reads: the number of first corners, and those;
/// then a zero for its goals, the number of last corners, and those. So they can go to the GPU as they are.
#[derive(Clone, Copy, Debug)]
pub struct Lists<'a> {
    /// These and the lists of neighbouring queries.
    pub words: &'a [u32],
    /// Where the first list begins.
    pub firsts_ix: usize,
    /// Where the second does.
    pub lasts_ix: usize,
    /// Where that ends.
    pub end_ix: usize,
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
    pub lists: Lists<'a>,
}

impl Chunk {
    /// Returns where the `items` are.
    fn add_list(&mut self, header: &[u32], items: &[u32]) -> Range<usize> {
        self.words.extend(header);
        self.words.extend(items);
        self.words.len() - items.len()..self.words.len()
    }
}

impl Joined {
    /// Joins each query of `batch`.
    pub fn new(mesh: &NavMesh, network: &Network, batch: Batch, threads: &Threads) -> Self {
        let chunk = |queries: &&[Query]| {
            let (mut chunk, mut join) = (Chunk::default(), Join::default());
            for query in queries.iter() {
                mesh.join(network.windows.as_ref(), &batch.goals, query, &mut join);
                // The lists of those that need a search lie side by side.
                if join.firsts.is_empty() || join.lasts(&batch.goals, query).is_empty() {
                    let (bound, direct) = (join.bound(query), join.direct);
                    chunk.entries.push(Entry { bound, direct, firsts: 0..0, lasts: 0..0 });
                    continue;
                }
                let firsts = chunk.add_list(&[join.firsts.len() as u32], cast_slice(&join.firsts));
                let lasts =
                    chunk.add_list(&[0, join.own_lasts.len() as u32], cast_slice(&join.own_lasts));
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
        self.entries().filter(|(_, (entry, _))| !entry.firsts.is_empty()).map(
            |(query, (entry, chunk))| {
                let shared = self.batch.goals.shared_lasts(query);
                JoinedQuery {
                    query: Query { bound: entry.bound, ..*query },
                    firsts: cast_slice(&chunk.words[entry.firsts.clone()]),
                    lasts: shared.unwrap_or(cast_slice(&chunk.words[entry.lasts.clone()])),
                    lists: Lists {
                        words: &chunk.words,
                        firsts_ix: entry.firsts.start - 1,
                        lasts_ix: entry.firsts.end,
                        end_ix: entry.lasts.end,
                    },
                    has_goal_set: shared.is_some(),
                }
            },
        )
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
