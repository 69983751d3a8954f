//! Vectors in fixed point. `shaders/avoidance/fixed.wgsl` is the twin of this file.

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

/// The quotient by a positive `divisor`, rounded towards zero, or about 2²⁰ if it is greater.
///
/// A float is off by less than one, and the remainder shows which way. Unlike integers, floats are divided eight at a time.
#[inline(always)]
pub(super) fn divided(dividend: i32, divisor: i32) -> i32 {
    let guess = nearest(dividend.abs() as f32 / divisor as f32);
    let quotient = guess - i32::from(dividend.abs().wrapping_sub(guess.wrapping_mul(divisor)) < 0);
    if dividend < 0 { -quotient } else { quotient }
}

/// The whole number nearest to one from 0 to 2²⁰. The checks of `as` would keep a loop from being vectorised.
#[inline(always)]
fn nearest(number: f32) -> i32 {
    const MOST: f32 = (1 << 20) as f32;
    ((if number < MOST { number } else { MOST }) + 8.0 * MOST).to_bits() as i32 & ((1 << 23) - 1)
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
        let offset = if offset.span() > MOST_COARSE { offset.map(|it| it / 4) } else { offset };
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
        let guess = nearest((self.dot(self) as f32).sqrt());
        guess - i32::from(guess * guess > self.dot(self))
    }

    /// The direction of a vector that has `length`, or zero.
    #[inline(always)]
    pub(super) fn direction(self, length: i32) -> Self {
        Self { x: divided(self.x * UNIT, length.max(1)), y: divided(self.y * UNIT, length.max(1)) }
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

    /// Its length along the axis where that is greater.
    #[inline(always)]
    pub(super) fn span(self) -> i32 {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn floats_give_what_integers_would() {
        let dice = &mut Dice(1);
        for _ in 0..200_000 {
            let mut any = |bits: u32| (dice.below(1 << bits) >> dice.below(bits)) as i32;
            let (divisor, quotient, vector) =
                (1 + any(19), any(20), Xy { x: any(15), y: -any(15) });
            for nudge in -1..=1 {
                let dividend = divisor.saturating_mul(quotient).saturating_add(nudge);
                assert_eq!(
                    [dividend, -dividend].map(|it| divided(it, divisor)),
                    [dividend / divisor, -dividend / divisor]
                );
            }
            assert_eq!(vector.length(), vector.dot(vector).isqrt());
        }
        assert!(divided(i32::MAX, 1) >= (1 << 20) - 1);
    }
}
