use std::num::NonZeroUsize;

use crate::gpu::LentDevice;
use crate::{Engine, Error};

/// Where searches run. The answers are the same everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU, if there is one and the batch is large enough to gain from it, and else
    /// the CPU. The reason for using the CPU is logged.
    #[default]
    Auto,
    /// The best adapter, even a software one such as lavapipe. It is an error if there is none,
    /// or if it fails.
    Gpu,
    /// Like `Gpu`, but the CPU takes over if there is none or it fails.
    PreferGpu,
    /// The CPU.
    Cpu,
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
    pub(crate) backend: Backend,
    pub(crate) gpu_ix: usize,
    pub(crate) gpu_memory: u64,
    pub(crate) threads: Option<NonZeroUsize>,
    pub(crate) lent: Option<LentDevice>,
}

impl EngineBuilder {
    /// Chooses where searches run.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Chooses the adapter at `index` among [`gpus`](crate::gpus), instead of the first.
    pub fn gpu(mut self, index: usize) -> Self {
        self.gpu_ix = index;
        self
    }

    /// Caps the bytes of all the engine's GPU buffers together. The default is 256 MiB.
    ///
    /// More memory lets more searches run at once. A batch takes only what it can use.
    pub fn gpu_memory(mut self, bytes: u64) -> Self {
        self.gpu_memory = bytes;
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
    pub fn device(mut self, device: &crate::wgpu::Device, queue: &crate::wgpu::Queue) -> Self {
        self.lent = Some((device.clone(), queue.clone()));
        self
    }

    /// Starts the engine.
    ///
    /// # Errors
    /// If its threads cannot be started, or [`Backend::Gpu`] finds no GPU that it can open.
    pub fn build(self) -> Result<Engine, Error> {
        Engine::start(&self)
    }
}

impl Default for EngineBuilder {
    fn default() -> Self {
        Self {
            backend: Backend::default(),
            gpu_ix: 0,
            gpu_memory: 256 << 20,
            threads: None,
            lent: None,
        }
    }
}
