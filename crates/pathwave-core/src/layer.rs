use std::convert::identity;

use pathwave_model::tiling::{BLOCK_SIDE, TILE_AREA, TILE_SIDE, index_in_tile};
use pathwave_model::{Charge, Extent, Heuristic, Layer, Node, Point, Rect};

use crate::device::{Buffer, Role};
use crate::shaders::common::distance::{self, Distance};
use crate::shaders::common::weights::Weights;
use crate::{Gpu, Result};

/// The GPU's copy of a [`Layer`]: its nodes, and after them the low bits of any wide weights.
#[derive(Debug)]
pub struct ResidentLayer {
    pub(crate) nodes: Buffer,
    /// The tiles in which the unit fits anywhere, for estimates of what a search takes.
    pub(crate) n_open_tiles: u64,
}

impl ResidentLayer {
    /// The size of the copy of `layer`.
    pub fn bytes_for(layer: &Layer) -> u64 {
        (n_stored_cells(layer) * size_of::<u16>() * if layer.is_wide() { 2 } else { 1 }) as u64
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
        let (extent, bits) =
            (layer.extent(), |it: Node| u16::from_le_bytes([it.entries.0, it.weight]));
        write_tiles(gpu, (&self.nodes, 0), extent, changed, layer.nodes(), bits).await?;
        let (place, changed) =
            ((&self.nodes, n_stored_cells(layer)), if layer.is_wide() { changed } else { &[] });
        write_tiles(gpu, place, extent, changed, layer.low_bits(), identity).await
    }
}

impl From<Heuristic> for Distance {
    fn from(Heuristic { per_long, per_short, hex }: Heuristic) -> Self {
        let shape = match hex {
            None => distance::SQUARES,
            Some(layout) if layout.has_rows() => distance::HEXAGONS_IN_ROWS,
            Some(_) => distance::HEXAGONS_IN_COLUMNS,
        };
        Self { per_long, per_short, shape, shifts_even: hex.is_some_and(|it| it.shifts(0)).into() }
    }
}

impl Weights {
    pub fn of(layer: &Layer) -> Self {
        let [straight, diagonal] = layer.step_lengths();
        let low_bits_base = if layer.is_wide() { n_stored_cells(layer) as u32 / 2 } else { 0 };
        Self { straight, diagonal, low_bits_base, is_mean: (layer.charge() == Charge::Mean).into() }
    }
}

fn n_stored_cells(layer: &Layer) -> usize {
    layer.extent().in_tiles(TILE_SIDE).area() * TILE_AREA
}

/// Writes the `bits` of those `cells`, which are in rows, whose tiles `changed` touches. Their plane
/// begins `base` cells into `buffer`.
pub(crate) async fn write_tiles<T: Copy + Sync>(
    gpu: &mut Gpu,
    (buffer, base): (&Buffer, usize),
    extent: Extent,
    changed: &[Rect],
    cells: &[T],
    bits: impl Fn(T) -> u16,
) -> Result<()> {
    let mut packed = Vec::new();
    for tiles in changed.iter().map(|rect| rect.in_tiles(TILE_SIDE)) {
        for top in tiles.rows() {
            packed.clear();
            packed.resize(tiles.columns().len() * TILE_AREA, 0_u16);
            let row = Rect { top, bottom: top + 1, ..tiles };
            for (tile, packed) in row.points().zip(packed.chunks_exact_mut(TILE_AREA)) {
                let rect = extent.tile_rect(tile, TILE_SIDE);
                for y in rect.rows() {
                    let row = cells[extent.span(y, rect.columns())].chunks(BLOCK_SIDE);
                    for (x, run) in rect.columns().step_by(BLOCK_SIDE).zip(row) {
                        let places = &mut packed[index_in_tile(Point::new(x, y))..];
                        places.iter_mut().zip(run).for_each(|(place, &it)| *place = bits(it));
                    }
                }
            }
            let first_tile_ix = top * extent.in_tiles(TILE_SIDE).width + tiles.left;
            gpu.write(buffer, base + first_tile_ix as usize * TILE_AREA, &packed).await?;
        }
    }
    Ok(())
}
