use pathwave_model::{FieldPlan, FieldWords};

use crate::gpu::{GpuBackend, ResidentField};
use crate::{Cell, Engine, Error, FieldGrid, FieldSample, FieldSpec, LayerId, MapVersion, routing};

/// A distance and flow field: for each cell the cost to a goal, the next move, and which goal.
///
/// It stays where it was made, on the GPU or in host memory, and is read through its engine. On
/// the GPU it counts against the memory budget until it is dropped.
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
    pub(crate) layer: LayerId,
    pub(crate) version: MapVersion,
    pub(crate) spec: FieldSpec,
    pub(crate) storage: Storage,
}

#[derive(Debug)]
pub(crate) enum Storage {
    Host(FieldWords),
    Gpu(ResidentField),
    /// The GPU failed in the middle of a repair.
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
    pub fn buffer(&self) -> Option<&crate::wgpu::Buffer> {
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
    pub fn field(&mut self, layer: LayerId, spec: &FieldSpec) -> Result<Field, Error> {
        Ok(self.fields(layer, std::slice::from_ref(spec))?.swap_remove(0))
    }

    /// Makes a field for each of `specs`, which is much faster than one by one.
    ///
    /// # Errors
    /// If this engine has no such layer, or a goal is off the map. With
    /// [`Backend::Gpu`](crate::Backend::Gpu), also if the memory budget cannot hold them all, or
    /// the GPU fails. The automatic backend then logs a warning and uses the CPU.
    pub fn fields(&mut self, layer: LayerId, specs: &[FieldSpec]) -> Result<Vec<Field>, Error> {
        let live = self.world.live(layer)?;
        let plans = specs.iter().map(|spec| FieldPlan::new(&live.layer, spec));
        let plans = plans.collect::<Result<Vec<_>, _>>()?;
        let side = self.selector.side_for_field(|| {
            routing::gpu_saving_on_fields(&live.layer, plans.len(), self.cpu.n_threads())
        });
        let on_gpu =
            self.selector.try_on(side, |gpu| gpu.build_fields(layer, &live.layer, &plans))?;
        let storage: Vec<_> = match on_gpu {
            Some(fields) => fields.into_iter().map(Storage::Gpu).collect(),
            None => {
                self.cpu.build_fields(&live.layer, &plans).into_iter().map(Storage::Host).collect()
            }
        };
        let field = |(spec, storage): (&FieldSpec, _)| Field {
            layer,
            version: live.version,
            spec: spec.clone(),
            storage,
        };
        Ok(specs.iter().zip(storage).map(field).collect())
    }

    /// Brings `field` up to date with its map, in time that follows the part affected.
    ///
    /// The result equals a fresh field, bit for bit.
    ///
    /// # Errors
    /// If this engine does not have the field's layer, or the memory budget is too small: the
    /// field is then as it was. If the GPU fails, the field is made again on the CPU, or with
    /// [`Backend::Gpu`](crate::Backend::Gpu) is [lost](Error::Lost) until a repair succeeds.
    pub fn repair_field(&mut self, field: &mut Field) -> Result<(), Error> {
        let live = self.world.live(field.layer)?;
        let plan = FieldPlan::new(&live.layer, &field.spec)?;
        match (&mut field.storage, live.changes_since(field.version), self.selector.open_gpu()) {
            (Storage::Host(_), changed, _) | (Storage::Gpu(_), changed, Some(_))
                if changed.is_empty() => {}
            (Storage::Host(words), changed, _) => {
                self.cpu.repair_field(&live.layer, &plan, words, &changed)
            }
            (Storage::Gpu(resident), changed, Some(gpu)) => {
                let outcome = gpu.repair_field(field.layer, &live.layer, &plan, resident, &changed);
                if let Err(error @ Error::Gpu { .. }) = outcome {
                    field.storage = Storage::Lost;
                    self.selector.recover_from(error)?;
                    return self.repair_field(field);
                }
                outcome?;
            }
            _ => return self.field(field.layer, &field.spec).map(|fresh| *field = fresh),
        }
        field.version = live.version;
        Ok(())
    }

    /// What `field` holds for each of `cells`. Only the samples leave the GPU.
    ///
    /// # Errors
    /// If this engine does not have the field's layer, the memory budget is
    /// spent, or the GPU fails.
    pub fn sample_field(
        &mut self,
        field: &Field,
        cells: &[Cell],
    ) -> Result<Vec<FieldSample>, Error> {
        self.with_field(
            field,
            |words| cells.iter().map(|&cell| words.sample(cell)).collect(),
            |gpu, resident| gpu.sample_field(resident, cells),
        )
    }

    /// Copies all of `field` into host memory.
    ///
    /// # Errors
    /// If this engine does not have the field's layer, the memory budget is
    /// spent, or the GPU fails.
    pub fn read_field(&mut self, field: &Field) -> Result<FieldGrid, Error> {
        self.with_field(field, FieldWords::clone, GpuBackend::read_field).map(FieldGrid::from)
    }

    /// The device and the queue that fields' buffers belong to, once a GPU is open.
    #[cfg(feature = "any-wgpu")]
    pub fn gpu_device(&mut self) -> Option<(&crate::wgpu::Device, &crate::wgpu::Queue)> {
        self.selector.open_gpu().map(|gpu| gpu.raw_device())
    }

    fn with_field<T>(
        &mut self,
        field: &Field,
        on_host: impl FnOnce(&FieldWords) -> T,
        on_gpu: impl FnOnce(&mut GpuBackend, &ResidentField) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.world.live(field.layer)?;
        match &field.storage {
            Storage::Host(words) => Ok(on_host(words)),
            Storage::Gpu(resident) => self.selector.on_resident(|gpu| on_gpu(gpu, resident)),
            Storage::Lost => Err(Error::Lost),
        }
    }
}
