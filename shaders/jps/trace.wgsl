// Walks from the start along each jump point's back pointer, and writes out the turning points.
//
// A back pointer does not say how far its diagonal goes. That ends at the first jump point with the
// right cost, because a straight move is always the better. The points gather where the deques
// were.

import package::common::grid::{direction_of_rank, is_diagonal, offset_of, pack_cell, unpack_cell};
import package::common::saturating::{UNREACHED, saturating_add, saturating_scale};
import package::slots::open_list::{counters, state};
import package::slots::runner::{
    OUTGROWN, PHASE_IDLE, STEP_PAUSE, put_point, put_record, scratch, slice,
};
import super::search::{
    GOES_ON, LANES, LENGTH_SHIFT, PHASE_TRACED, PHASE_TRACING, POINTER_BITS, POINTER_MASK,
    RANK_SHIFT, STEP_EMIT, STEP_FENCE, STEP_TRACE, cell_after, cost_of, far_base, params,
};
import super::visited::{NO_LABEL, look_up};

const HOPS_PER_STEP = 4u;
const NO_HEADING = 8u;
const NOT_FOUND = 0xffffffffu;

// The distance to the nearest such jump point, and its back pointer.
var<workgroup> nearest: atomic<u32>;

fn begin_trace() -> u32 {
    state.phase = select(PHASE_TRACING, PHASE_TRACED, atomicLoad(&counters.is_outgrown) != 0u);
    state.here = state.query.start;
    state.heading = NO_HEADING;
    state.diagonal = NO_HEADING;
    state.to_go = atomicLoad(&counters.bound);
    return STEP_FENCE;
}

fn add_point() {
    atomicStore(&scratch[far_base() + state.n_points], state.here);
    state.n_points++;
}

fn go(direction: u32, n_steps: u32) {
    if n_steps > 0u && direction != state.heading {
        add_point();
        state.heading = direction;
    }
    state.here = cell_after(state.here, direction, n_steps);
    state.to_go -= n_steps * select(params.straight_cost, params.diagonal_cost, is_diagonal(direction));
}

fn follow(found: u32) {
    let is_scanning = state.diagonal != NO_HEADING;
    if found == NOT_FOUND {
        // Only the start can be missing, when no path is within the bound.
        go(state.diagonal % 8u, select(0u, LANES, is_scanning));
        state.phase = select(PHASE_TRACED, PHASE_TRACING, is_scanning);
        return;
    }
    go(state.diagonal % 8u, found >> POINTER_BITS);
    if state.here == state.query.goal {
        add_point();
        state.phase = PHASE_TRACED;
        return;
    }
    let rank = (found >> RANK_SHIFT) & 7u;
    let order = (found >> LENGTH_SHIFT) & GOES_ON;
    go(direction_of_rank(rank), min(order, GOES_ON - order));
    let diagonal_rank = select(found & 7u, rank, rank >= 4u);
    state.diagonal = select(direction_of_rank(diagonal_rank), NO_HEADING, diagonal_rank == 0u);
}

// Planning takes as long as a hop, so a step has several.
fn trace(lane: u32) {
    for (var n = 0u; n < HOPS_PER_STEP; n++) {
        look_ahead(lane);
        workgroupBarrier();
        if lane == 0u && state.phase == PHASE_TRACING {
            follow(atomicExchange(&nearest, NOT_FOUND));
        }
        workgroupBarrier();
    }
}

fn look_ahead(lane: u32) {
    let is_scanning = state.diagonal != NO_HEADING;
    let n_steps = select(0u, lane + 1u, is_scanning);
    let position = unpack_cell(state.here) + n_steps * offset_of(state.diagonal % 8u);
    if all(position < vec2u(params.width, params.height)) && (is_scanning || lane == 0u) {
        let cell = pack_cell(position);
        let entry = look_up(cell);
        if entry.y != NO_LABEL && saturating_add(cost_of(cell, entry.x, entry.y), saturating_scale(params.diagonal_cost, n_steps)) == state.to_go {
            atomicMin(&nearest, (n_steps << POINTER_BITS) | (entry.y & POINTER_MASK));
        }
    }
}

fn plan_trace() -> u32 {
    slice.work_done += HOPS_PER_STEP + 2u;
    if state.phase == PHASE_TRACING {
        atomicStore(&nearest, NOT_FOUND);
        return STEP_TRACE;
    }
    let cost = select(UNREACHED, atomicLoad(&counters.bound) * params.weight, state.n_points > 0u);
    if !put_record(cost, state.n_points, OUTGROWN * atomicLoad(&counters.is_outgrown)) {
        return STEP_PAUSE;
    }
    state.phase = PHASE_IDLE;
    return STEP_EMIT;
}

fn emit(lane: u32) {
    for (var ix = lane; ix < state.n_points; ix += LANES) {
        put_point(ix, atomicLoad(&scratch[far_base() + ix]));
    }
}
