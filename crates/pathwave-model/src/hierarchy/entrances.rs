//! Which cells of a line are entrances. The twin of `shaders/hpa/entrances.wgsl`.
//!
//! A *run* is a stretch of a line along which a unit can walk both ways. Every run has an
//! entrance, so a route that crosses the line anywhere can cross it there instead.

use std::ops::RangeInclusive;

use super::ClusterSize;
use crate::{Direction, Layer, Node, Point};

/// A shorter run gets just one entrance.
pub const WIDE_RUN: u32 = 6;
/// About how far apart the entrances of a wide run are.
pub const SPACING: u32 = 7;

/// A bit for each entrance between `post` and the next one `along` the line.
pub(super) fn entrances(layer: &Layer, post: Point, along: Direction, pitch: u32) -> u32 {
    let mut line = Line { nodes: Default::default(), along, pitch };
    let cells = std::iter::successors(Some(post), |&cell| layer.extent().neighbour(cell, along));
    for (node, cell) in line.nodes.iter_mut().zip(cells.take(pitch as usize + 1)) {
        *node = layer.node(cell);
    }
    let (mut mask, mut first) = (0, 0);
    for last in (0..=pitch).filter(|&offset| !line.goes_on(offset)) {
        if line.node(last).weight != 0 {
            mask |= line.entrances_of(first, last);
        }
        first = last + 1;
    }
    mask
}

struct Line {
    nodes: [Node; ClusterSize::MAX.get() as usize],
    along: Direction,
    pitch: u32,
}

impl Line {
    fn node(&self, offset: u32) -> Node {
        self.nodes[offset as usize]
    }

    fn goes_on(&self, offset: u32) -> bool {
        offset < self.pitch
            && self.node(offset).entries.contains(self.along)
            && self.node(offset + 1).entries.contains(self.along.opposite())
    }

    /// An open post is an entrance anyway. At a wall a wide run has one near its end, because
    /// cheapest paths hug corners.
    fn entrances_of(&self, first: u32, last: u32) -> u32 {
        let (has_wall_before, has_wall_after) = (first > 0, last < self.pitch);
        if last - first + 1 < WIDE_RUN {
            let has_post = !(has_wall_before && has_wall_after);
            return if has_post { 0 } else { self.best(first..=last, (first + last) / 2) };
        }
        let low = first + u32::from(has_wall_before);
        let span = last - u32::from(has_wall_after) - low;
        let n_gaps = (span + SPACING - 2) / SPACING;
        let leeway = span / n_gaps / 2;
        let nths = u32::from(!has_wall_before)..n_gaps + u32::from(has_wall_after);
        nths.map(|nth| low + (span * nth + n_gaps / 2) / n_gaps).fold(0, |mask, mark| {
            let from = mark.saturating_sub(leeway).max(first).max(1);
            mask | self.best(from..=(mark + leeway).min(last).min(self.pitch - 1), mark)
        })
    }

    /// The bit of the cell that is most open across the line, then cheapest, then nearest `mark`.
    fn best(&self, offsets: RangeInclusive<u32>, mark: u32) -> u32 {
        let rank = |&offset: &u32| {
            let Node { entries, weight } = self.node(offset);
            let is_shut = |turn| u32::from(!entries.contains(self.along.turned(turn)));
            (is_shut(2) + is_shut(-2), weight, offset.abs_diff(mark))
        };
        offsets.min_by_key(rank).map_or(0, |offset| 1 << offset)
    }
}
