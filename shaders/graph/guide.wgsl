// A lower bound on the cost from the start to a node. `graph/guide.rs` in the model is its twin.

fn heuristic(node: u32) -> u32 {
    if params.guidance == BLIND {
        return 0u;
    }
    let start = guide[state.query.start];
    if params.guidance == BY_LANDMARKS {
        return bound_by_marks(start, guide[node]);
    }
    // Devices round differently, by less than the slack that comes with a position.
    let origin = bitcast<vec4f>(start);
    return u32(max(distance(origin.xyz, bitcast<vec4f>(guide[node]).xyz) - origin.w, 0.0));
}
