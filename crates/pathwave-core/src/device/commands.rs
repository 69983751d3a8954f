use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytemuck::Pod;
use pathwave_model::Extent;

use super::buffer::Buffer;
use super::handle::Device;
use super::kernel::{Bindings, Kernel};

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

/// A counter among the results, and its value if every workgroup ran to its end. A driver can end
/// a kernel early and still report success.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stamp {
    pub offset: usize,
    pub expected: u32,
}

/// Results that are copied to a staging buffer, which cannot be reused until they are read.
#[derive(Debug)]
pub(crate) struct Readback {
    pub(super) staging: wgpu::Buffer,
    pub(super) is_mapped: Arc<AtomicBool>,
    pub(super) bytes: u64,
    pub(super) stamp: Option<Stamp>,
}

/// Work being recorded for one submission: the engine's own, or an application's.
#[derive(Debug)]
pub(crate) struct Commands<'a> {
    device: &'a Device,
    pub(super) encoder: &'a mut wgpu::CommandEncoder,
    pub readback: Option<Readback>,
    pub has_kernels: bool,
    /// Where the passes note when the first began and the last ended.
    pub(super) timestamps: Option<wgpu::QuerySet>,
}

impl<'a> Commands<'a> {
    pub fn new(device: &'a Device, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { device, encoder, readback: None, has_kernels: false, timestamps: None }
    }

    /// Writes `values` from element `first_ix` on. That happens before all of these commands.
    pub fn write<T: Pod>(&self, buffer: &Buffer, first_ix: usize, values: &[T]) {
        self.device.write(&buffer.raw, first_ix, values);
    }

    /// Like [`write`](Self::write), but wraps around the end of `ring`.
    pub fn write_ring<T: Pod>(&self, ring: &Buffer, position: u32, values: &[T]) {
        let length = ring.bytes() as usize / size_of::<T>();
        let first_ix = position as usize % length;
        let (before_wrap, after_wrap) = values.split_at(values.len().min(length - first_ix));
        self.write(ring, first_ix, before_wrap);
        self.write(ring, 0, after_wrap);
    }

    /// Zeroes the first `bytes` of `buffer`.
    pub fn clear(&mut self, buffer: &Buffer, bytes: u64) {
        self.encoder.clear_buffer(&buffer.raw, 0, Some(bytes));
    }

    /// Zeroes the word at the byte `offset`.
    pub fn clear_word(&mut self, buffer: &Buffer, offset: u64) {
        self.encoder.clear_buffer(&buffer.raw, offset, Some(4));
    }

    /// Copies one word, between byte offsets.
    pub fn copy_word(&mut self, source: &Buffer, from: u64, target: &Buffer, to: u64) {
        self.encoder.copy_buffer_to_buffer(&source.raw, from, &target.raw, to, 4);
    }

    /// Copies `bytes` of `source` to the start of `target`.
    pub fn copy(&mut self, source: &Buffer, bytes: Range<u64>, target: &Buffer) {
        self.encoder.copy_buffer_to_buffer(
            &source.raw,
            bytes.start,
            &target.raw,
            0,
            bytes.end - bytes.start,
        );
    }

    /// Runs `dispatches` in order. Each sees what the earlier ones wrote.
    pub fn run<'k>(
        &mut self,
        bindings: &Bindings,
        dispatches: impl IntoIterator<Item = Dispatch<'k>>,
    ) {
        let timestamp_writes =
            self.timestamps.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: (!self.has_kernels).then_some(0),
                end_of_pass_write_index: Some(1),
            });
        let settings = wgpu::ComputePassDescriptor { label: Some("pathwave"), timestamp_writes };
        let mut pass = self.encoder.begin_compute_pass(&settings);
        pass.set_bind_group(0, &bindings.0, &[]);
        for Dispatch(kernel, groups) in dispatches {
            pass.set_pipeline(kernel.pipeline());
            pass.dispatch_workgroups(groups.width, groups.height, 1);
        }
        self.has_kernels = true;
    }

    /// Ends the commands by bringing `bytes` of `source` to the host.
    pub fn read_back(
        &mut self,
        source: &Buffer,
        bytes: Range<u64>,
        staging: &Buffer,
        stamp: Option<Stamp>,
    ) {
        self.copy(source, bytes.clone(), staging);
        let (is_mapped, bytes) = (staging.is_mapped.clone(), bytes.end - bytes.start);
        self.readback = Some(Readback { staging: staging.raw.clone(), is_mapped, bytes, stamp });
    }
}

impl Device {
    /// The commands that `record` records, and what it returns.
    pub fn encode<T>(
        &self,
        record: impl FnOnce(&mut Commands<'_>) -> T,
    ) -> (wgpu::CommandBuffer, T) {
        let settings = wgpu::CommandEncoderDescriptor { label: Some("pathwave") };
        let mut encoder = self.device.create_command_encoder(&settings);
        let result = record(&mut Commands::new(self, &mut encoder));
        (encoder.finish(), result)
    }
}
