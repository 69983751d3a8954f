//! Runs jump point searches in small slots, and those that outgrow them again in larger ones.

use pathwave_model::jps::estimate_corners;
use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Heuristic, Layer, PathsWriter, Query};

use super::ResidentJumps;
use crate::shaders::jps::search::{POINTER_BITS, Params};
use crate::shaders::jps::{self, visited::ENTRY_WORDS};
use crate::slots::{Appetite, Errand, ITEM_BYTES};
use crate::{Gpu, GpuError, Lanes};

const LEAST_BAND_STEPS: u8 = 12;
const GREATEST_BAND_STEPS: u8 = 64;
/// A slot holds this many jump points at the least, and at the most until a search needs more.
const FIRST_CAPACITIES: [u64; 2] = [1 << 9, 1 << 14];
const GROWTH: u64 = 4;

/// A slot for `capacity` jump points, and as many open items.
fn appetite(lanes: Lanes, capacity: u64) -> Appetite {
    Appetite {
        lanes: lanes.count(),
        slot_bytes: jps::search(lanes.count()).slot_bytes(),
        scratch_bytes: capacity * (4 * u64::from(ENTRY_WORDS) + ITEM_BYTES),
        record_points: 2 * capacity,
        ..Appetite::default()
    }
}

pub(super) fn least_bytes() -> u64 {
    appetite(Lanes::X64, FIRST_CAPACITIES[0]).least_bytes()
}

/// `queries` in a few classes of length, so that a batch does not end with the GPU waiting for a long one.
fn longest_first(queries: &[Query]) -> Vec<Query> {
    const N_CLASSES: usize = 16;
    let length = |query: &Query| query.start.steps_to(query.goal);
    let shift = (queries.iter().map(length).fold(1, u32::max).ilog2() + 1)
        .saturating_sub(N_CLASSES.ilog2());
    let class = |query: &Query| N_CLASSES - 1 - (length(query) >> shift) as usize;
    let mut places = [0; N_CLASSES + 1];
    queries.iter().for_each(|query| places[class(query) + 1] += 1);
    (1..N_CLASSES).for_each(|ix| places[ix] += places[ix - 1]);
    let mut sorted = queries.to_vec();
    for query in queries {
        sorted[places[class(query)]] = *query;
        places[class(query)] += 1;
    }
    sorted
}

impl Gpu {
    /// Answers `queries`, except any that are too large for the budget, and calls `progress` with the
    /// number answered so far.
    pub fn jump(
        &mut self,
        (layer, jumps): (&Layer, &mut ResidentJumps),
        queries: &[Query],
        writer: &mut PathsWriter<'_>,
        mut progress: impl FnMut(usize),
    ) -> Result<(), GpuError> {
        let lanes = self.tuning.lanes.map_or(Lanes::X32, |lanes| lanes.min(Lanes::X128));
        let kernel = self.kernels.get(&self.device, jps::search(lanes.count()))?;
        let (mut capacity, mut left) =
            (self.first_capacity((layer, jumps), lanes, queries.len()), longest_first(queries));
        loop {
            let errand = Errand {
                kernel: kernel.clone(),
                appetite: appetite(lanes, capacity),
                params: self.jump_params(layer, jumps, lanes, capacity),
                buffers: &[Some(&jumps.table)],
            };
            let n_before = queries.len() - left.len();
            left =
                self.run_in_slots(&errand, &left, writer, |n_done| progress(n_before + n_done))?;
            if !left.is_empty() {
                jumps.outgrown_capacity = capacity;
            }
            capacity *= GROWTH;
            let larger = appetite(lanes, capacity);
            if left.is_empty()
                || larger.least_bytes() > self.room_for_slots()
                || self.most_slots(larger) == 0
            {
                return Ok(());
            }
        }
    }

    /// Enough for any search on a map with few corners, unless that leaves too few slots.
    fn first_capacity(
        &self,
        (layer, jumps): (&Layer, &ResidentJumps),
        lanes: Lanes,
        n_queries: usize,
    ) -> u64 {
        let each = appetite(lanes, 1);
        let shared_by = |n_slots: u64| -> u64 {
            1 << (self.room_for_slots() / n_slots.max(1) / each.scratch_bytes).max(1).ilog2()
        };
        let affordable = shared_by(self.most_slots(each).min(2 * n_queries as u64));
        let wanted = (2 * estimate_corners(layer) as u64).next_power_of_two();
        // A second run takes as long as three queries to a slot, so a small batch rather has fewer slots.
        let learnt = (2 * jumps.outgrown_capacity).min(shared_by(n_queries as u64 / 3));
        let [least, most] = FIRST_CAPACITIES;
        self.tuning
            .near_capacity
            .map_or(wanted.min(affordable).max(learnt), u64::from)
            .next_power_of_two()
            .clamp(least, most)
    }

    fn jump_params(
        &self,
        layer: &Layer,
        jumps: &ResidentJumps,
        lanes: Lanes,
        capacity: u64,
    ) -> Params {
        let (extent, costs, heuristic) =
            (layer.extent(), layer.profile().step_costs(), Heuristic::unweighted(layer));
        let band = |usual| {
            let n_steps = self.tuning.delta_steps.unwrap_or(usual);
            costs.straight().saturating_mul(n_steps.into()).min((u32::MAX >> POINTER_BITS) - 1)
        };
        Params {
            width: extent.width,
            height: extent.height,
            tiles_across: extent.in_tiles(TILE_SIDE).width,
            straight_cost: costs.straight(),
            diagonal_cost: costs.diagonal(),
            weight: u32::from(*layer.weight_range().start()),
            per_long: heuristic.per_long,
            per_short: heuristic.per_short,
            least_delta: band(LEAST_BAND_STEPS),
            greatest_delta: band(GREATEST_BAND_STEPS),
            longest_jump: u32::MAX / costs.straight(),
            scratch_words: (appetite(lanes, capacity).scratch_bytes / 4) as u32,
            hash_shift: 32 - capacity.ilog2(),
            far_capacity: capacity as u32 / lanes.count(),
            n_built: jumps.tally,
        }
    }
}
