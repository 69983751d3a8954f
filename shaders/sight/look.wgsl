// Follows a straight line between two cells, a lane for each line. `sight.rs` in the model does the
// same on the CPU.

import package::common::grid::{has_direction, neighbour, opposite, tiled_index, unpack_cell};
import package::common::move_cost::{WIDE, move_costs, weighted_node};
import package::common::saturating::saturating_add;
import package::common::weights::Weights;

const LANES = 64u;
const HIDDEN = 0xffffffffu;
// No cell has this value, so the host can tell a segment that was skipped.
const LOOKED = 0xffffffffu;

struct Params {
    weights: Weights,
    tiles_across: u32,
    n_segments: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> layer: array<u32>;
// Each is replaced by a pair: the sum of the weights along it or `HIDDEN`, and then `LOOKED`.
@group(0) @binding(2) var<storage, read_write> segments: array<vec2u>;

fn weights() -> Weights {
    return params.weights;
}

fn node_at(cell: u32) -> u32 {
    return weighted_node(tiled_index(cell, params.tiles_across));
}

// A wide weight counts as the cost of a straight step.
fn weight_of(node: u32) -> u32 {
    return select(node >> 8u, move_costs(0u, node >> 8u).x, WIDE);
}

fn is_open(into: u32, heading: u32) -> bool {
    return has_direction(node_at(into), opposite(heading));
}

fn is_open_by(cell: u32, first: u32, second: u32) -> bool {
    let between = neighbour(cell, first);
    return is_open(between, first) && is_open(neighbour(between, second), second);
}

fn look(start: u32, end: u32) -> vec2u {
    let gap = vec2i(unpack_cell(end)) - vec2i(unpack_cell(start));
    let span = abs(gap);
    let headings = select(vec2u(0u, 2u), vec2u(4u, 6u), gap < vec2i());
    var here = start;
    // How much sooner the line meets the next row than the next column.
    var lead = span.y - span.x;
    var sum = 0u;
    var costliest = 0u;
    while here != end {
        let moves = vec2(lead <= 0, lead >= 0);
        let heading = select(headings.y, headings.x, moves.x);
        if all(moves) && !(is_open_by(here, headings.x, headings.y) && is_open_by(here, headings.y, headings.x)) {
            return vec2u(HIDDEN, LOOKED);
        }
        here = neighbour(here, heading) + select(0u, neighbour(0u, headings.y), all(moves));
        let node = node_at(here);
        if !has_direction(node, opposite(heading)) {
            return vec2u(HIDDEN, LOOKED);
        }
        if select(moves.y, moves.x, span.x >= span.y) {
            sum = saturating_add(sum, costliest);
            costliest = 0u;
        }
        costliest = max(costliest, weight_of(node));
        lead += 2 * (i32(moves.x) * span.y - i32(moves.y) * span.x);
    }
    // With the mean of each step, the two ends count half.
    if params.weights.is_mean != 0u && start != end {
        costliest = weight_of(node_at(start)) / 2u + (costliest + 1u) / 2u;
    }
    return vec2u(min(saturating_add(sum, costliest), HIDDEN - 1u), LOOKED);
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.n_segments {
        segments[id.x] = look(segments[id.x].x, segments[id.x].y);
    }
}
