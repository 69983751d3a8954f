// Finds the tie rule's path over the settled costs, and writes it out. `graph/tie_rule.rs` in the
// model does the same on the CPU.
//
// It is a breadth-first search from the start to the first goal that it meets, whose queue lies
// where the deques were. An entry is a node, its cost to go, and the place in the queue that it was
// found from. The path then replaces those costs.

import package::common::saturating::{UNREACHED, saturating_add};
import package::slots::open_list::{counters, state};
import package::slots::runner::{
    CONTINUED, OUTGROWN, PHASE_IDLE, STEP_PAUSE, put_point, put_record, scratch, slice,
};
import super::goals::is_goal;
import super::search::{
    LANES, NO_START, PHASE_EMITTING, PHASE_TRACING, PHASE_UNWINDING, STEP_EMIT, STEP_TRACE,
    STEP_UNWIND, cost_ix, exits, far_base, node_data, params,
};

// The most nodes in one record.
const RECORD_POINTS = 2048u;
const EXITS_PER_STEP = 32u;
const NODES_PER_UNWIND = 16u;

// A bit for each exit of this step that lies on a cheapest path.
var<workgroup> tight: atomic<u32>;

fn queue_ix(place: u32, word: u32) -> u32 {
    return far_base() + 3u * place + word;
}

// Taking the node's cost away keeps it from being found again.
fn enqueue(place: u32, node: u32, cost: u32, origin: u32) {
    atomicStore(&scratch[cost_ix(node)], UNREACHED);
    atomicStore(&scratch[queue_ix(place, 0u)], node);
    atomicStore(&scratch[queue_ix(place, 1u)], cost);
    atomicStore(&scratch[queue_ix(place, 2u)], origin);
}

fn begin_trace(lane: u32) {
    if lane != 0u {
        return;
    }
    state.phase = PHASE_EMITTING;
    if atomicLoad(&counters.is_outgrown) != 0u {
        return;
    }
    state.n_points = params.n_probes;
    if state.query.start != NO_START && atomicLoad(&scratch[cost_ix(state.query.start)]) <= state.query.bound {
        enqueue(0u, state.query.start, atomicLoad(&counters.bound), 0u);
        state.phase = PHASE_TRACING;
        state.n_queued = 1u;
        state.next_level = 1u;
    }
}

fn try_exits(lane: u32) {
    let here = atomicLoad(&scratch[queue_ix(state.place, 0u)]);
    let to_go = atomicLoad(&scratch[queue_ix(state.place, 1u)]);
    let first = exits[here] + 2u * state.n_tried;
    let n_left = (exits[here + 1u] - first) / 2u;
    var node = 0u;
    var cost = UNREACHED;
    if lane < min(n_left, EXITS_PER_STEP) {
        node = exits[first + 2u * lane];
        cost = atomicLoad(&scratch[cost_ix(node)]);
        atomicOr(&tight, u32(saturating_add(cost, exits[first + 2u * lane + 1u]) == to_go) << lane);
    }
    workgroupBarrier();
    let found = atomicLoad(&tight);
    let has_room = state.n_queued + countOneBits(found) <= params.far_capacity * LANES;
    if lane < EXITS_PER_STEP && has_room && ((found >> lane) & 1u) != 0u {
        enqueue(state.n_queued + countOneBits(found & ((1u << lane) - 1u)), node, cost, state.place);
    }
    // Nobody reads the state any more.
    workgroupBarrier();
    if lane == 0u {
        move_on(here, to_go, n_left, has_room);
    }
}

fn move_on(here: u32, to_go: u32, n_left: u32, has_room: bool) {
    state.n_queued += countOneBits(atomicExchange(&tight, 0u));
    if to_go == 0u && is_goal(here) {
        state.phase = PHASE_UNWINDING;
        state.n_points = state.depth + 1u;
    } else if !has_room {
        state.phase = PHASE_EMITTING;
        atomicStore(&counters.is_outgrown, 1u);
    } else if n_left > EXITS_PER_STEP {
        state.n_tried += EXITS_PER_STEP;
    } else {
        state.n_tried = 0u;
        state.place++;
        if state.place == state.next_level {
            state.next_level = state.n_queued;
            state.depth++;
        }
    }
}

fn unwind(lane: u32) {
    for (var n = 0u; n < NODES_PER_UNWIND && lane == 0u && state.phase == PHASE_UNWINDING; n++) {
        atomicStore(&scratch[queue_ix(state.depth, 1u)], atomicLoad(&scratch[queue_ix(state.place, 0u)]));
        state.place = atomicLoad(&scratch[queue_ix(state.place, 2u)]);
        state.phase = select(PHASE_UNWINDING, PHASE_EMITTING, state.depth == 0u);
        state.depth--;
    }
}

fn plan_trace() -> u32 {
    slice.work_done += 4u;
    if state.phase != PHASE_EMITTING {
        return select(STEP_UNWIND, STEP_TRACE, state.phase == PHASE_TRACING);
    }
    let n_points = min(state.n_points - state.n_emitted, RECORD_POINTS);
    let is_last = state.n_emitted + n_points == state.n_points;
    let cost = select(UNREACHED, atomicLoad(&counters.bound), state.n_points > 0u);
    if !put_record(cost, n_points, select(CONTINUED, OUTGROWN * atomicLoad(&counters.is_outgrown), is_last)) {
        return STEP_PAUSE;
    }
    state.place = state.n_emitted;
    state.n_emitted += n_points;
    state.phase = select(PHASE_EMITTING, PHASE_IDLE, is_last);
    return STEP_EMIT;
}

fn emit(lane: u32) {
    for (var ix = state.place + lane; ix < state.n_emitted; ix += LANES) {
        var word_ix = queue_ix(ix, 1u);
        if state.query.start == NO_START {
            word_ix = cost_ix(node_data[ix / 4u][ix % 4u]);
        }
        put_point(ix - state.place, atomicLoad(&scratch[word_ix]));
    }
    // The next query may now clear them.
    storageBarrier();
}
