//! The order in which the GPU, and fields on any backend, store cells: tile by tile, and within a
//! tile in blocks of 4 x 4. It mirrors `tiled_index` in `shaders/common/grid.wgsl`.

use crate::{Extent, Point};

/// The base-2 logarithm of [`TILE_SIDE`].
pub const TILE_SHIFT: u32 = 5;
/// The cells along a side of a tile.
pub const TILE_SIDE: u32 = 1 << TILE_SHIFT;
/// The cells in a tile.
pub const TILE_AREA: usize = 1 << (2 * TILE_SHIFT);

/// The cells of a row that are stored side by side.
pub const BLOCK_SIDE: usize = 4;

/// Where `point` is stored within its tile.
#[inline]
pub fn index_in_tile(point: Point) -> usize {
    let (x, y) = (point.x() % TILE_SIDE, point.y() % TILE_SIDE);
    ((y & !3) * TILE_SIDE + (x & !3) * 4 + (y & 3) * 4 + (x & 3)) as usize
}

/// Where `point` is stored within a grid of `extent`.
#[inline]
pub fn tiled_index(extent: Extent, point: Point) -> usize {
    let tile = Point::new(point.x() / TILE_SIDE, point.y() / TILE_SIDE);
    extent.in_tiles(TILE_SIDE).index(tile) * TILE_AREA + index_in_tile(point)
}
