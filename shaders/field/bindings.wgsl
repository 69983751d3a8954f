// What the kernels that build and repair fields share. A cell's flow is the code of its next move.
//
// Fields lie side by side in one buffer. A tile here is one tile of one of them, numbered `field_ix
// * n_tiles + tile_ix`. Work spreads in rounds, a dispatch each: a workgroup settles an active
// tile, and activates for the next round the neighbours that this affects.

import model::HEADER_WORDS;
import package::common::model_types::Point;
import package::common::weights::Weights;

// One lane for each line of four sweeps across a tile, and for each word of its flows.
const LANES = 128u;

struct Params {
    weights: Weights,
    tiles_across: u32,
    tiles_down: u32,
    n_fields: u32,
    n_seeds: u32,
    // The words from one field to the next, and from a field's start to its costs and its goals.
    field_words: u32,
    costs_base: u32,
    goals_base: u32,
    // A tile is settled in a round only if its cost is within this of the least of any active tile.
    delta: u32,
    cheapest_straight: u32,
    cheapest_diagonal: u32,
}

struct Seed {
    field_ix: u32,
    cell: Point,
    cost: u32,
    goal_ix: u32,
}

// Pairs are indexed by the round's parity. Costs are inverted, so that zero means inactive.
struct TileState {
    least_cost: array<atomic<u32>, 2>,
    // Unrelated to this tile: the two lists of active tiles keep one entry in each.
    listed: array<u32, 2>,
    // Whether costs or moves in or around the tile have changed.
    is_dirty: atomic<u32>,
}

struct ActiveTiles {
    round: atomic<u32>,
    n_groups_done: atomic<u32>,
    n_active: array<atomic<u32>, 2>,
    least_cost: array<atomic<u32>, 2>,
    tiles: array<TileState>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> layer: array<u32>;
@group(0) @binding(2) var<storage, read> seeds: array<Seed>;
@group(0) @binding(3) var<storage, read> headers: array<array<u32, HEADER_WORDS>>;
@group(0) @binding(4) var<storage, read_write> fields: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> active_tiles: ActiveTiles;

fn weights() -> Weights {
    return params.weights;
}

fn n_tiles() -> u32 {
    return params.tiles_across * params.tiles_down;
}

fn field_start(field_ix: u32) -> u32 {
    return field_ix * params.field_words;
}

fn flow_word_ix(field_ix: u32, cell_ix: u32) -> u32 {
    return field_start(field_ix) + HEADER_WORDS + cell_ix / 8u;
}

fn flow_shift(cell_ix: u32) -> u32 {
    return 4u * (cell_ix % 8u);
}

fn is_any_tile_active() -> bool {
    return (atomicLoad(&active_tiles.n_active[0]) | atomicLoad(&active_tiles.n_active[1])) != 0u;
}

// Activates `tile` for the next round of `parity`, because a cell in it has changed to `cost`.
fn activate(tile: u32, parity: u32, cost: u32) {
    if atomicMax(&active_tiles.tiles[tile].least_cost[parity], ~cost) == 0u {
        active_tiles.tiles[atomicAdd(&active_tiles.n_active[parity], 1u)].listed[parity] = tile;
    }
    atomicMax(&active_tiles.least_cost[parity], ~cost);
}
