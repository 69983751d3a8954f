use std::sync::Arc;
use std::task::Poll;

use bytemuck::Pod;
use pathwave_model::{Layer, Paths, Rect};

use crate::adapter::{Identity, check_limits};
use crate::astar::Searcher;
use crate::device::{Buffer, Device, Kernels, Role, Tenure, Throttle};
use crate::memory::Budget;
use crate::slots::Workspace;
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
    pub(crate) kernels: Kernels,
    /// The buffers of the last batch that ran in slots.
    pub(crate) idle_slots: Option<Workspace>,
    pub(crate) usage: Usage,
}

/// What some work has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Submissions that ran kernels.
    pub launches: u64,
    /// The most bytes of the budget in use at once.
    pub peak_bytes: u64,
    /// Cells or nodes expanded, counting each time that one was.
    pub expansions: u64,
}

impl Gpu {
    /// Opens `adapter`. The engine's buffers on it will never total more than `budget_bytes`.
    pub fn open(
        adapter: &Adapter,
        limits: DeviceLimits,
        budget_bytes: u64,
    ) -> Result<Self, GpuError> {
        Ok(Self::on(adapter.open(limits)?, budget_bytes))
    }

    /// Works on an application's device, within its limits, and leaves its callbacks alone.
    pub fn borrow(
        device: wgpu::Device,
        queue: wgpu::Queue,
        budget_bytes: u64,
    ) -> Result<Self, GpuError> {
        check_limits(&device.limits())?;
        Ok(Self::on(Device::new(device, queue, Tenure::Borrowed), budget_bytes))
    }

    fn on(device: Device, budget_bytes: u64) -> Self {
        Self {
            kind: Identity(device.raw().0.adapter_info()).kind(),
            device,
            budget: Budget::new(budget_bytes),
            tuning: Tuning::default(),
            searcher: Searcher::default(),
            kernels: Kernels::default(),
            idle_slots: None,
            usage: Usage::default(),
        }
    }

    /// What the device says of itself.
    pub fn identity(&self) -> Identity {
        Identity(self.device.raw().0.adapter_info())
    }

    /// Whether the device is an application's.
    pub fn is_borrowed(&self) -> bool {
        self.device.tenure() == Tenure::Borrowed
    }

    /// Makes every later submission wait for `throttle`, or for nothing.
    pub fn set_throttle(&mut self, throttle: Option<Arc<dyn Throttle>>) {
        self.device.set_throttle(&mut self.budget, throttle);
    }

    /// Whether the device fails even a readback of one word.
    pub fn is_lost(&mut self) -> bool {
        let word = self.allocate("a sign of life", Role::Storage, 4);
        matches!(word.and_then(|word| self.read_back::<u32>(&word, 0..4)), Err(GpuError::Device(_)))
    }

    /// Overrides the scheduler's choices for the batches that follow.
    pub fn tune(&mut self, tuning: Tuning) {
        self.tuning = tuning;
        self.budget.device_bytes = tuning.device_bytes;
    }

    /// Copies `layer` to the GPU. If there is no room, the error counts that for a search too.
    pub fn upload(&mut self, layer: &Layer) -> Result<ResidentLayer, GpuError> {
        self.upload_beside(layer, 0).map_err(|error| match error {
            GpuError::BudgetTooSmall { .. } => {
                self.too_small_to_search(layer, ResidentLayer::bytes_for(layer.extent()))
            }
            other => other,
        })
    }

    /// Copies `layer` to the GPU, if that leaves `other_bytes` for the work to be done on it.
    pub fn upload_beside(
        &mut self,
        layer: &Layer,
        other_bytes: u64,
    ) -> Result<ResidentLayer, GpuError> {
        let bytes = ResidentLayer::bytes_for(layer.extent());
        self.make_room(bytes + other_bytes)?;
        let nodes = self.allocate("the layer", Role::Overwritten, bytes)?;
        let resident = self.device.checked(|| ResidentLayer::new(&self.device, nodes, layer))?;
        // Until its writes are submitted, dropping the layer would not free it.
        self.device.wait_until_idle()?;
        Ok(resident)
    }

    /// Brings `resident` up to date with `layer`, which has changed inside `changed`.
    pub fn refresh(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
        changed: &[Rect],
    ) -> Result<(), GpuError> {
        self.device.checked(|| {
            changed.iter().for_each(|&rect| resident.upload(&self.device, layer, rect));
        })
    }

    /// Sends what is still waiting for a submission to take it along.
    pub fn flush(&self) -> Result<(), GpuError> {
        self.device.flush()
    }

    /// What the work has taken since this was last called.
    pub fn take_usage(&mut self) -> Usage {
        std::mem::take(&mut self.usage)
    }

    /// The device and the queue that the engine's buffers belong to.
    pub fn raw_device(&self) -> (&wgpu::Device, &wgpu::Queue) {
        self.device.raw()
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
                Poll::Ready(stats) => {
                    self.usage.launches += stats.launches;
                    self.usage.expansions += stats.expansions;
                    self.usage.peak_bytes = self.usage.peak_bytes.max(stats.peak_bytes);
                    return Ok(stats);
                }
                Poll::Pending => run.wait(self)?,
            }
        }
    }

    /// Writes `values`, and waits, so that no staging memory lingers.
    pub(crate) fn write_now<T: Pod>(
        &self,
        buffer: &Buffer,
        first_ix: usize,
        values: &[T],
    ) -> Result<(), GpuError> {
        self.device.checked(|| self.device.write(buffer, first_ix, values))?;
        self.device.wait_until_idle()
    }

    /// The bytes that [`make_room`](Self::make_room) could free.
    pub(crate) fn room(&self) -> u64 {
        self.budget.available()
            + self.searcher.idle_bytes()
            + self.idle_slots.as_ref().map_or(0, Workspace::bytes)
    }

    /// Leaves the memory of slots to the searches that follow.
    pub fn release_slots(&mut self) {
        self.idle_slots = None;
    }

    /// Blocks until the GPU has done all that it was given.
    pub fn wait_until_idle(&self) -> Result<(), GpuError> {
        self.device.wait_until_idle()
    }

    /// Checks that `bytes` can be allocated, if need be in place of idle scratch memory.
    pub(crate) fn make_room(&mut self, bytes: u64) -> Result<(), GpuError> {
        if bytes > self.budget.available() {
            self.searcher.release_workspace();
        }
        if bytes > self.budget.available() {
            self.release_slots();
        }
        if bytes > self.budget.available() { Err(self.budget.too_small_for(bytes)) } else { Ok(()) }
    }

    pub(crate) fn allocate(
        &mut self,
        label: &'static str,
        role: Role,
        bytes: u64,
    ) -> Result<Buffer, GpuError> {
        self.make_room(bytes)?;
        self.usage.peak_bytes = self.usage.peak_bytes.max(self.budget.used() + bytes);
        self.device.buffer(&mut self.budget, label, role, bytes)
    }
}
