// The buffers that the search and the two page kernels share.
//
// A slot holds one search in progress. Searches keep their costs in pages, from one pool.

import package::common::grid::TILE_AREA;
import package::common::weights::Weights;
import super::params::{PAGE_BITS, Params, Search};
import super::variant::{FAR_CAPACITY, NEAR_CAPACITY};

const PHASE_IDLE = 0u;
// Has a ticket, but had to give up its pages and will start again.
const PHASE_EVICTED = 1u;
const PHASE_SEARCHING = 2u;
const PHASE_TRACING = 3u;
// Has its last point, which waits to be written out.
const PHASE_TRACED = 4u;

// Which ends a search runs from. `heuristic.wgsl` explains them.
const STAGE_BACKWARD = 0u;
const STAGE_BOTH = 1u;
const STAGE_JOINING = 2u;

// A place in the far list's ring of pages.
struct BlockCursor {
    page: u32,
    block: u32,
}

// The current bucket's width in units of delta, and how busy it has kept the lanes.
struct Bucket {
    n_units: u32,
    n_moves: u32,
    n_idle_lanes: u32,
    n_reworked: u32,
}

// How far the search in a slot has come. With its two lists, this is all that a resume needs.
struct Progress {
    phase: u32,
    ticket: u32,
    // Tells this search's pages from those of the slot's earlier ones.
    stamp: u32,
    n_pages: u32,
    starved: u32,
    // Its goals are those that have not been put on the open list yet.
    search: Search,
    stage: u32,
    // With landmarks: the first goal, and the bounds that were chosen for it.
    goal: u32,
    landmarks: u32,
    // Keeps the lists that follow in a slot aligned.
    padding: u32,
    threshold: u32,
    bucket: Bucket,
    least_far: u32,
    n_unsplit: u32,
    near_head: u32,
    near_tail: u32,
    far_head: u32,
    far_tail: u32,
    n_spilled_blocks: u32,
    reader: BlockCursor,
    writer: BlockCursor,
    here: u32,
    heading: u32,
}

struct Slot {
    progress: Progress,
    // Unrelated to this slot: the list of active slots keeps one entry in each.
    active_slot: u32,
    near: array<vec2u, NEAR_CAPACITY>,
    far: array<vec2u, FAR_CAPACITY>,
}

struct Page {
    // `owner_of` the search that holds the page, or 0.
    owner: u32,
    // The word of `scratch` that maps a tile to it, or `NO_TABLE_ENTRY`.
    table_ix: u32,
    // The next page in a far list's ring.
    next: u32,
    // Unrelated to this page: the free list keeps one entry in each.
    free_page: u32,
}

struct Pool {
    next_ticket: atomic<u32>,
    n_free: atomic<u32>,
    n_taken: atomic<u32>,
    // Searches that ended since the page allocator last ran, and the pages that they held.
    n_finished: atomic<u32>,
    n_finished_pages: atomic<u32>,
    // The number of slots that may run. The `n_running` with a search in progress are listed first.
    n_active: u32,
    n_running: u32,
    slice_is_over: atomic<u32>,
    // Set when a search in progress did not get to run in a slice.
    is_crowded: atomic<u32>,
    // Whether a slot that finishes one search may go straight on to another.
    may_continue: u32,
    typical_pages: f32,
    pages: array<Page>,
}

// A launch's results: runs of `ticket, cost, n_points | CONTINUED` and that many points.
struct Output {
    n_words: atomic<u32>,
    // Workgroups that ran to their end. The host knows how many there should be.
    n_groups_done: atomic<u32>,
    n_steps: atomic<u32>,
    n_expansions: atomic<u32>,
    n_evictions: atomic<u32>,
    // Set when one search has filled the whole pool.
    exhausted: atomic<u32>,
    words: array<u32>,
}

@group(0) @binding(0) var<uniform> params: Params;
// Two nodes a word, at `tiled_index`.
@group(0) @binding(1) var<storage, read> layer: array<u32>;
@group(0) @binding(2) var<storage, read> searches: array<Search>;
@group(0) @binding(3) var<storage, read> goals: array<u32>;
@group(0) @binding(4) var<storage, read_write> slots: array<Slot>;
@group(0) @binding(5) var<storage, read_write> pool: Pool;
@group(0) @binding(6) var<storage, read_write> scratch: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> output: Output;
// The landmarks' tables, with two costs a word at `tiled_index`. Unused without landmarks.
@group(0) @binding(8) var<storage, read> landmarks: array<u32>;

const PAGE_WORDS = TILE_AREA;
// Page 0 always holds page tables, so the pool never hands it out.
const NO_PAGE = 0u;
const NO_TABLE_ENTRY = 0xffffffffu;

// A page table entry is `stamp << PAGE_BITS | page`. An owner is `stamp << PAGE_BITS | slot`.
const PAGE_MASK = (1u << PAGE_BITS) - 1u;
const MAX_STAMP = 0xffffffffu >> PAGE_BITS;

fn owner_of(slot_ix: u32, stamp: u32) -> u32 {
    return (stamp << PAGE_BITS) | slot_ix;
}

fn holds_pages(phase: u32) -> bool {
    return phase >= PHASE_SEARCHING;
}

fn weights() -> Weights {
    return params.weights;
}
