// Decides, between slices, which slots may search, so that the page pool is well used but does
// not run dry. It changes when a search runs, never what it finds.
//
// Each search is taken to need the typical number of pages, or what it holds if that is more.
// If the pool jams all the same, the younger searches are evicted and start again later. The
// oldest never is, so there is always progress.

const STEWARD_LANES = 256u;
const JAM_MARKUP = 1.1;

struct Census {
    n_running: atomic<u32>,
    n_searching: atomic<u32>,
    n_starved: atomic<u32>,
    n_evicted: atomic<u32>,
    n_held: atomic<u32>,
    n_claimed: atomic<u32>,
    total_age: atomic<u32>,
    newest_ticket: atomic<u32>,
}

struct Verdict {
    is_jammed: bool,
    // Vacancies go to evicted searches first.
    n_readmitted: u32,
    n_admitted: u32,
}

var<workgroup> census: Census;
var<workgroup> verdict: Verdict;
var<workgroup> n_running_seen: atomic<u32>;
var<workgroup> n_evicted_seen: atomic<u32>;
var<workgroup> n_idle_seen: atomic<u32>;

fn pages_claimed() -> u32 {
    return u32(ceil(ledger.typical_pages * params.claim_share));
}

fn age_of(slot_ix: u32) -> u32 {
    return atomicLoad(&ledger.next_ticket) - slots[slot_ix].progress.ticket;
}

// Whether a search is nearer in age to the youngest than to the mean.
fn is_young(slot_ix: u32) -> bool {
    let least_age = atomicLoad(&ledger.next_ticket) - atomicLoad(&census.newest_ticket);
    let n_searching = atomicLoad(&census.n_searching);
    return (2u * age_of(slot_ix) - least_age) * n_searching < atomicLoad(&census.total_age);
}

fn count(slot_ix: u32) {
    let phase = slots[slot_ix].progress.phase;
    let n_held = slots[slot_ix].progress.n_pages;
    if phase == PHASE_EVICTED {
        atomicAdd(&census.n_evicted, 1u);
    }
    if holds_pages(phase) {
        atomicAdd(&census.n_running, 1u);
        atomicAdd(&census.n_held, n_held);
        atomicAdd(&census.n_claimed, max(n_held, pages_claimed()));
    }
    if phase == PHASE_SEARCHING {
        atomicAdd(&census.n_searching, 1u);
        atomicAdd(&census.n_starved, slots[slot_ix].progress.starved);
        atomicAdd(&census.total_age, age_of(slot_ix));
        atomicMax(&census.newest_ticket, slots[slot_ix].progress.ticket);
    }
}

// Blends the searches that just finished into the typical size.
fn learn(n_running: u32) {
    let memory = f32(max(n_running / 2u, 4u));
    let n_finished = f32(atomicExchange(&ledger.n_finished, 0u));
    let n_pages = f32(atomicExchange(&ledger.n_finished_pages, 0u));
    ledger.typical_pages = (ledger.typical_pages * memory + n_pages) / (memory + n_finished);
}

fn decide() -> Verdict {
    let pool = params.end_page - params.first_page;
    let n_running = atomicLoad(&census.n_running);
    let n_held = atomicLoad(&census.n_held);
    let n_claimed = atomicLoad(&census.n_claimed);
    let n_evicted = atomicLoad(&census.n_evicted);
    let is_crowded = atomicExchange(&ledger.is_crowded, 0u) != 0u;
    learn(n_running);

    if pool - n_held < atomicLoad(&census.n_starved) {
        if n_running == 1u {
            atomicStore(&output.exhausted, 1u);
        }
        // Jams that no finished search follows raise this until nobody else is admitted.
        ledger.typical_pages = min(JAM_MARKUP * ledger.typical_pages, f32(pool) / params.claim_share);
        ledger.may_continue = 0u;
        return Verdict(true, 0u, 0u);
    }
    var n_vacancies = max((pool - min(n_claimed, pool)) / pages_claimed(), u32(n_running == 0u));
    if is_crowded && n_running > 0u {
        n_vacancies = 0u;
    }
    let n_readmitted = min(n_vacancies, n_evicted);
    let n_idle = params.n_slots - n_running - n_evicted;
    ledger.may_continue = u32(n_claimed <= pool && n_readmitted == n_evicted && !is_crowded);
    return Verdict(false, n_readmitted, min(n_vacancies - n_readmitted, n_idle));
}

// Puts a slot on the roster, if it is to run.
fn enact(slot_ix: u32) {
    let progress = &slots[slot_ix].progress;
    let n_running = atomicLoad(&census.n_running);
    if progress.phase == PHASE_SEARCHING && verdict.is_jammed && is_young(slot_ix) {
        progress.phase = PHASE_EVICTED;
        atomicAdd(&output.n_evictions, 1u);
    } else if holds_pages(progress.phase) {
        slots[atomicAdd(&n_running_seen, 1u)].rostered_slot = slot_ix;
    } else if progress.phase == PHASE_EVICTED {
        let place = atomicAdd(&n_evicted_seen, 1u);
        if place < verdict.n_readmitted {
            slots[n_running + place].rostered_slot = slot_ix;
        }
    } else {
        let place = atomicAdd(&n_idle_seen, 1u);
        if place < verdict.n_admitted {
            slots[n_running + verdict.n_readmitted + place].rostered_slot = slot_ix;
        }
    }
}

@compute @workgroup_size(STEWARD_LANES)
fn main(@builtin(local_invocation_index) lane: u32) {
    for (var slot_ix = lane; slot_ix < params.n_slots; slot_ix += STEWARD_LANES) {
        count(slot_ix);
    }
    // The census is complete, and nobody reads the typical size any more.
    workgroupBarrier();
    storageBarrier();
    if lane == 0u {
        verdict = decide();
        atomicStore(&ledger.n_free, 0u);
        atomicStore(&ledger.n_taken, 0u);
        atomicStore(&ledger.slice_is_over, 0u);
    }
    workgroupBarrier();
    for (var slot_ix = lane; slot_ix < params.n_slots; slot_ix += STEWARD_LANES) {
        enact(slot_ix);
    }
    // The evicted have dropped out of the count. If there are any, nobody was admitted.
    workgroupBarrier();
    if lane == 0u {
        ledger.n_running = atomicLoad(&n_running_seen);
        ledger.n_rostered = ledger.n_running + verdict.n_readmitted + verdict.n_admitted;
    }
}
