// A tile and the ring of cells around it, in workgroup memory.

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

fn nth_in_apron(n: u32) -> vec2u {
    return vec2u(n % APRON_SIDE, n / APRON_SIDE);
}

fn tile_position(tile: u32) -> vec2u {
    let tile_ix = tile % n_tiles();
    return vec2u(tile_ix % params.tiles_across, tile_ix / params.tiles_across);
}

// Where a cell of the apron is stored, or `OFF_GRID`.
fn cell_ix_of(tile: u32, in_apron: vec2u) -> u32 {
    let position = tile_position(tile) * TILE_SIDE + in_apron - vec2u(1u);
    let is_on_grid = all(position < vec2u(params.tiles_across, params.tiles_down) * TILE_SIDE);
    return select(OFF_GRID, tiled_index(pack_cell(position), params.tiles_across), is_on_grid);
}

// Costs are inverted in storage only. Goals are treated alike, which does no harm.
fn load_apron(tile: u32, plane_base: u32, with_flows: bool, lane: u32) {
    let field_ix = tile / n_tiles();
    for (var n = lane; n < APRON_SIDE * APRON_SIDE; n += LANES) {
        let cell_ix = cell_ix_of(tile, nth_in_apron(n));
        var value = UNREACHED;
        var node = 0u;
        if cell_ix != OFF_GRID {
            value = ~atomicLoad(&fields[field_start(field_ix) + plane_base + cell_ix]);
            node = node_bits(cell_ix);
            if with_flows {
                let flows = atomicLoad(&fields[flow_word_ix(field_ix, cell_ix)]);
                node |= ((flows >> flow_shift(cell_ix)) & 15u) << 16u;
            }
        }
        let place = place_of(nth_in_apron(n));
        atomicStore(&values[place], value);
        nodes[place] = node;
    }
}

fn weight_at(place: u32) -> u32 {
    return (nodes[place] >> 8u) & 0xffu;
}

fn flow_at(place: u32) -> u32 {
    return nodes[place] >> 16u;
}

// The cost of going on from the cell at `place`, for a unit that steps into it.
fn cost_through(place: u32, step_cost: u32) -> u32 {
    return saturating_add(atomicLoad(&values[place]), saturating_scale(step_cost, weight_at(place)));
}

// The flow of the first move in tie order that bears out the cell's cost, if any does.
fn supporting_flow(place: u32) -> u32 {
    let cost = atomicLoad(&values[place]);
    if cost == UNREACHED {
        return FLOW_UNREACHED;
    }
    for (var rank = 0u; rank < 8u; rank++) {
        let direction = direction_of_rank(rank);
        let next = place_toward(place, direction);
        let step_cost = select(params.straight_cost, params.diagonal_cost, is_diagonal(direction));
        if has_direction(nodes[next], opposite(direction)) && cost_through(next, step_cost) <= cost {
            return FLOW_FIRST_MOVE + direction;
        }
    }
    return FLOW_UNREACHED;
}
