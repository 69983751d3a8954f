// The page allocator. It decides, between slices, which slots may search, so that the pool is well
// used but does not run dry. It changes when a search runs, never what it finds.
//
// Each search is assumed to need the typical number of pages, or what it holds if that is more. The
// pool is jammed when more searches wait for a page than there are free pages. The younger searches
// are then evicted and start again later. The oldest never is, so there is always progress.

import super::bindings::{PHASE_EVICTED, PHASE_SEARCHING, holds_pages, output, params, pool, slots};

const ALLOCATOR_LANES = 256u;
const JAM_GROWTH = 1.1;

struct SlotCounts {
    n_running: atomic<u32>,
    n_searching: atomic<u32>,
    n_starved: atomic<u32>,
    n_evicted: atomic<u32>,
    n_held: atomic<u32>,
    n_reserved: atomic<u32>,
    total_age: atomic<u32>,
    newest_ticket: atomic<u32>,
}

struct Admission {
    is_jammed: bool,
    // Vacancies go to evicted searches first.
    n_readmitted: u32,
    n_admitted: u32,
}

var<workgroup> counts: SlotCounts;
var<workgroup> admission: Admission;
var<workgroup> n_running_seen: atomic<u32>;
var<workgroup> n_evicted_seen: atomic<u32>;
var<workgroup> n_idle_seen: atomic<u32>;

fn clear_counts() {
    atomicStore(&counts.n_running, 0u);
    atomicStore(&counts.n_searching, 0u);
    atomicStore(&counts.n_starved, 0u);
    atomicStore(&counts.n_evicted, 0u);
    atomicStore(&counts.n_held, 0u);
    atomicStore(&counts.n_reserved, 0u);
    atomicStore(&counts.total_age, 0u);
    atomicStore(&counts.newest_ticket, 0u);
    atomicStore(&n_running_seen, 0u);
    atomicStore(&n_evicted_seen, 0u);
    atomicStore(&n_idle_seen, 0u);
}

fn pages_reserved() -> u32 {
    return u32(ceil(pool.typical_pages * params.reserve_share));
}

fn age_of(slot_ix: u32) -> u32 {
    return atomicLoad(&pool.next_ticket) - slots[slot_ix].progress.ticket;
}

// Whether a search is nearer in age to the youngest than to the mean.
fn is_young(slot_ix: u32) -> bool {
    let least_age = atomicLoad(&pool.next_ticket) - atomicLoad(&counts.newest_ticket);
    let n_searching = atomicLoad(&counts.n_searching);
    return (2u * age_of(slot_ix) - least_age) * n_searching < atomicLoad(&counts.total_age);
}

fn count(slot_ix: u32) {
    let phase = slots[slot_ix].progress.phase;
    let n_held = slots[slot_ix].progress.n_pages;
    if phase == PHASE_EVICTED {
        atomicAdd(&counts.n_evicted, 1u);
    }
    if holds_pages(phase) {
        atomicAdd(&counts.n_running, 1u);
        atomicAdd(&counts.n_held, n_held);
        atomicAdd(&counts.n_reserved, max(n_held, pages_reserved()));
    }
    if phase == PHASE_SEARCHING {
        atomicAdd(&counts.n_searching, 1u);
        atomicAdd(&counts.n_starved, slots[slot_ix].progress.starved);
        atomicAdd(&counts.total_age, age_of(slot_ix));
        atomicMax(&counts.newest_ticket, slots[slot_ix].progress.ticket);
    }
}

// Blends the searches that just finished into the typical size.
fn update_typical_pages(n_running: u32) {
    let memory = f32(max(n_running / 2u, 4u));
    let n_finished = f32(atomicExchange(&pool.n_finished, 0u));
    let n_pages = f32(atomicExchange(&pool.n_finished_pages, 0u));
    pool.typical_pages = (pool.typical_pages * memory + n_pages) / (memory + n_finished);
}

fn decide() -> Admission {
    let pool_pages = params.end_page - params.first_page;
    let n_running = atomicLoad(&counts.n_running);
    let n_held = atomicLoad(&counts.n_held);
    let n_reserved = atomicLoad(&counts.n_reserved);
    let n_evicted = atomicLoad(&counts.n_evicted);
    let is_crowded = atomicExchange(&pool.is_crowded, 0u) != 0u;
    update_typical_pages(n_running);

    if pool_pages - n_held < atomicLoad(&counts.n_starved) {
        if n_running == 1u {
            atomicStore(&output.exhausted, 1u);
        }
        // If jams go on and no search finishes, this grows until no other search is admitted.
        pool.typical_pages = min(JAM_GROWTH * pool.typical_pages, f32(pool_pages) / params.reserve_share);
        pool.may_continue = 0u;
        return Admission(true, 0u, 0u);
    }
    var n_vacancies = max((pool_pages - min(n_reserved, pool_pages)) / pages_reserved(), u32(n_running == 0u));
    if is_crowded && n_running > 0u {
        n_vacancies = 0u;
    }
    let n_readmitted = min(n_vacancies, n_evicted);
    let n_idle = params.n_slots - n_running - n_evicted;
    pool.may_continue = u32(n_reserved <= pool_pages && n_readmitted == n_evicted && !is_crowded);
    return Admission(false, n_readmitted, min(n_vacancies - n_readmitted, n_idle));
}

// Adds a slot to the active slots if it is to run, or evicts its search.
fn apply_admission(slot_ix: u32) {
    let progress = &slots[slot_ix].progress;
    let n_running = atomicLoad(&counts.n_running);
    if progress.phase == PHASE_SEARCHING && admission.is_jammed && is_young(slot_ix) {
        progress.phase = PHASE_EVICTED;
        atomicAdd(&output.n_evictions, 1u);
    } else if holds_pages(progress.phase) {
        slots[atomicAdd(&n_running_seen, 1u)].active_slot = slot_ix;
    } else if progress.phase == PHASE_EVICTED {
        let place = atomicAdd(&n_evicted_seen, 1u);
        if place < admission.n_readmitted {
            slots[n_running + place].active_slot = slot_ix;
        }
    } else {
        let place = atomicAdd(&n_idle_seen, 1u);
        if place < admission.n_admitted {
            slots[n_running + admission.n_readmitted + place].active_slot = slot_ix;
        }
    }
}

@compute @workgroup_size(ALLOCATOR_LANES)
fn main(@builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        clear_counts();
    }
    workgroupBarrier();
    for (var slot_ix = lane; slot_ix < params.n_slots; slot_ix += ALLOCATOR_LANES) {
        count(slot_ix);
    }
    // The counts are complete, and no lane reads the typical size any more.
    workgroupBarrier();
    storageBarrier();
    if lane == 0u {
        admission = decide();
        atomicStore(&pool.n_free, 0u);
        atomicStore(&pool.n_taken, 0u);
        atomicStore(&pool.slice_is_over, 0u);
    }
    workgroupBarrier();
    for (var slot_ix = lane; slot_ix < params.n_slots; slot_ix += ALLOCATOR_LANES) {
        apply_admission(slot_ix);
    }
    // The evicted have dropped out of the count. If there are any, nobody was admitted.
    workgroupBarrier();
    if lane == 0u {
        pool.n_running = atomicLoad(&n_running_seen);
        pool.n_active = pool.n_running + admission.n_readmitted + admission.n_admitted;
    }
}
