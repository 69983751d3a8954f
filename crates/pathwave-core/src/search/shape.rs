//! Fits the search to a layer, a device and a plan: how many workgroups, and how wide.

use pathwave_model::{Heuristic, Layer};

use super::kernels::{Ground, Variant};
use super::plan::{Demand, MAX_SLOTS, Plan};
use super::wire::Params;
use crate::tiling::{TILE_AREA, TILE_SIDE};
use crate::{AdapterKind, Lanes, Tuning};

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub variant: Variant,
    /// Complete but for the fields that change with each launch.
    pub params: Params,
    /// A first guess at the pages that a search takes. The steward learns better.
    pub typical_pages: f32,
}

impl Shape {
    pub fn new(
        layer: &Layer,
        heuristic: Heuristic,
        demand: Demand,
        plan: Plan,
        kind: AdapterKind,
        tuning: Tuning,
    ) -> Self {
        let typical_pages = (layer.n_open_cells() / TILE_AREA / 3 + 2) as u64;
        let n_at_once = demand.n_requests.min(plan.n_pages / typical_pages).max(1);
        let lanes = tuning.lanes.unwrap_or_else(|| choose_lanes(kind, n_at_once));
        let ground = if layer.is_uniform() { Ground::Uniform } else { Ground::Weighted };
        let variant =
            Variant::new(lanes, ground, tuning.near_capacity.unwrap_or(8 * lanes.count()));

        // The tables of all slots but one must leave room for the largest search.
        let spare_pages =
            plan.n_pages.saturating_sub(demand.pages_for_any_search() + demand.table_pages(1));
        let n_slots = (tuning.n_slots.unwrap_or(lanes_in_flight(kind) / lanes.count()) as u64)
            .min(demand.n_requests)
            .min(plan.slot_bytes / variant.slot_bytes())
            .min(1 + spare_pages / 16 * TILE_AREA as u64 / demand.n_tiles)
            .clamp(1, MAX_SLOTS);

        let (extent, costs) = (layer.extent(), layer.profile().step_costs());
        let least_weight = u32::from(*layer.weight_range().start());
        let folded_weight = if ground == Ground::Uniform { least_weight } else { 1 };
        let delta_steps = tuning.delta_steps.unwrap_or(16);
        let params = Params {
            width: extent.width,
            height: extent.height,
            tiles_across: extent.in_tiles(TILE_SIDE).width,
            n_tiles: demand.n_tiles as u32,
            straight_cost: costs.straight().saturating_mul(folded_weight),
            diagonal_cost: costs.diagonal().saturating_mul(folded_weight),
            per_long: heuristic.per_long,
            per_short: heuristic.per_short,
            delta: costs.straight().saturating_mul(least_weight).saturating_mul(delta_steps),
            n_slots: n_slots as u32,
            first_page: demand.table_pages(n_slots) as u32,
            end_page: plan.n_pages as u32,
            job_mask: plan.n_jobs as u32 - 1,
            goal_mask: plan.n_goals as u32 - 1,
            n_tickets: 0,
            output_words: 0,
            steps_per_slice: 0,
            claim_share: tuning.claim_share.unwrap_or(0.9),
        };
        Self { variant, params, typical_pages: typical_pages as f32 }
    }

    pub fn n_lanes_in_all(&self) -> u32 {
        self.params.n_slots * self.variant.lanes.count()
    }

    pub fn pool_pages(&self) -> u32 {
        self.params.end_page - self.params.first_page
    }
}

/// About as many lanes as the largest devices of a kind run at once.
fn lanes_in_flight(kind: AdapterKind) -> u32 {
    match kind {
        AdapterKind::Discrete => 1 << 17,
        AdapterKind::Integrated => 1 << 15,
        AdapterKind::Software => 1 << 9,
    }
}

/// Narrow workgroups waste fewer lanes, but it takes more searches to fill the device with them.
fn choose_lanes(kind: AdapterKind, n_searches_at_once: u64) -> Lanes {
    if kind == AdapterKind::Software {
        return Lanes::X32;
    }
    let fills_device = |lanes: &Lanes| {
        u64::from(lanes.count()) * n_searches_at_once >= lanes_in_flight(kind).into()
    };
    Lanes::ALL.into_iter().skip(1).find(fills_device).unwrap_or(Lanes::X256)
}
