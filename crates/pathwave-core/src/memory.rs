//! Finds room for buffers. When the budget runs short, idle scratch memory goes first, and then
//! whatever the cache of indexes evicts.

use std::any::Any;

use crate::device::{Buffer, Role};
use crate::error::{GpuError, Result};
use crate::gpu::{Event, Gpu, IdleScratch};
use crate::job;

const LARGE_BYTES: u64 = 8 << 20;

impl Gpu {
    /// The most bytes for an index in `n_buffers` that leaves its searches as many.
    pub fn largest_index(&self, n_buffers: u64) -> u64 {
        ((self.room() + self.evictable_bytes()) / 2)
            .min(n_buffers * self.device.max_binding_bytes())
    }

    /// A budget that holds `bytes` beside all that cannot make way.
    pub fn needed_for(&self, bytes: u64) -> u64 {
        let free = self.idle.iter().map(|idle| idle.bytes).sum::<u64>() + self.evictable_bytes();
        self.budget.used().saturating_sub(free).saturating_add(bytes)
    }

    /// Sees to it that `bytes` can be allocated. Nothing is evicted in vain.
    pub fn make_room(&mut self, bytes: u64) -> Result<()> {
        if bytes > self.room() && self.needed_for(bytes) <= self.budget.limit {
            self.evict_for(bytes);
        }
        if bytes > self.room() { Err(self.too_small_for(bytes)) } else { Ok(()) }
    }

    /// Evicts until there is room for `bytes`, or nothing is left that can go.
    pub(crate) fn evict_for(&mut self, bytes: u64) {
        while bytes > self.room() && self.cache.as_ref().is_some_and(|cache| cache.evict_one()) {}
    }

    /// The bytes that can be allocated without evicting an index.
    pub fn room(&self) -> u64 {
        self.room_beside(|_| false)
    }

    /// The same, but the scratch memory that this batch has used stays.
    pub(crate) fn room_beside_current(&self) -> u64 {
        self.room_beside(|idle| idle.is_current)
    }

    pub(crate) fn too_small_for(&self, bytes: u64) -> GpuError {
        GpuError::BudgetTooSmall { needed: self.needed_for(bytes), budget: self.budget.limit }
    }

    pub(crate) fn take_idle<W: Any>(&mut self) -> Option<W> {
        let ix = self.idle.iter().position(|idle| idle.workspace.is::<W>())?;
        self.idle.remove(ix).workspace.downcast().ok().map(|workspace| *workspace)
    }

    pub(crate) fn keep_idle(&mut self, workspace: impl Any + Send + Sync, bytes: u64) {
        self.usage.peak_bytes = self.usage.peak_bytes.max(self.budget.used());
        self.idle.push(IdleScratch { workspace: Box::new(workspace), bytes, is_current: true });
    }

    pub(crate) async fn allocate(
        &mut self,
        label: &'static str,
        role: Role,
        bytes: u64,
    ) -> Result<Buffer> {
        let allowed = self.device.max_binding_bytes();
        self.make_room(bytes)?;
        if bytes > allowed {
            return Err(GpuError::BeyondDeviceLimit { what: label, needed: bytes, allowed });
        }
        while bytes > self.budget.available() && !self.idle.is_empty() {
            self.idle.remove(0);
        }
        let reused = Buffer::reuse(&self.pool, role, self.budget.reserve(bytes)?);
        self.usage.peak_bytes = self.usage.peak_bytes.max(self.budget.used());
        let reservation = match reused {
            Ok(buffer) if role == Role::Storage => {
                // This has a submission of its own, because writes go ahead of the commands in theirs.
                self.run(&mut job::once(|commands| commands.clear(&buffer, bytes))).await?;
                return Ok(buffer);
            }
            Ok(buffer) => return Ok(buffer),
            Err(reservation) => reservation,
        };
        if self.pool.trim(self.budget.available()) {
            // A buffer is freed only when the work that uses it is done.
            self.wait_until_idle().await?;
        }
        self.n_cold_starts += u64::from(bytes >= LARGE_BYTES);
        let (_stall, total) = (self.stalls.begin(), self.budget.used());
        let created = (self.intercept(Event::Allocate(total)))
            .and_then(|()| Buffer::create(&self.device, &self.pool, label, role, reservation));
        created.inspect_err(|error| {
            if *error == GpuError::OutOfMemory {
                self.budget.halve(total);
            }
        })
    }

    fn room_beside(&self, stays: impl Fn(&IdleScratch) -> bool) -> u64 {
        let idle: u64 = self.idle.iter().filter(|idle| !stays(idle)).map(|idle| idle.bytes).sum();
        (self.budget.limit + idle).saturating_sub(self.budget.used())
    }

    fn evictable_bytes(&self) -> u64 {
        self.cache.as_ref().map_or(0, |cache| cache.evictable_bytes())
    }
}
