// What the two kernels that work out jumps share.

import package::common::grid::tiled_index;
import package::common::layer::node_bits;
import super::jumps::jumps_ix;

const LANES = 256u;

struct Params {
    width: u32,
    height: u32,
    tiles_across: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> layer: array<u32>;
// A line is `2 * index + axis`, and a tile is its packed position.
@group(0) @binding(2) var<storage, read> tasks: array<u32>;
@group(0) @binding(3) var<storage, read_write> table: array<atomic<u32>>;

fn moves_at(cell: u32) -> u32 {
    return node_bits(tiled_index(cell, params.tiles_across)) & 0xffu;
}

// Replaces the bits of a cell's word for `axis` that are not in `kept`.
fn update(cell: u32, axis: u32, kept: u32, bits: u32) {
    let word = &table[2u * jumps_ix(cell) + axis];
    atomicStore(word, (atomicLoad(word) & kept) | bits);
}

fn count_task_done(lane: u32) {
    if lane == 0u {
        atomicAdd(&table[0], 1u);
    }
}
