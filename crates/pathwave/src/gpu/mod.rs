//! The engine's use of the GPU backend. `no_gpu.rs` stands in for it without the `gpu` feature.

mod fields;
mod graphs;
mod paths;
mod residents;

use std::collections::HashMap;

use pathwave_core::{Adapter, AdapterKind, DeviceLimits, Gpu, GpuError, ResidentGraph, Usage};
pub(crate) use pathwave_core::{ResidentCrowd, ResidentField, ResidentScents};

use crate::{Device, DeviceKind, Error, GraphId, LayerId, Report};
use residents::Resident;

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
    graphs: HashMap<GraphId, ResidentGraph>,
}

impl GpuBackend {
    /// Opens the best adapter whose kind is `acceptable`.
    pub fn open(acceptable: fn(DeviceKind) -> bool, budget_bytes: u64) -> Result<Self, Error> {
        let mut adapters = Adapter::all().into_iter();
        let adapter = adapters.find(|adapter| acceptable(describe(adapter).kind));
        let adapter = adapter.ok_or(Error::NoGpu)?;
        let gpu = Gpu::open(&adapter, DeviceLimits::Best, budget_bytes).map_err(convert)?;
        Ok(Self {
            device: describe(&adapter),
            gpu,
            residents: HashMap::new(),
            graphs: HashMap::new(),
        })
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

    /// Leaves the scratch memory of earlier trips to the searches that follow.
    pub fn release_slots(&mut self) {
        self.gpu.release_slots();
    }

    pub fn raw_device(&self) -> (&crate::wgpu::Device, &crate::wgpu::Queue) {
        self.gpu.raw_device()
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
