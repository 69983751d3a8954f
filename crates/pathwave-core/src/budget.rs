//! The account of GPU memory. No buffer is made without a reservation in it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{GpuError, Result};

/// More than any device has, and little enough that no sum of sizes overflows.
const MAX_LIMIT: u64 = 1 << 48;

/// The size of a uniform buffer for a `T`. Some backends round it up to a multiple of 16 bytes.
pub(crate) const fn uniform_bytes<T>() -> u64 {
    size_of::<T>().next_multiple_of(16) as u64
}

#[derive(Debug)]
pub(crate) struct Budget {
    pub limit: u64,
    /// So that a shortage that passes does not put an end to all work.
    least_limit: u64,
    used: Arc<AtomicU64>,
}

/// Bytes that count against a [`Budget`] until this is dropped.
#[derive(Debug)]
pub(crate) struct Reservation {
    pub bytes: u64,
    used: Arc<AtomicU64>,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self {
            limit: limit.min(MAX_LIMIT),
            least_limit: (limit / 32).min(1 << 28),
            used: Arc::default(),
        }
    }

    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    pub fn available(&self) -> u64 {
        self.limit.saturating_sub(self.used())
    }

    pub fn reserve(&self, bytes: u64) -> Result<Reservation> {
        if bytes > self.available() {
            let needed = self.used().saturating_add(bytes);
            return Err(GpuError::BudgetTooSmall { needed, budget: self.limit });
        }
        self.used.fetch_add(bytes, Relaxed);
        Ok(Reservation { bytes, used: Arc::clone(&self.used) })
    }

    /// Makes later work smaller, because the device could not hold `bytes` in all. A budget far above
    /// that would have to be halved again and again.
    pub fn halve(&mut self, bytes: u64) {
        self.limit = (self.limit / 2).min(bytes.saturating_mul(32)).max(self.least_limit);
        log::warn!("the GPU is out of memory, so its budget is now {} bytes", self.limit);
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
        let budget = Budget::new(100);
        let held = budget.reserve(60).unwrap();
        let refusal = GpuError::BudgetTooSmall { needed: 101, budget: 100 };
        assert_eq!(budget.reserve(41).unwrap_err(), refusal);
        drop(held);
        assert!(budget.reserve(100).is_ok());
    }
}
