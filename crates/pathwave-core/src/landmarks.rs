//! Works out a layer's landmarks: a distance field for each table, packed into 16 bits a cell.

use pathwave_model::landmarks::{self, Baseline, Scale, Tables};
use pathwave_model::tiling::{TILE_SIDE, tiled_index};
use pathwave_model::{FieldLayout, Layer, Point};

use crate::device::{Buffer, Dispatch, Role};
use crate::field::{Rounds, Start, group_size};
use crate::job;
use crate::shaders::landmarks::{PACK, pack::Params};
use crate::{Gpu, ResidentLayer, Result};

/// The costs between each cell and the landmarks.
#[derive(Debug)]
pub struct ResidentLandmarks {
    /// What they were worked out on.
    pub baseline: Baseline,
    pub(crate) tables: Tables,
    pub(crate) scale: Scale,
    pub(crate) costs: Buffer,
}

impl ResidentLandmarks {
    /// Starts to work them out. Work that is submitted later sees them whole.
    pub async fn new(
        gpu: &mut Gpu,
        layer: &Layer,
        resident: &ResidentLayer,
        tables: Tables,
    ) -> Result<Self> {
        let (places, kernel) = (landmarks::places(layer, tables.n_landmarks), gpu.kernel(PACK)?);
        let (plans, tiles) = (tables.plans(layer, &places), layer.extent().in_tiles(TILE_SIDE));
        let costs = gpu.allocate("the landmarks", Role::Overwritten, tables.bytes(layer)).await?;
        let uniform = gpu.uniform("the landmarks' scale", Params::default()).await?;
        let layout = FieldLayout::working(layer.extent(), &plans[0]);
        let size = group_size(gpu, layer, &plans[..tables.n_landmarks]);
        let bytes = size as u64 * layout.bytes();
        let fields = gpu.allocate("the landmarks' fields", Role::Overwritten, bytes).await?;
        let bindings = gpu.device.bind(&kernel, &[&uniform, &fields, &costs])?;
        let (mut scale, mut params) = (tables.scale(std::iter::empty()), Params::default());
        (params.costs_base, params.field_words) = (layout.costs_base as u32, layout.n_words as u32);
        // The fields of a group all have one orientation.
        for group in Vec::from_iter(plans.chunks(tables.n_landmarks).flat_map(|it| it.chunks(size)))
        {
            Rounds::run(gpu, layer, resident, group, &fields, Start::Blank).await?;
            if params.first_table == 0 {
                scale = tables.scale(costs_at(gpu, &fields, layout, &places).await?);
            }
            (params.shift, params.n_fields) = (scale.shift, group.len() as u32);
            gpu.run(&mut job::once(|commands| {
                commands.write(&uniform, 0, &[params]);
                commands.run(&bindings, [Dispatch::over(&kernel, tiles)]);
            }))
            .await?;
            params.first_table += params.n_fields;
        }
        Ok(Self { baseline: Baseline::of(layer), tables, scale, costs })
    }

    /// Their size on the GPU.
    pub fn n_bytes(&self) -> u64 {
        self.costs.bytes()
    }
}

/// The costs that the first of `fields` has at `places`.
async fn costs_at(
    gpu: &mut Gpu,
    fields: &Buffer,
    layout: FieldLayout,
    places: &[Option<Point>],
) -> Result<impl Iterator<Item = u32> + use<>> {
    let bytes = 4 * places.len() as u64;
    let words = gpu.allocate("the costs between landmarks", Role::Storage, bytes).await?;
    gpu.run(&mut job::once(|commands| {
        for (&place, ix) in places.iter().flatten().zip(0..) {
            let word_ix = layout.costs_base + tiled_index(layout.extent, place);
            commands.copy_word(fields, 4 * word_ix as u64, &words, 4 * ix);
        }
    }))
    .await?;
    // A field holds its costs inverted.
    Ok(gpu.read::<u32>(&words, 0..bytes).await?.into_iter().map(|word| !word))
}
