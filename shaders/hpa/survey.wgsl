// Works out the ways to one port of one cluster, and from it: their costs, and their fields if
// those are stored.

var<workgroup> n_ports: u32;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let cluster = cluster_at(orders[group.y].cluster_ix);
    let port_ix = group.x;
    if lane == 0u {
        n_ports = cluster.n_ports;
    }
    if port_ix >= workgroupUniformLoad(&n_ports) {
        return;
    }
    for (var sense = TO_PORT; sense <= params.stores_fields; sense++) {
        _ = solve(cluster.corner, port_cell(cluster, port_ix), sense, lane);
        if sense == TO_PORT && lane < cluster.n_ports {
            let cost = solved_cost(cluster.corner, port_cell(cluster, lane));
            atomicStore(&graph[hop_cost_ix(cluster, lane, port_ix)], cost);
        }
        if params.stores_fields != 0u {
            write_field(cluster.first_field + 2u * port_ix + sense, sense, lane);
        }
    }
    if lane == 0u {
        atomicAdd(&graph[TALLY], 1u);
    }
}
