// Gives each field its header and each goal its starting cost. If that lowers the cell's cost, the
// goal's tile becomes active.

import model::HEADER_WORDS;
import package::common::grid::{TILE_AREA, tiled_index};
import super::bindings::{
    LANES, activate, active_tiles, field_start, fields, headers, n_tiles, params, seeds,
};

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) n_groups: vec3u) {
    for (var ix = id.x; ix < params.n_fields * HEADER_WORDS; ix += n_groups.x * LANES) {
        let field_ix = ix / HEADER_WORDS;
        atomicStore(&fields[field_start(field_ix) + ix % HEADER_WORDS], headers[field_ix][ix % HEADER_WORDS]);
    }
    for (var seed_ix = id.x; seed_ix < params.n_seeds; seed_ix += n_groups.x * LANES) {
        let seed = seeds[seed_ix];
        let cell_ix = tiled_index(seed.cell, params.tiles_across);
        let cost_ix = field_start(seed.field_ix) + params.costs_base + cell_ix;
        if seed.cost < ~atomicMax(&fields[cost_ix], ~seed.cost) {
            let tile = seed.field_ix * n_tiles() + cell_ix / TILE_AREA;
            activate(tile, atomicLoad(&active_tiles.round) % 2u, seed.cost);
        }
    }
}
