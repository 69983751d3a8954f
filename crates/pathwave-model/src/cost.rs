use crate::{Direction, ModelError};

/// The cost of a path: the sum, over its steps, of the step cost times the weight entered.
///
/// [`StepCosts::in_steps`] turns it into a distance, or on a map of wide weights
/// [`CostScale::value_of`](crate::CostScale::value_of).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cost(pub u32);

impl Cost {
    /// The highest cost that a path can have, 2³² − 2.
    pub const MAX: Self = Self(u32::MAX - 1);
}

/// In an array of costs, that there is none. Sums saturate to it.
pub const UNREACHED: u32 = u32::MAX;

/// What a straight and a diagonal step cost on ground of weight 1.
///
/// The default, 169 and 239, is within 10⁻⁵ of 1 : √2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepCosts {
    straight: u32,
    diagonal: u32,
}

impl StepCosts {
    /// Step costs of your own, such as the classic 10 and 14.
    ///
    /// # Errors
    /// Unless 0 < `straight` ≤ `diagonal` ≤ 2 × `straight`.
    pub fn new(straight: u32, diagonal: u32) -> Result<Self, ModelError> {
        if straight == 0 || diagonal < straight || diagonal - straight > straight {
            return Err(ModelError::StepCosts { straight, diagonal });
        }
        Ok(Self { straight, diagonal })
    }

    /// The cost of a step east, south, west or north.
    #[inline]
    pub const fn straight(self) -> u32 {
        self.straight
    }

    /// The cost of a diagonal step.
    #[inline]
    pub const fn diagonal(self) -> u32 {
        self.diagonal
    }

    /// The same with a diagonal that costs what a straight step does.
    pub(crate) const fn all_straight(self) -> Self {
        Self { diagonal: self.straight, ..self }
    }

    /// `cost` as a number of straight steps on ground of weight 1.
    pub fn in_steps(self, cost: Cost) -> f64 {
        f64::from(cost.0) / f64::from(self.straight)
    }
}

impl Default for StepCosts {
    fn default() -> Self {
        Self { straight: 169, diagonal: 239 }
    }
}

impl Direction {
    /// What the move costs on ground of weight 1.
    #[inline]
    pub const fn cost(self, costs: StepCosts) -> u32 {
        if self.is_diagonal() { costs.diagonal() } else { costs.straight() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diagonal_costs_between_one_and_two_straight_steps() {
        for (straight, diagonal) in [(1, 1), (1, 2), (10, 14), (u32::MAX, u32::MAX)] {
            assert!(StepCosts::new(straight, diagonal).is_ok());
        }
        for (straight, diagonal) in [(0, 0), (0, 1), (10, 9), (10, 21)] {
            let refusal = ModelError::StepCosts { straight, diagonal };
            assert_eq!(StepCosts::new(straight, diagonal), Err(refusal));
        }
    }
}
