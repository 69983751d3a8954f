//! Fits the search to a layer, a device and a plan: how many workgroups, how wide, for how long.
//!
//! The constants come from sweeps with the `tune` benchmark.

use pathwave_model::landmarks::Tables;
use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Guidance, Heuristic, Layer, Map};

use super::kernels::{Variant, Weights};
use super::plan::{MAX_SLOTS, Needs, PAGE_WORDS, Plan};
use crate::device::{Dispatch, Kernel};
use crate::shaders::astar::params::{Params, SWEEP_LANES};
use crate::shaders::common;
use crate::{AdapterKind, Gpu, Lanes, ResidentLandmarks, ResidentLayer, Result, Tuning};

/// A step takes a few microseconds on any GPU, so a launch stays far below every watchdog.
const STEPS_PER_LAUNCH: u32 = 1024;
pub(super) const UNITS_PER_STEP: u32 = 3;
/// lavapipe ends all loops of an invocation after 65,535 iterations, and a step has up to 50.
const MAX_STEPS_PER_SLICE: u32 = 1024;
const RESERVE_SHARE: f32 = 0.6;
const FIRST_DELTA: u32 = 16;
const LEAST_DELTA: u32 = 4;
const GREATEST_DELTA: u32 = 64;
/// Among wide weights, the steps on a front may cost far more than the cheapest.
const GREATEST_WIDE_DELTA: u32 = 1 << 28;
/// Tight bounds put many cells near the best estimate, and a wider bucket wastes them.
const UNIFORM_LANDMARK_DELTA: u8 = 4;
/// With landmarks on weights, a usual step is this many units of delta.
const UNITS_PER_USUAL_STEP: u32 = 64;
const GREATEST_FINE_DELTA: u32 = 1 << 20;
/// The last searches run on for long in the narrowest workgroups. That pays only in a batch with a query
/// for every so many lanes of the device.
const LANES_PER_QUERY: u64 = 6;

/// A layer, with what guides the searches on it.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "named for their types")]
pub struct Searched<'a> {
    pub layer: &'a Layer,
    pub resident: &'a ResidentLayer,
    pub guidance: Guidance,
    pub landmarks: Option<&'a ResidentLandmarks>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub variant: Variant,
    /// Complete but for the fields that change with each launch.
    pub params: Params,
    /// A first guess at the pages that a search takes. The page allocator learns better.
    pub typical_pages: f32,
    pub slices_per_launch: u32,
}

impl Shape {
    pub fn new(
        searched: Searched<'_>,
        needs: Needs,
        plan: Plan,
        kind: AdapterKind,
        tuning: Tuning,
    ) -> Self {
        let layer = searched.layer;
        let weights = match (layer.is_uniform(), layer.is_wide()) {
            (true, _) => Weights::Uniform,
            (_, false) => Weights::Varied,
            (_, true) => Weights::Wide,
        };
        let typical_pages = match searched.landmarks {
            None => searched.resident.n_open_tiles / 3 + 2,
            Some(_) => 2 * searched.resident.n_open_tiles.isqrt() + 2,
        };
        let n_in_pool = plan.n_pages / typical_pages;
        let has_fine_delta = searched.landmarks.is_some() && weights != Weights::Uniform;
        let n_open_tiles = searched.resident.n_open_tiles;
        let has_many_queries = LANES_PER_QUERY * needs.n_queries >= lanes_at_once(kind).into();
        let fronts = match weights {
            Weights::Uniform if n_open_tiles < 378 => Fronts::Short,
            Weights::Varied if has_fine_delta && n_open_tiles <= 256 && has_many_queries => {
                Fronts::Shortest
            }
            Weights::Varied if has_fine_delta => Fronts::Short,
            Weights::Wide if has_fine_delta => Fronts::Longest,
            _ => Fronts::Long,
        };
        let n_at_once = n_in_pool.min(needs.n_queries);
        let lanes = tuning.lanes.unwrap_or_else(|| choose_lanes(kind, fronts, n_at_once));
        let is_hex = layer.hex().is_some();
        let variant = Variant {
            has_landmarks: searched.landmarks.is_some(),
            is_hex,
            ..Variant::new(lanes, weights, tuning.near_capacity.filter(|_| !is_hex).unwrap_or(0))
        };
        let wanted_slots = tuning.n_slots.unwrap_or(2 * lanes_at_once(kind) / lanes.count());
        let n_slots = affordable_slots(needs, plan, variant).min(wanted_slots.into()).max(1);

        // Pages are freed between slices, so a tight pool does better with short ones.
        let usual_steps = match has_fine_delta {
            _ if 2 * n_in_pool < n_slots => 256,
            false => 512,
            true => 1024,
        };
        let steps_per_slice =
            tuning.steps_per_slice.unwrap_or(usual_steps).clamp(1, MAX_STEPS_PER_SLICE);
        let slices_per_launch =
            tuning.slices_per_launch.unwrap_or(STEPS_PER_LAUNCH / steps_per_slice).max(1);

        let (extent, heuristic) = (layer.extent(), Heuristic::new(layer, searched.guidance));
        let [straight, diagonal] =
            if weights == Weights::Uniform { layer.cheapest_steps() } else { layer.step_lengths() };
        let fixed_delta = tuning.delta_steps.or(searched.landmarks.map(|_| UNIFORM_LANDMARK_DELTA));
        let delta = |usual| fixed_delta.map_or(usual, u32::from);
        let is_unbounded = weights == Weights::Wide && tuning.delta_steps.is_none();
        let mut params = Params {
            weights: common::weights::Weights {
                straight,
                diagonal,
                ..common::weights::Weights::of(layer)
            },
            width: extent.width,
            height: extent.height,
            tiles_across: extent.in_tiles(TILE_SIDE).width,
            n_tiles: needs.n_tiles as u32,
            distance: heuristic.into(),
            has_closed_moves: layer.has_closed_moves().into(),
            costliest_step: layer.costliest_step(),
            delta_unit: layer.cheapest_steps()[0],
            first_delta: delta(FIRST_DELTA),
            least_delta: delta(LEAST_DELTA),
            greatest_delta: if is_unbounded { GREATEST_WIDE_DELTA } else { delta(GREATEST_DELTA) },
            n_slots: n_slots as u32,
            first_page: needs.table_pages(n_slots) as u32,
            end_page: plan.n_pages as u32,
            search_mask: plan.n_searches as u32 - 1,
            goal_mask: plan.n_goals as u32 - 1,
            most_points: u32::MAX,
            steps_per_slice,
            runs_every_slot: tuning.runs_every_slot.into(),
            reserve_share: tuning.reserve_share.unwrap_or(RESERVE_SHARE),
            ..Params::default()
        };
        if has_fine_delta {
            let fixed_delta = tuning.delta_steps.map(|it| u32::from(it) * UNITS_PER_USUAL_STEP);
            params = Params {
                delta_unit: layer.usual_step_cost().div_ceil(UNITS_PER_USUAL_STEP),
                first_delta: fixed_delta.unwrap_or(FIRST_DELTA),
                least_delta: fixed_delta.unwrap_or(1),
                greatest_delta: fixed_delta.unwrap_or(GREATEST_FINE_DELTA),
                ..params
            };
        }
        if let Some(ResidentLandmarks { tables, scale, .. }) = searched.landmarks {
            let spare_bit = Map::MAX_SIDE / 2;
            let forward_bit = if extent.width <= spare_bit { spare_bit } else { spare_bit << 16 };
            params = Params {
                landmark_shift: scale.shift,
                n_landmarks: tables.n_landmarks as u32,
                n_tables: tables.n_tables as u32,
                n_bounds: tables.n_bounds() as u32,
                table_words: (Tables::bytes_each(layer) / 4) as u32,
                forward_bit: if tables.suit_both_ends(layer) { forward_bit } else { 0 },
                ..params
            };
        }
        Self { variant, params, typical_pages: typical_pages as f32, slices_per_launch }
    }

    /// The search, the page allocator and the page sweep.
    pub fn kernels(&self, gpu: &mut Gpu, is_in_place: bool) -> Result<[Kernel; 3]> {
        let Self { variant, .. } = self;
        Ok([
            gpu.kernel(variant.search(is_in_place))?,
            gpu.kernel(variant.page_allocator())?,
            gpu.kernel(variant.page_sweep())?,
        ])
    }

    pub fn slice<'a>(&self, [search, allocator, sweep]: &'a [Kernel; 3]) -> [Dispatch<'a>; 3] {
        let n_sweep_groups = self.pool_pages().div_ceil(SWEEP_LANES);
        [
            Dispatch::new(search, self.params.n_slots),
            Dispatch::new(allocator, 1),
            Dispatch::new(sweep, n_sweep_groups),
        ]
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

/// How many moves a search has due at a time.
#[derive(Clone, Copy)]
enum Fronts {
    Shortest,
    Short,
    Long,
    Longest,
}

/// Narrow workgroups waste fewer lanes. Wide ones finish sooner, which wins when fronts are long
/// or when too few searches run at once to fill the device.
fn choose_lanes(kind: AdapterKind, fronts: Fronts, n_at_once: u64) -> Lanes {
    let lanes_to_spare = u64::from(lanes_at_once(kind)) / n_at_once.max(1);
    match (fronts, lanes_to_spare) {
        _ if kind == AdapterKind::Software => Lanes::X32,
        (Fronts::Shortest, ..32) => Lanes::X32,
        (Fronts::Shortest | Fronts::Short, ..128) => Lanes::X64,
        (Fronts::Longest, _) | (_, 512..) => Lanes::X256,
        _ => Lanes::X128,
    }
}

fn affordable_slots(needs: Needs, plan: Plan, variant: Variant) -> u64 {
    // Further page tables get a sixteenth of what the largest search leaves.
    let for_one = needs.pages_for_any_search() + needs.table_pages(1);
    let table_words = plan.n_pages.saturating_sub(for_one) / 16 * PAGE_WORDS;
    (1 + table_words / needs.n_tiles)
        .min(plan.slot_bytes / variant.slot_bytes())
        .min(needs.n_queries)
        .min(MAX_SLOTS)
}
