// What the two kernels that build clusters share.

import super::graph::Grid;

struct Params {
    grid: Grid,
    stores_fields: u32,
}

// A cluster to build, and the room that the host has found for it.
struct Task {
    // The node of the first entrance of each side that is not at a corner of the cluster.
    first_nodes: vec4u,
    cluster_ix: u32,
    block: u32,
    first_field: u32,
    padding: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> layer: array<u32>;
@group(0) @binding(2) var<storage, read> tasks: array<Task>;
@group(0) @binding(3) var<storage, read_write> graph: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> fields: array<u32>;

fn graph_word(ix: u32) -> u32 {
    return atomicLoad(&graph[ix]);
}
