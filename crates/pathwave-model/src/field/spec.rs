use std::sync::Arc;

use crate::area::Span;
use crate::{Cell, Cost, Direction, End, Layer, Length, ModelError, Moves, Point, Rect};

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

/// The goals or the sources of a distance field, and its options.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldSpec {
    pub(crate) goals: Arc<[(Cell, Cost)]>,
    pub(crate) cost_limit: Option<Cost>,
    detail: FieldDetail,
    orientation: Orientation,
    pub(crate) radius: Length,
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
        let (detail, orientation) = (FieldDetail::default(), Orientation::ToGoals);
        Self { goals, cost_limit: None, detail, orientation, radius: Length::ZERO }
    }

    /// A field of the costs *from* `source`, such as a unit's movement range. See
    /// [`outward`](Self::outward).
    pub fn from_source(source: impl Into<Cell>) -> Self {
        Self::new(source).outward()
    }

    /// Makes sources of the goals. Each cell then has the cost from the source that reaches it most
    /// cheaply, and its flow leads back there: to the cell before it on such a path.
    #[must_use]
    pub fn outward(self) -> Self {
        Self { orientation: Orientation::FromSources, ..self }
    }

    /// Lets each goal stand for all cells of the map that are within `radius` of it.
    #[must_use]
    pub fn with_goal_radius(self, radius: impl Into<Length>) -> Self {
        Self { radius: radius.into(), ..self }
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

    #[doc(hidden)]
    pub fn orientation(&self) -> Orientation {
        self.orientation
    }
}

/// Which way the paths of a field run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Orientation {
    /// From each cell to the seeds.
    ToGoals,
    /// From the seeds to each cell.
    FromSources,
}

impl Orientation {
    /// Which end of its paths the seeds are.
    pub fn end(self) -> End {
        if self == Self::ToGoals { End::Goal } else { End::Start }
    }

    /// The neighbours of `point` whose costs can follow from its own.
    #[inline]
    pub fn onward(self, layer: &Layer, point: Point) -> Moves {
        match self {
            Self::FromSources if layer.has_closed_moves() && layer.fits(point) => {
                layer.exits(point)
            }
            Self::FromSources | Self::ToGoals => layer.node(point).entries,
        }
    }

    /// What the cost of `point` is above that of its neighbour in `direction`, if it follows from that.
    #[inline]
    pub fn step_cost(self, layer: &Layer, point: Point, direction: Direction) -> Option<u32> {
        let (entered, heading) = match self {
            Self::ToGoals => (layer.extent().neighbour(point, direction)?, direction),
            Self::FromSources => (point, direction.opposite()),
        };
        let is_open = layer.node(entered).entries.contains(heading.opposite());
        is_open.then(|| layer.cost_into(entered, heading))
    }
}

/// A goal or a source where the unit fits.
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
    /// The costs, and the moves that follow from them.
    Flows,
    /// The costs alone.
    Costs,
}

/// A [`FieldSpec`] as a backend needs it, for the layer as it is now.
#[derive(Clone, Debug)]
pub struct FieldPlan {
    /// One for each cell at most: the cheapest there, and of those the first given.
    pub seeds: Vec<Seed>,
    /// The highest cost worth finding.
    pub bound: Cost,
    /// Whether the costs are to the seeds or from them.
    pub orientation: Orientation,
    /// What is worked out.
    pub contents: FieldContents,
    /// What is kept.
    pub detail: FieldDetail,
    /// Whether each cell records its goal. With one goal there is no need.
    pub has_goal_plane: bool,
    /// If not, its costs are those of walks.
    pub follows_links: bool,
}

impl FieldPlan {
    /// For the costs of the walks between `place` and each cell, which take no link.
    pub fn of_walks(layer: &Layer, place: Option<Point>, orientation: Orientation) -> Self {
        let spec = FieldSpec { orientation, ..FieldSpec::to_any(place.map(Point::cell)) };
        let plan = Self::new(layer, &spec).expect("a point is on the map");
        Self { contents: FieldContents::Costs, follows_links: false, ..plan }
    }

    /// Drops the goals where the unit does not fit.
    ///
    /// # Errors
    /// If a goal is off the map.
    pub fn new(layer: &Layer, spec: &FieldSpec) -> Result<Self, ModelError> {
        let bound = spec.cost_limit.map_or(Cost::MAX, |limit| limit.min(Cost::MAX));
        let mut seeds = Vec::with_capacity(spec.goals.len());
        for (&(cell, cost), goal_ix) in spec.goals.iter().zip(0..) {
            seeds.push(Seed { point: layer.extent().locate(cell)?, cost, goal_ix });
        }
        if spec.radius.whole_cells() > 0 {
            seeds = widened(layer, seeds, spec.radius);
        }
        seeds.retain(|seed| layer.fits(seed.point) && seed.cost <= bound);
        seeds.sort_unstable();
        seeds.dedup_by_key(|seed| seed.point);
        let has_goal_plane = spec.detail == FieldDetail::Full && spec.goals.len() > 1;
        Ok(Self {
            seeds,
            bound,
            orientation: spec.orientation,
            contents: FieldContents::Flows,
            detail: spec.detail,
            has_goal_plane,
            follows_links: layer.has_links(),
        })
    }
}

/// For each cell within `radius` of any of `seeds`, the cheapest of those, and then the first.
fn widened(layer: &Layer, mut seeds: Vec<Seed>, radius: Length) -> Vec<Seed> {
    seeds.sort_unstable_by_key(|seed| (seed.cost, seed.goal_ix));
    let (extent, mut cells) = (layer.extent(), Vec::new());
    // How many cells are known to be taken from each one on, so that overlapping discs skip them.
    let mut n_taken = vec![0_u32; extent.area()];
    for seed in seeds {
        for Span { y, left, right } in Span::around(Rect::at(seed.point), radius, layer) {
            let (row, mut x) = (&mut n_taken[extent.index(Point::new(0, y))..], left);
            while x < right {
                let skip = row[x as usize];
                row[x as usize] = skip.max(right - x);
                cells.extend((skip == 0).then_some(Seed { point: Point::new(x, y), ..seed }));
                x += skip.max(1);
            }
        }
    }
    cells
}
