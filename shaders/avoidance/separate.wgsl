// One Jacobi iteration: each agent moves out of those that it overlaps, by its share.

import model::{COARSE_SHIFT, MOST_MOVE, UNIT_BITS};
import super::bindings::{End, LANES, ends, motions, params, table};
import super::contact::{NO_CONTACT, distance_in, place_in, share_in};
import super::fixed::{CELL, direction_of, length_of, limited, offset_between, scaled, scrambled};
import super::ground::off_walls;

// Whether it reads the first half of `ends`, and writes the second.
const IS_FORWARD = one_of(false, true);

// The direction in which an agent leaves a point that another is on too.
fn way_out(slot: u32, start: vec2i) -> vec2i {
    let bits = scrambled(scrambled(slot) ^ u32(start.x + start.y));
    return vec2i((vec2u(bits) >> vec2u(0u, 8u)) & vec2u(255u)) * 2 - 255;
}

// The push that `own` gets, and 1 if they overlap.
fn push_from(contact: u32, own: End, start: vec2i, base: u32) -> vec3i {
    if contact == NO_CONTACT {
        return vec3i();
    }
    let other = ends[base + place_in(contact)];
    let distance = distance_in(contact, own.radius + other.radius);
    let offset = offset_between(other.position, own.position);
    if dot(offset, offset) >= distance * distance {
        return vec3i();
    }
    let depth = distance - length_of(offset);
    let amount = min((depth * share_in(contact)) >> (UNIT_BITS - COARSE_SHIFT), 4 * CELL);
    let away = select(offset, way_out(own.slot, start), all(offset == vec2i()));
    return vec3i(scaled(direction_of(away, length_of(away)), amount), 1);
}

fn push_from_four(contacts: vec4u, own: End, start: vec2i, base: u32) -> vec3i {
    return push_from(contacts.x, own, start, base) + push_from(contacts.y, own, start, base)
        + push_from(contacts.z, own, start, base) + push_from(contacts.w, own, start, base);
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let place = id.x;
    if place >= table.progress.n_agents {
        return;
    }
    let base = select(params.n_slots, 0u, IS_FORWARD);
    let motion = motions[place];
    let start = motion.start;
    var own = ends[base + place];
    let push = push_from_four(motion.contacts[0], own, start, base) + push_from_four(motion.contacts[1], own, start, base);
    if push.z > 0 {
        let most = min(motion.radius * 3 / 4, i32(MOST_MOVE));
        let wanted = limited(own.position - start + push.xy * 5 / 8, most);
        own.position = off_walls(start, start + wanted, motion.radius, motion.open);
    }
    ends[params.n_slots - base + place] = own;
}
