// A lower bound on the cost from the start to a node. The model computes the same on the CPU.

import package::common::alt::alt_bound;
import package::slots::open_list::state;
import super::search::{node_data, params};

// The values of `params.guidance`.
const BLIND = 0u;
const BY_POSITIONS = 1u;
const BY_LANDMARKS = 2u;

fn heuristic(node: u32) -> u32 {
    if params.guidance == BLIND {
        return 0u;
    }
    let start = node_data[state.query.start];
    if params.guidance == BY_LANDMARKS {
        return alt_bound(start, node_data[node]);
    }
    // Devices round differently, by less than the slack that comes with a position.
    let origin = bitcast<vec4f>(start);
    return u32(max(distance(origin.xyz, bitcast<vec4f>(node_data[node]).xyz) - origin.w, 0.0));
}
