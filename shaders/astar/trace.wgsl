// Walks from the start over the final costs, by the tie rule, and writes out the turning points.
//
// A step guesses that the path keeps its heading: eight lanes look at each of the cells ahead,
// one lane a move, and the nearest turn wins. Points gather in the near list, which is empty now.

import kernel::plan_emit;
import package::common::grid::{
    direction_of_rank, has_direction, neighbour, offset_of, opposite, pack_cell, rank_of,
    unpack_cell,
};
import package::common::saturating::UNREACHED;
import super::bindings::{PHASE_IDLE, PHASE_TRACED, PHASE_TRACING, output, params, pool};
import super::costs::{cost_to_go, n_pages};
import super::entry::Entry;
import super::far_list::far_tail;
import super::grid_moves::{node_at, step_cost};
import super::near_list::{near_entry, put_near, reserve_near, settle_near};
import super::search::{STEP_EMIT, STEP_TRACE, Step, bound, state};
import super::variant::{LANES, NEAR_CAPACITY};

const CELLS_AHEAD = LANES / 8u;
const NO_HEADING = 8u;

// A turn is `distance * TURN_KINDS + kind`. Kinds from `TURN_BY_RANK` on follow the tie order.
const TURN_KINDS = 16u;
const TURN_NO_PATH = 0u;
const TURN_ARRIVED = 1u;
const TURN_BY_RANK = 2u;
const NO_TURN = CELLS_AHEAD * TURN_KINDS;
const NOT_LOOKED = 0xffffffffu;

var<workgroup> next_turn: atomic<u32>;
// Where the near list has the points that are being written.
var<workgroup> emit_head: u32;

fn is_on_map(position: vec2u) -> bool {
    return all(position < vec2u(params.width, params.height));
}

// Whether the step from `position` lies on a path that costs `to_go`.
fn is_on_cheapest_path(position: vec2u, to_go: u32, direction: u32) -> bool {
    let next = position + offset_of(direction);
    let next_cell = pack_cell(select(position, next, is_on_map(next)));
    let node = node_at(next_cell);
    let rest = cost_to_go(next_cell);
    let escapes = select(0u, state.search.escapes, pack_cell(position) == state.search.start);
    let is_legal = has_direction(node.entries, opposite(direction)) || has_direction(escapes, direction);
    return is_legal && rest < to_go && to_go - rest == step_cost(direction, node_at(pack_cell(position)).weight, node.weight);
}

fn look_ahead(lane: u32) {
    let distance = lane / 8u;
    let rank = lane % 8u;
    let heading = state.heading % 8u;
    let position = unpack_cell(state.here) + distance * offset_of(heading);
    if !is_on_map(position) {
        return;
    }
    let to_go = cost_to_go(pack_cell(position));
    let can_turn = is_on_cheapest_path(position, to_go, direction_of_rank(rank));
    let can_go_on = is_on_cheapest_path(position, to_go, heading) && state.heading != NO_HEADING;

    if to_go > atomicLoad(&bound) {
        atomicMin(&next_turn, distance * TURN_KINDS + TURN_NO_PATH);
    } else if to_go == 0u {
        atomicMin(&next_turn, distance * TURN_KINDS + TURN_ARRIVED);
    } else if can_turn && (rank < rank_of(heading) || !can_go_on) {
        atomicMin(&next_turn, distance * TURN_KINDS + TURN_BY_RANK + rank);
    }
}

// Moves on to the turn that the last step found, if it looked for one.
fn take_turn() {
    let turn = atomicExchange(&next_turn, NOT_LOOKED);
    if turn == NOT_LOOKED {
        return;
    }
    let kind = turn % TURN_KINDS;
    state.here = pack_cell(unpack_cell(state.here) + (turn / TURN_KINDS) * offset_of(state.heading % 8u));
    if turn == NO_TURN {
        return;
    }
    if kind == TURN_NO_PATH {
        atomicStore(&bound, UNREACHED);
    } else {
        _ = put_near(reserve_near(1u), Entry(state.here, 0u));
    }
    if kind < TURN_BY_RANK {
        state.phase = PHASE_TRACED;
    } else {
        state.heading = direction_of_rank(kind - TURN_BY_RANK);
        state.here = neighbour(state.here, state.heading);
    }
}

fn begin_trace() -> Step {
    state.phase = PHASE_TRACING;
    state.here = state.search.start;
    state.heading = NO_HEADING;
    state.far_head = atomicLoad(&far_tail);
    atomicStore(&next_turn, NO_TURN);
    return Step(STEP_TRACE, 0u, LANES, 1u);
}

fn plan_trace() -> Step {
    take_turn();
    let n_points = settle_near();
    if state.phase == PHASE_TRACED || n_points == NEAR_CAPACITY {
        return plan_emit(n_points);
    }
    atomicStore(&next_turn, NO_TURN);
    return Step(STEP_TRACE, 0u, LANES, 0u);
}

// Lets go of the points that are being written, and after the last of them of the search.
fn finish_emit(first_word: u32, n_points: u32, n_written: u32) -> Step {
    emit_head = state.near_head;
    state.near_head += n_points;
    if state.phase == PHASE_TRACED {
        state.phase = PHASE_IDLE;
        atomicAdd(&pool.n_finished, 1u);
        atomicAdd(&pool.n_finished_pages, atomicLoad(&n_pages));
    }
    return Step(STEP_EMIT, first_word, n_written, 0u);
}

fn emit_points(step: Step, lane: u32) {
    for (var ix = lane; ix < step.count; ix += LANES) {
        output.words[step.first + ix] = near_entry(emit_head + ix).x;
    }
}
