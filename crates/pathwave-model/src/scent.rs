use bytemuck::{Pod, Zeroable};

const MANTISSA_TOP: u32 = 20;
/// Anything weaker is zero. Only a value that has faded for a hundred million steps gets there.
const LEAST_EXPONENT: u32 = 32;
/// The exponent at which the mantissa counts whole units of strength.
const UNIT_EXPONENT: u32 = 1 << 31;

/// The value of a cell in a diffusion. Greater is nearer to a goal.
///
/// It is a floating-point number made of integers, with a 21-bit mantissa and a 32-bit exponent,
/// so that it is the same on every GPU and does not vanish along any path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Scent(u64);

impl Scent {
    /// No value at all.
    pub const NONE: Self = Self(0);

    /// The value of a goal of `strength`, rounded down to 21 bits.
    #[doc(hidden)]
    pub fn of_strength(strength: u32) -> Self {
        Self::of(strength, UNIT_EXPONENT)
    }

    /// The base-2 logarithm, for display. It is −∞ for [`NONE`](Self::NONE).
    pub fn log2(self) -> f64 {
        f64::from(self.mantissa()).log2() + f64::from(self.exponent()) - f64::from(UNIT_EXPONENT)
    }

    /// `exponent << 32 | mantissa`, for storing.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`to_bits`](Self::to_bits), or `None` if no scent has these bits.
    pub fn from_bits(bits: u64) -> Option<Self> {
        let scent = Self(bits);
        let is_normal = Self::of(scent.mantissa(), scent.exponent()) == scent;
        (is_normal && scent <= Self::of_strength(u32::MAX)).then_some(scent)
    }

    /// `number` × 2^`exponent`, rounded down.
    #[inline]
    fn of(number: u32, exponent: u32) -> Self {
        let n_zeros = number.leading_zeros();
        let exponent = exponent.wrapping_add(31 - MANTISSA_TOP).wrapping_sub(n_zeros);
        if number == 0 || exponent < LEAST_EXPONENT {
            return Self::NONE;
        }
        Self(u64::from(exponent) << 32 | u64::from(number << n_zeros >> (31 - MANTISSA_TOP)))
    }

    #[inline]
    fn mantissa(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    fn exponent(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// The sum of `neighbours` over 8, times `passability` in 256ths. The twin of `diffuse.wgsl`.
#[inline]
pub fn diffused(neighbours: [Scent; 8], passability: u32) -> Scent {
    let top = neighbours.iter().fold(0, |top, scent| scent.exponent().max(top));
    let sum: u32 =
        neighbours.iter().map(|scent| scent.mantissa() >> (top - scent.exponent()).min(31)).sum();
    Scent::of(sum * passability, top.wrapping_sub(11))
}

/// `scent` times `damping` in 256ths.
#[inline]
pub fn damped(scent: Scent, damping: u8) -> Scent {
    Scent::of(scent.mantissa() * u32::from(damping), scent.exponent().wrapping_sub(8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_the_sum_over_eight_times_the_passability() {
        let neighbours = [800, 400, 0, 0, 16, 64, 0, 0].map(Scent::of_strength);
        assert_eq!(diffused(neighbours, 256), Scent::of_strength(160));
        assert_eq!(diffused(neighbours, 64), Scent::of_strength(40));
        assert_eq!(damped(Scent::of_strength(160), 32), Scent::of_strength(20));
        assert_eq!(diffused([Scent::NONE; 8], 256), Scent::NONE);
        assert_eq!(Scent::of_strength(1024).log2(), 10.0);
    }

    #[test]
    fn only_the_bits_of_a_scent_are_taken_back() {
        for scent in [0, 1, 12_345, u32::MAX].map(Scent::of_strength) {
            assert_eq!(Scent::from_bits(scent.to_bits()), Some(scent));
        }
        assert_eq!([1, 1 << 40, u64::MAX].map(Scent::from_bits), [None; 3]);
    }
}
