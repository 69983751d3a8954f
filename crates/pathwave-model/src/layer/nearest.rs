//! The cells near a given one where a unit fits: as the crow flies, or on foot.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::Layer;
use crate::{Cell, Direction, Length, Point};

impl Layer {
    /// The cell nearest to `cell` where the unit fits, and of equally near ones the first in
    /// reading order. `cell` may be off the map.
    pub fn nearest_fit(&self, cell: Cell) -> Option<Cell> {
        self.nearest_fit_within(cell, u64::MAX)
    }

    /// That cell if it is within `distance`, and otherwise `cell`.
    pub fn snapped(&self, cell: Cell, distance: Length) -> Cell {
        let stays = distance == Length::ZERO || self.standing(cell).is_some();
        if stays { cell } else { self.nearest_fit_within(cell, distance.squared()).unwrap_or(cell) }
    }

    fn nearest_fit_within(&self, cell: Cell, squared_gap: u64) -> Option<Cell> {
        let mut nearest = Vec::new();
        self.regions.nearest([cell], &self.floors, squared_gap, |_| true, &mut nearest);
        nearest.first().map(|point| point.cell())
    }

    /// The cells that the unit can walk to from `origin`, the nearest first, whatever their weights.
    ///
    /// Unlike a field, it takes time and memory only for the cells that are asked for.
    pub(crate) fn cells_by_distance(&self, origin: Point) -> impl Iterator<Item = Point> {
        // 7 : 5 is within 1% of √2.
        let step_length = |step: Direction| if step.is_diagonal() { 7 } else { 5 };
        let mut open = BinaryHeap::from([Reverse((0_u32, origin))]);
        let mut closed = HashSet::default();
        std::iter::from_fn(move || {
            let Reverse((length, point)) = std::iter::from_fn(|| open.pop())
                .find(|Reverse((_, point))| closed.insert(*point))?;
            let next =
                self.exits(point).iter().map(|it| (length + step_length(it), point.step(it)));
            open.extend(next.filter(|it| !closed.contains(&it.1)).map(Reverse));
            Some(point)
        })
    }
}
