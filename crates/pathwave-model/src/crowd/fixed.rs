//! Vectors in fixed point. `shaders/crowd/fixed.wgsl` is the twin of this file.

use std::ops::{Add, AddAssign, Mul, Neg, Shr, Sub};

use bytemuck::{Pod, Zeroable};

use crate::{Cell, Point};

/// Positions, radii and speeds have this many bits below the cell.
pub const FINE_BITS: u32 = 16;
/// A *coarse* length lacks this many of them, so that the square of 32 cells fits 31 bits.
pub const COARSE_SHIFT: u32 = 6;
/// Directions and shares have this many bits below 1.
pub const UNIT_BITS: u32 = 12;
/// The side of a cell.
pub const CELL: i32 = 1 << FINE_BITS;
pub(super) const UNIT: i32 = 1 << UNIT_BITS;
const MOST_COARSE: i32 = i16::MAX as i32;

/// A position, a velocity or a direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the axes")]
pub struct Xy {
    pub x: i32,
    pub y: i32,
}

/// The quotient, rounded towards zero. Floats give that exactly, and unlike integers several at a time.
#[inline(always)]
pub(super) fn divided(dividend: i32, divisor: i32) -> i32 {
    to_integer((f64::from(dividend) / f64::from(divisor)).trunc())
}

/// A whole number, without the checks of `as`, which keep a loop from being vectorised.
#[inline(always)]
fn to_integer(whole: f64) -> i32 {
    (whole + (3_u64 << 51) as f64).to_bits() as i32
}

/// Mixes the bits of a number: Wellons's `lowbias32`.
#[inline(always)]
pub(super) fn scrambled(mut bits: u32) -> u32 {
    bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}

impl Xy {
    pub(super) const ZERO: Self = Self { x: 0, y: 0 };

    /// The centre of a cell.
    #[inline(always)]
    pub fn centre_of(point: Point) -> Self {
        Self { x: point.x() as i32, y: point.y() as i32 }.map(|it| it * CELL + CELL / 2)
    }

    /// The cell that holds a position, which may be off the map.
    pub fn cell(self) -> Cell {
        Cell::new(self.x >> FINE_BITS, self.y >> FINE_BITS)
    }

    /// The same for one on the map.
    #[inline(always)]
    pub fn point(self) -> Point {
        Point::new((self.x >> FINE_BITS) as u32, (self.y >> FINE_BITS) as u32)
    }

    #[inline(always)]
    pub(super) fn map(self, change: impl Fn(i32) -> i32) -> Self {
        Self { x: change(self.x), y: change(self.y) }
    }

    /// The coarse vector from this position to `other`, cut off at 32 cells along each axis.
    #[inline(always)]
    pub fn offset_to(self, other: Self) -> Self {
        ((other >> COARSE_SHIFT) - (self >> COARSE_SHIFT))
            .map(|it| it.clamp(-MOST_COARSE, MOST_COARSE))
    }

    /// The direction from this position to `other`, which is under 128 cells away along each axis.
    #[inline(always)]
    pub(super) fn heading_to(self, other: Self) -> Self {
        let offset = (other >> COARSE_SHIFT) - (self >> COARSE_SHIFT);
        let offset = offset.map(|it| it.clamp(-4 * MOST_COARSE, 4 * MOST_COARSE));
        let offset = if offset.reach() > MOST_COARSE { offset.map(|it| it / 4) } else { offset };
        offset.direction(offset.length())
    }

    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> i32 {
        self.x * other.x + self.y * other.y
    }

    /// A quarter turn clockwise, as `y` runs down.
    #[inline(always)]
    pub(super) fn to_right(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    /// Rounded down.
    #[inline(always)]
    pub(super) fn length(self) -> i32 {
        to_integer(f64::from(self.dot(self)).sqrt().trunc())
    }

    /// The direction of a vector that has `length`, or zero.
    #[inline(always)]
    pub(super) fn direction(self, length: i32) -> Self {
        (self * divided(UNIT << UNIT_BITS, length.max(1))).map(|it| it / UNIT)
    }

    /// Times `share`, rounded towards zero so that no direction is favoured.
    #[inline(always)]
    pub(super) fn scaled(self, share: i32) -> Self {
        (self * share).map(|it| it / UNIT)
    }

    /// The same vector, or a shorter one of about `most`, which is at most half a cell.
    #[inline(always)]
    pub(super) fn limited(self, most: i32) -> Self {
        let quarter = self.map(|it| it.clamp(-CELL, CELL) / 4);
        if quarter.dot(quarter) <= (most / 4) * (most / 4) {
            return self;
        }
        quarter.direction(quarter.length()).scaled(most)
    }

    /// How far it reaches along either axis.
    #[inline(always)]
    pub(super) fn reach(self) -> i32 {
        self.x.abs().max(self.y.abs())
    }
}

impl Add for Xy {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl AddAssign for Xy {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Xy {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl Sub for Xy {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul<i32> for Xy {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: i32) -> Self {
        self.map(|it| it * factor)
    }
}

impl Shr<u32> for Xy {
    type Output = Self;

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        self.map(|it| it >> bits)
    }
}
