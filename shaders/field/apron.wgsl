// A tile and the ring of cells around it, in workgroup memory.
//
// The kernel says what to load, with `NEEDS_FLOWS` and `plane_base`.

const APRON_SIDE = TILE_SIDE + 2u;
// An odd stride puts the cells of a column in different memory banks.
const APRON_STRIDE = APRON_SIDE + 1u;
const OFF_GRID = 0xffffffffu;

// The plane that the kernel works on: costs, or goals.
var<workgroup> values: array<atomic<u32>, APRON_STRIDE * APRON_SIDE>;
// Each cell's entries, weight and flow, a byte each.
var<workgroup> nodes: array<u32, APRON_STRIDE * APRON_SIDE>;

fn place_of(in_apron: vec2u) -> u32 {
    return in_apron.y * APRON_STRIDE + in_apron.x;
}

fn place_toward(place: u32, direction: u32) -> u32 {
    return place + place_of(offset_of(direction));
}

// A tile, and where its field lies.
struct Site {
    field_ix: u32,
    tile_ix: u32,
    position: vec2u,
}

fn site_of(tile: u32) -> Site {
    let tile_ix = tile % n_tiles();
    return Site(tile / n_tiles(), tile_ix, vec2u(tile_ix % params.tiles_across, tile_ix / params.tiles_across));
}

// A cell of the apron, and where it is stored or `OFF_GRID`.
struct Spot {
    in_apron: vec2u,
    cell_ix: u32,
}

// Each lane looks after eight cells of the tile, one in each row of blocks.
fn inner_spot(site: Site, lane: u32, nth: u32) -> Spot {
    return Spot(position_in_tile(lane) + vec2u(1u, 1u + 4u * nth), site.tile_ix * TILE_AREA + nth * LANES + lane);
}

// It has one of the ring as well, and four lanes have a corner.
fn side_spot(site: Site, lane: u32) -> Spot {
    let along = vec2u(lane % TILE_SIDE + 1u, (TILE_SIDE + 1u) * (lane / TILE_SIDE % 2u));
    return ring_spot(site, select(along, along.yx, lane >= 2u * TILE_SIDE), true);
}

fn corner_spot(site: Site, lane: u32) -> Spot {
    return ring_spot(site, (TILE_SIDE + 1u) * vec2u(lane % 2u, lane / 2u % 2u), lane < 4u);
}

fn ring_spot(site: Site, in_apron: vec2u, is_own: bool) -> Spot {
    let position = site.position * TILE_SIDE + in_apron - vec2u(1u);
    let is_on_grid = all(position < vec2u(params.tiles_across, params.tiles_down) * TILE_SIDE);
    let cell_ix = tiled_index(pack_cell(position), params.tiles_across);
    return Spot(in_apron, select(OFF_GRID, cell_ix, is_on_grid && is_own));
}

// A cell's value and node. Costs are inverted in storage only, and goals are treated alike.
fn fetch(site: Site, spot: Spot) -> vec2u {
    if spot.cell_ix == OFF_GRID {
        return vec2u(UNREACHED, 0u);
    }
    var node = node_bits(spot.cell_ix);
    if NEEDS_FLOWS {
        let flows = atomicLoad(&fields[flow_word_ix(site.field_ix, spot.cell_ix)]);
        node |= ((flows >> flow_shift(spot.cell_ix)) & 15u) << 16u;
    }
    return vec2u(~atomicLoad(&fields[value_ix(site, spot)]), node);
}

fn value_ix(site: Site, spot: Spot) -> u32 {
    return field_start(site.field_ix) + plane_base() + spot.cell_ix;
}

fn put(spot: Spot, fetched: vec2u) -> u32 {
    atomicStore(&values[place_of(spot.in_apron)], fetched.x);
    nodes[place_of(spot.in_apron)] = fetched.y;
    return fetched.x;
}

// The values that a lane's cells had when they were loaded.
struct Loaded {
    upper: vec4u,
    lower: vec4u,
    side: u32,
    corner: u32,
}

// Written out, so that all the loads are under way before the first is waited for.
fn load_apron(site: Site, lane: u32) -> Loaded {
    let a = fetch(site, inner_spot(site, lane, 0u));
    let b = fetch(site, inner_spot(site, lane, 1u));
    let c = fetch(site, inner_spot(site, lane, 2u));
    let d = fetch(site, inner_spot(site, lane, 3u));
    let e = fetch(site, inner_spot(site, lane, 4u));
    let f = fetch(site, inner_spot(site, lane, 5u));
    let g = fetch(site, inner_spot(site, lane, 6u));
    let h = fetch(site, inner_spot(site, lane, 7u));
    let side = fetch(site, side_spot(site, lane));
    let corner = fetch(site, corner_spot(site, lane));
    if lane < 4u {
        put(corner_spot(site, lane), corner);
    }
    return Loaded(
        vec4u(
            put(inner_spot(site, lane, 0u), a), put(inner_spot(site, lane, 1u), b),
            put(inner_spot(site, lane, 2u), c), put(inner_spot(site, lane, 3u), d),
        ),
        vec4u(
            put(inner_spot(site, lane, 4u), e), put(inner_spot(site, lane, 5u), f),
            put(inner_spot(site, lane, 6u), g), put(inner_spot(site, lane, 7u), h),
        ),
        put(side_spot(site, lane), side),
        corner.x,
    );
}

fn weight_at(place: u32) -> u32 {
    return (nodes[place] >> 8u) & 0xffu;
}

fn flow_at(place: u32) -> u32 {
    return nodes[place] >> 16u;
}

// The cost of a straight and of a diagonal step into the cell at `place`.
fn step_costs_into(place: u32) -> vec2u {
    return saturating_scale_both(vec2u(params.straight_cost, params.diagonal_cost), weight_at(place));
}

// The flow of the move in place `rank` of the tie order if it bears out `cost`, or else `other`.
fn flow_or(place: u32, cost: u32, rank: u32, other: u32) -> u32 {
    let direction = direction_of_rank(rank);
    let next = place_toward(place, direction);
    let through = saturating_add(atomicLoad(&values[next]), step_costs_into(next)[direction % 2u]);
    let bears_out = has_direction(nodes[next], opposite(direction)) & (through <= cost);
    return select(other, FLOW_FIRST_MOVE + direction, bears_out);
}

// The flow of the first move in tie order that bears out the cell's cost, if any does.
fn supporting_flow(place: u32) -> u32 {
    let cost = atomicLoad(&values[place]);
    if cost == UNREACHED {
        return FLOW_UNREACHED;
    }
    let diagonal = flow_or(place, cost, 4u, flow_or(place, cost, 5u, flow_or(place, cost, 6u, flow_or(place, cost, 7u, FLOW_UNREACHED))));
    return flow_or(place, cost, 0u, flow_or(place, cost, 1u, flow_or(place, cost, 2u, flow_or(place, cost, 3u, diagonal))));
}
