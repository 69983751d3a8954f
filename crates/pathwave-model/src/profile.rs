use std::num::NonZeroU8;

use crate::{CostScale, Inflation, Length, LinkKind, Map, ModelError, StepCosts, Terrain};

/// What a terrain costs a unit: a factor of 1 to 255 on each step into it, or blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Weight(u8);

impl Weight {
    /// Ground that the unit cannot enter.
    pub const BLOCKED: Self = Self(0);

    /// A weight of `factor`, where 0 means blocked.
    pub const fn new(factor: u8) -> Self {
        Self(factor)
    }

    /// The factor, or `None` if blocked.
    pub const fn factor(self) -> Option<NonZeroU8> {
        NonZeroU8::new(self.0)
    }
}

/// When a diagonal step is allowed, judged by the two cells beside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DiagonalRule {
    /// If the unit fits on both, so that it never cuts a corner.
    #[default]
    BothFree,
    /// If the unit fits on at least one.
    OneFree,
    /// Even between two walls.
    Always,
    /// Never: the unit moves in four directions.
    Never,
}

impl DiagonalRule {
    /// Each rule with its name. Stored profiles rest on the order.
    #[doc(hidden)]
    pub const NAMED: [(&str, Self); 4] = [
        ("both-free", Self::BothFree),
        ("one-free", Self::OneFree),
        ("always", Self::Always),
        ("never", Self::Never),
    ];
}

/// One kind of unit: what each terrain costs it, how large it is, how it steps and which links it takes.
///
/// The default is a unit of one cell that cuts no corners and takes any link, and for which a terrain's
/// number is its weight.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    weights: [Weight; 256],
    unit_size: u32,
    radius: Length,
    inflation: Option<Inflation>,
    diagonal_rule: DiagonalRule,
    step_costs: StepCosts,
    allowed_links: [bool; 256],
}

impl Profile {
    /// Sets the weight of one terrain.
    #[must_use]
    pub fn with_weight(mut self, terrain: Terrain, weight: Weight) -> Self {
        self.weights[usize::from(terrain.0)] = weight;
        self
    }

    /// Sets the weight of every terrain.
    #[must_use]
    pub fn with_weights(mut self, mut weight_of: impl FnMut(Terrain) -> Weight) -> Self {
        self.weights = std::array::from_fn(|kind| weight_of(Terrain(kind as u8)));
        self
    }

    /// Makes the unit cover `size` × `size` cells, instead of being round.
    ///
    /// It stands on the centre one, or for an even size on the top-left of the middle four. It
    /// fits where all are passable, and the greatest of their weights is its weight there.
    ///
    /// # Errors
    /// Unless `size` is 1 to [`Map::MAX_SIDE`].
    pub fn with_unit_size(mut self, size: u32) -> Result<Self, ModelError> {
        if !(1..=Map::MAX_SIDE).contains(&size) {
            return Err(ModelError::UnitSize { size });
        }
        (self.unit_size, self.radius) = (size, Length::ZERO);
        Ok(self)
    }

    /// Makes the unit round, instead of square.
    ///
    /// It fits on a cell if no blocked cell, and none off the map, has its centre within `radius` of
    /// that cell's. Its weight and its closed moves are those of the cell that it stands on.
    #[must_use]
    pub fn with_radius(self, radius: impl Into<Length>) -> Self {
        Self { unit_size: 1, radius: radius.into(), ..self }
    }

    /// Raises the weights near walls.
    #[must_use]
    pub fn with_inflation(self, inflation: impl Into<Option<Inflation>>) -> Self {
        Self { inflation: inflation.into(), ..self }
    }

    /// Sets when the unit may step diagonally.
    #[must_use]
    pub fn with_diagonal_rule(mut self, rule: DiagonalRule) -> Self {
        self.diagonal_rule = rule;
        self
    }

    /// Sets what a straight and a diagonal step cost.
    #[must_use]
    pub fn with_step_costs(mut self, costs: StepCosts) -> Self {
        self.step_costs = costs;
        self
    }

    /// Lets the unit take links of these kinds alone.
    #[must_use]
    pub fn with_link_kinds(mut self, kinds: impl IntoIterator<Item = LinkKind>) -> Self {
        self.allowed_links = [false; 256];
        kinds.into_iter().for_each(|kind| self.allowed_links[usize::from(kind.0)] = true);
        self
    }

    /// Whether the unit may take links of `kind`.
    pub fn allows_link(&self, kind: LinkKind) -> bool {
        self.allowed_links[usize::from(kind.0)]
    }

    /// The kinds of link that the unit may take, unless it may take all.
    pub fn link_kinds(&self) -> Option<Vec<LinkKind>> {
        let allowed = (0..=u8::MAX).map(LinkKind).filter(|&kind| self.allows_link(kind));
        self.allowed_links.contains(&false).then(|| allowed.collect())
    }

    /// The weight of `terrain`.
    #[inline]
    pub fn weight(&self, terrain: Terrain) -> Weight {
        self.weights[usize::from(terrain.0)]
    }

    /// The side of the square that the unit covers.
    pub fn unit_size(&self) -> u32 {
        self.unit_size
    }

    /// That of a round unit, or else zero.
    pub fn radius(&self) -> Length {
        self.radius
    }

    /// How the weights rise near walls, if they do.
    pub fn inflation(&self) -> Option<Inflation> {
        self.inflation
    }

    /// When the unit may step diagonally.
    pub fn diagonal_rule(&self) -> DiagonalRule {
        self.diagonal_rule
    }

    /// What a straight and a diagonal step cost.
    #[inline]
    pub fn step_costs(&self) -> StepCosts {
        self.step_costs
    }

    /// How many cells away a wall can bear on a cell's weight.
    pub(crate) fn wall_reach(&self) -> u32 {
        let reach = self.inflation.map_or(self.radius, |it| it.radius().max(self.radius));
        reach.whole_cells().min(Map::MAX_SIDE)
    }

    /// Whether it can be compiled for `map`.
    ///
    /// # Errors
    /// If the map has wide weights, and the profile weighs terrains or inflates beyond its scale. Or if it
    /// has hexagons, and the unit covers more than one or is kept away from walls.
    #[doc(hidden)]
    pub fn check(&self, map: &Map) -> Result<(), ModelError> {
        if map.hex_layout().is_some() && (self.unit_size > 1 || self.radius.whole_cells() > 0) {
            return Err(ModelError::NeedsSquares("a unit of more than one cell"));
        } else if map.hex_layout().is_some() && self.inflation.is_some() {
            return Err(ModelError::NeedsSquares("inflation"));
        }
        let Some(range) = map.weight_range() else { return Ok(()) };
        if [Terrain::WALL, Terrain::OPEN].into_iter().any(|it| self.weight(it) != Weight(it.0)) {
            return Err(ModelError::NeedsTerrains("a profile with weights"));
        }
        let holds_inflation =
            || *range.end() >= f64::from(Inflation::GREATEST_WEIGHT) * map.greatest_slowing();
        (self.inflation.is_none() || holds_inflation())
            .then_some(())
            .ok_or(ModelError::InflationRange)
    }
}

impl Map {
    /// What turns the costs of the unit of `profile` into cells times weight, on a map of either kind.
    pub fn scale_for(&self, profile: &Profile) -> CostScale {
        self.scale().unwrap_or(CostScale::of_steps(profile.step_costs()))
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            weights: std::array::from_fn(|kind| Weight(kind as u8)),
            unit_size: 1,
            radius: Length::ZERO,
            inflation: None,
            diagonal_rule: DiagonalRule::default(),
            step_costs: StepCosts::default(),
            allowed_links: [true; 256],
        }
    }
}
