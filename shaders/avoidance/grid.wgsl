// The uniform grid in which agents find their neighbours.

import model::{NO_KEY, ROW_SPREAD, SLOT_BITS};
import super::bindings::params;
import super::fixed::{coarse, scrambled};

const SLOT_MASK = (1u << SLOT_BITS) - 1u;

fn n_buckets() -> u32 {
    return 1u << params.bucket_bits;
}

fn square_of(position: vec2i) -> vec2u {
    return vec2u(coarse(position)) / u32(params.range);
}

fn bucket_in(square: vec2u) -> u32 {
    return (((square.y * ROW_SPREAD) >> (32u - params.bucket_bits)) + square.x) & (n_buckets() - 1u);
}

fn is_seen(slot: u32, count: u32, clock: u32) -> bool {
    return count <= params.most_seen || scrambled(slot ^ scrambled(clock)) % count < params.most_seen;
}

fn key_of(offset: vec2i, radius: i32, other_radius: i32, slot: u32) -> u32 {
    let squared = dot(offset, offset);
    let reach = radius + other_radius;
    let shift = firstLeadingBit(u32(max(radius * radius / 16, 1)));
    let nearness = u32(clamp(((squared - reach * reach) >> shift) + 128, 0, 1022));
    return select(NO_KEY, (nearness << SLOT_BITS) | slot, squared < params.range * params.range);
}
