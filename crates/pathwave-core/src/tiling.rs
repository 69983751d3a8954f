//! The order in which the GPU stores cells. It mirrors `tiled_index` in `common/grid.wgsl`.

use pathwave_model::Point;

pub(crate) const TILE_SHIFT: u32 = 5;
pub(crate) const TILE_SIDE: u32 = 1 << TILE_SHIFT;
pub(crate) const TILE_AREA: usize = 1 << (2 * TILE_SHIFT);

/// Where `point` is stored within its tile.
#[inline]
pub(crate) fn index_in_tile(point: Point) -> usize {
    let (x, y) = (point.x() % TILE_SIDE, point.y() % TILE_SIDE);
    ((y & !3) * TILE_SIDE + (x & !3) * 4 + (y & 3) * 4 + (x & 3)) as usize
}
