// Delta: how far above the least open estimate the threshold lies. The entries below the threshold
// are the current bucket.
//
// A large delta keeps the lanes busy, but the cells of a bucket are expanded out of order, and some
// then have to be expanded again. Each search adapts its own delta to the terrain that it meets.

import package::common::move_cost::WIDE;
import package::common::saturating::saturating_scale_both;
import super::bindings::{Bucket, params};
import super::search::state;
import super::variant::LANES;

// Delta shrinks if one lane in this many expands a cell again.
const REWORK_SHARE = 12u;
// Otherwise it grows if a lane is idle for every so many that are busy. A bucket of few moves shows
// a narrow front, except that among wide weights it may be far narrower than a step.
const IDLE_SHARE = 3u;

var<workgroup> n_reworked: atomic<u32>;

fn note_moves(n_moves: u32) {
    state.bucket.n_moves += n_moves;
    state.bucket.n_idle_lanes += LANES - n_moves;
}

// Counts a cheaper way to a cell that was due already.
fn note_rework() {
    atomicAdd(&n_reworked, 1u);
}

// The width of the next bucket, as a cost.
fn next_delta() -> u32 {
    let last = state.bucket;
    var n_steps = last.n_steps;
    if REWORK_SHARE * atomicExchange(&n_reworked, 0u) > last.n_moves + last.n_idle_lanes {
        n_steps -= n_steps / 4u;
    } else if IDLE_SHARE * last.n_idle_lanes > last.n_moves && (last.n_moves > LANES || WIDE) {
        n_steps += (n_steps + 3u) / 4u;
    }
    state.bucket = Bucket(clamp(n_steps, params.least_delta, params.greatest_delta), 0u, 0u, 0u);
    return saturating_scale_both(vec2u(params.delta_unit), state.bucket.n_steps).x;
}
