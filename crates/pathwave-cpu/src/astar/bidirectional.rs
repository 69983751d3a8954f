//! A search from both ends, guided by landmarks.
//!
//! The two go on until each cell of each cheapest path has been expanded by one of them. The tie rule
//! needs the cost to go all the way, so the backward search then goes on to the start alone. Its
//! heuristic there is the exact cost that the forward search has found, which keeps it to those paths.

use pathwave_model::landmarks::ActiveLandmarks;
use pathwave_model::{Direction, Layer, Moves, Point};

use crate::buckets::Buckets;
use crate::pruning::{Arrival, Pruning};

const BACKWARD: usize = 0;
const FORWARD: usize = 1;

/// A cell that is waiting to be expanded. Many never are, so its moves are worked out only then.
#[derive(Clone, Copy, Debug)]
struct Open {
    point: Point,
    cost: u32,
    /// `None` at an end.
    heading: Option<Direction>,
}

/// One thread's search state.
#[derive(Debug, Default)]
pub(super) struct Bidirectional {
    /// For each cell, the cost to the goal and from the start. They are inverted, so that memory
    /// which the system has zeroed reads as unreached.
    costs: Vec<[u32; 2]>,
    touched: Vec<u32>,
    open: [Buckets<Open>; 2],
    due: Vec<Open>,
    /// The best cost found so far, or else the highest worth finding.
    bound: u32,
}

impl Bidirectional {
    pub fn cost_to_go(&self, cell_ix: usize) -> u32 {
        !self.costs[cell_ix][BACKWARD]
    }

    /// Makes the cost to go exact on every cheapest path within `bound`. Returns the expansions.
    pub fn settle(
        &mut self,
        layer: &Layer,
        backward: impl Pruning,
        landmarks: &ActiveLandmarks<'_>,
        [start, goal]: [Point; 2],
        bound: u32,
    ) -> u64 {
        self.reset(layer, bound);
        for (side, point) in [(BACKWARD, goal), (FORWARD, start)] {
            let cell_ix = layer.extent().index(point);
            let estimate = landmarks.estimates(point, cell_ix, 0)[side];
            self.costs[cell_ix][side] = !0;
            self.touched.push(cell_ix as u32);
            self.open[side].advance(Some(estimate));
            self.open[side].push(estimate, Open { point, cost: 0, heading: None });
        }

        let mut n_expansions = 0;
        while self.open.iter_mut().all(|open| open.advance(None)) {
            let floors = self.open.iter().map(|open| u64::from(open.floor()));
            if floors.sum::<u64>() > landmarks.meeting_sum(self.bound) {
                break;
            }
            // The shorter front gains more for its work.
            n_expansions += if self.open[BACKWARD].len() <= self.open[FORWARD].len() {
                let estimate = |point, ix, cost, _| landmarks.estimates(point, ix, cost)[BACKWARD];
                self.expand_due::<BACKWARD>(layer, backward, estimate)
            } else {
                let estimate = |point, ix, cost, _| landmarks.estimates(point, ix, cost)[FORWARD];
                self.expand_due::<FORWARD>(layer, backward.reversed(), estimate)
            };
        }

        let Self { costs, open: [open, _], due, bound, .. } = self;
        open.take_all(due);
        open.reset_for(layer);
        open.advance(Some(*bound));
        for entry in due.drain(..) {
            if entry.cost.saturating_add(!costs[layer.extent().index(entry.point)][FORWARD])
                <= *bound
            {
                open.push(*bound, entry);
            }
        }
        while self.open[BACKWARD].advance(None) {
            n_expansions += self.expand_due::<BACKWARD>(layer, backward, |_, _, _, whole| whole);
        }
        n_expansions
    }

    fn reset(&mut self, layer: &Layer, bound: u32) {
        self.touched.drain(..).for_each(|cell_ix| self.costs[cell_ix as usize] = [0; 2]);
        if self.costs.len() < layer.extent().area() {
            self.costs = bytemuck::zeroed_vec(layer.extent().area());
        }
        self.open.iter_mut().for_each(|open| open.reset_for(layer));
        self.bound = bound;
    }

    /// Expands the current bucket of one side. `estimate` is given a cell, its index, its cost, and
    /// that with the cost on the other side added.
    #[inline(always)]
    fn expand_due<const SIDE: usize>(
        &mut self,
        layer: &Layer,
        pruning: impl Pruning,
        estimate: impl Fn(Point, usize, u32, u32) -> u32,
    ) -> u64 {
        let Self { costs, touched, open, due, bound } = self;
        let (extent, open, mut n_expansions) = (layer.extent(), &mut open[SIDE], 0);
        open.take_current(due);
        for Open { point, cost, heading } in due.drain(..) {
            let here_ix = extent.index(point);
            if !costs[here_ix][SIDE] != cost {
                continue;
            }
            n_expansions += 1;
            let onward: Moves = heading.map_or(layer.nodes()[here_ix].entries, |heading| {
                let parent_ix = here_ix.wrapping_add_signed(-extent.index_offset(heading));
                pruning.onward(Arrival { parent_ix, heading, cell_ix: here_ix, point })
            });
            for heading in onward.iter() {
                let cell_ix = here_ix.wrapping_add_signed(extent.index_offset(heading));
                let point = point.step(heading);
                let cost = cost.saturating_add(pruning.cost(Arrival {
                    parent_ix: here_ix,
                    heading,
                    cell_ix,
                    point,
                }));
                let known = &mut costs[cell_ix];
                if cost >= !known[SIDE] {
                    continue;
                }
                known[SIDE] = !cost;
                touched.push(cell_ix as u32);
                let whole = cost.saturating_add(!known[1 - SIDE]);
                *bound = whole.min(*bound);
                let estimate = estimate(point, cell_ix, cost, whole);
                if estimate <= *bound {
                    open.push(estimate, Open { point, cost, heading: Some(heading) });
                }
            }
        }
        n_expansions
    }
}
