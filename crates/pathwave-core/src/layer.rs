use pathwave_model::tiling::{TILE_AREA, TILE_SIDE, index_in_tile};
use pathwave_model::{Layer, Point, Rect};

use crate::device::{Buffer, Role};
use crate::{Gpu, Result};

/// The GPU's copy of a [`Layer`].
#[derive(Debug)]
pub struct ResidentLayer {
    pub(crate) nodes: Buffer,
    /// The tiles in which the unit fits anywhere, for estimates of what a search takes.
    pub(crate) n_open_tiles: u64,
}

impl ResidentLayer {
    /// The size of the copy of `layer`.
    pub fn bytes_for(layer: &Layer) -> u64 {
        (layer.extent().in_tiles(TILE_SIDE).area() * TILE_AREA * size_of::<u16>()) as u64
    }

    /// Copies `layer` to the GPU.
    pub async fn upload(gpu: &mut Gpu, layer: &Layer) -> Result<Self> {
        let (extent, nodes) = (
            layer.extent(),
            gpu.allocate("the layer", Role::Overwritten, Self::bytes_for(layer)).await?,
        );
        let is_open = |&tile: &Point| {
            extent.tile_rect(tile, TILE_SIDE).points().any(|point| layer.fits(point))
        };
        let n_open_tiles =
            extent.in_tiles(TILE_SIDE).rect().points().filter(is_open).count() as u64;
        let resident = Self { nodes, n_open_tiles };
        resident.refresh(gpu, layer, &[extent.rect()]).await.map(|()| resident)
    }

    /// Uploads the tiles of `layer` that `changed` touches.
    pub async fn refresh(&self, gpu: &mut Gpu, layer: &Layer, changed: &[Rect]) -> Result<()> {
        let (extent, mut packed) = (layer.extent(), Vec::new());
        for rect in changed {
            let tiles = rect.in_tiles(TILE_SIDE);
            for top in tiles.rows() {
                packed.clear();
                packed.resize(tiles.columns().len() * TILE_AREA, 0_u16);
                for (tile, packed) in (Rect { top, bottom: top + 1, ..tiles })
                    .points()
                    .zip(packed.chunks_exact_mut(TILE_AREA))
                {
                    extent.tile_rect(tile, TILE_SIDE).points().for_each(|point| {
                        let node = layer.node(point);
                        packed[index_in_tile(point)] =
                            u16::from_le_bytes([node.entries.0, node.weight]);
                    });
                }
                let first_tile_ix = top * extent.in_tiles(TILE_SIDE).width + tiles.left;
                gpu.write(&self.nodes, first_tile_ix as usize * TILE_AREA, &packed).await?;
            }
        }
        Ok(())
    }
}
