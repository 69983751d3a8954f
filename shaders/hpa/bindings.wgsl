// What the kernels that search the abstract graph share. They run in `slots/runner.wgsl`.

import kernel::LANES;
import package::common::distance::Distance;
import package::common::model_types::Query;
import package::slots::runner::{slot_ix, slots, take_query};
import super::graph::{Grid, N_BUILT_WORD};

// The most hops that are refined together.
const MAX_LEGS = 96u;

struct Params {
    grid: Grid,
    distance: Distance,
    // How far above the least open estimate a cluster may be and still be due.
    delta: u32,
    // The length of a row of `rows`: the cost from each node to somewhere.
    row_words: u32,
    // A slot has this many words for costs, and for each of its two open lists. If the costs are
    // hashed, `hash_shift` takes a hash to an entry. Otherwise it is 0.
    cost_words: u32,
    list_words: u32,
    hash_shift: u32,
    // Those of `Tables` in the model, if `rows` are those of landmarks. Otherwise 0.
    n_landmarks: u32,
    n_tables: u32,
    n_bounds: u32,
    // Where `graph` has the row of each node whose routes are stored.
    row_of: u32,
    // The count that the graph must hold if its build was complete.
    n_built: u32,
    // Hops are refined until they span this many steps.
    refined_steps: u32,
    hops_per_record: u32,
    // For an application's answers, and otherwise 0: the words of each, the points after which a path
    // is cut short, and how near ends must be to get the exact path.
    answer_words: u32,
    most_points: u32,
    short_steps: u32,
}

const PHASE_CLEARING = 1u;
const PHASE_SEARCHING = 2u;
const PHASE_FOLLOWING = 3u;

struct Progress {
    phase: u32,
    query: Query,
    n_cleared: u32,
    is_outgrown: u32,
    // Which of the two open lists is being filled, its length, and its least estimate.
    parity: u32,
    n_open: u32,
    least_open: u32,
    // The end of the hops so far, the cluster that the last went through, and what is left to pay.
    // During the search, that is its bound.
    here: u32,
    via: u32,
    to_go: u32,
    n_steps: u32,
    // The legs that wait to be written, and the heading at the end of those that have been.
    n_legs: u32,
    heading: u32,
}

// A hop that is to be refined: where its walk begins, and the field that it follows.
struct Leg {
    origin: u32,
    field_ix: u32,
}

struct Slot {
    progress: Progress,
    legs: array<Leg, MAX_LEGS>,
}

@group(0) @binding(5) var<uniform> params: Params;
@group(0) @binding(6) var<storage, read> layer: array<u32>;
@group(0) @binding(7) var<storage, read> graph: array<u32>;
// Those of all ports, or those of each slot's legs.
@group(0) @binding(8) var<storage, read_write> fields: array<u32>;
// The table of stored routes, or that of landmarks.
@group(0) @binding(9) var<storage, read_write> rows: array<atomic<u32>>;

const STEP_CONNECT = 1u;
const STEP_CLEAR = 2u;
const STEP_SEED = 3u;
const STEP_RELAX = 4u;
const STEP_PATH_COST = 5u;
const STEP_HOP = 6u;
const STEP_EXIT = 7u;
const STEP_EMIT = 8u;
const STEP_SKIP = 9u;

const NO_CLUSTER = 0xffffffffu;
const NO_HEADING = 8u;

var<workgroup> state: Progress;
var<workgroup> legs: array<Leg, MAX_LEGS>;

fn graph_word(ix: u32) -> u32 {
    return graph[ix];
}

fn is_built() -> bool {
    return graph[N_BUILT_WORD] == params.n_built;
}

fn begin_query(phase: u32) -> bool {
    if !take_query() {
        return false;
    }
    state.phase = phase;
    state.here = state.query.start;
    state.via = NO_CLUSTER;
    state.to_go = state.query.bound;
    state.heading = NO_HEADING;
    return true;
}

fn resume(lane: u32) {
    let saved = slots.each[slot_ix].progress;
    if lane == 0u {
        state = saved;
    }
    for (var ix = lane; ix < saved.n_legs; ix += LANES) {
        legs[ix] = slots.each[slot_ix].legs[ix];
    }
}

fn suspend(lane: u32) {
    if lane == 0u {
        slots.each[slot_ix].progress = state;
    }
    for (var ix = lane; ix < state.n_legs; ix += LANES) {
        slots.each[slot_ix].legs[ix] = legs[ix];
    }
}
