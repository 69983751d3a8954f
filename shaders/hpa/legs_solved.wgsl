// The ways inside a cluster, worked out when they are needed, for a budget too small to store them.

import package::slots::runner::slot_ix;
import super::bindings::{params, state};
import super::graph::{Cluster, FROM_PORT, TO_PORT, cluster_at, home_of, port_cell};
import super::query::{LANES, from_start, to_goal, trace};
import super::solver::{SWEEP_LANES, solve, solved_cost, write_field};

const WORK_PER_SWEEP = 3u;
const_assert LANES >= SWEEP_LANES;

fn solve_and_count(cluster: Cluster, seed: u32, way: u32, lane: u32) {
    let n_sweeps = solve(cluster.corner, seed, way, lane);
    if lane == 0u {
        trace.deferred_work += WORK_PER_SWEEP * n_sweeps;
    }
}

// The ways out of the start run as those from a port do, and the ways to the goal as those to one.
fn connect(lane: u32) {
    for (var way = TO_PORT; way <= FROM_PORT; way++) {
        let cell = select(state.query.start, state.query.goal, way == TO_PORT);
        let cluster = cluster_at(home_of(cell));
        solve_and_count(cluster, cell, way, lane);
        if lane < cluster.n_ports && way == TO_PORT {
            to_goal[lane] = solved_cost(cluster.corner, port_cell(cluster, lane));
        } else if lane < cluster.n_ports {
            from_start[lane] = solved_cost(cluster.corner, port_cell(cluster, lane));
        }
    }
}

fn field_for(cluster: Cluster, port_ix: u32, way: u32, lane: u32) -> u32 {
    let field_ix = slot_ix * params.hops_per_record + state.n_legs;
    solve_and_count(cluster, port_cell(cluster, port_ix), way, lane);
    write_field(field_ix, way, lane);
    return field_ix;
}

fn wait_for_fields() {
    storageBarrier();
}
