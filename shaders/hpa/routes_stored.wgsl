// The cost to the goal from the table: a row for each port of the goal's cluster.

const FIRST_PHASE = PHASE_FOLLOWING;
const MAX_GUIDES = MAX_PORTS;

fn is_search_done() -> bool {
    return true;
}

fn plan_search() -> u32 {
    return STEP_PAUSE;
}

fn run_search_step(step: u32, lane: u32) {}

fn guide_by(last: Cluster, port_ix: u32) -> vec2u {
    return vec2u(graph[params.row_of + port_node(last, port_ix)] * params.row_words, to_goal[port_ix]);
}

// Tries every pair of a first and a last port, and keeps the last ports of all that are cheapest.
fn find_price(lane: u32) {
    let first = cluster_at(home_of(state.query.start));
    let last = cluster_at(home_of(state.query.goal));
    for (var port_ix = lane; port_ix < last.n_ports; port_ix += LANES) {
        let guide = guide_by(last, port_ix);
        var least = UNREACHED;
        for (var ix = 0u; ix < first.n_ports && guide.y != UNREACHED; ix += 4u) {
            let ixs = min(ix + vec4u(0u, 1u, 2u, 3u), vec4u(first.n_ports - 1u));
            least = min(least, min(cost_by(guide, first, ixs.x), cost_by(guide, first, ixs.y)));
            least = min(least, min(cost_by(guide, first, ixs.z), cost_by(guide, first, ixs.w)));
        }
        guides[port_ix] = vec2u(guide.x, least);
        atomicMin(&price, least);
    }
    workgroupBarrier();
    if lane == 0u {
        for (var port_ix = 0u; port_ix < last.n_ports; port_ix++) {
            if guides[port_ix].y == atomicLoad(&price) {
                guides[atomicAdd(&n_guides, 1u)] = vec2u(guides[port_ix].x, to_goal[port_ix]);
            }
        }
    }
}
