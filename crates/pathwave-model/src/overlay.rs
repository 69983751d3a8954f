//! Weights and walls that lie on top of a map, for one player.

use crate::tiling::TILE_SIDE;
use crate::{Cell, CostScale, Extent, Map, ModelError, Point, Rect};

const BLOCKED: f32 = f32::INFINITY;

/// A change to an overlay: to one cell, or [through](Self::through) a rectangle.
///
/// ```
/// # use pathwave_model::OverlayEdit;
/// let this_tick = [
///     OverlayEdit::clear_all(),
///     OverlayEdit::add((20, 20), 8.0).through((29, 29)), // A tower's range.
///     OverlayEdit::block((4, 7)),                        // Another team's door.
/// ];
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct OverlayEdit {
    corner: Cell,
    opposite: Cell,
    change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Add(f64),
    Block,
    Clear,
    ClearAll,
}

impl OverlayEdit {
    /// Adds `weight` to `cell`, on top of what the overlay adds already.
    ///
    /// On a map of terrains the sum is rounded, and stops at 255. On one of wide weights it stops at
    /// the end of the map's [range](Map::weight_range).
    pub fn add(cell: impl Into<Cell>, weight: f64) -> Self {
        Self::at(cell.into(), Change::Add(weight))
    }

    /// Makes a wall of `cell`.
    pub fn block(cell: impl Into<Cell>) -> Self {
        Self::at(cell.into(), Change::Block)
    }

    /// Leaves `cell` as the map has it.
    pub fn clear(cell: impl Into<Cell>) -> Self {
        Self::at(cell.into(), Change::Clear)
    }

    /// Leaves every cell as the map has it, in time that follows the part which was not.
    pub fn clear_all() -> Self {
        Self::at(Cell::default(), Change::ClearAll)
    }

    /// The same change to the whole rectangle from its cell to `opposite`.
    pub fn through(self, opposite: impl Into<Cell>) -> Self {
        Self { opposite: opposite.into(), ..self }
    }

    fn at(cell: Cell, change: Change) -> Self {
        Self { corner: cell, opposite: cell, change }
    }

    fn rect(self, extent: Extent) -> Result<Rect, ModelError> {
        if matches!(self.change, Change::Add(weight) if !(0.0..).contains(&weight)) {
            return Err(ModelError::Negative("the weight that an overlay adds"));
        }
        Ok(Rect::at(extent.locate(self.corner)?).hull(Rect::at(extent.locate(self.opposite)?)))
    }
}

/// What is added to each cell of a map. It never makes a move cheaper.
#[derive(Clone, Debug)]
pub struct Overlay {
    extent: Extent,
    /// What a weight is multiplied by: the map's scale, if it has one.
    unit: f64,
    added: Vec<f32>,
    /// For each tile, a rectangle that holds its cells which are not clear.
    hulls: Vec<Option<Rect>>,
}

impl Overlay {
    /// A clear one.
    pub fn new(map: &Map) -> Self {
        let (extent, unit) = (map.extent(), map.scale().map_or(1.0, CostScale::get));
        let hulls = vec![None; extent.in_tiles(TILE_SIDE).area()];
        Self { extent, unit, added: vec![0.0; extent.area()], hulls }
    }

    /// Makes `edits` in order, and returns the rectangles that they may have changed.
    ///
    /// # Errors
    /// If any names a cell off the map, or adds a negative weight. None is then made.
    pub fn apply(&mut self, edits: &[OverlayEdit]) -> Result<Vec<Rect>, ModelError> {
        let rects = edits.iter().map(|it| it.rect(self.extent)).collect::<Result<Vec<_>, _>>()?;
        let mut changed = Vec::with_capacity(edits.len());
        for (edit, rect) in edits.iter().zip(rects) {
            match edit.change {
                Change::Add(weight) => {
                    let units = (weight * self.unit) as f32;
                    // No sum of weights makes a wall.
                    self.raise(rect, |old| (old + units).min(f32::MAX).max(old));
                }
                Change::Block => self.raise(rect, |_| BLOCKED),
                Change::Clear => self.fill(rect, |_| 0.0),
                Change::ClearAll => {
                    let used = Vec::from_iter(self.hulls.iter_mut().filter_map(Option::take));
                    used.iter().for_each(|&hull| self.fill(hull, |_| 0.0));
                    changed.extend(used);
                    continue;
                }
            }
            changed.push(rect);
        }
        Ok(changed)
    }

    /// The weight that is added at `point`, times the map's scale. `None` for a wall.
    #[inline]
    pub(crate) fn added_at(&self, point: Point) -> Option<f32> {
        Some(self.added[self.extent.index(point)]).filter(|&added| added != BLOCKED)
    }

    fn raise(&mut self, rect: Rect, new: impl Fn(f32) -> f32) {
        self.fill(rect, new);
        for tile in rect.in_tiles(TILE_SIDE).points() {
            let hull = &mut self.hulls[self.extent.in_tiles(TILE_SIDE).index(tile)];
            let part = rect.intersection(self.extent.tile_rect(tile, TILE_SIDE));
            *hull = hull.iter().copied().chain(part).reduce(Rect::hull);
        }
    }

    fn fill(&mut self, rect: Rect, new: impl Fn(f32) -> f32) {
        for row in rect.rows().map(|y| self.extent.span(y, rect.columns())) {
            self.added[row].iter_mut().for_each(|added| *added = new(*added));
        }
    }
}
