// The ways inside a cluster, from the fields that were stored when it was built.

import model::FLOW_FIRST_MOVE;
import package::common::grid::{is_diagonal, offset_of, pack_cell, unpack_cell};
import package::common::move_cost::move_costs;
import package::common::saturating::{UNREACHED, saturating_add};
import super::bindings::state;
import super::graph::{Cluster, FROM_PORT, TO_PORT, cluster_at, home_of, port_cell};
import super::ground::weighted_node_at;
import super::query::{LANES, from_start, to_goal};
import super::refine::flow_at;

// What a walk along the field of a port costs, which is cheaper to add up than to store.
fn link(cluster: Cluster, cell: u32, port_ix: u32, way: u32) -> u32 {
    var inside = unpack_cell(cell) - cluster.corner;
    var cost = 0u;
    loop {
        let flow = flow_at(cluster.first_field + 2u * port_ix + way, inside);
        if flow == 0u {
            break;
        }
        let next = inside + offset_of(flow - FLOW_FIRST_MOVE);
        let left = weighted_node_at(cluster.corner + select(next, inside, way == TO_PORT));
        let entered = weighted_node_at(cluster.corner + select(inside, next, way == TO_PORT));
        let steps = move_costs(left >> 8u, entered >> 8u);
        cost = saturating_add(cost, select(steps.x, steps.y, is_diagonal(flow - FLOW_FIRST_MOVE)));
        inside = next;
    }
    return select(UNREACHED, cost, pack_cell(cluster.corner + inside) == port_cell(cluster, port_ix));
}

fn connect(lane: u32) {
    let first = cluster_at(home_of(state.query.start));
    let last = cluster_at(home_of(state.query.goal));
    for (var ix = lane; ix < first.n_ports + last.n_ports; ix += LANES) {
        // One call for both ends keeps the lanes in step.
        let is_first = ix < first.n_ports;
        let cell = select(state.query.goal, state.query.start, is_first);
        let port_ix = select(ix - first.n_ports, ix, is_first);
        let cost = link(cluster_at(select(last.ix, first.ix, is_first)), cell, port_ix, select(FROM_PORT, TO_PORT, is_first));
        if is_first {
            from_start[port_ix] = cost;
        } else {
            to_goal[port_ix] = cost;
        }
    }
}

fn field_for(cluster: Cluster, port_ix: u32, way: u32, lane: u32) -> u32 {
    return cluster.first_field + 2u * port_ix + way;
}

fn wait_for_fields() {}

fn init_solver(lane: u32) {}
