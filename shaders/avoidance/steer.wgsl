// Each agent chooses its velocity, and learns whether it has arrived. A lane has the agent at a sorted place.

import model::{
    COARSE_SHIFT, GUIDE_FIELD, GUIDE_PATH, NO_KEY, NO_POINT, PHASE_ARRIVED, PHASE_ASTRAY, PHASE_MOVING,
    PHASE_STUCK, STILL_SUBSTEPS,
};
import package::common::grid::{tiled_index, unpack_cell};
import package::common::model_types::Body;
import package::common::move_cost::{move_costs, weighted_node};
import super::bindings::{End, LANES, Motion, bodies, clock, ends, motions, params, routes, slots, table};
import super::contact::NO_CONTACT;
import super::fixed::{
    CELL, UNIT, cell_of, centre_of, is_under_way, length_of, limited, offset_between, span_of,
    scaled, scrambled, steps_between, to_right,
};
import super::grid::SLOT_MASK;
import super::ground::{off_walls, open_moves, slowed};
import super::guide::after;
import super::neighbours::{Course, Outlook, heed, least_keys, seen_at};
@publish import super::bindings::{layer, weights};

fn may_settle(body: Body) -> bool {
    if body.guide != GUIDE_PATH || !is_under_way(body.phase) {
        return true;
    }
    let next = routes[body.aim.route_ix + 1u];
    return steps_between(select(next, body.aim.cell, next == NO_POINT), body.goal) <= u32(body.spread);
}

// The cells to the goal of `body`, or -1 unless that is within its spread.
fn within_spread(body: Body, course: Course) -> i32 {
    let is_field = body.guide == GUIDE_FIELD;
    let goal = select(body.goal, body.aim.cell, is_field);
    let offset = vec2i(unpack_cell(goal)) - vec2i(unpack_cell(cell_of(body.position)));
    return select(-1, length_of(offset), select(course.may_settle, course.is_last, is_field) & (dot(offset, offset) < body.spread * body.spread));
}

fn walk(body: ptr<function, Body>, heading: vec2i, course: Course, outlook: Outlook, jitter: u32) -> vec2i {
    let speed = course.speed;
    let radius = (*body).radius;
    let position = (*body).position;
    let to_goal = within_spread(*body, course);
    let moved = offset_between((*body).anchor, position);
    let coarse_radius = radius >> COARSE_SHIFT;
    let has_headway = dot(moved, heading) / UNIT > coarse_radius / 2 || span_of(moved) > min(16 * coarse_radius, 16 << 10u);
    if has_headway && to_goal < 0 && !outlook.is_mate_at_rest_nearby {
        (*body).anchor = position;
        (*body).effort = 0;
    }
    let effort = min((*body).effort + max(speed - dot((*body).velocity, heading) / UNIT, 0), 1 << 30u);
    (*body).effort = effort;

    let is_there = course.is_last && (course.distance << COARSE_SHIFT) <= speed + (2i << COARSE_SHIFT);
    let patience = select(8 * radius + 2 * to_goal * CELL, 32 * radius, to_goal < 0);
    let is_innermost = course.is_last && course.distance < 3 * coarse_radius && outlook.touches_and_is_mate;
    let is_with_mates = is_innermost || outlook.is_mate_at_rest_in_way;
    if is_there || (course.may_settle && is_with_mates && effort > patience) {
        (*body).phase = PHASE_ARRIVED;
        (*body).effort = 0;
        (*body).anchor = select(position, centre_of((*body).aim.cell), is_there);
        return (*body).anchor - position;
    }
    if (*body).phase != PHASE_ASTRAY {
        (*body).phase = select(PHASE_MOVING, PHASE_STUCK, effort > 128 * radius + patience);
    }

    let delay = clamp(effort - radius, 0, 8 * radius) / 8 / (radius >> 8u);
    let vigour = select(i32(outlook.touches), 6, outlook.touches_and_is_no_mate);
    let sidestep = speed * (i32(jitter & 511u) - 256) / 256 * delay / 256 * vigour / 4;
    let is_bold = effort > 8 * radius && !outlook.touches;
    let backs_off = effort > 96 * radius && outlook.has_right_of_way;
    let aside = sidestep + select(outlook.dodge + speed * outlook.opposition / UNIT * 5 / 8, 0, is_bold);
    let onward = select(speed - min(outlook.brake * 5 / 8, speed), -speed / 2, backs_off);
    let free = scaled(heading, onward) + scaled(to_right(heading), clamp(aside, -speed, speed)) + outlook.repulsion / 2;

    let ease = max(UNIT - outlook.squeeze * 20 * 256 / (256 + outlook.opposition / 16), 0);
    let wanted = scaled(limited(free, speed), UNIT / 4 + ease * 3 / 4);
    let inertia = UNIT - UNIT / 64 - ease * 5 / 8;
    return limited(wanted + scaled((*body).velocity - wanted, inertia), speed);
}

fn rest(body: ptr<function, Body>, outlook: Outlook) -> vec2i {
    let is_still = span_of((*body).velocity) <= (*body).radius / 128;
    (*body).effort = select(0, min((*body).effort + 1, i32(STILL_SUBSTEPS)), is_still);
    let slack = (*body).radius * select(1, 3, outlook.is_passing) / 2;
    let is_displaced = span_of((*body).position - (*body).anchor) > slack;
    if (*body).phase == PHASE_ARRIVED && is_displaced && !outlook.is_mate_at_rest_nearby {
        (*body).phase = PHASE_MOVING;
        (*body).effort = 0;
    }
    return scaled((*body).velocity, select(0, UNIT * 15 / 16, outlook.touches && !outlook.touches_and_is_no_mate));
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let place = id.x;
    if place >= table.progress.n_agents {
        return;
    }
    let own = seen_at(place);
    let slot = ends[place].slot;
    var body = bodies[slot];
    let here = cell_of(body.position);
    let speed = max(body.speed / i32(params.n_per_step), min(body.speed, 4));
    let course = Course(
        slowed(speed, move_costs(0u, weighted_node(tiled_index(here, params.tiles_across)) >> 8u).x),
        is_under_way(body.phase) && after(body.guide, body.aim).cell == NO_POINT,
        length_of(offset_between(body.position, centre_of(body.aim.cell))),
        may_settle(body),
    );

    let open = open_moves(here);

    // Both lists are shifted along, as an index that is not constant would take them out of registers.
    var keys = least_keys(place);
    var contacts = array(vec4u(NO_CONTACT), vec4u(NO_CONTACT));
    var outlook = Outlook();
    while keys[0].x != NO_KEY {
        let contact = heed(&outlook, own, course, open != 0xffu, slots[keys[0].x & SLOT_MASK].place);
        keys = array(vec4u(keys[0].yzw, keys[1].x), vec4u(keys[1].yzw, NO_KEY));
        if contact != NO_CONTACT {
            contacts = array(vec4u(contact, contacts[0].xyz), vec4u(contacts[0].w, contacts[1].xyz));
        }
    }

    var velocity: vec2i;
    if is_under_way(body.phase) {
        velocity = walk(&body, own.heading, course, outlook, scrambled(slot ^ scrambled((clock() + slot) / 64u)));
    } else {
        velocity = rest(&body, outlook);
    }
    bodies[slot].phase = body.phase;
    bodies[slot].anchor = body.anchor;
    bodies[slot].effort = body.effort;
    motions[place] = Motion(contacts, body.position, body.radius, open);
    let end = off_walls(body.position, body.position + velocity, body.radius, open);
    ends[params.n_slots + place] = End(end, own.radius, slot);
}
