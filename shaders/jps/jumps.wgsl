// The jumps from a cell.
//
// A cell has two words, for east and west and for south and north. Each half has the length of the
// straight jump, whether that ends at a jump point rather than a wall, and in its top four bits how
// many steps are free along the next diagonal clockwise. The table begins with a count of the build
// tasks that are done, so that a build that was cut short is noticed.

import kernel::params;
import package::common::grid::tiled_index;

const LENGTH_BITS = 0x7ffu;
const ENDS_AT_JUMP_POINT = 0x800u;
const REACH_SHIFT = 12u;

fn half_of(jumps: vec2u, direction: u32) -> u32 {
    return select(jumps.x, jumps.y, (direction & 2u) != 0u) >> (4u * (direction & 4u));
}

fn reach_of(jumps: vec2u, diagonal: u32) -> u32 {
    return (half_of(jumps, diagonal) >> REACH_SHIFT) & 15u;
}

// The straight directions that end at a jump point, and the diagonals that are free.
fn promising(jumps: vec2u) -> u32 {
    // Adding 15 carries any reach into the bit above it.
    let reaches = ((jumps >> vec2u(REACH_SHIFT)) & vec2u(0x000f000fu)) + 0x000f000fu;
    let pairs = ((reaches >> vec2u(3u)) & vec2u(0x00020002u)) | ((jumps / ENDS_AT_JUMP_POINT) & vec2u(0x00010001u));
    let halves = pairs.x | (pairs.y << 2u);
    return (halves | (halves >> 12u)) & 0xffu;
}

fn jumps_ix(cell: u32) -> u32 {
    return 1u + tiled_index(cell, params.tiles_across);
}
