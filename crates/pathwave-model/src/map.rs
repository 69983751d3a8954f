use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use crate::floors::Floors;
use crate::wide::WideWeights;
use crate::{
    Cell, Charge, CostScale, Direction, Extent, HexLayout, Link, LinkId, ModelError, Moves, Point,
    Rect, Side, WeightOptions, WideWeight, limits,
};

/// In percent.
pub(crate) const FULL_SPEED: u8 = 100;

/// The kind of ground in a cell. A [`Profile`](crate::Profile) says what each kind costs a unit.
///
/// Under the default profile the number is the weight, and 0 is a wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Terrain(pub u8);

impl Terrain {
    /// Blocked under the default profile.
    pub const WALL: Self = Self(0);
    /// Of weight 1 under the default profile.
    pub const OPEN: Self = Self(1);

    /// The terrain that has `weight` under the default profile, if any does. NaN and infinity are walls.
    #[doc(hidden)]
    pub fn of_weight(weight: f64) -> Option<Self> {
        let is_wall = weight.is_nan() || weight == f64::INFINITY;
        if is_wall {
            Some(Self::WALL)
        } else {
            Some(Self(weight as u8)).filter(|it| f64::from(it.0) == weight)
        }
    }
}

impl From<u8> for Terrain {
    fn from(kind: u8) -> Self {
        Self(kind)
    }
}

/// What an edit puts on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ground {
    pub terrain: Terrain,
    /// Unused on a map of terrains.
    pub weight: WideWeight,
}

impl From<WideWeight> for Ground {
    fn from(weight: WideWeight) -> Self {
        Self { terrain: Terrain(u8::from(weight != WideWeight::WALL)), weight }
    }
}

/// A grid of terrain or of [wide weights](Self::from_weights), with the moves that are closed on it, and its
/// [links](Link).
#[derive(Clone)]
pub struct Map {
    extent: Extent,
    terrain: Vec<Terrain>,
    /// The closed moves out of each cell. Empty until the first is closed.
    closed: Vec<Moves>,
    /// The percent of full speed that each cell allows. Empty until the first is limited.
    speed_limits: Vec<u8>,
    wide: Option<WideWeights>,
    hex: Option<HexLayout>,
    pub(crate) links: BTreeMap<LinkId, Link>,
    pub(crate) floors: Floors,
}

impl Map {
    /// The most cells along one side, 2¹⁴.
    pub const MAX_SIDE: u32 = limits::MAX_MAP_SIDE;
    /// The most cells in all, 2²⁶.
    pub const MAX_CELLS: usize = limits::MAX_MAP_CELLS;

    /// A map from the terrain of each cell, row by row from the top.
    ///
    /// # Errors
    /// If the size is beyond the limits, or `terrain` does not have `width` × `height` entries.
    pub fn new<T>(width: u32, height: u32, terrain: &[T]) -> Result<Self, ModelError>
    where
        T: Copy + Into<Terrain>,
    {
        let extent = Extent::checked(width, height)?;
        if terrain.len() != extent.area() {
            return Err(ModelError::TerrainCount { expected: extent.area(), given: terrain.len() });
        }
        let terrain = terrain.iter().map(|&kind| kind.into()).collect();
        Ok(Self::of(extent, terrain, None))
    }

    /// A map whose terrain is `terrain_at` of each cell, called row by row from the top.
    ///
    /// # Errors
    /// If the size is beyond the limits.
    pub fn from_fn(
        width: u32,
        height: u32,
        terrain_at: impl FnMut(Cell) -> Terrain,
    ) -> Result<Self, ModelError> {
        let extent = Extent::checked(width, height)?;
        let mut terrain = Vec::with_capacity(extent.area());
        terrain.extend(extent.rect().points().map(Point::cell).map(terrain_at));
        Ok(Self::of(extent, terrain, None))
    }

    /// A map of *wide weights*, row by row from the top: `f32`, `f64`, `u16`, `u32` and the like.
    /// Zero, NaN and infinity are walls.
    ///
    /// The cost of each move is rounded to the map's [scale](Self::scale), which turns the cost of a
    /// path back into cells times weight. Its terrains are [`Terrain::WALL`] and [`Terrain::OPEN`].
    ///
    /// ```
    /// # use pathwave_model::{Cost, Map};
    /// let map = Map::from_weights(3, 1, &[0.25, f32::NAN, 1000.0])?;
    /// assert_eq!([map.weight((0, 0)), map.weight((1, 0))], [Some(0.25), None]);
    /// assert!(map.rounding_error() < 0.001);
    /// # Ok::<(), pathwave_model::ModelError>(())
    /// ```
    ///
    /// # Errors
    /// As for [`new`](Self::new), or if a weight is negative.
    pub fn from_weights<T>(width: u32, height: u32, weights: &[T]) -> Result<Self, ModelError>
    where
        T: Copy + Into<f64>,
    {
        Self::from_weights_with(width, height, weights, WeightOptions::default())
    }

    /// The same, with a value for missing data, a scale of your own or another [`Charge`].
    ///
    /// # Errors
    /// As for [`from_weights`](Self::from_weights), or if a weight is too great for the scale given.
    pub fn from_weights_with<T: Copy + Into<f64>>(
        width: u32,
        height: u32,
        weights: &[T],
        options: WeightOptions,
    ) -> Result<Self, ModelError> {
        let extent = Extent::checked(width, height)?;
        if weights.len() != extent.area() {
            return Err(ModelError::TerrainCount { expected: extent.area(), given: weights.len() });
        }
        Ok(Self::of_wide(extent, WideWeights::new(extent, weights, options)?))
    }

    /// Makes the cells hexagons. A step to any of the six neighbours then costs what a straight one does.
    ///
    /// ```
    /// # use pathwave_model::{HexLayout, Map};
    /// let map = Map::new(2, 2, &[1, 1, 1, 1])?.with_hexagons(HexLayout::OddR);
    /// assert_eq!(map.neighbours((0, 1)).count(), 6);
    /// # Ok::<(), pathwave_model::ModelError>(())
    /// ```
    #[must_use]
    pub fn with_hexagons(mut self, layout: HexLayout) -> Self {
        if self.hex.replace(layout) != Some(layout) {
            self.closed.iter_mut().for_each(|it| *it = *it & Moves::STRAIGHT);
        }
        self
    }

    /// How its cells lie, if they are hexagons.
    pub fn hex_layout(&self) -> Option<HexLayout> {
        self.hex
    }

    /// The four or the six cells that share a side with `cell`. Some may be off the map.
    pub fn neighbours<C: Into<Cell>>(&self, cell: C) -> impl Iterator<Item = Cell> + use<C> {
        let cell = cell.into();
        self.sides(cell).iter().map(move |direction| cell.step(direction))
    }

    /// Checks a size before anything is allocated for it.
    ///
    /// # Errors
    /// If it is beyond the limits.
    #[doc(hidden)]
    pub fn check_size(width: u32, height: u32) -> Result<(), ModelError> {
        Extent::checked(width, height).map(drop)
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.extent.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.extent.height
    }

    /// The terrain of `cell`, or `None` off the map.
    pub fn terrain(&self, cell: impl Into<Cell>) -> Option<Terrain> {
        self.extent.point(cell.into()).map(|point| self.terrain_at(point))
    }

    /// The wide weight of `cell`, to 16 significant bits. `None` for a wall, off the map, and on a
    /// map of terrains.
    pub fn weight(&self, cell: impl Into<Cell>) -> Option<f64> {
        let (wide, point) = (self.wide()?, self.extent.point(cell.into())?);
        let weight = wide.each[self.extent.index(point)];
        (weight != WideWeight::WALL).then(|| wide.scale.decode(weight))
    }

    /// The scale of a map of wide weights. No edit changes it. Save it with the weights, and a map
    /// that is made from both gives the same answers.
    pub fn scale(&self) -> Option<CostScale> {
        self.wide().map(|it| it.scale)
    }

    /// Which weight a step is charged.
    pub fn charge(&self) -> Charge {
        self.wide().map_or(Charge::Entered, |it| it.charge)
    }

    /// The weights that an edit may set, on a map of wide weights.
    pub fn weight_range(&self) -> Option<RangeInclusive<f64>> {
        self.wide().map(WideWeights::range)
    }

    /// The most by which rounding changes the cost of a path, as a share of it, now or after any edit.
    /// The path found costs at most about twice that share more than the cheapest.
    ///
    /// It is 0 on a map of terrains. With a derived scale it is under 0.001, unless paths cost over 8
    /// million times the least weight, or one cell has over 4 million times that.
    pub fn rounding_error(&self) -> f64 {
        self.wide().map_or(0.0, |it| it.scale.rounding_error(*it.range().start()))
    }

    /// The percent of its full speed at which a unit may enter `cell`.
    pub fn speed_limit(&self, cell: impl Into<Cell>) -> u8 {
        self.extent.point(cell.into()).map_or(FULL_SPEED, |point| self.speed_limit_at(point))
    }

    /// Lets a unit enter `cell` at `percent` of its full speed. The cell's weight, after any
    /// [inflation](crate::Inflation), is divided by that share.
    ///
    /// # Errors
    /// If `cell` is off the map, the map has terrains, or `percent` is not 1 to 100.
    pub fn set_speed_limit(
        &mut self,
        cell: impl Into<Cell>,
        percent: u8,
    ) -> Result<(), ModelError> {
        let index = self.extent.index(self.extent.locate(cell.into())?);
        if self.wide.is_none() || !(1..=FULL_SPEED).contains(&percent) {
            return Err(ModelError::SpeedLimit);
        }
        self.speed_limits.resize(self.extent.area(), FULL_SPEED);
        self.speed_limits[index] = percent;
        Ok(())
    }

    /// Whether the move out of `cell` through `side` has been closed.
    pub fn is_closed(&self, cell: impl Into<Cell>, side: Side) -> bool {
        let point = self.extent.point(cell.into());
        point.is_some_and(|point| self.closed_at(point).contains(side.into()))
    }

    /// Whether the move from `cell` to one of its [neighbours](Self::neighbours) has been closed.
    pub fn is_closed_to(&self, cell: impl Into<Cell>, neighbour: impl Into<Cell>) -> bool {
        let named = self.move_between(cell.into(), neighbour.into());
        named.is_ok_and(|(point, direction)| self.closed_at(point).contains(direction))
    }

    /// Changes the terrain of `cell`.
    ///
    /// # Errors
    /// If `cell` is off the map, or the map has wide weights and `to` is not [`Terrain::WALL`].
    pub fn set_terrain(&mut self, cell: impl Into<Cell>, to: Terrain) -> Result<(), ModelError> {
        self.fill(Rect::at(self.extent.locate(cell.into())?), self.ground_of_terrain(to)?);
        Ok(())
    }

    /// Changes the wide weight of `cell`. Zero, NaN and infinity make it a wall.
    ///
    /// # Errors
    /// If `cell` is off the map, the map has terrains, or the weight is outside its
    /// [range](Self::weight_range).
    pub fn set_weight(&mut self, cell: impl Into<Cell>, to: f64) -> Result<(), ModelError> {
        let cell = cell.into();
        self.fill(Rect::at(self.extent.locate(cell)?), self.ground_of_weight(cell, to)?);
        Ok(())
    }

    /// Closes the move out of `cell` through `side`, and leaves the move back as it is.
    ///
    /// Among squares, a diagonal is closed if any leg of its two L-shaped paths is.
    ///
    /// # Errors
    /// If `cell` is off the map.
    pub fn close_move(&mut self, cell: impl Into<Cell>, side: Side) -> Result<(), ModelError> {
        self.close(self.extent.locate(cell.into())?, side.into());
        Ok(())
    }

    /// Opens the move out of `cell` through `side` again.
    ///
    /// # Errors
    /// If `cell` is off the map.
    pub fn open_move(&mut self, cell: impl Into<Cell>, side: Side) -> Result<(), ModelError> {
        self.open(self.extent.locate(cell.into())?, side.into());
        Ok(())
    }

    /// Closes the move from `cell` to one of its [neighbours](Self::neighbours), and leaves the move back as
    /// it is. Unlike a [`Side`], this can name all six moves of a hexagon.
    ///
    /// # Errors
    /// If `cell` is off the map, or the two share no side.
    pub fn close_move_to(
        &mut self,
        cell: impl Into<Cell>,
        neighbour: impl Into<Cell>,
    ) -> Result<(), ModelError> {
        let (point, direction) = self.move_between(cell.into(), neighbour.into())?;
        self.close(point, direction);
        Ok(())
    }

    /// Opens that move again.
    ///
    /// # Errors
    /// As for [`close_move_to`](Self::close_move_to).
    pub fn open_move_to(
        &mut self,
        cell: impl Into<Cell>,
        neighbour: impl Into<Cell>,
    ) -> Result<(), ModelError> {
        let (point, direction) = self.move_between(cell.into(), neighbour.into())?;
        self.open(point, direction);
        Ok(())
    }

    /// Closes `side` of `cell` both ways. A large unit cannot stand across such a wall.
    ///
    /// # Errors
    /// If `cell` is off the map.
    pub fn add_thin_wall(&mut self, cell: impl Into<Cell>, side: Side) -> Result<(), ModelError> {
        let (point, direction) = (self.extent.locate(cell.into())?, side.into());
        self.close(point, direction);
        if let Some(beyond) = self.extent.neighbour(point, direction) {
            self.close(beyond, direction.opposite());
        }
        Ok(())
    }

    /// Without closed moves, speed limits or links.
    pub(crate) fn of(extent: Extent, terrain: Vec<Terrain>, wide: Option<WideWeights>) -> Self {
        let (closed, speed_limits, links) = Default::default();
        let floors = Floors::one(extent);
        Self { extent, terrain, closed, speed_limits, wide, hex: None, links, floors }
    }

    /// The cells of each of `parts` in its rectangle of a map of walls. They have one shape and one charge.
    pub(crate) fn side_by_side(
        extent: Extent,
        parts: &[(&Self, Rect)],
    ) -> Result<Self, ModelError> {
        let cells = || {
            parts.iter().flat_map(|&(part, rect)| {
                let places = rect.points().zip(part.extent.rect().points());
                places.map(move |(to, from)| (part, from, extent.index(to)))
            })
        };
        let (first, wide) = (
            parts[0].0,
            Vec::from_iter(parts.iter().filter_map(|&(part, rect)| Some((part.wide()?, rect)))),
        );
        let mut map = if wide.is_empty() {
            let mut terrain = vec![Terrain::WALL; extent.area()];
            cells().for_each(|(part, from, ix)| terrain[ix] = part.terrain_at(from));
            Self::of(extent, terrain, None)
        } else if wide.len() == parts.len()
            && let Some(weights) = WideWeights::side_by_side(extent, &wide)
        {
            Self::of_wide(extent, weights)
        } else {
            let mut weights = vec![0.0; extent.area()];
            for (part, from, ix) in cells() {
                weights[ix] = part.weight(from.cell()).unwrap_or(part.terrain_at(from).0.into());
            }
            let options = WeightOptions::default().charge(first.charge()).headroom(true);
            Self::of_wide(extent, WideWeights::new(extent, &weights, options)?)
        };
        map.hex = first.hex;
        if parts.iter().any(|(part, _)| part.may_have_closed_moves()) {
            map.closed.resize(extent.area(), Moves::NONE);
            cells().for_each(|(part, from, ix)| map.closed[ix] = part.closed_at(from));
        }
        if parts.iter().any(|(part, _)| part.may_have_speed_limits()) {
            map.speed_limits.resize(extent.area(), FULL_SPEED);
            cells().for_each(|(part, from, ix)| map.speed_limits[ix] = part.speed_limit_at(from));
        }
        Ok(map)
    }

    pub(crate) fn of_wide(extent: Extent, wide: WideWeights) -> Self {
        Self::of(extent, wide.each.iter().map(|&it| Ground::from(it).terrain).collect(), Some(wide))
    }

    pub(crate) fn with_all_moves_open(&self) -> Self {
        Self { closed: Vec::new(), ..self.clone() }
    }

    /// The most by which a speed limit multiplies a weight.
    pub(crate) fn greatest_slowing(&self) -> f64 {
        f64::from(FULL_SPEED) / f64::from(*self.speed_limits.iter().min().unwrap_or(&FULL_SPEED))
    }

    pub(crate) fn may_have_speed_limits(&self) -> bool {
        !self.speed_limits.is_empty()
    }

    #[inline]
    pub(crate) fn speed_limit_at(&self, point: Point) -> u8 {
        self.speed_limits.get(self.extent.index(point)).copied().unwrap_or(FULL_SPEED)
    }

    pub(crate) fn extent(&self) -> Extent {
        self.extent
    }

    #[inline]
    pub(crate) fn terrain_at(&self, point: Point) -> Terrain {
        self.terrain[self.extent.index(point)]
    }

    pub(crate) fn wide(&self) -> Option<&WideWeights> {
        self.wide.as_ref()
    }

    pub(crate) fn ground_of_terrain(&self, terrain: Terrain) -> Result<Ground, ModelError> {
        if self.wide.is_some() && terrain != Terrain::WALL {
            return Err(ModelError::NeedsTerrains("an edit to a terrain other than a wall"));
        }
        Ok(Ground { terrain, weight: WideWeight::WALL })
    }

    pub(crate) fn ground_of_weight(&self, cell: Cell, weight: f64) -> Result<Ground, ModelError> {
        self.wide().ok_or(ModelError::NeedsWideWeights)?.encode(cell, weight).map(Ground::from)
    }

    pub(crate) fn fill(&mut self, rect: Rect, ground: Ground) {
        for row in rect.rows().map(|y| self.extent.span(y, rect.columns())) {
            self.terrain[row.clone()].fill(ground.terrain);
            self.wide.iter_mut().for_each(|wide| wide.each[row.clone()].fill(ground.weight));
        }
    }

    pub(crate) fn may_have_closed_moves(&self) -> bool {
        !self.closed.is_empty()
    }

    #[inline]
    pub(crate) fn closed_at(&self, point: Point) -> Moves {
        self.closed.get(self.extent.index(point)).copied().unwrap_or_default()
    }

    /// The moves out of `cell` that can be closed.
    pub(crate) fn sides(&self, cell: Cell) -> Moves {
        self.hex.map_or(Moves::STRAIGHT, |layout| layout.moves(cell))
    }

    pub(crate) fn move_between(
        &self,
        cell: Cell,
        neighbour: Cell,
    ) -> Result<(Point, Direction), ModelError> {
        let point = self.extent.locate(cell)?;
        let direction = self.sides(cell).iter().find(|&it| cell.step(it) == neighbour);
        Ok((point, direction.ok_or(ModelError::NotNeighbours(cell, neighbour))?))
    }

    fn open(&mut self, point: Point, direction: Direction) {
        if let Some(closed) = self.closed.get_mut(self.extent.index(point)) {
            *closed = *closed & !Moves::only(direction);
        }
    }

    pub(crate) fn close(&mut self, point: Point, direction: Direction) {
        self.closed.resize(self.extent.area(), Moves::NONE);
        let closed = &mut self.closed[self.extent.index(point)];
        *closed = *closed | Moves::only(direction);
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        let rules = |map: &Self, point| (map.closed_at(point), map.speed_limit_at(point));
        (self.extent, self.hex, &self.terrain, &self.wide)
            == (other.extent, other.hex, &other.terrain, &other.wide)
            && (&self.links, &self.floors) == (&other.links, &other.floors)
            && self.extent.rect().points().all(|point| rules(self, point) == rules(other, point))
    }
}

impl Eq for Map {}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Map({} x {})", self.width(), self.height())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_beyond_the_limits_are_refused_before_any_cell_is_made() {
        for (width, height) in [(0, 5), (5, 0), (16_385, 1), (8193, 8192), (u32::MAX, u32::MAX)] {
            let map = Map::from_fn(width, height, |_| unreachable!());
            assert_eq!(map, Err(ModelError::MapSize { width, height }));
        }
    }

    #[test]
    fn the_terrain_must_fill_the_map() {
        let refusal = ModelError::TerrainCount { expected: 4, given: 3 };
        assert_eq!(Map::new(2, 2, &[1, 1, 1]), Err(refusal));
    }

    #[test]
    fn a_thin_wall_closes_both_moves_and_each_opens_alone() -> Result<(), ModelError> {
        let plain = Map::new(2, 1, &[1, 1])?;
        let mut map = plain.clone();
        map.add_thin_wall((0, 0), Side::East)?;
        assert!(map.is_closed((0, 0), Side::East) && map.is_closed((1, 0), Side::West));
        map.open_move((0, 0), Side::East)?;
        assert!(!map.is_closed((0, 0), Side::East) && map.is_closed((1, 0), Side::West));
        map.open_move((1, 0), Side::West)?;
        assert_eq!(map, plain);
        assert!(matches!(map.close_move((2, 0), Side::West), Err(ModelError::OffMap { .. })));
        Ok(())
    }
}
