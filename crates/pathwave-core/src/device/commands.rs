use std::borrow::BorrowMut;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use pathwave_model::Extent;

use super::queue::Submission;
use super::{Bindings, Buffer, Device, Kernel, Ration};
use crate::GpuError;

/// A kernel, and how many workgroups of it to run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dispatch<'a>(&'a Kernel, Extent);

impl<'a> Dispatch<'a> {
    pub fn new(kernel: &'a Kernel, n_groups: u32) -> Self {
        Self(kernel, Extent { width: n_groups, height: 1 })
    }

    /// A workgroup for each cell of `groups`.
    pub fn over(kernel: &'a Kernel, groups: Extent) -> Self {
        Self(kernel, groups)
    }
}

/// Work being recorded for one submission: the engine's own, or an application's.
#[derive(Debug)]
pub(crate) struct Commands<E = wgpu::CommandEncoder> {
    pub(super) encoder: E,
    ration: Ration,
}

impl<'e> Commands<&'e mut wgpu::CommandEncoder> {
    pub fn within(encoder: &'e mut wgpu::CommandEncoder) -> Self {
        Self { encoder, ration: Ration::CHORE }
    }
}

impl<E: BorrowMut<wgpu::CommandEncoder>> Commands<E> {
    /// Zeroes the first `bytes` of `buffer`.
    pub fn clear(&mut self, buffer: &Buffer, bytes: u64) {
        self.encoder.borrow_mut().clear_buffer(&buffer.handle, 0, Some(bytes));
    }

    /// Copies `bytes` of `source` to the start of `target`.
    pub fn copy(&mut self, source: &Buffer, bytes: Range<u64>, target: &Buffer) {
        self.encoder.borrow_mut().copy_buffer_to_buffer(
            &source.handle,
            bytes.start,
            &target.handle,
            0,
            bytes.end - bytes.start,
        );
    }

    /// Runs `dispatches` in order. Each sees what the earlier ones wrote.
    pub fn run<'a>(
        &mut self,
        bindings: &Bindings,
        dispatches: impl IntoIterator<Item = Dispatch<'a>>,
    ) {
        let settings =
            wgpu::ComputePassDescriptor { label: Some("pathwave"), ..Default::default() };
        let mut pass = self.encoder.borrow_mut().begin_compute_pass(&settings);
        pass.set_bind_group(0, &bindings.0, &[]);
        for Dispatch(kernel, groups) in dispatches {
            pass.set_pipeline(&kernel.pipeline);
            pass.dispatch_workgroups(groups.width, groups.height, 1);
        }
    }
}

/// Results on their way into a staging buffer, which cannot be reused until they are read.
#[derive(Debug)]
pub(crate) struct Readback {
    staging: wgpu::Buffer,
    is_lent: Arc<AtomicBool>,
    bytes: u64,
    submission: Submission,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Readback {
    /// Whether the results have arrived. Never blocks.
    pub fn is_ready(&self, device: &Device) -> Result<bool, GpuError> {
        if self.mapped.get().is_none() {
            device.poll(wgpu::PollType::Poll)?;
        }
        let outcome = self.mapped.get().cloned().transpose().map_err(GpuError::device)?;
        Ok(outcome.is_some())
    }

    pub fn wait(&self, device: &Device) -> Result<(), GpuError> {
        device.wait_for(&self.submission)
    }

    pub fn wait_and_read<T>(
        self,
        device: &Device,
        read: impl FnOnce(&[u32]) -> T,
    ) -> Result<T, GpuError> {
        while !self.is_ready(device)? {
            self.wait(device)?;
        }
        self.read(device, read)
    }

    /// Waits for results that are one `T`.
    pub fn wait_for_value<T: Pod>(self, device: &Device) -> Result<T, GpuError> {
        self.wait_and_read(device, |words| {
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(words))
        })
    }

    /// Lends results that are ready to `read`.
    pub fn read<T>(self, device: &Device, read: impl FnOnce(&[u32]) -> T) -> Result<T, GpuError> {
        let view = mapped_range(&self.staging, self.bytes)?;
        let result = read(bytemuck::cast_slice(&view));
        drop(view);
        device.checked(|| self.staging.unmap())?;
        self.is_lent.store(false, Relaxed);
        Ok(result)
    }
}

#[cfg(any(feature = "wgpu-31", not(feature = "wgpu-29")))]
fn mapped_range(buffer: &wgpu::Buffer, bytes: u64) -> Result<wgpu::BufferView, GpuError> {
    buffer.get_mapped_range(..bytes).map_err(GpuError::device)
}

/// This version panics if the device has been lost since the buffer was mapped.
#[cfg(all(feature = "wgpu-29", not(feature = "wgpu-31")))]
fn mapped_range(buffer: &wgpu::Buffer, bytes: u64) -> Result<wgpu::BufferView, GpuError> {
    super::queue::unless_lost(|| buffer.get_mapped_range(..bytes))
}

impl Device {
    /// For work too small to be rationed.
    pub fn commands(&self) -> Commands {
        self.commands_for(Ration::CHORE)
    }

    pub fn commands_for(&self, ration: Ration) -> Commands {
        let settings = wgpu::CommandEncoderDescriptor { label: Some("pathwave") };
        Commands { encoder: self.device.create_command_encoder(&settings), ration }
    }

    pub fn submit(&self, commands: Commands) {
        self.send(commands.encoder.finish(), commands.ration);
    }

    /// Submits `commands`, and then reads back `range` of `source`.
    pub fn submit_and_read(
        &self,
        mut commands: Commands,
        source: &Buffer,
        staging: &Buffer,
        range: Range<u64>,
    ) -> Readback {
        let bytes = range.end - range.start;
        commands.copy(source, range, staging);
        self.map(staging, bytes, self.send(commands.encoder.finish(), commands.ration))
    }

    pub(super) fn map(&self, staging: &Buffer, bytes: u64, submission: Submission) -> Readback {
        let mapped = Arc::new(OnceLock::new());
        let signal = Arc::clone(&mapped);
        staging.handle.map_async(wgpu::MapMode::Read, ..bytes, move |outcome| {
            signal.get_or_init(|| outcome);
        });
        staging.is_lent.store(true, Relaxed);
        let is_lent = Arc::clone(&staging.is_lent);
        Readback { staging: staging.handle.clone(), is_lent, bytes, submission, mapped }
    }
}
