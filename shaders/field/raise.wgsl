// The rule that begins a repair: a cost that no move supports any more is forgotten.
//
// Every step costs something, so cells cannot support each other in a cycle. The costs that are
// left are never too low, and only those that have risen are gone.

import model::{FLOW_ARRIVED, FLOW_UNREACHED};
import package::common::saturating::UNREACHED;
import super::bindings::{LANES, params};
import super::halo::{TileRef, flow_at, supporting_flow, values, weight_at};
import super::round::{publish, run_round};
@publish import super::bindings::{layer, weights};

// Whether costs are from sources, and not to goals.
const IS_OUTWARD = one_of(false, true);
const NEEDS_NODES = true;
const NEEDS_FLOWS = true;

fn plane_base() -> u32 {
    return params.costs_base;
}

fn begin_tile(tile_ref: TileRef, lane: u32) {}

fn update(place: u32, heading: u32, nth: u32) -> bool {
    let is_goal = flow_at(place) == FLOW_ARRIVED && weight_at(place) != 0u;
    return !is_goal
        && supporting_flow(place, IS_OUTWARD) == FLOW_UNREACHED
        && atomicExchange(&values[place], UNREACHED) != UNREACHED;
}

fn write_back(word_ix: u32, around: u32, in_halo: vec2u, cost: u32) {
    publish(word_ix, in_halo, cost);
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) n_groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    run_round(group.x, n_groups.x, lane);
}
