// What the diffusion kernels share.

import package::common::grid::{pack_cell, tiled_index};
import package::common::layer::node_bits;
import package::common::model_types::{Point, Scent};

const LANES = 256u;
const STEPS_PER_DISPATCH = 4u;
// The side of the part of a window that a workgroup writes.
const WINDOW_STRIDE = 32u - 2u * STEPS_PER_DISPATCH;

struct Params {
    width: u32,
    height: u32,
    tiles_across: u32,
    least_weight: u32,
    // What a damped cell keeps, in 256ths.
    damping: u32,
    // Whether to run until no further cell gets a value, with values that never fall.
    settles: u32,
    n_sources: u32,
}

// A goal, or with no scent a damped cell.
struct Source {
    scent: Scent,
    cell: Point,
    padding: u32,
}

struct Clock {
    step: u32,
    last_step: u32,
    // The latest step at which a cell got its first value.
    last_growth: atomic<u32>,
    // Which half of `scents` holds `step`.
    half: u32,
    n_groups_done: atomic<u32>,
    // `HELD` and `DAMPED` for each cell, row by row.
    flags: array<atomic<u32>>,
}

const HELD = 1u;
const DAMPED = 2u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> layer: array<u32>;
@group(0) @binding(2) var<storage, read> sources: array<Source>;
@group(0) @binding(3) var<storage, read_write> clock: Clock;
// Two grids, row by row: the current step, and room for the next.
@group(0) @binding(4) var<storage, read_write> scents: array<Scent>;
@group(0) @binding(5) var<storage, read_write> field: array<u32>;

fn is_on_map(position: vec2u) -> bool {
    return all(position < vec2u(params.width, params.height));
}

fn row_major(position: vec2u) -> u32 {
    return position.y * params.width + position.x;
}

fn scent_ix(half: u32, position: vec2u) -> u32 {
    return half * params.width * params.height + row_major(position);
}

fn flags_at(position: vec2u) -> u32 {
    let cell_ix = row_major(position);
    return (atomicLoad(&clock.flags[cell_ix / 16u]) >> (2u * (cell_ix % 16u))) & 3u;
}

// The entries and the weight of a cell, or 0 off the map.
fn node_at(position: vec2u) -> u32 {
    if !is_on_map(position) {
        return 0u;
    }
    return node_bits(tiled_index(pack_cell(position), params.tiles_across));
}

// The steps that the next dispatch takes.
fn n_steps_due() -> u32 {
    return min(STEPS_PER_DISPATCH, clock.last_step - clock.step);
}
