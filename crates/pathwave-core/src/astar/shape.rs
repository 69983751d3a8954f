//! Fits the search to a layer, a device and a plan: how many workgroups, how wide, for how long.
//!
//! The constants come from sweeps with the `tune` benchmark.

use pathwave_model::Heuristic;
use pathwave_model::landmarks::Scale;
use pathwave_model::tiling::TILE_SIDE;

use super::Batch;
use super::kernels::{Ground, Variant};
use super::plan::{Demand, MAX_SLOTS, Plan};
use super::wire::{PAGE_WORDS, Params, SWEEP_LANES};
use crate::{AdapterKind, Lanes, Tuning};

/// A step takes a few microseconds on any GPU, so a launch stays far below every watchdog.
const STEPS_PER_LAUNCH: u32 = 1024;
pub(super) const UNITS_PER_STEP: u32 = 3;
/// lavapipe ends all loops of an invocation after 65,535 iterations, and a step has up to 50.
const MAX_STEPS_PER_SLICE: u32 = 1024;
const CLAIM_SHARE: f32 = 0.6;
const FIRST_BAND: u32 = 16;
const LEAST_BAND: u32 = 4;
const GREATEST_BAND: u32 = 64;
/// Tight bounds put many cells within a step of the best estimate, and a wider band wastes them.
const LANDMARK_BAND: u8 = 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub variant: Variant,
    /// Complete but for the fields that change with each launch.
    pub params: Params,
    /// A first guess at the pages that a search takes. The steward learns better.
    pub typical_pages: f32,
    pub slices_per_launch: u32,
}

impl Shape {
    pub fn new(
        batch: &Batch<'_>,
        demand: Demand,
        plan: Plan,
        kind: AdapterKind,
        tuning: Tuning,
    ) -> Self {
        let layer = batch.layer;
        let ground = if layer.is_uniform() { Ground::Uniform } else { Ground::Weighted };
        let typical_pages = batch.resident.n_open_tiles / 3 + 2;
        let n_in_pool = plan.n_pages / typical_pages;
        let lanes = tuning.lanes.unwrap_or_else(|| {
            choose_lanes(kind, ground, typical_pages, n_in_pool.min(demand.n_requests))
        });
        let variant = Variant {
            has_landmarks: batch.landmarks.is_some(),
            ..Variant::new(lanes, ground, tuning.near_capacity.unwrap_or(0))
        };
        let wanted_slots = tuning.n_slots.unwrap_or(2 * lanes_at_once(kind) / lanes.count());
        let n_slots = affordable_slots(demand, plan, variant).min(wanted_slots.into()).max(1);

        // Pages are freed between slices, so a tight pool does better with short ones.
        let usual_steps = if 2 * n_in_pool < n_slots { 256 } else { 512 };
        let steps_per_slice =
            tuning.steps_per_slice.unwrap_or(usual_steps).clamp(1, MAX_STEPS_PER_SLICE);
        let slices_per_launch =
            tuning.slices_per_launch.unwrap_or(STEPS_PER_LAUNCH / steps_per_slice).max(1);

        let (extent, costs) = (layer.extent(), layer.profile().step_costs());
        let (heuristic, scale) = (Heuristic::new(layer, batch.guidance), Scale::of(layer));
        let least_weight = u32::from(*layer.weight_range().start());
        let folded_weight = if ground == Ground::Uniform { least_weight } else { 1 };
        let fixed_band = tuning.delta_steps.or(batch.landmarks.map(|_| LANDMARK_BAND));
        let band = |usual| fixed_band.map_or(usual, u32::from);
        let params = Params {
            width: extent.width,
            height: extent.height,
            tiles_across: extent.in_tiles(TILE_SIDE).width,
            n_tiles: demand.n_tiles as u32,
            straight_cost: costs.straight().saturating_mul(folded_weight),
            diagonal_cost: costs.diagonal().saturating_mul(folded_weight),
            per_long: heuristic.per_long,
            per_short: heuristic.per_short,
            landmark_shift: scale.shift,
            is_symmetric: scale.is_symmetric.into(),
            delta_unit: costs.straight().saturating_mul(least_weight),
            first_delta: band(FIRST_BAND),
            least_delta: band(LEAST_BAND),
            greatest_delta: band(GREATEST_BAND),
            n_slots: n_slots as u32,
            first_page: demand.table_pages(n_slots) as u32,
            end_page: plan.n_pages as u32,
            search_mask: plan.n_jobs as u32 - 1,
            goal_mask: plan.n_goals as u32 - 1,
            n_tickets: 0,
            output_words: 0,
            steps_per_slice,
            runs_every_slot: tuning.runs_every_slot.into(),
            reserve_share: tuning.claim_share.unwrap_or(CLAIM_SHARE),
        };
        Self { variant, params, typical_pages: typical_pages as f32, slices_per_launch }
    }

    pub fn sweep_groups(&self) -> u32 {
        self.pool_pages().div_ceil(SWEEP_LANES)
    }

    pub fn pool_pages(&self) -> u32 {
        self.params.end_page - self.params.first_page
    }
}

/// About as many lanes as the largest devices of a kind run at once.
fn lanes_at_once(kind: AdapterKind) -> u32 {
    match kind {
        AdapterKind::Discrete => 1 << 18,
        AdapterKind::Integrated => 1 << 16,
        AdapterKind::Software => 1 << 8,
    }
}

/// Narrow workgroups waste fewer lanes. Wide ones finish sooner, which wins when fronts are long
/// or when too few searches run at once to fill the device.
fn choose_lanes(kind: AdapterKind, ground: Ground, typical_pages: u64, n_at_once: u64) -> Lanes {
    let lanes_to_spare = u64::from(lanes_at_once(kind)) / n_at_once.max(1);
    let has_short_fronts = ground == Ground::Uniform && typical_pages < 128;
    match lanes_to_spare {
        _ if kind == AdapterKind::Software => Lanes::X32,
        ..128 if has_short_fronts => Lanes::X64,
        ..512 => Lanes::X128,
        _ => Lanes::X256,
    }
}

fn affordable_slots(demand: Demand, plan: Plan, variant: Variant) -> u64 {
    // Further page tables get a sixteenth of what the largest search leaves.
    let for_one = demand.pages_for_any_search() + demand.table_pages(1);
    let table_words = plan.n_pages.saturating_sub(for_one) / 16 * PAGE_WORDS;
    (1 + table_words / demand.n_tiles)
        .min(plan.slot_bytes / variant.slot_bytes())
        .min(demand.n_requests)
        .min(MAX_SLOTS)
}
