//! What the runtime asks of a backend.

use std::fmt::Debug;
use std::sync::Arc;

use pathwave_cpu::Cpu;
use pathwave_model::{Flag, Threads};

use super::cache::Cache;
use super::clock::{Clock, Reading};
use super::pacer::Pacer;
use crate::types::{Device, Error, Result};

/// Whether both backends work at once. Neither may then hold up the thread that drives the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Concurrency {
    Alone,
    Together,
}

/// Either backend.
pub(crate) trait Processor: Send + 'static {
    fn set_concurrency(&mut self, concurrency: Concurrency);

    /// Raised while its work waits for a kernel to compile.
    fn compiling(&self) -> Flag {
        Flag::default()
    }

    fn reading(&self, clock: &dyn Clock) -> Reading {
        Reading { seconds: clock.now(), n_cold_starts: 0 }
    }
}

impl Processor for Cpu {
    fn set_concurrency(&mut self, concurrency: Concurrency) {
        self.n_workers = self.threads.n_free() - usize::from(concurrency == Concurrency::Together);
    }
}

/// What the GPU has done in a batch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub launches: u64,
    pub peak_bytes: u64,
}

/// A GPU. Tests have a stand-in.
pub(crate) trait Accelerator: Processor + Debug + Sized {
    /// Says which to open.
    type Source: Clone + Debug + Send + Sync;

    /// Its allocator evicts from `cache`. It must not open a software adapter unless it `may_be_slow`.
    fn open(
        source: &Self::Source,
        may_be_slow: bool,
        cache: Cache,
        threads: Threads,
    ) -> impl Future<Output = Result<Self>> + Send;

    fn device(&self) -> Device;

    /// Whether an index of `bytes` in `n_buffers` would leave its searches enough memory.
    fn has_room_for(&self, bytes: u64, n_buffers: u64) -> bool;

    /// A budget that holds `bytes` beside all that cannot be evicted.
    fn budget_for(&self, bytes: u64) -> u64;

    /// Makes an error about the budget name one in which all of the work fits.
    fn explain(&self, mut error: Error, least_bytes: impl FnOnce() -> u64) -> Error {
        if let Error::BudgetTooSmall { needed, .. } = &mut error {
            *needed = self.budget_for(least_bytes()).max(*needed);
        }
        error
    }

    fn set_pacer(&mut self, pacer: Option<Arc<Pacer>>);

    /// Begins a batch, and returns what was used since the last call.
    fn take_usage(&mut self) -> Usage;

    /// Charges the frame for the work that has ended. Returns whether that was all.
    fn settle(&mut self) -> bool;

    /// Waits for all that it was given, and for the kernels of work to come.
    fn finish(&mut self) -> impl Future<Output = Result<()>> + Send;

    fn is_lost(&mut self) -> impl Future<Output = bool> + Send;
}
