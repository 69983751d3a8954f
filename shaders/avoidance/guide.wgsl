// How an agent follows a path or a field.

import model::{
    AIM_EVERY, FLOW_ARRIVED, FLOW_FIRST_MOVE, FLOW_UNREACHED, GUIDE_FIELD, GUIDE_PATH, HORIZON,
    LONGEST_STRIDE, NEAR, NO_POINT, PHASE_ASTRAY, PHASE_MOVING, PHASE_NO_PATH, SIGHT,
};
import package::common::grid::{neighbour, pack_cell, tiled_index, unpack_cell};
import package::common::model_types::{Aim, Body};
import super::bindings::{params, routes};
import super::fixed::{cell_of, centre_of, is_under_way, steps_between};
import super::ground::{HIDDEN, look, weight_at};

// An aim with `NO_POINT` for its cell is none.
const NO_AIM = Aim(NO_POINT, 0u);

fn is_same(a: Aim, b: Aim) -> bool {
    return (a.cell == b.cell) & (a.route_ix == b.route_ix);
}

fn flow_at(route_ix: u32, cell: u32) -> u32 {
    let ix = tiled_index(cell, params.tiles_across);
    return (routes[route_ix + ix / 8u] >> (4u * (ix % 8u))) & 15u;
}

// The aim that is `change` cells from `cell` along the line that begins at `route_ix`.
fn along(route_ix: u32, cell: u32, change: i32) -> Aim {
    let first = routes[route_ix];
    let last = routes[route_ix + 1u];
    if (first == NO_POINT) | (last == NO_POINT) {
        return NO_AIM;
    }
    let length = steps_between(first, last);
    let progress = u32(max(i32(steps_between(first, cell)) + change, 0));
    if progress >= length {
        return Aim(last, route_ix + 1u);
    }
    let blend = unpack_cell(first) * (length - progress) + unpack_cell(last) * progress + length / 2u;
    return Aim(pack_cell(blend / length), route_ix);
}

fn after(guide: u32, aim: Aim) -> Aim {
    if guide != GUIDE_FIELD {
        return along(aim.route_ix, aim.cell, 1);
    }
    let heading = flow_at(aim.route_ix, aim.cell) - FLOW_FIRST_MOVE;
    return Aim(select(NO_POINT, neighbour(aim.cell, heading & 7u), heading < 8u), aim.route_ix);
}

fn before(aim: Aim) -> Aim {
    return along(aim.route_ix - u32(routes[aim.route_ix] == aim.cell), aim.cell, -1);
}

fn look_at(body: Body, aim: Aim) -> u32 {
    if steps_between(cell_of(body.position), aim.cell) > SIGHT {
        return HIDDEN;
    }
    return look(body.position, centre_of(aim.cell));
}

fn is_near(body: Body, aim: Aim) -> bool {
    return steps_between(cell_of(body.position), aim.cell) <= select(1u, NEAR, body.effort > 4 * body.radius);
}

// `first`, up to `stride` cells on.
fn ahead(body: Body, first: Aim, stride: u32) -> Aim {
    var aim = first;
    for (var nth = 0u; nth < stride; nth++) {
        let next = after(body.guide, aim);
        if next.cell == NO_POINT || steps_between(cell_of(body.position), next.cell) > HORIZON {
            break;
        }
        if weight_at(next.cell) != weight_at(aim.cell) && !is_near(body, next) {
            break;
        }
        if body.guide == GUIDE_PATH && routes[aim.route_ix] == aim.cell && !is_near(body, aim) {
            break;
        }
        aim = next;
    }
    return aim;
}

// `first`, as far on as `body` can see.
fn advanced(body: Body, first: Aim) -> Aim {
    var aim = first;
    for (var stride = LONGEST_STRIDE; stride > 0u; stride /= 4u) {
        let next = ahead(body, aim, stride);
        if is_same(next, aim) {
            break;
        }
        let heaviest = look_at(body, next);
        if heaviest != HIDDEN && (heaviest <= weight_at(next.cell) || is_near(body, next)) {
            aim = next;
        }
    }
    return aim;
}

// An aim that `body` can see: its own, or one nearer the start.
fn in_sight(body: Body) -> Aim {
    let here = cell_of(body.position);
    var aim = body.aim;
    for (var n_back = 0u; n_back <= SIGHT; n_back++) {
        var next = NO_AIM;
        if body.guide != GUIDE_FIELD && n_back < SIGHT {
            next = before(aim);
        }
        let is_tried = (n_back % 4u == 0u) | (steps_between(here, aim.cell) <= NEAR) | (next.cell == NO_POINT);
        if is_tried && look_at(body, aim) != HIDDEN {
            return aim;
        }
        if next.cell == NO_POINT {
            break;
        }
        aim = next;
    }
    if body.guide == GUIDE_FIELD && flow_at(aim.route_ix, here) != FLOW_UNREACHED {
        return Aim(here, aim.route_ix);
    }
    return NO_AIM;
}

fn must_aim(body: Body, clock: u32) -> bool {
    let is_due = clock % AIM_EVERY == 0u || steps_between(cell_of(body.position), body.aim.cell) <= 1u;
    return is_under_way(body.phase) && is_due;
}

fn take_aim(body: ptr<function, Body>) {
    let here = cell_of((*body).position);
    let is_field = (*body).guide == GUIDE_FIELD;
    if is_field {
        let own = flow_at((*body).aim.route_ix, here);
        let is_cut_off = flow_at((*body).aim.route_ix, (*body).aim.cell) == FLOW_UNREACHED;
        (*body).aim.cell = select((*body).aim.cell, here, own == FLOW_ARRIVED || is_cut_off);
        if is_cut_off && own == FLOW_UNREACHED {
            (*body).phase = PHASE_NO_PATH;
            return;
        }
    }
    (*body).phase = select((*body).phase, PHASE_MOVING, (*body).phase == PHASE_ASTRAY);
    // The second time round it has fallen back. A loop keeps the code short for compilers that inline all calls.
    for (var has_fallen_back = false;; has_fallen_back = true) {
        let first = (*body).aim;
        (*body).aim = advanced(*body, first);
        if has_fallen_back || !is_same((*body).aim, first) {
            return;
        }
        let aim = in_sight(*body);
        if aim.cell == NO_POINT || is_same(aim, first) {
            if aim.cell == NO_POINT || (aim.cell == here && after((*body).guide, aim).cell != NO_POINT) {
                (*body).phase = select(PHASE_ASTRAY, PHASE_NO_PATH, is_field);
            }
            return;
        }
        (*body).aim = aim;
    }
}
