// Packs the costs of one landmark's field into its table, two cells a word.

import package::common::grid::TILE_AREA;

const LANES = 128u;

struct Params {
    costs_base: u32,
    shift: u32,
    table_base: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> field: array<u32>;
@group(0) @binding(2) var<storage, read_write> landmarks: array<u32>;

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) tile: vec3u,
    @builtin(num_workgroups) n_tiles: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile_base = (tile.y * n_tiles.x + tile.x) * TILE_AREA;
    for (var ix = tile_base + 2u * lane; ix < tile_base + TILE_AREA; ix += 2u * LANES) {
        let costs = ~vec2u(field[params.costs_base + ix], field[params.costs_base + ix + 1u]);
        let pair = min(costs >> vec2u(params.shift), vec2u(0xffffu));
        landmarks[params.table_base + ix / 2u] = pair.x | (pair.y << 16u);
    }
}
