use crate::limits::MAX_MAP_SIDE;
use crate::{Cell, Extent, ModelError, Point, Rect};

/// No snap reaches a map from here.
pub(super) const NOWHERE: Cell = Cell::new(i32::MIN, i32::MIN);

/// Where a floor lies on its map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Floor {
    /// The cell of the map that is the floor's (0, 0).
    pub origin: Cell,
    /// The number of its columns.
    pub width: u32,
    /// The number of its rows.
    pub height: u32,
}

impl Floor {
    /// The cell of the map that is `cell` of this floor. If it has none, that is one far off the map.
    pub fn cell_of(self, cell: impl Into<Cell>) -> Cell {
        let Self { origin, width, height } = self;
        let own = Extent { width, height }.point(cell.into()).map(Point::cell);
        own.map_or(NOWHERE, |Cell { x, y }| Cell::new(origin.x + x, origin.y + y))
    }
}

/// The rectangles of a map's floors, in rows from the top. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Floors(Vec<Rect>);

impl Floors {
    pub fn one(extent: Extent) -> Self {
        Self(vec![extent.rect()])
    }

    /// Lays out floors of `sizes` in a near square. Each begins at an even column and row, as hexagons need.
    pub fn arrange(sizes: &[Extent]) -> Result<(Self, Extent), ModelError> {
        let beyond = |edge: u32| (edge + 1).next_multiple_of(2);
        let area: u64 =
            sizes.iter().map(|it| u64::from(beyond(it.width) * beyond(it.height))).sum();
        let row_width = area.isqrt().min(MAX_MAP_SIDE.into()) as u32;
        let (mut rects, mut left, mut top) = (Vec::new(), 0, 0);
        let mut whole = Extent { width: 0, height: 0 };
        for &Extent { width, height } in sizes {
            if left > 0 && left + width > row_width.max(whole.width) {
                (left, top) = (0, beyond(whole.height));
            }
            let rect = Rect { left, top, right: left + width, bottom: top + height };
            whole = Extent {
                width: whole.width.max(rect.right),
                height: whole.height.max(rect.bottom),
            };
            Extent::checked(whole.width, whole.height)?;
            left = beyond(rect.right);
            rects.push(rect);
        }
        Extent::checked(whole.width, whole.height).map(|whole| (Self(rects), whole))
    }

    pub fn rects(&self) -> &[Rect] {
        &self.0
    }

    /// The number of the floor that has `point`, or else of one beside it.
    pub fn near(&self, point: Point) -> usize {
        let top = self.0[self.0.partition_point(|it| it.top <= point.y()) - 1].top;
        self.0.partition_point(|it| (it.top, it.left) <= (top, point.x())) - 1
    }

    /// The rectangle of that floor.
    pub fn around(&self, point: Point) -> Rect {
        self.0[self.near(point)]
    }
}
