use crate::{Length, ModelError};

/// Nav2's cost just outside the robot's own radius.
const GREATEST_COST: u8 = 252;

/// Weights that rise near walls, so that paths keep clear of them. This is Nav2's inflation layer.
///
/// At a distance d from the nearest wall, up to the radius of inflation, a cell's weight is at least
/// 1 + ⌊252 exp(−scaling (d − R))⌋, where R is [the unit's radius](crate::Profile::with_radius).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inflation {
    radius: Length,
    /// The bits of an `f64`, which unlike that can be hashed.
    scaling: u64,
}

impl Inflation {
    pub(crate) const GREATEST_WEIGHT: u8 = GREATEST_COST + 1;

    /// `scaling` is per cell: Nav2's `cost_scaling_factor` times the map's resolution.
    ///
    /// # Errors
    /// Unless `scaling` is finite and not negative.
    pub fn new(radius: impl Into<Length>, scaling: f64) -> Result<Self, ModelError> {
        if !(0.0..f64::INFINITY).contains(&scaling) {
            return Err(ModelError::Negative("the scaling of inflation"));
        }
        Ok(Self { radius: radius.into(), scaling: scaling.abs().to_bits() })
    }

    /// How far from a wall weights are raised.
    pub fn radius(self) -> Length {
        self.radius
    }

    /// How fast they fall off.
    pub fn scaling(self) -> f64 {
        f64::from_bits(self.scaling)
    }

    /// The least weight at this squared distance from a wall, which is beyond `unit_radius`.
    pub(crate) fn weight(self, squared_gap: u64, unit_radius: Length) -> Option<u8> {
        (squared_gap <= self.radius.squared()).then(|| {
            let beyond_unit = (squared_gap as f64).sqrt() - unit_radius.in_cells();
            1 + (f64::from(GREATEST_COST) * libm::exp(-self.scaling() * beyond_unit)) as u8
        })
    }
}
