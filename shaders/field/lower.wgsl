// The rule that lowers costs: each cell offers its own to the cells that can step into it.

const NEEDS_FLOWS = false;

var<private> bound: u32;

fn plane_base() -> u32 {
    return params.costs_base;
}

fn begin_tile(field_ix: u32) {
    bound = atomicLoad(&fields[field_start(field_ix) + BOUND_WORD]);
}

fn offer(place: u32, direction: u32, cost: u32) -> bool {
    return has_direction(nodes[place], direction)
        && cost <= bound
        && cost < atomicMin(&values[place_toward(place, direction)], cost);
}

fn update(place: u32, heading: u32) -> bool {
    let diagonally = cost_through(place, params.diagonal_cost);
    let ahead = offer(place, heading, cost_through(place, params.straight_cost));
    let left = offer(place, turned(heading, 7u), diagonally);
    let right = offer(place, turned(heading, 1u), diagonally);
    return ahead || left || right;
}

// A neighbouring tile may be lowering the same cells, and it hears only of real improvements.
fn write_back(word_ix: u32, in_apron: vec2u, cost: u32) {
    if cost < ~atomicMax(&fields[word_ix], ~cost) && tile_around(in_apron) != CENTRE {
        atomicMin(&news[tile_around(in_apron)], cost);
    }
}
