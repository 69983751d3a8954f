//! The uniform grid in which agents find their neighbours. `shaders/avoidance/grid.wgsl` is the twin of this file.
//!
//! Its rows are wrapped into a table that is sized by the agents, so a large map costs nothing. Of a bucket
//! with too many agents, the others see only a sample, which is drawn anew in each substep from the ids alone.

use super::fixed::{COARSE_SHIFT, Xy, scrambled};
use super::id::SLOT_BITS;

/// The neighbours that an agent heeds.
pub const N_NEIGHBOURS: usize = 8;
/// How far agents look, in radii of the largest.
const RANGE_IN_RADII: i32 = 6;
/// The buckets of the smallest table.
const LEAST_BUCKETS: u32 = 1024;
/// The key of an agent that is out of range.
pub const NO_KEY: u32 = u32::MAX;
/// 2³² over the golden ratio, which spreads any run of rows evenly over the table.
pub const ROW_SPREAD: u32 = 0x9e37_79b9;

/// The sizes of the grid. They are part of what fixes the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The coarse side of a bucket, and the distance within which agents are neighbours.
    pub range: i32,
    /// The base-2 logarithm of the number of buckets.
    pub bucket_bits: u32,
    /// About the most agents of one bucket that are seen.
    pub most_seen: u32,
}

impl Grid {
    /// For `n_slots` agents, whose radii are from `least_radius` to `most_radius`.
    pub fn new(n_slots: usize, least_radius: i32, most_radius: i32) -> Self {
        let range = ((RANGE_IN_RADII * most_radius) >> COARSE_SHIFT).min(i16::MAX.into());
        let n_across = (range / ((2 * least_radius) >> COARSE_SHIFT)) as u32 + 1;
        let n_buckets = (n_slots as u32).next_power_of_two().max(LEAST_BUCKETS / 2) * 2;
        Self { range, bucket_bits: n_buckets.ilog2(), most_seen: (2 * n_across.pow(2)).min(1024) }
    }

    /// Those of the table. Agents that are not seen go into one more.
    #[inline(always)]
    pub fn n_buckets(self) -> u32 {
        1 << self.bucket_bits
    }

    #[inline(always)]
    fn square_of(self, position: Xy) -> Xy {
        (position >> COARSE_SHIFT).map(|it| (it as u32 / self.range as u32) as i32)
    }

    #[inline(always)]
    fn bucket_in(self, square: Xy) -> u32 {
        let first = (square.y as u32).wrapping_mul(ROW_SPREAD) >> (u32::BITS - self.bucket_bits);
        first.wrapping_add_signed(square.x) & (self.n_buckets() - 1)
    }

    /// The bucket of an agent at `position`.
    #[inline(always)]
    pub fn bucket(self, position: Xy) -> u32 {
        self.bucket_in(self.square_of(position))
    }

    /// The first of three buckets in each of the three rows round `position`. They may wrap round the end of the table.
    #[inline(always)]
    pub fn around(self, position: Xy) -> [u32; 3] {
        let square = self.square_of(position);
        [-1, 0, 1].map(|y| self.bucket_in(square + Xy { x: -1, y }))
    }

    /// Whether others see the agent in `slot`, whose bucket has `count`.
    #[inline(always)]
    pub fn is_seen(self, slot: u32, count: u32, clock: u32) -> bool {
        count <= self.most_seen || scrambled(slot ^ scrambled(clock)) % count < self.most_seen
    }

    /// An agent heeds the neighbours with the least keys: the nearest, and then those in the lowest slots.
    /// Its own coarse radius and the other's are `radii`.
    #[inline(always)]
    pub fn key(self, offset: Xy, radii: [i32; 2], slot: u32) -> u32 {
        let (squared, reach) = (offset.dot(offset), radii[0] + radii[1]);
        let shift = (radii[0] * radii[0] / 16).max(1).ilog2();
        let nearness = (((squared - reach * reach) >> shift) + 128).clamp(0, 1022) as u32;
        if squared < self.range * self.range { nearness << SLOT_BITS | slot } else { NO_KEY }
    }
}
