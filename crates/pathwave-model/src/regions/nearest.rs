//! The cells nearest to a target, in straight-line distance, among those of chosen regions.

use super::Regions;
use crate::floors::Floors;
use crate::hex::{squared_gap, squared_gaps};
use crate::reach::Region;
use crate::tiling::TILE_SIDE;
use crate::{Cell, Extent, Point, Rect};

impl Regions {
    /// Fills `nearest`, in reading order, with the cells of `wanted` regions that are nearest to
    /// any of `targets` and on its floor, unless their squared distance is above `most_gap`.
    pub fn nearest(
        &self,
        targets: impl IntoIterator<Item = Cell>,
        floors: &Floors,
        most_gap: u64,
        mut wanted: impl FnMut(Region) -> bool,
        nearest: &mut Vec<Point>,
    ) {
        let (extent, tile_grid) = (self.tiles.extent, self.tiles.grid);
        let mut least_gap = most_gap;
        let at_least = |apart| squared_gaps(self.hex, apart)[0];
        nearest.clear();
        for target in targets {
            let on_map = clamp(target, extent.rect());
            let floor = floors.around(on_map);
            let centre = Point::new(on_map.x() / TILE_SIDE, on_map.y() / TILE_SIDE);
            for radius in 0..tile_grid.width.max(tile_grid.height) {
                let apart = radius.saturating_sub(1) * TILE_SIDE;
                if at_least([apart, 0]).min(at_least([0, apart])) > least_gap {
                    break;
                }
                for tile in ring(centre, radius, tile_grid) {
                    let Some(rect) = extent.tile_rect(tile, TILE_SIDE).intersection(floor) else {
                        continue;
                    };
                    let tile_ix = tile_grid.index(tile);
                    let mut vertices = self.tiles.each[tile_ix].vertices.iter();
                    let Cell { x, y } = clamp(target, rect).cell();
                    if at_least([target.x.abs_diff(x), target.y.abs_diff(y)]) > least_gap
                        || !vertices.any(|&vertex| wanted(self.region(tile_ix as u32, vertex)))
                    {
                        continue;
                    }
                    rect.points().for_each(|point| {
                        let gap = squared_gap(self.hex, target, point.cell());
                        if gap <= least_gap && self.of(point).is_some_and(&mut wanted) {
                            if gap < least_gap {
                                nearest.clear();
                            }
                            least_gap = gap;
                            nearest.push(point);
                        }
                    });
                }
            }
        }
        nearest.sort_unstable();
        nearest.dedup();
    }
}

/// The cell of `rect` that is nearest to `cell`.
fn clamp(cell: Cell, rect: Rect) -> Point {
    let within = |at: i32, from: u32, to: u32| at.clamp(from as i32, to as i32 - 1) as u32;
    Point::new(within(cell.x, rect.left, rect.right), within(cell.y, rect.top, rect.bottom))
}

/// The points of `grid` on the edge of the square of `radius` around `centre`.
fn ring(centre: Point, radius: u32, grid: Extent) -> impl Iterator<Item = Point> {
    let (centre, radius) = (centre.cell(), radius as i32);
    (-radius..=radius).flat_map(move |dy| {
        let stride = if dy.abs() == radius { 1 } else { 2 * radius as usize };
        let row = (-radius..=radius).step_by(stride);
        row.filter_map(move |dx| grid.point(Cell::new(centre.x + dx, centre.y + dy)))
    })
}
