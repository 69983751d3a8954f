// Works out the straight jumps along one row or column, both ways.

import model::{MAX_SIDE, STOP_EVERY};
import package::common::grid::{has_direction, pack_cell, turned_set};
import super::build_bindings::{LANES, count_task_done, moves_at, tasks, update};
import super::jumps::ENDS_AT_JUMP_POINT;
@publish import super::build_bindings::{layer, params};

const WORDS_PER_LINE = MAX_SIDE / 32u;

// A bit for each cell at which a jump ends, going forwards and going back.
var<workgroup> stops: array<array<atomic<u32>, WORDS_PER_LINE>, 2>;

var<private> axis: u32;
var<private> line: u32;

fn cell_at(along: u32) -> u32 {
    return pack_cell(select(vec2u(along, line), vec2u(line, along), axis == 1u));
}

fn heading_of(way: u32) -> u32 {
    return 2u * axis + 4u * way;
}

// Whether a side is open here that was not one cell back.
fn is_jump_point(along: u32, way: u32) -> bool {
    let relative = turned_set(moves_at(cell_at(along)), 8u - heading_of(way));
    return (relative & 0x0cu) == 0x04u || (relative & 0x60u) == 0x40u || (along % STOP_EVERY == 0u && along > 0u);
}

fn can_move(along: u32, way: u32) -> bool {
    return has_direction(moves_at(cell_at(along)), heading_of(way));
}

fn next_stop(along: u32, way: u32) -> u32 {
    let next = select(along + 1u, along - 1u, way == 1u);
    var word_ix = next / 32u;
    var bits = atomicLoad(&stops[way][word_ix]) & select(0xffffffffu << (next % 32u), 0xffffffffu >> (31u - next % 32u), way == 1u);
    while bits == 0u {
        word_ix = select(word_ix + 1u, word_ix - 1u, way == 1u);
        bits = atomicLoad(&stops[way][word_ix]);
    }
    return 32u * word_ix + select(firstTrailingBit(bits), firstLeadingBit(bits), way == 1u);
}

fn jump(along: u32, way: u32) -> u32 {
    if !can_move(along, way) {
        return 0u;
    }
    let stop = next_stop(along, way);
    return (max(stop, along) - min(stop, along)) | select(0u, ENDS_AT_JUMP_POINT, is_jump_point(stop, way));
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var ix = lane; ix < 2u * WORDS_PER_LINE; ix += LANES) {
        atomicStore(&stops[ix / WORDS_PER_LINE][ix % WORDS_PER_LINE], 0u);
    }
    workgroupBarrier();
    axis = tasks[group.x] % 2u;
    line = tasks[group.x] / 2u;
    let length = select(params.width, params.height, axis == 1u);
    for (var ix = lane; ix < 2u * length; ix += LANES) {
        let along = ix / 2u;
        if !can_move(along, ix % 2u) || is_jump_point(along, ix % 2u) {
            atomicOr(&stops[ix % 2u][along / 32u], 1u << (along % 32u));
        }
    }
    workgroupBarrier();
    for (var along = lane; along < length; along += LANES) {
        update(cell_at(along), axis, 0xf000f000u, jump(along, 0u) | (jump(along, 1u) << 16u));
    }
    count_task_done(lane);
}
