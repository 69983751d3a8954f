// Fills the table of stored routes: for each entrance, a search that runs until it has the cost
// from every node. A query here has the entrance for its goal, and the row in place of a request.
// Landmarks have such rows too, and after those may have rows of the costs from them.

import package::common::saturating::UNREACHED;
import package::slots::runner::{PHASE_IDLE, STEP_PAUSE, put_record, run_slot};
import super::bindings::{PHASE_CLEARING, begin_query, rows};
import super::graph::{Cluster, port_cell};
import super::search::{init_search, is_search_done, plan_search, run_search_step};
@publish import super::bindings::{
    Progress, Slot, graph_word, is_built, layer, params, resume, state, suspend,
};

const LANES = 256u;

fn own_row() -> u32 {
    return state.query.request_ix * params.row_words;
}

fn is_reversed() -> bool {
    return params.n_landmarks != 0u && state.query.request_ix >= params.n_landmarks;
}

fn n_cost_words() -> u32 {
    return params.row_words;
}

fn clear_cost_word(ix: u32) {
    atomicStore(&rows[own_row() + ix], UNREACHED);
}

fn known_cost(node: u32) -> u32 {
    return atomicLoad(&rows[own_row() + node]);
}

fn lower_cost(node: u32, cost: u32) -> u32 {
    return atomicMin(&rows[own_row() + node], cost);
}

fn heuristic(cell: u32, node: u32) -> u32 {
    return 0u;
}

fn link_to_goal(cluster: Cluster, port_ix: u32) -> u32 {
    return select(UNREACHED, 0u, port_cell(cluster, port_ix) == state.query.goal);
}

fn tighten_bound(lane: u32) {}

fn plan_step() -> u32 {
    if is_search_done() {
        if !put_record(UNREACHED, 0u, 0u) {
            return STEP_PAUSE;
        }
        state.phase = PHASE_IDLE;
    }
    if state.phase == PHASE_IDLE && !begin_query(PHASE_CLEARING) {
        return STEP_PAUSE;
    }
    return plan_search();
}

fn run_step(step: u32, lane: u32) {
    run_search_step(step, lane);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    init_search(group.x, lane);
    run_slot(group.x, lane);
}
