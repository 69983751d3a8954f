use pathwave_model::tiling::{TILE_AREA, TILE_SIDE, index_in_tile};
use pathwave_model::{Extent, Layer, Point, Rect};

use crate::device::{Buffer, Device};

/// The GPU's copy of a [`Layer`]. It counts against the memory budget until it is dropped.
#[derive(Debug)]
pub struct ResidentLayer {
    pub(crate) nodes: Buffer,
    /// The tiles in which the unit fits anywhere, for estimates of what a search takes.
    pub(crate) n_open_tiles: u64,
}

impl ResidentLayer {
    pub(crate) fn new(device: &Device, nodes: Buffer, layer: &Layer) -> Self {
        let extent = layer.extent();
        let is_open = |&tile: &Point| {
            extent.tile_rect(tile, TILE_SIDE).points().any(|point| layer.fits(point))
        };
        let n_open_tiles =
            extent.in_tiles(TILE_SIDE).rect().points().filter(is_open).count() as u64;
        let resident = Self { nodes, n_open_tiles };
        resident.upload(device, layer, extent.rect());
        resident
    }

    pub(crate) fn bytes_for(extent: Extent) -> u64 {
        (extent.in_tiles(TILE_SIDE).area() * TILE_AREA * size_of::<u16>()) as u64
    }

    /// Uploads the tiles of `layer` that `changed` touches.
    pub(crate) fn upload(&self, device: &Device, layer: &Layer, changed: Rect) {
        let (extent, tiles) = (layer.extent(), changed.in_tiles(TILE_SIDE));
        let mut packed = vec![0_u16; tiles.columns().len() * TILE_AREA];
        for top in tiles.rows() {
            let row = Rect { top, bottom: top + 1, ..tiles };
            for (tile, packed) in row.points().zip(packed.chunks_exact_mut(TILE_AREA)) {
                packed.fill(0);
                extent.tile_rect(tile, TILE_SIDE).points().for_each(|point| {
                    let node = layer.node(point);
                    packed[index_in_tile(point)] =
                        u16::from_le_bytes([node.entries.0, node.weight]);
                });
            }
            let first_tile_ix = top * extent.in_tiles(TILE_SIDE).width + tiles.left;
            device.write(&self.nodes, first_tile_ix as usize * TILE_AREA, &packed);
        }
    }
}
