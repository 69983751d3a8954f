use crate::{Cell, Map, ModelError, Rect, Side, Terrain};

/// A change to a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edit {
    cell: Cell,
    change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Change {
    Fill { opposite: Cell, terrain: Terrain },
    Close(Side),
    Open(Side),
    ThinWall(Side),
}

impl Edit {
    /// See [`Map::set_terrain`].
    pub fn set_terrain(cell: impl Into<Cell>, terrain: Terrain) -> Self {
        let cell = cell.into();
        Self::fill(cell, cell, terrain)
    }

    /// Sets the terrain of a rectangle, given by two opposite cells of it.
    pub fn fill(corner: impl Into<Cell>, opposite: impl Into<Cell>, terrain: Terrain) -> Self {
        Self { cell: corner.into(), change: Change::Fill { opposite: opposite.into(), terrain } }
    }

    /// See [`Map::close_move`].
    pub fn close_move(cell: impl Into<Cell>, side: Side) -> Self {
        Self { cell: cell.into(), change: Change::Close(side) }
    }

    /// See [`Map::open_move`].
    pub fn open_move(cell: impl Into<Cell>, side: Side) -> Self {
        Self { cell: cell.into(), change: Change::Open(side) }
    }

    /// See [`Map::add_thin_wall`].
    pub fn add_thin_wall(cell: impl Into<Cell>, side: Side) -> Self {
        Self { cell: cell.into(), change: Change::ThinWall(side) }
    }

    /// The cells that the edit may change.
    fn rect(self, map: &Map) -> Result<Rect, ModelError> {
        let here = Rect::at(map.extent().locate(self.cell)?);
        Ok(match self.change {
            Change::Fill { opposite, .. } => here.hull(Rect::at(map.extent().locate(opposite)?)),
            Change::Close(_) | Change::Open(_) => here,
            Change::ThinWall(_) => here.grown(1, map.extent()),
        })
    }
}

/// Makes `edits` in order, and returns the rectangles that they may have changed.
///
/// # Errors
/// If any edit names a cell off the map. None is then made.
pub fn apply_edits(map: &mut Map, edits: &[Edit]) -> Result<Vec<Rect>, ModelError> {
    let rects = edits.iter().map(|edit| edit.rect(map)).collect::<Result<Vec<_>, _>>()?;
    for (&Edit { cell, change }, rect) in edits.iter().zip(&rects) {
        match change {
            Change::Fill { terrain, .. } => {
                rect.points().try_for_each(|point| map.set_terrain(point.cell(), terrain))
            }
            Change::Close(side) => map.close_move(cell, side),
            Change::Open(side) => map.open_move(cell, side),
            Change::ThinWall(side) => map.add_thin_wall(cell, side),
        }?;
    }
    Ok(rects)
}
