//! The engine's use of the GPU backend. `no_gpu.rs` stands in for it without the `gpu` feature.

mod batch;
mod fields;
mod graphs;
mod paths;
mod residents;
mod throttle;

use std::collections::HashMap;
use std::sync::Arc;

use pathwave_core::{
    Adapter, AdapterKind, DeviceLimits, Gpu, GpuError, Identity, ResidentGraph, Usage,
};
pub(crate) use pathwave_core::{ResidentCrowd, ResidentField, ResidentScents};

use crate::scheduler::Pacer;
use crate::{Device, DeviceKind, Error, GpuFault, GraphId, LayerId, Report};
pub use batch::{GpuBatch, GpuBatchSpec};
use residents::Resident;

pub(crate) type LentDevice = (crate::wgpu::Device, crate::wgpu::Queue);

/// Every GPU adapter that the engine could use, best first. Software adapters count.
///
/// The engine takes the first, unless it is [told](crate::EngineBuilder::gpu) another. `WGPU_BACKEND` narrows the list to one graphics API, and
/// `WGPU_ADAPTER_NAME` to the adapters whose names contain it.
pub fn gpus() -> Vec<Device> {
    Adapter::all().iter().map(|adapter| describe(adapter.identity())).collect()
}

/// An open GPU, and the layers that have been copied to it.
#[derive(Debug)]
pub(crate) struct GpuBackend {
    device: Device,
    gpu: Gpu,
    residents: HashMap<LayerId, Resident>,
    graphs: HashMap<GraphId, ResidentGraph>,
}

impl GpuBackend {
    /// Opens the adapter at `gpu_ix` among [`gpus`], if its kind is `acceptable`.
    pub fn open(
        gpu_ix: usize,
        acceptable: fn(DeviceKind) -> bool,
        budget_bytes: u64,
    ) -> Result<Self, Error> {
        let adapter = Adapter::all()
            .into_iter()
            .nth(gpu_ix)
            .filter(|it| acceptable(describe(it.identity()).kind));
        Gpu::open(&adapter.ok_or(Error::NoGpu)?, DeviceLimits::Best, budget_bytes)
            .map(Self::on)
            .map_err(convert)
    }

    pub fn borrow((device, queue): LentDevice, budget_bytes: u64) -> Result<Self, Error> {
        Gpu::borrow(device, queue, budget_bytes).map(Self::on).map_err(convert)
    }

    fn on(gpu: Gpu) -> Self {
        Self {
            device: describe(&gpu.identity()),
            gpu,
            residents: HashMap::new(),
            graphs: HashMap::new(),
        }
    }

    pub fn kind(&self) -> DeviceKind {
        self.device.kind
    }

    pub fn is_borrowed(&self) -> bool {
        self.gpu.is_borrowed()
    }

    pub fn is_lost(&mut self) -> bool {
        self.gpu.is_lost()
    }

    pub fn set_pacer(&mut self, pacer: Option<Arc<Pacer>>) {
        self.gpu.set_throttle(pacer.map(|pacer| pacer as _));
    }

    /// Runs `work`, which may use the GPU in several calls, and reports on it.
    pub fn reporting(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        self.gpu.take_usage();
        work(self)?;
        let Usage { launches, peak_bytes, expansions } = self.gpu.take_usage();
        Ok(Report {
            device: self.device.clone(),
            launches,
            peak_gpu_bytes: peak_bytes,
            expansions,
            gpu_fault: None,
        })
    }

    /// Leaves the scratch memory of earlier queries to the searches that follow.
    pub fn release_slots(&mut self) {
        self.gpu.release_slots();
    }

    pub fn raw_device(&self) -> (&crate::wgpu::Device, &crate::wgpu::Queue) {
        self.gpu.raw_device()
    }
}

fn describe(adapter: &Identity) -> Device {
    let kind = match adapter.kind() {
        AdapterKind::Discrete => DeviceKind::DiscreteGpu,
        AdapterKind::Integrated => DeviceKind::IntegratedGpu,
        AdapterKind::Software => DeviceKind::SoftwareGpu,
    };
    Device { name: adapter.name().to_owned(), kind, api: adapter.api(), driver: adapter.driver() }
}

/// Not a `From`, which would make the backend's error part of the public interface.
pub(crate) fn convert(error: GpuError) -> Error {
    let fault = match error {
        GpuError::BudgetTooSmall { needed, budget } => {
            return Error::BudgetTooSmall { needed, budget };
        }
        GpuError::OutOfMemory => GpuFault::OutOfMemory,
        GpuError::BeyondDeviceLimit { .. } | GpuError::Unsuitable(_) => GpuFault::Unsuitable,
        GpuError::Device(_) => GpuFault::Failed,
    };
    Error::Gpu { fault, message: error.to_string() }
}
