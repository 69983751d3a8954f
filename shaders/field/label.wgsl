// The rule that finds which goal each cell leads to: the same one as the cell that it moves to.

import model::{FLOW_ARRIVED, FLOW_FIRST_MOVE, FLOW_UNREACHED};
import super::bindings::{LANES, params};
import super::halo::{TileRef, flow_at, place_toward, values};
import super::round::{publish, run_round};
@publish import super::bindings::{layer, weights};

const NEEDS_NODES = true;
const NEEDS_FLOWS = true;

fn plane_base() -> u32 {
    return params.goals_base;
}

fn begin_tile(tile_ref: TileRef, lane: u32) {}

fn update(place: u32, heading: u32, nth: u32) -> bool {
    let flow = flow_at(place);
    if flow == FLOW_ARRIVED {
        return false;
    }
    // Goal 0, inverted as all values in workgroup memory are.
    var goal = ~0u;
    if flow != FLOW_UNREACHED {
        goal = atomicLoad(&values[place_toward(place, flow - FLOW_FIRST_MOVE)]);
    }
    return atomicExchange(&values[place], goal) != goal;
}

fn write_back(word_ix: u32, around: u32, in_halo: vec2u, goal: u32) {
    publish(word_ix, in_halo, goal);
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) n_groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    run_round(group.x, n_groups.x, lane);
}
