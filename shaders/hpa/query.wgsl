// HPA* for one query:
//
//     connect the start and the goal to the ports of their clusters
//     search the abstract graph, unless the routes to the goal's ports are stored
//     price the query
//     hop from port to port along a cheapest route, and exit to the goal
//     refine the hops to cells, and emit the turning points
//
// Two pairs of files give the rest. `routes_*.wgsl` know the cost from each node to the goal, and
// `legs_*.wgsl` know the ways inside a cluster. In each pair, one looks up what the other works out.

const WORK_PER_HOP = 2u;
const WORK_PER_EMIT = 50u;

// The cost from the start to each port of its cluster, and from each port of the goal's.
var<workgroup> from_start: array<u32, MAX_PORTS>;
var<workgroup> to_goal: array<u32, MAX_PORTS>;
// The rows that a cheapest route follows, each with what is left to pay at its end.
var<workgroup> guides: array<vec2u, MAX_GUIDES>;
var<workgroup> n_guides: atomic<u32>;
var<workgroup> price: atomic<u32>;
// None of the above is saved in a pause. It is worked out again.
var<workgroup> is_connected: bool;
var<workgroup> is_priced: bool;
// Counted only with the next hop, or a short slice would end before any, again and again.
var<workgroup> work_owed: u32;

// The best hop: the least cost left, and of those the first cluster and port.
var<workgroup> least_left: atomic<u32>;
var<workgroup> first_choice: atomic<u32>;

fn cost_by(guide: vec2u, first: Cluster, port_ix: u32) -> u32 {
    let between = atomicLoad(&rows[guide.x + port_node(first, port_ix)]);
    return saturating_add(saturating_add(from_start[port_ix], between), guide.y);
}

fn cost_to_go(node: u32) -> u32 {
    var least = UNREACHED;
    for (var ix = 0u; ix < atomicLoad(&n_guides); ix++) {
        least = min(least, saturating_add(atomicLoad(&rows[guides[ix].x + node]), guides[ix].y));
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

// Of the hops on a cheapest route, takes the one that goes farthest. The next is therefore in
// another cluster.
fn hop(lane: u32) {
    var around = clusters_around(state.here);
    if state.via == NO_CLUSTER {
        around = around.zwzw;
    }
    var least = UNREACHED;
    var choice = 0u;
    for (var y = around.y; y <= around.w; y++) {
        for (var x = around.x; x <= around.z; x++) {
            let cluster_ix = y * params.grid.clusters_across + x;
            if cluster_ix != state.via {
                let best = best_hop(cluster_at(cluster_ix), lane);
                choice = select(choice, cluster_ix * MAX_PORTS + best.y, best.x < least);
                least = min(least, best.x);
            }
        }
    }
    if least != UNREACHED {
        atomicMin(&least_left, least);
    }
    workgroupBarrier();
    if least == atomicLoad(&least_left) {
        atomicMin(&first_choice, choice);
    }
    // The choice is made, and nobody reads the state any more.
    workgroupBarrier();
    choice = atomicLoad(&first_choice);
    let cluster = cluster_at(choice / MAX_PORTS);
    let field_ix = field_for(cluster, choice % MAX_PORTS, TO_PORT, lane);
    if lane == 0u {
        add_leg(cluster, state.here, port_cell(cluster, choice % MAX_PORTS), field_ix);
        state.to_go = atomicLoad(&least_left);
    }
}

fn exit(lane: u32) {
    let last = cluster_at(home_of(state.query.goal));
    let field_ix = field_for(last, port_at(last, state.here), FROM_PORT, lane);
    // Nobody reads the state any more.
    workgroupBarrier();
    if lane == 0u {
        add_leg(last, state.query.goal, state.query.goal, field_ix);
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
    work_done += work_owed;
    work_owed = 0u;
    if state.via == NO_CLUSTER {
        state.to_go = atomicLoad(&price);
    }
    if is_refined() || state.to_go > state.query.bound || state.n_legs == params.hops_per_record {
        work_done += WORK_PER_EMIT;
        return STEP_EMIT;
    }
    work_done += WORK_PER_HOP;
    atomicStore(&least_left, UNREACHED);
    atomicStore(&first_choice, 0xffffffffu);
    return select(STEP_HOP, STEP_EXIT, can_exit());
}

fn plan_step() -> u32 {
    if state.phase == PHASE_IDLE {
        if !begin_query(FIRST_PHASE) {
            return STEP_PAUSE;
        }
        is_connected = false;
        is_priced = false;
    }
    if !is_connected {
        is_connected = true;
        return STEP_CONNECT;
    }
    if state.phase != PHASE_FOLLOWING && !is_search_done() {
        return plan_search();
    }
    state.phase = PHASE_FOLLOWING;
    if !is_priced {
        is_priced = true;
        atomicStore(&price, UNREACHED);
        atomicStore(&n_guides, 0u);
        return STEP_PRICE;
    }
    return plan_follow();
}

fn run_step(step: u32, lane: u32) {
    switch step {
        case STEP_HOP: { hop(lane); }
        case STEP_CONNECT: { connect(lane); }
        case STEP_PRICE: { find_price(lane); }
        case STEP_EXIT: { exit(lane); }
        case STEP_EMIT: { emit(lane); }
        default: { run_search_step(step, lane); }
    }
}
