use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use pathwave_model::lock;

use crate::{GpuError, Result};

/// Whose device it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Engine,
    Application,
}

type Scope = BoxFuture<'static, Option<wgpu::Error>>;

#[derive(Clone)]
pub(crate) struct Device {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub owner: Owner,
    /// Of the writes that no submission has taken along yet.
    pub(super) unsent_bytes: Arc<AtomicUsize>,
    /// A browser tells only later whether it has objected.
    open_scopes: Arc<Mutex<Vec<Scope>>>,
}

impl Device {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, owner: Owner) -> Self {
        Self { device, queue, owner, unsent_bytes: Arc::default(), open_scopes: Arc::default() }
    }

    pub fn raw(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device, &self.queue)
    }

    /// The size of the largest storage buffer that a kernel can see.
    pub fn max_binding_bytes(&self) -> u64 {
        max_binding_bytes(&self.device.limits())
    }

    pub(super) fn backend(&self) -> wgpu::Backend {
        self.device.adapter_info().backend
    }

    pub fn unsent_bytes(&self) -> usize {
        self.unsent_bytes.load(Relaxed)
    }

    /// Writes `values` before the next submission runs, starting at element `first_ix`.
    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, first_ix: usize, values: &[T]) {
        if !values.is_empty() {
            let offset = first_ix as u64 * size_of::<T>() as u64;
            self.queue.write_buffer(buffer, offset, bytemuck::cast_slice(values));
            self.unsent_bytes.fetch_add(size_of_val(values), Relaxed);
        }
    }

    /// Runs `work`, and returns what wgpu objects to instead of leaving it to a global handler.
    pub fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let (result, outcome) = self.with_objection(work);
        outcome.map(|()| result)
    }

    /// The same, but keeps what `work` has made in any case.
    pub(super) fn with_objection<T>(&self, work: impl FnOnce() -> T) -> (T, Result<()>) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Internal, Validation, OutOfMemory].map(|f| self.device.push_error_scope(f));
        let (result, mut first_error) = (work(), None);
        for mut scope in scopes.into_iter().rev().map(|scope| scope.pop().boxed()) {
            match (&mut scope).now_or_never() {
                Some(error) => first_error = first_error.or(error),
                None => lock(&self.open_scopes).push(scope),
            }
        }
        (result, first_error.map_or(Ok(()), |error| Err(convert(error))))
    }

    /// Fails with what [`checked`](Self::checked) could not tell at once.
    pub async fn late_errors(&self) -> Result<()> {
        let scopes = std::mem::take(&mut *lock(&self.open_scopes));
        for scope in scopes {
            scope.await.map_or(Ok(()), |error| Err(convert(error)))?;
        }
        Ok(())
    }
}

fn max_binding_bytes(limits: &wgpu::Limits) -> u64 {
    // On Metal wgpu 30 offers more, but naga clamps each index to a size that it holds in 32 bits.
    let addressable = u64::from(u32::MAX) & !3;
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(addressable)
}

fn convert(error: wgpu::Error) -> GpuError {
    match error {
        wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
        other => GpuError::device(other),
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.device.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_binding_stays_below_4_gib_whatever_is_offered() {
        let offering = |bytes| wgpu::Limits {
            max_buffer_size: bytes,
            max_storage_buffer_binding_size: bytes,
            ..Default::default()
        };
        assert_eq!(super::max_binding_bytes(&offering(1 << 31)), 1 << 31);
        assert_eq!(super::max_binding_bytes(&offering(16 << 30)), (1 << 32) - 4);
    }
}
