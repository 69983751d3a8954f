//! The search's buffers, and how they are found room for in the budget.

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Layer, Request};

use super::plan::{self, Demand, N_STAGING_BUFFERS, PAGE_BYTES, Plan};
use crate::device::{Buffer, Role};
use crate::{Gpu, GpuError};

/// Between batches, every page is zero and has no owner, so any layer can use it next.
#[derive(Debug)]
pub(super) struct Workspace {
    pub plan: Plan,
    pub params: Buffer,
    pub jobs: Buffer,
    pub goals: Buffer,
    pub slots: Buffer,
    pub ledger: Buffer,
    pub scratch: Buffer,
    pub output: Buffer,
    pub staging: [Buffer; N_STAGING_BUFFERS],
}

impl Demand {
    pub fn new(layer: &Layer, requests: &[Request]) -> Self {
        let goal_counts = requests.iter().map(|request| request.goals().len() as u64);
        Self {
            n_requests: requests.len() as u64,
            most_goals: goal_counts.clone().max().unwrap_or(1),
            total_goals: goal_counts.sum(),
            proven_pages: 0,
            n_tiles: layer.extent().in_tiles(TILE_SIDE).area() as u64,
        }
    }
}

impl Gpu {
    /// The idle workspace if it serves `demand` as well as any would, or else a new one.
    pub(super) fn take_workspace(&mut self, demand: Demand) -> Result<Workspace, GpuError> {
        let idle = self.searcher.idle_workspace.take();
        let idle_plan = idle.as_ref().map(|workspace| workspace.plan);
        let bytes = self.budget.available() + idle_plan.map_or(0, Plan::bytes);
        let largest = Plan::largest(bytes, self.device.max_binding_bytes(), demand);
        let Some(wanted) = largest.map(|plan| plan.trimmed(demand)) else {
            drop(idle);
            return Err(self.too_small(demand, 0));
        };
        if let Some(workspace) = idle.filter(|workspace| workspace.plan.covers(wanted)) {
            return Ok(workspace);
        }
        // Buffers that an abandoned batch dropped while they were in use are freed only now.
        self.device.wait_until_idle()?;
        // Keeping the old capacities too stops batches of two kinds from undoing each other.
        let both = idle_plan.map(|plan| plan.union(wanted)).filter(|plan| plan.bytes() <= bytes);
        self.allocate_workspace(both.unwrap_or(wanted))
    }

    /// Whether the budget and the device allow `demand` more pages than `n_pages`.
    pub(super) fn can_exceed(&self, demand: Demand, n_pages: u64) -> bool {
        let largest =
            Plan::largest(self.budget.available(), self.device.max_binding_bytes(), demand);
        largest.is_some_and(|plan| plan.trimmed(demand).n_pages > n_pages)
    }

    /// The error for a layer of `layer_bytes` that the budget has no room for.
    pub(crate) fn too_small_to_search(&self, layer: &Layer, layer_bytes: u64) -> GpuError {
        self.too_small(Demand::new(layer, &[]), layer_bytes)
    }

    /// The error for a search that cannot be given its pages, beside `other_bytes` of new data.
    pub(super) fn too_small(&self, demand: Demand, other_bytes: u64) -> GpuError {
        let n_pages = demand.pages_for_any_search();
        let needed = (n_pages + demand.table_pages(1)) * PAGE_BYTES;
        let bytes = other_bytes + Plan::bytes_needed(demand, n_pages);
        let allowed = self.device.max_binding_bytes();
        if needed > allowed && self.budget.available() > allowed {
            GpuError::BeyondDeviceLimit { what: "the search", needed, allowed }
        } else {
            self.budget.too_small_for(bytes)
        }
    }

    pub(super) fn allocate_workspace(&mut self, plan: Plan) -> Result<Workspace, GpuError> {
        log::debug!("allocating {} bytes for searches: {plan:?}", plan.bytes());
        let mut buffer =
            |label, role, bytes| self.device.buffer(&mut self.budget, label, role, bytes);
        let output_bytes = plan::output_bytes(plan.output_words);
        Ok(Workspace {
            plan,
            params: buffer("the search's parameters", Role::Uniform, plan::PARAMS_BYTES)?,
            jobs: buffer("the job queue", Role::Storage, plan.job_bytes())?,
            goals: buffer("the goal queue", Role::Storage, plan.goal_bytes())?,
            slots: buffer("the search slots", Role::Storage, plan.slot_bytes)?,
            ledger: buffer("the page ledger", Role::Storage, plan.ledger_bytes())?,
            scratch: buffer("the page pool", Role::Storage, plan.scratch_bytes())?,
            output: buffer("the paths", Role::Storage, output_bytes)?,
            staging: [
                buffer("the paths' first readback", Role::Staging, output_bytes)?,
                buffer("the paths' second readback", Role::Staging, output_bytes)?,
            ],
        })
    }
}
