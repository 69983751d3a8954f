// Jump point search from the goal back to the start, one workgroup a trip.
//
// Two kinds of item are open. An *arrival* is the end of a straight jump, and takes a lane. A *ray*
// is a diagonal, whose next few cells take a lane each and jump along both axes.
//
// Diagonals come first from the goal, so straight moves come first from the start, and the tie
// rule's path is among those searched. Each arrival names its *route*, the way back that it offers:
// the direction, how far, and then which turn. Routes are numbered in the tie rule's order.

struct Params {
    width: u32,
    height: u32,
    tiles_across: u32,
    // On ground of weight 1. Costs are multiplied by `weight` at the very end.
    straight_cost: u32,
    diagonal_cost: u32,
    weight: u32,
    per_long: u32,
    per_short: u32,
    band: u32,
    // A slot's scratch memory has a table of `2^(32 - hash_shift)` entries, and then the deques.
    scratch_words: u32,
    hash_shift: u32,
    far_capacity: u32,
    tally: u32,
}

struct Progress {
    phase: u32,
    trip: Trip,
    band: Band,
    n_cleared: u32,
    // The trace has come to `here` along `heading`, and looks for a jump point along `diagonal`.
    here: u32,
    heading: u32,
    diagonal: u32,
    to_go: u32,
    n_points: u32,
}

@group(0) @binding(5) var<uniform> params: Params;
@group(0) @binding(6) var<storage, read> table: array<vec2u>;

const PHASE_SEARCHING = 1u;
const PHASE_TRACING = 2u;
const PHASE_TRACED = 3u;

const STEP_CLEAR = FIRST_OWN_STEP;
const STEP_SEED = FIRST_OWN_STEP + 1u;
const STEP_FENCE = FIRST_OWN_STEP + 2u;
const STEP_TRACE = FIRST_OWN_STEP + 3u;
const STEP_EMIT = FIRST_OWN_STEP + 4u;

const WORDS_PER_CLEAR = 256u * LANES;
const RAY_LANES = 4u;
const_assert RAY_LANES <= MAX_REACH;

const N_RINGS = 2u;
const ARRIVALS = 0u;
const RAYS = 1u;
// Coordinates have 14 bits, which leaves room to mark a ray.
const IS_RAY = 0x80000000u;

// A route is the rank of its direction, then its length, then 0 or the rank of the diagonal that it
// turns onto. If it turns to a better direction, shorter is better. If not, longer is.
const RANK_SHIFT = 15u;
const LENGTH_SHIFT = 3u;
const GOES_ON = 0xfffu;
const_assert ROUTE_BITS == RANK_SHIFT + 3u;
const ROUTE_MASK = (1u << ROUTE_BITS) - 1u;

fn is_built() -> bool {
    return table[0].x == params.tally;
}

fn far_base() -> u32 {
    return table_base() + (ENTRY_WORDS << (32u - params.hash_shift));
}

fn ring_of(item: Item) -> u32 {
    return item.what >> 31u;
}

fn packed(item: Item) -> vec2u {
    return vec2u(item.what & ~IS_RAY, ((item.estimate - state.band.floor) << ROUTE_BITS) | item.detail);
}

// The octile distance to the start.
fn heuristic(cell: u32) -> u32 {
    let gap = vec2u(abs(vec2i(unpack_cell(cell)) - vec2i(unpack_cell(state.trip.start))));
    return params.per_long * max(gap.x, gap.y) + params.per_short * min(gap.x, gap.y);
}

fn cost_of(cell: u32, floor: u32, claim: u32) -> u32 {
    return floor + (claim >> ROUTE_BITS) - heuristic(cell);
}

fn leap(cell: u32, direction: u32, n_steps: u32) -> u32 {
    return cell + n_steps * neighbour(0u, direction);
}

// The cost of `n_steps` straight steps, and of as many diagonal ones.
fn step_costs(n_steps: u32) -> vec2u {
    return saturating_scale_both(vec2u(params.straight_cost, params.diagonal_cost), n_steps);
}

fn push_arrival(cell: u32, cost: u32, route: u32) {
    if cell == state.trip.start {
        atomicMin(&tallies.bound, cost);
    }
    push(Item(cell, route, saturating_add(cost, heuristic(cell))));
}

// Jumps from `cell`, where the way back goes on with the direction of rank `next_rank`.
fn jump(cell: u32, cost: u32, jumps: vec2u, heading: u32, next_rank: u32) {
    let half = half_of(jumps, heading);
    let gap = abs(vec2i(unpack_cell(cell)) - vec2i(unpack_cell(state.trip.start)));
    let to_start = u32(gap.x + gap.y);
    let meets_start = to_start <= (half & LENGTH_BITS) && leap(cell, heading, to_start) == state.trip.start;
    if meets_start || (half & ENDS_AT_JUMP_POINT) != 0u {
        let length = select(half & LENGTH_BITS, to_start, meets_start);
        let rank = rank_of(opposite(heading));
        let order = select(GOES_ON - length, length, next_rank < rank);
        let route = (rank << RANK_SHIFT) | (order << LENGTH_SHIFT) | select(0u, next_rank, next_rank >= 4u);
        push_arrival(leap(cell, heading, length), saturating_add(cost, step_costs(length).x), route);
    }
}

fn push_ray(cell: u32, estimate: u32, jumps: vec2u, diagonal: u32) {
    if reach_of(jumps, diagonal) > 0u {
        push(Item(cell | IS_RAY, diagonal, estimate));
    }
}

// Looks at the cell `n_steps` along a ray. The last lane of the ray passes the rest on.
fn scan(ray: vec2u, n_steps: u32) {
    let diagonal = ray.y & 7u;
    let cell = leap(ray.x, diagonal, n_steps);
    let jumps = table[min(jumps_ix(cell), arrayLength(&table) - 1u)];
    if n_steps > reach_of(table[jumps_ix(ray.x)], diagonal) {
        return;
    }
    let cost = saturating_add(cost_of(ray.x, state.band.floor, ray.y), step_costs(n_steps).y);
    let rank = rank_of(opposite(diagonal));
    if cell == state.trip.start {
        push_arrival(cell, cost, rank << RANK_SHIFT);
        return;
    }
    jump(cell, cost, jumps, turned(diagonal, 1u), rank);
    jump(cell, cost, jumps, turned(diagonal, 7u), rank);
    if n_steps == RAY_LANES {
        push_ray(cell, saturating_add(cost, heuristic(cell)), jumps, diagonal);
    }
}

// Goes on from an arrival, if it is the cheapest yet, or as cheap and from a better direction.
fn arrive(cell: u32, claim: u32) {
    let jumps = table[jumps_ix(cell)];
    if claim >> RANK_SHIFT >= stake(cell, claim) >> RANK_SHIFT || cell == state.trip.start {
        return;
    }
    let rank = (claim >> RANK_SHIFT) & 7u;
    let heading = opposite(direction_of_rank(rank));
    let cost = cost_of(cell, state.band.floor, claim);
    jump(cell, cost, jumps, heading, rank);
    for (var side = 1u; side < 8u; side += 6u) {
        let aside = turned(heading, 2u * side);
        let is_forced = (half_of(jumps, aside) & LENGTH_BITS) != 0u && reach_of(jumps, turned(heading, 3u * side)) == 0u;
        if is_forced {
            jump(cell, cost, jumps, aside, rank);
            push_ray(cell, state.band.floor + (claim >> ROUTE_BITS), jumps, turned(heading, side));
        }
    }
}

fn expand(lane: u32) {
    let arrival_turn = turn_of(ARRIVALS, lane, LANES);
    let ray_turn = turn_of(RAYS, lane / RAY_LANES, LANES / RAY_LANES);
    let arrival = taken(ARRIVALS, arrival_turn);
    let ray = taken(RAYS, ray_turn);
    // The items have been read, so their places can be filled again.
    workgroupBarrier();
    if ray_turn < state.band.n_taken[RAYS] {
        scan(ray, (lane + state.band.heads[RAYS] / LANES) % RAY_LANES + 1u);
    }
    if arrival_turn < state.band.n_taken[ARRIVALS] {
        arrive(arrival.x, arrival.y);
    }
}

fn seed(lane: u32) {
    let goal = state.trip.goal;
    let jumps = table[jumps_ix(goal)];
    deque = Deque();
    if lane == 8u {
        _ = stake(goal, 0u);
    } else if lane < 8u && is_diagonal(lane) {
        push_ray(goal, state.band.floor, jumps, lane);
    } else if lane < 8u {
        jump(goal, 0u, jumps, lane, 0u);
    }
}

fn plan_step() -> u32 {
    if state.phase == PHASE_IDLE {
        if !take_trip() {
            return STEP_PAUSE;
        }
        state.phase = PHASE_SEARCHING;
        open_list(heuristic(state.trip.goal), state.trip.bound / params.weight);
    }
    if state.phase != PHASE_SEARCHING {
        return plan_trace();
    }
    let table_words = far_base() - table_base();
    if state.n_cleared < table_words + WORDS_PER_CLEAR {
        work_done += 4u;
        state.n_cleared += WORDS_PER_CLEAR;
        return select(STEP_SEED, STEP_CLEAR, state.n_cleared < table_words + WORDS_PER_CLEAR);
    }
    let step = plan_search(vec2u(LANES, LANES / RAY_LANES));
    if step == STEP_PAUSE {
        return begin_trace();
    }
    return step;
}

fn run_step(step: u32, lane: u32) {
    if step == STEP_EXPAND {
        expand(lane);
        return;
    }
    // The floors of the last band, the cleared table or the points must be in place.
    if step == STEP_SIFT_ALL || step == STEP_SEED || step == STEP_FENCE || step == STEP_EMIT {
        storageBarrier();
    }
    switch step {
        case STEP_SIFT, STEP_SIFT_ALL: { sift(step == STEP_SIFT_ALL); }
        case STEP_SEED: { seed(lane); }
        case STEP_TRACE: { look_ahead(lane); }
        case STEP_EMIT: { emit(lane); }
        case STEP_CLEAR: {
            let end = min(table_base() + state.n_cleared, far_base());
            for (var ix = table_base() + state.n_cleared - WORDS_PER_CLEAR + lane; ix < end; ix += LANES) {
                atomicStore(&scratch[ix], 0u);
            }
        }
        default: {}
    }
}
