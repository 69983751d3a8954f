// Lower bounds on the abstract graph, from the rows of costs to and from a few landmarks. As on a
// grid, a query uses the four that bound its own cost best.
//
// The start is no node. Its cost to a landmark is taken by way of the ports of its cluster.

import package::common::distance::{SQUARES, cost_between};
import package::common::saturating::{UNREACHED, saturating_add};
import super::bindings::{params, rows, state};
import super::graph::{cluster_at, home_of, port_node};
import super::query::{LANES, from_start, to_goal};

const MAX_BOUNDS = 64u;
const_assert LANES % MAX_BOUNDS == 0u;

struct Bounds {
    at_start: array<atomic<u32>, MAX_BOUNDS>,
    at_goal: array<atomic<u32>, MAX_BOUNDS>,
    chosen: array<u32, 4>,
}

var<workgroup> bounds: Bounds;

// The cost of `node` for one bound, flipped if need be so that it rises from the start to the goal.
fn potential(bound_ix: u32, node: u32) -> u32 {
    let row = select(bound_ix, bound_ix - params.n_tables, bound_ix >= params.n_tables);
    let cost = atomicLoad(&rows[row * params.row_words + node]);
    return select(cost, ~cost, bound_ix < params.n_landmarks);
}

fn excess(a: u32, b: u32) -> u32 {
    return max(a, b) - b;
}

fn rise_of(bound_ix: u32) -> u32 {
    return excess(atomicLoad(&bounds.at_goal[bound_ix]), atomicLoad(&bounds.at_start[bound_ix]));
}

// All lanes call this once the ends are connected.
fn choose_landmarks(lane: u32) {
    if params.n_bounds == 0u {
        return;
    }
    if lane < MAX_BOUNDS {
        atomicStore(&bounds.at_start[lane], 0u);
        atomicStore(&bounds.at_goal[lane], UNREACHED);
    }
    workgroupBarrier();
    let bound_ix = lane % params.n_bounds;
    let first = cluster_at(home_of(state.query.start));
    let last = cluster_at(home_of(state.query.goal));
    var at_start = 0u;
    var at_goal = UNREACHED;
    for (var ix = lane / params.n_bounds; ix < first.n_ports; ix += LANES / params.n_bounds) {
        at_start = max(at_start, excess(potential(bound_ix, port_node(first, ix)), from_start[ix]));
    }
    for (var ix = lane / params.n_bounds; ix < last.n_ports; ix += LANES / params.n_bounds) {
        at_goal = min(at_goal, saturating_add(potential(bound_ix, port_node(last, ix)), to_goal[ix]));
    }
    atomicMax(&bounds.at_start[bound_ix], at_start);
    atomicMin(&bounds.at_goal[bound_ix], at_goal);
    // Each bound is complete, and can be ranked among the others.
    workgroupBarrier();
    if lane < params.n_bounds {
        var rank = 0u;
        for (var other = 0u; other < params.n_bounds; other++) {
            rank += u32(rise_of(other) > rise_of(lane) || (rise_of(other) == rise_of(lane) && other < lane));
        }
        if rank < 4u {
            bounds.chosen[rank] = lane;
        }
    }
}

fn bound_by(rank: u32, node: u32) -> u32 {
    let bound_ix = bounds.chosen[rank];
    return excess(potential(bound_ix, node), atomicLoad(&bounds.at_start[bound_ix]));
}

// No more than the cost from the start to `node`, which is at `cell`.
fn heuristic(cell: u32, node: u32) -> u32 {
    var bound = cost_between(params.distance, params.distance.shape != SQUARES, cell, state.query.start);
    if params.n_bounds != 0u {
        bound = max(bound, max(max(bound_by(0u, node), bound_by(1u, node)), max(bound_by(2u, node), bound_by(3u, node))));
    }
    return bound;
}
