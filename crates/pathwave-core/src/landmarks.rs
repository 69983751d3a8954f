//! Works out a layer's landmarks: a distance field for each table, packed into 16 bits a cell.

use pathwave_model::landmarks::{self, Baseline, Scale, Tables};
use pathwave_model::tiling::{TILE_SIDE, tiled_index};
use pathwave_model::{FieldLayout, Layer, Point};

use crate::device::{Buffer, Dispatch, Role};
use crate::field::{Rounds, Start, group_size};
use crate::job::{Demand, Load, Pass, up_to};
use crate::shaders::landmarks::{PACK, pack::Params};
use crate::{Gpu, ResidentLayer, Result};

/// A large GPU packs about this many tiles in a microsecond.
const TILES_PER_UNIT: f64 = 256.0;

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
        let probes = Probes::new(gpu, &places).await?;
        let layout = FieldLayout::working(layer.extent(), &plans[0]);
        let size = group_size(gpu, layer, &plans[..tables.n_landmarks]);
        let bytes = size as u64 * layout.bytes();
        let fields = gpu.allocate("the landmarks' fields", Role::Overwritten, bytes).await?;
        let bindings = gpu.device.bind(&kernel, &[&uniform, &fields, &costs])?;
        let (mut scale, mut n_packed) = (tables.scale(std::iter::empty()), 0);
        // The fields of a group all have one orientation.
        let groups = plans.chunks(tables.n_landmarks).flat_map(|alike| alike.chunks(size));
        for group in Vec::from_iter(groups) {
            Rounds::run(gpu, layer, resident, group, &fields, Start::Blank).await?;
            if n_packed == 0 {
                scale = tables.scale(probes.read(gpu, &fields, layout).await?.into_iter());
            }
            gpu.run(&mut Pass::new(
                group.len(),
                up_to(size, Load::Indexes, tiles.area() as f64 / TILES_PER_UNIT),
                |commands, part| {
                    let params = Params {
                        n_fields: part.len() as u32,
                        field_words: layout.n_words as u32,
                        costs_base: (part.start * layout.n_words + layout.costs_base) as u32,
                        shift: scale.shift,
                        first_table: (n_packed + part.start) as u32,
                    };
                    commands.write(&uniform, 0, &[params]);
                    commands.run(&bindings, [Dispatch::over(&kernel, tiles)]);
                },
                |_, _| Ok(()),
            ))
            .await?;
            n_packed += group.len();
        }
        Ok(Self { baseline: Baseline::of(layer), tables, scale, costs })
    }

    /// Their size on the GPU.
    pub fn n_bytes(&self) -> u64 {
        self.costs.bytes()
    }
}

/// Reads the costs between the landmarks, which set the scale.
struct Probes {
    places: Vec<Point>,
    words: Buffer,
    staging: Buffer,
}

impl Probes {
    async fn new(gpu: &mut Gpu, places: &[Option<Point>]) -> Result<Self> {
        let bytes = 4 * places.len() as u64;
        Ok(Self {
            places: places.iter().flatten().copied().collect(),
            words: gpu.allocate("the costs between landmarks", Role::Overwritten, bytes).await?,
            staging: gpu.allocate("the landmarks' readback", Role::Staging, bytes).await?,
        })
    }

    /// The cost at each place in the first of `fields`.
    async fn read(&self, gpu: &mut Gpu, fields: &Buffer, layout: FieldLayout) -> Result<Vec<u32>> {
        let (Self { places, words, staging }, mut costs) = (self, Vec::new());
        gpu.run(&mut Pass::new(
            1,
            |_| Demand::SMALL,
            |commands, _| {
                for (&place, ix) in places.iter().zip(0..) {
                    let word_ix = layout.costs_base + tiled_index(layout.extent, place);
                    commands.copy_word(fields, 4 * word_ix as u64, words, 4 * ix);
                }
                commands.read_back(words, 0..words.bytes(), staging, None);
            },
            |_, words| {
                // A field holds its costs inverted.
                costs.extend(words[..places.len()].iter().map(|word| !word));
                Ok(())
            },
        ))
        .await?;
        Ok(costs)
    }
}
