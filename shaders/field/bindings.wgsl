// What the kernels that build and repair fields share. `field/wire.rs` is the host's side.
//
// Fields lie side by side in one buffer. A *tile* here is one tile of one of them, numbered
// `field_ix * n_tiles + tile_ix`. Work spreads in rounds, a dispatch each: a workgroup settles a
// tile that is awake, and wakes the neighbours that this disturbs for the next round.

struct Params {
    tiles_across: u32,
    tiles_down: u32,
    n_fields: u32,
    n_seeds: u32,
    // The words from one field to the next, and from a field's start to its costs and its goals.
    field_words: u32,
    costs_base: u32,
    goals_base: u32,
    straight_cost: u32,
    diagonal_cost: u32,
    // How far above the least cost that is awake a tile may be and still be settled in a round.
    band: u32,
}

struct Seed {
    field_ix: u32,
    cell: u32,
    cost: u32,
    goal_ix: u32,
}

// Pairs are indexed by the round's parity. Costs are inverted, so that zero means asleep.
struct TileState {
    least_cost: array<atomic<u32>, 2>,
    // Not about this tile: the entry of each list of waking tiles at the same index.
    listed: array<u32, 2>,
    // Whether costs or moves in or around the tile have changed.
    is_dirty: atomic<u32>,
}

struct Agenda {
    round: atomic<u32>,
    n_groups_done: atomic<u32>,
    n_awake: array<atomic<u32>, 2>,
    least_cost: array<atomic<u32>, 2>,
    tiles: array<TileState>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> layer: array<u32>;
@group(0) @binding(2) var<storage, read> seeds: array<Seed>;
@group(0) @binding(3) var<storage, read> headers: array<array<u32, HEADER_WORDS>>;
@group(0) @binding(4) var<storage, read_write> fields: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> agenda: Agenda;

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

fn is_any_tile_awake() -> bool {
    return (atomicLoad(&agenda.n_awake[0]) | atomicLoad(&agenda.n_awake[1])) != 0u;
}

// Lists `tile` for the rounds of `parity`, as having news that costs `cost`.
fn wake(tile: u32, parity: u32, cost: u32) {
    if atomicMax(&agenda.tiles[tile].least_cost[parity], ~cost) == 0u {
        agenda.tiles[atomicAdd(&agenda.n_awake[parity], 1u)].listed[parity] = tile;
    }
    atomicMax(&agenda.least_cost[parity], ~cost);
}
