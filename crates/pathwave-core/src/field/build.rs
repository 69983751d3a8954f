//! Makes and repairs fields, as many at once as the budget allows.

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{FieldLayout, FieldPlan, Layer, Rect};

use super::resident::ResidentField;
use super::rounds::{MAX_TILES, Rounds, Start};
use crate::device::Role;
use crate::job;
use crate::transfer::READING_BYTES;
use crate::{Gpu, ResidentLayer, Result};

/// Enough fields to fill any GPU. More would only take longer to allocate.
const MAX_WORKING_BYTES: u64 = 768 << 20;

impl ResidentField {
    /// Enough fields to fill a GPU.
    pub const MOST_AT_ONCE: usize = 64;

    /// The least memory in which [`build`](Self::build) works, with the layer.
    pub fn least_bytes(layer: &Layer, plans: &[FieldPlan]) -> u64 {
        ResidentLayer::bytes_for(layer) + building_bytes(layer, plans)
    }

    /// How many of the first `plans` to build together: as many as evict no index, or else one.
    pub fn n_at_once(gpu: &Gpu, layer: &Layer, plans: &[FieldPlan]) -> usize {
        most(plans.len().min(Self::MOST_AT_ONCE), |n| {
            building_bytes(layer, &plans[..n]) <= gpu.room()
        })
    }

    /// A field for each of `plans`, or none at all.
    pub async fn build(
        gpu: &mut Gpu,
        layer: &Layer,
        resident: &ResidentLayer,
        plans: &[FieldPlan],
    ) -> Result<Vec<Self>> {
        gpu.make_room(building_bytes(layer, plans))?;
        let mut fields = Vec::with_capacity(plans.len());
        for plan in plans {
            let layout = FieldLayout::kept(layer.extent(), plan);
            fields.push(Self {
                words: gpu.allocate("a field", Role::Overwritten, layout.bytes()).await?,
                layout,
            });
        }
        fill(gpu, layer, resident, plans, &fields).await.map(|()| fields)
    }

    /// Catches up with a layer that has changed inside `changed`. If the budget is too small, the
    /// field is left as it was.
    pub async fn repair(
        &self,
        gpu: &mut Gpu,
        layer: &Layer,
        resident: &ResidentLayer,
        plan: &FieldPlan,
        changed: &[Rect],
    ) -> Result<()> {
        let plans = std::slice::from_ref(plan);
        gpu.make_room(working_bytes(layer, plans))?;
        if !is_worked_in_place(layer, plans) {
            return fill(gpu, layer, resident, plans, std::slice::from_ref(self)).await;
        }
        Rounds::run(gpu, layer, resident, plans, &self.words, Start::Stale(changed)).await
    }
}

/// Works out `fields`, in groups of one layout.
async fn fill(
    gpu: &mut Gpu,
    layer: &Layer,
    resident: &ResidentLayer,
    plans: &[FieldPlan],
    mut fields: &[ResidentField],
) -> Result<()> {
    let kind = |plan: &FieldPlan| (plan.orientation, plan.contents, plan.has_goal_plane);
    for alike in Vec::from_iter(plans.chunk_by(|a, b| kind(a) == kind(b))) {
        let (size, mut shared) = (group_size(gpu, layer, alike), None);
        let bytes_each = FieldLayout::working(layer.extent(), &alike[0]).bytes();
        for group in alike.chunks(size) {
            let targets;
            (targets, fields) = fields.split_at(group.len());
            if is_worked_in_place(layer, group) {
                Rounds::run(gpu, layer, resident, group, &targets[0].words, Start::Blank).await?;
                continue;
            }
            let shared = match &mut shared {
                Some(buffer) => buffer,
                none => none.insert(
                    gpu.allocate(
                        "the fields in the making",
                        Role::Overwritten,
                        size as u64 * bytes_each,
                    )
                    .await?,
                ),
            };
            Rounds::run(gpu, layer, resident, group, shared, Start::Blank).await?;
            gpu.run(&mut job::once(|commands| {
                for (field, start) in targets.iter().zip((0..).map(|ix| ix * bytes_each)) {
                    commands.copy(shared, start..start + field.layout.bytes(), &field.words);
                }
            }))
            .await?;
            gpu.wait_until_idle().await?;
        }
    }
    Ok(())
}

/// A group takes as many rounds however few fields it has, so there are as few as fit, and of equal sizes.
pub(crate) fn group_size(gpu: &Gpu, layer: &Layer, plans: &[FieldPlan]) -> usize {
    let room = gpu.room().min(gpu.device.max_binding_bytes()).min(MAX_WORKING_BYTES);
    let bytes_each = FieldLayout::working(layer.extent(), &plans[0]).bytes();
    let fits = |size: usize| {
        plans
            .chunks(size)
            .all(|group| size as u64 * bytes_each + Rounds::bytes_for(layer, group) <= room)
    };
    let largest =
        most(plans.len().min(MAX_TILES / layer.extent().in_tiles(TILE_SIDE).area()), fits);
    Some(plans.len().div_ceil(plans.len().div_ceil(largest)))
        .filter(|&even| fits(even))
        .unwrap_or(largest)
}

/// The greatest count up to `limit` that `fits`, or else one.
fn most(limit: usize, fits: impl Fn(usize) -> bool) -> usize {
    Vec::from_iter(1..=limit).partition_point(|&count| fits(count)).max(1)
}

/// A lone field that keeps its costs needs no other buffer to be worked out in.
fn is_worked_in_place(layer: &Layer, plans: &[FieldPlan]) -> bool {
    matches!(plans, [plan] if FieldLayout::kept(layer.extent(), plan).costs_base != 0)
}

fn building_bytes(layer: &Layer, plans: &[FieldPlan]) -> u64 {
    let kept = plans.iter().map(|plan| FieldLayout::kept(layer.extent(), plan).bytes());
    kept.sum::<u64>()
        + plans.chunks(1).map(|plan| working_bytes(layer, plan)).fold(READING_BYTES, u64::max)
}

/// The memory that working on `plans` together takes, beside the fields themselves.
fn working_bytes(layer: &Layer, plans: &[FieldPlan]) -> u64 {
    let n_copies = if is_worked_in_place(layer, plans) { 0 } else { plans.len() as u64 };
    n_copies * FieldLayout::working(layer.extent(), &plans[0]).bytes()
        + Rounds::bytes_for(layer, plans)
}
