// Best-first search on the abstract graph, from the goal back to the start, into costs that the
// kernel keeps.
//
// The open list holds clusters. Relaxing one is a small min-plus product, a lane for each port:
// every port takes the cheapest hop to any other. A port that improves opens its other clusters.

import kernel::{
    LANES, clear_cost_word, heuristic, is_reversed, known_cost, link_to_goal, lower_cost,
    n_cost_words, tighten_bound,
};
import package::common::saturating::{UNREACHED, saturating_add};
import package::slots::runner::{scratch, slice};
import super::bindings::{
    NO_CLUSTER, PHASE_SEARCHING, STEP_CLEAR, STEP_RELAX, STEP_SEED, graph, params, state,
};
import super::graph::{
    Cluster, cluster_at, clusters_around, home_of, hop_cost_ix, next_around, port_cell, port_node,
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
    // Set when the slot is too small.
    is_outgrown: atomic<u32>,
}

var<workgroup> frontier: Frontier;
// For each lane its cluster, the first lane of that cluster, and its port's cost to go.
var<workgroup> assignments: array<vec2u, LANES>;
var<workgroup> known: array<u32, LANES>;

// Where the slot's scratch memory begins. Working that out at each use costs a sixth of the speed.
var<private> slot_base: u32;

// A slot has each cluster's least estimate, inverted so that zero means closed, then two lists, and
// then any costs.
fn estimate_ix(cluster_ix: u32) -> u32 {
    return slot_base + cluster_ix;
}

fn list_base(parity: u32) -> u32 {
    return estimate_ix(params.grid.n_clusters) + parity * params.list_words;
}

fn costs_base() -> u32 {
    return list_base(2u);
}

fn list(cluster_ix: u32) {
    let ix = atomicAdd(&frontier.n_open, 1u);
    if ix < params.list_words {
        atomicStore(&scratch[list_base(state.parity) + ix], cluster_ix);
    } else {
        atomicStore(&scratch[estimate_ix(cluster_ix)], 0u);
        atomicStore(&frontier.is_outgrown, 1u);
    }
}

// Lowers the cost to go from a port, and opens the clusters that hold it, except `via`.
fn offer(cell: u32, node: u32, cost: u32, via: u32) {
    let estimate = saturating_add(cost, heuristic(cell, node));
    if estimate > atomicLoad(&frontier.bound) || cost >= lower_cost(node, cost) {
        return;
    }
    let around = clusters_around(cell);
    for (var at = around.xy; at.y <= around.w; at = next_around(around, at)) {
        let cluster_ix = at.y * params.grid.clusters_across + at.x;
        if cluster_ix != via && atomicMax(&scratch[estimate_ix(cluster_ix)], ~estimate) == 0u {
            list(cluster_ix);
        }
    }
    atomicMin(&frontier.least_open, estimate);
}

// Gives an open cluster its lanes if it is due and there are enough left. Otherwise it waits.
fn assign_lanes(cluster_ix: u32) {
    let estimate = ~atomicLoad(&scratch[estimate_ix(cluster_ix)]);
    let n_ports = cluster_at(cluster_ix).n_ports;
    // A search that has outgrown its slot closes all, so that the next finds them so.
    var is_closed = estimate > atomicLoad(&frontier.bound) || state.is_outgrown != 0u;
    if !is_closed && estimate <= saturating_add(state.least_open, params.delta) {
        let first = atomicAdd(&frontier.n_lanes_taken, n_ports);
        is_closed = first + n_ports <= LANES;
        for (var lane = first; is_closed && lane < first + n_ports; lane++) {
            assignments[lane] = vec2u(cluster_ix, first);
        }
    }
    if is_closed {
        atomicStore(&scratch[estimate_ix(cluster_ix)], 0u);
    } else {
        list(cluster_ix);
        atomicMin(&frontier.least_open, estimate);
    }
}

// Where `graph` has the costs of the hops between one port and each of the others.
struct HopCosts {
    base: u32,
    stride: u32,
}

fn hop_costs(cluster: Cluster, port_ix: u32) -> HopCosts {
    let base = select(hop_cost_ix(cluster, port_ix, 0u), hop_cost_ix(cluster, 0u, port_ix), is_reversed());
    return HopCosts(base, select(cluster.n_ports, 1u, is_reversed()));
}

fn by_way_of(cluster: Cluster, first_lane: u32, hops: HopCosts, to_ix: u32) -> u32 {
    let port_ix = min(to_ix, cluster.n_ports - 1u);
    return saturating_add(graph[hops.base + hops.stride * port_ix], known[first_lane + port_ix]);
}

fn relax(lane: u32) {
    assignments[lane].x = NO_CLUSTER;
    // The lists and the costs of the last step are in place.
    storageBarrier();
    workgroupBarrier();
    tighten_bound(lane);
    for (var ix = lane; ix < state.n_open; ix += LANES) {
        assign_lanes(atomicLoad(&scratch[list_base(1u - state.parity) + ix]));
    }
    // Clusters are closed before their costs are read, so that a later change opens them again.
    storageBarrier();
    workgroupBarrier();

    let assignment = assignments[lane];
    let port_ix = lane - assignment.y;
    var cluster = Cluster();
    if assignment.x != NO_CLUSTER {
        cluster = cluster_at(assignment.x);
        known[lane] = known_cost(port_node(cluster, port_ix));
    }
    workgroupBarrier();
    let hops = hop_costs(cluster, port_ix);
    var cost = UNREACHED;
    for (var to_ix = 0u; to_ix < cluster.n_ports; to_ix += 4u) {
        let first = min(by_way_of(cluster, assignment.y, hops, to_ix), by_way_of(cluster, assignment.y, hops, to_ix + 1u));
        let second = min(by_way_of(cluster, assignment.y, hops, to_ix + 2u), by_way_of(cluster, assignment.y, hops, to_ix + 3u));
        cost = min(cost, min(first, second));
    }
    if cost < known[lane] {
        offer(port_cell(cluster, port_ix), port_node(cluster, port_ix), cost, cluster.ix);
    }
}

fn seed(lane: u32) {
    // The costs are clear.
    storageBarrier();
    let last = cluster_at(home_of(state.query.goal));
    if lane < last.n_ports {
        offer(port_cell(last, lane), port_node(last, lane), link_to_goal(last, lane), NO_CLUSTER);
    }
}

// Call this once, before the first step.
fn init_search(group_ix: u32, lane: u32) {
    slot_base = group_ix * (params.grid.n_clusters + 2u * params.list_words + params.cost_words);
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
    atomicStore(&frontier.is_outgrown, state.is_outgrown);
    atomicStore(&frontier.least_open, UNREACHED);
    slice.n_expansions += min(atomicExchange(&frontier.n_lanes_taken, 0u), LANES);
    slice.work_done += WORK_PER_RELAX + state.n_open / LANES;
    if state.phase == PHASE_SEARCHING {
        state.parity ^= 1u;
        return STEP_RELAX;
    }
    if state.n_cleared < n_cost_words() {
        state.n_cleared += WORDS_PER_CLEAR;
        return STEP_CLEAR;
    }
    state.phase = PHASE_SEARCHING;
    return STEP_SEED;
}

fn run_search_step(step: u32, lane: u32) {
    if step == STEP_CLEAR {
        for (var ix = state.n_cleared - WORDS_PER_CLEAR + lane; ix < min(state.n_cleared, n_cost_words()); ix += LANES) {
            clear_cost_word(ix);
        }
    } else if step == STEP_SEED {
        seed(lane);
    } else {
        relax(lane);
    }
    workgroupBarrier();
    if lane == 0u {
        state.to_go = atomicLoad(&frontier.bound);
        state.n_open = min(atomicLoad(&frontier.n_open), params.list_words);
        state.is_outgrown = atomicLoad(&frontier.is_outgrown);
        state.least_open = atomicLoad(&frontier.least_open);
    }
}
