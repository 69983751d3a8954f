// The cost between one cell of a cluster and every other, in workgroup memory.
//
// Each quarter of 128 lanes sweeps the cluster in one straight direction, until nothing changes.

import kernel::{LANES, fields, params};
import model::{FLOW_FIRST_MOVE, MAX_CLUSTER_SIZE};
import package::common::grid::{
    direction_of_rank, has_direction, offset_of, opposite, pack_cell, turned, unpack_cell,
};
import package::common::move_cost::move_costs;
import package::common::saturating::{UNREACHED, saturating_add};
import package::common::unrolling::{CELLS_AT_ONCE, UNROLLS};
import super::graph::{TO_PORT, words_per_field, words_per_field_row};
import super::ground::weighted_node_at;

const SWEEP_LANES = 4u * MAX_CLUSTER_SIZE;
// An odd stride puts the cells of a column in different memory banks.
const STRIDE = MAX_CLUSTER_SIZE + 1u;
// A margin keeps the neighbours of every cell in bounds.
const N_PLACES = (MAX_CLUSTER_SIZE + 2u) * STRIDE + 2u;

var<workgroup> costs: array<atomic<u32>, N_PLACES>;
var<workgroup> ground: array<u32, N_PLACES>;
var<workgroup> has_changed: atomic<u32>;
var<workgroup> sweeps_again: u32;

fn place_of(inside: vec2u) -> u32 {
    return (inside.y + 1u) * STRIDE + inside.x + 1u;
}

fn place_toward(place: u32, direction: u32) -> u32 {
    let offset = offset_of(direction);
    return place + offset.y * STRIDE + offset.x;
}

// A cell's node, without the entries from outside the cluster.
fn node_inside(corner: vec2u, inside: vec2u) -> u32 {
    // The three directions to the west and to the north, and those to the east and to the south.
    let near = select(vec2u(), vec2u(0x38u, 0xe0u), inside == vec2u());
    let far = select(vec2u(), vec2u(0x83u, 0x0eu), inside == vec2u(params.grid.pitch));
    let node = weighted_node_at(corner + inside) & ~(near.x | near.y | far.x | far.y);
    return select(0u, node, all(inside <= vec2u(params.grid.pitch)));
}

// `cost`, and that of the step into `node` at `place` from its neighbour in `direction`, if there is one.
fn with_step(cost: u32, place: u32, node: u32, direction: u32, is_diagonal: bool) -> u32 {
    let steps = move_costs(ground[place_toward(place, direction)] >> 8u, node >> 8u);
    return select(UNREACHED, saturating_add(cost, select(steps.x, steps.y, is_diagonal)), has_direction(node, direction));
}

fn lower(place: u32, cost: u32) -> bool {
    return cost < atomicMin(&costs[place], cost);
}

// Offers the cell's cost to go to the three cells ahead that can step into it.
fn push(place: u32, heading: u32) -> bool {
    let left = turned(heading, 7u);
    let right = turned(heading, 1u);
    let node = ground[place];
    let cost = atomicLoad(&costs[place]);
    let offers = vec3u(
        with_step(cost, place, node, heading, false),
        with_step(cost, place, node, left, true),
        with_step(cost, place, node, right, true),
    );
    return lower(place_toward(place, heading), offers.x)
        | lower(place_toward(place, left), offers.y)
        | lower(place_toward(place, right), offers.z);
}

fn from_behind(place: u32, node: u32, direction: u32, is_diagonal: bool) -> u32 {
    return with_step(atomicLoad(&costs[place_toward(place, direction)]), place, node, direction, is_diagonal);
}

// Takes the cheapest way into the cell from the three cells behind.
fn pull(place: u32, heading: u32) -> bool {
    let node = ground[place];
    let diagonally = min(from_behind(place, node, turned(heading, 3u), true), from_behind(place, node, turned(heading, 5u), true));
    return lower(place, min(from_behind(place, node, opposite(heading), false), diagonally));
}

fn sweep(way: u32, lane: u32) -> bool {
    let heading = 2u * (lane / MAX_CLUSTER_SIZE);
    let abreast = lane % MAX_CLUSTER_SIZE;
    let last = params.grid.pitch | (CELLS_AT_ONCE - 1u);
    let edge = select(last, 0u, heading < 4u);
    let stride = place_toward(0u, heading);
    var place = place_of(select(vec2u(abreast, edge), vec2u(edge, abreast), heading % 4u == 0u));
    var changed = false;
    for (var n = 0u; n <= last; n += CELLS_AT_ONCE) {
        if way == TO_PORT {
            changed |= push(place, heading);
            if UNROLLS {
                changed |= push(place + stride, heading) | push(place + 2u * stride, heading) | push(place + 3u * stride, heading);
            }
        } else {
            changed |= pull(place, heading);
            if UNROLLS {
                changed |= pull(place + stride, heading) | pull(place + 2u * stride, heading) | pull(place + 3u * stride, heading);
            }
        }
        place += CELLS_AT_ONCE * stride;
    }
    return changed;
}

// Call this once, before the first `solve`. It closes the margin, which `solve` never writes.
fn init_solver(lane: u32) {
    for (var ix = lane; ix < N_PLACES; ix += LANES) {
        ground[ix] = 0u;
    }
    if lane == 0u {
        atomicStore(&has_changed, 0u);
    }
}

// Fills `costs` with the cost to `seed`, or from it, inside the cluster at `corner`. Returns the
// number of sweeps that it took.
fn solve(corner: vec2u, seed: u32, way: u32, lane: u32) -> u32 {
    // The last solution has been read.
    workgroupBarrier();
    for (var ix = lane; ix < MAX_CLUSTER_SIZE * MAX_CLUSTER_SIZE; ix += LANES) {
        let inside = vec2u(ix % MAX_CLUSTER_SIZE, ix / MAX_CLUSTER_SIZE);
        ground[place_of(inside)] = node_inside(corner, inside);
        atomicStore(&costs[place_of(inside)], select(UNREACHED, 0u, pack_cell(corner + inside) == seed));
    }
    workgroupBarrier();
    var n_sweeps = 0u;
    loop {
        n_sweeps++;
        if lane < SWEEP_LANES && sweep(way, lane) {
            atomicStore(&has_changed, 1u);
        }
        workgroupBarrier();
        if lane == 0u {
            sweeps_again = atomicExchange(&has_changed, 0u);
        }
        if workgroupUniformLoad(&sweeps_again) == 0u {
            break;
        }
    }
    return n_sweeps;
}

fn solved_cost(corner: vec2u, cell: u32) -> u32 {
    return atomicLoad(&costs[place_of(unpack_cell(cell) - corner)]);
}

// The flow of the move in place `rank` of the tie order if it leads cheapest to the seed, or
// `other`.
fn flow_or(place: u32, way: u32, rank: u32, other: u32) -> u32 {
    let direction = direction_of_rank(rank);
    let next = place_toward(place, direction);
    let entered = select(place, next, way == TO_PORT);
    let is_legal = has_direction(ground[entered], select(direction, opposite(direction), way == TO_PORT));
    let steps = move_costs(ground[select(next, place, way == TO_PORT)] >> 8u, ground[entered] >> 8u);
    let through = saturating_add(atomicLoad(&costs[next]), steps[direction % 2u]);
    return select(other, FLOW_FIRST_MOVE + direction, is_legal & (through == atomicLoad(&costs[place])));
}

fn solved_flow(place: u32, way: u32) -> u32 {
    var flow = 0u;
    if UNROLLS {
        let diagonal = flow_or(place, way, 4u, flow_or(place, way, 5u, flow_or(place, way, 6u, flow_or(place, way, 7u, 0u))));
        flow = flow_or(place, way, 0u, flow_or(place, way, 1u, flow_or(place, way, 2u, flow_or(place, way, 3u, diagonal))));
    } else {
        for (var rank = 8u; rank > 0u; rank--) {
            flow = flow_or(place, way, rank - 1u, flow);
        }
    }
    return select(flow, 0u, atomicLoad(&costs[place]) == UNREACHED);
}

// Writes the moves that lead to the seed, a word for each lane.
fn write_field(field_ix: u32, way: u32, lane: u32) {
    if lane < words_per_field() {
        let first = place_of(vec2u(lane % words_per_field_row() * 8u, lane / words_per_field_row()));
        var flows = 0u;
        for (var n = 0u; n < 8u; n++) {
            flows |= solved_flow(first + n, way) << (4u * n);
        }
        fields[field_ix * words_per_field() + lane] = flows;
    }
}
