// Lane 0 reads the tie rule's path out of the labels. `walk.rs` does the same on the CPU.
//
// The next arc is the best that the label has for any tight hub, and those for which it has another
// are tight no more. Only past a tight hub can others become tight, and all lanes then look for them.

import model::{AT_HUB, N_RANKS};
import package::common::saturating::saturating_add;
import package::slots::runner::slice;
import super::ends::{End, FIRSTS, LASTS, end_at, goal_of_last};
import super::hubs::{
    begin_finding, go_on_finding, has_found_all, last_ix_at, n_lasts, next_hub,
};
import super::layout::Junction;
import super::legs::{leg_between, order_of};
import super::query::{IS_GRAPH, NONE, STEP_WALK, params, per_hub, state};
import super::tables::{exit_at, is_within, junction_at, tie_at, vertex_at, word};
import super::trail::{arrive, finish, go_to, is_full};

const ARCS_PER_STEP = 128u;

// A vertex, and what is left from there. The arcs are counted on a graph only.
struct Position {
    vertex: u32,
    label: u32,
    cost: u32,
    n_arcs: u32,
}

fn position_after(first: End, whole_cost: u32) -> Position {
    return Position(first.vertex, vertex_at(first.vertex).label, whole_cost - first.cost, NONE);
}

fn begin_walk(first: Position) -> u32 {
    state.here = first;
    state.trial = first;
    state.first_hub = 0u;
    state.n_left_lasts = NONE;
    return begin_finding();
}

fn past(here: Position, exit_ix: u32) -> Position {
    let exit = exit_at(exit_ix);
    return Position(exit.head, exit.label, here.cost - exit.weight, here.n_arcs - 1u);
}

fn after_finding() -> u32 {
    if !has_found_all() {
        return go_on_finding();
    }
    if state.n_found_lasts > 0u {
        state.n_left_lasts = state.n_found_lasts;
        state.here = state.trial;
        return STEP_WALK;
    }
    if state.n_left_lasts == NONE {
        return after_counting();
    }
    state.exits.x++;
    return try_exit();
}

// The first searches on a graph only count the arcs, from each first vertex that may be tied.
fn after_counting() -> u32 {
    if state.fewest_arcs < state.here.n_arcs {
        state.here = Position(state.trial.vertex, state.trial.label, state.trial.cost, state.fewest_arcs);
    }
    state.trial = state.here;
    if state.tied.x < state.tied.y {
        state.tied.x++;
        let first = end_at(FIRSTS, state.tied.x);
        state.trial = position_after(first, max(state.cost, first.cost));
    }
    return begin_finding();
}

// Looks for hubs past the next of `state.exits`. A rank stands for several only where there are very many.
fn try_exit() -> u32 {
    for (; state.exits.x < state.exits.y && is_before_leg(state.exits.x); state.exits.x++) {
        if exit_at(state.exits.x).weight <= state.here.cost {
            state.trial = past(state.here, state.exits.x);
            return begin_finding();
        }
    }
    return arrive(state.leg_goal);
}

fn is_before_leg(exit_ix: u32) -> bool {
    if state.leg_goal == NONE || IS_GRAPH {
        return state.leg_goal == NONE;
    }
    let head = junction_at(exit_at(exit_ix).head).place;
    return order_of(leg_between(state.trail.end, head)) < order_of(leg_between(state.trail.end, state.leg_goal));
}

// The best rank that `label` has for any `tight` hub. Those for which it has another are dropped.
fn keep_best(label: u32, tight: ptr<function, vec2u>) -> u32 {
    let all = *tight;
    var best = tie_at(params.at.to_ties, label + all.x) & AT_HUB;
    (*tight).y = all.x;
    for (var hub = all.x; hub != all.y;) {
        hub = next_hub(hub);
        let rank = tie_at(params.at.to_ties, label + hub) & AT_HUB;
        if rank > best {
            atomicAnd(&per_hub[hub / 32u], ~(1u << (hub % 32u)));
        } else {
            *tight = vec2u(select((*tight).x, hub, rank < best), hub);
            best = rank;
        }
        n_extra_ranks++;
    }
    return best;
}

var<private> n_extra_ranks: u32;

// The best rank of the paths whose highest vertex is `here` itself. It notes a goal that is one leg away.
fn leave_hub(here: Position, hub_ix: u32) -> u32 {
    let branch = vertex_at(here.vertex).branch;
    var best = NONE;
    for (var ix = 0u; ix < n_lasts(); ix++) {
        let last = end_at(LASTS, last_ix_at(ix));
        let there = vertex_at(last.vertex);
        if is_within(there.branch, branch) {
            let tie = tie_at(params.at.from_ties, there.label + hub_ix);
            if saturating_add(word(params.at.from_costs, there.label + hub_ix), last.cost) == here.cost {
                best = min(best, tie);
                if last.vertex == here.vertex {
                    state.leg_goal = goal_of_last(last_ix_at(ix));
                }
            }
        }
    }
    n_extra_ranks += n_lasts();
    return best & AT_HUB;
}

// Follows arcs until hubs must be found again, or the step has been long enough.
fn walk() -> u32 {
    var here = state.here;
    var tight = state.tight;
    var trail = state.trail;
    var junction: Junction;
    var rank: u32;
    var n_arcs = 0u;
    var is_past_hub = false;
    n_extra_ranks = 0u;
    state.leg_goal = NONE;
    for (; n_arcs + n_extra_ranks / 8u < ARCS_PER_STEP; n_arcs++) {
        let before = tight;
        junction = junction_at(here.vertex);
        rank = keep_best(here.label, &tight);
        go_to(&trail, junction.place);
        if before.y == junction.hub_ix {
            let own_rank = leave_hub(here, junction.hub_ix);
            is_past_hub = own_rank <= rank || state.leg_goal != NONE;
            tight.x = select(tight.x, junction.hub_ix, own_rank < rank);
            rank = min(rank, own_rank);
        }
        if is_past_hub || junction.n_exits > N_RANKS || is_full(trail) {
            is_past_hub = true;
            state.first_hub = select(tight.x, before.x, junction.n_exits > N_RANKS);
            break;
        }
        here = past(here, junction.first_exit + rank);
    }
    slice.work_done += 1u + n_arcs / 2u + n_extra_ranks / 16u;
    slice.n_expansions += n_arcs + 1u;
    state.here = here;
    state.tight = tight;
    state.trail = trail;
    if is_full(trail) {
        return finish();
    }
    if !is_past_hub {
        return STEP_WALK;
    }
    let count = (junction.n_exits + N_RANKS - 1u) / N_RANKS;
    state.exits = junction.first_exit + min(vec2u(rank, rank + 1u) * count, vec2u(junction.n_exits));
    return try_exit();
}
