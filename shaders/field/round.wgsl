// One round: each waking tile is brought to a fixed point under a rule, in workgroup memory.
//
// The rule is another file. It gives `NEEDS_FLOWS`, `plane_base`, `begin_tile`, `update` and
// `write_back`.

// A tile that has not settled by then wakes itself, so that no dispatch runs long.
const MAX_PASSES = 20u;
const NO_TILE = 0xffffffffu;
// Of the nine tiles in and around a tile, in reading order, the tile itself.
const CENTRE = 4u;

var<workgroup> n_listed: u32;
var<workgroup> chosen_tile: u32;
var<workgroup> chosen_cost: u32;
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
    atomicStore(&fields[word_ix], ~value);
    let outward = select(vec2u(in_apron == vec2u(TILE_SIDE)), vec2u(0xffffffffu), in_apron == vec2u(1u));
    tell(in_apron + outward);
    tell(in_apron + outward * vec2u(1u, 0u));
    tell(in_apron + outward * vec2u(0u, 1u));
}

fn tell(in_apron: vec2u) {
    if tile_around(in_apron) != CENTRE {
        atomicStore(&news[tile_around(in_apron)], 0u);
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
    let stride = place_toward(0u, heading);
    for (var n = 0u; n < TILE_SIDE; n += 4u) {
        changed |= update(place, heading) | update(place + stride, heading)
            | update(place + 2u * stride, heading) | update(place + 3u * stride, heading);
        place += 4u * stride;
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

fn store(site: Site, spot: Spot, around: u32, loaded: u32) {
    let value = atomicLoad(&values[place_of(spot.in_apron)]);
    if value != loaded && spot.cell_ix != OFF_GRID {
        write_back(value_ix(site, spot), around, spot.in_apron, value);
    }
}

fn store_four(site: Site, lane: u32, first: u32, loaded: vec4u) {
    store(site, inner_spot(site, lane, first), CENTRE, loaded.x);
    store(site, inner_spot(site, lane, first + 1u), CENTRE, loaded.y);
    store(site, inner_spot(site, lane, first + 2u), CENTRE, loaded.z);
    store(site, inner_spot(site, lane, first + 3u), CENTRE, loaded.w);
}

fn visit(tile: u32, next_parity: u32, lane: u32) {
    let site = site_of(tile);
    begin_tile(site.field_ix);
    let loaded = load_apron(site, lane);
    if lane < 9u {
        atomicStore(&news[lane], UNREACHED);
    }
    workgroupBarrier();
    if !settle(lane) {
        atomicStore(&news[CENTRE], chosen_cost);
    }

    store_four(site, lane, 0u, loaded.upper);
    store_four(site, lane, 4u, loaded.lower);
    let side = side_spot(site, lane);
    let corner = corner_spot(site, lane);
    store(site, side, tile_around(side.in_apron), loaded.side);
    store(site, corner, tile_around(corner.in_apron), loaded.corner);
    // The news is complete.
    workgroupBarrier();

    let position = site.position + vec2u(lane % 3u, lane / 3u) - vec2u(1u);
    if lane < 9u && all(position < vec2u(params.tiles_across, params.tiles_down)) {
        let other = site.field_ix * n_tiles() + position.y * params.tiles_across + position.x;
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
        chosen_cost = cost;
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
