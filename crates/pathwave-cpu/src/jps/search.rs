//! Jump point search from the goal back to the start. `shaders/jps/search.wgsl` explains why its
//! back pointers give the tie rule's path.
//!
//! A diagonal also ends at a cell that is known to have a cheaper way. That is a simple form of the pruning in
//! Zhao, Harabor and Stuckey, "Reducing Redundant Work in Jump Point Search" (2023).

use pathwave_model::jps::forced_sides;
use pathwave_model::{Batch, Cost, Direction, Heuristic, Layer, Point, Query, Status, StepCosts};

use super::table::Jumps;
use super::visited::Visited;
use crate::buckets::Buckets;
use crate::cpu::Cpu;

/// Estimates within this many steps of each other share a bucket.
const BUCKET_STEPS: u32 = 4;
/// An item beyond the last bucket is queued there, and again when that comes up.
const N_BUCKETS: u64 = 250;
/// A diagonal scan checks this often whether its estimate is still in the current bucket.
const STEPS_BETWEEN_CHECKS: u32 = 8;
const MAX_LENGTH: u32 = 0xfff;

/// The way from a jump point back to its parent. Their keys compare as the tie rule does.
#[derive(Clone, Copy, Debug)]
struct BackPointer {
    direction: Direction,
    length: u32,
    /// The direction after that, unless the way ends at the goal.
    next: Direction,
    /// How far that goes, if it is a diagonal.
    diagonal_length: u32,
}

impl BackPointer {
    /// Packs, from the highest bits down: the cost; the direction; the length, where longer is better
    /// unless the turn is to a better direction; the diagonal that it turns onto; and its length.
    #[inline]
    fn key(self, cost: u32) -> u64 {
        let order = if self.next.rank() < self.direction.rank() {
            self.length
        } else {
            MAX_LENGTH - self.length
        };
        let turn = if self.next.is_diagonal() { u32::from(self.next.rank()) } else { 0 };
        u64::from(cost) << 32
            | u64::from(
                u32::from(self.direction.rank()) << 29
                    | order << 17
                    | turn << 14
                    | self.diagonal_length,
            )
    }

    fn of(key: u64) -> Self {
        let (bits, by_rank) = (key as u32, |rank: u32| Direction::TIE_ORDER[rank as usize % 8]);
        let order = bits >> 17 & MAX_LENGTH;
        Self {
            direction: by_rank(bits >> 29),
            length: order.min(MAX_LENGTH - order),
            next: by_rank(bits >> 14),
            diagonal_length: bits & 0x3fff,
        }
    }
}

/// A jump point that was reached along `heading`, or a diagonal that has come `n_steps` so far.
#[derive(Clone, Copy, Debug)]
struct Open {
    point: Point,
    cost: u32,
    estimate: u32,
    heading: Direction,
    n_steps: u16,
}

/// One thread's search state.
#[derive(Debug, Default)]
struct Searcher {
    visited: Visited,
    open: Buckets<Open>,
    due: Vec<Open>,
    n_expansions: u64,
}

/// One search. Its costs are those on ground of weight 1.
struct Search<'a> {
    layer: &'a Layer,
    jumps: &'a Jumps,
    costs: StepCosts,
    heuristic: Heuristic,
    start: Point,
    bound: u32,
    visited: &'a mut Visited,
    open: &'a mut Buckets<Open>,
}

impl Jumps {
    /// Answers `batch`, whose queries must be pairs.
    pub fn solve(&self, cpu: &Cpu, layer: &Layer, batch: &Batch) {
        let queries = batch.queries();
        cpu.answer_each(
            queries,
            &batch.sink,
            |(searcher, points): &mut (Searcher, _), ix, (writer, place)| {
                if let Some(cost) = searcher.find_path(layer, self, queries[ix], points) {
                    writer.answer(place, Status::Found, cost, points);
                }
                std::mem::take(&mut searcher.n_expansions)
            },
        );
    }
}

impl Searcher {
    /// The cost of the path, if there is one within the bound. Its turns replace `points`.
    fn find_path(
        &mut self,
        layer: &Layer,
        jumps: &Jumps,
        query: Query,
        points: &mut Vec<Point>,
    ) -> Option<Cost> {
        let Self { visited, open, due, n_expansions } = self;
        let (costs, weight) =
            (layer.profile().step_costs(), u32::from(*layer.weight_range().start()));
        let (heuristic, width) =
            (Heuristic::unweighted(layer), costs.straight().saturating_mul(BUCKET_STEPS));
        visited.clear();
        open.reset(width, N_BUCKETS << width.ilog2());
        open.advance(Some(heuristic.between(query.goal, query.start)));
        let mut search = Search {
            layer,
            jumps,
            costs,
            heuristic,
            start: query.start,
            bound: query.bound / weight,
            visited,
            open,
        };
        search.seed(query.goal);
        while search.open.advance(None) && search.open.floor() <= search.bound {
            search.open.take_current(due);
            *n_expansions += due.len() as u64;
            due.drain(..).for_each(|item| search.expand(item));
        }
        let cost =
            Some(cost_of(visited.get(query.start)?)).filter(|&it| it <= query.bound / weight)?;
        trace(visited, query, points)?;
        Some(Cost(cost * weight))
    }
}

impl Search<'_> {
    fn seed(&mut self, goal: Point) {
        *self.visited.key_mut(goal) = 0;
        for heading in Direction::TIE_ORDER {
            if heading.is_diagonal() {
                self.scan(goal, 0, heading, 0);
            } else {
                self.jump(goal, 0, heading, (Direction::East, 0));
            }
        }
    }

    #[inline]
    fn expand(&mut self, item: Open) {
        let Open { point, cost, estimate, heading, n_steps } = item;
        if estimate > self.bound {
            return;
        }
        if !self.open.is_due(estimate) {
            return self.open.push_within_reach(estimate, item);
        }
        if heading.is_diagonal() {
            return self.scan(point, cost, heading, n_steps.into());
        }
        let back = heading.opposite();
        if self.visited.get(point).map(|key| key >> 29)
            != Some(u64::from(cost) << 3 | u64::from(back.rank()))
        {
            return;
        }
        let forced = forced_sides(self.layer.node(point).entries, heading);
        self.jump(point, cost, heading, (back, 0));
        for side in [1, -1].into_iter().filter(|side| forced.contains(heading.turned(2 * side))) {
            self.jump(point, cost, heading.turned(2 * side), (back, 0));
            self.scan(point, cost, heading.turned(side), 0);
        }
    }

    /// Goes along a diagonal while it is due, and jumps along both axes from each cell.
    fn scan(&mut self, point: Point, cost: u32, heading: Direction, n_steps: u32) {
        use Direction::{NorthEast, NorthWest, SouthEast, SouthWest};
        // Most of the time goes here, so each heading has a loop in which it is a constant.
        match heading {
            SouthEast => self.scan_along(point, cost, SouthEast, n_steps),
            SouthWest => self.scan_along(point, cost, SouthWest, n_steps),
            NorthWest => self.scan_along(point, cost, NorthWest, n_steps),
            _ => self.scan_along(point, cost, NorthEast, n_steps),
        }
    }

    #[inline(always)]
    fn scan_along(
        &mut self,
        mut point: Point,
        mut cost: u32,
        heading: Direction,
        mut n_steps: u32,
    ) {
        let (back, sides) = (heading.opposite(), [heading.turned(-1), heading.turned(1)]);
        let mut leads = self.jumps.leads(point);
        while leads.contains(heading) {
            (point, cost, n_steps) =
                (point.step(heading), cost.saturating_add(self.costs.diagonal()), n_steps + 1);
            leads = self.jumps.leads(point);
            if point.x() != self.start.x() && point.y() != self.start.y() {
                for side in sides {
                    if leads.contains(side) {
                        let length = self.jumps.length(point, side);
                        let known = self.land(point, cost, side, length, (back, n_steps));
                        if known.saturating_add(self.costs.straight().saturating_mul(length)) < cost
                        {
                            return;
                        }
                    }
                }
            } else if point != self.start {
                sides.into_iter().for_each(|side| self.jump(point, cost, side, (back, n_steps)));
            } else {
                self.arrive(
                    point,
                    cost,
                    BackPointer {
                        direction: back,
                        length: 0,
                        next: back,
                        diagonal_length: n_steps,
                    },
                );
                return;
            }
            if n_steps.is_multiple_of(STEPS_BETWEEN_CHECKS) && leads.contains(heading) {
                let estimate = cost.saturating_add(self.heuristic.between(point, self.start));
                if !self.open.is_due(estimate) {
                    return self.open.push_within_reach(
                        estimate,
                        Open { point, cost, estimate, heading, n_steps: n_steps as u16 },
                    );
                }
            }
        }
    }

    /// Jumps straight from `point`, where the way back goes on with `next`.
    #[inline]
    fn jump(&mut self, point: Point, cost: u32, heading: Direction, next: (Direction, u32)) {
        let to_start = point.steps_to(self.start);
        if point.leap(heading, to_start) == self.start
            && to_start <= self.jumps.length(point, heading)
        {
            self.land(point, cost, heading, to_start, next);
        } else if self.jumps.leads(point).contains(heading) {
            self.land(point, cost, heading, self.jumps.length(point, heading), next);
        }
    }

    /// Returns the least cost that the jump point had before.
    #[inline(always)]
    fn land(
        &mut self,
        from: Point,
        cost: u32,
        heading: Direction,
        length: u32,
        (next, diagonal_length): (Direction, u32),
    ) -> u32 {
        let cost = cost.saturating_add(self.costs.straight().saturating_mul(length));
        self.arrive(
            from.leap(heading, length),
            cost,
            BackPointer { direction: heading.opposite(), length, next, diagonal_length },
        )
    }

    /// Opens a jump point if this is the cheapest way yet, or as cheap and from a better direction.
    /// Returns the least cost that it had before.
    #[inline(always)]
    fn arrive(&mut self, point: Point, cost: u32, pointer: BackPointer) -> u32 {
        let (key, best) = (pointer.key(cost), self.visited.key_mut(point));
        let known = *best;
        *best = key.min(known);
        if key >> 29 < known >> 29 {
            self.open_at(point, cost, pointer.direction.opposite());
        }
        cost_of(known)
    }

    #[inline(never)]
    fn open_at(&mut self, point: Point, cost: u32, heading: Direction) {
        let estimate = cost.saturating_add(self.heuristic.between(point, self.start));
        if point == self.start {
            self.bound = self.bound.min(cost);
        } else if estimate <= self.bound {
            self.open
                .push_within_reach(estimate, Open { point, cost, estimate, heading, n_steps: 0 });
        }
    }
}

fn cost_of(key: u64) -> u32 {
    (key >> 32) as u32
}

fn trace(visited: &Visited, query: Query, points: &mut Vec<Point>) -> Option<()> {
    let (mut here, mut heading) = (query.start, None);
    points.clear();
    while here != query.goal {
        let BackPointer { direction, length, next, diagonal_length } =
            BackPointer::of(visited.get(here)?);
        for (direction, length) in [(direction, length), (next, diagonal_length)] {
            if length > 0 && heading.replace(direction) != Some(direction) {
                points.push(here);
            }
            here = here.leap(direction, length);
        }
    }
    points.push(here);
    Some(())
}
