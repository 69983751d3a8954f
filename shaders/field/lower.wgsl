// The rule that lowers costs: each cell offers its own to the cells that can step into it, or in an
// outward field to those that it can step into.

import model::BOUND_WORD;
import package::common::grid::{TILE_SIDE, offset_of, pack_cell, tiled_index, turned};
import package::common::layer::node_bits;
import package::common::move_cost::WIDE;
import package::common::saturating::{UNREACHED, saturating_add};
import super::bindings::{LANES, fields, headers, params};
import super::halo::{TileRef, leads_on, place_toward, step_costs, values};
import super::round::{CENTRE, least_changes, run_round, sweep_heading, sweep_start};
@publish import super::bindings::{layer, weights};

// Whether costs are from sources, and not to goals.
const IS_OUTWARD = one_of(false, true);
// On equal weights each lane keeps the moves along its sweep in registers. That halves the workgroup
// memory, so more tiles are worked on at once.
const IS_UNIFORM = one_of(false, true);
const IS_VARIANT = !(IS_UNIFORM && (IS_OUTWARD || WIDE));
const NEEDS_NODES = !IS_UNIFORM;
const NEEDS_FLOWS = false;

var<private> bound: u32;
// For the move ahead and the two beside it, a bit for each cell of the sweep.
var<private> open_moves: vec3u;

fn plane_base() -> u32 {
    return params.costs_base;
}

fn directions_ahead(heading: u32) -> vec3u {
    return vec3u(heading, turned(heading, 7u), turned(heading, 1u));
}

fn begin_tile(tile_ref: TileRef, lane: u32) {
    bound = headers[tile_ref.field_ix][BOUND_WORD];
    if IS_UNIFORM {
        let heading = sweep_heading(lane);
        let start = tile_ref.position * TILE_SIDE + sweep_start(lane);
        open_moves = vec3u();
        for (var nth = 0u; nth < TILE_SIDE; nth++) {
            let node = node_bits(tiled_index(pack_cell(start + nth * offset_of(heading)), params.tiles_across));
            open_moves |= ((vec3u(node) >> directions_ahead(heading)) & vec3u(1u)) << vec3u(nth);
        }
    }
}

// What the step from `place` in `direction` adds to the cost.
fn step_cost(place: u32, direction: u32, is_diagonal: bool) -> u32 {
    var steps = vec2u(params.cheapest_straight, params.cheapest_diagonal);
    if !IS_UNIFORM {
        steps = step_costs(place, place_toward(place, direction), IS_OUTWARD);
    }
    return select(steps.x, steps.y, is_diagonal);
}

// Without a branch, a cell's three offers do not wait for each other.
fn offer(place: u32, direction: u32, is_open: bool, cost: u32) -> bool {
    let offered = select(UNREACHED, cost, is_open);
    return offered < atomicMin(&values[place_toward(place, direction)], offered);
}

fn update(place: u32, heading: u32, nth: u32) -> bool {
    let directions = directions_ahead(heading);
    var is_open = ((open_moves >> vec3u(nth)) & vec3u(1u)) != vec3u();
    if !IS_UNIFORM {
        is_open = vec3(
            leads_on(place, directions.x, IS_OUTWARD),
            leads_on(place, directions.y, IS_OUTWARD),
            leads_on(place, directions.z, IS_OUTWARD),
        );
    }
    // These come before any atomic, after which a compiler would load the weights again.
    let steps = vec3u(
        step_cost(place, directions.x, false),
        step_cost(place, directions.y, true),
        step_cost(place, directions.z, true),
    );
    let known = atomicLoad(&values[place]);
    let cost = select(known, UNREACHED, known > bound);
    return offer(place, directions.x, is_open.x, saturating_add(cost, steps.x))
        | offer(place, directions.y, is_open.y, saturating_add(cost, steps.y))
        | offer(place, directions.z, is_open.z, saturating_add(cost, steps.z));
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
