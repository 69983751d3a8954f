// Jump point search from the goal back to the start, one workgroup for each query.
//
// This is JPS+, from Harabor and Grastien, "Improving Jump Point Search" (2014). Unlike there,
// diagonal jumps are not stored, but scanned a few cells at a time by neighbouring lanes.
//
// Two kinds of item are open. An *arrival* is the end of a straight jump, and takes a lane. A *ray*
// is a diagonal, whose next few cells take a lane each and jump along both axes.
//
// Diagonals come first from the goal, so straight moves come first from the start, and the tie
// rule's path is among those searched. Each arrival has a back pointer, which says how to go on
// towards the goal: the direction, how far, and then which turn. Back pointers are numbered in the
// tie rule's order.

import model::MAX_REACH;
import package::common::grid::{
    direction_of_rank, has_direction, is_diagonal, neighbour, opposite, rank_of, turned, turned_set,
    unpack_cell,
};
import package::common::model_types::Query;
import package::common::saturating::{UNREACHED, saturating_add, saturating_scale};
import package::slots::open_list::{
    Bucket, Deque, FIRST_OWN_STEP, Item, STEP_EXPAND, STEP_SPLIT, STEP_SPLIT_ALL, counters, deque,
    item_ix_of, plan_search, push, reset_open_list, split, taken,
};
import package::slots::runner::{PHASE_IDLE, STEP_PAUSE, run_slot, scratch, slice, take_query};
import super::jumps::{LENGTH_BITS, half_of, jumps_ix, promising, reach_of};
import super::trace::{begin_trace, emit, plan_trace, trace};
import super::visited::{ENTRY_WORDS, lower_label, table_base};
@publish import package::slots::open_list::{Slot, resume, state, suspend};

const LANES = one_of(32u, 64u, 128u);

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
    least_delta: u32,
    greatest_delta: u32,
    // The cost of more straight steps than this overflows.
    longest_jump: u32,
    // A slot's scratch memory has a table of `2^(32 - hash_shift)` entries, and then the deques.
    scratch_words: u32,
    hash_shift: u32,
    far_capacity: u32,
    // The count that the table must hold if its build was complete.
    n_built: u32,
}

struct Progress {
    phase: u32,
    query: Query,
    bucket: Bucket,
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

// A back pointer is the rank of its direction, then its length, then 0 or the rank of the diagonal
// that it turns onto. If it turns to a better direction, shorter is better. If not, longer is.
const RANK_SHIFT = 15u;
const LENGTH_SHIFT = 3u;
const GOES_ON = 0xfffu;
const POINTER_BITS = RANK_SHIFT + 3u;
const POINTER_MASK = (1u << POINTER_BITS) - 1u;

fn is_built() -> bool {
    return table[0].x == params.n_built;
}

fn far_base() -> u32 {
    return table_base() + (ENTRY_WORDS << (32u - params.hash_shift));
}

fn ring_of(item: Item) -> u32 {
    return item.node >> 31u;
}

fn packed(item: Item) -> vec2u {
    return vec2u(item.node & ~IS_RAY, ((item.estimate - state.bucket.floor) << POINTER_BITS) | item.detail);
}

// The octile distance to the start.
fn heuristic(cell: u32) -> u32 {
    let gap = vec2u(abs(vec2i(unpack_cell(cell)) - vec2i(unpack_cell(state.query.start))));
    return params.per_long * max(gap.x, gap.y) + params.per_short * min(gap.x, gap.y);
}

fn cost_of(cell: u32, floor: u32, label: u32) -> u32 {
    return floor + (label >> POINTER_BITS) - heuristic(cell);
}

fn cell_after(cell: u32, direction: u32, n_steps: u32) -> u32 {
    return cell + n_steps * neighbour(0u, direction);
}

// Rays come first, up to half the lanes, because they lead to most arrivals.
fn share_lanes(lengths: vec2u) -> vec2u {
    let n_rays = min(lengths[RAYS], (LANES - min(lengths[ARRIVALS], LANES / 2u)) / RAY_LANES);
    return vec2u(min(lengths[ARRIVALS], LANES - RAY_LANES * n_rays), n_rays);
}

// The directions in which a search goes on from a cell, and the rank of its way back from there.
struct Successors {
    cell: u32,
    cost: u32,
    jumps: vec2u,
    directions: u32,
    next_rank: u32,
}

// Opens a jump in each straight direction that leads somewhere, and a ray in each diagonal one.
fn push_successors(successors: Successors) {
    var useful = successors.directions & promising(successors.jumps);
    let gap = vec2i(unpack_cell(state.query.start)) - vec2i(unpack_cell(successors.cell));
    let to_start = u32(abs(gap.x + gap.y));
    var meets_start = 0u;
    if any(gap == vec2i()) {
        let heading = select(0u, 2u, gap.x == 0) + select(0u, 4u, gap.x + gap.y < 0);
        meets_start = u32(to_start <= (half_of(successors.jumps, heading) & LENGTH_BITS)) << heading;
        useful |= successors.directions & meets_start;
    }
    for (; useful != 0u; useful &= useful - 1u) {
        let heading = firstTrailingBit(useful);
        let whole = select(half_of(successors.jumps, heading) & LENGTH_BITS, 0u, is_diagonal(heading));
        let length = select(whole, to_start, has_direction(meets_start, heading));
        let cell = cell_after(successors.cell, heading, length);
        let cost = saturating_add(successors.cost, select(length * params.straight_cost, UNREACHED, length > params.longest_jump));
        let detail = select(back_pointer(heading, length, successors.next_rank), heading, is_diagonal(heading));
        open(cell, cost, heading % 2u * IS_RAY, detail);
    }
}

fn back_pointer(heading: u32, length: u32, next_rank: u32) -> u32 {
    let rank = rank_of(opposite(heading));
    let order = select(GOES_ON - length, length, next_rank < rank);
    return (rank << RANK_SHIFT) | (order << LENGTH_SHIFT) | select(0u, next_rank, next_rank >= 4u);
}

fn open(cell: u32, cost: u32, kind: u32, detail: u32) {
    if cell == state.query.start {
        atomicMin(&counters.bound, cost);
    }
    push(Item(cell | kind, detail, saturating_add(cost, heuristic(cell))));
}

// Takes an arrival, or else the cell `n_steps` along a ray.
fn visit(item: vec2u, n_steps: u32) -> Successors {
    let cell = cell_after(item.x, item.y & 7u, n_steps);
    let jumps = table[min(jumps_ix(cell), arrayLength(&table) - 1u)];
    let cost = saturating_add(cost_of(item.x, state.bucket.floor, item.y), saturating_scale(params.diagonal_cost, n_steps));
    if n_steps == 0u {
        let rank = (item.y >> RANK_SHIFT) & 7u;
        // Only the cheapest arrival yet goes on, or one as cheap and from a better direction.
        let is_improvement = (lower_label(cell, item.y) >> RANK_SHIFT) > (item.y >> RANK_SHIFT) && cell != state.query.start;
        return Successors(cell, cost, jumps, select(0u, onward(jumps, opposite(direction_of_rank(rank))), is_improvement), rank);
    }
    let diagonal = item.y & 7u;
    let rank = rank_of(opposite(diagonal));
    if n_steps > reach_of(table[jumps_ix(item.x)], diagonal) {
        return Successors();
    }
    if cell == state.query.start {
        open(cell, cost, 0u, rank << RANK_SHIFT);
        return Successors();
    }
    // Along both axes, and from the last cell further along the ray.
    return Successors(cell, cost, jumps, turned_set(0x82u | u32(n_steps == RAY_LANES), diagonal), rank);
}

// Straight on, and round each corner that has just been passed.
fn onward(jumps: vec2u, heading: u32) -> u32 {
    return turned_set(1u | (0x06u * is_forced(jumps, heading, 1u)) | (0xc0u * is_forced(jumps, heading, 7u)), heading);
}

fn is_forced(jumps: vec2u, heading: u32, side: u32) -> u32 {
    let is_open = (half_of(jumps, turned(heading, 2u * side)) & LENGTH_BITS) != 0u;
    return u32(is_open & (reach_of(jumps, turned(heading, 3u * side)) == 0u));
}

fn expand(lane: u32) {
    let item_ix = item_ix_of(lane);
    let n_ray_lanes = RAY_LANES * state.bucket.n_taken[RAYS];
    let is_ray = item_ix < n_ray_lanes;
    let item = taken(u32(is_ray), select(item_ix - n_ray_lanes, item_ix / RAY_LANES, is_ray));
    // The items have been read, so their places can be filled again.
    workgroupBarrier();
    if item_ix < n_ray_lanes + state.bucket.n_taken[ARRIVALS] {
        push_successors(visit(item, select(0u, item_ix % RAY_LANES + 1u, is_ray)));
    }
}

fn seed(lane: u32) {
    let goal = state.query.goal;
    deque = Deque();
    if lane < 8u {
        push_successors(Successors(goal, 0u, table[jumps_ix(goal)], 1u << lane, 0u));
    } else if lane == 8u {
        _ = lower_label(goal, 0u);
    }
}

fn plan_step() -> u32 {
    if state.phase == PHASE_IDLE {
        if !take_query() {
            return STEP_PAUSE;
        }
        state.phase = PHASE_SEARCHING;
        reset_open_list(heuristic(state.query.goal), state.query.bound / params.weight);
    }
    if state.phase != PHASE_SEARCHING {
        return plan_trace();
    }
    let table_words = far_base() - table_base();
    if state.n_cleared < table_words + WORDS_PER_CLEAR {
        slice.work_done += 4u;
        state.n_cleared += WORDS_PER_CLEAR;
        return select(STEP_SEED, STEP_CLEAR, state.n_cleared < table_words + WORDS_PER_CLEAR);
    }
    let step = plan_search();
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
    // The floors of the last bucket, the cleared table or the points must be in place.
    if step == STEP_SPLIT_ALL || step == STEP_SEED || step == STEP_FENCE || step == STEP_EMIT {
        storageBarrier();
    }
    switch step {
        case STEP_SPLIT, STEP_SPLIT_ALL: { split(step == STEP_SPLIT_ALL); }
        case STEP_SEED: { seed(lane); }
        case STEP_TRACE: { trace(lane); }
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

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    run_slot(group.x, lane);
}
