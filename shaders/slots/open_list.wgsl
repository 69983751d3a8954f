// A slot's open list, worked off one bucket of estimates at a time, as in Meyer and Sanders,
// "Delta-stepping: a parallelizable shortest path algorithm" (2003). Unlike there, all later
// buckets are one unsorted list, arcs are not split into light and heavy, and delta adapts.
//
// Items in the current bucket are due. They wait in rings in workgroup memory, from which the lanes
// take them side by side. Each lane keeps the other items that it made in a deque of its own in
// `scratch`, which needs no barrier. A split sorts them again under a new bucket.
//
// The kernel's `params` must have `least_delta`, `greatest_delta` and `far_capacity`.

import kernel::{LANES, N_RINGS, Progress, far_base, packed, params, ring_of, share_lanes};
import package::common::saturating::{UNREACHED, saturating_add};
import super::runner::{PHASE_IDLE, STEP_PAUSE, scratch, slice, slot_ix, slots};

const RING_CAPACITY = 4u * LANES;
const ITEMS_PER_SPLIT = 4u;
// A bucket with fewer items than the first of these is followed by a wider one, which fills more
// lanes. One with more than the second is followed by a narrower one, which wastes less work.
const FEW_ITEMS = 2u * LANES;
const MANY_ITEMS = 4u * LANES;

const STEP_SPLIT = 1u;
const STEP_SPLIT_ALL = 2u;
const STEP_EXPAND = 3u;
const FIRST_OWN_STEP = 4u;

// What `node` and `detail` hold is up to the kernel.
struct Item {
    node: u32,
    detail: u32,
    estimate: u32,
}

// What the lanes change during a step. It is atomic, and so is saved apart from `state`.
struct Counters {
    tails: array<atomic<u32>, N_RINGS>,
    // The best cost found so far, or else the highest worth finding.
    bound: atomic<u32>,
    // The least estimate beyond the bucket.
    least_far: atomic<u32>,
    // Whether any deque has items at its front that may be due.
    has_unsplit: atomic<u32>,
    is_outgrown: atomic<u32>,
}

struct Bucket {
    floor: u32,
    ceiling: u32,
    width: u32,
    first_head: u32,
    // The items of this step are the `n_taken` before the `heads`.
    heads: array<u32, N_RINGS>,
    n_taken: array<u32, N_RINGS>,
}

struct Deque {
    front: u32,
    back: u32,
    n_unsplit: u32,
}

struct Slot {
    progress: Progress,
    counters: array<u32, N_RINGS + 4u>,
    deques: array<Deque, LANES>,
    rings: array<array<u32, 2>, N_RINGS * RING_CAPACITY>,
}

var<workgroup> state: Progress;
var<workgroup> counters: Counters;
var<workgroup> rings: array<vec2u, N_RINGS * RING_CAPACITY>;

var<private> deque: Deque;
var<private> own_lane: u32;

fn far_word(position: u32, word: u32) -> u32 {
    return far_base() + (3u * (position & (params.far_capacity - 1u)) + word) * LANES + own_lane;
}

fn put_near(item: Item) -> bool {
    let ring = ring_of(item);
    let position = atomicAdd(&counters.tails[ring], 1u);
    let has_room = position - state.bucket.heads[ring] < RING_CAPACITY;
    if has_room {
        rings[ring * RING_CAPACITY + position % RING_CAPACITY] = packed(item);
    }
    return has_room;
}

fn push(item: Item) {
    let is_due = item.estimate <= state.bucket.ceiling;
    if item.estimate > atomicLoad(&counters.bound) || (is_due && put_near(item)) {
        return;
    }
    if is_due {
        atomicStore(&counters.has_unsplit, 1u);
    } else {
        atomicMin(&counters.least_far, item.estimate);
    }
    if deque.back - deque.front == params.far_capacity {
        atomicStore(&counters.is_outgrown, 1u);
        return;
    }
    let position = select(deque.back, deque.front - 1u, is_due);
    deque = Deque(deque.front - u32(is_due), deque.back + u32(!is_due), deque.n_unsplit + u32(is_due));
    atomicStore(&scratch[far_word(position, 0u)], item.node);
    atomicStore(&scratch[far_word(position, 1u)], item.detail);
    atomicStore(&scratch[far_word(position, 2u)], item.estimate);
}

fn far_item(position: u32) -> Item {
    return Item(
        atomicLoad(&scratch[far_word(position, 0u)]),
        atomicLoad(&scratch[far_word(position, 1u)]),
        atomicLoad(&scratch[far_word(position, 2u)]),
    );
}

// Pushes the first few items of the deque again, under the present bucket.
fn split(is_new_bucket: bool) {
    if is_new_bucket {
        deque.n_unsplit = deque.back - deque.front;
    }
    let n_items = min(deque.n_unsplit, ITEMS_PER_SPLIT);
    var items = array(far_item(deque.front), far_item(deque.front + 1u), far_item(deque.front + 2u), far_item(deque.front + 3u));
    deque.front += n_items;
    deque.n_unsplit -= n_items;
    // Shifting keeps the items in registers, where an index would not.
    for (var n = 0u; n < n_items; n++) {
        push(items[0]);
        items = array(items[1], items[2], items[3], items[3]);
    }
    if deque.n_unsplit > 0u {
        atomicStore(&counters.has_unsplit, 1u);
    }
}

// A lane's place among the items of a step. The lanes take turns, so that their deques fill evenly.
fn item_ix_of(lane: u32) -> u32 {
    return (lane + state.bucket.heads[0] + state.bucket.heads[N_RINGS - 1u]) % LANES;
}

fn taken(ring: u32, nth: u32) -> vec2u {
    return rings[ring * RING_CAPACITY + (state.bucket.heads[ring] - 1u - nth) % RING_CAPACITY];
}

// Takes back what the last step reserved in vain, and returns the ring's length.
fn settle_ring(ring: u32) -> u32 {
    let length = min(atomicLoad(&counters.tails[ring]) - state.bucket.heads[ring], RING_CAPACITY);
    atomicStore(&counters.tails[ring], state.bucket.heads[ring] + length);
    return length;
}

// Empties the list, with a first bucket from `floor` on. Each lane must also clear its deque.
fn reset_open_list(floor: u32, bound: u32) {
    state.bucket = Bucket();
    state.bucket.floor = floor;
    state.bucket.width = params.least_delta + (params.greatest_delta - params.least_delta) / 4u;
    state.bucket.ceiling = saturating_add(floor, state.bucket.width);
    load_counters(array<u32, N_RINGS + 4u>());
    atomicStore(&counters.bound, bound);
    atomicStore(&counters.least_far, UNREACHED);
}

// The next step of the search, or a pause if it is over.
fn plan_search() -> u32 {
    let lengths = vec2u(settle_ring(0u), (N_RINGS - 1u) * settle_ring(N_RINGS - 1u));
    if atomicLoad(&counters.is_outgrown) != 0u {
        return STEP_PAUSE;
    }
    slice.work_done += 3u;
    if all(lengths < vec2u(LANES)) && atomicExchange(&counters.has_unsplit, 0u) != 0u {
        return STEP_SPLIT;
    }
    if any(lengths != vec2u()) {
        let counts = share_lanes(lengths);
        state.bucket.n_taken[N_RINGS - 1u] = counts.y;
        state.bucket.heads[N_RINGS - 1u] += counts.y;
        state.bucket.n_taken[0] = counts.x;
        state.bucket.heads[0] += counts.x;
        slice.n_expansions += counts.x;
        return STEP_EXPAND;
    }
    // Ties with the best cost are settled too: the tie rule needs every cheapest path.
    let least = atomicExchange(&counters.least_far, UNREACHED);
    if least > atomicLoad(&counters.bound) {
        return STEP_PAUSE;
    }
    open_bucket(least);
    return STEP_SPLIT_ALL;
}

fn open_bucket(floor: u32) {
    let n_items = state.bucket.heads[0] - state.bucket.first_head;
    var width = state.bucket.width;
    if n_items < FEW_ITEMS {
        width = saturating_add(width, width / 2u + 1u);
    } else if n_items > MANY_ITEMS {
        width /= 2u;
    }
    state.bucket.width = clamp(width, params.least_delta, params.greatest_delta);
    state.bucket.first_head = state.bucket.heads[0];
    state.bucket.floor = floor;
    state.bucket.ceiling = saturating_add(floor, state.bucket.width);
}

fn load_counters(saved: array<u32, N_RINGS + 4u>) {
    atomicStore(&counters.bound, saved[0]);
    atomicStore(&counters.least_far, saved[1]);
    atomicStore(&counters.has_unsplit, saved[2]);
    atomicStore(&counters.is_outgrown, saved[3]);
    atomicStore(&counters.tails[0], saved[4]);
    atomicStore(&counters.tails[N_RINGS - 1u], saved[N_RINGS + 3u]);
}

fn resume(lane: u32) {
    let slot = &slots.each[slot_ix];
    own_lane = lane;
    deque = slot.deques[lane];
    if lane == 0u {
        state = slot.progress;
        load_counters(slot.counters);
    }
    for (var ix = lane; ix < N_RINGS * RING_CAPACITY && slot.progress.phase != PHASE_IDLE; ix += LANES) {
        rings[ix] = vec2u(slot.rings[ix][0], slot.rings[ix][1]);
    }
}

fn suspend(lane: u32) {
    let slot = &slots.each[slot_ix];
    slot.deques[lane] = deque;
    if lane == 0u {
        slot.progress = state;
        slot.counters[0] = atomicLoad(&counters.bound);
        slot.counters[1] = atomicLoad(&counters.least_far);
        slot.counters[2] = atomicLoad(&counters.has_unsplit);
        slot.counters[3] = atomicLoad(&counters.is_outgrown);
        slot.counters[4] = atomicLoad(&counters.tails[0]);
        slot.counters[N_RINGS + 3u] = atomicLoad(&counters.tails[N_RINGS - 1u]);
    }
    for (var ix = lane; ix < N_RINGS * RING_CAPACITY && state.phase != PHASE_IDLE; ix += LANES) {
        slot.rings[ix] = array(rings[ix].x, rings[ix].y);
    }
}
