// What the kernels of a substep share. `crowd/mod.rs` in the model has the method, and the files beside it explain
// each rule. The kernels run in this order:
//
//     count, rank, sum, scan, place    take aim, and sort the agents into buckets
//     steer                            find the neighbours, and choose a velocity
//     separate                         one Jacobi iteration, from one half of `ends` to the other
//     finish                           move

import package::common::model_types::Body;
import package::common::weights::Weights;

const LANES = 128u;
// Each lane of `sum` and `scan` has this many buckets.
const BUCKETS_PER_LANE = 8u;
const BLOCK = LANES * BUCKETS_PER_LANE;
const MAX_BLOCKS = 8192u;

struct Params {
    weights: Weights,
    size: vec2u,
    tiles_across: u32,
    cost_shift: u32,
    unit_cost: u32,
    range: i32,
    bucket_bits: u32,
    most_seen: u32,
    n_slots: u32,
    first_clock: u32,
    n_per_step: u32,
    padding: u32,
}

// The host zeroes this before a run of substeps.
struct Progress {
    n_substeps: u32,
    n_groups_done: atomic<u32>,
    n_astray: atomic<u32>,
    // The agents that others see come first among the sorted ones.
    n_seen: u32,
    n_unseen: atomic<u32>,
    n_agents: u32,
}

// The counts are zero between substeps.
struct Bucket {
    count: atomic<u32>,
    n_seen: atomic<u32>,
    first: u32,
}

struct Table {
    progress: Progress,
    block_sums: array<u32, MAX_BLOCKS>,
    buckets: array<Bucket>,
}

struct Slot {
    // Where the agent's step began.
    origin: vec2i,
    // Its rank in its bucket, and then its place among the sorted agents.
    place: u32,
    // Its bucket. After a substep, the first entries list the slots of those who are astray.
    listed: u32,
}

// What the others see of an agent, beside its `End`.
struct Disc {
    // Each is two numbers of 16 bits.
    velocity: u32,
    heading: u32,
    goal: u32,
    // The mass, above that the phase, whether it is asleep, and its right of way.
    state: u32,
}

// Where an agent is or would end, with its coarse radius and its slot.
struct End {
    position: vec2i,
    radius: i32,
    slot: u32,
}

struct Motion {
    // For each: the other's place, above that the share in 256ths, and then the kind of margin.
    contacts: array<vec4u, 2>,
    start: vec2i,
    radius: i32,
    open: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> layer: array<u32>;
@group(0) @binding(2) var<storage, read> routes: array<u32>;
@group(0) @binding(3) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(4) var<storage, read_write> table: Table;
@group(0) @binding(5) var<storage, read_write> slots: array<Slot>;
@group(0) @binding(6) var<storage, read_write> discs: array<Disc>;
@group(0) @binding(7) var<storage, read_write> motions: array<Motion>;
// The first half begins with where the agents are.
@group(0) @binding(8) var<storage, read_write> ends: array<End>;

fn weights() -> Weights {
    return params.weights;
}

fn clock() -> u32 {
    return params.first_clock + table.progress.n_substeps;
}
