use std::ops::Range;

use crate::{Cell, Direction, ModelError, Point, limits};

/// The most cells that [`Rect::coalesce`] covers for each that it must.
const MAX_OVERDRAW: u64 = 4;

/// The size of a grid whose cells are stored row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Extent {
    /// The size of a map, unless that is beyond the limits.
    pub(crate) fn checked(width: u32, height: u32) -> Result<Self, ModelError> {
        let (extent, sides) = (Self { width, height }, 1..=limits::MAX_MAP_SIDE);
        let fits = sides.contains(&width)
            && sides.contains(&height)
            && extent.area() <= limits::MAX_MAP_CELLS;
        fits.then_some(extent).ok_or(ModelError::MapSize { width, height })
    }

    /// A few thousand cells from all over, for estimates.
    pub fn sample(self) -> impl ExactSizeIterator<Item = Point> + Clone {
        // A prime stride repeats no cell, and keeps out of step with a map's own patterns.
        const STRIDE: u64 = 2_654_435_761;
        (0..self.area().min(1 << 12)).map(move |nth| {
            let ix = (nth as u64 * STRIDE % self.area() as u64) as u32;
            Point::new(ix % self.width, ix / self.width)
        })
    }

    /// The number of cells.
    #[inline]
    pub const fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// `cell` as a point, if it is on the grid.
    #[inline]
    pub fn point(self, cell: Cell) -> Option<Point> {
        // A negative coordinate wraps to one that is far too large.
        let (x, y) = (cell.x as u32, cell.y as u32);
        (x < self.width && y < self.height).then(|| Point::new(x, y))
    }

    /// `cell` as a point.
    ///
    /// # Errors
    /// If it is off the grid.
    pub fn locate(self, cell: Cell) -> Result<Point, ModelError> {
        self.point(cell).ok_or(ModelError::OffMap { cell, width: self.width, height: self.height })
    }

    /// The neighbour of `point` in `direction`, if it is on the grid.
    #[inline]
    pub fn neighbour(self, point: Point, direction: Direction) -> Option<Point> {
        let (Cell { x, y }, (dx, dy)) = (point.cell(), direction.offset());
        self.point(Cell::new(x + dx, y + dy))
    }

    /// Where `point` is stored.
    #[inline]
    pub const fn index(self, point: Point) -> usize {
        point.y() as usize * self.width as usize + point.x() as usize
    }

    /// What a step in `direction` adds to an index.
    #[inline]
    pub const fn index_offset(self, direction: Direction) -> isize {
        let (dx, dy) = direction.offset();
        dy as isize * self.width as isize + dx as isize
    }

    /// Where `columns` of row `y` are stored.
    #[inline]
    pub const fn span(self, y: u32, columns: Range<u32>) -> Range<usize> {
        let row_ix = y as usize * self.width as usize;
        row_ix + columns.start as usize..row_ix + columns.end as usize
    }

    /// The whole grid.
    pub const fn rect(self) -> Rect {
        Rect { left: 0, top: 0, right: self.width, bottom: self.height }
    }

    /// The grid of the square tiles that cover this one.
    #[inline]
    pub const fn in_tiles(self, tile_side: u32) -> Self {
        Self { width: self.width.div_ceil(tile_side), height: self.height.div_ceil(tile_side) }
    }

    /// The cells of `tile`, which are fewer along a ragged edge.
    pub fn tile_rect(self, tile: Point, tile_side: u32) -> Rect {
        let (left, top) = (tile.x() * tile_side, tile.y() * tile_side);
        let right = self.width.min(left + tile_side);
        Rect { left, top, right, bottom: self.height.min(top + tile_side) }
    }
}

/// A rectangle of cells. `right` and `bottom` are the first column and row outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the four edges")]
pub struct Rect {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

impl Rect {
    /// The rectangle of one cell.
    pub const fn at(point: Point) -> Self {
        Self { left: point.x(), top: point.y(), right: point.x() + 1, bottom: point.y() + 1 }
    }

    /// The `x` of each column.
    pub const fn columns(self) -> Range<u32> {
        self.left..self.right
    }

    /// The `y` of each row.
    pub const fn rows(self) -> Range<u32> {
        self.top..self.bottom
    }

    /// Each point, in reading order.
    pub fn points(self) -> impl Iterator<Item = Point> {
        self.rows().flat_map(move |y| self.columns().map(move |x| Point::new(x, y)))
    }

    /// Whether `point` lies inside.
    #[inline]
    pub fn contains(self, point: Point) -> bool {
        self.columns().contains(&point.x()) && self.rows().contains(&point.y())
    }

    /// The least rectangle that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// The number of cells.
    pub fn area(self) -> u64 {
        self.columns().len() as u64 * self.rows().len() as u64
    }

    /// Rectangles that cover `rects`, and together have at most four times the area of their union.
    ///
    /// Empty ones are dropped. Up to four others stay as they are, and so do more if all lie far apart.
    pub fn coalesce(rects: impl IntoIterator<Item = Rect>) -> Vec<Rect> {
        let rects: Vec<_> = rects.into_iter().filter(|rect| rect.area() > 0).collect();
        if rects.len() as u64 <= MAX_OVERDRAW {
            return rects;
        }
        let mut cover = Vec::with_capacity(rects.len());
        add_cover(&rects, &mut cover);
        cover
    }

    /// The cells that are in both, if there are any.
    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right.min(other.right), self.bottom.min(other.bottom));
        (left < right && top < bottom).then_some(Self { left, top, right, bottom })
    }

    /// The two halves of a cut across the longer side.
    pub(crate) fn halves(self) -> [Self; 2] {
        let (x, y) = (self.left.midpoint(self.right), self.top.midpoint(self.bottom));
        if self.columns().len() > self.rows().len() {
            [Self { right: x, ..self }, Self { left: x, ..self }]
        } else {
            [Self { bottom: y, ..self }, Self { top: y, ..self }]
        }
    }

    /// This rectangle with a margin all round, cut to `within`.
    pub fn grown(self, margin: u32, within: Extent) -> Self {
        Self {
            left: self.left.saturating_sub(margin),
            top: self.top.saturating_sub(margin),
            right: self.right.saturating_add(margin).min(within.width),
            bottom: self.bottom.saturating_add(margin).min(within.height),
        }
    }

    /// The square tiles that this rectangle touches.
    pub const fn in_tiles(self, tile_side: u32) -> Self {
        Self {
            left: self.left / tile_side,
            top: self.top / tile_side,
            right: self.right.div_ceil(tile_side),
            bottom: self.bottom.div_ceil(tile_side),
        }
    }
}

/// Appends a cover of `rects` to `cover`, by halving their hull as a k-d tree does.
///
/// Returns a lower bound on the area of their union. The cover has at most [`MAX_OVERDRAW`] times that.
fn add_cover(rects: &[Rect], cover: &mut Vec<Rect>) -> u64 {
    let Some(hull) = rects.iter().copied().reduce(Rect::hull) else { return 0 };
    let (first, areas) = (cover.len(), rects.iter().map(|rect| rect.area()));
    let mut least_area = areas.clone().fold(0, u64::max);
    if 2 * least_area < hull.area() {
        let in_half = |half| Vec::from_iter(rects.iter().filter_map(|it| it.intersection(half)));
        let by_halves = hull.halves().map(|half| add_cover(&in_half(half), cover));
        least_area = least_area.max(by_halves.iter().sum());
    }
    if hull.area() <= MAX_OVERDRAW * least_area {
        cover.truncate(first);
        cover.push(hull);
    } else if rects.len() <= cover.len() - first && areas.sum::<u64>() <= MAX_OVERDRAW * least_area
    {
        cover.truncate(first);
        cover.extend(rects);
    }
    least_area
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::testing::Dice;

    #[test]
    fn coalescing_covers_the_union_with_little_to_spare() {
        let dice = &mut Dice(5);
        let cells = |rects: &[Rect]| BTreeSet::from_iter(rects.iter().flat_map(|it| it.points()));
        for _ in 0..300 {
            let (side, max_side) = (1 + dice.below(200), 1 + dice.below(30));
            let rects: Vec<_> = (0..dice.below(60)).map(|_| dice.rect(side, max_side)).collect();
            let (union, cover) = (cells(&rects), Rect::coalesce(rects.repeat(3)));
            assert!(union.is_subset(&cells(&cover)));
            assert!(cover.iter().map(|it| it.area()).sum::<u64>() <= 4 * union.len() as u64);
        }
    }

    #[test]
    fn rectangles_that_lie_far_apart_stay_as_they_are() {
        let square = |at| Rect { left: at, top: at, right: at + 8, bottom: at + 8 };
        let rects: Vec<_> = (0..9).map(|nth| square(100 * nth)).collect();
        assert_eq!(Rect::coalesce(rects.clone()), rects);
    }
}
