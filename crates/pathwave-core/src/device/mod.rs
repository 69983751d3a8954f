//! The few things that Pathwave asks of wgpu. Beside `adapter`, only this module calls it.

mod buffer;
mod commands;
mod kernel;
mod pace;
mod pool;
mod queue;
mod stopwatch;

use std::sync::Arc;

use bytemuck::Pod;

use crate::GpuError;
use crate::memory::Budget;
pub(crate) use buffer::{Buffer, Role};
pub(crate) use commands::{Commands, Dispatch, Readback};
pub(crate) use kernel::{Bindings, Kernel, Kernels};
pub use pace::{Allowance, Throttle};
pub(crate) use pace::{Load, Ration};
use pool::Spares;
pub(crate) use queue::Tenure;
use queue::Traffic;

#[derive(Clone, Debug)]
pub(crate) struct Device {
    device: wgpu::Device,
    queue: wgpu::Queue,
    spares: Spares,
    tenure: Tenure,
    traffic: Arc<Traffic>,
}

impl Device {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, tenure: Tenure) -> Self {
        Self { device, queue, spares: Spares::default(), tenure, traffic: Arc::default() }
    }

    pub fn raw(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device, &self.queue)
    }

    /// The size of the largest storage buffer that a kernel can see.
    pub fn max_binding_bytes(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    /// A buffer that counts against `budget` while it lives.
    pub fn buffer(
        &self,
        budget: &mut Budget,
        label: &'static str,
        role: Role,
        bytes: u64,
    ) -> Result<Buffer, GpuError> {
        let allowed = self.max_binding_bytes();
        if bytes > allowed {
            return Err(GpuError::BeyondDeviceLimit { what: label, needed: bytes, allowed });
        }
        let reservation = budget.reserve(bytes)?;
        let Some(spare) = self.spares.take(role.usage(), bytes) else {
            if self.spares.trim(budget.available()) {
                self.wait_until_idle()?;
            }
            let settings = wgpu::BufferDescriptor {
                label: Some(label),
                size: bytes,
                usage: role.usage(),
                mapped_at_creation: false,
            };
            let handle = match budget.device_bytes {
                Some(most) if budget.used() > most => Err(GpuError::OutOfMemory),
                _ => self.checked(|| self.device.create_buffer(&settings)),
            };
            if handle == Err(GpuError::OutOfMemory) {
                budget.halve();
            }
            return Ok(Buffer::new(handle?, self.spares.shelf(), reservation));
        };
        let buffer = Buffer::new(spare, self.spares.shelf(), reservation);
        if let Role::Storage = role {
            // Submitted now, because writes run ahead of the commands that they are submitted with.
            self.checked(|| {
                let mut commands = self.commands();
                commands.clear(&buffer, bytes);
                self.submit(commands);
            })?;
        }
        Ok(buffer)
    }

    /// Writes `values` before the next submission runs, starting at element `first_ix`.
    pub fn write<T: Pod>(&self, buffer: &Buffer, first_ix: usize, values: &[T]) {
        if !values.is_empty() {
            let offset = (first_ix * size_of::<T>()) as u64;
            self.queue.write_buffer(&buffer.handle, offset, bytemuck::cast_slice(values));
            self.traffic.note_write(size_of_val(values));
        }
    }

    /// Like [`write`](Self::write), but wraps around the end of `ring`.
    pub fn write_ring<T: Pod>(&self, ring: &Buffer, position: u32, values: &[T]) {
        let length = ring.bytes() as usize / size_of::<T>();
        let first_ix = position as usize % length;
        let (before_wrap, after_wrap) = values.split_at(values.len().min(length - first_ix));
        self.write(ring, first_ix, before_wrap);
        self.write(ring, 0, after_wrap);
    }

    /// Runs `work`, and returns what wgpu objects to instead of leaving it to a global handler.
    pub fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Internal, Validation, OutOfMemory].map(|f| self.device.push_error_scope(f));
        let result = work();
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(Ok(result), |error| {
            Err(match error {
                wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
                other => GpuError::device(other),
            })
        })
    }
}
