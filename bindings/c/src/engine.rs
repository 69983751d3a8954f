//! The engine, which is a scheduler that all its handles share.

use std::mem::MaybeUninit;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use bytemuck::CheckedBitPattern;
use pathwave::{Backend, Engine, Error, FrameBudget, Scheduler};

use crate::failure::{PathwaveResult, Result, guard, invalid};
use crate::pointers::{choice, free, give, required, settings};

/// The requests that may wait in tickets.
pub(crate) const CAPACITY: usize = 1 << 24;
const MAX_THREADS: u32 = 1024;

/// The threads, the GPU and the memory budgets that some maps share.
#[derive(Clone)]
pub struct PathwaveEngine {
    pub(crate) scheduler: Arc<Scheduler>,
}

impl PathwaveEngine {
    /// Does `work` after the edits so far, ahead of tickets that are not pinned, and whatever the frame budget.
    pub(crate) fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Engine) -> Result<T, Error> + Send + 'static,
    ) -> Result<T> {
        Ok(self.scheduler.finish(self.scheduler.run(work)?)?)
    }
}

/// Where searches run. The answers are the same everywhere.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum PathwaveBackend {
    /// Whichever is faster for each batch, and the CPU if there is no GPU.
    Auto = 0,
    /// The GPU, or an error.
    Gpu = 1,
    /// No GPU's driver is loaded.
    Cpu = 2,
}

/// Settings for `pathwave_engine_new`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PathwaveEngineOptions {
    /// `sizeof(PathwaveEngineOptions)`.
    pub size: usize,
    /// A `PathwaveBackend`.
    pub backend: u32,
    /// The index of the GPU, in the order of the command `pathwave devices`.
    pub gpu: u32,
    /// Up to 1,024. The default is one for each core.
    pub threads: u32,
    /// The most bytes of GPU memory. The default is 256 MiB.
    pub gpu_memory: u64,
    /// The most bytes for indexes in the host's memory. The default is 1 GiB.
    pub host_memory: u64,
}

/// Starts an engine. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_engine_new(
    options: *const PathwaveEngineOptions,
    out: Option<&mut MaybeUninit<*mut PathwaveEngine>>,
) -> PathwaveResult {
    give(out, || {
        // SAFETY: The header asks this of every struct of settings.
        let options = unsafe { settings(options, "options") }?;
        let backend = match choice(options.backend, "PathwaveBackend")? {
            PathwaveBackend::Auto => Backend::Auto,
            PathwaveBackend::Gpu => Backend::Gpu,
            PathwaveBackend::Cpu => Backend::Cpu,
        };
        if options.threads > MAX_THREADS {
            return Err(invalid(format!("there may be up to {MAX_THREADS} threads")));
        }
        let mut builder = Engine::builder().backend(backend).gpu(options.gpu as usize);
        if let Some(threads) = NonZeroUsize::new(options.threads as usize) {
            builder = builder.threads(threads);
        }
        if options.gpu_memory != 0 {
            builder = builder.gpu_memory(options.gpu_memory);
        }
        if options.host_memory != 0 {
            builder = builder.host_memory(options.host_memory);
        }
        let scheduler = Scheduler::with_capacity(builder.build()?, CAPACITY)?;
        Ok(PathwaveEngine { scheduler: scheduler.into() })
    })
}

/// Begins a frame, in which tickets may use the GPU for about `microseconds`, or with 0 at will.
///
/// Until it is first called there is no limit. After that their GPU work waits for frames, so call it
/// in each. The CPU's work is not limited. It does not block.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_engine_frame(
    engine: Option<&PathwaveEngine>,
    microseconds: u32,
) -> PathwaveResult {
    guard(|| {
        required(engine, "engine")?.scheduler.frame(match microseconds {
            0 => FrameBudget::Unlimited,
            _ => FrameBudget::Time(Duration::from_micros(microseconds.into())),
        });
        Ok(())
    })
}

/// The engine stops once its maps, layers and tickets are freed too. The last to go waits for that.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_engine_free(engine: Option<Box<PathwaveEngine>>) {
    free(engine);
}
