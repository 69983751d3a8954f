//! A* over the corners of a mesh, whose arcs are found as they are needed.
//!
//! It runs from the goals, and orders by cost and then by the number of arcs. So when a corner is
//! expanded, each that could be its next has been, and the lowest is known.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::cast;
use pathwave_model::graph::Link;
use pathwave_model::mesh::{Join, NavMesh};
use pathwave_model::{Batch, Cost, Guidance, Point, Query, Status};

use crate::cpu::{Cpu, Place};

/// The arcs of the corners that any search has expanded.
#[derive(Debug)]
pub struct KnownArcs {
    each: Vec<OnceLock<Box<[Link]>>>,
    n_bytes: AtomicU64,
    most_bytes: u64,
}

/// The best way on from a corner. The lesser wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Way {
    cost: u32,
    n_arcs: u32,
    /// A corner, or past those a goal.
    next: u32,
}

const NO_WAY: Way = Way { cost: u32::MAX, n_arcs: 0, next: 0 };

#[derive(Default)]
struct Searcher {
    join: Join,
    ways: Vec<Way>,
    touched: Vec<u32>,
    /// The estimate, the number of arcs, and the corner with its cost.
    open: BinaryHeap<Reverse<[u32; 4]>>,
    points: Vec<Point>,
}

impl KnownArcs {
    /// None is known yet. Those that would take it past `most_bytes` are found anew each time.
    pub fn new(mesh: &NavMesh, most_bytes: u64) -> Self {
        let each = Vec::from_iter((0..mesh.n_corners()).map(|_| OnceLock::new()));
        Self { n_bytes: (size_of_val(&each[..]) as u64).into(), each, most_bytes }
    }

    /// Its size so far.
    pub fn n_bytes(&self) -> u64 {
        self.n_bytes.load(Relaxed)
    }

    /// Answers `batch`.
    pub fn solve(&self, cpu: &Cpu, mesh: &NavMesh, guidance: Guidance, batch: &Batch) {
        let queries = batch.queries();
        cpu.answer_each(queries, &batch.sink, |searcher: &mut Searcher, ix, place| {
            mesh.join(None, &batch.goals, &queries[ix], &mut searcher.join);
            let (way, n_expansions) = searcher.search(self, mesh, guidance, batch, &queries[ix]);
            searcher.answer(way, mesh, &queries[ix], place);
            n_expansions
        });
    }
}

impl Searcher {
    /// Returns the way on from the start.
    fn search(
        &mut self,
        known: &KnownArcs,
        mesh: &NavMesh,
        guidance: Guidance,
        batch: &Batch,
        query: &Query,
    ) -> (Way, u64) {
        self.touched.drain(..).for_each(|corner| self.ways[corner as usize] = NO_WAY);
        self.ways.resize(self.ways.len().max(known.each.len()), NO_WAY);
        self.open.clear();
        let (bound, mut best, mut n_expansions) = (self.join.bound(query), NO_WAY, 1);
        let Self { join, ways, touched, open, .. } = self;
        let mut offer = |join: &Join,
                         ways: &mut [Way],
                         open: &mut BinaryHeap<_>,
                         corner: u32,
                         way: Way| {
            let old = &mut ways[corner as usize];
            if (way.cost, way.n_arcs) < (old.cost, old.n_arcs) {
                let rest =
                    if guidance == Guidance::Distance { join.bound_to(mesh, corner) } else { 0 };
                touched.extend((*old == NO_WAY).then_some(corner));
                open.push(Reverse([way.cost.saturating_add(rest), way.n_arcs, corner, way.cost]));
            }
            *old = way.min(*old);
        };
        for last in if join.firsts.is_empty() { &[] } else { join.lasts(&batch.goals, query) } {
            offer(
                join,
                ways,
                open,
                last.vertex,
                Way { cost: last.cost, n_arcs: 1, next: cast(last.goal) },
            );
        }
        while let Some(Reverse([estimate, n_arcs, corner, cost])) = open.pop() {
            if estimate > bound || (estimate, n_arcs) >= (best.cost, best.n_arcs) {
                break;
            } else if (ways[corner as usize].cost, ways[corner as usize].n_arcs) != (cost, n_arcs) {
                continue;
            }
            n_expansions += 1;
            let through = |weight| Way {
                cost: cost.saturating_add(weight),
                n_arcs: n_arcs + 1,
                next: corner,
            };
            if let Ok(ix) = join.firsts.binary_search_by_key(&corner, |it| it.corner) {
                best = best.min(through(join.firsts[ix].cost));
            }
            let (slot, mut found) = (&known.each[corner as usize], Vec::new());
            if slot.get().is_none() {
                found = mesh.arcs_of(corner, &mut join.cones);
                let n_bytes = size_of_val(&found[..]) as u64;
                if known.n_bytes() + n_bytes <= known.most_bytes
                    && slot.set(found[..].into()).is_ok()
                {
                    known.n_bytes.fetch_add(n_bytes, Relaxed);
                }
            }
            for link in slot.get().map_or(&found[..], |it| it) {
                offer(join, ways, open, link.node.0, through(link.weight));
            }
        }
        (if best.cost <= bound { best } else { NO_WAY }, n_expansions)
    }

    fn answer(&mut self, way: Way, mesh: &NavMesh, query: &Query, (writer, place): Place<'_, '_>) {
        if way == NO_WAY {
            return self.join.direct.into_iter().for_each(|it| it.answer(query, writer, place));
        }
        let next = |&it: &u32| (it < mesh.n_corners()).then(|| self.ways[it as usize].next);
        self.points.clear();
        self.points.push(query.start);
        self.points.extend(std::iter::successors(Some(way.next), next).map(cast::<u32, Point>));
        writer.answer(place, Status::Found, Cost(way.cost), &self.points);
    }
}
