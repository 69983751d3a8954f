//! The buffers that trips run in, and how large they are.

use pathwave_model::hierarchy::{Lattice, Trip};

use super::ResidentHierarchy;
use super::kernels::{HpaKernel, Source};
use super::wire::{self, MAX_LEGS, OutputHeader, Params, Record};
use crate::device::{Buffer, Role};
use crate::memory::uniform_bytes;
use crate::{AdapterKind, Gpu, GpuError};

const MAX_TRIPS: u64 = 1 << 18;
const MAX_POINTS: u64 = 1 << 23;
/// A record and its points are offered room in this proportion.
pub(super) const POINTS_PER_RECORD: u64 = 32;

/// The capacity of each buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Plan {
    pub n_trips: u64,
    pub n_points: u64,
    pub n_slots: u64,
    row_bytes: u64,
    scratch_bytes: u64,
    field_bytes: u64,
}

/// What each slot needs for one kernel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Appetite {
    row_bytes: u64,
    scratch_bytes: u64,
    /// For each leg.
    field_bytes: u64,
    /// The most turning points of a leg.
    leg_points: u64,
}

impl Appetite {
    pub fn new(kernel: HpaKernel, lattice: Lattice, row_words: u64) -> Self {
        let has_own_row = matches!(kernel, HpaKernel::Trip { routes: Source::OnDemand, .. });
        let has_own_fields = matches!(kernel, HpaKernel::Trip { legs: Source::OnDemand, .. });
        let searches = has_own_row || kernel == HpaKernel::Tabulate;
        Self {
            row_bytes: u64::from(has_own_row) * 4 * row_words,
            scratch_bytes: u64::from(searches) * 3 * 4 * lattice.grid.area() as u64,
            field_bytes: u64::from(has_own_fields) * wire::field_bytes(lattice),
            leg_points: u64::from(lattice.pitch + 1).pow(2) + 1,
        }
    }

    /// The fewest points that a launch may offer. The longest record then fits.
    pub fn least_points(self, n_points: u64) -> u64 {
        self.legs_within(n_points) * self.leg_points
    }

    pub fn legs_within(self, n_points: u64) -> u64 {
        (n_points / self.leg_points).clamp(1, MAX_LEGS.into())
    }

    fn plan(self, n_trips: u64, n_points: u64, n_slots: u64) -> Plan {
        let n_points = n_points.max(self.leg_points).next_multiple_of(POINTS_PER_RECORD);
        Plan {
            n_trips,
            n_points,
            n_slots,
            row_bytes: n_slots * self.row_bytes,
            scratch_bytes: n_slots * self.scratch_bytes,
            field_bytes: n_slots * self.field_bytes * self.legs_within(n_points),
        }
    }

    /// How many slots `plan` can feed.
    pub fn slots_within(self, plan: Plan) -> u64 {
        let each = self.plan(0, plan.n_points, 1);
        let shares = [
            (plan.row_bytes, each.row_bytes),
            (plan.scratch_bytes, each.scratch_bytes),
            (plan.field_bytes, each.field_bytes),
        ];
        shares
            .into_iter()
            .filter_map(|(all, one)| all.checked_div(one))
            .fold(plan.n_slots, u64::min)
    }
}

impl Plan {
    /// The least in which any kernel runs.
    pub fn least_bytes(lattice: Lattice, row_words: u64) -> u64 {
        let hungriest = HpaKernel::Trip { routes: Source::OnDemand, legs: Source::OnDemand };
        Appetite::new(hungriest, lattice, row_words).plan(1, 0, 1).bytes()
    }

    /// What `n_trips` can use of `bytes`, or else the least that works.
    fn new(
        appetite: Appetite,
        n_trips: usize,
        most_slots: u64,
        bytes: u64,
        max_binding_bytes: u64,
    ) -> Self {
        let wanted = (n_trips as u64).next_power_of_two();
        let n_trips =
            wanted.min(1 << (bytes / 32 / size_of::<Trip>() as u64).clamp(1, MAX_TRIPS).ilog2());
        let n_points = (256 * wanted).max(1 << 17).min(bytes / 64).min(MAX_POINTS);
        let (none, one) =
            (appetite.plan(n_trips, n_points, 0), appetite.plan(n_trips, n_points, 1));
        let affordable = bytes.saturating_sub(none.bytes()).min(max_binding_bytes)
            / (one.bytes() - none.bytes());
        match affordable.min(wanted).min(most_slots) {
            0 => appetite.plan(1, 0, 1),
            n_slots => appetite.plan(n_trips, n_points, n_slots),
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            n_trips: self.n_trips.max(other.n_trips),
            n_points: self.n_points.max(other.n_points),
            n_slots: self.n_slots.max(other.n_slots),
            row_bytes: self.row_bytes.max(other.row_bytes),
            scratch_bytes: self.scratch_bytes.max(other.scratch_bytes),
            field_bytes: self.field_bytes.max(other.field_bytes),
        }
    }

    /// The size of each buffer, in the order of [`Workspace`]. None may be empty.
    fn sizes(self) -> [u64; 9] {
        let (slots, output) = (
            wire::SLOTS_HEADER_BYTES + self.n_slots * wire::SLOT_BYTES,
            output_bytes(self.n_points),
        );
        let trips = self.n_trips * size_of::<Trip>() as u64;
        let [fields, rows, scratch] =
            [self.field_bytes, self.row_bytes, self.scratch_bytes].map(|bytes| bytes + 4);
        [uniform_bytes::<Params>(), trips, fields, rows, scratch, slots, output, output, output]
    }

    fn bytes(self) -> u64 {
        self.sizes().iter().sum()
    }
}

/// The size of an output with room for `n_points` and their records.
pub(super) fn output_bytes(n_points: u64) -> u64 {
    (size_of::<OutputHeader>() as u64)
        + n_points / POINTS_PER_RECORD * size_of::<Record>() as u64
        + 4 * n_points
}

/// Between batches, every slot is idle and every cluster closed.
#[derive(Debug)]
pub(super) struct Workspace {
    pub plan: Plan,
    /// The bytes that it was planned for. It is not planned again for about the same.
    share: u64,
    pub params: Buffer,
    pub trips: Buffer,
    pub fields: Buffer,
    pub rows: Buffer,
    pub scratch: Buffer,
    pub slots: Buffer,
    pub output: Buffer,
    /// One is read while the GPU fills the other.
    pub staging: [Buffer; 2],
}

impl Workspace {
    pub fn bytes(&self) -> u64 {
        self.plan.bytes()
    }
}

impl Gpu {
    /// More workgroups of `kernel` than the largest devices of this kind run at once.
    pub(super) fn most_slots(&self, kernel: HpaKernel) -> u64 {
        let only_looks_up =
            kernel == HpaKernel::Trip { routes: Source::Stored, legs: Source::Stored };
        let usual = match self.kind {
            AdapterKind::Discrete => 1024,
            AdapterKind::Integrated => 256,
            AdapterKind::Software => 2,
        };
        self.tuning.n_slots.map_or(if only_looks_up { 4 * usual } else { usual }, u64::from)
    }

    /// The idle workspace if it serves `n_trips` of `kernel` as well as any would, or a new one.
    pub(super) fn take_trip_workspace(
        &mut self,
        hierarchy: &mut ResidentHierarchy,
        kernel: HpaKernel,
        n_trips: usize,
    ) -> Result<Workspace, GpuError> {
        let appetite = Appetite::new(kernel, hierarchy.lattice(), hierarchy.row_words);
        let idle = hierarchy.idle_workspace.take();
        let idle_plan = idle.as_ref().map_or(Plan::default(), |workspace| workspace.plan);
        let room = self.room() + idle.as_ref().map_or(0, Workspace::bytes);
        // The rest is for the exact searches that go with a batch.
        let share = room / 4 * 3;
        let share = idle
            .as_ref()
            .map(|idle| idle.share)
            .filter(|old| old.abs_diff(share) < share / 4)
            .unwrap_or(share);
        let wanted = Plan::new(
            appetite,
            n_trips,
            self.most_slots(kernel),
            share,
            self.device.max_binding_bytes(),
        );
        let both = idle_plan.union(wanted);
        if let Some(workspace) =
            idle.filter(|_| both == idle_plan && appetite.slots_within(both) > 0)
        {
            return Ok(workspace);
        }
        // Keeping the old capacities too stops batches of two kinds from undoing each other.
        let keeps_both = both.bytes() <= room / 8 * 7 && appetite.slots_within(both) > 0;
        let plan = if keeps_both { both } else { wanted };
        self.make_room(plan.bytes())?;
        let [params, trips, fields, rows, scratch, slots, output, ..] = plan.sizes();
        Ok(Workspace {
            plan,
            share,
            params: self.allocate("the trips' parameters", Role::Uniform, params)?,
            trips: self.allocate("the trip queue", Role::Overwritten, trips)?,
            fields: self.allocate("the fields of legs", Role::Overwritten, fields)?,
            rows: self.allocate("the costs of abstract searches", Role::Overwritten, rows)?,
            scratch: self.allocate("the open lists", Role::Storage, scratch)?,
            slots: self.allocate("the trip slots", Role::Storage, slots)?,
            output: self.allocate("the trips' paths", Role::Overwritten, output)?,
            staging: [
                self.allocate("the trips' first readback", Role::Staging, output)?,
                self.allocate("the trips' second readback", Role::Staging, output)?,
            ],
        })
    }
}
