// The vertices at which a query's paths can enter the network and leave it.
//
// They can be any number. Each is worked out from its index, and the first few are kept at hand.

import package::common::grid::is_diagonal;
import package::common::saturating::UNREACHED;
import package::slots::goal_sets::GOAL_SET;
import super::corners::{entries_after, is_diagonal_clear, plain_stop, run_from, stops_at};
import super::legs::{cost_of, leg_between, order_of, order_when_passed};
import super::query::{IS_GRAPH, LANES, NONE, state};
import super::tables::{junction_at, word};

// For each set the numbers of its goals and of its last vertices, the goals, and then for each last
// vertex its number, its leg's cost and its goal. For each start on a mesh the number of its first
// vertices, and then the number and the cost of each, in order.
@group(0) @binding(6) var<storage, read> goal_sets: array<u32>;

const FIRSTS = 0u;
const LASTS = 1u;
// Workgroup memory limits how many queries a GPU runs at once, so there is as little as will do.
const N_KEPT = 64u;
const N_KEPT_LASTS = 16u;

struct End {
    vertex: u32,
    // Of the leg between it and the start, or the goal.
    cost: u32,
}

// The corners that one direction gives: a range of the lines' entries, or else just the one.
struct Ray {
    first: u32,
    count: u32,
}

// A path that begins with a first vertex, or is one leg to a goal.
struct Offer {
    cost: u32,
    order: u32,
    // That vertex's index, or that goal with the bit `IS_DIRECT`.
    end: u32,
    // The highest index of any first vertex that gives this cost.
    last_tied: u32,
}

const IS_DIRECT = 1u << 31u;

// For the start and then the goal, a ray for each direction.
var<workgroup> rays: array<Ray, 16>;
// How far the start's rays go.
var<workgroup> reaches: array<u32, 4>;
// Some last vertices, and then some first ones.
var<workgroup> kept: array<End, N_KEPT>;
// The best that this lane has seen.
var<private> best_offer: Offer;

fn has_goal_set() -> bool {
    return state.query.goal >= GOAL_SET;
}

// Whether the host has listed the first vertices.
fn has_joined_start() -> bool {
    return IS_GRAPH && state.query.start >= GOAL_SET;
}

fn start_word(ix: u32) -> u32 {
    return goal_sets[state.query.start - GOAL_SET + ix];
}

fn goal_set_word(ix: u32) -> u32 {
    return goal_sets[state.query.goal - GOAL_SET + ix];
}

fn n_goals() -> u32 {
    if has_goal_set() {
        return goal_set_word(0u);
    }
    return 1u;
}

fn goal_at(ix: u32) -> u32 {
    if has_goal_set() {
        return goal_set_word(2u + ix);
    }
    return state.query.goal;
}

// A leg from the start turns off a straight ray, and one to the goal turns onto a diagonal.
fn is_turning(ray_ix: u32) -> bool {
    return is_diagonal(ray_ix) == (ray_ix >= 8u);
}

fn scan(lane: u32) {
    best_offer = Offer(UNREACHED, NONE, 0u, 0u);
    if IS_GRAPH || lane >= select(16u, 8u, has_goal_set()) {
        return;
    }
    let cell = select(state.query.start, state.query.goal, lane >= 8u);
    let direction = lane % 8u;
    let run = run_from(cell, direction, lane < 8u && is_turning(lane));
    if is_turning(lane) {
        let entries = entries_after(cell, direction, run.length);
        rays[lane] = Ray(entries.x, entries.y);
        if lane < 8u {
            reaches[direction / 2u] = run.length;
        }
    } else {
        let corner = plain_stop(run, direction);
        rays[lane] = Ray(corner, u32(corner != NONE));
    }
}

fn count_ends(side: u32) -> u32 {
    if side == LASTS && has_goal_set() {
        return goal_set_word(1u);
    }
    if side == FIRSTS && has_joined_start() {
        return start_word(0u);
    }
    if IS_GRAPH {
        return 1u;
    }
    var count = 0u;
    for (var ray_ix = 8u * side; ray_ix < 8u * side + 8u; ray_ix++) {
        count += rays[ray_ix].count;
    }
    return count;
}

fn corner_of(side: u32, end_ix: u32) -> u32 {
    var ray_ix = 8u * side;
    var ix = end_ix;
    while ix >= rays[ray_ix].count {
        ix -= rays[ray_ix].count;
        ray_ix++;
    }
    if is_turning(ray_ix) {
        return word(0u, rays[ray_ix].first + ix);
    }
    return rays[ray_ix].first;
}

fn listed_last(ix: u32, field: u32) -> u32 {
    return goal_set_word(2u + n_goals() + 3u * ix + field);
}

fn work_out_end(side: u32, ix: u32) -> End {
    if side == LASTS && has_goal_set() {
        return End(listed_last(ix, 0u), listed_last(ix, 1u));
    }
    if side == FIRSTS && has_joined_start() {
        return End(start_word(1u + 2u * ix), start_word(2u + 2u * ix));
    }
    let own_end = select(state.query.start, state.query.goal, side == LASTS);
    if IS_GRAPH {
        return End(own_end, 0u);
    }
    let corner = corner_of(side, ix);
    return End(corner, cost_of(leg_between(own_end, junction_at(corner).place)));
}

fn goal_of_last(ix: u32) -> u32 {
    if has_goal_set() {
        return listed_last(ix, 2u);
    }
    return state.query.goal;
}

// The order of the leg from the start to a first vertex.
fn order_of_first(vertex: u32) -> u32 {
    if IS_GRAPH {
        return vertex;
    }
    let leg = leg_between(state.query.start, junction_at(vertex).place);
    return select(order_of(leg), order_when_passed(leg), leg.n_diagonal == 0u && !stops_at(vertex, leg.straight));
}

fn n_kept_lasts() -> u32 {
    return min(state.n_ends[LASTS], N_KEPT_LASTS);
}

fn keep_ends(lane: u32) {
    for (var ix = lane; ix < min(n_kept_lasts() + state.n_ends[FIRSTS], N_KEPT); ix += LANES) {
        let is_last = ix < n_kept_lasts();
        kept[ix] = work_out_end(select(FIRSTS, LASTS, is_last), select(ix - n_kept_lasts(), ix, is_last));
    }
}

fn end_at(side: u32, ix: u32) -> End {
    let place = select(n_kept_lasts() + ix, ix, side == LASTS);
    if place < select(N_KEPT, N_KEPT_LASTS, side == LASTS) {
        return kept[place];
    }
    return work_out_end(side, ix);
}

fn is_better(offer: Offer, other: Offer) -> bool {
    return offer.cost < other.cost || (offer.cost == other.cost && offer.order < other.order);
}

// Tries the single leg to each of some goals.
fn try_legs(lane: u32, first_ix: u32, end_ix: u32) {
    for (var ix = first_ix + lane; ix < end_ix; ix += LANES) {
        let leg = leg_between(state.query.start, goal_at(ix));
        let offer = Offer(cost_of(leg), order_of(leg), goal_at(ix) | IS_DIRECT, 0u);
        if leg.n_straight <= reaches[leg.straight / 2u] && is_better(offer, best_offer) {
            if is_diagonal_clear(state.query.start, leg) {
                best_offer = offer;
            }
        }
    }
}
