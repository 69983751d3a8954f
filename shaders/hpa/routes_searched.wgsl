// The cost to the goal from a search of the query's own.

import package::common::saturating::UNREACHED;
import super::bindings::{PHASE_CLEARING, params, state};
import super::costs::known_cost;
import super::graph::{Cluster, MAX_PORTS, cluster_at, home_of};
import super::query::{LANES, cost_by, goal_rows, to_goal, trace};
import super::search::frontier;

const FIRST_PHASE = PHASE_CLEARING;
const MAX_GOAL_ROWS = 1u;
const_assert LANES >= MAX_PORTS;

fn is_reversed() -> bool {
    return false;
}

fn n_cost_words() -> u32 {
    return params.cost_words;
}

// There is only one row.
fn cost_in_row(row: u32, node: u32) -> u32 {
    return known_cost(node);
}

fn link_to_goal(cluster: Cluster, port_ix: u32) -> u32 {
    return to_goal[port_ix];
}

fn cost_by_first_port(port_ix: u32) -> u32 {
    let first = cluster_at(home_of(state.query.start));
    if port_ix >= first.n_ports {
        return UNREACHED;
    }
    return cost_by(vec2u(), first, port_ix);
}

fn tighten_bound(lane: u32) {
    let cost = cost_by_first_port(lane);
    if cost != UNREACHED {
        atomicMin(&frontier.bound, cost);
    }
}

fn find_path_cost(lane: u32) {
    // The costs are final.
    storageBarrier();
    atomicMin(&trace.path_cost, cost_by_first_port(lane));
    if lane == 0u {
        goal_rows[0] = vec2u();
        atomicStore(&trace.n_goal_rows, 1u);
    }
}
