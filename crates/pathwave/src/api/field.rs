use pathwave_cpu::field;
use pathwave_model::{Cell, FieldGrid, FieldPlan, FieldSample, FieldSpec, FieldWords};

use super::engine::Engine;
use crate::runtime::Work;
use crate::runtime::gpu::{ResidentField, block_on, on_gpu};
use crate::solvers;
use crate::types::{EngineId, Error, LayerId, MapVersion, Result};

/// A distance and flow field: for each cell the cost to a goal, the next move, and which goal.
///
/// It stays where it was made, on the GPU or in host memory, and is read through its engine. On
/// the GPU it counts against the memory budget until it is dropped. One that follows [links](crate::Link)
/// is always kept in host memory.
///
/// ```
/// use pathwave::{Cell, Edit, Engine, FieldSpec, Flow, Map, Profile, Terrain};
///
/// let mut engine = Engine::new()?;
/// let map = engine.add_map(Map::from_fn(8, 8, |_| Terrain::OPEN)?);
/// let walker = engine.add_layer(map, Profile::default())?;
/// let mut field = engine.field(walker, &FieldSpec::new((7, 0)))?;
/// assert_eq!(engine.read_field(&field)?.sample((0, 0)).flow, Flow::Toward(Cell::new(1, 0)));
///
/// engine.edit_map(map, &[Edit::fill((1, 0), (1, 6), Terrain::WALL)])?;
/// engine.repair_field(&mut field)?;
/// assert_eq!(engine.read_field(&field)?.sample((0, 0)).flow, Flow::Toward(Cell::new(0, 1)));
/// # Ok::<(), pathwave::Error>(())
/// ```
#[derive(Debug)]
pub struct Field {
    pub(crate) engine: EngineId,
    pub(crate) layer: LayerId,
    pub(crate) version: MapVersion,
    pub(crate) spec: FieldSpec,
    pub(crate) storage: Storage,
    /// Whether its layer had any when it was made.
    pub(crate) has_links: bool,
}

#[derive(Debug)]
pub(crate) enum Storage {
    Host(FieldWords),
    Gpu(ResidentField),
    /// Work on it was cut short.
    Lost,
}

impl Field {
    /// The layer that the field was made on.
    pub fn layer(&self) -> LayerId {
        self.layer
    }

    /// The version of the map that the field is right for.
    pub fn map_version(&self) -> MapVersion {
        self.version
    }

    /// The storage buffer that holds the field, if it is on the GPU.
    ///
    /// It belongs to [`Engine::gpu_device`], and [`SAMPLE_WGSL`](crate::SAMPLE_WGSL) reads it.
    /// Repairs work in it. Once the field is dropped, the engine reuses or destroys it.
    #[cfg(feature = "any-wgpu")]
    pub fn buffer(&self) -> Option<&pathwave_core::wgpu::Buffer> {
        match &self.storage {
            Storage::Gpu(field) => Some(field.buffer()),
            Storage::Host(_) | Storage::Lost => None,
        }
    }
}

impl Engine {
    /// Makes one field. Goals where the unit does not fit are passed over.
    ///
    /// # Errors
    /// As for [`fields`](Self::fields).
    pub fn field(&mut self, layer: LayerId, spec: &FieldSpec) -> Result<Field> {
        block_on(self.field_async(layer, spec))
    }

    /// The [`async`](crate#async) form of [`field`](Self::field).
    pub async fn field_async(&mut self, layer: LayerId, spec: &FieldSpec) -> Result<Field> {
        Ok(self.fields_async(layer, std::slice::from_ref(spec)).await?.swap_remove(0))
    }

    /// Makes a field for each of `specs`, which is much faster than one by one.
    ///
    /// # Errors
    /// If this engine has no such layer, or a goal is off the map. With
    /// [`Backend::Gpu`](crate::Backend::Gpu), also if the memory budget cannot hold them all, or
    /// the GPU fails. The automatic backend then logs a warning and uses the CPU.
    pub fn fields(&mut self, layer: LayerId, specs: &[FieldSpec]) -> Result<Vec<Field>> {
        block_on(self.fields_async(layer, specs))
    }

    /// The [`async`](crate#async) form of [`fields`](Self::fields).
    pub async fn fields_async(
        &mut self,
        layer: LayerId,
        specs: &[FieldSpec],
    ) -> Result<Vec<Field>> {
        let (live, version) = (self.world.layer(layer)?, self.world.version_of(layer)?);
        let (space, has_links) = (&*live.space, live.space.has_links());
        let plans =
            specs.iter().map(|spec| FieldPlan::new(space, spec)).collect::<Result<Vec<_>, _>>()?;
        let on_gpu = on_gpu!(|cx| {
            let resident =
                solvers::astar::gpu::layer_for(cx, ResidentField::least_bytes(space, &plans))
                    .await?;
            if has_links {
                let fields = solvers::field::gpu::on_host(cx, &resident, &plans).await?;
                Vec::from_iter(fields.into_iter().map(Storage::Host))
            } else {
                let fields = ResidentField::build(cx.backend, space, &resident, &plans).await?;
                Vec::from_iter(fields.into_iter().map(Storage::Gpu))
            }
        });
        let on_cpu = async |cpu: &_| {
            Vec::from_iter(field::build(cpu, space, &plans).into_iter().map(Storage::Host))
        };
        let work = (solvers::fields_on(space), Work::of(plans.len(), solvers::field::cells(space)));
        let prefers_gpu = self.has_lent_device && !has_links;
        let storage = self.runtime.either(live, work, prefers_gpu, on_gpu, on_cpu).await?;
        let field =
            |(spec, storage)| Field { engine: self.id, layer, version, spec, storage, has_links };
        Ok(specs.iter().cloned().zip(storage).map(field).collect())
    }

    /// Brings `field` up to date with its map, in time that follows the part affected. Where there are
    /// links it is made again.
    ///
    /// The result equals a fresh field, bit for bit.
    ///
    /// # Errors
    /// If this engine does not have the field's layer, or the memory budget is too small: the
    /// field is then as it was. If the GPU fails, the field is made again on the CPU, or with
    /// [`Backend::Gpu`](crate::Backend::Gpu) is [lost](Error::Lost) until a repair succeeds.
    pub fn repair_field(&mut self, field: &mut Field) -> Result<()> {
        block_on(self.repair_field_async(field))
    }

    /// The [`async`](crate#async) form of [`repair_field`](Self::repair_field).
    pub async fn repair_field_async(&mut self, field: &mut Field) -> Result<()> {
        let live = self.world.layer(field.layer)?;
        let (layer, changed) = (&*live.space, live.changes_since(field.version.number));
        let plan = FieldPlan::new(layer, &field.spec)?;
        if (field.has_links || layer.has_links()) && !changed.is_empty() {
            *field = self.field_async(field.layer, &field.spec).await?;
            return Ok(());
        }
        match std::mem::replace(&mut field.storage, Storage::Lost) {
            Storage::Host(words) if field.has_links => field.storage = Storage::Host(words),
            Storage::Host(mut words) => {
                field::repair(layer, &plan, &mut words, &changed);
                field.storage = Storage::Host(words);
            }
            Storage::Gpu(resident) if self.runtime.gpu().is_some() => {
                let outcome = on_gpu!(if !changed.is_empty() {
                    let mut cx = self.runtime.on_gpu(live)?;
                    let nodes = cx.index().await?;
                    resident.repair(cx.backend, layer, &nodes, &plan, &changed).await?
                });
                if let Err(error @ Error::Gpu { .. }) = outcome {
                    self.runtime.recover(error).await?;
                } else {
                    field.storage = Storage::Gpu(resident);
                    outcome?;
                }
            }
            Storage::Gpu(_) | Storage::Lost => {}
        }
        if let Storage::Lost = field.storage {
            *field = self.field_async(field.layer, &field.spec).await?;
        }
        field.version.number = self.world.layer(field.layer)?.version;
        Ok(())
    }

    /// What `field` holds for each of `cells`. Only the samples leave the GPU.
    ///
    /// # Errors
    /// If this engine does not have the field's layer, the memory budget is
    /// spent, or the GPU fails.
    pub fn sample_field(&mut self, field: &Field, cells: &[Cell]) -> Result<Vec<FieldSample>> {
        block_on(self.sample_field_async(field, cells))
    }

    /// The [`async`](crate#async) form of [`sample_field`](Self::sample_field).
    pub async fn sample_field_async(
        &mut self,
        field: &Field,
        cells: &[Cell],
    ) -> Result<Vec<FieldSample>> {
        let live = self.world.layer(field.layer)?;
        let outcome = match &field.storage {
            Storage::Host(words) => Ok(cells.iter().map(|&cell| words.sample(cell)).collect()),
            Storage::Gpu(it) => {
                on_gpu!(it.sample(self.runtime.on_gpu(live)?.backend, cells).await?)
            }
            Storage::Lost => Err(Error::Lost),
        };
        self.runtime.unless_lost(outcome).await
    }

    /// Copies all of `field` into host memory. It logs a warning if costs [overflow](FieldGrid::overflow).
    ///
    /// # Errors
    /// If this engine does not have the field's layer, the memory budget is
    /// spent, or the GPU fails.
    pub fn read_field(&mut self, field: &Field) -> Result<FieldGrid> {
        block_on(self.read_field_async(field))
    }

    /// The [`async`](crate#async) form of [`read_field`](Self::read_field).
    pub async fn read_field_async(&mut self, field: &Field) -> Result<FieldGrid> {
        let (words, live) = (self.words_of(field).await?, self.world.layer(field.layer)?);
        let is_current = live.changes_since(field.version.number).is_empty();
        let grid =
            FieldGrid::new(words, is_current.then_some(&live.space), field.spec.orientation());
        if let Some(cell) = grid.overflow() {
            log::warn!("the field's costs overflow, so it has none for cells such as {cell}");
        }
        Ok(grid)
    }

    pub(super) async fn words_of(&mut self, field: &Field) -> Result<FieldWords> {
        let live = self.world.layer(field.layer)?;
        let outcome = match &field.storage {
            Storage::Host(words) => Ok(words.clone()),
            Storage::Gpu(it) => on_gpu!(it.read(self.runtime.on_gpu(live)?.backend).await?),
            Storage::Lost => Err(Error::Lost),
        };
        self.runtime.unless_lost(outcome).await
    }

    /// The device and the queue that fields' buffers belong to, once a GPU is open.
    #[cfg(feature = "any-wgpu")]
    pub fn gpu_device(
        &mut self,
    ) -> Option<(&pathwave_core::wgpu::Device, &pathwave_core::wgpu::Queue)> {
        self.runtime.gpu().map(|gpu| gpu.raw_device())
    }
}
