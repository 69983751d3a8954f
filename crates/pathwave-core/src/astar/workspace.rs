//! The search's buffers, and how they are found room for in the budget.

use pathwave_model::Layer;

use super::plan::{self, N_STAGING_BUFFERS, Needs, PAGE_BYTES, Plan};
use crate::device::{Bindings, Buffer, Kernel, Role};
use crate::{Gpu, GpuError, ResidentLayer, Result};

/// The least memory in which any search on `layer` runs, with the layer.
pub fn least_bytes(layer: &Layer, most_goals: usize) -> u64 {
    ResidentLayer::bytes_for(layer)
        + Plan::bytes_for_any_search(Needs::new(layer, [most_goals as u64]))
}

/// Between batches, every page is zero and has no owner, so any layer can use it next.
#[derive(Debug)]
pub(super) struct Workspace {
    pub plan: Plan,
    pub params: Buffer,
    pub searches: Buffer,
    pub goals: Buffer,
    pub slots: Buffer,
    pub pool: Buffer,
    pub pages: Buffer,
    pub output: Buffer,
    pub staging: [Buffer; N_STAGING_BUFFERS],
}

impl Workspace {
    /// The idle workspace if it serves `needs` as well as any would, or else a new one.
    pub async fn take(gpu: &mut Gpu, needs: Needs) -> Result<Self> {
        let mut idle = gpu.take_idle::<Self>();
        let idle_plan = idle.as_ref().map(|workspace| workspace.plan);
        let mut bytes = gpu.room_beside_current() + idle_plan.map_or(0, Plan::bytes);
        if plan_within(gpu, bytes, needs).is_none() {
            idle = None;
            Self::make_room_beyond(gpu, needs, 0)?;
            bytes = gpu.room();
        }
        let wanted = plan_within(gpu, bytes, needs).ok_or_else(|| too_small(gpu, needs))?;
        if let Some(workspace) = idle.filter(|workspace| workspace.plan.covers(wanted)) {
            return Ok(workspace);
        }
        // Keeping the old capacities too stops batches of two kinds from undoing each other.
        let both = idle_plan.map(|plan| plan.union(wanted)).filter(|plan| plan.bytes() <= bytes);
        Self::allocate(gpu, both.unwrap_or(wanted)).await
    }

    /// Sees to it that the next workspace has more than `n_pages`.
    pub fn make_room_beyond(gpu: &mut Gpu, needs: Needs, n_pages: u64) -> Result<()> {
        gpu.idle.clear();
        gpu.evict_for(Plan::bytes_for_any_search(needs));
        let is_larger =
            plan_within(gpu, gpu.room(), needs).is_some_and(|plan| plan.n_pages > n_pages);
        if is_larger { Ok(()) } else { Err(too_small(gpu, needs)) }
    }

    pub async fn allocate(gpu: &mut Gpu, plan: Plan) -> Result<Self> {
        log::debug!("allocating {} bytes for searches: {plan:?}", plan.bytes());
        let output_bytes = plan::output_bytes(plan.output_words);
        Ok(Self {
            plan,
            params: gpu
                .allocate("the search's parameters", Role::Uniform, plan::PARAMS_BYTES)
                .await?,
            searches: gpu
                .allocate("the ring of searches", Role::Overwritten, plan.search_bytes())
                .await?,
            goals: gpu.allocate("the ring of goals", Role::Overwritten, plan.goal_bytes()).await?,
            slots: gpu.allocate("the search slots", Role::Storage, plan.slot_bytes).await?,
            pool: gpu.allocate("the page pool's state", Role::Storage, plan.pool_bytes()).await?,
            pages: gpu.allocate("the page pool", Role::Storage, plan.page_bytes()).await?,
            output: gpu.allocate("the paths", Role::Overwritten, output_bytes).await?,
            staging: [
                gpu.allocate("the paths' first readback", Role::Staging, output_bytes).await?,
                gpu.allocate("the paths' second readback", Role::Staging, output_bytes).await?,
            ],
        })
    }

    pub fn bind(
        &self,
        gpu: &Gpu,
        kernel: &Kernel,
        [nodes, output, landmarks]: [&Buffer; 3],
    ) -> Result<Bindings> {
        let Self { params, searches, goals, slots, pool, pages, .. } = self;
        gpu.device
            .bind(kernel, &[params, nodes, searches, goals, slots, pool, pages, output, landmarks])
    }
}

pub(super) fn plan_within(gpu: &Gpu, bytes: u64, needs: Needs) -> Option<Plan> {
    Plan::largest(bytes, gpu.device.max_binding_bytes(), needs).map(|plan| plan.trimmed(needs))
}

/// The error for a search that cannot be given its pages.
pub(super) fn too_small(gpu: &Gpu, needs: Needs) -> GpuError {
    let needed = (needs.pages_for_any_search() + needs.table_pages(1)) * PAGE_BYTES;
    let allowed = gpu.device.max_binding_bytes();
    if needed > allowed && gpu.room() > allowed {
        GpuError::BeyondDeviceLimit { what: "the search", needed, allowed }
    } else {
        gpu.too_small_for(Plan::bytes_for_any_search(needs))
    }
}
