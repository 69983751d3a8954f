// Follows a straight line between two cells, a lane for each line. `sight.rs` in the model does the
// same on the CPU.

import package::common::grid::{has_direction, neighbour, opposite, tiled_index, unpack_cell};
import package::common::layer::node_bits;

const LANES = 64u;
const HIDDEN = 0xffffffffu;
// No cell has this value, so the host can tell a segment that was skipped.
const LOOKED = 0xffffffffu;

struct Params {
    tiles_across: u32,
    n_segments: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> layer: array<u32>;
// Each is replaced by a pair: the sum of the weights along it or `HIDDEN`, and then `LOOKED`.
@group(0) @binding(2) var<storage, read_write> segments: array<vec2u>;

fn node_at(cell: u32) -> u32 {
    return node_bits(tiled_index(cell, params.tiles_across));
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
            sum += costliest;
            costliest = 0u;
        }
        costliest = max(costliest, node >> 8u);
        lead += 2 * (i32(moves.x) * span.y - i32(moves.y) * span.x);
    }
    return vec2u(sum + costliest, LOOKED);
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.n_segments {
        segments[id.x] = look(segments[id.x].x, segments[id.x].y);
    }
}
