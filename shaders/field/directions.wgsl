// Gives each cell of the dirty tiles its move under the tie rule, from the final costs.

import package::common::grid::{TILE_AREA, position_in_tile};
import super::bindings::{
    LANES, active_tiles, fields, flow_shift, flow_word_ix, is_any_tile_active, n_tiles, params,
};
import super::halo::{load_halo, place_of, supporting_flow, tile_ref_of};
@publish import super::bindings::{layer, weights};

// Whether costs are from sources, and not to goals.
const IS_OUTWARD = one_of(false, true);
const NEEDS_NODES = true;
const NEEDS_FLOWS = false;

var<workgroup> is_dirty: u32;

fn plane_base() -> u32 {
    return params.costs_base;
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) n_groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    for (var tile = group.x; tile < params.n_fields * n_tiles(); tile += n_groups.x) {
        if lane == 0u {
            is_dirty = select(atomicLoad(&active_tiles.tiles[tile].is_dirty), 0u, is_any_tile_active());
        }
        if workgroupUniformLoad(&is_dirty) == 0u {
            continue;
        }
        let tile_ref = tile_ref_of(tile);
        load_halo(tile_ref, lane);
        workgroupBarrier();

        // A lane fills one word of flows, which is half of a block: 4 x 2 cells.
        let corner = position_in_tile(8u * lane) + vec2u(1u);
        var flows = 0u;
        for (var n = 0u; n < 8u; n++) {
            flows |= supporting_flow(place_of(corner + position_in_tile(n)), IS_OUTWARD) << flow_shift(n);
        }
        atomicStore(&fields[flow_word_ix(tile_ref.field_ix, tile_ref.tile_ix * TILE_AREA + 8u * lane)], flows);
    }
}
