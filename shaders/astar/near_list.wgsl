// The near list: a ring in workgroup memory of the moves that are due, one for each lane to make.

import super::entry::Entry;
import super::search::{STEP_EXPAND, Step, state};
import super::variant::{LANES, NEAR_CAPACITY};

var<workgroup> near: array<Entry, NEAR_CAPACITY>;
var<workgroup> near_tail: atomic<u32>;

fn near_entry(position: u32) -> Entry {
    return near[position % NEAR_CAPACITY];
}

// The first of `count` new positions, for which there may be no room.
fn reserve_near(count: u32) -> u32 {
    return atomicAdd(&near_tail, count);
}

fn near_has_room_at(position: u32) -> bool {
    return position - state.near_head < NEAR_CAPACITY;
}

// Returns whether there was room.
fn put_near(position: u32, entry: Entry) -> bool {
    let has_room = near_has_room_at(position);
    if has_room {
        near[position % NEAR_CAPACITY] = entry;
    }
    return has_room;
}

// Takes back what the last step reserved in vain, and returns the list's length.
fn settle_near() -> u32 {
    let length = atomicLoad(&near_tail) - state.near_head;
    if length > NEAR_CAPACITY {
        atomicStore(&near_tail, state.near_head + NEAR_CAPACITY);
    }
    return min(length, NEAR_CAPACITY);
}

fn plan_expand(n_near: u32) -> Step {
    let step = Step(STEP_EXPAND, state.near_head, min(n_near, LANES), 0u);
    state.near_head += step.count;
    return step;
}
