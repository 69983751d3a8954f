//! Which cells of a line are entrances. The twin of `shaders/hpa/entrances.wgsl`.
//!
//! A *run* is a stretch of a line along which a unit can walk both ways. Every run has an
//! entrance, so a path that crosses the line anywhere can cross it there instead.

use std::ops::RangeInclusive;

use super::ClusterSize;
use crate::{Direction, Layer, Node, Point, WideWeight};

/// A bit for each entrance between `corner` and the next cluster corner `along` the line.
pub(super) fn entrances(layer: &Layer, corner: Point, along: Direction, pitch: u32) -> u32 {
    let mut line = Line { nodes: Default::default(), along, pitch, is_wide: layer.is_wide() };
    let cells = std::iter::successors(Some(corner), |&cell| layer.extent().neighbour(cell, along));
    for (node, cell) in line.nodes.iter_mut().zip(cells.take(pitch as usize + 1)) {
        *node = layer.node(cell);
    }
    let (mut mask, mut first) = (0, 0);
    for last in (0..=pitch).filter(|&offset| !line.goes_on(offset)) {
        if line.node(last).weight != 0 {
            mask |= line.entrances_of(first, last) | line.bypasses_of(first, last);
        }
        first = last + 1;
    }
    mask
}

struct Line {
    nodes: [Node; ClusterSize::MAX.get() as usize],
    along: Direction,
    pitch: u32,
    is_wide: bool,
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

    /// A narrow run has one entrance, which may be a corner. A wide one has them at about a quarter of
    /// the pitch apart, and one near each wall, because cheapest paths hug walls.
    fn entrances_of(&self, first: u32, last: u32) -> u32 {
        let (has_wall_before, has_wall_after) = (first > 0, last < self.pitch);
        let spacing = (self.pitch / 4).max(2);
        if last - first + 1 < (spacing - 1).max(3) {
            let has_corner = !(has_wall_before && has_wall_after);
            return if has_corner { 0 } else { self.best(first..=last, (first + last) / 2) };
        }
        let low = first + u32::from(has_wall_before);
        let span = last - u32::from(has_wall_after) - low;
        let n_gaps = ((span + spacing - 2) / spacing).max(1);
        let leeway = span / n_gaps / 2;
        let nths = u32::from(!has_wall_before)..n_gaps + u32::from(has_wall_after);
        nths.map(|nth| low + (span * nth + n_gaps / 2) / n_gaps).fold(0, |mask, ideal| {
            let from = ideal.saturating_sub(leeway).max(first).max(1);
            mask | self.best(from..=(ideal + leeway).min(last).min(self.pitch - 1), ideal)
        })
    }

    /// A cell near a corner gets an entrance of its own if it has at most half the corner's weight.
    fn bypasses_of(&self, first: u32, last: u32) -> u32 {
        let bypass = |corner: u32| {
            let is_beside = |&offset: &u32| offset.abs_diff(corner) <= self.pitch / 8;
            let rank = |offset| (u32::from(self.node(offset).weight), offset);
            let best = (first.max(1)..=last.min(self.pitch - 1)).filter(is_beside).map(rank).min();
            let octave = |weight| if self.is_wide { WideWeight::OCTAVE.into() } else { weight };
            let is_road = |&(weight, _): &(u32, u32)| {
                weight + octave(weight) <= self.node(corner).weight.into()
            };
            best.filter(is_road).map_or(0, |(_, offset)| 1 << offset)
        };
        let corners = [0, self.pitch].into_iter().filter(|corner| (first..=last).contains(corner));
        corners.fold(0, |mask, corner| mask | bypass(corner))
    }

    /// The bit of the cell that is most open across the line, then cheapest, then nearest `ideal`.
    fn best(&self, offsets: RangeInclusive<u32>, ideal: u32) -> u32 {
        let rank = |&offset: &u32| {
            let Node { entries, weight } = self.node(offset);
            let is_shut = |turn| u32::from(!entries.contains(self.along.turned(turn)));
            (is_shut(2) + is_shut(-2), weight, offset.abs_diff(ideal))
        };
        offsets.min_by_key(rank).map_or(0, |offset| 1 << offset)
    }
}
