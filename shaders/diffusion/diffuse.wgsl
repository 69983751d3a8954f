// Takes several steps of diffusion at once, on a window of the map in workgroup memory.
//
// This is the collaborative diffusion of Repenning, "Collaborative Diffusion: Programming
// Antiobjects" (2006). Unlike there, values are integers, so that every device gives the same.
//
// What lies outside the window is missing, and that error moves inwards a cell each step. So
// windows overlap, and each writes only the middle that the error cannot reach.

import package::common::grid::{has_direction, offset_of, opposite};
import package::common::model_types::Scent;
import super::bindings::{
    DAMPED, HELD, LANES, STEPS_PER_DISPATCH, WINDOW_STRIDE, clock, flags_at, is_on_map, n_steps_due,
    node_at, params, scent_ix, scents,
};
import super::scent::{in_units_of, is_stronger, scent_of};
@publish import super::bindings::layer;

const WINDOW = WINDOW_STRIDE + 2u * STEPS_PER_DISPATCH;
// A ring of zeros around the window spares the bounds checks.
const PADDED = WINDOW + 2u;
const_assert WINDOW * WINDOW == 4u * LANES;

var<workgroup> window: array<Scent, PADDED * PADDED>;
var<workgroup> n_steps: u32;
var<workgroup> has_scent: atomic<u32>;
var<workgroup> last_growth: atomic<u32>;

// What a lane keeps of each of its cells.
struct Ground {
    exits: u32,
    // In 256ths.
    passability: u32,
    flags: u32,
}

fn place_of(position: vec2u) -> u32 {
    return (position.y + 1u) * PADDED + position.x + 1u;
}

fn toward(place: u32, direction: u32) -> Scent {
    let offset = offset_of(direction);
    return window[place + offset.y * PADDED + offset.x];
}

fn scent_through(place: u32, exits: u32, direction: u32) -> Scent {
    return select(Scent(), toward(place, direction), has_direction(exits, direction));
}

// The directions are written out, because a loop's checks would cost as much as its work.
fn diffused(place: u32, ground: Ground) -> Scent {
    let a = scent_through(place, ground.exits, 0u);
    let b = scent_through(place, ground.exits, 1u);
    let c = scent_through(place, ground.exits, 2u);
    let d = scent_through(place, ground.exits, 3u);
    let e = scent_through(place, ground.exits, 4u);
    let f = scent_through(place, ground.exits, 5u);
    let g = scent_through(place, ground.exits, 6u);
    let h = scent_through(place, ground.exits, 7u);
    let top = max(max(max(a.y, b.y), max(c.y, d.y)), max(max(e.y, f.y), max(g.y, h.y)));
    let sum = in_units_of(a, top) + in_units_of(b, top) + in_units_of(c, top) + in_units_of(d, top)
        + in_units_of(e, top) + in_units_of(f, top) + in_units_of(g, top) + in_units_of(h, top);

    // Dividing by 8 and by 256 lowers the exponent by 11.
    var scent = scent_of(sum * ground.passability, top - 11u);
    if (ground.flags & DAMPED) != 0u {
        scent = scent_of(scent.x * params.damping, scent.y - 8u);
    }
    let before = window[place];
    let keeps = (ground.flags & HELD) != 0u || (params.settles != 0u && is_stronger(before, scent));
    return select(scent, before, keeps);
}

// This and `ground_at` need the window to hold nodes instead of scents.
fn exit(place: u32, direction: u32) -> u32 {
    return u32(has_direction(toward(place, direction).x, opposite(direction))) << direction;
}

fn ground_at(place: u32, position: vec2u) -> Ground {
    let weight = window[place].x >> 8u;
    if weight == 0u {
        return Ground();
    }
    let exits = exit(place, 0u) | exit(place, 1u) | exit(place, 2u) | exit(place, 3u)
        | exit(place, 4u) | exit(place, 5u) | exit(place, 6u) | exit(place, 7u);
    return Ground(exits, 256u * params.least_weight / weight, flags_at(position));
}

// One of a lane's four cells. They are named one by one, which keeps them in registers.
struct Own {
    in_window: vec2u,
    scent: Scent,
    ground: Ground,
    // The step of this dispatch at which the cell got its first value, or 0.
    growth: u32,
}

var<private> corner: vec2u;

fn load(lane: u32, nth: u32) -> Own {
    var own = Own();
    own.in_window = vec2u(lane % WINDOW, lane / WINDOW + nth * (LANES / WINDOW));
    let position = corner + own.in_window;
    if is_on_map(position) && n_steps_due() > 0u {
        own.scent = scents[scent_ix(clock.half, position)];
        window[place_of(own.in_window)] = Scent(node_at(position), 0u);
    }
    if own.scent.x != 0u {
        atomicStore(&has_scent, 1u);
    }
    return own;
}

fn load_ground(own: ptr<function, Own>) {
    own.ground = ground_at(place_of(own.in_window), corner + own.in_window);
}

fn show(own: Own) {
    window[place_of(own.in_window)] = own.scent;
}

fn take_step(own: ptr<function, Own>, step: u32) {
    let scent = diffused(place_of(own.in_window), own.ground);
    own.growth = select(own.growth, step, own.scent.x == 0u && scent.x != 0u);
    own.scent = scent;
}

fn store(own: Own) {
    let position = corner + own.in_window;
    let is_in_middle = all(own.in_window - STEPS_PER_DISPATCH < vec2u(WINDOW_STRIDE));
    if is_in_middle && is_on_map(position) && n_steps_due() > 0u {
        scents[scent_ix(1u - clock.half, position)] = own.scent;
        if own.growth > 0u {
            atomicMax(&last_growth, own.growth);
        }
    }
}

// The padding and the cells off the map are read as zero, and nothing else writes them first.
fn clear(lane: u32) {
    for (var ix = lane; ix < PADDED * PADDED; ix += LANES) {
        window[ix] = Scent();
    }
    if lane == 0u {
        atomicStore(&has_scent, 0u);
        atomicStore(&last_growth, 0u);
    }
    workgroupBarrier();
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    clear(lane);
    corner = group.xy * WINDOW_STRIDE - STEPS_PER_DISPATCH;
    var a = load(lane, 0u);
    var b = load(lane, 1u);
    var c = load(lane, 2u);
    var d = load(lane, 3u);
    // The nodes are in place, and it is known whether there is anything to diffuse.
    workgroupBarrier();
    if lane == 0u {
        n_steps = n_steps_due() * atomicLoad(&has_scent);
    }
    let n_steps_here = workgroupUniformLoad(&n_steps);
    if n_steps_here > 0u {
        load_ground(&a); load_ground(&b); load_ground(&c); load_ground(&d);
    }
    for (var step = 1u; step <= n_steps_here; step++) {
        // All lanes have read the window before it changes, and written it before it is read.
        workgroupBarrier();
        show(a); show(b); show(c); show(d);
        workgroupBarrier();
        take_step(&a, step); take_step(&b, step); take_step(&c, step); take_step(&d, step);
    }
    store(a); store(b); store(c); store(d);

    workgroupBarrier();
    if lane == 0u {
        if atomicLoad(&last_growth) > 0u {
            atomicMax(&clock.last_growth, clock.step + atomicLoad(&last_growth));
        }
        atomicAdd(&clock.n_groups_done, 1u);
    }
}
