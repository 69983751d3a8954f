// Each agent moves, and lists itself if it is astray.

import model::{MOST_MOVE, PHASE_ASTRAY, PHASE_VACANT};
import super::bindings::{LANES, bodies, ends, params, slots, table};
import super::ground::{HIDDEN, look};
@publish import super::bindings::layer;

fn finish(slot: u32) {
    let start = bodies[slot].position;
    let origin = slots[slot].origin;
    // An even number of iterations leaves the result where steering put it.
    var end = ends[params.n_slots + slots[slot].place].position;
    if any(origin != start) && look(origin, end) == HIDDEN {
        end = start;
    }
    bodies[slot].velocity = clamp(end - start, vec2i(-i32(MOST_MOVE)), vec2i(i32(MOST_MOVE)));
    bodies[slot].position = end;
    if bodies[slot].phase == PHASE_ASTRAY {
        slots[atomicAdd(&table.progress.n_astray, 1u)].listed = slot;
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.n_slots && bodies[id.x].phase != PHASE_VACANT {
        finish(id.x);
    }
    if id.x % LANES == 0u {
        atomicAdd(&table.progress.n_groups_done, 1u);
    }
    // No other lane of this kernel reads it.
    if id.x == 0u {
        table.progress.n_substeps++;
    }
}
