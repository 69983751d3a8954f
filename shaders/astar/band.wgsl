// How far above the least open estimate the threshold lies.
//
// A wide band keeps the lanes busy, but within it cells are expanded out of order, and some then
// have to be expanded again. Each search adapts its own band to the ground that it meets.

// The band narrows if one lane in this many reworks a cell.
const REWORK_SHARE = 12u;
// Otherwise it widens if a lane is idle for every so many that are busy.
const IDLE_SHARE = 3u;

var<workgroup> n_reworked: atomic<u32>;

fn note_moves(n_moves: u32) {
    state.band.n_moves += n_moves;
    state.band.n_idle_lanes += LANES - n_moves;
}

// Counts a cheaper way to a cell that was due already.
fn note_rework() {
    atomicAdd(&n_reworked, 1u);
}

// The width of the next band, as a cost.
fn next_band() -> u32 {
    let last = state.band;
    var n_steps = last.n_steps;
    if REWORK_SHARE * atomicExchange(&n_reworked, 0u) > last.n_moves + last.n_idle_lanes {
        n_steps -= n_steps / 4u;
    } else if IDLE_SHARE * last.n_idle_lanes > last.n_moves && last.n_moves > LANES {
        n_steps += (n_steps + 3u) / 4u;
    }
    state.band = Band(clamp(n_steps, params.least_band, params.greatest_band), 0u, 0u, 0u);
    return saturating_scale(params.band_unit, state.band.n_steps);
}
