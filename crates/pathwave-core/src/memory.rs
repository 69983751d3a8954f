//! The account of GPU memory. No buffer is made without a reservation in it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::GpuError;

/// The size of a uniform buffer for a `T`. Some backends round it up to a multiple of 16 bytes.
pub(crate) const fn uniform_bytes<T>() -> u64 {
    size_of::<T>().next_multiple_of(16) as u64
}

#[derive(Debug)]
pub(crate) struct Budget {
    limit: u64,
    /// So that a shortage that passes does not put an end to all work.
    least_limit: u64,
    used: Arc<AtomicU64>,
    /// See [`Tuning::device_bytes`](crate::Tuning::device_bytes).
    pub device_bytes: Option<u64>,
}

/// Bytes that count against a [`Budget`] until this is dropped.
#[derive(Debug)]
pub(crate) struct Reservation {
    bytes: u64,
    used: Arc<AtomicU64>,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, least_limit: limit / 32, used: Arc::default(), device_bytes: None }
    }

    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    pub fn available(&self) -> u64 {
        self.limit.saturating_sub(self.used())
    }

    pub fn reserve(&mut self, bytes: u64) -> Result<Reservation, GpuError> {
        if bytes > self.available() {
            return Err(self.too_small_for(bytes));
        }
        self.used.fetch_add(bytes, Relaxed);
        Ok(Reservation { bytes, used: Arc::clone(&self.used) })
    }

    /// Makes later work smaller, because the device has run out of memory.
    pub fn halve(&mut self) {
        self.limit = (self.limit / 2).max(self.least_limit);
        log::warn!("the GPU is out of memory, so its budget is now {} bytes", self.limit);
    }

    /// The error for work that needs `bytes` more than is in use.
    pub fn too_small_for(&self, bytes: u64) -> GpuError {
        GpuError::BudgetTooSmall { needed: self.used().saturating_add(bytes), budget: self.limit }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.used.fetch_sub(self.bytes, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reservation_counts_until_it_is_dropped() {
        let mut budget = Budget::new(100);
        let held = budget.reserve(60).unwrap();
        let refusal = GpuError::BudgetTooSmall { needed: 101, budget: 100 };
        assert_eq!(budget.reserve(41).unwrap_err(), refusal);
        drop(held);
        assert!(budget.reserve(100).is_ok());
    }
}
