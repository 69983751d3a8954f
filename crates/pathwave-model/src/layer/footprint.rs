//! What lies under a unit of any size, at each position in a rectangle.

use std::ops::BitOr;

use super::surface::{CellWeights, Surface};
use crate::{Direction, Extent, Map, Moves, Point, Profile, Rect, WideWeight};

/// Weights less one, wrapping, so that a plain maximum ranks blocked ground above all others.
const BLOCKED: u8 = u8::MAX;

pub(super) struct Footprints {
    weights_less_one: Plane<u8>,
    wide_weights: Option<Plane<WideWeight>>,
    closed: Option<Plane<u8>>,
}

impl Footprints {
    /// `rect` lies on one floor.
    pub fn new(surface: Surface<'_>, profile: &Profile, rect: Rect) -> Self {
        let map = surface.map;
        // A unit of this size overhangs the map from every cell, and so stands for any larger one.
        let limit = |side: u32| profile.unit_size().min(2 * side + 1);
        let size = Extent { width: limit(map.width()), height: limit(map.height()) };
        let Extent { width, height } = size;
        let covered = rect.grown(profile.unit_size() / 2, map.extent());
        let floor = map.floors.around(Point::new(rect.left, rect.top));
        let adjusted = CellWeights::new(surface, profile, floor, covered);
        let mut weights_less_one = match &adjusted {
            Some(cells) => {
                Plane::sample(map, rect, size, BLOCKED, |it| cells.byte(it).wrapping_sub(1))
            }
            None => Plane::sample(map, rect, size, BLOCKED, |point| {
                let factor = profile.weight(map.terrain_at(point)).factor();
                factor.map_or(BLOCKED, |factor| factor.get() - 1)
            }),
        };
        weights_less_one.combine_windows(width, height, u8::max);
        let wide_weights = map.wide().map(|wide| {
            let weight = |point| match &adjusted {
                Some(cells) => cells.wide(wide, point),
                None => wide.each[map.extent().index(point)],
            };
            let mut weights = Plane::sample(map, rect, size, WideWeight::WALL, weight);
            weights.combine_windows(width, height, WideWeight::max);
            weights
        });

        let closed = map.may_have_closed_moves().then(|| {
            let inner_edges =
                [(Direction::East, width - 1, height), (Direction::South, width, height - 1)];
            for (side, across, down) in inner_edges.into_iter().filter(|_| width > 1) {
                let wall = |point| if has_thin_wall(map, point, side) { BLOCKED } else { 0 };
                let mut straddled = Plane::sample(map, rect, size, 0, wall);
                straddled.combine_windows(across, down, u8::max);
                weights_less_one.raise_to(&straddled);
            }
            let mut closed = Plane::sample(map, rect, size, 0, |point| map.closed_at(point).0);
            closed.combine_windows(width, height, u8::bitor);
            closed
        });
        Self { weights_less_one, wide_weights, closed }
    }

    /// The greatest weight under the unit along row `y`, or 0 where it does not fit.
    pub fn weights(&self, y: u32) -> impl Iterator<Item = u8> {
        self.weights_less_one.row(y).iter().map(|weight| weight.wrapping_add(1))
    }

    /// The same for a map of wide weights.
    pub fn wide_weights(&self, y: u32) -> Option<impl Iterator<Item = WideWeight>> {
        let weights = self.wide_weights.as_ref()?.row(y).iter().zip(self.weights(y));
        Some(weights.map(|(&weight, fits)| if fits == 0 { WideWeight::WALL } else { weight }))
    }

    /// The moves that are closed for any cell under the unit along row `y`, if the map has any.
    pub fn closed(&self, y: u32) -> Option<impl Iterator<Item = Moves>> {
        self.closed.as_ref().map(|closed| closed.row(y).iter().copied().map(Moves))
    }
}

fn has_thin_wall(map: &Map, point: Point, side: Direction) -> bool {
    let closed_back = |beyond| map.closed_at(beyond).contains(side.opposite());
    map.closed_at(point).contains(side)
        && map.extent().neighbour(point, side).is_some_and(closed_back)
}

/// A value for each cell that a unit covers from anywhere in `rect`.
///
/// The value for a position is that of the unit's top-left cell.
struct Plane<T> {
    rect: Rect,
    stride: usize,
    values: Vec<T>,
}

impl<T: Copy + Ord> Plane<T> {
    fn sample(map: &Map, rect: Rect, size: Extent, off_map: T, value: impl Fn(Point) -> T) -> Self {
        let stride = rect.columns().len() + size.width as usize - 1;
        let mut values = vec![off_map; stride * (rect.rows().len() + size.height as usize - 1)];
        let (before, above) = ((size.width - 1) / 2, (size.height - 1) / 2);
        let left = rect.left.saturating_sub(before);
        let right = map.width().min(rect.right + size.width / 2);
        for y in rect.top.saturating_sub(above)..map.height().min(rect.bottom + size.height / 2) {
            let row = &mut values[(y + above - rect.top) as usize * stride..];
            let on_map = &mut row[(left + before - rect.left) as usize..];
            for (place, x) in on_map.iter_mut().zip(left..right) {
                *place = value(Point::new(x, y));
            }
        }
        Self { rect, stride, values }
    }

    /// Replaces each value by `combine` over the window whose top-left it is.
    ///
    /// `combine` must be idempotent: windows then double in each pass, overlapping in the last.
    fn combine_windows(&mut self, across: u32, down: u32, combine: impl Fn(T, T) -> T) {
        for (length, stride) in [(across as usize, 1), (down as usize, self.stride)] {
            let mut covered = 1;
            while covered < length {
                let gain = covered.min(length - covered);
                for index in 0..self.values.len().saturating_sub(gain * stride) {
                    let beyond = self.values[index + gain * stride];
                    self.values[index] = combine(self.values[index], beyond);
                }
                covered += gain;
            }
        }
    }

    fn raise_to(&mut self, floor: &Self) {
        for (value, &floor) in self.values.iter_mut().zip(&floor.values) {
            *value = floor.max(*value);
        }
    }

    fn row(&self, y: u32) -> &[T] {
        &self.values[(y - self.rect.top) as usize * self.stride..][..self.rect.columns().len()]
    }
}
