use std::ops::RangeInclusive;

use super::WideWeight;
use crate::{Cost, Inflation, ModelError};

/// A move that costs this many units is rounded by under 0.1%.
const PRECISE_UNITS: f64 = 512.0;
/// Costs up to this many times the least weight fit in 32 bits at that precision.
const MOST_STEPS: f64 = 8e6;
/// A finer scale would gain nothing, and leave edits less room.
const FINEST_UNITS: f64 = 8192.0;
/// A scale that is finer than need be still holds paths this many times as costly as was foreseen.
const AMPLE_ROOM: f64 = 16.0;
/// The same for a scale that has to be coarse.
const LEAST_ROOM: f64 = 1.5;

/// The units of [`Cost`] in a straight step at weight 1, on a map of wide weights.
///
/// ```
/// # use pathwave_model::{Cost, CostScale};
/// let scale = CostScale::new(1000.0)?;
/// assert_eq!(scale.value_of(Cost(2500)), 2.5);
/// assert_eq!(scale.cost_of(2.5), Cost(2500));
/// # Ok::<(), pathwave_model::ModelError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CostScale(f64);

/// It is never NaN.
impl Eq for CostScale {}

impl CostScale {
    /// A scale of your own, or one that a map has had before.
    ///
    /// # Errors
    /// Unless `units` is from 10⁻¹⁵⁰ to 10¹⁵⁰.
    pub fn new(units: f64) -> Result<Self, ModelError> {
        (1e-150..=1e150).contains(&units).then_some(Self(units)).ok_or(ModelError::CostScale)
    }

    /// The number of units.
    pub fn get(self) -> f64 {
        self.0
    }

    /// `cost` as cells times weight.
    pub fn value_of(self, cost: Cost) -> f64 {
        f64::from(cost.0) / self.0
    }

    /// The cost nearest to `value`, which is in cells times weight.
    pub fn cost_of(self, value: f64) -> Cost {
        Cost((value * self.0).round() as u32)
    }

    /// The highest cost whose value is within `limit`, so that a path's own value lets it through.
    #[doc(hidden)]
    pub fn limit_of(self, limit: f64) -> Cost {
        let nearest = self.cost_of(limit);
        Cost(nearest.0.saturating_sub((self.value_of(nearest) > limit).into()))
    }

    pub(crate) fn of_steps(costs: crate::StepCosts) -> Self {
        Self(costs.straight().into())
    }

    /// For `weights` on which no cheapest path costs much more than `diameter`, in a grid that is
    /// `span` cells wide and high together.
    pub(super) fn derive(weights: RangeInclusive<f64>, diameter: f64, span: u32) -> Self {
        let (least, greatest) = weights.into_inner();
        let fitting = |cost: f64| f64::from(Cost::MAX.0) / cost;
        let units = if diameter <= Self::most_at_full_precision(least) {
            // A large unit may have to pay the greatest weight at each step.
            let foreseen = diameter.max(f64::from(span) * greatest);
            let ample = fitting(AMPLE_ROOM * foreseen).min(FINEST_UNITS / least);
            // A power of two keeps whole numbers and halves exact.
            f64::from_bits(ample.to_bits() & f64::INFINITY.to_bits()).max(PRECISE_UNITS / least)
        } else {
            fitting(LEAST_ROOM * diameter.max(greatest))
        };
        // Rounding must not leave the greatest weight outside the scale's range.
        Self(units.min((WideWeight::GREATEST_UNITS / greatest).next_down()))
    }

    /// No finer than moves at weight `least` need, nor than holds the weights of inflation.
    pub(super) fn with_headroom(self, least: f64) -> Self {
        let holding =
            (WideWeight::GREATEST_UNITS / f64::from(Inflation::GREATEST_WEIGHT)).next_down();
        Self(self.0.min(PRECISE_UNITS / least).min(holding))
    }

    /// The greatest cost that fits while moves at weight `least` are rounded by under 0.1%.
    pub(super) fn most_at_full_precision(least: f64) -> f64 {
        MOST_STEPS * least
    }

    /// The least weight at which that holds for this scale.
    pub(super) fn least_weight(self) -> f64 {
        PRECISE_UNITS / self.0
    }

    pub(super) fn greatest_weight(self) -> f64 {
        WideWeight::GREATEST_UNITS / self.0
    }

    /// The most by which the cost of a move at weight `least` or more is off, as a share of it.
    pub(crate) fn rounding_error(self, least: f64) -> f64 {
        let (units, mantissa) = (least * self.0, f64::from(1 << WideWeight::MANTISSA_BITS));
        (WideWeight::LEAST_UNITS / units - 1.0).max(0.0) + 0.5 / units + 0.5 / mantissa
    }

    #[inline]
    pub(super) fn encode(self, weight: f64) -> WideWeight {
        WideWeight::from_units(weight * self.0)
    }

    pub(crate) fn decode(self, weight: WideWeight) -> f64 {
        weight.units() / self.0
    }
}
