// Best-first search on the abstract graph, from the goal back to the start, into one row of costs.
//
// The open list holds clusters. Relaxing one is a small min-plus product, a lane for each port:
// every port takes the cheapest hop to any other. A port that improves opens its other clusters.

import kernel::{LANES, link_to_goal, own_row, tighten_bound};
import package::common::grid::unpack_cell;
import package::common::saturating::{UNREACHED, saturating_add};
import package::slots::runner::{scratch, slice, slot_ix};
import super::bindings::{
    NO_CLUSTER, PHASE_SEARCHING, STEP_CLEAR, STEP_RELAX, STEP_SEED, graph, params, rows, state,
};
import super::graph::{
    Cluster, cluster_at, clusters_around, home_of, hop_cost_ix, port_cell, port_node,
};

const WORDS_PER_CLEAR = 64u * LANES;
const WORK_PER_RELAX = 8u;

// What the lanes change during a step.
struct Frontier {
    // The best cost found so far, or else the highest worth finding.
    bound: atomic<u32>,
    n_open: atomic<u32>,
    least_open: atomic<u32>,
    n_lanes_taken: atomic<u32>,
}

var<workgroup> frontier: Frontier;
// For each lane its cluster, the first lane of that cluster, and its port's cost to go.
var<workgroup> assignments: array<vec2u, LANES>;
var<workgroup> known: array<u32, LANES>;

// A slot has each cluster's least estimate, inverted so that zero means closed, and then two lists.
fn scratch_ix(part: u32, ix: u32) -> u32 {
    return (3u * slot_ix + part) * params.grid.n_clusters + ix;
}

// The octile distance to the start.
fn heuristic(cell: u32) -> u32 {
    let gap = vec2u(abs(vec2i(unpack_cell(cell)) - vec2i(unpack_cell(state.query.start))));
    return params.per_long * max(gap.x, gap.y) + params.per_short * min(gap.x, gap.y);
}

fn list(cluster_ix: u32) {
    atomicStore(&scratch[scratch_ix(1u + state.parity, atomicAdd(&frontier.n_open, 1u))], cluster_ix);
}

// Lowers the cost to go from a port, and opens the clusters that hold it, except `via`.
fn offer(cell: u32, node: u32, cost: u32, via: u32) {
    let estimate = saturating_add(cost, heuristic(cell));
    if estimate > atomicLoad(&frontier.bound) || cost >= atomicMin(&rows[own_row() + node], cost) {
        return;
    }
    let around = clusters_around(cell);
    for (var y = around.y; y <= around.w; y++) {
        for (var x = around.x; x <= around.z; x++) {
            let cluster_ix = y * params.grid.clusters_across + x;
            if cluster_ix != via && atomicMax(&scratch[scratch_ix(0u, cluster_ix)], ~estimate) == 0u {
                list(cluster_ix);
            }
        }
    }
    atomicMin(&frontier.least_open, estimate);
}

// Gives an open cluster its lanes if it is due and there are enough left. Otherwise it waits.
fn assign_lanes(cluster_ix: u32) {
    let estimate = ~atomicLoad(&scratch[scratch_ix(0u, cluster_ix)]);
    let n_ports = cluster_at(cluster_ix).n_ports;
    var is_closed = estimate > atomicLoad(&frontier.bound);
    if !is_closed && estimate <= saturating_add(state.least_open, params.delta) {
        let first = atomicAdd(&frontier.n_lanes_taken, n_ports);
        is_closed = first + n_ports <= LANES;
        for (var lane = first; is_closed && lane < first + n_ports; lane++) {
            assignments[lane] = vec2u(cluster_ix, first);
        }
    }
    if is_closed {
        atomicStore(&scratch[scratch_ix(0u, cluster_ix)], 0u);
    } else {
        list(cluster_ix);
        atomicMin(&frontier.least_open, estimate);
    }
}

fn by_way_of(cluster: Cluster, first_lane: u32, from_ix: u32, to_ix: u32) -> u32 {
    let port_ix = min(to_ix, cluster.n_ports - 1u);
    return saturating_add(graph[hop_cost_ix(cluster, from_ix, port_ix)], known[first_lane + port_ix]);
}

fn relax(lane: u32) {
    assignments[lane].x = NO_CLUSTER;
    // The lists and the costs of the last step are in place.
    storageBarrier();
    workgroupBarrier();
    tighten_bound(lane);
    for (var ix = lane; ix < state.n_open; ix += LANES) {
        assign_lanes(atomicLoad(&scratch[scratch_ix(2u - state.parity, ix)]));
    }
    // Clusters are closed before their costs are read, so that a later change opens them again.
    storageBarrier();
    workgroupBarrier();

    let assignment = assignments[lane];
    let port_ix = lane - assignment.y;
    var cluster = Cluster();
    if assignment.x != NO_CLUSTER {
        cluster = cluster_at(assignment.x);
        known[lane] = atomicLoad(&rows[own_row() + port_node(cluster, port_ix)]);
    }
    workgroupBarrier();
    var cost = UNREACHED;
    for (var to_ix = 0u; to_ix < cluster.n_ports; to_ix += 4u) {
        let first = min(by_way_of(cluster, assignment.y, port_ix, to_ix), by_way_of(cluster, assignment.y, port_ix, to_ix + 1u));
        let second = min(by_way_of(cluster, assignment.y, port_ix, to_ix + 2u), by_way_of(cluster, assignment.y, port_ix, to_ix + 3u));
        cost = min(cost, min(first, second));
    }
    if cost < known[lane] {
        offer(port_cell(cluster, port_ix), port_node(cluster, port_ix), cost, cluster.ix);
    }
}

fn seed(lane: u32) {
    // The row is clear.
    storageBarrier();
    let last = cluster_at(home_of(state.query.goal));
    if lane < last.n_ports {
        offer(port_cell(last, lane), port_node(last, lane), link_to_goal(last, lane), NO_CLUSTER);
    }
}

// Call this once, before the first step.
fn init_search(lane: u32) {
    if lane == 0u {
        atomicStore(&frontier.n_lanes_taken, 0u);
    }
}

fn is_search_done() -> bool {
    return state.phase == PHASE_SEARCHING && state.n_open == 0u;
}

fn plan_search() -> u32 {
    atomicStore(&frontier.bound, state.to_go);
    atomicStore(&frontier.n_open, 0u);
    atomicStore(&frontier.least_open, UNREACHED);
    slice.n_expansions += min(atomicExchange(&frontier.n_lanes_taken, 0u), LANES);
    slice.work_done += WORK_PER_RELAX + state.n_open / LANES;
    if state.phase == PHASE_SEARCHING {
        state.parity ^= 1u;
        return STEP_RELAX;
    }
    if state.n_cleared < params.row_words {
        state.n_cleared += WORDS_PER_CLEAR;
        return STEP_CLEAR;
    }
    state.phase = PHASE_SEARCHING;
    return STEP_SEED;
}

fn run_search_step(step: u32, lane: u32) {
    if step == STEP_CLEAR {
        for (var ix = state.n_cleared - WORDS_PER_CLEAR + lane; ix < min(state.n_cleared, params.row_words); ix += LANES) {
            atomicStore(&rows[own_row() + ix], UNREACHED);
        }
    } else if step == STEP_SEED {
        seed(lane);
    } else {
        relax(lane);
    }
    workgroupBarrier();
    if lane == 0u {
        state.to_go = atomicLoad(&frontier.bound);
        state.n_open = atomicLoad(&frontier.n_open);
        state.least_open = atomicLoad(&frontier.least_open);
    }
}
