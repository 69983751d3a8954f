// Packs the costs of the fields of some landmarks into their tables, two cells a word.

import package::common::grid::TILE_AREA;

const LANES = 128u;

struct Params {
    n_fields: u32,
    // The words from one field to the next, and where the costs of the first begin.
    field_words: u32,
    costs_base: u32,
    shift: u32,
    first_table: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> fields: array<u32>;
@group(0) @binding(2) var<storage, read_write> landmarks: array<u32>;

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) tile: vec3u,
    @builtin(num_workgroups) n_tiles: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile_base = (tile.y * n_tiles.x + tile.x) * TILE_AREA;
    let table_words = n_tiles.x * n_tiles.y * TILE_AREA / 2u;
    for (var field_ix = 0u; field_ix < params.n_fields; field_ix++) {
        let costs_base = field_ix * params.field_words + params.costs_base;
        for (var ix = tile_base + 2u * lane; ix < tile_base + TILE_AREA; ix += 2u * LANES) {
            let costs = ~vec2u(fields[costs_base + ix], fields[costs_base + ix + 1u]);
            let pair = min(costs >> vec2u(params.shift), vec2u(0xffffu));
            landmarks[(params.first_table + field_ix) * table_words + ix / 2u] = pair.x | (pair.y << 16u);
        }
    }
}
