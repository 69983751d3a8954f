// Works out the ways to one port of one cluster, and from it: their costs, and their fields if
// those are stored.

import super::build_bindings::{graph, tasks};
import super::graph::{MAX_PORTS, N_BUILT_WORD, TO_PORT, cluster_at, hop_cost_ix, port_cell};
import super::solver::{init_solver, solve, solved_cost, write_field};
@publish import super::build_bindings::{fields, graph_word, layer, params};
@publish import super::graph::weights;

const LANES = MAX_PORTS;

var<workgroup> n_ports: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let cluster = cluster_at(tasks[group.y].cluster_ix);
    let port_ix = group.x;
    if lane == 0u {
        n_ports = cluster.n_ports;
    }
    if port_ix >= workgroupUniformLoad(&n_ports) {
        return;
    }
    init_solver(lane);
    for (var way = TO_PORT; way <= params.stores_fields; way++) {
        _ = solve(cluster.corner, port_cell(cluster, port_ix), way, lane);
        if way == TO_PORT && lane < cluster.n_ports {
            let cost = solved_cost(cluster.corner, port_cell(cluster, lane));
            atomicStore(&graph[hop_cost_ix(cluster, lane, port_ix)], cost);
        }
        if params.stores_fields != 0u {
            write_field(cluster.first_field + 2u * port_ix + way, way, lane);
        }
    }
    if lane == 0u {
        atomicAdd(&graph[N_BUILT_WORD], 1u);
    }
}
