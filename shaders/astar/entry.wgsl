// An entry of the open list: a move into a cell, and the cost that it gives the cell.
//
// Coordinates have 14 bits, which leaves four bits of the cell's word for the move's heading and
// for a mark that the move was already made, and only its expansion deferred. One side of any map is
// at most 2^13 cells, which leaves a fifth for a mark that the entry is of the forward search.

import super::bindings::params;
import super::search::IS_BIDIRECTIONAL;

alias Entry = vec2u;

const CELL_BITS = 0x3fff3fffu;
const DEFERRED = 0x80000000u;

fn forward_bit() -> u32 {
    return select(0u, params.forward_bit, IS_BIDIRECTIONAL);
}

fn is_forward(entry: Entry) -> bool {
    return (entry.x & forward_bit()) != 0u;
}

// A move of the same search as `parent`.
fn move_into(parent: Entry, cell: u32, heading: u32, cost: u32) -> Entry {
    return Entry(cell | (parent.x & forward_bit()) | ((heading & 3u) << 14u) | ((heading & 4u) << 28u), cost);
}

// Only a seed costs nothing, and its heading means nothing.
fn seed_at(goal: u32) -> Entry {
    return Entry(goal, 0u);
}

fn forward_seed_at(start: u32) -> Entry {
    return seed_at(start | forward_bit());
}

fn is_seed(entry: Entry) -> bool {
    return entry.y == 0u;
}

fn deferred(entry: Entry) -> Entry {
    return Entry(entry.x | DEFERRED, entry.y);
}

fn cell_of(entry: Entry) -> u32 {
    return entry.x & CELL_BITS & ~forward_bit();
}

fn heading_of(entry: Entry) -> u32 {
    return ((entry.x >> 14u) & 3u) | ((entry.x >> 28u) & 4u);
}

fn cost_of(entry: Entry) -> u32 {
    return entry.y;
}

// Whether the entry is the best way to a cell whose cost was `known` before it.
fn is_improvement(entry: Entry, known: u32) -> bool {
    return entry.y < known || (entry.y == known && (entry.x & DEFERRED) != 0u);
}
