// The lower bounds of one search, from the few tables of landmark costs that suit it best.
// `landmarks/potential.rs` in the model does the same on the CPU, and explains them.

import package::common::distance::cost_between;
import package::common::grid::tiled_index;
import package::common::saturating::saturating_add;
import super::bindings::{landmarks, params};
import super::grid_moves::{IS_HEX, WEIGHTED};
import super::search::{HAS_LANDMARKS, state};

struct ActiveLandmarks {
    // Where each table begins, and the bits to flip so that its costs rise from the start to the goal.
    bases: vec4u,
    flips: vec4u,
    at_start: vec4i,
    at_goal: vec4i,
    // The bound between the ends, before rounding is allowed for.
    whole: u32,
}

var<workgroup> active_landmarks: ActiveLandmarks;

fn table_bases(bound_ixs: vec4u) -> vec4u {
    return bound_ixs % params.n_tables * params.table_words;
}

fn table_flips(bound_ixs: vec4u) -> vec4u {
    return select(vec4u(), vec4u(0xffffu), bound_ixs < vec4u(params.n_landmarks));
}

fn costs_in(bases: vec4u, flips: vec4u, cell: u32) -> vec4i {
    let cell_ix = tiled_index(cell, params.tiles_across);
    let ixs = bases + cell_ix / 2u;
    let words = vec4u(landmarks[ixs.x], landmarks[ixs.y], landmarks[ixs.z], landmarks[ixs.w]);
    return vec4i(((words >> vec4u(16u * (cell_ix % 2u))) & vec4u(0xffffu)) ^ flips);
}

fn landmark_costs(cell: u32) -> vec4i {
    return costs_in(active_landmarks.bases, active_landmarks.flips, cell);
}

// `best` is in falling order, and stays so.
fn with_candidate(best: vec4u, key: u32) -> vec4u {
    return max(best, min(vec4u(0xffffffffu, best.xyz), vec4u(key)));
}

// The four bounds that are greatest between the ends, a byte each.
fn choose_landmarks(start: u32, goal: u32) -> u32 {
    var best = vec4u();
    for (var first = 0u; first < params.n_bounds; first += 4u) {
        let ixs = first + vec4u(0u, 1u, 2u, 3u);
        let rises = costs_in(table_bases(ixs), table_flips(ixs), goal) - costs_in(table_bases(ixs), table_flips(ixs), start);
        let keys = (vec4u(rises + 0x10000) << vec4u(8u)) | ixs;
        best = with_candidate(with_candidate(with_candidate(with_candidate(best, keys.x), keys.y), keys.z), keys.w);
    }
    return dot(best & vec4u(0xffu), vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u));
}

// Call this when `state` is that of another search.
fn load_landmarks() {
    if HAS_LANDMARKS {
        let ixs = (vec4u(state.landmarks) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
        active_landmarks.bases = table_bases(ixs);
        active_landmarks.flips = table_flips(ixs);
        active_landmarks.at_start = landmark_costs(state.search.start);
        active_landmarks.at_goal = landmark_costs(state.goal);
        active_landmarks.whole = bound_before(state.goal, active_landmarks.at_goal);
    }
}

fn open_distance(a: u32, b: u32) -> u32 {
    return cost_between(params.distance, IS_HEX, a, b);
}

fn greatest(rises: vec4i) -> u32 {
    return u32(max(max(max(rises.x, rises.y), max(rises.z, rises.w)), 0)) << params.landmark_shift;
}

fn bound_before(cell: u32, costs: vec4i) -> u32 {
    return max(open_distance(state.search.start, cell), greatest(costs - active_landmarks.at_start));
}

// No more than the cost from the start to `cell`.
fn bound_from_start(cell: u32) -> u32 {
    // A blocked start has no landmark costs.
    if !HAS_LANDMARKS || state.search.escapes != 0u {
        return open_distance(state.search.start, cell);
    }
    // Rounding can add up to one unit to a difference.
    let unit = 1u << params.landmark_shift;
    // Where each path costs the same both ways, a cost that falls is a bound too.
    let rises = landmark_costs(cell) - active_landmarks.at_start;
    let by_landmarks = greatest(select(rises, abs(rises), !WEIGHTED && params.n_bounds > params.n_tables));
    return max(open_distance(state.search.start, cell), max(by_landmarks, unit) - unit);
}

// For a search from both ends: the estimate of a cell that has `cost`.
fn average_estimate(cell: u32, cost: u32, is_forward: bool) -> u32 {
    let costs = landmark_costs(cell);
    let after = max(open_distance(cell, state.goal), greatest(active_landmarks.at_goal - costs));
    let both = vec2u(bound_before(cell, costs), after) / 2u;
    let halves = select(both, both.yx, is_forward);
    // Each of the three halves may be half a unit off.
    let less = halves.y + (3u << params.landmark_shift) / 2u + 2u;
    return max(saturating_add(cost, halves.x + active_landmarks.whole / 2u), less) - less;
}

// Once the least estimate is above this, one search or the other has expanded each cell of each
// path that costs at most `bound`.
fn meeting_estimate(bound: u32) -> u32 {
    return saturating_add(bound / 2u + active_landmarks.whole / 2u, (1u << params.landmark_shift) / 2u + 2u);
}
