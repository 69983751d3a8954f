// A tile and its halo, the ring of cells around it, in workgroup memory.
//
// The kernel chooses what is loaded, with `NEEDS_NODES`, `NEEDS_FLOWS` and `plane_base`.

import kernel::{NEEDS_FLOWS, NEEDS_NODES, plane_base};
import model::{FLOW_FIRST_MOVE, FLOW_UNREACHED};
import package::common::grid::{
    TILE_AREA, TILE_SIDE, direction_of_rank, has_direction, offset_of, opposite, pack_cell,
    position_in_tile, tiled_index,
};
import package::common::move_cost::{WEIGHT_BITS, move_costs, weighted_node};
import package::common::saturating::{UNREACHED, saturating_add};
import package::common::unrolling::UNROLLS;
import super::bindings::{LANES, field_start, fields, flow_shift, flow_word_ix, n_tiles, params};

const HALO_SIDE = TILE_SIDE + 2u;
// An odd stride puts the cells of a column in different memory banks.
const HALO_STRIDE = HALO_SIDE + 1u;
const OFF_GRID = 0xffffffffu;

// The plane that the kernel works on: costs, or goals.
var<workgroup> values: array<atomic<u32>, HALO_STRIDE * HALO_SIDE>;
// Each cell's entries, and above them its weight and its flow.
var<workgroup> nodes: array<u32, select(1u, HALO_STRIDE * HALO_SIDE, NEEDS_NODES)>;

fn place_of(in_halo: vec2u) -> u32 {
    return in_halo.y * HALO_STRIDE + in_halo.x;
}

fn place_toward(place: u32, direction: u32) -> u32 {
    return place + place_of(offset_of(direction));
}

// A tile, and where its field lies.
struct TileRef {
    field_ix: u32,
    tile_ix: u32,
    position: vec2u,
}

fn tile_ref_of(tile: u32) -> TileRef {
    let tile_ix = tile % n_tiles();
    return TileRef(tile / n_tiles(), tile_ix, vec2u(tile_ix % params.tiles_across, tile_ix / params.tiles_across));
}

// A cell of the tile or its halo, and where it is stored or `OFF_GRID`.
struct CellRef {
    in_halo: vec2u,
    cell_ix: u32,
}

// Each lane looks after eight cells of the tile, one in each row of blocks.
fn inner_cell(tile_ref: TileRef, lane: u32, nth: u32) -> CellRef {
    return CellRef(position_in_tile(lane) + vec2u(1u, 1u + 4u * nth), tile_ref.tile_ix * TILE_AREA + nth * LANES + lane);
}

// Each lane also has one cell of the halo's sides, and four lanes have a corner.
fn side_cell(tile_ref: TileRef, lane: u32) -> CellRef {
    let along = vec2u(lane % TILE_SIDE + 1u, (TILE_SIDE + 1u) * (lane / TILE_SIDE % 2u));
    return halo_cell(tile_ref, select(along, along.yx, lane >= 2u * TILE_SIDE), true);
}

fn corner_cell(tile_ref: TileRef, lane: u32) -> CellRef {
    return halo_cell(tile_ref, (TILE_SIDE + 1u) * vec2u(lane % 2u, lane / 2u % 2u), lane < 4u);
}

fn halo_cell(tile_ref: TileRef, in_halo: vec2u, is_own: bool) -> CellRef {
    let position = tile_ref.position * TILE_SIDE + in_halo - vec2u(1u);
    let is_on_grid = all(position < vec2u(params.tiles_across, params.tiles_down) * TILE_SIDE);
    let cell_ix = tiled_index(pack_cell(position), params.tiles_across);
    return CellRef(in_halo, select(OFF_GRID, cell_ix, is_on_grid && is_own));
}

// A cell's value and node. Costs are inverted in storage only, and goals are treated alike.
fn fetch(tile_ref: TileRef, cell: CellRef) -> vec2u {
    if cell.cell_ix == OFF_GRID {
        return vec2u(UNREACHED, 0u);
    }
    var node = weighted_node(cell.cell_ix);
    if NEEDS_FLOWS {
        let flows = atomicLoad(&fields[flow_word_ix(tile_ref.field_ix, cell.cell_ix)]);
        node |= ((flows >> flow_shift(cell.cell_ix)) & 15u) << (8u + WEIGHT_BITS);
    }
    return vec2u(~atomicLoad(&fields[value_ix(tile_ref, cell)]), node);
}

fn value_ix(tile_ref: TileRef, cell: CellRef) -> u32 {
    return field_start(tile_ref.field_ix) + plane_base() + cell.cell_ix;
}

fn put(cell: CellRef, fetched: vec2u) -> u32 {
    atomicStore(&values[place_of(cell.in_halo)], fetched.x);
    if NEEDS_NODES {
        nodes[place_of(cell.in_halo)] = fetched.y;
    }
    return fetched.x;
}

// The values that a lane's cells had when they were loaded.
struct Loaded {
    upper: vec4u,
    lower: vec4u,
    side: u32,
    corner: u32,
}

fn load_halo(tile_ref: TileRef, lane: u32) -> Loaded {
    if UNROLLS {
        return load_at_once(tile_ref, lane);
    }
    var loaded = Loaded();
    for (var nth = 0u; nth < 8u; nth++) {
        let cell = inner_cell(tile_ref, lane, nth);
        loaded.upper = vec4u(loaded.upper.yzw, loaded.lower.x);
        loaded.lower = vec4u(loaded.lower.yzw, put(cell, fetch(tile_ref, cell)));
    }
    let side = side_cell(tile_ref, lane);
    loaded.side = put(side, fetch(tile_ref, side));
    if lane < 4u {
        let corner = corner_cell(tile_ref, lane);
        loaded.corner = put(corner, fetch(tile_ref, corner));
    }
    return loaded;
}

// Written out, so that all the loads are under way before the first is waited for.
fn load_at_once(tile_ref: TileRef, lane: u32) -> Loaded {
    let a = fetch(tile_ref, inner_cell(tile_ref, lane, 0u));
    let b = fetch(tile_ref, inner_cell(tile_ref, lane, 1u));
    let c = fetch(tile_ref, inner_cell(tile_ref, lane, 2u));
    let d = fetch(tile_ref, inner_cell(tile_ref, lane, 3u));
    let e = fetch(tile_ref, inner_cell(tile_ref, lane, 4u));
    let f = fetch(tile_ref, inner_cell(tile_ref, lane, 5u));
    let g = fetch(tile_ref, inner_cell(tile_ref, lane, 6u));
    let h = fetch(tile_ref, inner_cell(tile_ref, lane, 7u));
    let side = fetch(tile_ref, side_cell(tile_ref, lane));
    let corner = fetch(tile_ref, corner_cell(tile_ref, lane));
    if lane < 4u {
        put(corner_cell(tile_ref, lane), corner);
    }
    return Loaded(
        vec4u(
            put(inner_cell(tile_ref, lane, 0u), a), put(inner_cell(tile_ref, lane, 1u), b),
            put(inner_cell(tile_ref, lane, 2u), c), put(inner_cell(tile_ref, lane, 3u), d),
        ),
        vec4u(
            put(inner_cell(tile_ref, lane, 4u), e), put(inner_cell(tile_ref, lane, 5u), f),
            put(inner_cell(tile_ref, lane, 6u), g), put(inner_cell(tile_ref, lane, 7u), h),
        ),
        put(side_cell(tile_ref, lane), side),
        corner.x,
    );
}

fn weight_at(place: u32) -> u32 {
    return (nodes[place] >> 8u) & select(0xffffffffu, (1u << WEIGHT_BITS) - 1u, NEEDS_FLOWS);
}

fn flow_at(place: u32) -> u32 {
    return nodes[place] >> (8u + WEIGHT_BITS);
}

// What a straight and a diagonal step add to the cost at `known`, for the cell at `next`.
fn step_costs(known: u32, next: u32, is_outward: bool) -> vec2u {
    return move_costs(weight_at(select(next, known, is_outward)), weight_at(select(known, next, is_outward)));
}

// Whether the cost of the neighbour in `direction` can follow from that at `known`.
fn leads_on(known: u32, direction: u32, is_outward: bool) -> bool {
    if is_outward {
        return has_direction(nodes[place_toward(known, direction)], opposite(direction));
    }
    return has_direction(nodes[known], direction);
}

// The flow of the move in place `rank` of the tie order if that supports `cost`, or else `other`.
fn flow_or(place: u32, cost: u32, is_outward: bool, rank: u32, other: u32) -> u32 {
    let direction = direction_of_rank(rank);
    let known = place_toward(place, direction);
    let through = saturating_add(atomicLoad(&values[known]), step_costs(known, place, is_outward)[direction % 2u]);
    let is_supported = leads_on(known, opposite(direction), is_outward) & (through <= cost);
    return select(other, FLOW_FIRST_MOVE + direction, is_supported);
}

// The flow of the first move in tie order that supports the cell's cost, if any does.
fn supporting_flow(place: u32, is_outward: bool) -> u32 {
    let cost = atomicLoad(&values[place]);
    if cost == UNREACHED {
        return FLOW_UNREACHED;
    }
    var flow = FLOW_UNREACHED;
    if !UNROLLS {
        for (var rank = 8u; rank > 0u; rank--) {
            flow = flow_or(place, cost, is_outward, rank - 1u, flow);
        }
        return flow;
    }
    flow = flow_or(place, cost, is_outward, 7u, flow);
    flow = flow_or(place, cost, is_outward, 6u, flow);
    flow = flow_or(place, cost, is_outward, 5u, flow);
    flow = flow_or(place, cost, is_outward, 4u, flow);
    flow = flow_or(place, cost, is_outward, 3u, flow);
    flow = flow_or(place, cost, is_outward, 2u, flow);
    flow = flow_or(place, cost, is_outward, 1u, flow);
    return flow_or(place, cost, is_outward, 0u, flow);
}
