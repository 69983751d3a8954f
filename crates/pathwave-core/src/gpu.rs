use std::task::Poll;

use pathwave_model::{Layer, Paths};

use crate::device::{Buffer, Device, Role};
use crate::memory::Budget;
use crate::search::Searcher;
use crate::{
    Adapter, AdapterKind, Batch, DeviceLimits, GpuError, ResidentLayer, SearchRun, SearchStats,
    Tuning,
};

/// An open device, with its memory budget and the kernels compiled so far.
#[derive(Debug)]
pub struct Gpu {
    pub(crate) device: Device,
    pub(crate) kind: AdapterKind,
    pub(crate) budget: Budget,
    pub(crate) tuning: Tuning,
    pub(crate) searcher: Searcher,
}

impl Gpu {
    /// Opens `adapter`. The engine's buffers on it will never total more than `budget_bytes`.
    pub fn open(
        adapter: &Adapter,
        limits: DeviceLimits,
        budget_bytes: u64,
    ) -> Result<Self, GpuError> {
        let (device, kind) = (adapter.open(limits)?, adapter.kind());
        let searcher = Searcher::new(&device);
        let (budget, tuning) = (Budget::new(budget_bytes), Tuning::default());
        Ok(Self { device, kind, budget, tuning, searcher })
    }

    /// Overrides the scheduler's choices for the batches that follow.
    pub fn tune(&mut self, tuning: Tuning) {
        self.tuning = tuning;
    }

    /// Copies `layer` to the GPU.
    pub fn upload(&mut self, layer: &Layer) -> Result<ResidentLayer, GpuError> {
        let bytes = ResidentLayer::bytes_for(layer.extent());
        let nodes = self.allocate("the layer", bytes).map_err(|error| match error {
            // Name a budget that lets the layer be searched, too.
            GpuError::BudgetTooSmall { .. } => self.too_small_to_search(layer, bytes),
            other => other,
        })?;
        let resident = self.device.checked(|| ResidentLayer::new(&self.device, nodes, layer))?;
        // Until its writes are submitted, dropping the layer would not free it.
        self.device.wait_until_idle()?;
        Ok(resident)
    }

    /// Answers `batch` into `paths`, and calls `progress` with the number answered so far.
    ///
    /// This blocks. It is a loop over [`SearchRun`], which does not.
    pub fn solve(
        &mut self,
        batch: &Batch<'_>,
        paths: &mut Paths,
        mut progress: impl FnMut(usize),
    ) -> Result<SearchStats, GpuError> {
        let mut run = SearchRun::new(batch, paths);
        loop {
            let state = run.advance(self, batch, paths)?;
            progress(run.n_answered());
            match state {
                Poll::Ready(stats) => return Ok(stats),
                Poll::Pending => run.wait(self)?,
            }
        }
    }

    /// A storage buffer for data that stays. Idle scratch memory makes way for it.
    fn allocate(&mut self, label: &'static str, bytes: u64) -> Result<Buffer, GpuError> {
        if bytes > self.budget.available() && self.searcher.release_workspace() {
            self.device.wait_until_idle()?;
        }
        self.device.buffer(&mut self.budget, label, Role::Storage, bytes)
    }
}
