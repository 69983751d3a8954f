// Works out how far each cell of one tile can go along each diagonal.

import model::MAX_REACH;
import package::common::grid::{
    TILE_AREA, TILE_SIDE, has_direction, neighbour, pack_cell, position_in_tile, unpack_cell,
};
import super::build_bindings::{LANES, count_task_done, moves_at, tasks, update};
import super::jumps::REACH_SHIFT;
@publish import super::build_bindings::{layer, params};

fn reach(start: u32, diagonal: u32) -> u32 {
    var cell = start;
    var n_steps = 0u;
    while n_steps < MAX_REACH && has_direction(moves_at(cell), diagonal) {
        cell = neighbour(cell, diagonal);
        n_steps++;
    }
    return n_steps << REACH_SHIFT;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var ix = lane; ix < TILE_AREA; ix += LANES) {
        let cell = pack_cell(unpack_cell(tasks[group.x]) * TILE_SIDE + position_in_tile(ix));
        update(cell, 0u, 0x0fff0fffu, reach(cell, 1u) | (reach(cell, 5u) << 16u));
        update(cell, 1u, 0x0fff0fffu, reach(cell, 3u) | (reach(cell, 7u) << 16u));
    }
    count_task_done(lane);
}
