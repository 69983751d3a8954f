use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use wgpu::BufferUsages as Usage;

use super::pool::Shelf;
use crate::memory::Reservation;

/// What a buffer is for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    Uniform,
    /// Storage that starts as zeroes.
    Storage,
    /// Storage that is written before it is read, and so may start as anything.
    Overwritten,
    /// The host's window on results.
    Staging,
    Timestamps,
}

impl Role {
    pub(super) fn usage(self) -> Usage {
        Usage::COPY_DST
            | match self {
                Self::Uniform => Usage::UNIFORM,
                Self::Storage | Self::Overwritten => Usage::STORAGE | Usage::COPY_SRC,
                Self::Staging => Usage::MAP_READ,
                Self::Timestamps => Usage::QUERY_RESOLVE | Usage::COPY_SRC,
            }
    }
}

#[derive(Debug)]
pub(crate) struct Buffer {
    pub(super) handle: wgpu::Buffer,
    /// Set while a readback has the buffer.
    pub(super) is_lent: Arc<AtomicBool>,
    shelf: Shelf,
    _reservation: Reservation,
}

impl Buffer {
    pub(super) fn new(handle: wgpu::Buffer, shelf: Shelf, reservation: Reservation) -> Self {
        Self { handle, is_lent: Arc::default(), shelf, _reservation: reservation }
    }

    pub fn bytes(&self) -> u64 {
        self.handle.size()
    }

    pub fn raw(&self) -> &wgpu::Buffer {
        &self.handle
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.is_lent.load(Relaxed) {
            self.handle.destroy();
        } else {
            self.shelf.put(self.handle.clone());
        }
    }
}
