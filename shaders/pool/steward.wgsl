// Decides, between slices, which slots may search, so that the page pool is well used but does
// not run dry. It changes when a search runs, never what it finds.
//
// Each search is taken to need the typical number of pages, or what it holds if that is more.
// If the pool jams all the same, the younger searches are evicted and start again later. The
// oldest never is, so there is always progress.

const STEWARD_LANES = 256u;

struct Census {
    n_running: atomic<u32>,
    n_searching: atomic<u32>,
    n_starved: atomic<u32>,
    n_evicted: atomic<u32>,
    n_held: atomic<u32>,
    n_claimed: atomic<u32>,
    total_age: atomic<u32>,
}

struct Verdict {
    is_jammed: bool,
    // Vacancies go to evicted searches first.
    n_readmitted: u32,
    n_admitted: u32,
}

var<workgroup> census: Census;
var<workgroup> verdict: Verdict;
var<workgroup> n_evicted_seen: atomic<u32>;
var<workgroup> n_idle_seen: atomic<u32>;

fn pages_claimed() -> u32 {
    return u32(ceil(ledger.typical_pages * params.claim_share));
}

fn age_of(slot_ix: u32) -> u32 {
    return atomicLoad(&ledger.next_ticket) - slots[slot_ix].progress.ticket;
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
    learn(n_running);

    if pool - n_held < atomicLoad(&census.n_starved) {
        if n_running == 1u {
            atomicStore(&output.exhausted, 1u);
        }
        // Until one of them finishes, there must be no vacancy for those now evicted.
        let needed = 2.0 * f32(pool) / (f32(n_running) * params.claim_share);
        ledger.typical_pages = min(max(1.25 * ledger.typical_pages, needed), 2.0 * f32(pool));
        ledger.may_continue = 0u;
        return Verdict(true, 0u, 0u);
    }
    let n_vacancies = max((pool - min(n_claimed, pool)) / pages_claimed(), u32(n_running == 0u));
    let n_readmitted = min(n_vacancies, n_evicted);
    ledger.may_continue = u32(n_claimed <= pool && n_readmitted == n_evicted);
    return Verdict(false, n_readmitted, n_vacancies - n_readmitted);
}

fn enact(slot_ix: u32) {
    let progress = &slots[slot_ix].progress;
    var is_admitted = false;
    if progress.phase == PHASE_IDLE {
        is_admitted = atomicAdd(&n_idle_seen, 1u) < verdict.n_admitted;
    } else if progress.phase == PHASE_EVICTED {
        is_admitted = atomicAdd(&n_evicted_seen, 1u) < verdict.n_readmitted;
    } else if progress.phase == PHASE_SEARCHING && verdict.is_jammed {
        if age_of(slot_ix) * atomicLoad(&census.n_searching) < atomicLoad(&census.total_age) {
            progress.phase = PHASE_EVICTED;
            atomicAdd(&output.n_evictions, 1u);
        }
    }
    progress.admitted = u32(is_admitted);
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
    }
    workgroupBarrier();
    for (var slot_ix = lane; slot_ix < params.n_slots; slot_ix += STEWARD_LANES) {
        enact(slot_ix);
    }
}
