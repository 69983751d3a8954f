//! One query: where its start and its goals join the network, the cost between those, and the path.

use bytemuck::cast;
use multiversion::multiversion;
use pathwave_model::labels::{Last, LastsBySet, Leg, Vertex};
use pathwave_model::{Batch, Cost, Point, Search, Status, UNREACHED};

use super::meet::{End, Ends};
use super::table::{Labels, Tie};
use super::walk::Hubs;
use crate::cpu::Cpu;
use crate::trail::Trail;

/// The last vertices of goal sets that are held at once.
const MOST_LASTS: usize = 1 << 21;

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Reader {
    pub ends: Ends,
    pub hubs: Hubs,
    pub trail: Trail,
}

/// The best path that is a single leg.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Direct {
    cost: u32,
    order: u32,
    goal: Point,
}

impl<T: Tie> Labels<T> {
    /// Answers `batch`, whose starts are not blocked. A path of over `most_points` is left unfinished.
    pub fn solve(&self, cpu: &Cpu, batch: &Batch, most_points: usize) {
        for (part, sets) in self.hierarchy.in_parts(batch, MOST_LASTS, &cpu.threads) {
            self.solve_part(cpu, &part, &sets, most_points);
        }
    }

    fn solve_part(&self, cpu: &Cpu, batch: &Batch, sets: &LastsBySet, most_points: usize) {
        let queries = batch.queries();
        cpu.answer_each(queries, &batch.sink, |reader: &mut Reader, ix, (writer, place)| {
            let (search, set) = (batch.search(&queries[ix]), batch.goals.set_ix(&queries[ix]));
            if let Some(cost) =
                answer(self, search, set.map(|ix| &sets[&ix][..]), most_points, reader)
            {
                let Trail { points, .. } = &reader.trail;
                writer.answer(place, Status::Found, cost, &points[..points.len().min(most_points)]);
                if reader.trail.is_full() {
                    writer.mark_unfinished(place);
                }
            }
            std::mem::take(&mut reader.trail.n_steps)
        });
    }

    /// Finds the first and the last vertices between `start` and `goals`. Those of a set are given.
    #[inline(always)]
    fn join(&self, start: Point, goals: &[Point], set: Option<&[Last]>, ends: &mut Ends) -> Direct {
        let (Ends { firsts, lasts, .. }, vertices) = (ends, &self.hierarchy.vertices);
        let end = |vertex: u32, cost, goal, estimate| {
            let Vertex { label, branch, .. } = vertices[vertex as usize];
            End { vertex, label, branch, cost, goal, estimate, total: UNREACHED }
        };
        let mut direct = Direct { cost: UNREACHED, order: 0, goal: start };
        firsts.clear();
        lasts.clear();
        lasts.extend(
            set.unwrap_or_default().iter().map(|it| end(it.vertex, it.cost, it.goal, it.cost)),
        );
        let Some(corners) = self.hierarchy.corners() else {
            firsts.push(end(cast(start), 0, start, 0));
            lasts.extend(set.is_none().then(|| end(cast(goals[0]), 0, goals[0], 0)));
            return direct;
        };
        for &goal in goals {
            let leg = Leg::new(start, goal);
            let offer =
                Direct { cost: corners.costs.between(start, goal), order: leg.order(), goal };
            direct = if offer < direct && corners.is_clear(start, leg) { offer } else { direct };
        }
        let (costs, place) = (corners.costs, |corner: u32| vertices[corner as usize].place);
        // Without a lone goal, the way on from a first vertex has no quick bound.
        let lone_goal = set.is_none().then(|| goals[0]);
        if let Some(goal) = lone_goal.filter(|_| direct.cost == UNREACHED) {
            corners.lasts(
                goal,
                #[inline(always)]
                |corner| {
                    let cost = costs.between(place(corner), goal);
                    lasts.push(end(
                        corner,
                        cost,
                        goal,
                        cost.saturating_add(costs.between(start, place(corner))),
                    ));
                },
            );
        }
        if !lasts.is_empty() {
            corners.firsts(
                start,
                #[inline(always)]
                |corner| {
                    let cost = costs.between(start, place(corner));
                    let rest = lone_goal.map_or(0, |goal| costs.between(place(corner), goal));
                    firsts.push(end(corner, cost, start, cost.saturating_add(rest)));
                },
            );
        }
        direct
    }
}

/// Leaves the path in the reader's trail. All that it calls is inlined, to use the same instructions.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn answer<T: Tie>(
    labels: &Labels<T>,
    search: Search<'_>,
    set: Option<&[Last]>,
    most_points: usize,
    reader: &mut Reader,
) -> Option<Cost> {
    let (Reader { ends, hubs, trail }, mut start) = (reader, search.start);
    let (corners, vertices) = (labels.hierarchy.corners(), &labels.hierarchy.vertices);
    let mut whole_cost = None;
    trail.restart(start, most_points);
    loop {
        let direct = labels.join(start, search.goals, set, ends);
        trail.n_steps += (ends.firsts.len() + ends.lasts.len()) as u64;
        let cost = labels.meet(ends, direct.cost);
        let whole_cost = *whole_cost.get_or_insert(Cost(cost));
        if whole_cost > search.bound {
            return None;
        }
        if most_points == 1 && !search.goals.contains(&start) {
            trail.points.push(start);
            return Some(whole_cost);
        }

        let rate = |first: &End| {
            let leg = Leg::new(start, vertices[first.vertex as usize].place);
            let is_passed = corners.is_some_and(|corners| corners.is_passed(leg, first.vertex));
            (
                if is_passed { leg.order_when_passed() } else { leg.order() },
                is_passed,
                first.vertex,
                first.cost,
            )
        };
        let best = ends.firsts.iter().filter(|first| first.total == cost).map(rate).min();
        match best.filter(|&(order, ..)| cost < direct.cost || order < direct.order) {
            None => trail.go_to(direct.goal, true),
            // The corner has no arc along its dead ray, so the path goes on as if it began there.
            Some((_, true, vertex, _)) => {
                start = vertices[vertex as usize].place;
                trail.go_to(start, true);
                continue;
            }
            Some((_, false, vertex, paid)) => {
                labels.walk(vertex, cost - paid, &mut ends.lasts, hubs, trail);
            }
        }
        return Some(whole_cost);
    }
}
