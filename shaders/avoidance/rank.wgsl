// Each agent takes a rank in its bucket, or among those whom nobody sees. The ranks depend on a race, but no
// result depends on them.

import model::PHASE_VACANT;
import super::bindings::{LANES, bodies, clock, params, slots, table};
import super::grid::{is_seen, n_buckets};

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= params.n_slots || bodies[slot].phase == PHASE_VACANT {
        return;
    }
    let bucket = slots[slot].listed;
    if is_seen(slot, atomicLoad(&table.buckets[bucket].count), clock()) {
        slots[slot].place = atomicAdd(&table.buckets[bucket].n_seen, 1u);
    } else {
        slots[slot].place = atomicAdd(&table.progress.n_unseen, 1u);
        slots[slot].listed = n_buckets();
    }
}
