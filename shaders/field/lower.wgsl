// The rule that lowers costs: each cell offers its own to the cells that can step into it.

import model::BOUND_WORD;
import package::common::grid::{has_direction, turned};
import package::common::move_cost::move_costs;
import package::common::saturating::{UNREACHED, saturating_add};
import super::bindings::{LANES, fields, headers, params};
import super::halo::{nodes, place_toward, values, weight_at};
import super::round::{CENTRE, least_changes, run_round};
@publish import super::bindings::{layer, weights};

const NEEDS_FLOWS = false;
// Whether costs are from the goals, on a layer whose moves are all open both ways.
const IS_FORWARD = one_of(false, true);

var<private> bound: u32;

fn plane_base() -> u32 {
    return params.costs_base;
}

fn begin_tile(field_ix: u32) {
    bound = headers[field_ix][BOUND_WORD];
}

// Without a branch, a cell's three offers do not wait for each other.
fn offer(place: u32, direction: u32, node: u32, cost: u32, is_diagonal: bool) -> bool {
    let other = place_toward(place, direction);
    let steps = move_costs(select(weight_at(other), node >> 8u, IS_FORWARD), select(node >> 8u, weight_at(other), IS_FORWARD));
    let offered = select(UNREACHED, saturating_add(cost, select(steps.x, steps.y, is_diagonal)), has_direction(node, direction));
    return offered < atomicMin(&values[other], offered);
}

fn update(place: u32, heading: u32) -> bool {
    let node = nodes[place];
    let known = atomicLoad(&values[place]);
    let cost = select(known, UNREACHED, known > bound);
    return offer(place, heading, node, cost, false)
        | offer(place, turned(heading, 7u), node, cost, true)
        | offer(place, turned(heading, 1u), node, cost, true);
}

// A neighbouring tile may be lowering the same cells, and only a real improvement activates it.
fn write_back(word_ix: u32, around: u32, in_halo: vec2u, cost: u32) {
    if cost > bound {
        return;
    }
    if around == CENTRE {
        atomicMax(&fields[word_ix], ~cost);
    } else if cost < ~atomicMax(&fields[word_ix], ~cost) {
        atomicMin(&least_changes[around], cost);
    }
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) n_groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    run_round(group.x, n_groups.x, lane);
}
