// A neighbour that an agent may touch in this substep, in one word.

import model::SLOT_BITS;
import super::fixed::UNIT;
import super::grid::SLOT_MASK;

const NO_CONTACT = 0xffffffffu;

const BOTH_AT_REST = 0u;
const BOTH_ASLEEP = 1u;
const ONE_MOVES = 2u;

fn pack_contact(place: u32, share: i32, kind: u32) -> u32 {
    return place | (u32(share / (UNIT / 256)) << SLOT_BITS) | (kind << 30u);
}

fn place_in(contact: u32) -> u32 {
    return contact & SLOT_MASK;
}

fn share_in(contact: u32) -> i32 {
    return i32((contact >> SLOT_BITS) & 255u) * (UNIT / 256);
}

// The coarse distance to keep between two whose radii add up to `reach`.
fn distance_in(contact: u32, reach: i32) -> i32 {
    let kind = contact >> 30u;
    return reach + select(select(0, -(reach / 16), kind == BOTH_ASLEEP), reach / 128, kind == ONE_MOVES);
}
