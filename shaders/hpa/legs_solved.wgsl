// The ways inside a cluster, worked out when they are needed, for a budget too small to store them.

const WORK_PER_SWEEP = 3u;
const_assert LANES >= SWEEP_LANES;

fn solve_and_count(cluster: Cluster, seed: u32, sense: u32, lane: u32) {
    let n_sweeps = solve(cluster.corner, seed, sense, lane);
    if lane == 0u {
        work_owed += WORK_PER_SWEEP * n_sweeps;
    }
}

// The ways out of the start run as those from a port do, and the ways to the goal as those to one.
fn connect(lane: u32) {
    for (var sense = TO_PORT; sense <= FROM_PORT; sense++) {
        let cell = select(state.query.start, state.query.goal, sense == TO_PORT);
        let cluster = cluster_at(home_of(cell));
        solve_and_count(cluster, cell, sense, lane);
        if lane < cluster.n_ports && sense == TO_PORT {
            to_goal[lane] = solved_cost(cluster.corner, port_cell(cluster, lane));
        } else if lane < cluster.n_ports {
            from_start[lane] = solved_cost(cluster.corner, port_cell(cluster, lane));
        }
    }
}

fn field_for(cluster: Cluster, port_ix: u32, sense: u32, lane: u32) -> u32 {
    let field_ix = slot_ix * params.hops_per_record + state.n_legs;
    solve_and_count(cluster, port_cell(cluster, port_ix), sense, lane);
    write_field(field_ix, sense, lane);
    return field_ix;
}

fn wait_for_fields() {
    storageBarrier();
}
