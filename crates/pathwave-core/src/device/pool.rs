//! Buffers that were dropped, kept for the next request of the same size.
//!
//! A driver takes longer to allocate a field than the kernels take to fill it. Spares live in the
//! part of the budget that is free, and give way whenever that is needed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// A spare goes once this many requests have had no use for any.
const MAX_MISSES: u32 = 64;

#[derive(Debug)]
struct Spare {
    handle: Option<wgpu::Buffer>,
    n_misses: u32,
}

impl Drop for Spare {
    /// Frees the memory even if a bind group still names it.
    fn drop(&mut self) {
        self.handle.iter().for_each(wgpu::Buffer::destroy);
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Spares(Arc<Mutex<Vec<Spare>>>);

/// Where a buffer goes when it is dropped.
#[derive(Debug)]
pub(super) struct Shelf(Weak<Mutex<Vec<Spare>>>);

impl Shelf {
    pub fn put(&self, handle: wgpu::Buffer) {
        let spare = Spare { handle: Some(handle), n_misses: 0 };
        if let Some(spares) = self.0.upgrade() {
            Spares(spares).lock().push(spare);
        }
    }
}

impl Spares {
    pub fn shelf(&self) -> Shelf {
        Shelf(Arc::downgrade(&self.0))
    }

    /// A spare that matches, with its old contents.
    pub fn take(&self, usage: wgpu::BufferUsages, bytes: u64) -> Option<wgpu::Buffer> {
        let matches = |handle: &wgpu::Buffer| (handle.usage(), handle.size()) == (usage, bytes);
        let mut spares = self.lock();
        let ix = spares.iter().rposition(|spare| spare.handle.as_ref().is_some_and(matches))?;
        spares.remove(ix).handle.take()
    }

    /// Notes a miss, and keeps at most `room` bytes of the newest spares. Returns whether any went.
    pub fn trim(&self, room: u64) -> bool {
        let mut spares = self.lock();
        let mut bytes = 0;
        let stays = |spare: &mut Spare| {
            bytes += spare.handle.as_ref().map_or(0, wgpu::Buffer::size);
            spare.n_misses += 1;
            bytes <= room && spare.n_misses <= MAX_MISSES
        };
        let n_staying = spares.iter_mut().rev().map(stays).take_while(|&stays| stays).count();
        let n_going = spares.len() - n_staying;
        spares.drain(..n_going);
        n_going > 0
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Spare>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
