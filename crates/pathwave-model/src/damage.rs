//! Which paths some edits have broken. A summed-area table of the changed tiles lets the check skip
//! each line of a path that lies away from them.

use crate::{Extent, Layer, Path, Point, Rect, Segment};

const TILE_SIDE: u32 = 16;

/// Where a layer has changed.
#[derive(Debug)]
pub struct Damage<'a> {
    layer: &'a Layer,
    corners: Extent,
    /// For each corner of a tile, the changed tiles above and to the left of it.
    sums: Vec<u32>,
}

impl<'a> Damage<'a> {
    /// `layer` has changed only inside `changed`.
    pub fn new(layer: &'a Layer, changed: &[Rect]) -> Self {
        let tiles = layer.extent().in_tiles(TILE_SIDE);
        let corners = Extent { width: tiles.width + 1, height: tiles.height + 1 };
        let mut sums = vec![0; corners.area()];
        let after = |tile: Point| corners.index(Point::new(tile.x() + 1, tile.y() + 1));
        changed
            .iter()
            .flat_map(|rect| rect.in_tiles(TILE_SIDE).points())
            .for_each(|tile| sums[after(tile)] = 1);
        for (ix, width) in tiles.rect().points().map(|tile| (after(tile), corners.width as usize)) {
            sums[ix] += sums[ix - 1] + sums[ix - width] - sums[ix - width - 1];
        }
        Self { layer, corners, sums }
    }

    /// Whether the unit can no longer follow `path`.
    pub fn breaks(&self, path: Path<'_>) -> bool {
        let is_broken =
            |line: Segment| self.touches(line) && !line.is_passable_after(0, self.layer);
        path.is_stranded(self.layer)
            || path.lacks_link_from(0, self.layer)
            || path.lines().any(is_broken)
    }

    fn touches(&self, Segment { from, to }: Segment) -> bool {
        let Rect { left, top, right, bottom } =
            Rect::at(from).hull(Rect::at(to)).in_tiles(TILE_SIDE);
        let sum = |x, y| self.sums[self.corners.index(Point::new(x, y))];
        sum(right, bottom) + sum(left, top) > sum(left, bottom) + sum(right, top)
    }
}
