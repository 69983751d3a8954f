// Clears the pages of searches that have ended or been evicted, and lists every free page.
//
// Pages change hands only here, between slices: within a dispatch, one workgroup cannot be sure
// to see what another wrote.

import super::bindings::{
    NO_TABLE_ENTRY, PAGE_MASK, PAGE_WORDS, holds_pages, owner_of, params, pool, scratch, slots,
};
import super::params::SWEEP_LANES;

var<workgroup> dirty_pages: array<u32, SWEEP_LANES>;
var<workgroup> n_dirty: atomic<u32>;
var<workgroup> n_free: atomic<u32>;
var<workgroup> first_free_ix: u32;

fn is_alive(owner: u32) -> bool {
    let slot_ix = owner & PAGE_MASK;
    let progress = &slots[slot_ix].progress;
    return holds_pages(progress.phase) && owner == owner_of(slot_ix, progress.stamp);
}

fn reclaim(page: u32) {
    let owner = pool.pages[page].owner;
    let table_ix = pool.pages[page].table_ix;
    // The slot's next search may have mapped the same tile to another page since.
    if table_ix != NO_TABLE_ENTRY && atomicLoad(&scratch[table_ix]) == ((owner & ~PAGE_MASK) | page) {
        atomicStore(&scratch[table_ix], 0u);
    }
    pool.pages[page].owner = 0u;
    dirty_pages[atomicAdd(&n_dirty, 1u)] = page;
}

@compute @workgroup_size(SWEEP_LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        atomicStore(&n_dirty, 0u);
        atomicStore(&n_free, 0u);
    }
    workgroupBarrier();
    let page = params.first_page + id.x;
    var is_free = false;
    var place = 0u;
    if page < params.end_page {
        let owner = pool.pages[page].owner;
        is_free = owner == 0u || !is_alive(owner);
        if is_free {
            place = atomicAdd(&n_free, 1u);
        }
        if is_free && owner != 0u {
            reclaim(page);
        }
    }
    // Both counts are final, so the group can reserve its part of the free list at once.
    workgroupBarrier();
    if lane == 0u {
        first_free_ix = atomicAdd(&pool.n_free, atomicLoad(&n_free));
    }
    workgroupBarrier();
    if is_free {
        pool.pages[first_free_ix + place].free_page = page;
    }
    let n_words = atomicLoad(&n_dirty) * PAGE_WORDS;
    for (var ix = lane; ix < n_words; ix += SWEEP_LANES) {
        atomicStore(&scratch[dirty_pages[ix / PAGE_WORDS] * PAGE_WORDS + ix % PAGE_WORDS], 0u);
    }
}
