use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use wgpu::BufferUsages as Usage;

use super::handle::Device;
use super::pool::{BufferPool, PoolRef};
use crate::Result;
use crate::budget::Reservation;

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Uniform,
    /// Storage that starts as zeroes.
    Storage,
    /// Storage that is written before it is read, and so may start as anything.
    Overwritten,
    /// What the host maps, to read results.
    Staging,
    Timestamps,
}

impl Role {
    fn usage(self) -> Usage {
        Usage::COPY_DST
            | match self {
                Self::Uniform => Usage::UNIFORM,
                Self::Storage | Self::Overwritten => Usage::STORAGE | Usage::COPY_SRC,
                Self::Staging => Usage::MAP_READ,
                Self::Timestamps => Usage::QUERY_RESOLVE | Usage::COPY_SRC,
            }
    }
}

/// It counts against the budget until it is dropped.
#[derive(Debug)]
pub(crate) struct Buffer {
    pub raw: wgpu::Buffer,
    /// Set from when a readback asks to map it until that has been read.
    pub(super) is_mapped: Arc<AtomicBool>,
    pool: PoolRef,
    _reservation: Reservation,
}

impl Buffer {
    /// One from `pool`, with its old contents, or else the reservation back.
    pub fn reuse(
        pool: &BufferPool,
        role: Role,
        reservation: Reservation,
    ) -> Result<Self, Reservation> {
        match pool.take(role.usage(), reservation.bytes) {
            Some(raw) => Ok(Self::new(raw, pool, reservation)),
            None => Err(reservation),
        }
    }

    pub fn create(
        device: &Device,
        pool: &BufferPool,
        label: &str,
        role: Role,
        reservation: Reservation,
    ) -> Result<Self> {
        let (label, size, usage) = (Some(label), reservation.bytes, role.usage());
        let settings = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        Ok(Self::new(device.checked(|| device.device.create_buffer(&settings))?, pool, reservation))
    }

    fn new(raw: wgpu::Buffer, pool: &BufferPool, reservation: Reservation) -> Self {
        Self { raw, is_mapped: Arc::default(), pool: pool.downgrade(), _reservation: reservation }
    }

    pub fn bytes(&self) -> u64 {
        self.raw.size()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.is_mapped.load(Relaxed) {
            self.raw.destroy();
        } else {
            self.pool.put(self.raw.clone());
        }
    }
}
