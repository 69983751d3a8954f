//! Helpers for this crate's tests.

use std::collections::BTreeSet;

use crate::{Point, Rect};

/// Seeded random numbers.
pub(crate) struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, end: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 32) as u32 % end
    }

    /// A rectangle inside a square of `side`, of at most `max_side` each way.
    pub fn rect(&mut self, side: u32, max_side: u32) -> Rect {
        let (x, y) = (self.below(side), self.below(side));
        let [right, bottom] = [x, y].map(|at| (at + self.below(max_side)).min(side - 1));
        Rect::at(Point::new(x, y)).hull(Rect::at(Point::new(right, bottom)))
    }
}

/// All that can be reached from `origins`.
pub(crate) fn flood<T: Copy + Ord>(
    origins: impl IntoIterator<Item = T>,
    successors: impl Fn(T) -> Vec<T>,
) -> BTreeSet<T> {
    let (mut open, mut found) = (Vec::from_iter(origins), BTreeSet::new());
    while let Some(next) = open.pop() {
        if found.insert(next) {
            open.extend(successors(next));
        }
    }
    found
}
