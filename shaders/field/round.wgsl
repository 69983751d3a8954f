// One round: each waking tile is brought to a fixed point under a rule, in workgroup memory.
//
// The rule is another file. It gives `NEEDS_FLOWS`, `plane_base`, `begin_tile`, `update` and
// `write_back`.

// A tile that has not settled by then wakes itself, so that no dispatch runs long.
const MAX_PASSES = 8u;
const NO_TILE = 0xffffffffu;
// Of the nine tiles in and around a tile, in reading order, the tile itself.
const CENTRE = 4u;

var<workgroup> n_listed: u32;
var<workgroup> chosen_tile: u32;
var<workgroup> has_changed: atomic<u32>;
var<workgroup> goes_on: u32;
// The least cost that each of the nine tiles must hear of.
var<workgroup> news: array<atomic<u32>, 9>;

// Which of the nine tiles a cell of the apron lies in.
fn tile_around(in_apron: vec2u) -> u32 {
    let side = (in_apron + vec2u(TILE_SIDE - 1u)) / TILE_SIDE;
    return 3u * side.y + side.x;
}

// Stores a changed cell of the tile itself, and tells every tile that can see it.
fn publish(word_ix: u32, in_apron: vec2u, value: u32) {
    if tile_around(in_apron) == CENTRE && atomicExchange(&fields[word_ix], ~value) != ~value {
        for (var corner = 1u; corner < 8u; corner += 2u) {
            let offset = offset_of(corner);
            for (var axes = 1u; axes < 4u; axes++) {
                let other = tile_around(in_apron + offset * vec2u(axes & 1u, axes >> 1u));
                if other != CENTRE {
                    atomicStore(&news[other], 0u);
                }
            }
        }
    }
}

// Each quarter of the lanes crosses the tile in one of the four straight directions, side by side.
// Where lanes run in step, news crosses a tile in a pass. Elsewhere it just takes more passes.
fn sweep(lane: u32) {
    let heading = 2u * (lane / TILE_SIDE);
    let abreast = lane % TILE_SIDE + 1u;
    let edge = select(TILE_SIDE, 1u, heading < 4u);
    var place = place_of(select(vec2u(abreast, edge), vec2u(edge, abreast), heading % 4u == 0u));
    var changed = false;
    for (var n = 0u; n < TILE_SIDE; n++) {
        changed = update(place, heading) || changed;
        place = place_toward(place, heading);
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

fn visit(tile: u32, next_parity: u32, lane: u32) {
    let field_ix = tile / n_tiles();
    begin_tile(field_ix);
    load_apron(tile, plane_base(), NEEDS_FLOWS, lane);
    if lane < 9u {
        atomicStore(&news[lane], UNREACHED);
    }
    workgroupBarrier();
    if !settle(lane) {
        atomicStore(&news[CENTRE], 0u);
    }
    for (var n = lane; n < APRON_SIDE * APRON_SIDE; n += LANES) {
        let cell_ix = cell_ix_of(tile, nth_in_apron(n));
        if cell_ix != OFF_GRID {
            let value = atomicLoad(&values[place_of(nth_in_apron(n))]);
            write_back(field_start(field_ix) + plane_base() + cell_ix, nth_in_apron(n), value);
        }
    }
    // The news is complete.
    workgroupBarrier();
    let position = tile_position(tile) + vec2u(lane % 3u, lane / 3u) - vec2u(1u);
    if lane < 9u && all(position < vec2u(params.tiles_across, params.tiles_down)) {
        let other = field_ix * n_tiles() + position.y * params.tiles_across + position.x;
        atomicStore(&agenda.tiles[other].is_dirty, 1u);
        if atomicLoad(&news[lane]) != UNREACHED {
            wake(other, next_parity, atomicLoad(&news[lane]));
        }
    }
}

// Takes a tile off the list. One whose news is still far too dear waits for a later round,
// because cheaper news would only undo the work.
fn choose(list_ix: u32, parity: u32) -> u32 {
    let tile = agenda.tiles[list_ix].listed[parity];
    let cost = ~atomicExchange(&agenda.tiles[tile].least_cost[parity], 0u);
    if cost <= saturating_add(~atomicLoad(&agenda.least_cost[parity]), params.band) {
        return tile;
    }
    wake(tile, 1u - parity, cost);
    return NO_TILE;
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) n_groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let parity = atomicLoad(&agenda.round) % 2u;
    if lane == 0u {
        n_listed = atomicLoad(&agenda.n_awake[parity]);
    }
    let list_length = workgroupUniformLoad(&n_listed);
    for (var list_ix = group.x; list_ix < list_length; list_ix += n_groups.x) {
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
    if lane == 0u && atomicAdd(&agenda.n_groups_done, 1u) == n_groups.x - 1u {
        atomicStore(&agenda.n_groups_done, 0u);
        atomicStore(&agenda.n_awake[parity], 0u);
        atomicStore(&agenda.least_cost[parity], 0u);
        atomicAdd(&agenda.round, 1u);
    }
}
