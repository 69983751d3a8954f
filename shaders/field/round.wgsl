// One round: each active tile is brought to a fixed point under a rule, in workgroup memory.
//
// The list of active tiles follows Jeong and Whitaker, "A Fast Iterative Method for Eikonal
// Equations" (2008). Unlike there, costs are integers along eight moves, and costly tiles are put
// off as in delta-stepping. The rule is the kernel's: `lower`, `raise` or `label`.

import kernel::{begin_tile, update, write_back};
import package::common::grid::TILE_SIDE;
import package::common::saturating::{UNREACHED, saturating_add};
import package::common::unrolling::{CELLS_AT_ONCE, UNROLLS};
import super::bindings::{activate, active_tiles, fields, n_tiles, params};
import super::halo::{
    CellRef, OFF_GRID, TileRef, corner_cell, inner_cell, load_halo, place_of, place_toward,
    side_cell, tile_ref_of, value_ix, values,
};

// A tile that has not settled by then activates itself, so that no dispatch runs long.
const MAX_PASSES = 20u;
const NO_TILE = 0xffffffffu;
// Of the nine tiles in and around a tile, in reading order, the tile itself.
const CENTRE = 4u;

var<workgroup> n_listed: u32;
var<workgroup> chosen_tile: u32;
var<workgroup> chosen_cost: u32;
var<workgroup> has_changed: atomic<u32>;
var<workgroup> goes_on: u32;
// For each of the nine tiles, the least cost that has changed where it can see it.
var<workgroup> least_changes: array<atomic<u32>, 9>;

// Which of the nine tiles a cell of the tile or its halo lies in.
fn tile_around(in_halo: vec2u) -> u32 {
    let side = (in_halo + vec2u(TILE_SIDE - 1u)) / TILE_SIDE;
    return 3u * side.y + side.x;
}

// Stores a changed cell of the tile itself, and tells every tile that can see it.
fn publish(word_ix: u32, in_halo: vec2u, value: u32) {
    atomicStore(&fields[word_ix], ~value);
    let outward = select(vec2u(in_halo == vec2u(TILE_SIDE)), vec2u(0xffffffffu), in_halo == vec2u(1u));
    notify(in_halo + outward);
    notify(in_halo + outward * vec2u(1u, 0u));
    notify(in_halo + outward * vec2u(0u, 1u));
}

fn notify(in_halo: vec2u) {
    if tile_around(in_halo) != CENTRE {
        atomicStore(&least_changes[tile_around(in_halo)], 0u);
    }
}

// Each quarter of the lanes crosses the tile in one of the four straight directions, side by side.
fn sweep_heading(lane: u32) -> u32 {
    return 2u * (lane / TILE_SIDE);
}

fn sweep_start(lane: u32) -> vec2u {
    let along = vec2u(select(TILE_SIDE - 1u, 0u, sweep_heading(lane) < 4u), lane % TILE_SIDE);
    return select(along.yx, along, sweep_heading(lane) % 4u == 0u);
}

// Where lanes run in lockstep, a change crosses the tile in one pass. Elsewhere it takes more.
fn sweep(lane: u32) {
    let heading = sweep_heading(lane);
    var place = place_of(sweep_start(lane) + vec2u(1u));
    var changed = false;
    let stride = place_toward(0u, heading);
    for (var n = 0u; n < TILE_SIDE; n += CELLS_AT_ONCE) {
        changed |= update(place, heading, n);
        if UNROLLS {
            changed |= update(place + stride, heading, n + 1u) | update(place + 2u * stride, heading, n + 2u)
                | update(place + 3u * stride, heading, n + 3u);
        }
        place += CELLS_AT_ONCE * stride;
    }
    if changed {
        atomicStore(&has_changed, 1u);
    }
}

// Returns whether a fixed point was reached.
fn settle(lane: u32) -> bool {
    for (var n_passes = 0u; n_passes < MAX_PASSES; n_passes++) {
        sweep(lane);
        workgroupBarrier();
        if lane == 0u {
            goes_on = atomicExchange(&has_changed, 0u);
        }
        if workgroupUniformLoad(&goes_on) == 0u {
            return true;
        }
    }
    return false;
}

fn store(tile_ref: TileRef, cell: CellRef, around: u32, loaded: u32) {
    let value = atomicLoad(&values[place_of(cell.in_halo)]);
    if value != loaded && cell.cell_ix != OFF_GRID {
        write_back(value_ix(tile_ref, cell), around, cell.in_halo, value);
    }
}

fn store_four(tile_ref: TileRef, lane: u32, first: u32, loaded: vec4u) {
    store(tile_ref, inner_cell(tile_ref, lane, first), CENTRE, loaded.x);
    store(tile_ref, inner_cell(tile_ref, lane, first + 1u), CENTRE, loaded.y);
    store(tile_ref, inner_cell(tile_ref, lane, first + 2u), CENTRE, loaded.z);
    store(tile_ref, inner_cell(tile_ref, lane, first + 3u), CENTRE, loaded.w);
}

fn visit(tile: u32, next_parity: u32, lane: u32) {
    let tile_ref = tile_ref_of(tile);
    begin_tile(tile_ref, lane);
    let loaded = load_halo(tile_ref, lane);
    if lane < 9u {
        atomicStore(&least_changes[lane], UNREACHED);
    }
    workgroupBarrier();
    if !settle(lane) {
        atomicStore(&least_changes[CENTRE], chosen_cost);
    }

    if UNROLLS {
        store_four(tile_ref, lane, 0u, loaded.upper);
        store_four(tile_ref, lane, 4u, loaded.lower);
    } else {
        for (var nth = 0u; nth < 8u; nth++) {
            store(tile_ref, inner_cell(tile_ref, lane, nth), CENTRE, select(loaded.upper, loaded.lower, nth >= 4u)[nth % 4u]);
        }
    }
    let side = side_cell(tile_ref, lane);
    let corner = corner_cell(tile_ref, lane);
    store(tile_ref, side, tile_around(side.in_halo), loaded.side);
    store(tile_ref, corner, tile_around(corner.in_halo), loaded.corner);
    // Every lane has reported its changes.
    workgroupBarrier();

    let position = tile_ref.position + vec2u(lane % 3u, lane / 3u) - vec2u(1u);
    if lane < 9u && all(position < vec2u(params.tiles_across, params.tiles_down)) {
        let other = tile_ref.field_ix * n_tiles() + position.y * params.tiles_across + position.x;
        atomicStore(&active_tiles.tiles[other].is_dirty, 1u);
        if atomicLoad(&least_changes[lane]) != UNREACHED {
            activate(other, next_parity, atomicLoad(&least_changes[lane]));
        }
    }
}

// Takes a tile off the list. One whose change is more than delta above the cheapest waits for a
// later round, because a cheaper change would only undo the work.
fn choose(list_ix: u32, parity: u32) -> u32 {
    let tile = active_tiles.tiles[list_ix].listed[parity];
    let cost = ~atomicExchange(&active_tiles.tiles[tile].least_cost[parity], 0u);
    if cost <= saturating_add(~atomicLoad(&active_tiles.least_cost[parity]), params.delta) {
        chosen_cost = cost;
        return tile;
    }
    activate(tile, 1u - parity, cost);
    return NO_TILE;
}

// The body of a kernel's `main`.
fn run_round(group_ix: u32, n_groups: u32, lane: u32) {
    let parity = atomicLoad(&active_tiles.round) % 2u;
    if lane == 0u {
        atomicStore(&has_changed, 0u);
        n_listed = atomicLoad(&active_tiles.n_active[parity]);
    }
    let list_length = workgroupUniformLoad(&n_listed);
    for (var list_ix = group_ix; list_ix < list_length; list_ix += n_groups) {
        if lane == 0u {
            chosen_tile = choose(list_ix, parity);
        }
        let tile = workgroupUniformLoad(&chosen_tile);
        if tile != NO_TILE {
            visit(tile, 1u - parity, lane);
        }
    }
    // Every lane has read the round, and the last workgroup to get here closes it.
    storageBarrier();
    if lane == 0u && atomicAdd(&active_tiles.n_groups_done, 1u) == n_groups - 1u {
        atomicStore(&active_tiles.n_groups_done, 0u);
        atomicStore(&active_tiles.n_active[parity], 0u);
        atomicStore(&active_tiles.least_cost[parity], 0u);
        atomicAdd(&active_tiles.round, 1u);
    }
}
