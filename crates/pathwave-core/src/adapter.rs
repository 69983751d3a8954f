use crate::device::{Device, Owner};
use crate::{GpuError, Result};

/// A GPU, or a software stand-in for one, as reached through one graphics API.
#[derive(Clone, Debug)]
pub struct Adapter {
    handle: wgpu::Adapter,
    identity: Identity,
}

/// What an adapter or a device says of itself.
#[derive(Clone, Debug)]
pub struct Identity(pub(crate) wgpu::AdapterInfo);

/// What an adapter runs on, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AdapterKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the CPU's memory, or of which nothing more is known.
    Integrated,
    /// The CPU: lavapipe, SwiftShader or WARP.
    Software,
}

impl Adapter {
    /// Every adapter that can run the kernels, best first.
    ///
    /// Honours wgpu's usual variables, `WGPU_BACKEND` and `WGPU_ADAPTER_NAME`.
    pub async fn all() -> Vec<Self> {
        let wanted_name = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let settings = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let backends = settings.backends & wgpu::Backends::PRIMARY;
        let mut adapters: Vec<_> = offered(wgpu::InstanceDescriptor { backends, ..settings })
            .await
            .into_iter()
            .filter(|handle| check_limits(&handle.limits()).is_ok())
            .map(|handle| Self { identity: Identity(handle.get_info()), handle })
            .filter(|adapter| adapter.identity.name().to_lowercase().contains(&wanted_name))
            .collect();
        adapters.sort_by_key(|adapter| adapter.identity.kind());
        adapters
    }

    /// What it says of itself.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Asks for WebGPU's limits, but for buffers as large as the adapter allows, and its clock.
    pub(crate) async fn open(&self) -> Result<Device> {
        let best = self.handle.limits();
        let required_limits = wgpu::Limits {
            max_buffer_size: best.max_buffer_size,
            max_storage_buffer_binding_size: best.max_storage_buffer_binding_size,
            ..portable_limits(&best)
        };
        let required_features = self.handle.features() & wgpu::Features::TIMESTAMP_QUERY;
        let request = self.handle.request_device(&wgpu::DeviceDescriptor {
            label: Some("pathwave"),
            required_limits,
            required_features,
            // Small blocks keep what the allocator holds close to what the budget counts.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let (device, queue) = request.await.map_err(GpuError::device)?;
        Ok(Device::new(device, queue, Owner::Engine))
    }
}

impl Identity {
    /// The name that the driver reports.
    pub fn name(&self) -> &str {
        // A browser may keep it to itself.
        if self.0.name.is_empty() { "WebGPU" } else { &self.0.name }
    }

    /// What it runs on.
    pub fn kind(&self) -> AdapterKind {
        match self.0.device_type {
            wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
            wgpu::DeviceType::Cpu => AdapterKind::Software,
            _ => AdapterKind::Integrated,
        }
    }

    /// The graphics API, such as `vulkan`.
    pub fn api(&self) -> &'static str {
        self.0.backend.to_str()
    }

    /// The driver's name and version.
    pub fn driver(&self) -> String {
        format!("{} {}", self.0.driver, self.0.driver_info).trim().to_owned()
    }
}

#[cfg(not(target_family = "wasm"))]
async fn offered(settings: wgpu::InstanceDescriptor) -> Vec<wgpu::Adapter> {
    // The last instance to go unloads the driver, and NVIDIA's can be loaded only so many times.
    static FIRST: std::sync::OnceLock<wgpu::Instance> = std::sync::OnceLock::new();
    let (backends, instance) = (settings.backends, wgpu::Instance::new(settings));
    FIRST.get_or_init(|| instance.clone());
    instance.enumerate_adapters(backends).await
}

#[cfg(target_family = "wasm")]
async fn offered(settings: wgpu::InstanceDescriptor) -> Vec<wgpu::Adapter> {
    // Outside a page and a dedicated worker, as in Node, wgpu panics if it is simply asked for adapters.
    let has_webgpu = send_wrapper::SendWrapper::new(wgpu::util::is_browser_webgpu_supported());
    if !pathwave_model::can_await_gpu() || !has_webgpu.await {
        return Vec::new();
    }
    // A browser offers one adapter, and on a laptop the weaker unless it is asked.
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let wish = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    Vec::from_iter(wgpu::Instance::new(settings).request_adapter(&wish).await)
}

/// Whether the kernels can run within `limits`.
pub(crate) fn check_limits(limits: &wgpu::Limits) -> Result<()> {
    let mut outcome = Ok(());
    portable_limits(limits).check_limits_with_fail_fn(limits, true, |name, needed, allowed| {
        outcome = Err(GpuError::Unsuitable(format!(
            "the device's {name} is {allowed}, and must be {needed}"
        )));
    });
    outcome
}

/// WebGPU's default limits for compute. A device may fall short of those for rendering, and of the
/// size of a buffer, which is asked when one is made.
fn portable_limits(offered: &wgpu::Limits) -> wgpu::Limits {
    let default = wgpu::Limits::default();
    wgpu::Limits {
        max_storage_buffers_per_shader_stage: default.max_storage_buffers_per_shader_stage,
        max_compute_workgroup_storage_size: default.max_compute_workgroup_storage_size,
        max_compute_invocations_per_workgroup: default.max_compute_invocations_per_workgroup,
        max_compute_workgroup_size_x: default.max_compute_workgroup_size_x,
        max_compute_workgroups_per_dimension: default.max_compute_workgroups_per_dimension,
        ..default.or_worse_values_from(offered)
    }
}
