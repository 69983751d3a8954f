// Delta: how far above the least open estimate the threshold lies. The entries below the threshold
// are the current bucket.
//
// A large delta keeps the lanes busy, but the cells of a bucket are expanded out of order, and some
// then have to be expanded again. Each search adapts its own delta to the terrain that it meets.
//
// On weights, landmarks put very many cells within a step of the least estimate, so there the danger is a bucket
// that reaches too far. Delta is then finer, and aims at about as many moves as a split has entries.

import package::common::move_cost::WIDE;
import package::common::saturating::saturating_scale_both;
import super::bindings::{Bucket, STAGE_JOINING, params};
import super::far_list::far_length;
import super::grid_moves::WEIGHTED;
import super::search::{HAS_LANDMARKS, state};
import super::variant::LANES;

// Delta shrinks if one lane in this many expands a cell again.
const REWORK_SHARE = 12u;
// Otherwise it grows if a lane is idle for every so many that are busy. A bucket of few moves shows
// a narrow front, except that among wide weights it may be far narrower than a step.
const IDLE_SHARE = 3u;
const IS_FINE = HAS_LANDMARKS && WEIGHTED;
const LEAST_MOVES = 256u;

var<workgroup> n_reworked: atomic<u32>;

fn width_of(n_units: u32) -> u32 {
    return saturating_scale_both(vec2u(params.delta_unit), n_units).x;
}

fn wanted_moves() -> u32 {
    return max(far_length(), LEAST_MOVES);
}

fn note_moves(n_moves: u32) {
    state.bucket.n_moves += n_moves;
    state.bucket.n_idle_lanes += LANES - n_moves;
    let half = state.bucket.n_units / 2u;
    if IS_FINE && state.stage != STAGE_JOINING && half >= params.least_delta && state.bucket.n_moves > 2u * wanted_moves() {
        state.threshold -= min(state.threshold, width_of(half));
        state.bucket = Bucket(half, wanted_moves(), 0u, 0u);
    }
}

// Counts a cheaper way to a cell that was due already.
fn note_rework() {
    if !IS_FINE {
        atomicAdd(&n_reworked, 1u);
    }
}

// The width of the next bucket, as a cost.
fn next_delta() -> u32 {
    let last = state.bucket;
    var n_units = last.n_units;
    if IS_FINE {
        n_units += select(0u, (n_units + 1u) / 2u, last.n_moves < wanted_moves());
    } else if REWORK_SHARE * atomicExchange(&n_reworked, 0u) > last.n_moves + last.n_idle_lanes {
        n_units -= n_units / 4u;
    } else if IDLE_SHARE * last.n_idle_lanes > last.n_moves && (last.n_moves > LANES || WIDE) {
        n_units += (n_units + 3u) / 4u;
    }
    state.bucket = Bucket(clamp(n_units, params.least_delta, params.greatest_delta), 0u, 0u, 0u);
    return width_of(state.bucket.n_units);
}
