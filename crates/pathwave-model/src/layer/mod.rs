mod footprint;

use std::ops::RangeInclusive;

use crate::regions::Regions;
use crate::{Cell, DiagonalRule, Direction, Extent, Map, Moves, Point, Profile, Rect};
use footprint::Footprints;

/// All that a search needs to know of a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Node {
    /// The neighbours from which the unit can step in. Searches run backwards, along these.
    pub entries: Moves,
    /// The unit's weight here, or 0 where it does not fit.
    pub weight: u8,
}

/// A map as one kind of unit sees it.
///
/// Unit size, terrain, the diagonal rule and closed moves all end here, so that no search knows
/// of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    extent: Extent,
    profile: Profile,
    nodes: Vec<Node>,
    /// The straight moves out of each position that are closed to the unit. May be empty.
    closed: Vec<Moves>,
    /// How many cells have each weight.
    census: [u32; 256],
    weight_range: RangeInclusive<u8>,
    regions: Regions,
}

impl Layer {
    /// Compiles `map` for the unit that `profile` describes.
    pub fn new(map: &Map, profile: Profile) -> Self {
        let extent = map.extent();
        let mut layer = Self {
            extent,
            profile,
            nodes: vec![Node::default(); extent.area()],
            closed: Vec::new(),
            census: std::array::from_fn(
                |weight| if weight == 0 { extent.area() as u32 } else { 0 },
            ),
            weight_range: 1..=1,
            regions: Regions::new(extent),
        };
        layer.refresh(map, &[extent.rect()]);
        layer
    }

    /// Catches up with `map`, which has changed only inside `edited`.
    ///
    /// Returns the rectangles in which nodes may have changed.
    pub fn refresh(&mut self, map: &Map, edited: &[Rect]) -> Vec<Rect> {
        let unit_reach = self.profile.unit_size() / 2;
        for rect in edited {
            self.place_unit(map, rect.grown(unit_reach, self.extent));
        }
        let changed: Vec<_> =
            edited.iter().map(|rect| rect.grown(unit_reach + 1, self.extent)).collect();
        for &rect in &changed {
            self.connect(rect);
        }
        let mut present = (1..=u8::MAX).filter(|&weight| self.census[usize::from(weight)] > 0);
        let least = present.next().unwrap_or(1);
        self.weight_range = least..=present.next_back().unwrap_or(least);
        self.regions.refresh(&self.nodes, self.profile.diagonal_rule(), &changed);
        changed
    }

    /// The size of the map.
    #[inline]
    pub fn extent(&self) -> Extent {
        self.extent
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

    /// The number of cells where the unit fits.
    pub fn n_open_cells(&self) -> usize {
        self.extent.area() - self.census[0] as usize
    }

    /// The least and the greatest weight where the unit fits.
    pub fn weight_range(&self) -> RangeInclusive<u8> {
        self.weight_range.clone()
    }

    /// Whether the unit has one weight wherever it fits.
    pub fn is_uniform(&self) -> bool {
        self.weight_range.start() == self.weight_range.end()
    }

    /// The cost of entering `point` by a step in `direction`, saturating.
    #[inline]
    pub fn cost_into(&self, point: Point, direction: Direction) -> u32 {
        let step_cost = self.profile.step_costs().toward(direction);
        step_cost.saturating_mul(self.node(point).weight.into())
    }

    /// Whether the unit may step from `from` in `direction`. It need not fit at `from`.
    #[inline]
    pub fn allows(&self, from: Point, direction: Direction) -> bool {
        let Some(to) = self.extent.neighbour(from, direction) else { return false };
        if self.fits(from) {
            return self.node(to).entries.contains(direction.opposite());
        }
        self.fits(to)
            && self.open_corners(self.fitting(from)).contains(direction)
            && !self.is_closed(from, direction)
    }

    /// The steps that the unit may take from `from`. It need not fit there.
    pub fn exits(&self, from: Point) -> Moves {
        Moves::ALL.iter().filter(|&direction| self.allows(from, direction)).collect()
    }

    /// The cell nearest to `cell` where the unit fits, and of equally near ones the first in
    /// reading order. `cell` may be off the map.
    pub fn nearest_fit(&self, cell: Cell) -> Option<Cell> {
        let mut nearest = Vec::new();
        self.regions.nearest(&[cell], |_| true, &mut nearest);
        nearest.first().map(|point| point.cell())
    }

    pub(crate) fn regions(&self) -> &Regions {
        &self.regions
    }

    /// Works out the unit's weight and its closed moves at each position in `rect`.
    fn place_unit(&mut self, map: &Map, rect: Rect) {
        let footprints = Footprints::new(map, &self.profile, rect);
        if map.may_have_closed_moves() {
            self.closed.resize(self.extent.area(), Moves::NONE);
        }
        rect.points().for_each(|point| {
            let (index, weight) = (self.extent.index(point), footprints.weight(point));
            let before = std::mem::replace(&mut self.nodes[index].weight, weight);
            self.census[usize::from(before)] -= 1;
            self.census[usize::from(weight)] += 1;
            if let Some(closed) = self.closed.get_mut(index) {
                *closed = footprints.closed(point);
            }
        });
    }

    /// Works out the entries of each node in `rect`.
    fn connect(&mut self, rect: Rect) {
        rect.points().for_each(|point| {
            let entries = if self.fits(point) { self.entries(point) } else { Moves::NONE };
            self.nodes[self.extent.index(point)].entries = entries;
        });
    }

    #[inline]
    fn entries(&self, point: Point) -> Moves {
        // A diagonal passes the same two cells whichever way it is walked.
        let around = self.fitting(point);
        let unblocked = around & self.open_corners(around);
        if self.closed.is_empty() {
            return unblocked;
        }
        unblocked.iter().filter(|&to| !self.is_closed(point.step(to), to.opposite())).collect()
    }

    /// The neighbours of `point` where the unit fits.
    #[inline]
    fn fitting(&self, point: Point) -> Moves {
        let fits =
            |direction| self.extent.neighbour(point, direction).is_some_and(|p| self.fits(p));
        let bit = |eighths| u8::from(fits(Direction::from_eighths(eighths))) << eighths;
        Moves((0..8).map(bit).sum())
    }

    /// The moves that the diagonal rule leaves, given the neighbours where the unit fits.
    #[inline]
    fn open_corners(&self, fitting: Moves) -> Moves {
        let (before, after) = (Moves(fitting.0.rotate_left(1)), Moves(fitting.0.rotate_right(1)));
        Moves::STRAIGHT
            | match self.profile.diagonal_rule() {
                DiagonalRule::BothFree => before & after,
                DiagonalRule::OneFree => before | after,
                DiagonalRule::Always => Moves::ALL,
                DiagonalRule::Never => Moves::NONE,
            }
    }

    /// Whether a step that stays on the map is closed.
    fn is_closed(&self, from: Point, direction: Direction) -> bool {
        if self.closed.is_empty() {
            return false;
        }
        let leg = |from, direction| self.closed[self.extent.index(from)].contains(direction);
        if !direction.is_diagonal() {
            return leg(from, direction);
        }
        let route = |first, second| leg(from, first) || leg(from.step(first), second);
        let (left, right) = (direction.turned(-1), direction.turned(1));
        route(left, right) || route(right, left)
    }
}
