use super::layout::{Floor, Floors, NOWHERE};
use crate::{Cell, Link, Map, ModelError, Point, Rect};

impl Map {
    /// One map that has each of `floors`: those of a building, or a world and its dungeons. Links join them.
    ///
    /// The floors lie side by side, and the first keeps its cells. [`cell_on`](Self::cell_on) gives those of the
    /// others, for requests, edits and links. No step, snap, goal radius or inflation crosses the edge of a floor.
    /// Links that the floors have are kept, and are numbered again in order.
    ///
    /// If any has wide weights, the map has, and a terrain's number becomes its weight. Unless all have one scale,
    /// a new one is derived, with [headroom](crate::WeightOptions::headroom).
    ///
    /// ```
    /// # use pathwave_model::{Cell, Link, Map};
    /// let (hall, attic) = (Map::new(3, 2, &[1; 6])?, Map::new(2, 1, &[1; 2])?);
    /// let mut house = Map::from_floors([&hall, &attic])?;
    /// let hatch = house.cell_on(1, (1, 0));
    /// house.add_link(Link::new(house.cell_on(0, (2, 1)), hatch, 4.0)?)?;
    /// assert_eq!(house.floor_of(hatch), Some((1, Cell::new(1, 0))));
    /// # Ok::<(), pathwave_model::ModelError>(())
    /// ```
    ///
    /// # Errors
    /// If there is no floor, they are too large together, or one has floors itself. Also unless all have the same
    /// shape of cells, and the same [`Charge`](crate::Charge).
    pub fn from_floors<'a>(floors: impl IntoIterator<Item = &'a Self>) -> Result<Self, ModelError> {
        let floors = Vec::from_iter(floors);
        let (layout, extent) =
            Floors::arrange(&Vec::from_iter(floors.iter().map(|it| it.extent())))?;
        let first = floors[0];
        for (floor_ix, floor) in floors.iter().enumerate() {
            let faults = [
                (floor.n_floors() > 1, "has floors of its own"),
                (
                    floor.hex_layout() != first.hex_layout(),
                    "has cells of another shape than floor 0",
                ),
                (floor.charge() != first.charge(), "charges a step otherwise than floor 0"),
            ];
            if let Some((_, fault)) = faults.into_iter().find(|&(applies, _)| applies) {
                return Err(ModelError::Floor { floor: floor_ix, fault });
            }
        }
        let parts = Vec::from_iter(floors.iter().copied().zip(layout.rects().iter().copied()));
        let mut map = Self::side_by_side(extent, &parts)?;
        map.floors = layout;
        for (floor_ix, floor) in floors.into_iter().enumerate() {
            for (_, link) in floor.links() {
                let [from, to] = [link.from(), link.to()].map(|it| map.cell_on(floor_ix, it));
                map.add_link(Link::new(from, to, link.cost())?.with_kind(link.kind()))?;
            }
        }
        Ok(map)
    }

    /// The number of floors: 1, unless it was [made from several](Self::from_floors).
    pub fn n_floors(&self) -> usize {
        self.floors.rects().len()
    }

    /// Where the floor of this number lies.
    pub fn floor(&self, floor: usize) -> Option<Floor> {
        let &Rect { left, top, right, bottom } = self.floors.rects().get(floor)?;
        Some(Floor {
            origin: Point::new(left, top).cell(),
            width: right - left,
            height: bottom - top,
        })
    }

    /// Where each floor lies, in order.
    pub fn floors(&self) -> impl Iterator<Item = Floor> {
        (0..self.n_floors()).filter_map(|floor| self.floor(floor))
    }

    /// The cell of the map that is `cell` of `floor`. If there is none, it is one far off the map.
    pub fn cell_on(&self, floor: usize, cell: impl Into<Cell>) -> Cell {
        self.floor(floor).map_or(NOWHERE, |it| it.cell_of(cell))
    }

    /// The floor that `cell` is on, and which of its cells it is. `None` off the map, and between floors.
    pub fn floor_of(&self, cell: impl Into<Cell>) -> Option<(usize, Cell)> {
        let point = self.extent().point(cell.into())?;
        let floor = self.floors.near(point);
        let rect = Some(self.floors.rects()[floor]).filter(|it| it.contains(point))?;
        Some((floor, Point::new(point.x() - rect.left, point.y() - rect.top).cell()))
    }
}
