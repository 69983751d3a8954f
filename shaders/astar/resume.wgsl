// Moves a search between its slot in storage and workgroup memory.

import super::bindings::{Progress, holds_pages, slots};
import super::costs::{n_pages, starved};
import super::delta::n_reworked;
import super::far_list::{far, far_entry, far_tail, least_far};
import super::landmarks::load_landmarks;
import super::near_list::{near, near_entry, near_tail, settle_near};
import super::search::{bound, n_expansions, state};
import super::slice::slot_ix;
import super::trace::{NOT_LOOKED, next_turn, take_turn};
import super::variant::{FAR_CAPACITY, LANES, NEAR_CAPACITY};

fn load_progress(progress: Progress) {
    state = progress;
    load_landmarks();
    atomicStore(&bound, progress.search.bound);
    atomicStore(&least_far, progress.least_far);
    atomicStore(&near_tail, progress.near_tail);
    atomicStore(&far_tail, progress.far_tail);
    atomicStore(&n_pages, progress.n_pages);
    atomicStore(&starved, 0u);
    atomicStore(&n_reworked, progress.bucket.n_reworked);
    atomicStore(&next_turn, NOT_LOOKED);
}

fn resume(lane: u32) {
    let saved = slots[slot_ix].progress;
    if lane == 0u {
        load_progress(saved);
        atomicStore(&n_expansions, 0u);
        // The sweep has cleared every trace of the slot's earlier searches.
        state.stamp = select(0u, saved.stamp, holds_pages(saved.phase));
    }
    for (var ix = lane; ix < saved.near_tail - saved.near_head; ix += LANES) {
        near[(saved.near_head + ix) % NEAR_CAPACITY] = slots[slot_ix].near[ix];
    }
    for (var ix = lane; ix < saved.far_tail - saved.far_head; ix += LANES) {
        far[(saved.far_head + ix) % FAR_CAPACITY] = slots[slot_ix].far[ix];
    }
}

fn suspend(lane: u32) {
    if lane == 0u {
        take_turn();
        state.near_tail = state.near_head + settle_near();
        state.far_tail = atomicLoad(&far_tail);
        state.search.bound = atomicLoad(&bound);
        state.least_far = atomicLoad(&least_far);
        state.n_pages = atomicLoad(&n_pages);
        state.bucket.n_reworked = atomicLoad(&n_reworked);
        state.starved = atomicLoad(&starved);
    }
    // Every lane has read the slot before it is overwritten, and now sees the final `state`.
    storageBarrier();
    workgroupBarrier();
    if lane == 0u {
        slots[slot_ix].progress = state;
    }
    for (var ix = lane; ix < state.near_tail - state.near_head; ix += LANES) {
        slots[slot_ix].near[ix] = near_entry(state.near_head + ix);
    }
    for (var ix = lane; ix < state.far_tail - state.far_head; ix += LANES) {
        slots[slot_ix].far[ix] = far_entry(state.far_head + ix);
    }
}
