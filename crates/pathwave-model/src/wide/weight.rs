//! A weight in units of cost, as a float of 20 bits. `shaders/common/move_cost.wgsl` is its twin.
//!
//! All arithmetic on it is in integers, because GPUs may round floats either way.

use crate::StepCosts;

const MANTISSA_BITS: u32 = 15;
const ONE: u32 = 1 << MANTISSA_BITS;
const F64_SHIFT: u32 = f64::MANTISSA_DIGITS - 1 - MANTISSA_BITS;
/// What is taken off the top bits of an `f64`, so that the exponent of 1.0 is 1.
const BIAS: u64 = (1.0_f64.to_bits() >> F64_SHIFT) - ONE as u64;

/// Five bits of exponent above 15 of mantissa. A greater number is a greater weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct WideWeight(pub u32);

impl WideWeight {
    /// Ground that no unit can enter.
    pub const WALL: Self = Self(0);
    /// The bits of the mantissa.
    pub const MANTISSA_BITS: u32 = MANTISSA_BITS;
    /// The bits below the top byte, which is all that a [`Node`](crate::Node) holds.
    pub const LOW_BITS: u32 = 12;
    /// How much that byte grows when a weight doubles.
    pub const OCTAVE: u8 = 1 << (MANTISSA_BITS - Self::LOW_BITS);
    /// With less, rounding could make a detour as cheap as the step that it goes round.
    pub(super) const LEAST_UNITS: f64 = 2.0;
    pub(super) const GREATEST_UNITS: f64 = ((2 * ONE - 1) << MANTISSA_BITS) as f64;

    /// The nearest to `units`.
    #[inline]
    pub(crate) fn from_units(units: f64) -> Self {
        let bits = units.clamp(Self::LEAST_UNITS, Self::GREATEST_UNITS).to_bits();
        Self((((bits + (1 << (F64_SHIFT - 1))) >> F64_SHIFT) - BIAS) as u32)
    }

    pub(crate) fn units(self) -> f64 {
        f64::from_bits((u64::from(self.0) + BIAS) << F64_SHIFT)
    }

    /// From its top byte and the bits below.
    #[inline]
    pub fn join(high: u8, low: u16) -> Self {
        Self(u32::from(high) << Self::LOW_BITS | u32::from(low))
    }

    pub(crate) fn split(self) -> (u8, u16) {
        ((self.0 >> Self::LOW_BITS) as u8, (self.0 % (1 << Self::LOW_BITS)) as u16)
    }

    /// The lengths of a straight and of a diagonal step, in the fixed point that the costs below take.
    pub fn lengths(costs: StepCosts) -> [u32; 2] {
        let [straight, diagonal] = [costs.straight(), costs.diagonal()].map(u64::from);
        [ONE, ((diagonal * u64::from(ONE) + straight / 2) / straight) as u32]
    }

    /// What a step of `length` costs at this weight.
    #[inline]
    pub fn cost(self, length: u32) -> u32 {
        rounded(self.mantissa() * length, self.exponent())
    }

    /// The same at the mean of this weight and `other`.
    #[inline]
    pub fn mean_cost(self, other: Self, length: u32) -> u32 {
        let exponent = self.max(other).exponent();
        let product = |it: Self| (it.mantissa() * length) >> (exponent - it.exponent());
        rounded(product(self).midpoint(product(other)), exponent)
    }

    #[inline]
    fn mantissa(self) -> u32 {
        ONE | (self.0 % ONE)
    }

    #[inline]
    fn exponent(self) -> u32 {
        self.0 >> MANTISSA_BITS
    }
}

/// A mantissa times a length, as the nearest whole number of units.
#[inline]
fn rounded(product: u32, exponent: u32) -> u32 {
    let shift = 31 - exponent;
    (product >> shift) + ((product << 1) >> shift & 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn a_cost_is_the_nearest_whole_number_to_length_times_weight() {
        let dice = &mut Dice(1);
        for _ in 0..100_000 {
            let mut units = || (1.0 + f64::from(dice.below(29_999)) / 1000.0).exp2();
            let units = [units(), units()];
            let [a, b] = units.map(WideWeight::from_units);
            assert!((a.units() / units[0] - 1.0).abs() <= 0.5 / f64::from(ONE));
            for length in [ONE, 46_341, 2 * ONE] {
                let exact = |weight: f64| weight * f64::from(length) / f64::from(ONE);
                assert_eq!(f64::from(a.cost(length)), exact(a.units()).round());
                let mean = exact((a.units() + b.units()) / 2.0);
                assert!((f64::from(a.mean_cost(b, length)) - mean).abs() <= 0.5 + mean * 2e-9);
            }
        }
    }

    #[test]
    fn weights_beyond_the_range_take_its_ends() {
        assert_eq!(WideWeight::from_units(1e-9).cost(ONE), 2);
        assert_eq!(WideWeight::from_units(1e20).cost(2 * ONE), 0xffff_0000);
        assert_eq!(WideWeight::from_units(1e20).split(), (255, 4095));
    }
}
