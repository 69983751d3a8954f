// The far list: a queue of the entries that are not due yet. It cannot overflow.
//
// The newest entries are in workgroup memory. Older ones are spilled, a block of `LANES` at a
// time, into a ring of pages that grows as needed. A split takes entries off the front and puts
// those that must still wait on the back.

import super::bindings::{BlockCursor, NO_PAGE, NO_TABLE_ENTRY, PAGE_WORDS, pool, scratch};
import super::costs::take_page;
import super::entry::Entry;
import super::search::{PAUSE, STEP_SPILL, STEP_SPLIT, STEP_SPLIT_SPILLED, Step, state};
import super::variant::{FAR_CAPACITY, LANES};

const BLOCK_WORDS = 2u * LANES;
const BLOCKS_PER_PAGE = PAGE_WORDS / BLOCK_WORDS;

var<workgroup> far: array<Entry, FAR_CAPACITY>;
var<workgroup> far_tail: atomic<u32>;
// The least estimate pushed since the last split began.
var<workgroup> least_far: atomic<u32>;

fn far_entry(position: u32) -> Entry {
    return far[position % FAR_CAPACITY];
}

// A lane may push once in a step.
fn push_far(entry: Entry, estimate: u32) {
    far[atomicAdd(&far_tail, 1u) % FAR_CAPACITY] = entry;
    atomicMin(&least_far, estimate);
}

fn far_length() -> u32 {
    return state.n_spilled_blocks * LANES + atomicLoad(&far_tail) - state.far_head;
}

fn far_needs_spill() -> bool {
    return atomicLoad(&far_tail) - state.far_head > FAR_CAPACITY - LANES;
}

fn first_word(cursor: BlockCursor) -> u32 {
    return cursor.page * PAGE_WORDS + cursor.block * BLOCK_WORDS;
}

fn spilled_entry(word_ix: u32) -> Entry {
    return Entry(atomicLoad(&scratch[word_ix]), atomicLoad(&scratch[word_ix + LANES]));
}

// Writes into the block that `plan_spill` has just passed.
fn spill(entry: Entry, lane: u32) {
    let word_ix = first_word(state.writer) - BLOCK_WORDS + lane;
    atomicStore(&scratch[word_ix], entry.x);
    atomicStore(&scratch[word_ix + LANES], entry.y);
}

fn plan_spill() -> Step {
    var step = Step(STEP_SPILL, state.far_head, LANES, 0u);
    let current = state.writer.page;
    if current == NO_PAGE || state.writer.block == BLOCKS_PER_PAGE {
        var next = pool.pages[current].next;
        if current == NO_PAGE || next == state.reader.page {
            next = grow_ring(current);
            if next == NO_PAGE {
                return PAUSE;
            }
        } else {
            step.needs_fence = 1u;
        }
        state.writer = BlockCursor(next, 0u);
    }
    state.writer.block++;
    state.n_spilled_blocks++;
    state.far_head += LANES;
    return step;
}

// Links a new page in after `current`, and returns it.
fn grow_ring(current: u32) -> u32 {
    let page = take_page(NO_TABLE_ENTRY);
    if page == NO_PAGE {
        return NO_PAGE;
    }
    if current == NO_PAGE {
        state.reader = BlockCursor(page, 0u);
    } else {
        pool.pages[current].next = page;
    }
    pool.pages[page].next = state.reader.page;
    return page;
}

fn plan_split() -> Step {
    if state.n_spilled_blocks == 0u {
        let step = Step(STEP_SPLIT, state.far_head, min(state.n_unsplit, LANES), 0u);
        state.far_head += step.count;
        state.n_unsplit -= step.count;
        return step;
    }
    if state.reader.block == BLOCKS_PER_PAGE {
        state.reader = BlockCursor(pool.pages[state.reader.page].next, 0u);
    }
    // The last blocks may have been spilled since this split began, and so since its fence. They
    // may end with entries that it has already sorted, and sorting them again does no harm.
    let is_recent = state.n_unsplit <= FAR_CAPACITY;
    let step = Step(STEP_SPLIT_SPILLED, first_word(state.reader), LANES, u32(is_recent));
    state.reader.block++;
    state.n_spilled_blocks--;
    state.n_unsplit -= min(state.n_unsplit, LANES);
    return step;
}
