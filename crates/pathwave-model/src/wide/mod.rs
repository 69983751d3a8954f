//! Weights that a byte cannot hold: fractions, and numbers above 255.
//!
//! Searches stay in 32-bit integers. A map has a [`CostScale`], and the whole cost of each move is
//! rounded to that.

mod diameter;
mod scale;
mod weight;

use std::ops::RangeInclusive;

pub use scale::CostScale;
pub use weight::WideWeight;

use crate::{Cell, Extent, ModelError, Rect};

/// Within this range, no product of a weight and a scale leaves that of `f64`.
const ANY_WEIGHT: RangeInclusive<f64> = 1e-100..=1e100;

/// Which weight the length of a step is multiplied by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Charge {
    /// That of the cell entered.
    #[default]
    Entered,
    /// The mean of its two cells, as in GRASS's `r.cost` and scikit-image's `MCP_Geometric`.
    Mean,
}

/// How [`Map::from_weights_with`](crate::Map::from_weights_with) takes its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct WeightOptions {
    no_data: Option<f64>,
    scale: Option<CostScale>,
    charge: Charge,
    has_headroom: bool,
}

impl WeightOptions {
    /// Makes a wall of each cell that has this value, or the `f32` nearest to it.
    pub fn no_data(self, value: impl Into<Option<f64>>) -> Self {
        Self { no_data: value.into(), ..self }
    }

    /// Sets the scale. Without one, it is derived from the weights.
    pub fn scale(self, scale: impl Into<Option<CostScale>>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Sets which weight a step is charged.
    pub fn charge(self, charge: Charge) -> Self {
        Self { charge, ..self }
    }

    /// Derives the scale that holds the costliest paths within the usual precision. That suits a map
    /// whose weights will be raised by inflation, speed limits or overlays.
    pub fn headroom(self, has_headroom: bool) -> Self {
        Self { has_headroom, ..self }
    }

    /// Whether `value` is the `mark` of missing data. That is written in decimals, while the cells may
    /// have been `f32`, and programs cut the digits of that type's two ends short in many ways.
    #[doc(hidden)]
    #[inline]
    pub fn is_marked(value: f64, mark: f64) -> bool {
        let is_extreme = |it: f64| (3.4e38..3.403e38).contains(&it.abs());
        value == mark
            || value == f64::from(mark as f32)
            || is_extreme(mark) && is_extreme(value) && (mark < 0.0) == (value < 0.0)
    }

    fn is_wall(self, value: f64) -> bool {
        value == 0.0
            || value == f64::INFINITY
            || value.is_nan()
            || self.no_data.is_some_and(|mark| Self::is_marked(value, mark))
    }
}

/// The weights of a map, with the settings that no edit changes.
#[derive(Clone, Debug)]
pub(crate) struct WideWeights {
    pub each: Vec<WideWeight>,
    pub scale: CostScale,
    pub charge: Charge,
    /// The least weight that an edit may set.
    pub least: f64,
}

impl WideWeights {
    pub fn new<T: Copy + Into<f64>>(
        extent: Extent,
        values: &[T],
        options: WeightOptions,
    ) -> Result<Self, ModelError> {
        let weight = |ix: usize| Some(values[ix].into()).filter(|&it| !options.is_wall(it));
        let most = options.scale.map_or(*ANY_WEIGHT.end(), CostScale::greatest_weight);
        let mut summary = diameter::Summary::default();
        for (ix, weight) in (0..values.len()).filter_map(|ix| Some((ix, weight(ix)?))) {
            let (x, y) = (ix % extent.width as usize, ix / extent.width as usize);
            summary.add(checked(
                Cell::new(x as i32, y as i32),
                weight,
                *ANY_WEIGHT.start()..=most,
            )?);
        }
        let scale = options.scale.unwrap_or_else(|| {
            let enough = CostScale::most_at_full_precision(summary.least());
            let diameter = diameter::estimate(extent, &summary, weight, enough);
            let scale = CostScale::derive(
                summary.least()..=summary.greatest(),
                diameter,
                extent.width + extent.height,
            );
            if options.has_headroom { scale.with_headroom(summary.least()) } else { scale }
        });
        let encode = |ix| weight(ix).map_or(WideWeight::WALL, |it| scale.encode(it));
        // An edit may put back a weight as the map gives it, which is rounded.
        let rounded = scale.decode(scale.encode(summary.least()));
        let least = summary.least().min(rounded).min(scale.least_weight());
        let each = (0..values.len()).map(encode).collect();
        Ok(Self { each, scale, charge: options.charge, least })
    }

    /// The weights of `parts` in their rectangles of a map of walls, if they all have one scale.
    pub fn side_by_side(extent: Extent, parts: &[(&Self, Rect)]) -> Option<Self> {
        let &(first, _) =
            parts.first().filter(|first| parts.iter().all(|it| it.0.scale == first.0.scale))?;
        let mut each = vec![WideWeight::WALL; extent.area()];
        for (part, rect) in parts {
            rect.points().zip(&part.each).for_each(|(point, &it)| each[extent.index(point)] = it);
        }
        let least = parts.iter().map(|it| it.0.least).fold(first.least, f64::min);
        Some(Self { each, least, ..*first })
    }

    pub fn range(&self) -> RangeInclusive<f64> {
        self.least..=self.scale.greatest_weight()
    }

    /// `value` as an edit of `cell` stores it.
    pub fn encode(&self, cell: Cell, value: f64) -> Result<WideWeight, ModelError> {
        if WeightOptions::default().is_wall(value) {
            return Ok(WideWeight::WALL);
        }
        checked(cell, value, self.range()).map(|it| self.scale.encode(it))
    }
}

impl PartialEq for WideWeights {
    fn eq(&self, other: &Self) -> bool {
        (self.scale, self.charge, &self.each) == (other.scale, other.charge, &other.each)
    }
}

#[inline]
fn checked(cell: Cell, weight: f64, range: RangeInclusive<f64>) -> Result<f64, ModelError> {
    let refusal = || ModelError::WeightRange {
        cell,
        reason: if weight < 0.0 {
            format!("{weight:?} is negative")
        } else {
            let (least, most) = (range.start(), range.end());
            format!(
                "{weight:?} is not within {least:.3e} to {most:.3e}, which the cost scale can hold"
            )
        },
    };
    range.contains(&weight).then_some(weight).ok_or_else(refusal)
}
