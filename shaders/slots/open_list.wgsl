// An open list for a slot, worked off in bands of estimates.
//
// Items within the band are due, and wait in rings in workgroup memory, from which the lanes take
// them side by side. Each lane keeps the others that it made in a deque of its own in `scratch`, so
// they need no barrier. The kernel gives `N_RINGS`, `ring_of`, `packed`, `share_lanes`, `far_base`
// and the parameters `least_band`, `greatest_band` and `far_capacity`.

const RING_CAPACITY = 4u * LANES;
const ITEMS_PER_SIFT = 4u;
// A band that held fewer items than this is followed by a wider one, which fills more lanes. One
// that held more than that is followed by a narrower, in which fewer are worked on out of order.
const FEW_ITEMS = 2u * LANES;
const MANY_ITEMS = 4u * LANES;

const STEP_SIFT = 1u;
const STEP_SIFT_ALL = 2u;
const STEP_EXPAND = 3u;
const FIRST_OWN_STEP = 4u;

struct Item {
    what: u32,
    detail: u32,
    estimate: u32,
}

// What the lanes change during a step. It is atomic, and so is saved apart from `state`.
struct Tallies {
    tails: array<atomic<u32>, N_RINGS>,
    // The best cost found so far, or else the highest worth finding.
    bound: atomic<u32>,
    // The least estimate beyond the band.
    least_far: atomic<u32>,
    // Whether any deque has items at its front that may be due.
    has_unsifted: atomic<u32>,
    is_outgrown: atomic<u32>,
}

struct Band {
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
    n_unsifted: u32,
}

struct Slot {
    progress: Progress,
    tallies: array<u32, N_RINGS + 4u>,
    deques: array<Deque, LANES>,
    rings: array<array<u32, 2>, N_RINGS * RING_CAPACITY>,
}

var<workgroup> state: Progress;
var<workgroup> tallies: Tallies;
var<workgroup> rings: array<vec2u, N_RINGS * RING_CAPACITY>;

var<private> deque: Deque;
var<private> own_lane: u32;

fn far_word(position: u32, word: u32) -> u32 {
    return far_base() + (3u * (position & (params.far_capacity - 1u)) + word) * LANES + own_lane;
}

fn put_near(item: Item) -> bool {
    let ring = ring_of(item);
    let position = atomicAdd(&tallies.tails[ring], 1u);
    let has_room = position - state.band.heads[ring] < RING_CAPACITY;
    if has_room {
        rings[ring * RING_CAPACITY + position % RING_CAPACITY] = packed(item);
    }
    return has_room;
}

fn push(item: Item) {
    let is_due = item.estimate <= state.band.ceiling;
    if item.estimate > atomicLoad(&tallies.bound) || (is_due && put_near(item)) {
        return;
    }
    if is_due {
        atomicStore(&tallies.has_unsifted, 1u);
    } else {
        atomicMin(&tallies.least_far, item.estimate);
    }
    if deque.back - deque.front == params.far_capacity {
        atomicStore(&tallies.is_outgrown, 1u);
        return;
    }
    let position = select(deque.back, deque.front - 1u, is_due);
    deque = Deque(deque.front - u32(is_due), deque.back + u32(!is_due), deque.n_unsifted + u32(is_due));
    atomicStore(&scratch[far_word(position, 0u)], item.what);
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

// Pushes the first few items of the deque again, under the present band.
fn sift(is_new_band: bool) {
    if is_new_band {
        deque.n_unsifted = deque.back - deque.front;
    }
    let n_items = min(deque.n_unsifted, ITEMS_PER_SIFT);
    var items = array(far_item(deque.front), far_item(deque.front + 1u), far_item(deque.front + 2u), far_item(deque.front + 3u));
    deque.front += n_items;
    deque.n_unsifted -= n_items;
    // Shifting keeps the items in registers, where an index would not.
    for (var n = 0u; n < n_items; n++) {
        push(items[0]);
        items = array(items[1], items[2], items[3], items[3]);
    }
    if deque.n_unsifted > 0u {
        atomicStore(&tallies.has_unsifted, 1u);
    }
}

// A lane's place among the items of a step. The lanes take turns, so that their deques fill evenly.
fn seat_of(lane: u32) -> u32 {
    return (lane + state.band.heads[0] + state.band.heads[N_RINGS - 1u]) % LANES;
}

fn taken(ring: u32, nth: u32) -> vec2u {
    return rings[ring * RING_CAPACITY + (state.band.heads[ring] - 1u - nth) % RING_CAPACITY];
}

// Takes back what the last step reserved in vain, and returns the ring's length.
fn settle_ring(ring: u32) -> u32 {
    let length = min(atomicLoad(&tallies.tails[ring]) - state.band.heads[ring], RING_CAPACITY);
    atomicStore(&tallies.tails[ring], state.band.heads[ring] + length);
    return length;
}

// Empties the list, with a first band from `floor` on. Each lane must also clear its deque.
fn open_list(floor: u32, bound: u32) {
    state.band = Band();
    state.band.floor = floor;
    state.band.width = params.least_band + (params.greatest_band - params.least_band) / 4u;
    state.band.ceiling = saturating_add(floor, state.band.width);
    adopt_tallies(array<u32, N_RINGS + 4u>());
    atomicStore(&tallies.bound, bound);
    atomicStore(&tallies.least_far, UNREACHED);
}

// The next step of the search, or a pause if it is over.
fn plan_search() -> u32 {
    let lengths = vec2u(settle_ring(0u), (N_RINGS - 1u) * settle_ring(N_RINGS - 1u));
    if atomicLoad(&tallies.is_outgrown) != 0u {
        return STEP_PAUSE;
    }
    work_done += 3u;
    if all(lengths < vec2u(LANES)) && atomicExchange(&tallies.has_unsifted, 0u) != 0u {
        return STEP_SIFT;
    }
    if any(lengths != vec2u()) {
        let counts = share_lanes(lengths);
        state.band.n_taken[N_RINGS - 1u] = counts.y;
        state.band.heads[N_RINGS - 1u] += counts.y;
        state.band.n_taken[0] = counts.x;
        state.band.heads[0] += counts.x;
        n_expansions += counts.x;
        return STEP_EXPAND;
    }
    // Ties with the best cost are settled too: the tie rule needs every cheapest route.
    let least = atomicExchange(&tallies.least_far, UNREACHED);
    if least > atomicLoad(&tallies.bound) {
        return STEP_PAUSE;
    }
    open_band(least);
    return STEP_SIFT_ALL;
}

fn open_band(floor: u32) {
    let n_items = state.band.heads[0] - state.band.first_head;
    var width = state.band.width;
    if n_items < FEW_ITEMS {
        width = saturating_add(width, width / 2u + 1u);
    } else if n_items > MANY_ITEMS {
        width /= 2u;
    }
    state.band.width = clamp(width, params.least_band, params.greatest_band);
    state.band.first_head = state.band.heads[0];
    state.band.floor = floor;
    state.band.ceiling = saturating_add(floor, state.band.width);
}

fn adopt_tallies(saved: array<u32, N_RINGS + 4u>) {
    atomicStore(&tallies.bound, saved[0]);
    atomicStore(&tallies.least_far, saved[1]);
    atomicStore(&tallies.has_unsifted, saved[2]);
    atomicStore(&tallies.is_outgrown, saved[3]);
    atomicStore(&tallies.tails[0], saved[4]);
    atomicStore(&tallies.tails[N_RINGS - 1u], saved[N_RINGS + 3u]);
}

fn resume(lane: u32) {
    let slot = &slots.each[slot_ix];
    own_lane = lane;
    deque = slot.deques[lane];
    if lane == 0u {
        state = slot.progress;
        adopt_tallies(slot.tallies);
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
        slot.tallies[0] = atomicLoad(&tallies.bound);
        slot.tallies[1] = atomicLoad(&tallies.least_far);
        slot.tallies[2] = atomicLoad(&tallies.has_unsifted);
        slot.tallies[3] = atomicLoad(&tallies.is_outgrown);
        slot.tallies[4] = atomicLoad(&tallies.tails[0]);
        slot.tallies[N_RINGS + 3u] = atomicLoad(&tallies.tails[N_RINGS - 1u]);
    }
    for (var ix = lane; ix < N_RINGS * RING_CAPACITY && state.phase != PHASE_IDLE; ix += LANES) {
        slot.rings[ix] = array(rings[ix].x, rings[ix].y);
    }
}
