// Vectors in fixed point, and the phases of an agent.

import model::{COARSE_SHIFT, FINE_BITS, PHASE_ARRIVED, PHASE_MOVING, UNIT_BITS};
import package::common::grid::{pack_cell, unpack_cell};

const CELL = 1i << FINE_BITS;
const UNIT = 1i << UNIT_BITS;
const MOST_COARSE = 0x7fffi;

fn has_way(phase: u32) -> bool {
    return phase >= PHASE_ARRIVED;
}

fn is_under_way(phase: u32) -> bool {
    return phase >= PHASE_MOVING;
}

fn scrambled(number: u32) -> u32 {
    var bits = (number ^ (number >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

fn centre_of(cell: u32) -> vec2i {
    return vec2i(unpack_cell(cell)) * CELL + CELL / 2;
}

fn cell_of(position: vec2i) -> u32 {
    return pack_cell(vec2u(position >> vec2u(FINE_BITS)));
}

fn coarse(position: vec2i) -> vec2i {
    return position >> vec2u(COARSE_SHIFT);
}

fn span_of(vector: vec2i) -> i32 {
    return max(abs(vector.x), abs(vector.y));
}

fn steps_between(a: u32, b: u32) -> u32 {
    return u32(span_of(vec2i(unpack_cell(a)) - vec2i(unpack_cell(b))));
}

fn offset_between(a: vec2i, b: vec2i) -> vec2i {
    return clamp(coarse(b) - coarse(a), vec2i(-MOST_COARSE), vec2i(MOST_COARSE));
}

fn to_right(vector: vec2i) -> vec2i {
    return vec2i(-vector.y, vector.x);
}

// Rounded down. However a GPU rounds the float, that is off by less than one.
fn length_of(vector: vec2i) -> i32 {
    let squared = u32(dot(vector, vector));
    let guess = u32(sqrt(f32(squared)));
    return i32(guess + u32((guess + 1u) * (guess + 1u) <= squared) - u32(guess * guess > squared));
}

fn direction_of(vector: vec2i, length: i32) -> vec2i {
    return vector * UNIT / max(length, 1);
}

fn heading_between(a: vec2i, b: vec2i) -> vec2i {
    let far = clamp(coarse(b) - coarse(a), vec2i(-4 * MOST_COARSE), vec2i(4 * MOST_COARSE));
    let offset = select(far, far / 4, span_of(far) > MOST_COARSE);
    return direction_of(offset, length_of(offset));
}

fn scaled(vector: vec2i, share: i32) -> vec2i {
    return vector * share / UNIT;
}

fn limited(vector: vec2i, most: i32) -> vec2i {
    let quarter = clamp(vector, vec2i(-CELL), vec2i(CELL)) / 4;
    if dot(quarter, quarter) <= (most / 4) * (most / 4) {
        return vector;
    }
    return scaled(direction_of(quarter, length_of(quarter)), most);
}

fn pack_vector(vector: vec2i) -> u32 {
    return (u32(vector.y) << 16u) | (u32(vector.x) & 0xffffu);
}

fn unpack_vector(bits: u32) -> vec2i {
    return vec2i(vec2u(bits << 16u, bits)) >> vec2u(16u);
}
