//! A map, compiled for one kind of unit.

mod clearance;
mod compile;
mod costs;
mod footprint;
mod moves;
mod nearest;
mod obstacles;
mod surface;
mod weights;

use std::ops::RangeInclusive;

use crate::floors::Floors;
use crate::links::{LinkArc, Links};
use crate::regions::Regions;
use crate::{
    Cell, DiagonalRule, End, Extent, HexLayout, ModelError, Moves, Node, Point, Profile, StepCosts,
};
use obstacles::{LazyObstacles, Obstacles};
pub use surface::Surface;
use weights::{Histogram, Wide};

/// A map as one kind of unit sees it.
///
/// The footprint, terrain, overlays, the diagonal rule and closed moves are all compiled into its nodes, so
/// searches need not handle them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    extent: Extent,
    hex: Option<HexLayout>,
    profile: Profile,
    /// The profile's, except among hexagons.
    steps: StepCosts,
    nodes: Vec<Node>,
    /// The moves through the sides of each position that are closed to the unit. May be empty.
    closed: Vec<Moves>,
    /// How many of those are not empty.
    n_closed: usize,
    histogram: Histogram,
    weight_range: RangeInclusive<u8>,
    wide: Option<Wide>,
    floors: Floors,
    links: Links,
    regions: Regions,
    history: History,
}

/// What depends on how a layer came to be as it is, and so has no part in equality.
#[derive(Clone, Debug, Default)]
struct History {
    obstacles: LazyObstacles,
    /// Whether the last edit is known to have made no move new or cheaper.
    has_kept_bounds: bool,
}

impl PartialEq for History {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for History {}

impl Layer {
    /// The size of the map.
    #[inline]
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// How the cells lie, if they are hexagons.
    #[inline]
    pub fn hex(&self) -> Option<HexLayout> {
        self.hex
    }

    /// The links that the unit can take.
    #[inline]
    pub fn links(&self) -> &Links {
        &self.links
    }

    /// Those that have `end` at `point`, in the order of their ids.
    #[inline]
    pub fn links_at(&self, end: End, point: Point) -> &[LinkArc] {
        if self.links.touch(self.extent.index(point)) { self.links.at(end, point) } else { &[] }
    }

    /// Whether there are any.
    pub fn has_links(&self) -> bool {
        !self.links.all().is_empty()
    }

    /// Refuses `what`, if there are any.
    ///
    /// # Errors
    /// In that case.
    pub fn check_no_links(&self, what: &'static str) -> Result<(), ModelError> {
        if self.has_links() { Err(ModelError::NeedsNoLinks(what)) } else { Ok(()) }
    }

    pub(crate) fn floors(&self) -> &Floors {
        &self.floors
    }

    /// The profile's, but hexagons have no corners to cut.
    pub(crate) fn diagonal_rule(&self) -> DiagonalRule {
        if self.hex.is_some() { DiagonalRule::Always } else { self.profile.diagonal_rule() }
    }

    /// The unit that the layer was compiled for.
    #[inline]
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The node of every cell, row by row.
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The node at `point`.
    #[inline]
    pub fn node(&self, point: Point) -> Node {
        self.nodes[self.extent.index(point)]
    }

    /// Whether the unit can stand at `point`.
    #[inline]
    pub fn fits(&self, point: Point) -> bool {
        self.node(point).weight != 0
    }

    /// The point of `cell`, if that is on the map and the unit can stand there.
    #[inline]
    pub fn standing(&self, cell: Cell) -> Option<Point> {
        self.extent.point(cell).filter(|&point| self.fits(point))
    }

    /// The number of cells where the unit fits.
    pub fn n_open_cells(&self) -> usize {
        self.extent.area() - self.histogram.n_walls()
    }

    /// About how many cells lie just past a corner, from a sample.
    pub fn n_corners(&self) -> usize {
        self.obstacles().n_corners
    }

    /// A low guess at the number of obstacles that a unit can go round, from the same sample.
    pub fn n_islands(&self) -> usize {
        self.obstacles().n_islands
    }

    fn obstacles(&self) -> Obstacles {
        self.history.obstacles.get(self.extent, &self.nodes)
    }

    pub(crate) fn has_kept_bounds(&self) -> bool {
        self.history.has_kept_bounds
    }

    /// Whether any move is closed to the unit.
    pub fn has_closed_moves(&self) -> bool {
        self.n_closed > 0
    }

    /// False if the unit surely cannot walk between two cells where it fits. With one-way moves it is true.
    #[inline]
    pub fn may_walk(&self, start: Point, goal: Point) -> bool {
        self.has_closed_moves() || self.regions.of(start) == self.regions.of(goal)
    }

    /// For each cell, the number of its component within its tile, or `u16::MAX` where the unit does not fit.
    pub fn component_labels(&self) -> &[u16] {
        self.regions.component_labels()
    }

    /// For each tile where its components begin, and then a number for each that is equal for those
    /// which are connected. `None` if one-way moves make that depend on the direction.
    pub fn region_table(&self) -> Option<Vec<u32>> {
        self.regions.table()
    }

    pub(crate) fn regions(&self) -> &Regions {
        &self.regions
    }
}
