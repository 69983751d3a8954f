// Turns the requests in an application's buffer into searches, a lane for each. One that is refused
// gets its answer now, and a search without goals.

import package::common::grid::{pack_cell, tiled_index};
import package::common::layer::node_bits;
import package::common::saturating::UNREACHED;
import super::answers::{
    STATUS_GOAL_BLOCKED, STATUS_OUT_OF_BOUNDS, STATUS_PENDING, STATUS_START_BLOCKED,
};
import super::params::{Params, SWEEP_LANES, Search};

struct Request {
    start: vec2i,
    goal: vec2i,
}

struct Answers {
    n_answered: atomic<u32>,
    counters: array<u32, 5>,
    words: array<u32>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> layer: array<u32>;
@group(0) @binding(2) var<storage, read> requests: array<Request>;
@group(0) @binding(3) var<storage, read_write> searches: array<Search>;
@group(0) @binding(4) var<storage, read_write> goals: array<u32>;
@group(0) @binding(5) var<storage, read_write> output: Answers;

fn fits(cell: u32) -> bool {
    return node_bits(tiled_index(cell, params.tiles_across)) > 0xffu;
}

fn examine(request: Request) -> u32 {
    if any(max(vec2u(request.start), vec2u(request.goal)) >= vec2u(params.width, params.height)) {
        return STATUS_OUT_OF_BOUNDS;
    }
    if !fits(pack_cell(vec2u(request.start))) {
        return STATUS_START_BLOCKED;
    }
    return select(STATUS_GOAL_BLOCKED, STATUS_PENDING, fits(pack_cell(vec2u(request.goal))));
}

@compute @workgroup_size(SWEEP_LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.n_tickets {
        return;
    }
    let request = requests[id.x];
    let status = examine(request);
    let n_goals = u32(status == STATUS_PENDING);
    searches[id.x] = Search(n_goals * pack_cell(vec2u(request.start)), 0u, UNREACHED - 1u, id.x, n_goals);
    goals[id.x] = pack_cell(vec2u(request.goal));
    output.words[id.x * params.output_words] = status;
    output.words[id.x * params.output_words + 1u] = UNREACHED;
    output.words[id.x * params.output_words + 2u] = 0u;
    atomicAdd(&output.n_answered, 1u - n_goals);
}
