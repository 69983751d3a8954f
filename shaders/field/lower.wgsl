// The rule that lowers costs: each cell offers its own to the cells that can step into it.

import model::BOUND_WORD;
import package::common::grid::{has_direction, turned};
import package::common::saturating::{UNREACHED, saturating_add};
import super::bindings::{LANES, fields, headers, params};
import super::halo::{nodes, place_toward, step_costs_into, values};
import super::round::{CENTRE, least_changes, run_round};
@publish import super::bindings::layer;

const NEEDS_FLOWS = false;

var<private> bound: u32;

fn plane_base() -> u32 {
    return params.costs_base;
}

fn begin_tile(field_ix: u32) {
    bound = headers[field_ix][BOUND_WORD];
}

// Without a branch, a cell's three offers do not wait for each other.
fn offer(place: u32, direction: u32, entries: u32, cost: u32) -> bool {
    let offered = select(UNREACHED, cost, has_direction(entries, direction));
    return offered < atomicMin(&values[place_toward(place, direction)], offered);
}

fn update(place: u32, heading: u32) -> bool {
    let entries = nodes[place];
    let steps = step_costs_into(place);
    let known = atomicLoad(&values[place]);
    let cost = select(known, UNREACHED, known > bound);
    let diagonally = saturating_add(cost, steps.y);
    return offer(place, heading, entries, saturating_add(cost, steps.x))
        | offer(place, turned(heading, 7u), entries, diagonally)
        | offer(place, turned(heading, 1u), entries, diagonally);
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
