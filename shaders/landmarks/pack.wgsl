// Packs the costs of two landmarks' fields into one of the four words that each cell has.

import package::common::grid::TILE_AREA;

const LANES = 128u;

struct Params {
    costs_base: u32,
    shift: u32,
    word_ix: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> first: array<u32>;
@group(0) @binding(2) var<storage, read> second: array<u32>;
@group(0) @binding(3) var<storage, read_write> landmarks: array<u32>;

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) tile: vec3u,
    @builtin(num_workgroups) n_tiles: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile_base = (tile.y * n_tiles.x + tile.x) * TILE_AREA;
    for (var ix = tile_base + lane; ix < tile_base + TILE_AREA; ix += LANES) {
        let costs = ~vec2u(first[params.costs_base + ix], second[params.costs_base + ix]);
        let pair = min(costs >> vec2u(params.shift), vec2u(0xffffu));
        landmarks[4u * ix + params.word_ix] = pair.x | (pair.y << 16u);
    }
}
