// The cost to the goal from a search of the query's own, in the slot's row.

const FIRST_PHASE = PHASE_CLEARING;
const MAX_GUIDES = 1u;
const_assert LANES >= MAX_PORTS;

fn own_row() -> u32 {
    return slot_ix * params.row_words;
}

fn link_to_goal(cluster: Cluster, port_ix: u32) -> u32 {
    return to_goal[port_ix];
}

fn cost_by_first_port(port_ix: u32) -> u32 {
    let first = cluster_at(home_of(state.query.start));
    if port_ix >= first.n_ports {
        return UNREACHED;
    }
    return cost_by(vec2u(own_row(), 0u), first, port_ix);
}

fn tighten_bound(lane: u32) {
    let cost = cost_by_first_port(lane);
    if cost != UNREACHED {
        atomicMin(&bound, cost);
    }
}

fn find_price(lane: u32) {
    // The row is final.
    storageBarrier();
    atomicMin(&price, cost_by_first_port(lane));
    if lane == 0u {
        guides[0] = vec2u(own_row(), 0u);
        atomicStore(&n_guides, 1u);
    }
}
