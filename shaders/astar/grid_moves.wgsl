// The successor function of a grid. A move of the backward search goes from a cell to a neighbour
// that can step into it. A forward search runs only where each move is open both ways.

import model::{RING_IN_COLUMN, RING_IN_ROW, RING_IN_SHIFTED_COLUMN, RING_IN_SHIFTED_ROW};
import package::common::distance::{HEXAGONS_IN_ROWS, shift_of};
import package::common::grid::{
    has_direction, is_diagonal, neighbour, opposite, tiled_index, turned, turned_set, unpack_cell,
};
import package::common::move_cost::{WIDE, move_costs, weighted_node};
import package::common::saturating::{saturating_add, saturating_scale};
import super::bindings::params;
import super::entry::{Entry, cell_of, cost_of, heading_of, is_forward, is_seed, move_into};
import super::near_list::{put_near, reserve_near};
import super::search::state;
import super::variant::{LANES, NEAR_CAPACITY};

// Whether the cost of a step depends on the cell.
const WEIGHTED = one_of(false, true);
const IS_HEX = one_of(false, true);
// A longer near list is only for tuning.
const IS_VARIANT = (WEIGHTED || !WIDE) && (!IS_HEX || NEAR_CAPACITY == 2u * LANES);

// Any direction of each kind, for `search_cost`.
const STRAIGHT = 0u;
const DIAGONAL = 1u;

struct Node {
    entries: u32,
    weight: u32,
}

struct Surroundings {
    node: Node,
    // The node that the move came from.
    parent: Node,
}

fn node_at(cell: u32) -> Node {
    let bits = weighted_node(tiled_index(cell, params.tiles_across));
    return Node(bits & 0xffu, bits >> 8u);
}

// On a uniform layer the host has multiplied the one weight into the step costs.
fn step_cost(direction: u32, left: u32, entered: u32) -> u32 {
    let costs = select(vec2u(params.weights.straight, params.weights.diagonal), move_costs(left, entered), WIDE);
    let cost = select(costs.x, costs.y, is_diagonal(direction));
    return select(cost, saturating_scale(cost, entered), WEIGHTED && !WIDE);
}

// What the search of `entry` pays to go from a cell of one weight to a cell of another.
fn search_cost(entry: Entry, direction: u32, from_weight: u32, to_weight: u32) -> u32 {
    let forward = is_forward(entry);
    return step_cost(direction, select(to_weight, from_weight, forward), select(from_weight, to_weight, forward));
}

fn parent_of(entry: Entry) -> u32 {
    return select(neighbour(cell_of(entry), opposite(heading_of(entry))), cell_of(entry), is_seed(entry));
}

// Loads what `onward_moves` needs. It is called early, so that the loads overlap the others.
fn load_surroundings(entry: Entry) -> Surroundings {
    return Surroundings(node_at(cell_of(entry)), node_at(parent_of(entry)));
}

// The moves worth making after `entry`.
fn onward_moves(entry: Entry, around: Surroundings) -> u32 {
    var moves = around.node.entries;
    if IS_HEX && !is_seed(entry) {
        moves &= ~((1u << opposite(heading_of(entry))) | dominated_among_hexagons(entry, around, 1u)
            | dominated_among_hexagons(entry, around, 5u));
    } else if !is_seed(entry) {
        let back = 1u << 4u;
        let relative = back | dominated(entry, around, 1u) | dominated(entry, around, 7u);
        moves &= ~turned_set(relative, heading_of(entry));
    }
    if state.search.escapes != 0u {
        moves |= move_to_blocked_start(cell_of(entry));
    }
    return moves;
}

// The moves to one side whose targets the parent reaches at least as well without this cell, as
// turns from the heading. `side` is 1 for the right and 7 for the left.
//
// Ties go to the path that ends with a straight move, so one cheapest path always survives.
// On open ground this leaves about one move a cell instead of eight.
fn dominated(entry: Entry, around: Surroundings, side: u32) -> u32 {
    let heading = heading_of(entry);
    let slant = heading & 1u;
    let from_parent = turned_set(around.parent.entries, 8u - heading);

    // The flank is the parent's neighbour next to this cell. Beyond it lies a diagonal of ours.
    let has_flank = has_direction(from_parent, side);
    var skips_flank = slant == 1u || params.weights.diagonal - params.weights.straight < params.weights.straight;
    var skips_beyond = true;
    if WEIGHTED && has_flank {
        let to_flank = turned(heading, side);
        let to_beyond = turned(heading, (1u + slant) * side);
        let here = around.node.weight;
        let flank = node_at(neighbour(parent_of(entry), to_flank)).weight;
        // Where there is no move, there may be no cell, and any weight will do.
        let has_beyond = has_direction(around.node.entries, to_beyond);
        let beyond = node_at(select(cell_of(entry), neighbour(cell_of(entry), to_beyond), has_beyond)).weight;
        let via_flank = search_cost(entry, to_flank, around.parent.weight, flank);
        let via_here = search_cost(entry, heading, around.parent.weight, here);
        skips_flank = via_flank < saturating_add(via_here, search_cost(entry, STRAIGHT, here, flank));
        skips_beyond = saturating_add(via_flank, search_cost(entry, STRAIGHT, flank, beyond))
            <= saturating_add(via_here, search_cost(entry, DIAGONAL, here, beyond));
    }
    let skips_behind = slant == 0u && has_direction(from_parent, turned(0u, 2u * side));
    return (u32(has_flank && skips_beyond) << turned(0u, (1u + slant) * side))
        | (u32(has_flank && skips_flank) << turned(0u, (2u + slant) * side))
        | (u32(skips_behind) << turned(0u, 3u * side));
}

// The six moves out of a hexagon, clockwise, in four bits each.
fn ring_of(cell: u32) -> u32 {
    let in_rows = vec2u(RING_IN_ROW, RING_IN_SHIFTED_ROW);
    let rings = select(vec2u(RING_IN_COLUMN, RING_IN_SHIFTED_COLUMN), in_rows, params.distance.shape == HEXAGONS_IN_ROWS);
    return select(rings.x, rings.y, shift_of(params.distance, cell) != 0u);
}

fn move_in(ring: u32, sixths: u32) -> u32 {
    return (ring >> (4u * (sixths % 6u))) & 7u;
}

// Like `dominated`, but as directions. `side` is 1 for the right and 5 for the left. Every other heading
// takes the part of the straight ones.
fn dominated_among_hexagons(entry: Entry, around: Surroundings, side: u32) -> u32 {
    let before = ring_of(parent_of(entry));
    let ring = ring_of(cell_of(entry));
    // Taking one from each place borrows first at the one that holds the heading.
    let sixths = firstTrailingBit(((before ^ (heading_of(entry) * 0x111111u)) - 0x111111u) & 0x888888u) / 4u;
    let to_flank = move_in(before, sixths + side);
    let to_beyond = move_in(ring, sixths + side);
    let has_flank = has_direction(around.parent.entries, to_flank);
    var skips_flank = true;
    var skips_beyond = sixths % 2u == 0u;
    if WEIGHTED && has_flank {
        let here = around.node.weight;
        let flank = node_at(neighbour(parent_of(entry), to_flank)).weight;
        let has_beyond = has_direction(around.node.entries, to_beyond);
        let beyond = node_at(select(cell_of(entry), neighbour(cell_of(entry), to_beyond), has_beyond)).weight;
        let via_flank = search_cost(entry, STRAIGHT, around.parent.weight, flank);
        let via_here = search_cost(entry, STRAIGHT, around.parent.weight, here);
        skips_flank = via_flank < saturating_add(via_here, search_cost(entry, STRAIGHT, here, flank));
        let by_flank = saturating_add(via_flank, search_cost(entry, STRAIGHT, flank, beyond));
        let by_here = saturating_add(via_here, search_cost(entry, STRAIGHT, here, beyond));
        skips_beyond = by_flank < by_here || (skips_beyond && by_flank == by_here);
    }
    // The move from the flank to the cell beyond may be closed on its own.
    return (u32(has_flank && skips_beyond && params.has_closed_moves == 0u) << to_beyond)
        | (u32(has_flank && skips_flank) << move_in(ring, sixths + 2u * side));
}

// No node lists a blocked cell as an entry, so an escaping start is joined on here.
fn move_to_blocked_start(cell: u32) -> u32 {
    let place = unpack_cell(cell) - unpack_cell(state.search.start) + vec2u(1u);
    if any(place > vec2u(2u)) {
        return 0u;
    }
    // The directions to the nine places around the start, in three bits each.
    let escape = (0x14c09f5u >> (3u * (3u * place.y + place.x))) & 7u;
    return select(0u, 1u << opposite(escape), has_direction(state.search.escapes, escape));
}

// Queues `moves` out of the cell of `entry`, and returns whether there was room for all.
fn push_moves(entry: Entry, node: Node, moves: u32) -> bool {
    var position = reserve_near(countOneBits(moves));
    var has_room = true;
    for (var rest = moves; rest != 0u; rest &= rest - 1u) {
        let direction = firstTrailingBit(rest);
        let next = neighbour(cell_of(entry), direction);
        let cost = saturating_add(cost_of(entry), search_cost(entry, direction, node.weight, node_at(next).weight));
        has_room = put_near(position, move_into(entry, next, direction, cost));
        position++;
    }
    return has_room;
}
