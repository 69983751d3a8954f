//! Makes and repairs fields, as many at once as the budget allows.

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{FieldLayout, FieldPlan, Layer, Rect};

use super::rounds::{MAX_TILES, Rounds};
use super::{READING_BYTES, ResidentField};
use crate::device::{Buffer, Role};
use crate::{Gpu, GpuError, ResidentLayer};

/// Enough fields to fill any GPU. More would only take longer to allocate.
const MAX_WORKING_BYTES: u64 = 512 << 20;

impl Gpu {
    /// The least memory in which [`build_fields`](Self::build_fields) works.
    pub fn bytes_for_fields(layer: &Layer, plans: &[FieldPlan]) -> u64 {
        let kept = plans.iter().map(|plan| FieldLayout::kept(layer.extent(), plan).bytes());
        let working = plans.chunks(1).map(|plan| working_bytes(layer, plan));
        kept.sum::<u64>() + working.fold(READING_BYTES, u64::max)
    }

    /// A field for each of `plans`, or none at all.
    pub fn build_fields(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
        plans: &[FieldPlan],
    ) -> Result<Vec<ResidentField>, GpuError> {
        self.make_room(Self::bytes_for_fields(layer, plans))?;
        let mut fields = Vec::with_capacity(plans.len());
        for layout in plans.iter().map(|plan| FieldLayout::kept(layer.extent(), plan)) {
            let words = self.allocate("a field", Role::Overwritten, layout.bytes())?;
            fields.push(ResidentField { words, layout });
        }
        self.fill(layer, resident, plans, &fields)?;
        Ok(fields)
    }

    /// Brings `field` up to date with a layer that has changed inside `changed`.
    ///
    /// If the budget is too small, the field is left as it was.
    pub fn repair_field(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
        plan: &FieldPlan,
        field: &mut ResidentField,
        changed: &[Rect],
    ) -> Result<(), GpuError> {
        let plans = std::slice::from_ref(plan);
        if !is_worked_in_place(layer, plans) {
            self.make_room(working_bytes(layer, plans))?;
            return self.fill(layer, resident, plans, std::slice::from_ref(field));
        }
        self.make_room(Rounds::bytes_for(field.layout, plans))?;
        let mut rounds = Rounds::new(self, (layer, resident), plans, &field.words)?;
        rounds.raise(layer, changed)?;
        rounds.finish()
    }

    /// Works out `fields`, in groups of one layout.
    fn fill(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
        mut plans: &[FieldPlan],
        mut fields: &[ResidentField],
    ) -> Result<(), GpuError> {
        while !plans.is_empty() {
            let n_in_group = self.group_size(layer, plans);
            self.fill_group(layer, resident, &plans[..n_in_group], &fields[..n_in_group])?;
            (plans, fields) = (&plans[n_in_group..], &fields[n_in_group..]);
        }
        Ok(())
    }

    /// How many of the first `plans` can be worked on together.
    fn group_size(&self, layer: &Layer, plans: &[FieldPlan]) -> usize {
        let room = self.room().min(self.device.max_binding_bytes()).min(MAX_WORKING_BYTES);
        let most = MAX_TILES / layer.extent().in_tiles(TILE_SIDE).area();
        let alike = plans
            .iter()
            .take(most)
            .take_while(|plan| plan.has_goal_plane == plans[0].has_goal_plane);
        let sizes: Vec<_> = (1..=alike.count()).collect();
        sizes.partition_point(|&n| working_bytes(layer, &plans[..n]) <= room).max(1)
    }

    fn fill_group(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
        plans: &[FieldPlan],
        fields: &[ResidentField],
    ) -> Result<(), GpuError> {
        let working = FieldLayout::working(layer.extent(), &plans[0]);
        let shared = (!is_worked_in_place(layer, plans))
            .then(|| {
                self.allocate(
                    "the fields in the making",
                    Role::Overwritten,
                    plans.len() as u64 * working.bytes(),
                )
            })
            .transpose()?;
        let workbench: &Buffer = shared.as_ref().unwrap_or(&fields[0].words);
        let mut rounds = Rounds::new(self, (layer, resident), plans, workbench)?;
        rounds.start_afresh();
        rounds.finish()?;
        if shared.is_none() {
            return Ok(());
        }
        self.device.checked(|| {
            let mut commands = self.device.commands();
            for (field, ix) in fields.iter().zip(0..) {
                let start = ix * working.bytes();
                commands.copy(workbench, start..start + field.layout.bytes(), &field.words);
            }
            self.device.submit(commands);
        })?;
        self.device.wait_until_idle()
    }
}

/// A lone field that keeps its costs needs no other buffer to be worked out in.
fn is_worked_in_place(layer: &Layer, plans: &[FieldPlan]) -> bool {
    matches!(plans, [plan] if FieldLayout::kept(layer.extent(), plan).costs_base != 0)
}

/// The memory that working on `plans` together takes, beside the fields themselves.
fn working_bytes(layer: &Layer, plans: &[FieldPlan]) -> u64 {
    let layout = FieldLayout::working(layer.extent(), &plans[0]);
    let n_copies = if is_worked_in_place(layer, plans) { 0 } else { plans.len() as u64 };
    n_copies * layout.bytes() + Rounds::bytes_for(layout, plans)
}
