//! About the most that a cheapest path costs on a grid of weights, so that a scale can hold it.
//!
//! Bounds that are quick to find settle most maps. The others take a double sweep: a search from any
//! cell, and another from the farthest that it finds.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::f64::consts::SQRT_2;

use crate::{Direction, Extent, Moves, Point};

/// Of the weights that are no walls.
#[derive(Debug, Default)]
pub(super) struct Summary {
    range: Option<(f64, f64)>,
    sum: f64,
    count: usize,
}

impl Summary {
    #[inline]
    pub fn add(&mut self, weight: f64) {
        let (least, greatest) = self.range.unwrap_or((weight, weight));
        let range = Some((least.min(weight), greatest.max(weight)));
        *self = Self { range, sum: self.sum + weight, count: self.count + 1 };
    }

    pub fn least(&self) -> f64 {
        self.range.map_or(1.0, |(least, _)| least)
    }

    pub fn greatest(&self) -> f64 {
        self.range.map_or(1.0, |(_, greatest)| greatest)
    }
}

/// Any bound that is within `enough` will do. `weight` takes a cell's index, and is `None` for a wall.
pub(super) fn estimate(
    extent: Extent,
    summary: &Summary,
    weight: impl Fn(usize) -> Option<f64>,
    enough: f64,
) -> f64 {
    let mut bound = summary.sum;
    if summary.count == extent.area() {
        bound = bound.min(f64::from(extent.width + extent.height) * summary.greatest());
    }
    if bound <= enough {
        return bound;
    }
    let grid = Grid { extent, weight };
    let starts = || extent.rect().points();
    let bound = 2.0 * grid.farthest(starts(), VecDeque::new()).0;
    if bound <= enough {
        return bound;
    }
    let (first, ends) = grid.farthest(starts(), BinaryHeap::new());
    if 2.0 * first <= enough {
        return 2.0 * first;
    }
    let (second, _) = grid.farthest(ends.into_iter(), BinaryHeap::new());
    if first.max(second) > enough {
        return first.max(second);
    }
    // A scale at full precision has no room to spare, and a double sweep may miss the other diagonal.
    let last_column = (0..extent.height).map(|y| Point::new(extent.width - 1, y));
    let (third, ends) = grid.farthest(last_column, BinaryHeap::new());
    first.max(second).max(third).max(grid.farthest(ends.into_iter(), BinaryHeap::new()).0)
}

/// Cells with their costs, which as bits keep their order.
trait Queue {
    const MOVES: Moves;
    fn put(&mut self, entry: (u64, Point));
    fn take(&mut self) -> Option<(u64, Point)>;
}

/// Breadth-first search: quick, and blind to weights.
impl Queue for VecDeque<(u64, Point)> {
    const MOVES: Moves = Moves::STRAIGHT;

    fn put(&mut self, entry: (u64, Point)) {
        self.push_back(entry);
    }

    fn take(&mut self) -> Option<(u64, Point)> {
        self.pop_front()
    }
}

impl Queue for BinaryHeap<Reverse<(u64, Point)>> {
    const MOVES: Moves = Moves::ALL;

    fn put(&mut self, entry: (u64, Point)) {
        self.push(Reverse(entry));
    }

    fn take(&mut self) -> Option<(u64, Point)> {
        self.pop().map(|Reverse(entry)| entry)
    }
}

struct Grid<W> {
    extent: Extent,
    weight: W,
}

impl<W: Fn(usize) -> Option<f64>> Grid<W> {
    /// Floods each region from the first of `starts` in it. Returns the greatest cost, and the cell
    /// that has it in each region.
    ///
    /// The search runs backwards, so that a cell's own weight counts only for the cells after it. Each
    /// keeps the first cost that it is offered, which is that of a real path.
    fn farthest<Q: Queue>(
        &self,
        starts: impl Iterator<Item = Point>,
        mut open: Q,
    ) -> (f64, Vec<Point>) {
        let Self { extent, weight } = self;
        let mut is_new = Vec::from_iter((0..extent.area()).map(|ix| weight(ix).is_some()));
        let mut claim = |point| std::mem::take(&mut is_new[extent.index(point)]);
        let (mut greatest, mut ends) = (0.0_f64, Vec::new());
        for start in starts {
            if !claim(start) {
                continue;
            }
            let mut end = (0.0, start);
            open.put((0, start));
            while let Some((bits, here)) = open.take() {
                let (cost, own) = (f64::from_bits(bits), weight(extent.index(here)).unwrap_or(0.0));
                end = if cost + own > end.0 { (cost + own, here) } else { end };
                for direction in Q::MOVES.iter().filter(|&it| self.allows(here, it)) {
                    let length = if direction.is_diagonal() { SQRT_2 } else { 1.0 };
                    if claim(here.step(direction)) {
                        open.put(((cost + length * own).to_bits(), here.step(direction)));
                    }
                }
            }
            greatest = greatest.max(end.0);
            ends.push(end.1);
        }
        (greatest, ends)
    }

    /// Whether a step stays on the map and cuts no corner.
    #[inline]
    fn allows(&self, from: Point, direction: Direction) -> bool {
        let is_open = |turn| (self.weight)(self.extent.index(from.step(direction.turned(turn))));
        self.extent.neighbour(from, direction).is_some()
            && (!direction.is_diagonal() || is_open(1).and(is_open(-1)).is_some())
    }
}
