//! The bounds of one search on a grid. `shaders/astar/landmarks.wgsl` is their twin.
//!
//! A search from both ends needs heuristics that agree on the reduced cost of each move. These are
//! the averages of Ikeda and others, "A Fast Algorithm for Finding Better Routes by AI Search
//! Techniques" (1994), shifted so that each is a lower bound too. Behind an end, one is negative.

use std::array::from_fn;

use super::tables::{Scale, Tables};
use crate::{Heuristic, Point};

/// The bounds that one search uses.
pub const N_ACTIVE: usize = 4;

/// The landmarks that bound the cost between two ends best.
#[derive(Clone, Copy, Debug)]
pub struct ActiveLandmarks<'a> {
    /// Each is a table, and the bits to flip so that its costs rise from the start to the goal.
    tables: [(&'a [u16], u16); N_ACTIVE],
    ends: [(Point, [u16; N_ACTIVE]); 2],
    distance: Heuristic,
    shift: u32,
    /// The bound between the ends, before rounding is allowed for.
    whole: u32,
}

impl<'a> ActiveLandmarks<'a> {
    /// `ends` are the start and the goal, each with its index in a table.
    pub fn choose(
        (layout, scale): (Tables, Scale),
        costs: &'a [Vec<u16>],
        distance: Heuristic,
        ends: [(Point, usize); 2],
    ) -> Self {
        let table = |bound_ix: usize| {
            let flip = if bound_ix < layout.n_landmarks { u16::MAX } else { 0 };
            (&costs[bound_ix % layout.n_tables][..], flip)
        };
        let mut best = [(i32::MIN, 0); N_ACTIVE];
        for (bound_ix, (costs, flip)) in (0..layout.n_bounds()).map(table).enumerate() {
            let [start, goal] = ends.map(|(_, ix)| i32::from(costs[ix] ^ flip));
            let mut other = (goal - start, bound_ix);
            best.iter_mut().for_each(|it| (*it, other) = (other.max(*it), other.min(*it)));
        }
        let tables = best.map(|(_, bound_ix)| table(bound_ix));
        let ends = ends.map(|(point, ix)| (point, tables.map(|(costs, flip)| costs[ix] ^ flip)));
        let active = Self { tables, ends, distance, shift: scale.shift, whole: 0 };
        Self { whole: active.between(ends[0], ends[1]), ..active }
    }

    /// No more than the cost from the start to a cell.
    #[inline(always)]
    pub fn from_start(&self, point: Point, cell_ix: usize) -> u32 {
        // Rounding can add up to one unit to a difference.
        self.between(self.ends[0], self.at(point, cell_ix)).saturating_sub(1 << self.shift)
    }

    /// For a search from both ends: the estimates of a cell that has `cost`, going backwards and going
    /// forwards.
    #[inline(always)]
    pub fn estimates(&self, point: Point, cell_ix: usize, cost: u32) -> [u32; 2] {
        let here = self.at(point, cell_ix);
        let (before, after) = (self.between(self.ends[0], here), self.between(here, self.ends[1]));
        // Each of the three halves may be half a unit off.
        let slack = (3 << self.shift) / 2 + 2;
        let estimate = |own: u32, other: u32| {
            cost.saturating_add(own / 2 + self.whole / 2).saturating_sub(other / 2 + slack)
        };
        [estimate(before, after), estimate(after, before)]
    }

    /// Once the least estimates of the two searches add up to more than this, one or the other has
    /// expanded each cell of each path that costs at most `bound`.
    pub fn meeting_sum(&self, bound: u32) -> u64 {
        u64::from(bound) + u64::from(self.whole) + (1 << self.shift)
    }

    #[inline(always)]
    fn at(&self, point: Point, cell_ix: usize) -> (Point, [u16; N_ACTIVE]) {
        (point, from_fn(|ix| self.tables[ix].0[cell_ix] ^ self.tables[ix].1))
    }

    #[inline(always)]
    fn between(&self, from: (Point, [u16; N_ACTIVE]), to: (Point, [u16; N_ACTIVE])) -> u32 {
        let rise = (0..N_ACTIVE).map(|ix| to.1[ix].saturating_sub(from.1[ix])).fold(0, u16::max);
        self.distance.between(from.0, to.0).max(u32::from(rise) << self.shift)
    }
}
