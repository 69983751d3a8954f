// Each agent takes aim, and counts itself into its bucket.

import model::PHASE_VACANT;
import super::bindings::{LANES, bodies, clock, params, slots, table};
import super::grid::{bucket_in, square_of};
import super::guide::{must_aim, take_aim};
@publish import super::bindings::layer;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= params.n_slots || bodies[slot].phase == PHASE_VACANT {
        return;
    }
    var body = bodies[slot];
    if must_aim(body, clock()) {
        take_aim(&body);
        bodies[slot].aim = body.aim;
        bodies[slot].phase = body.phase;
    }
    if table.progress.n_substeps % params.n_per_step == 0u {
        slots[slot].origin = body.position;
    }
    let bucket = bucket_in(square_of(body.position));
    slots[slot].listed = bucket;
    atomicAdd(&table.buckets[bucket].count, 1u);
}
