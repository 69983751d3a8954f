// Optimal paths from distance labels, one workgroup for each query. `labels/mod.rs` in the model has
// the method, and the CPU backend has the same in plainer steps.
//
// There is no open list. The start and the goal are joined to the network (`ends`), their labels give
// the cost and the first vertex (`meet`), and the path is read arc by arc (`hubs`, `walk`).

import package::common::model_types::Query;
import package::common::saturating::UNREACHED;
import package::slots::runner::{PHASE_IDLE, run_slot, slice, slot_ix, slots, take_query};
import super::ends::{
    End, FIRSTS, IS_DIRECT, LASTS, N_KEPT, Offer, Ray, best_offer, count_ends, end_at, has_goal_set,
    has_joined_start, keep_ends, kept, n_goals, rays, reaches, scan, try_legs,
};
import super::hubs::{find_hubs, left_lasts};
import super::layout::{Layout, N_FILLED_QUAD};
import super::legs::AFTER_PASSED;
import super::meet::{Visit, after_fold, after_span, after_sum, choose, fold, span, sum, visit};
import super::tables::{ROOT, junction_at, quad};
import super::trail::{Trail, answer, arrive, finish, go_to, is_full, write_point};
import super::walk::{Position, after_finding, begin_walk, position_after, walk};

const IS_GRAPH = one_of(false, true);
// Whether the labels take several bindings, or are very long.
const IS_LARGE = one_of(false, true);
// The lanes have a bit each in some words.
const LANES = 32u;
const NONE = 0xffffffffu;
// The hubs whose costs are folded at once, and the most of a label.
const WINDOW = 128u;
const MOST_HUBS_IF_SMALL = 32u * WINDOW;
const MOST_HUBS = 1u << 16u;
const HUB_WORDS = select(MOST_HUBS_IF_SMALL, MOST_HUBS, IS_LARGE) / 32u;

struct Params {
    at: Layout,
    // The steps of a leg. With more of them than the two limits, its cost overflows.
    straight_cost: u32,
    diagonal_cost: u32,
    most_straight: u32,
    most_diagonal: u32,
    words_across: u32,
    most_hubs: u32,
    // The tasks that were sent to fill in the labels.
    n_filled: u32,
    // A path with more is left unfinished.
    most_points: u32,
    // A slot's scratch memory has room for a path, and then for the indices of the last vertices.
    scratch_words: u32,
    path_capacity: u32,
    // For an application's answers: the words of each, and where packed points go. Otherwise 0.
    answer_words: u32,
    first_packed: u32,
    n_packed: u32,
}

struct Progress {
    // The step that is due.
    phase: u32,
    // Its start moves on past the corners of dead rays.
    query: Query,
    cost: u32,
    n_ends: array<u32, 2>,
    // The first of the goals or ends that this step takes.
    cursor: u32,
    visit: Visit,
    trail: Trail,
    here: Position,
    // The lowest and the highest tight hub.
    tight: vec2u,
    // A search for hubs is from this position, and from this hub on.
    trial: Position,
    first_hub: u32,
    fewest_arcs: u32,
    n_found_lasts: u32,
    // `NONE` until some have been dropped.
    n_left_lasts: u32,
    // The arcs from `here` that are left to try, and a goal that is one leg from there.
    exits: vec2u,
    leg_goal: u32,
    // On a graph, the first vertices whose arcs are yet to be counted: this one through that one.
    tied: vec2u,
}

struct Slot {
    progress: Progress,
    rays: array<Ray, 16>,
    reaches: array<u32, 4>,
    kept: array<End, N_KEPT>,
    offers: array<Offer, LANES>,
    per_hub: array<u32, HUB_WORDS>,
    left_lasts: array<u32, LANES>,
}

@group(0) @binding(5) var<uniform> params: Params;

const STEP_SCAN = 1u;
const STEP_JOIN = 2u;
const STEP_SPAN = 3u;
const STEP_FOLD = 4u;
const STEP_SUM = 5u;
const STEP_CHOOSE = 6u;
const STEP_FIND_HUBS = 7u;
// Only lane 0 has work in this.
const STEP_WALK = 8u;
const STEP_ANSWER = 9u;
// The list of last vertices goes on in scratch memory, whose barriers are slow.
const STEP_FIND_HUBS_OF_MANY = 10u;

const GOALS_PER_STEP = 4u * LANES;

var<workgroup> state: Progress;
// First the folded cost for each hub of a window. In the walk a bit for each tight hub, which means
// nothing outside their range.
var<workgroup> per_hub: array<atomic<u32>, HUB_WORDS>;

fn is_built() -> bool {
    return quad(N_FILLED_QUAD).x == params.n_filled;
}

fn plan_step() -> u32 {
    if state.phase == PHASE_IDLE && take_query() {
        state.phase = STEP_SCAN;
        state.cost = UNREACHED;
        state.trail = Trail(state.query.start, NONE, 0u);
    }
    return state.phase;
}

// Lane 0 takes in what the lanes have found before any pause, so that it need not be kept.
fn next_step() -> u32 {
    switch state.phase {
        case STEP_SCAN: { return after_scan(); }
        case STEP_JOIN: { return after_join(); }
        case STEP_SPAN: { return after_span(); }
        case STEP_FOLD: { return after_fold(); }
        case STEP_SUM: { return after_sum(); }
        case STEP_CHOOSE: { return after_choice(); }
        case STEP_FIND_HUBS, STEP_FIND_HUBS_OF_MANY: { return after_finding(); }
        case STEP_WALK: { return STEP_WALK; }
        default: { return select(PHASE_IDLE, state.phase, slice.is_output_full); }
    }
}

fn after_scan() -> u32 {
    state.n_ends = array(count_ends(FIRSTS), count_ends(LASTS));
    state.cursor = 0u;
    slice.n_expansions += state.n_ends[FIRSTS] + state.n_ends[LASTS];
    slice.work_done += 6u;
    return STEP_JOIN;
}

fn join(lane: u32) {
    if state.cursor == 0u {
        keep_ends(lane);
    }
    if !IS_GRAPH {
        try_legs(lane, state.cursor, min(state.cursor + GOALS_PER_STEP, n_goals()));
    }
}

fn after_join() -> u32 {
    state.cursor += GOALS_PER_STEP;
    if !IS_GRAPH && state.cursor < n_goals() {
        slice.work_done += 4u;
        return STEP_JOIN;
    }
    // No path to a lone goal can beat a single leg.
    let is_settled = !has_goal_set() && best_offer.end >= IS_DIRECT;
    if is_settled || state.n_ends[FIRSTS] == 0u || state.n_ends[LASTS] == 0u {
        return STEP_CHOOSE;
    }
    state.visit.pending = 0u;
    return visit(ROOT);
}

fn after_choice() -> u32 {
    let best = best_offer;
    if state.cost == UNREACHED {
        if best.cost > state.query.bound {
            return STEP_ANSWER;
        }
        state.cost = best.cost;
    }
    if best.end >= IS_DIRECT {
        return arrive(best.end - IS_DIRECT);
    }
    let first = end_at(FIRSTS, best.end);
    state.tied = vec2u(best.end, best.last_tied);
    // Of several that cost the same, it is not yet known which has the fewest arcs.
    if has_joined_start() {
        return begin_walk(position_after(first, best.cost));
    }
    var trail = state.trail;
    go_to(&trail, junction_at(first.vertex).place);
    // The cost alone needs no walk, but it must show that the path goes on.
    if params.most_points == 1u && best.cost > 0u {
        write_point(&trail, trail.end);
    }
    state.trail = trail;
    if is_full(trail) {
        return finish();
    }
    // A corner has no arc along its dead ray, so the path goes on as if it began there.
    if !IS_GRAPH && (best.order & AFTER_PASSED) == 0u {
        state.query.start = trail.end;
        return STEP_SCAN;
    }
    return begin_walk(position_after(first, best.cost));
}

fn run_step(step: u32, lane: u32) {
    switch step {
        case STEP_SCAN: { scan(lane); }
        case STEP_JOIN: { join(lane); }
        case STEP_SPAN: { span(lane); }
        case STEP_FOLD: { fold(lane); }
        case STEP_SUM: { sum(lane); }
        case STEP_CHOOSE: { choose(); }
        case STEP_FIND_HUBS, STEP_FIND_HUBS_OF_MANY: { find_hubs(lane, step == STEP_FIND_HUBS_OF_MANY); }
        case STEP_ANSWER: { answer(lane); }
        default: {}
    }
    workgroupBarrier();
    if lane == 0u {
        var next = next_step();
        if next == STEP_WALK {
            next = walk();
        }
        state.phase = next;
    }
}

fn resume(lane: u32) {
    let slot = &slots.each[slot_ix];
    if lane == 0u {
        state = slot.progress;
        reaches = slot.reaches;
    }
    if slot.progress.phase == PHASE_IDLE {
        return;
    }
    best_offer = slot.offers[lane];
    left_lasts[lane] = slot.left_lasts[lane];
    if lane < 16u {
        rays[lane] = slot.rays[lane];
    }
    for (var ix = lane; ix < N_KEPT; ix += LANES) {
        kept[ix] = slot.kept[ix];
    }
    for (var ix = lane; ix < HUB_WORDS; ix += LANES) {
        atomicStore(&per_hub[ix], slot.per_hub[ix]);
    }
}

fn suspend(lane: u32) {
    let slot = &slots.each[slot_ix];
    if lane == 0u {
        slot.progress = state;
        slot.reaches = reaches;
    }
    if state.phase == PHASE_IDLE {
        return;
    }
    slot.offers[lane] = best_offer;
    slot.left_lasts[lane] = left_lasts[lane];
    if lane < 16u {
        slot.rays[lane] = rays[lane];
    }
    for (var ix = lane; ix < N_KEPT; ix += LANES) {
        slot.kept[ix] = kept[ix];
    }
    for (var ix = lane; ix < HUB_WORDS; ix += LANES) {
        slot.per_hub[ix] = atomicLoad(&per_hub[ix]);
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    run_slot(group.x, lane);
}
