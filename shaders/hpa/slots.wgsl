// Runs trips, one at a time in each workgroup, as a series of short steps.
//
// Lane 0 plans a step, and all lanes run it. A trip can pause between any two steps, and waits in
// the workgroup's slot for the next dispatch. The kernel gives `plan_step` and `run_step`.

struct Params {
    grid: Grid,
    // The heuristic's cost for each cell along the longer and the shorter axis.
    per_long: u32,
    per_short: u32,
    // How far above the least open estimate a cluster may be and still be due.
    band: u32,
    // The length of a row of `rows`: the cost from each node to somewhere.
    row_words: u32,
    // Where `graph` has the row of each node whose routes are stored.
    row_of: u32,
    tally: u32,
    // Hops are refined until they span this many steps.
    refined_steps: u32,
    hops_per_record: u32,
    // `trips` is a ring whose length is a power of two. Tickets below `n_tickets` have a trip.
    trip_mask: u32,
    n_tickets: u32,
    // The output has room for this many records, and after them this many points.
    max_records: u32,
    max_points: u32,
    // In about microseconds.
    work_per_slice: u32,
}

struct Trip {
    start: u32,
    goal: u32,
    bound: u32,
    request_ix: u32,
}

const PHASE_IDLE = 0u;
const PHASE_CLEARING = 1u;
const PHASE_SEARCHING = 2u;
const PHASE_FOLLOWING = 3u;

struct Progress {
    phase: u32,
    trip: Trip,
    n_cleared: u32,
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

struct Slots {
    next_ticket: atomic<u32>,
    each: array<Slot>,
}

// A launch's results: records of `request_ix, cost, first point, n_points | flags`, and the points.
struct Output {
    n_records: atomic<u32>,
    n_points: atomic<u32>,
    // Workgroups that ran to their end. The host knows how many there should be.
    n_signed_off: atomic<u32>,
    n_expansions: atomic<u32>,
    slice_is_over: atomic<u32>,
    words: array<u32>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> layer: array<u32>;
@group(0) @binding(2) var<storage, read> graph: array<u32>;
@group(0) @binding(3) var<storage, read> trips: array<Trip>;
// Those of all ports, or those of each slot's legs.
@group(0) @binding(4) var<storage, read_write> fields: array<u32>;
// The table of stored routes, or a row for each slot.
@group(0) @binding(5) var<storage, read_write> rows: array<atomic<u32>>;
// The open lists of each slot.
@group(0) @binding(6) var<storage, read_write> scratch: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> slots: Slots;
@group(0) @binding(8) var<storage, read_write> output: Output;

const STEP_PAUSE = 0u;
const STEP_CONNECT = 1u;
const STEP_CLEAR = 2u;
const STEP_SEED = 3u;
const STEP_RELAX = 4u;
const STEP_PRICE = 5u;
const STEP_HOP = 6u;
const STEP_EXIT = 7u;
const STEP_EMIT = 8u;

const NO_CLUSTER = 0xffffffffu;
const NO_HEADING = 8u;

var<workgroup> state: Progress;
var<workgroup> legs: array<Leg, MAX_LEGS>;
var<workgroup> planned: u32;
// These begin each dispatch at zero.
var<workgroup> work_done: u32;
var<workgroup> is_output_full: bool;
var<workgroup> n_expansions: u32;

var<private> slot_ix: u32;

fn graph_word(ix: u32) -> u32 {
    return graph[ix];
}

// Starts the next trip, if there is one.
fn take_trip(phase: u32) -> bool {
    let ticket = atomicAdd(&slots.next_ticket, 1u);
    if ticket >= params.n_tickets {
        atomicMin(&slots.next_ticket, params.n_tickets);
        return false;
    }
    let trip = trips[ticket & params.trip_mask];
    state = Progress(phase, trip, 0u, 0u, 0u, UNREACHED, trip.start, NO_CLUSTER, trip.bound, 0u, 0u, NO_HEADING);
    return true;
}

// Returns whether there was room. If not, the trip waits for the next launch.
fn put_record(cost: u32, first_point: u32, length: u32) -> bool {
    let record_ix = atomicAdd(&output.n_records, 1u);
    is_output_full = record_ix >= params.max_records;
    if !is_output_full {
        output.words[4u * record_ix] = state.trip.request_ix;
        output.words[4u * record_ix + 1u] = cost;
        output.words[4u * record_ix + 2u] = first_point;
        output.words[4u * record_ix + 3u] = length;
    }
    return !is_output_full;
}

// More workgroups are dispatched than a device runs at once. The first to use up its work ends
// the slice for all, so a slice takes about as long on a small device as on a large one.
fn is_slice_over() -> bool {
    if work_done >= params.work_per_slice || is_output_full {
        atomicStore(&output.slice_is_over, 1u);
        return true;
    }
    let is_between_trips = state.phase == PHASE_IDLE;
    let is_time_to_look = is_between_trips || (work_done > 0u && state.phase != PHASE_FOLLOWING);
    return is_time_to_look && atomicLoad(&output.slice_is_over) != 0u;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    slot_ix = group.x;
    let saved = slots.each[slot_ix].progress;
    if lane == 0u {
        state = saved;
    }
    for (var ix = lane; ix < saved.n_legs; ix += LANES) {
        legs[ix] = slots.each[slot_ix].legs[ix];
    }
    loop {
        // Lane 0 plans from what every lane did in the last step.
        workgroupBarrier();
        if lane == 0u {
            planned = STEP_PAUSE;
            if graph[TALLY] == params.tally && !is_slice_over() {
                planned = plan_step();
            }
        }
        let step = workgroupUniformLoad(&planned);
        if step == STEP_PAUSE {
            break;
        }
        run_step(step, lane);
    }
    // Every lane has read the slot before it is overwritten.
    storageBarrier();
    for (var ix = lane; ix < state.n_legs; ix += LANES) {
        slots.each[slot_ix].legs[ix] = legs[ix];
    }
    // A driver may end the loop above early, and then the launch must not look complete.
    if lane == 0u && planned == STEP_PAUSE && graph[TALLY] == params.tally {
        slots.each[slot_ix].progress = state;
        atomicAdd(&output.n_expansions, n_expansions);
        atomicAdd(&output.n_signed_off, 1u);
    }
}
