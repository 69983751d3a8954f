//! Runs jump point searches in small slots, and those that outgrow them again in larger ones.

use std::sync::atomic::Ordering::Relaxed;

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Batch, Heuristic, Layer, Query};

use super::table::{ResidentJumps, TASK_BYTES};
use crate::astar;
use crate::shaders::jps::search::{POINTER_BITS, Params};
use crate::shaders::jps::{self, visited::ENTRY_WORDS};
use crate::slots::{self, ITEM_BYTES, SlotKernel, SlotLayout};
use crate::{Gpu, GpuError, Lanes, Result};

/// The bucket widths that a search may have, in straight steps.
const DELTA_STEPS: [u8; 2] = [12, 64];
/// A slot holds this many jump points at the least, and at the most until a search needs more.
const FIRST_CAPACITIES: [u64; 2] = [1 << 9, 1 << 14];

/// A slot for `capacity` jump points, and as many open items.
fn layout(lanes: Lanes, capacity: u64) -> SlotLayout {
    SlotLayout::new(
        jps::search(lanes.count()),
        capacity * (4 * u64::from(ENTRY_WORDS) + ITEM_BYTES),
        2 * capacity,
    )
}

fn lanes(gpu: &Gpu) -> Lanes {
    gpu.tuning.lanes.map_or(Lanes::X32, |lanes| lanes.min(Lanes::X128))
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

impl ResidentJumps {
    /// Compiles the search's kernel, so that no query waits for that.
    pub(super) fn compile(gpu: &mut Gpu) -> Result<()> {
        gpu.compile_ahead(jps::search(lanes(gpu).count()))
    }

    /// Memory in which jumps are built and searched, with the layer and A* for what they leave.
    pub fn least_bytes(layer: &Layer) -> u64 {
        let searching = layout(Lanes::X64, FIRST_CAPACITIES[0]).least_bytes();
        astar::least_bytes(layer, 1) + Self::bytes_for(layer) + TASK_BYTES + searching
    }

    /// Answers `batch`, except any queries that are too large for the budget.
    pub async fn solve(&self, gpu: &mut Gpu, layer: &Layer, batch: &Batch) -> Result<()> {
        let lanes = lanes(gpu);
        let (extent, costs, heuristic) =
            (layer.extent(), layer.profile().step_costs(), Heuristic::unweighted(layer));
        let [least_delta, greatest_delta] = DELTA_STEPS.map(|usual| {
            let n_steps = gpu.tuning.delta_steps.unwrap_or(usual);
            costs.straight().saturating_mul(n_steps.into()).min((u32::MAX >> POINTER_BITS) - 1)
        });
        let buffers = &[Some(&self.table)];
        let kernel_for = |capacity: u64| {
            let params = Params {
                width: extent.width,
                height: extent.height,
                tiles_across: extent.in_tiles(TILE_SIDE).width,
                straight_cost: costs.straight(),
                diagonal_cost: costs.diagonal(),
                weight: u32::from(*layer.weight_range().start()),
                per_long: heuristic.per_long,
                per_short: heuristic.per_short,
                least_delta,
                greatest_delta,
                longest_jump: u32::MAX / costs.straight(),
                scratch_words: (layout(lanes, capacity).scratch_bytes / 4) as u32,
                hash_shift: 32 - capacity.ilog2(),
                far_capacity: capacity as u32 / lanes.count(),
                n_built: self.n_built,
            };
            SlotKernel { layout: layout(lanes, capacity), params, buffers }
        };
        let (capacity, mut has_grown) =
            (self.first_capacity(gpu, layer, lanes, batch.range.len()), false);
        let on_outgrown = |capacity, _| {
            self.outgrown_capacity.store(capacity, Relaxed);
            has_grown = true;
        };
        let queries = longest_first(batch.queries()).into();
        match slots::solve_growing(gpu, capacity, kernel_for, queries, &batch.sink, on_outgrown)
            .await
        {
            Err(GpuError::BudgetTooSmall { .. } | GpuError::BeyondDeviceLimit { .. })
                if has_grown =>
            {
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Enough for any search on a map with few corners, unless that leaves too few slots.
    fn first_capacity(&self, gpu: &Gpu, layer: &Layer, lanes: Lanes, n_queries: usize) -> u64 {
        let each = layout(lanes, 1);
        let shared_by = |n_slots: u64| {
            1_u64 << (slots::room(gpu) / n_slots.max(1) / each.scratch_bytes).max(1).ilog2()
        };
        let affordable = shared_by(each.most_slots(gpu).min(2 * n_queries as u64));
        let wanted = (2 * layer.n_corners() as u64).next_power_of_two();
        // A second run takes as long as three queries to a slot, so a small batch rather has fewer slots.
        let learnt =
            (2 * self.outgrown_capacity.load(Relaxed)).min(shared_by(n_queries as u64 / 3));
        let capacity =
            gpu.tuning.near_capacity.map_or(wanted.min(affordable).max(learnt), u64::from);
        capacity.next_power_of_two().clamp(FIRST_CAPACITIES[0], FIRST_CAPACITIES[1])
    }
}
