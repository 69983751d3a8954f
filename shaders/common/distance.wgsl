// A lower bound on the cost between two cells, across open ground. `heuristic.rs` in the model does
// the same on the CPU, and `hex.rs` there explains hexagons.

import super::grid::unpack_cell;

const SQUARES = 0u;
const HEXAGONS_IN_ROWS = 1u;
const HEXAGONS_IN_COLUMNS = 2u;

struct Distance {
    // The cost of each cell along the longer and the shorter axis. For hexagons, of a step, and 0.
    per_long: u32,
    per_short: u32,
    shape: u32,
    // For hexagons, 1 if the even lines are the shifted ones.
    shifts_even: u32,
}

// A hexagon's place along its line, and the line.
fn by_line(distance: Distance, cell: u32) -> vec2u {
    let position = unpack_cell(cell);
    return select(position.yx, position, distance.shape == HEXAGONS_IN_ROWS);
}

// 1 if the line of a hexagon is shifted.
fn shift_of(distance: Distance, cell: u32) -> u32 {
    return (by_line(distance, cell).y + distance.shifts_even) & 1u;
}

// The same place in half cells.
fn in_halves(distance: Distance, cell: u32) -> vec2i {
    let place = by_line(distance, cell);
    return vec2i(vec2u(2u * place.x + shift_of(distance, cell), place.y));
}

fn cost_between(distance: Distance, is_hex: bool, a: u32, b: u32) -> u32 {
    if is_hex {
        let gap = vec2u(abs(in_halves(distance, a) - in_halves(distance, b)));
        return distance.per_long * max(gap.y, (gap.x + gap.y) / 2u);
    }
    let gap = vec2u(abs(vec2i(unpack_cell(a)) - vec2i(unpack_cell(b))));
    return distance.per_long * max(gap.x, gap.y) + distance.per_short * min(gap.x, gap.y);
}
