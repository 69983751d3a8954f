use std::num::NonZeroUsize;
use std::sync::Arc;

use pathwave_model::Threads;
use web_time::Instant;

use super::engine::Engine;
use crate::runtime::Runtime;
use crate::runtime::gpu::{Source, adapters, block_on};
use crate::types::{Backend, Device, EngineId, Error, Result, SpaceId};

/// Every GPU adapter that the engine could use, best first. Software adapters count.
///
/// The engine takes the first, unless it is [told](EngineBuilder::gpu) another. `WGPU_BACKEND` narrows the
/// list to one graphics API, and `WGPU_ADAPTER_NAME` to the adapters whose names contain it.
pub fn gpus() -> Vec<Device> {
    block_on(gpus_async())
}

/// The [`async`](crate#async) form of [`gpus`].
pub async fn gpus_async() -> Vec<Device> {
    adapters().await
}

impl Engine {
    /// An engine that chooses its own backend, within 256 MiB of GPU memory.
    ///
    /// # Errors
    /// If its threads cannot be started.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// An engine with settings of your own.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }
}

/// Settings for an [`Engine`].
///
/// ```
/// use pathwave::{Backend, Engine};
///
/// let engine = Engine::builder().backend(Backend::Auto).gpu_memory(64 << 20).build()?;
/// # Ok::<(), pathwave::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct EngineBuilder {
    backend: Backend,
    gpu: Source,
    host_memory: u64,
    threads: Option<NonZeroUsize>,
}

impl EngineBuilder {
    /// Chooses where searches run.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Chooses the adapter at `index` among [`gpus`](crate::gpus), instead of the first.
    pub fn gpu(mut self, index: usize) -> Self {
        self.gpu.adapter_ix = index;
        self
    }

    /// Caps the bytes of all the engine's GPU buffers together. The default is 256 MiB.
    ///
    /// More memory lets more searches run at once. A batch takes only what it can use.
    pub fn gpu_memory(mut self, bytes: u64) -> Self {
        self.gpu.budget_bytes = bytes;
        self
    }

    /// Caps the bytes of the indexes that the CPU backend keeps. The default is 1 GiB.
    pub fn host_memory(mut self, bytes: u64) -> Self {
        self.host_memory = bytes;
        self
    }

    /// Sets the number of CPU threads. The default is one for each core.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Works on your device instead of opening one, so that you can bind the engine's buffers.
    ///
    /// It needs WebGPU's default limits for compute and no features. With
    /// [`TIMESTAMP_QUERY`](crate::wgpu::Features::TIMESTAMP_QUERY), frame budgets are measured rather
    /// than estimated. The engine sets no callbacks on it, and its errors do not reach yours.
    #[cfg(feature = "any-wgpu")]
    pub fn device(
        mut self,
        device: &pathwave_core::wgpu::Device,
        queue: &pathwave_core::wgpu::Queue,
    ) -> Self {
        self.gpu.lent = Some((device.clone(), queue.clone()));
        self
    }

    /// Starts the engine.
    ///
    /// # Errors
    /// If its threads cannot be started, or [`Backend::Gpu`] finds no GPU that it can open.
    pub fn build(self) -> Result<Engine> {
        block_on(self.build_async())
    }

    /// The [`async`](crate#async) form of [`build`](Self::build).
    pub async fn build_async(self) -> Result<Engine> {
        let threads = Threads::start(self.threads).map_err(|it| Error::Threads(it.to_string()))?;
        let has_lent_device = self.gpu.lent.is_some();
        let mut runtime = Runtime::new(
            self.backend,
            self.gpu,
            threads,
            // With 32 bits, no larger index could be allocated.
            self.host_memory.min(isize::MAX as u64),
            Arc::new(Instant::now()),
        );
        if has_lent_device || self.backend != Backend::Auto {
            runtime.open_gpu(true).await?;
        }
        Ok(Engine {
            id: EngineId(SpaceId::unique()),
            world: Default::default(),
            runtime,
            has_lent_device,
        })
    }
}

impl Default for EngineBuilder {
    fn default() -> Self {
        Self {
            backend: Backend::default(),
            gpu: Source { adapter_ix: 0, lent: None, budget_bytes: 256 << 20 },
            host_memory: 1 << 30,
            threads: None,
        }
    }
}
