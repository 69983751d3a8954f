// A* from the goals back to the start, one workgroup for each search.
//
// A* is from Hart, Nilsson and Raphael (1968). In place of its priority queue, this has the
// near-far list of Davidson, Baxter, Garland and Owens, "Work-Efficient Parallel GPU Methods for
// Single-Source Shortest Paths" (2014), a two-bucket form of Meyer and Sanders' delta-stepping.
// Unlike there, entries are ordered by estimate, and delta adapts during the search.
//
// The open list has two parts: moves that are due are in the near list, and cells whose estimate
// is above a threshold wait in the far list. In outline:
//
//     seed the near list with the goals
//     loop
//         expand the near list until it is empty
//         stop if no far estimate is within the best cost found
//         raise the threshold, and split what is now due off the far list
//     trace the path forwards from the start
//
// This runs as a series of short steps. Lane 0 plans a step, and then each lane does one item of
// it. A search can therefore pause between any two steps and go on in the next dispatch, which is
// how it waits for pages or for room in the output, and why no dispatch runs long.

import package::common::saturating::{UNREACHED, saturating_add};
import super::bindings::{
    MAX_STAMP, PHASE_IDLE, PHASE_SEARCHING, Progress, STAGE_BOTH, STAGE_JOINING, goals, holds_pages,
    output, pool, searches,
};
import super::costs::{NOT_MAPPED_YET, find_or_map_cost, known_cost, lower_cost, starved};
import super::delta::{next_delta, note_moves, note_rework};
import super::entry::{
    Entry, cell_of, cost_of, deferred, forward_seed_at, is_forward, is_improvement, seed_at,
};
import super::far_list::{
    far_entry, far_length, far_needs_spill, least_far, plan_spill, plan_split, push_far, spill,
    spilled_entry,
};
import super::grid_moves::{WEIGHTED, load_surroundings, onward_moves, push_moves};
import super::heuristic::estimate_of;
import super::landmarks::{choose_landmarks, meeting_estimate};
import super::near_list::{near_entry, plan_expand, put_near, reserve_near, settle_near};
import super::resume::{load_progress, resume, suspend};
import super::slice::{slice_goes_on, take_slot};
import super::trace::{begin_trace, emit_points, look_ahead, plan_trace};
import super::variant::LANES;
@publish import super::bindings::{layer, params, weights};
@if(!IN_PLACE) @publish import super::emit_records::plan_emit;
@if(IN_PLACE) @publish import super::emit_in_place::plan_emit;

// Whether answers stay on the GPU, instead of being read back as records.
const IN_PLACE = one_of(false, true);
const HAS_LANDMARKS = one_of(false, true);
const IS_VARIANT = !(IN_PLACE && HAS_LANDMARKS);
// On equal weights so many cells tie that a second search costs more steps than it saves.
const IS_BIDIRECTIONAL = HAS_LANDMARKS && WEIGHTED;

const STEP_PAUSE = 0u;
const STEP_SEED = 1u;
const STEP_EXPAND = 2u;
const STEP_SPLIT = 3u;
const STEP_SPLIT_SPILLED = 4u;
const STEP_SPILL = 5u;
const STEP_TRACE = 6u;
const STEP_EMIT = 7u;

struct Step {
    kind: u32,
    // The items are `count` entries from `first` on, in whichever list the kind implies.
    first: u32,
    count: u32,
    // Whether lanes are about to touch storage that other lanes touched in earlier steps.
    needs_fence: u32,
}

const PAUSE = Step(STEP_PAUSE, 0u, 0u, 0u);

// Lane 0 alone writes `state`, between steps. What lanes change during a step is atomic.
var<workgroup> state: Progress;
var<workgroup> planned: Step;
// The best cost found so far, or else the highest worth finding.
var<workgroup> bound: atomic<u32>;
var<workgroup> n_expansions: atomic<u32>;

var<private> n_expanded_by_lane: u32;

// Makes one move. If it is the best way yet to its cell, queues the moves that lead on.
fn expand(entry: Entry) {
    let cell = cell_of(entry);
    let surroundings = load_surroundings(entry);
    let cost_ix = find_or_map_cost(cell, is_forward(entry));
    if cost_ix == NOT_MAPPED_YET {
        retry(entry);
        return;
    }
    let known = lower_cost(cost_ix, cost_of(entry));
    // These overlap the wait for `known`.
    let estimate = estimate_of(entry);
    var by_other_search = UNREACHED;
    if IS_BIDIRECTIONAL && state.stage == STAGE_BOTH {
        by_other_search = saturating_add(cost_of(entry), known_cost(cell, !is_forward(entry)));
    }
    let onward = onward_moves(entry, surroundings);
    if !is_improvement(entry, known) {
        return;
    }
    if known > cost_of(entry) && saturating_add(known - cost_of(entry), estimate) < state.threshold {
        note_rework();
    }
    // Two lanes that meet in one step may miss each other. The search then only takes longer.
    if by_other_search != UNREACHED {
        atomicMin(&bound, by_other_search);
    }
    if cell == state.search.start && !is_forward(entry) {
        atomicMin(&bound, cost_of(entry));
        return;
    }

    if onward == 0u || estimate > atomicLoad(&bound) {
        n_expanded_by_lane += u32(onward == 0u);
        return;
    }
    if estimate <= state.threshold && push_moves(entry, surroundings.node, onward) {
        n_expanded_by_lane++;
    } else {
        push_far(deferred(entry), estimate);
    }
}

// Queues a move again, because its page was not ready.
fn retry(entry: Entry) {
    if !put_near(reserve_near(1u), entry) {
        push_far(entry, estimate_of(entry));
    }
}

// Sorts an entry of the far list under the new threshold.
fn split(entry: Entry) {
    let estimate = estimate_of(entry);
    if estimate > atomicLoad(&bound) {
        return;
    }
    if estimate <= state.threshold {
        // The step was planned with room for every lane.
        _ = put_near(reserve_near(1u), entry);
    } else {
        push_far(entry, estimate);
    }
}

fn plan_search() -> Step {
    let n_near = settle_near();
    if atomicLoad(&starved) != 0u {
        return PAUSE;
    }
    if far_needs_spill() {
        return plan_spill();
    }
    // Expanding comes first whenever it can use all lanes, which keeps the near list short.
    if n_near < LANES {
        if state.search.n_goals > 0u {
            let step = Step(STEP_SEED, state.search.first_goal, min(state.search.n_goals, LANES), 0u);
            state.search.first_goal += step.count;
            state.search.n_goals -= step.count;
            return step;
        }
        if state.n_unsplit > 0u {
            return plan_split();
        }
    }
    if n_near > 0u {
        note_moves(min(n_near, LANES));
        return plan_expand(n_near);
    }

    // Ties with the best cost are settled too: the tie rule needs every cheapest path.
    let least_estimate = atomicExchange(&least_far, UNREACHED);
    if least_estimate > atomicLoad(&bound) {
        return begin_trace();
    }
    state.threshold = saturating_add(least_estimate, next_delta());
    let have_met = IS_BIDIRECTIONAL && state.stage == STAGE_BOTH && least_estimate > meeting_estimate(atomicLoad(&bound));
    if have_met {
        state.stage = STAGE_JOINING;
        state.threshold = UNREACHED - 1u;
    }
    state.n_unsplit = far_length();
    var step = plan_split();
    step.needs_fence = u32(step.kind == STEP_SPLIT_SPILLED || have_met);
    return step;
}

// Starts the slot's next search, if there is one and the pool has room for it.
fn begin_search() -> bool {
    if state.stamp == MAX_STAMP || (state.stamp > 0u && pool.may_continue == 0u) {
        return false;
    }
    var ticket = state.ticket;
    if state.phase == PHASE_IDLE {
        ticket = atomicAdd(&pool.next_ticket, 1u);
        if ticket >= params.n_tickets {
            atomicMin(&pool.next_ticket, params.n_tickets);
            return false;
        }
    }
    var fresh = Progress();
    fresh.phase = PHASE_SEARCHING;
    fresh.ticket = ticket;
    fresh.stamp = state.stamp + 1u;
    fresh.search = searches[ticket & params.search_mask];
    fresh.least_far = UNREACHED;
    fresh.bucket.n_units = params.first_delta;
    if HAS_LANDMARKS {
        fresh.goal = goals[fresh.search.first_goal & params.goal_mask];
        fresh.landmarks = choose_landmarks(fresh.search.start, fresh.goal);
    }
    load_progress(fresh);
    if IS_BIDIRECTIONAL && params.forward_bit != 0u && fresh.search.n_goals == 1u && fresh.search.escapes == 0u {
        state.stage = STAGE_BOTH;
        _ = put_near(reserve_near(1u), forward_seed_at(fresh.search.start));
    }
    return true;
}

fn plan_step() -> Step {
    if !holds_pages(state.phase) && !begin_search() {
        return PAUSE;
    }
    if state.phase == PHASE_SEARCHING {
        return plan_search();
    }
    return plan_trace();
}

// The entry that a lane works on, if the step is one on entries.
fn entry_for(step: Step, lane: u32) -> Entry {
    if step.kind == STEP_EXPAND {
        return near_entry(step.first + lane);
    } else if step.kind == STEP_SPLIT_SPILLED {
        return spilled_entry(step.first + lane);
    } else if step.kind == STEP_SEED {
        return seed_at(goals[(step.first + lane) & params.goal_mask]);
    }
    return far_entry(step.first + lane);
}

fn run_step(step: Step, entry: Entry, lane: u32) {
    if step.kind == STEP_EMIT {
        emit_points(step, lane);
    } else if lane >= step.count {
        return;
    } else if step.kind == STEP_EXPAND {
        expand(entry);
    } else if step.kind == STEP_SPILL {
        spill(entry, lane);
    } else if step.kind == STEP_TRACE {
        look_ahead(lane);
    } else {
        split(entry);
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if !take_slot(group.x, lane) {
        return;
    }
    resume(lane);

    var n_steps = 0u;
    loop {
        // Lane 0 plans from what every lane did in the last step.
        workgroupBarrier();
        if lane == 0u {
            planned = PAUSE;
            if slice_goes_on(n_steps) {
                planned = plan_step();
            }
        }
        let step = workgroupUniformLoad(&planned);
        if step.kind == STEP_PAUSE {
            break;
        }
        if step.needs_fence != 0u {
            storageBarrier();
        }
        let entry = entry_for(step, lane);
        // The entries have been read, so their places in the lists can be filled again.
        workgroupBarrier();
        run_step(step, entry, lane);
        n_steps++;
    }

    atomicAdd(&n_expansions, n_expanded_by_lane);
    suspend(lane);
    // A driver may end the loop above early, and then the launch must not look complete.
    if lane == 0u && planned.kind == STEP_PAUSE {
        atomicAdd(&output.n_steps, n_steps);
        atomicAdd(&output.n_expansions, atomicLoad(&n_expansions));
        atomicAdd(&output.n_groups_done, 1u);
    }
}
