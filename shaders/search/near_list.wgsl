// The near list: a ring in workgroup memory of the moves that are due, one for each lane to make.

var<workgroup> near: array<Entry, NEAR_CAPACITY>;
var<workgroup> near_tail: atomic<u32>;
// The first position that would overwrite an entry still to be read in this step.
var<workgroup> near_limit: u32;

fn near_entry(position: u32) -> Entry {
    return near[position % NEAR_CAPACITY];
}

// The first of `count` new positions, which may lie past the limit.
fn reserve_near(count: u32) -> u32 {
    return atomicAdd(&near_tail, count);
}

fn near_has_room_at(position: u32) -> bool {
    return i32(near_limit - position) > 0;
}

// Returns whether there was room.
fn put_near(position: u32, entry: Entry) -> bool {
    let has_room = near_has_room_at(position);
    if has_room {
        near[position % NEAR_CAPACITY] = entry;
    }
    return has_room;
}

// Takes back what the last step reserved past the limit, and returns the list's length.
fn settle_near() -> u32 {
    var tail = atomicLoad(&near_tail);
    if !near_has_room_at(tail) {
        tail = near_limit;
        atomicStore(&near_tail, tail);
    }
    near_limit = state.near_head + NEAR_CAPACITY;
    return tail - state.near_head;
}

fn plan_expand(n_near: u32) -> Step {
    let step = Step(STEP_EXPAND, state.near_head, min(n_near, LANES), 0u);
    state.near_head += step.count;
    return step;
}
