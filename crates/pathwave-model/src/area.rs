//! The cells of a map that lie within a distance of some rectangles.

use crate::hex::{squared_gap, squared_gaps};
use crate::{Cell, Extent, HexLayout, Layer, Length, Point, Rect};

/// Fewer spans than this are merged only at the end.
const FEW_SPANS: usize = 1 << 16;

/// Cells that follow each other in a row. `right` is the first column past them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub y: u32,
    pub left: u32,
    pub right: u32,
}

/// It takes time and memory for its rows, not for its cells.
#[derive(Debug)]
pub(crate) struct Area {
    extent: Extent,
    /// In reading order. None touches the next.
    spans: Vec<Span>,
}

impl Span {
    /// The cells that are within `radius` of a cell of `rect`, on the floor of its top left one. No two spans overlap.
    pub fn around(rect: Rect, radius: Length, layer: &Layer) -> Vec<Self> {
        let floor = layer.floors().around(Point::new(rect.left, rect.top));
        let mut spans = Self::on_any_floor(rect, radius, layer);
        spans.retain_mut(|Self { y, left, right }| {
            (*left, *right) = (floor.left.max(*left), floor.right.min(*right));
            left < right && floor.rows().contains(y)
        });
        spans
    }

    fn on_any_floor(rect: Rect, radius: Length, layer: &Layer) -> Vec<Self> {
        let extent = layer.extent();
        if let Some(layout) = layer.hex() {
            return Self::among_hexagons(rect, radius, extent, layout);
        }
        let row = |y: u32| {
            let dy = y.abs_diff(y.clamp(rect.top, rect.bottom - 1));
            let dx = (radius.squared() - u64::from(dy).pow(2)).isqrt() as u32;
            let Rect { left, right, .. } = rect.grown(dx, extent);
            Self { y, left, right }
        };
        rect.grown(radius.whole_cells(), extent).rows().map(row).collect()
    }

    /// Each row has a middle that is surely within, and a few cells at each end that must be tried.
    fn among_hexagons(rect: Rect, radius: Length, extent: Extent, layout: HexLayout) -> Vec<Self> {
        let (hex, reach, mut spans) = (Some(layout), 2 * radius.whole_cells() + 1, Vec::new());
        let is_within = |cell: Cell| {
            let clamped = |at: i32, from: u32, to: u32| at.clamp(from as i32, to as i32 - 1);
            let [x, y] =
                [clamped(cell.x, rect.left, rect.right), clamped(cell.y, rect.top, rect.bottom)];
            // The nearest of the rectangle may be in the next line.
            let near = Rect::at(Point::new(x as u32, y as u32)).grown(1, extent).points();
            let mut near = near.filter(|&it| rect.contains(it));
            near.any(|it| squared_gap(hex, cell, it.cell()) <= radius.squared())
        };
        // How far beyond the rectangle's columns each bound is within the radius. It shrinks from row to row.
        let mut widths = [Some(reach.min(extent.width)); 2];
        for dy in 0..=reach.min(extent.height) {
            for (bound, width) in widths.iter_mut().enumerate() {
                let fits = |&dx: &u32| squared_gaps(hex, [dx, dy])[bound] <= radius.squared();
                *width = width.and_then(|most| (0..=most).rev().find(fits));
            }
            let [Some(maybe), sure] = widths.map(|it| Some(rect.grown(it?, extent).columns()))
            else {
                break;
            };
            let sure = sure.unwrap_or(rect.left..rect.left);
            let beyond = [
                rect.top.checked_sub(dy),
                Some(rect.bottom - 1 + dy).filter(|&y| y < extent.height),
            ];
            let rows = if dy == 0 {
                Vec::from_iter(rect.rows())
            } else {
                beyond.into_iter().flatten().collect()
            };
            for y in rows {
                let fringe = (maybe.start..sure.start).chain(sure.end..maybe.end);
                let fringe = fringe.filter(|&x| is_within(Point::new(x, y).cell()));
                spans.extend(fringe.map(|x| Self { y, left: x, right: x + 1 }));
                spans.extend((!sure.is_empty()).then_some(Self {
                    y,
                    left: sure.start,
                    right: sure.end,
                }));
            }
        }
        spans
    }
}

impl Area {
    pub fn around(rects: impl Iterator<Item = Rect>, radius: Length, layer: &Layer) -> Self {
        let (mut spans, mut n_merged) = (Vec::new(), 0);
        for rect in rects {
            spans.extend(Span::around(rect, radius, layer));
            if spans.len() > FEW_SPANS.max(2 * n_merged) {
                merge(&mut spans);
                n_merged = spans.len();
            }
        }
        merge(&mut spans);
        Self { extent: layer.extent(), spans }
    }

    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    pub fn contains(&self, point: Point) -> bool {
        self.span_at(point.x(), point.y()).is_some()
    }

    /// The cells by which a path can enter it: those of its border, and the ends of links.
    pub fn entrances(&self, layer: &Layer) -> Vec<Point> {
        let ends = layer.links().all().iter().map(|link| link.to);
        self.border().into_iter().chain(ends.filter(|&end| self.contains(end))).collect()
    }

    /// Its cells that have a neighbour outside it and on the map.
    fn border(&self) -> Vec<Point> {
        let mut border = Vec::new();
        for &Span { y, left, right } in &self.spans {
            let (rows, mut x) = (y.saturating_sub(1)..self.extent.height.min(y + 2), left);
            while x < right {
                let interior_end =
                    rows.clone().try_fold(right, |end, y| Some(end.min(self.inner_end(x, y)?)));
                border.extend(interior_end.is_none().then_some(Point::new(x, y)));
                x = interior_end.unwrap_or(x + 1);
            }
        }
        border
    }

    /// If a cell and those on both its sides are inside or off the map, the column where that ends.
    fn inner_end(&self, x: u32, y: u32) -> Option<u32> {
        let Span { left, right, .. } = self.span_at(x, y)?;
        let end = right - u32::from(right < self.extent.width);
        (left + u32::from(left > 0)..end).contains(&x).then_some(end)
    }

    fn span_at(&self, x: u32, y: u32) -> Option<Span> {
        let ix = self.spans.partition_point(|span| (span.y, span.right) <= (y, x));
        self.spans.get(ix).copied().filter(|span| span.y == y && span.left <= x)
    }
}

fn merge(spans: &mut Vec<Span>) {
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let touches = next.y == kept.y && next.left <= kept.right;
        if touches {
            kept.right = kept.right.max(next.right);
        }
        touches
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn the_border_is_each_cell_with_a_neighbour_outside() {
        let (dice, extent) = (&mut Dice(7), Extent { width: 40, height: 40 });
        let map = crate::Map::new(40, 40, &[1; 1600]).unwrap();
        let hexagons = HexLayout::NAMED.map(|(_, layout)| map.clone().with_hexagons(layout));
        let layers = Vec::from_iter(
            hexagons.iter().chain([&map]).map(|it| Layer::new(it, Default::default())),
        );
        for layer in layers.iter().cycle().take(400) {
            let rects = Vec::from_iter((0..dice.below(5)).map(|_| dice.rect(40, 9)));
            let radius = Length(dice.below(9000));
            let is_inside = |point: Point| {
                let mut cells = rects.iter().flat_map(|rect| rect.points());
                cells
                    .any(|it| squared_gap(layer.hex(), it.cell(), point.cell()) <= radius.squared())
            };
            let area = Area::around(rects.iter().copied(), radius, layer);
            assert!(extent.rect().points().all(|it| area.contains(it) == is_inside(it)));
            let is_border = |&point: &Point| {
                let mut around = Rect::at(point).grown(1, extent).points();
                area.contains(point) && !around.all(|it| area.contains(it))
            };
            assert_eq!(area.border(), Vec::from_iter(extent.rect().points().filter(is_border)));
        }
    }
}
