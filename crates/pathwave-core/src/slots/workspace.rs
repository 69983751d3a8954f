//! The buffers that queries run in, and how large they are.

use pathwave_model::Query;

use super::SLOTS_HEADER_BYTES;
use super::wire::{OutputHeader, Record, Schedule};
use crate::device::{Buffer, Role};
use crate::memory::uniform_bytes;
use crate::{AdapterKind, Gpu, GpuError};

const MAX_QUERIES: u64 = 1 << 18;
const MAX_POINTS: u64 = 1 << 23;
/// Room for the parameters of any kernel.
const PARAMS_BYTES: u64 = 128;
/// A record and its points are offered room in this proportion.
pub(super) const POINTS_PER_RECORD: u64 = 32;

/// What each slot of a kernel needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Appetite {
    pub lanes: u32,
    pub slot_bytes: u64,
    pub scratch_bytes: u64,
    pub needs_zeroed_scratch: bool,
    /// In two further buffers.
    pub extra_bytes: [u64; 2],
    /// The most points of one record.
    pub record_points: u64,
}

/// The capacity of each buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Plan {
    pub n_queries: u64,
    pub n_points: u64,
    /// What all slots share of each of [`Appetite::shares`].
    pools: [u64; 4],
}

impl Appetite {
    /// The least memory in which the kernel runs.
    pub fn least_bytes(self) -> u64 {
        self.plan(1, 0, 1).bytes()
    }

    fn shares(self) -> [u64; 4] {
        [self.slot_bytes, self.scratch_bytes, self.extra_bytes[0], self.extra_bytes[1]]
    }

    fn plan(self, n_queries: u64, n_points: u64, n_slots: u64) -> Plan {
        let n_points = n_points.max(self.record_points).max(1).next_multiple_of(POINTS_PER_RECORD);
        Plan { n_queries, n_points, pools: self.shares().map(|share| n_slots * share) }
    }

    /// What `n_queries` can use of `bytes`, or else the least that works.
    fn plan_within(
        self,
        (bytes, max_binding_bytes): (u64, u64),
        n_queries: usize,
        most_slots: u64,
    ) -> Plan {
        // No ring takes over an eighth of this, and so each can be bound.
        let for_rings = bytes.min(max_binding_bytes.saturating_mul(8));
        let wanted = (n_queries as u64).next_power_of_two();
        let n_queries = wanted
            .min(1 << (for_rings / 32 / size_of::<Query>() as u64).clamp(1, MAX_QUERIES).ilog2());
        let n_points = (wanted * self.record_points.max(256)).min(for_rings / 64).min(MAX_POINTS);
        let for_slots = bytes.saturating_sub(self.plan(n_queries, n_points, 0).bytes());
        match (for_slots / self.shares().iter().sum::<u64>()).min(wanted).min(most_slots) {
            0 => self.plan(1, 0, 1),
            n_slots => self.plan(n_queries, n_points, n_slots),
        }
    }
}

impl Plan {
    /// How many slots of `appetite` there is room for.
    pub fn slots_for(self, appetite: Appetite) -> u64 {
        let each = self.pools.into_iter().zip(appetite.shares());
        each.filter_map(|(pool, share)| pool.checked_div(share)).min().unwrap_or(0)
    }

    fn union(self, other: Self) -> Self {
        Self {
            n_queries: self.n_queries.max(other.n_queries),
            n_points: self.n_points.max(other.n_points),
            pools: std::array::from_fn(|ix| self.pools[ix].max(other.pools[ix])),
        }
    }

    /// The sizes of the pools' buffers, none of which may be empty.
    fn pool_bytes(self) -> [u64; 4] {
        self.pools.map(|bytes| SLOTS_HEADER_BYTES + bytes)
    }

    fn query_bytes(self) -> u64 {
        self.n_queries * size_of::<Query>() as u64
    }

    fn bytes(self) -> u64 {
        let fixed = uniform_bytes::<Schedule>() + PARAMS_BYTES;
        fixed
            + self.query_bytes()
            + self.pool_bytes().iter().sum::<u64>()
            + 3 * output_bytes(self.n_points)
    }
}

/// The size of an output with room for `n_points` and their records.
pub(super) fn output_bytes(n_points: u64) -> u64 {
    size_of::<OutputHeader>() as u64
        + n_points / POINTS_PER_RECORD * size_of::<Record>() as u64
        + 4 * n_points
}

#[derive(Debug)]
pub(crate) struct Workspace {
    pub(super) plan: Plan,
    pub(super) schedule: Buffer,
    pub(super) params: Buffer,
    pub(super) queries: Buffer,
    pub(super) slots: Buffer,
    pub(super) scratch: Buffer,
    pub(super) extras: [Buffer; 2],
    pub(super) output: Buffer,
    /// One is read while the GPU fills the other.
    pub(super) staging: [Buffer; 2],
}

impl Workspace {
    pub fn bytes(&self) -> u64 {
        self.plan.bytes()
    }
}

impl Gpu {
    /// The memory that slots may take. The rest is for the exact searches that go with a batch.
    pub(crate) fn room_for_slots(&self) -> u64 {
        self.room() / 8 * 7
    }

    /// About as many workgroups as the largest devices of this kind run at once, if they can be bound.
    pub(crate) fn most_slots(&self, appetite: Appetite) -> u64 {
        let (n_groups, n_lanes) = match self.kind {
            AdapterKind::Discrete => (1 << 12, 1 << 18),
            AdapterKind::Integrated => (1 << 10, 1 << 16),
            AdapterKind::Software => (4, 512),
        };
        let wanted = self.tuning.n_slots.unwrap_or(u32::min(n_groups, n_lanes / appetite.lanes));
        let largest_share = appetite.shares().into_iter().fold(1, u64::max);
        u64::from(wanted)
            .min((self.device.max_binding_bytes() - SLOTS_HEADER_BYTES) / largest_share)
    }

    /// The idle workspace if it serves `n_queries` about as well as any would, or else a new one.
    pub(super) fn take_slots(
        &mut self,
        appetite: Appetite,
        n_queries: usize,
    ) -> Result<Workspace, GpuError> {
        let allowed = self.device.max_binding_bytes();
        if self.most_slots(appetite) == 0 {
            return Err(GpuError::BeyondDeviceLimit {
                what: "the search",
                needed: appetite.scratch_bytes,
                allowed,
            });
        }
        let room = self.room_for_slots();
        let wanted = appetite.plan_within((room, allowed), n_queries, self.most_slots(appetite));
        let idle = self.idle_slots.take();
        let old = idle.as_ref().map_or(Plan::default(), |workspace| workspace.plan);
        let serves = 4 * old.slots_for(appetite) >= 3 * wanted.slots_for(appetite)
            && 2 * old.n_queries >= wanted.n_queries
            && old.n_points >= appetite.record_points.max(wanted.n_points / 2);
        if let Some(workspace) = idle.filter(|_| serves) {
            return Ok(workspace);
        }
        // Keeping the old capacities too stops batches of two kinds from undoing each other.
        let plan = Some(old.union(wanted))
            .filter(|both| both.bytes() <= room + room / 14)
            .unwrap_or(wanted);
        self.make_room(plan.bytes())?;
        let ([slots, scratch, first, second], output) =
            (plan.pool_bytes(), output_bytes(plan.n_points));
        let mut storage = |label, bytes| self.allocate(label, Role::Overwritten, bytes);
        Ok(Workspace {
            plan,
            queries: storage("the query queue", plan.query_bytes())?,
            slots: storage("the queries' slots", slots)?,
            scratch: storage("the queries' scratch memory", scratch)?,
            extras: [storage("the queries' fields", first)?, storage("the queries' rows", second)?],
            output: storage("the queries' paths", output)?,
            schedule: self.allocate(
                "the queries' schedule",
                Role::Uniform,
                uniform_bytes::<Schedule>(),
            )?,
            params: self.allocate("the queries' parameters", Role::Uniform, PARAMS_BYTES)?,
            staging: [
                self.allocate("the queries' first readback", Role::Staging, output)?,
                self.allocate("the queries' second readback", Role::Staging, output)?,
            ],
        })
    }
}
