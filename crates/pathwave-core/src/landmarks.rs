//! Works out a layer's landmarks: a distance field for each table, packed into 16 bits a cell.

use pathwave_model::landmarks::{self, Baseline, Scale, Tables};
use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{FieldContents, Layer};

use crate::device::{Buffer, Dispatch, Role};
use crate::job;
use crate::shaders::landmarks::{PACK, pack::Params};
use crate::{Gpu, ResidentField, ResidentLayer, Result};

/// Enough fields to fill a GPU.
const MAX_FIELDS: usize = 16;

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
        let (mut plans, tiles) = (tables.plans(layer, &places), layer.extent().in_tiles(TILE_SIDE));
        let costs = gpu.allocate("the landmarks", Role::Overwritten, tables.bytes(layer)).await?;
        let uniform = gpu.uniform("the landmarks' scale", Params::default()).await?;
        let n_at_once = ResidentField::n_at_once(gpu, layer, &plans[..MAX_FIELDS.min(plans.len())]);
        // Only a field with flows can be sampled, and those of one kind are built together.
        let n_with_flows = n_at_once.min(tables.n_landmarks);
        plans[..n_with_flows].iter_mut().for_each(|plan| plan.contents = FieldContents::Flows);
        let mut table_bases = (0..).step_by(Tables::bytes_each(layer) as usize / 4);
        let mut scale = tables.scale(std::iter::empty());
        for (ix, plans) in plans.chunks(n_at_once).enumerate() {
            let fields = ResidentField::build(gpu, layer, resident, plans).await?;
            if ix == 0 {
                let cells = Vec::from_iter(places.iter().flatten().map(|place| place.cell()));
                let samples = fields[0].sample(gpu, &cells).await?;
                scale = tables.scale(samples.iter().filter_map(|it| Some(it.cost?.0)));
            }
            for (field, table_base) in fields.iter().zip(&mut table_bases) {
                let costs_base = field.layout.costs_base as u32;
                let bindings = gpu.device.bind(&kernel, &[&uniform, &field.words, &costs])?;
                gpu.run(&mut job::once(|commands| {
                    commands.write(
                        &uniform,
                        0,
                        &[Params { costs_base, shift: scale.shift, table_base }],
                    );
                    commands.run(&bindings, [Dispatch::over(&kernel, tiles)]);
                }))
                .await?;
            }
        }
        Ok(Self { baseline: Baseline::of(layer), tables, scale, costs })
    }

    /// Their size on the GPU.
    pub fn n_bytes(&self) -> u64 {
        self.costs.bytes()
    }
}
