//! The GPU backend, as the runtime sees it. `no_gpu.rs` stands in for this without wgpu.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use pathwave_core::{Adapter, AdapterKind, Allowance, Evict, GpuError, Identity, Throttle, wgpu};
pub(crate) use pathwave_core::{Gpu, ResidentBodies, ResidentCrowd, ResidentField, ResidentScents};
pub(crate) use pathwave_model::block_on;
use pathwave_model::{Flag, Layer, Threads};

use super::cache::Cache;
use super::clock::{Clock, Reading};
use super::index::Context;
use super::pacer::Pacer;
use super::processor::{Accelerator, Concurrency, Processor, Usage};
use crate::types::{Device, DeviceKind, Error, FrameBudget, GpuFault, Result};

/// Code that only a build with wgpu has: a `Result`, or a closure that makes one.
macro_rules! on_gpu {
    (|$cx:ident| $outcome:expr) => {
        async |$cx: &mut crate::runtime::gpu::OnGpu<'_, _>| Ok($outcome)
    };
    ($outcome:expr) => {
        async { Ok::<_, crate::types::Error>($outcome) }.await
    };
}
pub(crate) use on_gpu;

pub(crate) type OnGpu<'a, S = Layer> = Context<'a, S, Gpu>;
pub(crate) type LentDevice = (wgpu::Device, wgpu::Queue);

/// Which GPU to use, and how much of it.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub adapter_ix: usize,
    pub lent: Option<LentDevice>,
    pub budget_bytes: u64,
}

pub(crate) async fn adapters() -> Vec<Device> {
    Adapter::all().await.iter().map(|adapter| describe(adapter.identity())).collect()
}

impl Processor for Gpu {
    fn set_concurrency(&mut self, concurrency: Concurrency) {
        self.may_block = concurrency == Concurrency::Alone;
    }

    fn compiling(&self) -> Flag {
        self.compiling.clone()
    }

    fn reading(&self, clock: &dyn Clock) -> Reading {
        let seconds = clock.now() - self.time_stalled().as_secs_f64();
        Reading { seconds, n_cold_starts: self.n_cold_starts }
    }
}

impl Accelerator for Gpu {
    type Source = Source;

    async fn open(
        source: &Source,
        may_be_slow: bool,
        cache: Cache,
        threads: Threads,
    ) -> Result<Self> {
        let mut gpu = match source.lent.clone() {
            Some((device, queue)) => Gpu::borrow(device, queue, source.budget_bytes)?,
            None => {
                let adapter = Adapter::all().await.into_iter().nth(source.adapter_ix);
                let adapter = adapter
                    .filter(|it| may_be_slow || it.identity().kind() != AdapterKind::Software);
                Gpu::open(&adapter.ok_or(Error::NoGpu)?, source.budget_bytes).await?
            }
        };
        (gpu.cache, gpu.threads) = (Some(Box::new(cache) as _), threads);
        Ok(gpu)
    }

    fn device(&self) -> Device {
        describe(self.identity())
    }

    fn has_room_for(&self, bytes: u64, n_buffers: u64) -> bool {
        bytes <= self.largest_index(n_buffers)
    }

    fn budget_for(&self, bytes: u64) -> u64 {
        self.needed_for(bytes)
    }

    fn set_pacer(&mut self, pacer: Option<Arc<Pacer>>) {
        self.set_throttle(pacer.map(|pacer| pacer as _));
    }

    fn take_usage(&mut self) -> Usage {
        let usage = self.begin_batch();
        Usage { launches: usage.launches, peak_bytes: usage.peak_bytes }
    }

    fn settle(&mut self) -> bool {
        Self::settle(self)
    }

    async fn finish(&mut self) -> Result<()> {
        Ok(self.wait_until_ready().await?)
    }

    async fn is_lost(&mut self) -> bool {
        !self.responds().await
    }
}

impl Evict for Cache {
    fn evictable_bytes(&self) -> u64 {
        self.bytes(false)
    }

    fn evict_one(&self) -> bool {
        self.evict()
    }
}

impl Throttle for Pacer {
    fn admit(&self) -> BoxFuture<'_, Allowance> {
        Box::pin(async { allowance(self.allowance().await) })
    }

    fn admit_beside(&self, work: u32, time: Duration) -> Option<Allowance> {
        self.allowance_beside(work, time).map(allowance)
    }

    fn in_turn(&self, submit: &mut dyn FnMut()) {
        self.hold(submit);
    }

    fn charge(&self, work: u32, time: Option<Duration>) {
        self.spend(work, time);
    }

    fn note_delay(&self, delay: Duration) {
        self.add_delay(delay);
    }
}

fn allowance(budget: FrameBudget) -> Allowance {
    match budget {
        FrameBudget::Unlimited => Allowance::Unlimited,
        FrameBudget::Work(units) => Allowance::Work(units),
        FrameBudget::Time(time) => Allowance::Time(time),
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

#[doc(hidden)]
impl From<GpuError> for Error {
    fn from(error: GpuError) -> Self {
        let fault = match error {
            GpuError::BudgetTooSmall { needed, budget } => {
                return Self::BudgetTooSmall { needed, budget };
            }
            GpuError::OutOfMemory => GpuFault::OutOfMemory,
            GpuError::BeyondDeviceLimit { .. } | GpuError::Unsuitable(_) => GpuFault::Unsuitable,
            GpuError::Device(_) => GpuFault::Failed,
        };
        Self::Gpu { fault, message: error.to_string() }
    }
}
