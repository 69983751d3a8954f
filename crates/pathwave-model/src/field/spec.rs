use std::sync::Arc;

use crate::{Cell, Cost, Layer, ModelError, Point};

/// How much a field keeps for each cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FieldDetail {
    /// The next move, the cost to go and the goal: 4.5 bytes, or 8.5 with several goals.
    #[default]
    Full,
    /// The next move alone: half a byte. A repair then has to build the field again.
    Directions,
}

/// The goals of a distance field, and its options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldSpec {
    goals: Arc<[(Cell, Cost)]>,
    cost_limit: Option<Cost>,
    detail: FieldDetail,
}

impl FieldSpec {
    /// A field that leads to `goal`.
    pub fn new(goal: impl Into<Cell>) -> Self {
        Self::to_any([goal])
    }

    /// A field that leads from each cell to whichever of `goals` is cheapest to reach.
    pub fn to_any(goals: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self::with_starting_costs(goals.into_iter().map(|goal| (goal, Cost(0))))
    }

    /// Like [`to_any`](Self::to_any), but arriving at each goal costs something too.
    ///
    /// A unit passes over a goal if another is strictly cheaper from there.
    pub fn with_starting_costs(goals: impl IntoIterator<Item = (impl Into<Cell>, Cost)>) -> Self {
        let goals = goals.into_iter().map(|(goal, cost)| (goal.into(), cost)).collect();
        Self { goals, cost_limit: None, detail: FieldDetail::default() }
    }

    /// Leaves the cells that cost more than `limit` unreached, and spends no time on them.
    #[must_use]
    pub fn with_cost_limit(mut self, limit: impl Into<Option<Cost>>) -> Self {
        self.cost_limit = limit.into();
        self
    }

    /// Chooses how much the field keeps.
    #[must_use]
    pub fn with_detail(mut self, detail: FieldDetail) -> Self {
        self.detail = detail;
        self
    }
}

/// A goal where the unit fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "named by their types")]
pub struct Seed {
    pub point: Point,
    pub cost: Cost,
    /// Its place among the goals as they were given.
    pub goal_ix: u32,
}

/// What a backend works out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldContents {
    /// The costs to the goals, and the moves that follow from them.
    Flows,
    /// Those costs alone.
    CostsTo,
    /// The costs from the goals alone. The layer must have no closed moves.
    CostsFrom,
}

/// A [`FieldSpec`] as a backend needs it, for the layer as it is now.
#[derive(Clone, Debug)]
pub struct FieldPlan {
    /// One for each cell at most: the cheapest there, and of those the first given.
    pub seeds: Vec<Seed>,
    /// The highest cost worth finding.
    pub bound: Cost,
    /// What is worked out.
    pub contents: FieldContents,
    /// What is kept.
    pub detail: FieldDetail,
    /// Whether each cell records its goal. With one goal there is no need.
    pub has_goal_plane: bool,
}

impl FieldPlan {
    /// Drops the goals where the unit does not fit.
    ///
    /// # Errors
    /// If a goal is off the map.
    pub fn new(layer: &Layer, spec: &FieldSpec) -> Result<Self, ModelError> {
        let bound = spec.cost_limit.map_or(Cost::MAX, |limit| limit.min(Cost::MAX));
        let mut seeds = Vec::with_capacity(spec.goals.len());
        for (&(cell, cost), goal_ix) in spec.goals.iter().zip(0..) {
            let point = layer.extent().locate(cell)?;
            if layer.fits(point) && cost <= bound {
                seeds.push(Seed { point, cost, goal_ix });
            }
        }
        seeds.sort_unstable();
        seeds.dedup_by_key(|seed| seed.point);
        let has_goal_plane = spec.detail == FieldDetail::Full && spec.goals.len() > 1;
        Ok(Self {
            seeds,
            bound,
            contents: FieldContents::Flows,
            detail: spec.detail,
            has_goal_plane,
        })
    }
}
