// HPA* for one query, after Botea, Müller and Schaeffer, "Near Optimal Hierarchical Path-Finding"
// (2004). Unlike there, there is one level, neighbouring clusters share their border cells so that
// there are no inter-edges, and the abstract search's results can be stored. In outline:
//
//     connect the start and the goal to the ports of their clusters
//     search the abstract graph, unless the routes to the goal's ports are stored
//     find the cost of the path
//     hop from port to port along a cheapest path, and exit to the goal
//     refine the hops to cells, and emit the turning points
//
// `routes_*.wgsl` give the cost from each node to the goal, and `legs_*.wgsl` the ways inside a
// cluster. In each pair of files, one looks up what the other works out.

import package::common::grid::unpack_cell;
import package::common::saturating::{UNREACHED, saturating_add};
import package::slots::runner::{OUTGROWN, PHASE_IDLE, STEP_PAUSE, put_record, run_slot, slice};
import super::bindings::{
    NO_CLUSTER, PHASE_FOLLOWING, STEP_CONNECT, STEP_EMIT, STEP_EXIT, STEP_HOP, STEP_PATH_COST,
    STEP_SKIP, begin_query, graph,
};
import super::graph::{
    Cluster, FROM_PORT, MAX_PORTS, TO_PORT, cluster_at, clusters_around, corner_of, home_of,
    hop_cost_ix, next_around, port_at, port_cell, port_node,
};
import super::in_place::{is_in_place, is_short, pass_on};
import super::refine::{add_leg, emit};
@publish import super::bindings::{
    Progress, Slot, fields, graph_word, is_built, layer, params, resume, state, suspend,
};
@publish import super::graph::weights;
@if(!STORED_LEGS) import super::legs_solved::{connect, field_for};
@if(!STORED_LEGS) import super::solver::init_solver;
@if(!STORED_LEGS) @publish import super::legs_solved::wait_for_fields;
@if(STORED_LEGS) import super::legs_stored::{connect, field_for, init_solver};
@if(STORED_LEGS) @publish import super::legs_stored::wait_for_fields;
@if(!STORED_ROUTES) import super::landmarks::choose_landmarks;
@if(!STORED_ROUTES) import super::routes_searched::{
    FIRST_PHASE, MAX_GOAL_ROWS, cost_in_row, find_path_cost,
};
@if(!STORED_ROUTES) import super::search::{
    init_search, is_search_done, plan_search, run_search_step,
};
@if(!STORED_ROUTES) @publish import super::costs::{clear_cost_word, known_cost, lower_cost};
@if(!STORED_ROUTES) @publish import super::landmarks::heuristic;
@if(!STORED_ROUTES) @publish import super::routes_searched::{
    is_reversed, link_to_goal, n_cost_words, tighten_bound,
};
@if(STORED_ROUTES) import super::routes_stored::{
    FIRST_PHASE, MAX_GOAL_ROWS, choose_landmarks, cost_in_row, find_path_cost, init_search,
    is_search_done, plan_search, run_search_step,
};

const STORED_LEGS = one_of(false, true);
const STORED_ROUTES = one_of(false, true);
// A query that only looks things up has work for few lanes, and waits on memory.
const LANES = select(256u, select(MAX_PORTS, 32u, STORED_LEGS), STORED_ROUTES);

const WORK_PER_HOP = 2u;
const WORK_PER_EMIT = 50u;

// The cost from the start to each port of its cluster, and from each port of the goal's.
var<workgroup> from_start: array<u32, MAX_PORTS>;
var<workgroup> to_goal: array<u32, MAX_PORTS>;
// The rows that a cheapest path follows, each with what is left to pay at its end.
var<workgroup> goal_rows: array<vec2u, MAX_GOAL_ROWS>;
var<workgroup> trace: Trace;

// Neither this nor the arrays above are saved in a pause. They are worked out again.
struct Trace {
    is_connected: bool,
    has_path_cost: bool,
    path_cost: atomic<u32>,
    n_goal_rows: atomic<u32>,
    // Work that counts only with the next hop, so that even the shortest slice takes a hop.
    deferred_work: u32,
    // The best hop: the least cost left, and of those the first cluster and port.
    least_left: atomic<u32>,
    first_choice: atomic<u32>,
}

fn cost_by(goal_row: vec2u, first: Cluster, port_ix: u32) -> u32 {
    let between = cost_in_row(goal_row.x, port_node(first, port_ix));
    return saturating_add(saturating_add(from_start[port_ix], between), goal_row.y);
}

fn cost_to_go(node: u32) -> u32 {
    if MAX_GOAL_ROWS == 1u {
        return saturating_add(cost_in_row(goal_rows[0].x, node), goal_rows[0].y);
    }
    var least = UNREACHED;
    for (var ix = 0u; ix < atomicLoad(&trace.n_goal_rows); ix++) {
        least = min(least, saturating_add(cost_in_row(goal_rows[ix].x, node), goal_rows[ix].y));
    }
    return least;
}

// The best of this lane's hops through `cluster`, as the cost left and the port.
fn best_hop(cluster: Cluster, lane: u32) -> vec2u {
    var best = vec2u(UNREACHED, 0u);
    let is_first = state.via == NO_CLUSTER;
    let from_ix = select(port_at(cluster, state.here), 0u, is_first);
    for (var port_ix = lane; port_ix < cluster.n_ports; port_ix += LANES) {
        let cost = select(graph[hop_cost_ix(cluster, from_ix, port_ix)], from_start[port_ix], is_first);
        let left = cost_to_go(port_node(cluster, port_ix));
        if left < best.x && saturating_add(cost, left) == state.to_go {
            best = vec2u(left, port_ix);
        }
    }
    return best;
}

struct Hop {
    cluster: Cluster,
    port_ix: u32,
}

// Of the hops on a cheapest path, the one that goes farthest. The next is therefore in another
// cluster.
fn choose_hop(lane: u32) -> Hop {
    var around = clusters_around(state.here);
    if state.via == NO_CLUSTER {
        around = around.zwzw;
    }
    var least = UNREACHED;
    var choice = 0u;
    for (var at = around.xy; at.y <= around.w; at = next_around(around, at)) {
        let cluster_ix = at.y * params.grid.clusters_across + at.x;
        if cluster_ix != state.via {
            let best = best_hop(cluster_at(cluster_ix), lane);
            choice = select(choice, cluster_ix * MAX_PORTS + best.y, best.x < least);
            least = min(least, best.x);
        }
    }
    if least != UNREACHED {
        atomicMin(&trace.least_left, least);
    }
    workgroupBarrier();
    if least == atomicLoad(&trace.least_left) {
        atomicMin(&trace.first_choice, choice);
    }
    // The choice is made, and nobody reads the state any more.
    workgroupBarrier();
    choice = atomicLoad(&trace.first_choice);
    return Hop(cluster_at(choice / MAX_PORTS), choice % MAX_PORTS);
}

// The last cluster, and the port from which the path goes on to the goal.
fn choose_exit() -> Hop {
    let last = cluster_at(home_of(state.query.goal));
    let hop = Hop(last, port_at(last, state.here));
    // Nobody reads the state any more.
    workgroupBarrier();
    return hop;
}

// Both kinds of leg share the call of `field_for`, which is large if it solves the cluster.
fn take_leg(is_exit: bool, lane: u32) {
    var hop: Hop;
    if is_exit {
        hop = choose_exit();
    } else {
        hop = choose_hop(lane);
    }
    let field_ix = field_for(hop.cluster, hop.port_ix, select(TO_PORT, FROM_PORT, is_exit), lane);
    if lane == 0u && is_exit {
        add_leg(hop.cluster, state.query.goal, state.query.goal, field_ix);
    } else if lane == 0u {
        add_leg(hop.cluster, state.here, port_cell(hop.cluster, hop.port_ix), field_ix);
        state.to_go = atomicLoad(&trace.least_left);
    }
}

fn can_exit() -> bool {
    let ix = home_of(state.query.goal);
    let is_inside = all(unpack_cell(state.here) - corner_of(ix) <= vec2u(params.grid.pitch));
    return is_inside && state.via != NO_CLUSTER && to_goal[port_at(cluster_at(ix), state.here)] == state.to_go;
}

fn is_refined() -> bool {
    return state.here == state.query.goal || state.n_steps >= params.refined_steps;
}

fn plan_follow() -> u32 {
    slice.work_done += trace.deferred_work;
    trace.deferred_work = 0u;
    if state.via == NO_CLUSTER {
        state.to_go = atomicLoad(&trace.path_cost);
    }
    if is_refined() || state.to_go > state.query.bound || state.n_legs == params.hops_per_record {
        slice.work_done += WORK_PER_EMIT;
        return STEP_EMIT;
    }
    slice.work_done += WORK_PER_HOP;
    atomicStore(&trace.least_left, UNREACHED);
    atomicStore(&trace.first_choice, 0xffffffffu);
    return select(STEP_HOP, STEP_EXIT, can_exit());
}

fn plan_step() -> u32 {
    if state.phase == PHASE_IDLE {
        if !begin_query(FIRST_PHASE) {
            return STEP_PAUSE;
        }
        if is_in_place() && is_short() {
            pass_on();
            return STEP_SKIP;
        }
        trace.is_connected = false;
        trace.has_path_cost = false;
    }
    if !trace.is_connected {
        trace.is_connected = true;
        return STEP_CONNECT;
    }
    if state.phase != PHASE_FOLLOWING && !is_search_done() {
        return plan_search();
    }
    if state.is_outgrown != 0u {
        if !put_record(UNREACHED, 0u, OUTGROWN) {
            return STEP_PAUSE;
        }
        state.phase = PHASE_IDLE;
        return STEP_SKIP;
    }
    state.phase = PHASE_FOLLOWING;
    if !trace.has_path_cost {
        trace.has_path_cost = true;
        atomicStore(&trace.path_cost, UNREACHED);
        atomicStore(&trace.n_goal_rows, 0u);
        return STEP_PATH_COST;
    }
    return plan_follow();
}

fn run_step(step: u32, lane: u32) {
    switch step {
        case STEP_HOP, STEP_EXIT: { take_leg(step == STEP_EXIT, lane); }
        case STEP_CONNECT: {
            connect(lane);
            choose_landmarks(lane);
        }
        case STEP_PATH_COST: { find_path_cost(lane); }
        case STEP_EMIT: { emit(lane); }
        case STEP_SKIP: {}
        default: { run_search_step(step, lane); }
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        trace.is_connected = false;
        trace.has_path_cost = false;
        trace.deferred_work = 0u;
    }
    init_search(group.x, lane);
    init_solver(lane);
    run_slot(group.x, lane);
}
