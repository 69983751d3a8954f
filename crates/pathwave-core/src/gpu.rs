use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use pathwave_model::{Flag, Threads, can_await_gpu};
use web_time::Instant;

use crate::adapter::check_limits;
use crate::budget::Budget;
use crate::device::{BufferPool, Device, Kernel, Kernels, Owner, Stopwatch, Submission};
use crate::pace::{Pace, Throttle};
use crate::shaders::KernelVariant;
use crate::{Adapter, AdapterKind, GpuError, Identity, Result, Tuning};

/// An open device, with its memory budget and the kernels compiled so far.
#[derive(Debug)]
pub struct Gpu {
    /// Overrides of the solvers' own choices.
    pub tuning: Tuning,
    /// Whether a wait may hold up a thread that is in [`block_on`](pathwave_model::block_on).
    pub may_block: bool,
    /// Sees what is asked of the device, and can make it fail.
    pub interceptor: Option<Box<dyn Interceptor>>,
    /// What can be evicted when the budget runs short.
    pub cache: Option<Box<dyn Evict>>,
    /// For copying results.
    pub threads: Threads,
    /// For tuning, and for tests that force an overflow.
    pub counts: SearchCounts,
    pub(crate) device: Device,
    identity: Identity,
    kernels: Kernels,
    pub(crate) budget: Budget,
    pub(crate) pool: BufferPool,
    /// Least recently used first.
    pub(crate) idle: Vec<IdleScratch>,
    pub(crate) pace: Option<Pace>,
    /// `None` once it is known to be done.
    pub(crate) last_submission: Option<Submission>,
    pub(crate) usage: Usage,
    pub(crate) stalls: Stalls,
    /// Raised while work waits for its kernels, which the CPU could do meanwhile.
    pub compiling: Flag,
    /// Compilations and large allocations. The launch that follows one can take tens of milliseconds
    /// longer.
    pub n_cold_starts: u64,
}

/// Buffers that a solver has left for the next batch.
#[derive(Debug)]
pub(crate) struct IdleScratch {
    pub workspace: Box<dyn Any + Send + Sync>,
    pub bytes: u64,
    /// Whether it was used in this batch, and so will likely be in the next.
    pub is_current: bool,
}

/// The indexes that an engine keeps on the GPU.
pub trait Evict: Debug + Send + Sync {
    /// The bytes of those that are not in use.
    fn evictable_bytes(&self) -> u64;
    /// Returns false if none could go.
    fn evict_one(&self) -> bool;
}

/// Stands between the driver and the device, where tests bring in faults.
pub trait Interceptor: Debug + Send + Sync {
    /// An error is taken for the device's own.
    fn before(&mut self, event: Event) -> Result<()>;
}

/// Something that is asked of the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A new buffer, with which the engine has this many bytes in all.
    Allocate(u64),
    /// Commands.
    Submit,
}

/// What some work has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Submissions that ran kernels.
    pub launches: u64,
    /// The most bytes of the budget in use at once.
    pub peak_bytes: u64,
}

/// What A* has done since the device was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SearchCounts {
    /// Steps, summed over all workgroups.
    pub steps: u64,
    /// Searches that were started again because the page pool ran dry.
    pub restarts: u64,
    /// Launches whose output filled up, so that some paths waited for the next.
    pub full_outputs: u64,
}

/// The nanoseconds spent compiling, allocating, and waiting for a frame or for the application's work.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stalls(Arc<AtomicU64>);

pub(crate) struct Stall(Stalls, Instant);

impl Stalls {
    /// Counts the time until the result is dropped.
    pub fn begin(&self) -> Stall {
        Stall(self.clone(), Instant::now())
    }
}

impl Stall {
    /// Leaves out the time in which the device `worked`, or all if that is not known.
    pub fn end_without(mut self, worked: Option<Duration>) {
        self.1 = worked.map_or_else(Instant::now, |worked| self.1 + worked);
    }
}

impl Drop for Stall {
    fn drop(&mut self) {
        self.0.0.fetch_add(self.1.elapsed().as_nanos() as u64, Relaxed);
    }
}

impl Gpu {
    /// Opens `adapter`. The engine's buffers on it will never total more than `budget_bytes`.
    pub async fn open(adapter: &Adapter, budget_bytes: u64) -> Result<Self> {
        Ok(Self::on(adapter.open().await?, budget_bytes))
    }

    /// Works on an application's device, within its limits, and leaves its callbacks alone.
    pub fn borrow(device: wgpu::Device, queue: wgpu::Queue, budget_bytes: u64) -> Result<Self> {
        check_limits(&device.limits())?;
        Ok(Self::on(Device::new(device, queue, Owner::Application), budget_bytes))
    }

    fn on(device: Device, budget_bytes: u64) -> Self {
        Self {
            tuning: Tuning::default(),
            may_block: true,
            interceptor: None,
            cache: None,
            threads: Threads::default(),
            identity: Identity(device.raw().0.adapter_info()),
            device,
            kernels: Kernels::default(),
            budget: Budget::new(budget_bytes),
            pool: BufferPool::default(),
            idle: Vec::new(),
            pace: None,
            last_submission: None,
            usage: Usage::default(),
            counts: SearchCounts::default(),
            stalls: Stalls::default(),
            compiling: Flag::default(),
            n_cold_starts: 0,
        }
    }

    /// What the device says of itself.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// The device and the queue that the engine's buffers belong to.
    pub fn raw_device(&self) -> (&wgpu::Device, &wgpu::Queue) {
        self.device.raw()
    }

    /// Makes every later submission wait for `throttle`, or for nothing.
    pub fn set_throttle(&mut self, throttle: Option<Arc<dyn Throttle>>) {
        self.pace = throttle
            .map(|it| Pace::new(it, || Stopwatch::new(&self.device, &self.pool, &self.budget)));
    }

    /// Returns what the work has taken since this was last called.
    pub fn begin_batch(&mut self) -> Usage {
        self.idle.iter_mut().for_each(|idle| idle.is_current = false);
        std::mem::take(&mut self.usage)
    }

    /// The time so far that says nothing of the device's speed.
    pub fn time_stalled(&self) -> Duration {
        Duration::from_nanos(self.stalls.0.load(Relaxed))
    }

    pub(crate) fn kind(&self) -> AdapterKind {
        self.identity.kind()
    }

    /// It may still be compiling. The driver waits for it, and so must whoever records elsewhere.
    pub(crate) fn kernel(&mut self, variant: KernelVariant) -> Result<Kernel> {
        self.kernels.get(variant, || self.device.compiler(variant))
    }

    /// Starts on a kernel that later work will need.
    pub(crate) fn compile_ahead(&mut self, variant: KernelVariant) -> Result<()> {
        self.kernels.start(variant, || self.device.compiler(variant)).map(drop)
    }

    /// Waits until the GPU is idle, and the kernels of later work are there too.
    pub async fn wait_until_ready(&mut self) -> Result<()> {
        self.kernels.need_all();
        self.wait_until_idle().await
    }

    /// Waits for the kernels that have been asked for. Every wait for the GPU begins with this.
    pub(crate) async fn wait_for_kernels(&mut self) -> Result<()> {
        if !can_await_gpu() {
            let cause = "in a browser only the async form of a call can use the GPU";
            return Err(GpuError::Unsuitable(cause.into()));
        } else if !self.kernels.are_due() {
            return Ok(());
        }
        let _waiting = (self.stalls.begin(), self.compiling.raise());
        self.n_cold_starts += 1;
        self.kernels.wait().await
    }

    pub(crate) fn intercept(&mut self, event: Event) -> Result<()> {
        self.interceptor.as_mut().map_or(Ok(()), |interceptor| interceptor.before(event))
    }
}
