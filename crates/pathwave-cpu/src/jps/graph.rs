//! Jump point search on the corner graph, where each jump from corner to corner is one stored arc.
//!
//! A* with landmarks settles every cheapest path. Of those, a depth-first search that tries the arcs
//! in their order then finds the tie rule's. Among scattered obstacles this is several times as fast as
//! scanning diagonals, but the graph takes longer to follow an edit than the jumps do.

use multiversion::multiversion;
use pathwave_model::graph::{Adjacency, Link, NodeId};
use pathwave_model::labels::{Corners, Leg};
use pathwave_model::{Batch, Cost, Point, Query, Status, UNREACHED};

use super::landmarks::{Bounds, CornerGraph};
use crate::buckets::Buckets;
use crate::cpu::Cpu;
use crate::trail::Trail;

/// Estimates within this many steps of each other share a bucket.
const BUCKET_STEPS: u32 = 2;
/// An item beyond the last bucket is queued there, and again when that comes up.
const N_BUCKETS: u64 = 62;

/// A corner, as one search sees it.
#[derive(Clone, Copy, Debug)]
struct Visit {
    cost: u32,
    /// Whether the goal is one leg from it.
    is_last: bool,
}

const UNVISITED: Visit = Visit { cost: UNREACHED, is_last: false };

#[derive(Clone, Copy, Debug)]
struct Open {
    corner: u32,
    cost: u32,
    estimate: u32,
}

/// One thread's search state.
#[derive(Debug, Default)]
struct Searcher {
    visits: Vec<Visit>,
    /// The corners whose visits must be forgotten.
    touched: Vec<u32>,
    open: Buckets<Open>,
    due: Vec<Open>,
    /// Corners with a cost that is less than any before.
    better: Vec<(u32, u32)>,
    /// The corners that are one leg from the start, each after its place in the tie rule's order.
    firsts: Vec<(u32, u32)>,
    /// The corners of the path so far, each with the number of its arcs that have been tried.
    stack: Vec<(u32, usize)>,
    trail: Trail,
}

impl CornerGraph {
    /// Answers `batch`, whose queries must be pairs.
    pub fn solve(&self, cpu: &Cpu, batch: &Batch) {
        let queries = batch.queries();
        cpu.answer_each(queries, &batch.sink, |searcher: &mut Searcher, ix, (writer, place)| {
            if let Some(cost) = find_path(searcher, self, queries[ix]) {
                writer.answer(place, Status::Found, cost, &searcher.trail.points);
            }
            std::mem::take(&mut searcher.trail.n_steps)
        });
    }
}

/// Leaves the path in the searcher's trail. All that it calls is inlined, to use the same instructions.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn find_path(searcher: &mut Searcher, graph: &CornerGraph, mut query: Query) -> Option<Cost> {
    let (corners, exits) = (graph.corners(), &graph.network.exits);
    let (place, mut paid) = (|corner: u32| corners.each[corner as usize].point, 0);
    searcher.trail.restart(query.start, usize::MAX);
    let cost = loop {
        if corners.is_clear(query.start, Leg::new(query.start, query.goal)) {
            break Some(corners.costs.between(query.start, query.goal))
                .filter(|&it| it <= query.bound)?;
        }
        let cost = searcher.settle(graph, query)?;
        searcher.trace(corners, exits, query, cost)?;
        let (first, _) = searcher.stack[0];
        if !corners.is_passed(Leg::new(query.start, place(first)), first) {
            searcher
                .stack
                .iter()
                .for_each(|&(corner, _)| searcher.trail.go_to(place(corner), true));
            break cost;
        }
        // The corner has no arc along its dead ray, so the path goes on as if it began there.
        let leg = corners.costs.between(query.start, place(first));
        (query.start, query.bound, paid) = (place(first), cost - leg, paid + leg);
        searcher.trail.go_to(query.start, true);
    };
    searcher.trail.go_to(query.goal, true);
    Some(Cost(paid + cost))
}

impl Searcher {
    /// Makes the cost exact at each corner of each cheapest path. Returns theirs, if it is within the bound.
    #[inline(always)]
    fn settle(&mut self, graph: &CornerGraph, query: Query) -> Option<u32> {
        let (corners, exits, mut to_goal) =
            (graph.corners(), &graph.network.exits, Bounds::new(graph));
        let Self { visits, touched, open, due, better, firsts, trail, .. } = self;
        let (Query { start, goal, mut bound, .. }, costs) = (query, corners.costs);
        touched.drain(..).for_each(|corner| visits[corner as usize] = UNVISITED);
        visits.resize(corners.each.len(), UNVISITED);
        corners.lasts(
            goal,
            #[inline(always)]
            |corner| {
                let leg = costs.between(corners.each[corner as usize].point, goal);
                to_goal.add_last(corner, leg);
                visits[corner as usize].is_last = true;
                touched.push(corner);
            },
        );
        let width = costs.straight.saturating_mul(BUCKET_STEPS);
        open.reset(width, N_BUCKETS << width.ilog2());
        open.advance(Some(costs.between(start, goal)));

        let mut best = None;
        firsts.clear();
        corners.firsts(
            start,
            #[inline(always)]
            |corner| {
                let leg = Leg::new(start, corners.each[corner as usize].point);
                firsts.push((
                    if corners.is_passed(leg, corner) {
                        leg.order_when_passed()
                    } else {
                        leg.order()
                    },
                    corner,
                ));
            },
        );
        better.extend(firsts.iter().map(|&(_, corner)| {
            (corner, costs.between(start, corners.each[corner as usize].point))
        }));
        loop {
            for (corner, cost) in better.drain(..) {
                let (visit, place) =
                    (&mut visits[corner as usize], corners.each[corner as usize].point);
                let left = costs.between(place, goal).max(to_goal.at(corner));
                let estimate = cost.saturating_add(left);
                visit.cost = cost;
                touched.push(corner);
                if visit.is_last && estimate <= bound {
                    (bound, best) = (estimate, Some(estimate));
                } else if estimate <= bound {
                    open.push_within_reach(estimate, Open { corner, cost, estimate });
                }
            }
            let Some(item @ Open { corner, cost, estimate }) = due.pop() else {
                if !open.advance(None) || open.floor() > bound {
                    return best;
                }
                open.take_current(due);
                continue;
            };
            if cost != visits[corner as usize].cost || estimate > bound {
                continue;
            } else if !open.is_due(estimate) {
                open.push_within_reach(estimate, item);
                continue;
            }
            trail.n_steps += 1;
            // Which arcs improve is hard to predict, so all are written, and only those are kept.
            let (links, mut n_better) = (exits.of(NodeId(corner)), 0);
            better.resize(links.len(), (0, 0));
            for link in links {
                better[n_better] = (link.node.0, cost.saturating_add(link.weight));
                n_better += usize::from(better[n_better].1 < visits[link.node.ix()].cost);
            }
            better.truncate(n_better);
        }
    }

    /// Leaves on the stack the corners of the first path in the tie rule's order that has the cost `whole`.
    #[inline(always)]
    fn trace(
        &mut self,
        corners: &Corners,
        exits: &Adjacency,
        query: Query,
        whole: u32,
    ) -> Option<()> {
        let Self { visits, firsts, stack, .. } = self;
        let between = |corner: u32, end: Point| {
            corners.costs.between(corners.each[corner as usize].point, end)
        };
        firsts.retain(|&(_, corner)| visits[corner as usize].cost == between(corner, query.start));
        firsts.sort_unstable();
        stack.clear();
        for &(_, first) in firsts.iter() {
            stack.push((first, 0));
            while let Some((corner, n_tried)) = stack.last_mut() {
                let Visit { cost, is_last } = visits[*corner as usize];
                if is_last && cost.saturating_add(between(*corner, query.goal)) == whole {
                    return Some(());
                }
                let untried = if is_last || cost == UNREACHED {
                    &[]
                } else {
                    &exits.of(NodeId(*corner))[*n_tried..]
                };
                let is_tight = |link: &Link| {
                    cost.checked_add(link.weight) == Some(visits[link.node.ix()].cost)
                };
                if let Some(ix) = untried.iter().position(is_tight) {
                    *n_tried += ix + 1;
                    stack.push((untried[ix].node.0, 0));
                } else {
                    // No cheapest path goes on from here, so no arc to it need be tried again.
                    visits[*corner as usize].cost = UNREACHED;
                    stack.pop();
                }
            }
        }
        None
    }
}
