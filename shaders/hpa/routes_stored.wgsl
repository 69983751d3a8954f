// The cost to the goal from the table: a row for each port of the goal's cluster.

import package::common::saturating::UNREACHED;
import package::slots::runner::STEP_PAUSE;
import super::bindings::{PHASE_FOLLOWING, graph, params, rows, state};
import super::graph::{Cluster, MAX_PORTS, cluster_at, home_of, port_node};
import super::query::{LANES, cost_by, goal_rows, to_goal, trace};

const FIRST_PHASE = PHASE_FOLLOWING;
const MAX_GOAL_ROWS = MAX_PORTS;

fn cost_in_row(row: u32, node: u32) -> u32 {
    return atomicLoad(&rows[row + node]);
}

fn choose_landmarks(lane: u32) {}

fn init_search(group_ix: u32, lane: u32) {}

fn is_search_done() -> bool {
    return true;
}

fn plan_search() -> u32 {
    return STEP_PAUSE;
}

fn run_search_step(step: u32, lane: u32) {}

fn goal_row_of(last: Cluster, port_ix: u32) -> vec2u {
    return vec2u(graph[params.row_of + port_node(last, port_ix)] * params.row_words, to_goal[port_ix]);
}

// Tries every pair of a first and a last port, and keeps the last ports of all that are cheapest.
fn find_path_cost(lane: u32) {
    let first = cluster_at(home_of(state.query.start));
    let last = cluster_at(home_of(state.query.goal));
    for (var port_ix = lane; port_ix < last.n_ports; port_ix += LANES) {
        let goal_row = goal_row_of(last, port_ix);
        var least = UNREACHED;
        for (var ix = 0u; ix < first.n_ports && goal_row.y != UNREACHED; ix += 4u) {
            let ixs = min(ix + vec4u(0u, 1u, 2u, 3u), vec4u(first.n_ports - 1u));
            least = min(least, min(cost_by(goal_row, first, ixs.x), cost_by(goal_row, first, ixs.y)));
            least = min(least, min(cost_by(goal_row, first, ixs.z), cost_by(goal_row, first, ixs.w)));
        }
        goal_rows[port_ix] = vec2u(goal_row.x, least);
        atomicMin(&trace.path_cost, least);
    }
    workgroupBarrier();
    if lane == 0u {
        for (var port_ix = 0u; port_ix < last.n_ports; port_ix++) {
            if goal_rows[port_ix].y == atomicLoad(&trace.path_cost) {
                goal_rows[atomicAdd(&trace.n_goal_rows, 1u)] = vec2u(goal_rows[port_ix].x, to_goal[port_ix]);
            }
        }
    }
}
