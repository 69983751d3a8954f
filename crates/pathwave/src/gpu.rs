//! The engine's use of the GPU backend. `no_gpu.rs` stands in for it without the `gpu` feature.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use pathwave_core::{
    Adapter, AdapterKind, Batch, DeviceLimits, Gpu, GpuError, ResidentHierarchy, ResidentLayer,
    Routing, Usage,
};
pub(crate) use pathwave_core::{ResidentCrowd, ResidentField, ResidentScents};
use pathwave_model::hierarchy::{Lattice, Trip};
use pathwave_model::{
    Agent, DiffusionPlan, FieldPlan, FieldWords, Guidance, Layer, PathsWriter, Rect, Scent,
};

use crate::{
    Cell, ClusterSize, Device, DeviceKind, Error, FieldSample, LayerId, Options, Paths, Report,
    Request,
};

/// Every GPU adapter that the engine could use, best first. Software adapters count.
///
/// The engine takes the first. `WGPU_BACKEND` narrows the list to one graphics API, and
/// `WGPU_ADAPTER_NAME` to the adapters whose names contain it.
pub fn gpus() -> Vec<Device> {
    Adapter::all().iter().map(describe).collect()
}

/// An open GPU, and the layers that have been copied to it.
#[derive(Debug)]
pub(crate) struct GpuBackend {
    device: Device,
    gpu: Gpu,
    residents: HashMap<LayerId, Resident>,
}

/// A layer on the GPU, and what has been built on it. All of it can be made again.
#[derive(Debug)]
struct Resident {
    layer: ResidentLayer,
    hierarchy: Option<ResidentHierarchy>,
}

/// The room that work needs beside its layer, so that an error can name a budget that is enough.
#[derive(Clone, Copy, Debug)]
enum Need {
    Search,
    Hierarchy(ClusterSize),
    Bytes(u64),
}

impl GpuBackend {
    /// Opens the best adapter whose kind is `acceptable`.
    pub fn open(acceptable: fn(DeviceKind) -> bool, budget_bytes: u64) -> Result<Self, Error> {
        let mut adapters = Adapter::all().into_iter();
        let adapter = adapters.find(|adapter| acceptable(describe(adapter).kind));
        let adapter = adapter.ok_or(Error::NoGpu)?;
        let gpu = Gpu::open(&adapter, DeviceLimits::Best, budget_bytes).map_err(convert)?;
        Ok(Self { device: describe(&adapter), gpu, residents: HashMap::new() })
    }

    /// Copies `layer` to the GPU, unless it is there.
    pub fn prepare(&mut self, id: LayerId, layer: &Layer) -> Result<(), Error> {
        self.with_room_for(id, layer, Need::Search, |gpu, _| gpu.wait_until_idle())
    }

    pub fn forget(&mut self, id: LayerId) {
        self.residents.remove(&id);
    }

    pub fn solve(
        &mut self,
        id: LayerId,
        layer: &Layer,
        requests: &[Request],
        guidance: Guidance,
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<(), Error> {
        self.with_room_for(id, layer, Need::Search, |gpu, resident| {
            let batch = Batch { layer, resident: &resident.layer, requests, guidance };
            gpu.solve(&batch, paths, |n_answered| options.report_progress(n_answered)).map(drop)
        })
    }

    /// Brings the GPU's copy of a layer up to date, or else drops it, to be copied afresh.
    pub fn refresh(&mut self, id: LayerId, layer: &Layer, changed: &[Rect]) {
        let Some(resident) = self.residents.get_mut(&id) else { return };
        if self.gpu.refresh(layer, &resident.layer, changed).is_err() {
            return self.forget(id);
        }
        resident.hierarchy = resident.hierarchy.take().and_then(|hierarchy| {
            self.gpu.refresh_hierarchy(layer, &resident.layer, hierarchy, changed).ok()?
        });
        if self.gpu.flush().is_err() {
            self.forget(id);
        }
    }

    pub fn prepare_hierarchy(
        &mut self,
        id: LayerId,
        layer: &Layer,
        size: ClusterSize,
    ) -> Result<(), Error> {
        self.with_hierarchy(id, layer, size, |gpu, _| gpu.wait_until_idle())
    }

    pub fn store_routes(
        &mut self,
        id: LayerId,
        layer: &Layer,
        size: ClusterSize,
    ) -> Result<bool, Error> {
        self.with_hierarchy(id, layer, size, Gpu::store_routes)
    }

    pub fn route(
        &mut self,
        id: LayerId,
        layer: &Layer,
        trips: &[Trip],
        options: &Options<'_>,
        writer: &mut PathsWriter<'_>,
        progress: &dyn Fn(usize),
    ) -> Result<(), Error> {
        self.with_hierarchy(id, layer, options.cluster_size, |gpu, routing| {
            gpu.route(routing, trips, options.refinement, writer, progress)
        })
    }

    pub fn build_fields(
        &mut self,
        id: LayerId,
        layer: &Layer,
        plans: &[FieldPlan],
    ) -> Result<Vec<ResidentField>, Error> {
        let need = Need::Bytes(Gpu::bytes_for_fields(layer, plans));
        self.with_room_for(id, layer, need, |gpu, resident| {
            gpu.build_fields(layer, &resident.layer, plans)
        })
    }

    pub fn repair_field(
        &mut self,
        id: LayerId,
        layer: &Layer,
        plan: &FieldPlan,
        field: &mut ResidentField,
        changed: &[Rect],
    ) -> Result<(), Error> {
        self.with_room_for(id, layer, Need::Bytes(0), |gpu, resident| {
            gpu.repair_field(layer, &resident.layer, plan, field, changed)
        })
    }

    pub fn read_field(&mut self, field: &ResidentField) -> Result<FieldWords, Error> {
        self.with_room(|gpu| gpu.read_field(field))
    }

    pub fn sample_field(
        &mut self,
        field: &ResidentField,
        cells: &[Cell],
    ) -> Result<Vec<FieldSample>, Error> {
        self.with_room(|gpu| gpu.sample_field(field, cells))
    }

    pub fn new_diffusion(
        &mut self,
        id: LayerId,
        layer: &Layer,
    ) -> Result<(ResidentScents, ResidentField), Error> {
        let need = Need::Bytes(Gpu::bytes_for_diffusion(layer.extent()));
        self.with_room_for(id, layer, need, |gpu, _| gpu.new_diffusion(layer.extent()))
    }

    pub fn diffuse(
        &mut self,
        id: LayerId,
        layer: &Layer,
        plan: &DiffusionPlan,
        scents: &mut ResidentScents,
        field: &ResidentField,
    ) -> Result<u32, Error> {
        self.with_room_for(id, layer, Need::Bytes(0), |gpu, resident| {
            gpu.diffuse((layer, &resident.layer), plan, scents, field)
        })
    }

    pub fn read_scents(&mut self, scents: &ResidentScents) -> Result<Vec<Scent>, Error> {
        self.with_room(|gpu| gpu.read_scents(scents))
    }

    pub fn write_scents(
        &mut self,
        scents: &mut ResidentScents,
        values: &[Scent],
    ) -> Result<(), Error> {
        self.gpu.write_scents(scents, values).map_err(convert)
    }

    pub fn upload_crowd(&mut self, agents: &[Agent]) -> Result<ResidentCrowd, Error> {
        self.with_room(|gpu| gpu.upload_crowd(agents))
    }

    pub fn read_crowd(&mut self, crowd: &ResidentCrowd) -> Result<Vec<Agent>, Error> {
        self.with_room(|gpu| gpu.read_crowd(crowd))
    }

    pub fn walk(&mut self, crowd: &mut ResidentCrowd, field: &ResidentField) -> Result<(), Error> {
        self.gpu.walk(crowd, field).map_err(convert)
    }

    /// Runs `work`, which may use the GPU in several calls, and reports on it.
    pub fn reporting(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        self.gpu.take_usage();
        work(self)?;
        let Usage { launches, peak_bytes, expansions } = self.gpu.take_usage();
        Ok(Report { device: self.device.clone(), launches, peak_gpu_bytes: peak_bytes, expansions })
    }

    pub fn raw_device(&self) -> (&crate::wgpu::Device, &crate::wgpu::Queue) {
        self.gpu.raw_device()
    }

    /// Runs `work`, which needs no layer. If the budget is too small, all layers make way.
    fn with_room<T>(
        &mut self,
        mut work: impl FnMut(&mut Gpu) -> Result<T, GpuError>,
    ) -> Result<T, Error> {
        match work(&mut self.gpu) {
            Err(GpuError::BudgetTooSmall { .. }) => {
                self.residents.clear();
                work(&mut self.gpu)
            }
            result => result,
        }
        .map_err(convert)
    }

    /// Runs `work` with `layer` and its abstraction on the GPU.
    fn with_hierarchy<T>(
        &mut self,
        id: LayerId,
        layer: &Layer,
        size: ClusterSize,
        mut work: impl FnMut(&mut Gpu, &mut Routing<'_>) -> Result<T, GpuError>,
    ) -> Result<T, Error> {
        self.with_room_for(
            id,
            layer,
            Need::Hierarchy(size),
            |gpu, Resident { layer: resident, hierarchy }| {
                hierarchy.take_if(|built| built.lattice() != Lattice::new(layer.extent(), size));
                let hierarchy = match hierarchy {
                    Some(built) => built,
                    None => hierarchy.insert(gpu.build_hierarchy(layer, resident, size)?),
                };
                work(gpu, &mut Routing { layer, resident, hierarchy })
            },
        )
    }

    /// Runs `work` with `layer` on the GPU. If the budget is too small, other layers make way, and
    /// then what was built on this one.
    fn with_room_for<T>(
        &mut self,
        id: LayerId,
        layer: &Layer,
        need: Need,
        mut work: impl FnMut(&mut Gpu, &mut Resident) -> Result<T, GpuError>,
    ) -> Result<T, Error> {
        let mut is_stripped = false;
        loop {
            let resident = match self.residents.entry(id) {
                Entry::Occupied(entry) => Ok(entry.into_mut()),
                Entry::Vacant(entry) => match need {
                    Need::Search => self.gpu.upload(layer),
                    Need::Hierarchy(size) => self.gpu.upload_for_hierarchy(layer, size),
                    Need::Bytes(bytes) => self.gpu.upload_beside(layer, bytes),
                }
                .map(|layer| entry.insert(Resident { layer, hierarchy: None })),
            };
            let result = resident.and_then(|resident| work(&mut self.gpu, resident));
            if is_stripped || !matches!(result, Err(GpuError::BudgetTooSmall { .. })) {
                return result.map_err(convert);
            }
            if self.residents.keys().any(|&other| other != id) {
                log::debug!("taking other layers off the GPU to make room for {id:?}");
                self.residents.retain(|&other, _| other == id);
            } else if self
                .residents
                .get_mut(&id)
                .and_then(|resident| resident.hierarchy.take())
                .is_some()
            {
                is_stripped = true;
            } else {
                return result.map_err(convert);
            }
        }
    }
}

fn describe(adapter: &Adapter) -> Device {
    let kind = match adapter.kind() {
        AdapterKind::Discrete => DeviceKind::DiscreteGpu,
        AdapterKind::Integrated => DeviceKind::IntegratedGpu,
        AdapterKind::Software => DeviceKind::SoftwareGpu,
    };
    Device { name: adapter.name().to_owned(), kind, api: adapter.api(), driver: adapter.driver() }
}

/// Not a `From`, which would make the backend's error part of the public interface.
fn convert(error: GpuError) -> Error {
    match error {
        GpuError::BudgetTooSmall { needed, budget } => Error::BudgetTooSmall { needed, budget },
        other => Error::Gpu(other.to_string()),
    }
}
