// The layer as an agent meets it: walls, closed moves and weights.

import model::{COARSE_SHIFT, MOST_CLEARANCE, UNIT_BITS};
import package::common::grid::{
    has_direction, neighbour, offset_of, opposite, tiled_index, turned, unpack_cell,
};
import package::common::layer::node_bits;
import super::bindings::params;
import super::fixed::{CELL, cell_of, centre_of, coarse, direction_of, length_of, scaled};

const COARSE_CELL = CELL >> COARSE_SHIFT;
// What `look` gives for a line that is not clear.
const HIDDEN = 256u;

fn node_at(cell: u32) -> u32 {
    return node_bits(tiled_index(cell, params.tiles_across));
}

fn weight_at(cell: u32) -> u32 {
    return node_at(cell) >> 8u;
}

// The directions of `offset` along each axis.
fn headings_of(offset: vec2i) -> vec2u {
    return select(vec2u(0u, 2u), vec2u(4u, 6u), offset < vec2i());
}

// The entries of the neighbour in `direction`, or none if that is off the map.
fn entries_toward(cell: u32, direction: u32) -> u32 {
    let is_on_map = all(unpack_cell(cell) + offset_of(direction) < params.size);
    return select(0u, node_at(select(cell, neighbour(cell, direction), is_on_map)), is_on_map);
}

fn can_step(cell: u32, heading: u32) -> bool {
    return has_direction(entries_toward(cell, heading), opposite(heading));
}

fn between(headings: vec2u) -> u32 {
    return turned(select(headings.y, headings.x, headings.y == turned(headings.x, 2u)), 1u);
}

fn can_cut(cell: u32, headings: vec2u) -> bool {
    let beyond = entries_toward(cell, between(headings));
    return can_step(cell, headings.x) & can_step(cell, headings.y)
        & has_direction(beyond, opposite(headings.x)) & has_direction(beyond, opposite(headings.y));
}

// The straight moves from `cell`, and the diagonal ones that are open both ways round.
fn open_moves(cell: u32) -> u32 {
    var open = 0u;
    for (var heading = 0u; heading < 8u; heading += 2u) {
        let bits = u32(can_step(cell, heading)) + 2u * u32(can_cut(cell, vec2u(heading, turned(heading, 2u))));
        open |= bits << heading;
    }
    return open;
}

// The greatest weight byte of the cells that a straight line enters, or `HIDDEN`.
fn look(start: vec2i, finish: vec2i) -> u32 {
    let offset = coarse(finish) - coarse(start);
    let span = abs(offset);
    let headings = headings_of(offset);
    let inside = coarse(start) & vec2i(COARSE_CELL - 1);
    let to_border = select(COARSE_CELL - inside, inside, offset < vec2i());
    let doubt = 2 * (span.x + span.y);
    let end = cell_of(finish);
    var here = cell_of(start);
    var lead = to_border.x * span.y - to_border.y * span.x;
    var heaviest = 0u;
    while here != end {
        let is_left = unpack_cell(here) != unpack_cell(end);
        let goes_across = is_left.x & ((lead <= doubt) | !is_left.y);
        let goes_down = is_left.y & ((lead >= -doubt) | !goes_across);
        let heading = select(headings.x, headings.y, goes_down);
        if goes_across & goes_down {
            if !can_cut(here, headings) {
                return HIDDEN;
            }
            here = neighbour(here, headings.x);
        }
        here = neighbour(here, heading);
        let node = node_at(here);
        if !has_direction(node, opposite(heading)) {
            return HIDDEN;
        }
        heaviest = max(heaviest, node >> 8u);
        lead += COARSE_CELL * (i32(goes_across) * span.y - i32(goes_down) * span.x);
    }
    return heaviest;
}

// `speed` over the weight whose straight step has `full_cost`, if that is above 1.
fn slowed(speed: i32, full_cost: u32) -> i32 {
    let cost = full_cost >> params.cost_shift;
    if cost <= params.unit_cost {
        return speed;
    }
    return max((speed * i32((params.unit_cost << UNIT_BITS) / cost)) >> UNIT_BITS, min(speed, 1));
}

// Where an agent ends that goes from `start` towards `wanted`, given the `open_moves` of its cell.
fn off_walls(start: vec2i, wanted: vec2i, radius: i32, open: u32) -> vec2i {
    if open == 0xffu {
        return wanted;
    }
    let centre = centre_of(cell_of(start));
    let clearance = min(radius, i32(MOST_CLEARANCE));
    let toward = headings_of(wanted - centre);
    let corner = vec2i(CELL / 2);
    // The agent is mirrored into the south-east quarter of the cell.
    var at = abs(wanted - centre);
    at = select(min(at, corner - clearance), at, vec2(has_direction(open, toward.x), has_direction(open, toward.y)));
    if !has_direction(open, between(toward)) {
        let away = min(at - corner, vec2i()) / 4;
        let length = length_of(away);
        at += scaled(direction_of(away, length), max(clearance - 4 * length, 0));
        at = select(at, corner - clearance, all(at >= corner));
    }
    return centre + select(at, -at, wanted < centre);
}
