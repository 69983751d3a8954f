// The least cost from any of the first vertices to any of the last.
//
// The regions that have ends of both kinds are visited depth first. In each, the labels of the last
// vertices are folded into one, a window of hubs at a time, and that of each first vertex is added.

import package::common::saturating::{UNREACHED, saturating_add};
import package::slots::runner::slice;
import super::ends::{FIRSTS, LASTS, Offer, best_offer, end_at, is_better, order_of_first};
import super::query::{LANES, NONE, STEP_CHOOSE, STEP_FOLD, STEP_SPAN, STEP_SUM, WINDOW, params, per_hub, state};
import super::tables::{
    add_all, common_ancestor, depth_of, is_within, lowest_bit, n_hubs_above, quad, vertex_at,
};

// This bounds the work of a step.
const ENDS_PER_STEP = 256u;

struct Visit {
    // The subtree that is visited, and then the lowest region that holds all its ends.
    region: u32,
    // A bit for each ancestor whose high half is yet to be visited.
    pending: u32,
    goes_low: u32,
    // The hubs that are left to do.
    first_hub: u32,
    end_hub: u32,
}

// What the lanes work out together.
struct Extremes {
    lowest: array<atomic<u32>, 2>,
    highest: array<atomic<u32>, 2>,
    any_end: atomic<u32>,
    cost: atomic<u32>,
    order: atomic<u32>,
    last_tied: atomic<u32>,
}

var<workgroup> extremes: Extremes;

// How the lanes share the labels of `n_ends`: a few lanes for each, which take neighbouring quads.
struct Team {
    member: u32,
    size: u32,
    first_end: u32,
    n_teams: u32,
}

fn team_of(lane: u32, n_ends: u32) -> Team {
    let shift = 5u - min(firstLeadingBit(2u * n_ends - 1u), 3u);
    return Team(lane & ((1u << shift) - 1u), 1u << shift, lane >> shift, LANES >> shift);
}

fn visit(subtree: u32) -> u32 {
    state.visit.region = subtree;
    slice.work_done += 1u + (state.n_ends[FIRSTS] + state.n_ends[LASTS]) / 128u;
    return STEP_SPAN;
}

fn span(lane: u32) {
    if lane < 2u {
        atomicStore(&extremes.lowest[lane], NONE);
        atomicStore(&extremes.highest[lane], 0u);
    }
    workgroupBarrier();
    for (var ix = lane; ix < state.n_ends[FIRSTS] + state.n_ends[LASTS]; ix += LANES) {
        let side = u32(ix >= state.n_ends[FIRSTS]);
        let end = end_at(side, ix - side * state.n_ends[FIRSTS]);
        let branch = vertex_at(end.vertex).branch;
        if is_within(branch, state.visit.region) {
            atomicMin(&extremes.lowest[side], branch);
            atomicMax(&extremes.highest[side], branch);
            atomicStore(&extremes.any_end, end.vertex);
        }
    }
}

// Lane 0 goes on to the region's first window.
fn after_span() -> u32 {
    let lowest = vec2u(atomicLoad(&extremes.lowest[FIRSTS]), atomicLoad(&extremes.lowest[LASTS]));
    let highest = vec2u(atomicLoad(&extremes.highest[FIRSTS]), atomicLoad(&extremes.highest[LASTS]));
    let region = common_ancestor(min(lowest.x, lowest.y), max(highest.x, highest.y));
    let member = vertex_at(atomicLoad(&extremes.any_end));
    let pending = state.visit.pending | select(0u, lowest_bit(region), all(highest > vec2u(region)));
    let first_hub = n_hubs_above(member, depth_of(state.visit.region));
    let end_hub = n_hubs_above(member, depth_of(region) + 1u);
    let goes_low = u32(all(lowest < vec2u(region)));
    state.visit = Visit(region, pending, goes_low, select(first_hub & ~3u, end_hub, first_hub == end_hub), end_hub);
    return next_window();
}

fn next_window() -> u32 {
    let done = state.visit;
    if done.first_hub < done.end_hub {
        return charge(STEP_FOLD, LASTS, 0u);
    }
    if done.goes_low != 0u {
        return visit(done.region - lowest_bit(done.region) / 2u);
    }
    if done.pending == 0u {
        return STEP_CHOOSE;
    }
    let bit = lowest_bit(done.pending);
    state.visit.pending -= bit;
    return visit(((done.region & ~(bit - 1u)) | bit) + bit / 2u);
}

fn charge(step: u32, side: u32, first_end: u32) -> u32 {
    state.cursor = first_end;
    slice.work_done += 1u + min(state.n_ends[side] - first_end, ENDS_PER_STEP) / 16u;
    return step;
}

fn after_fold() -> u32 {
    if state.cursor + ENDS_PER_STEP < state.n_ends[LASTS] {
        return charge(STEP_FOLD, LASTS, state.cursor + ENDS_PER_STEP);
    }
    return charge(STEP_SUM, FIRSTS, 0u);
}

fn after_sum() -> u32 {
    if state.cursor + ENDS_PER_STEP < state.n_ends[FIRSTS] {
        return charge(STEP_SUM, FIRSTS, state.cursor + ENDS_PER_STEP);
    }
    state.visit.first_hub += WINDOW;
    return next_window();
}

fn fold(lane: u32) {
    let it = state.visit;
    for (var ix = lane; ix < WINDOW && state.cursor == 0u; ix += LANES) {
        atomicStore(&per_hub[ix], UNREACHED);
    }
    workgroupBarrier();
    let n_hubs = min(it.end_hub - it.first_hub, WINDOW);
    let n_ends = min(state.n_ends[LASTS] - state.cursor, ENDS_PER_STEP);
    let team = team_of(lane, n_ends);
    for (var ix = team.first_end; ix < n_ends; ix += team.n_teams) {
        let last = end_at(LASTS, state.cursor + ix);
        let vertex = vertex_at(last.vertex);
        let label = params.at.from_costs + (vertex.label + it.first_hub) / 4u;
        let end = select(0u, n_hubs, is_within(vertex.branch, it.region));
        for (var hub = 4u * team.member; hub < end; hub += 4u * team.size) {
            // Past the region's hubs, the two sides' labels have different ones.
            let is_hub = hub + vec4u(0u, 1u, 2u, 3u) < vec4u(n_hubs);
            let costs = select(vec4u(UNREACHED), add_all(quad(label + hub / 4u), vec4u(last.cost)), is_hub);
            atomicMin(&per_hub[hub], costs.x);
            atomicMin(&per_hub[hub + 1u], costs.y);
            atomicMin(&per_hub[hub + 2u], costs.z);
            atomicMin(&per_hub[hub + 3u], costs.w);
        }
    }
}

fn folded_quad(hub: u32) -> vec4u {
    return vec4u(atomicLoad(&per_hub[hub]), atomicLoad(&per_hub[hub + 1u]), atomicLoad(&per_hub[hub + 2u]), atomicLoad(&per_hub[hub + 3u]));
}

fn sum(lane: u32) {
    let it = state.visit;
    let n_hubs = min(it.end_hub - it.first_hub, WINDOW);
    let n_ends = min(state.n_ends[FIRSTS] - state.cursor, ENDS_PER_STEP);
    let team = team_of(lane, n_ends);
    for (var ix = team.first_end; ix < n_ends; ix += team.n_teams) {
        let first = end_at(FIRSTS, state.cursor + ix);
        let vertex = vertex_at(first.vertex);
        let label = params.at.to_costs + (vertex.label + it.first_hub) / 4u;
        let end = select(0u, n_hubs, is_within(vertex.branch, it.region));
        var least = vec4u(UNREACHED);
        for (var hub = 4u * team.member; hub < end; hub += 4u * team.size) {
            least = min(least, add_all(quad(label + hub / 4u), folded_quad(hub)));
        }
        let cost = saturating_add(min(min(least.x, least.y), min(least.z, least.w)), first.cost);
        if cost <= best_offer.cost && cost != UNREACHED {
            let last_tied = max(state.cursor + ix, select(0u, best_offer.last_tied, cost == best_offer.cost));
            let offer = Offer(cost, order_of_first(first.vertex), state.cursor + ix, 0u);
            if is_better(offer, best_offer) {
                best_offer = offer;
            }
            best_offer.last_tied = last_tied;
        }
    }
}

// Every lane learns the best of all offers.
fn choose() {
    let own = best_offer;
    atomicStore(&extremes.cost, UNREACHED);
    atomicStore(&extremes.order, NONE);
    atomicStore(&extremes.last_tied, 0u);
    workgroupBarrier();
    atomicMin(&extremes.cost, own.cost);
    workgroupBarrier();
    let is_cheapest = own.cost == atomicLoad(&extremes.cost);
    if is_cheapest {
        atomicMin(&extremes.order, own.order);
        atomicMax(&extremes.last_tied, own.last_tied);
    }
    workgroupBarrier();
    if is_cheapest && own.order == atomicLoad(&extremes.order) {
        atomicStore(&extremes.any_end, own.end);
    }
    workgroupBarrier();
    best_offer = Offer(atomicLoad(&extremes.cost), atomicLoad(&extremes.order), atomicLoad(&extremes.any_end), atomicLoad(&extremes.last_tied));
}
