// Turns the values into a field of directions: each cell moves to its strongest neighbour.

import model::{FLOW_ARRIVED, FLOW_FIRST_MOVE, FLOW_UNREACHED, HEADER_WORDS};
import package::common::grid::{
    TILE_AREA, TILE_SIDE, direction_of_rank, has_direction, offset_of, opposite, pack_cell,
    position_in_tile, tiled_index,
};
import package::common::model_types::Scent;
import super::bindings::{HELD, clock, field, flags_at, node_at, params, scent_ix, scents};
import super::scent::is_stronger;
@publish import super::bindings::layer;

fn flow_at(position: vec2u) -> u32 {
    if node_at(position) == 0u {
        return FLOW_UNREACHED;
    }
    if (flags_at(position) & HELD) != 0u {
        return FLOW_ARRIVED;
    }
    var flow = FLOW_UNREACHED;
    var strongest = Scent();
    for (var rank = 0u; rank < 8u; rank++) {
        let direction = direction_of_rank(rank);
        let next = position + offset_of(direction);
        if has_direction(node_at(next), opposite(direction)) {
            let scent = scents[scent_ix(clock.half, next)];
            if is_stronger(scent, strongest) {
                strongest = scent;
                flow = FLOW_FIRST_MOVE + direction;
            }
        }
    }
    return flow;
}

// A workgroup takes a tile, and a lane one word of its flows.
@compute @workgroup_size(TILE_AREA / 8u)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    let corner = tile.xy * TILE_SIDE + position_in_tile(8u * lane);
    var flows = 0u;
    for (var n = 0u; n < 8u; n++) {
        flows |= flow_at(corner + position_in_tile(n)) << (4u * n);
    }
    field[HEADER_WORDS + tiled_index(pack_cell(corner), params.tiles_across) / 8u] = flows;
}
