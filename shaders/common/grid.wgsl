// Cells, directions and tiles.
//
// A cell is packed as `y << 16 | x`. Directions count eighths of a turn clockwise from east, so
// that odd ones are diagonal. A set of directions has one bit for each.

import model::TILE_SHIFT;

const TILE_SIDE = 1u << TILE_SHIFT;
const TILE_AREA = TILE_SIDE * TILE_SIDE;

fn unpack_cell(cell: u32) -> vec2u {
    return vec2u(cell & 0xffffu, cell >> 16u);
}

fn pack_cell(position: vec2u) -> u32 {
    return (position.y << 16u) | position.x;
}

// What a step adds to a position, wrapping. The constants hold each offset plus one, in two bits.
fn offset_of(direction: u32) -> vec2u {
    return ((vec2u(0x901au, 0x01a9u) >> vec2u(2u * direction)) & vec2u(3u)) - vec2u(1u);
}

fn neighbour(cell: u32, direction: u32) -> u32 {
    let offset = offset_of(direction);
    return cell + (offset.y << 16u) + offset.x;
}

fn turned(direction: u32, eighths: u32) -> u32 {
    return (direction + eighths) & 7u;
}

fn opposite(direction: u32) -> u32 {
    return direction ^ 4u;
}

fn is_diagonal(direction: u32) -> bool {
    return (direction & 1u) != 0u;
}

fn has_direction(directions: u32, direction: u32) -> bool {
    return (directions & (1u << direction)) != 0u;
}

// The set of directions turned clockwise by up to eight eighths.
fn turned_set(directions: u32, eighths: u32) -> u32 {
    return ((directions * 0x101u) >> (8u - eighths)) & 0xffu;
}

// The move that the tie rule tries in place `rank`: E, S, W, N, SE, SW, NW, NE.
fn direction_of_rank(rank: u32) -> u32 {
    return 2u * (rank & 3u) + (rank >> 2u);
}

fn rank_of(direction: u32) -> u32 {
    return direction / 2u + 4u * (direction % 2u);
}

// Where a cell is stored: tile by tile, and within a tile in blocks of 4 x 4, so that a front
// shares cache lines whichever way it runs.
fn tiled_index(cell: u32, tiles_across: u32) -> u32 {
    let position = unpack_cell(cell);
    let tile = position >> vec2u(TILE_SHIFT);
    let block = position & vec2u(TILE_SIDE - 4u);
    let inner = position & vec2u(3u);
    let tile_ix = tile.y * tiles_across + tile.x;
    return tile_ix * TILE_AREA + block.y * TILE_SIDE + block.x * 4u + inner.y * 4u + inner.x;
}

// The inverse of `tiled_index`, within a tile.
fn position_in_tile(ix: u32) -> vec2u {
    return vec2u(ix / 16u * 4u % TILE_SIDE + ix % 4u, ix / (4u * TILE_SIDE) * 4u + ix / 4u % 4u);
}
