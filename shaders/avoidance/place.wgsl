// Each agent writes what the others see of it at its sorted place.

import model::{COARSE_SHIFT, PHASE_VACANT, STILL_SUBSTEPS};
import super::bindings::{Disc, End, LANES, bodies, clock, discs, ends, params, slots, table};
import super::fixed::{centre_of, heading_between, is_under_way, pack_vector, scrambled};
import super::grid::n_buckets;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= params.n_slots || bodies[slot].phase == PHASE_VACANT {
        return;
    }
    let body = bodies[slot];
    let bucket = slots[slot].listed;
    let first = select(table.buckets[bucket % n_buckets()].first, table.progress.n_seen, bucket == n_buckets());
    let place = first + slots[slot].place;
    slots[slot].place = place;

    let moves = is_under_way(body.phase);
    let heading = select(vec2i(), heading_between(body.position, centre_of(body.aim.cell)), moves);
    let is_asleep = !moves && body.effort >= i32(STILL_SUBSTEPS);
    let right_of_way = scrambled(slot ^ scrambled(clock() / 1024u)) >> 25u;
    let state = u32(body.mass) | (body.phase << 16u) | (u32(is_asleep) << 24u) | (right_of_way << 25u);
    discs[place] = Disc(pack_vector(body.velocity), pack_vector(heading), body.goal, state);
    ends[place] = End(body.position, body.radius >> COARSE_SHIFT, slot);
}
