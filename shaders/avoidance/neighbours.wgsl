// Finds an agent's neighbours, and what it makes of them.

import model::{COARSE_SHIFT, FIRST_FIELD, NO_KEY};
import super::bindings::{discs, ends, table};
import super::contact::{BOTH_ASLEEP, BOTH_AT_REST, NO_CONTACT, ONE_MOVES, pack_contact};
import super::fixed::{
    UNIT, centre_of, direction_of, has_way, is_under_way, length_of, offset_between, scaled,
    to_right, unpack_vector,
};
import super::grid::{bucket_in, key_of, n_buckets, square_of};
import super::ground::{HIDDEN, look};

// A `Disc` and its `End`, unpacked.
struct Seen {
    position: vec2i,
    velocity: vec2i,
    heading: vec2i,
    radius: i32,
    mass: i32,
    goal: u32,
    phase: u32,
    is_asleep: bool,
    right_of_way: u32,
}

struct Course {
    speed: i32,
    is_last: bool,
    distance: i32,
    may_settle: bool,
}

struct Outlook {
    dodge: i32,
    brake: i32,
    repulsion: vec2i,
    opposition: i32,
    squeeze: i32,
    touches: bool,
    touches_and_is_no_mate: bool,
    touches_and_is_mate: bool,
    has_right_of_way: bool,
    is_passing: bool,
    is_mate_at_rest_nearby: bool,
    is_mate_at_rest_in_way: bool,
}

fn seen_at(place: u32) -> Seen {
    let disc = discs[place];
    let end = ends[place];
    return Seen(
        end.position, unpack_vector(disc.velocity), unpack_vector(disc.heading), end.radius,
        i32(disc.state & 0xffffu), disc.goal, (disc.state >> 16u) & 0xffu, ((disc.state >> 24u) & 1u) != 0u,
        disc.state >> 25u,
    );
}

// The least eight keys of those in range of the agent at `place`, in order.
fn least_keys(place: u32) -> array<vec4u, 2> {
    let own = ends[place];
    let square = square_of(own.position);
    let n_seen = table.progress.n_seen;
    var low = vec4u(NO_KEY);
    var high = vec4u(NO_KEY);
    for (var row = 0u; row < 3u; row++) {
        // Three buckets of a row lie side by side, but may wrap round the end of the table.
        let bucket = bucket_in(square + vec2u(0u, row) - 1u);
        let end = table.buckets[(bucket + 3u) % n_buckets()].first + select(0u, n_seen, bucket + 3u >= n_buckets());
        for (var ix = table.buckets[bucket].first; ix < end; ix++) {
            let other = ends[select(ix, ix - n_seen, ix >= n_seen)];
            let offset = offset_between(own.position, other.position);
            let key = select(key_of(offset, own.radius, other.radius, other.slot), NO_KEY, other.slot == own.slot);
            // An insertion without a branch: each entry takes the one before it, the key or itself.
            high = min(high, max(vec4u(low.w, high.xyz), vec4u(key)));
            low = min(low, max(vec4u(0u, low.xyz), vec4u(key)));
        }
    }
    return array(low, high);
}

fn are_mates(own: Seen, other: Seen) -> bool {
    let gap = offset_between(centre_of(own.goal & 0x3fff3fffu), centre_of(other.goal & 0x3fff3fffu));
    let reach = own.radius + other.radius;
    let are_close = ((own.goal | other.goal) < FIRST_FIELD) & (dot(gap, gap) < reach * reach);
    return has_way(own.phase) & has_way(other.phase) & (are_close | (own.goal == other.goal));
}

// Adds what `own` makes of the agent at `place` to `outlook`, and returns their contact.
fn heed(outlook: ptr<function, Outlook>, own: Seen, course: Course, is_beside_wall: bool, place: u32) -> u32 {
    let other = seen_at(place);
    let offset = offset_between(own.position, other.position);
    let reach = own.radius + other.radius;
    let distance = length_of(offset);
    let is_mate = are_mates(own, other);
    let moves = is_under_way(own.phase);
    let other_moves = is_under_way(other.phase);
    let masses = vec2i(own.mass, other.mass) * select(vec2i(1), vec2i(4), vec2(moves & !is_mate, other_moves & !is_mate));
    let share = (masses.y << 8u) / (masses.x + masses.y) * (UNIT / 256);
    let gap = distance - reach;
    let is_hidden = is_beside_wall && look(own.position, other.position) == HIDDEN;
    let ahead = select(dot(offset, own.heading) / UNIT, 0, is_hidden);

    let is_resting_mate = is_mate & !other_moves;
    (*outlook).squeeze = max((*outlook).squeeze, max(-gap, 0) * UNIT / reach);
    (*outlook).touches |= gap < reach / 4;
    (*outlook).touches_and_is_no_mate |= (gap < reach / 4) & !is_mate;
    (*outlook).touches_and_is_mate |= (gap < reach / 4) & is_mate;
    (*outlook).is_passing |= (gap < reach / 2) & other_moves;
    (*outlook).is_mate_at_rest_nearby |= is_resting_mate & (gap < reach);
    (*outlook).is_mate_at_rest_in_way |= is_resting_mate & (gap < reach / 8) & (ahead > 0);

    let facing = -dot(own.heading, other.heading) / UNIT;
    let is_oncoming = facing > 0;
    (*outlook).opposition = max((*outlook).opposition, select(0, facing * min(2 * share, UNIT) / UNIT, ahead > 0));
    let is_head_on = (facing > UNIT / 2) & (gap < reach / 2) & (ahead > reach / 2);
    (*outlook).has_right_of_way |= is_head_on & (other.right_of_way > own.right_of_way);
    let closing = course.speed - dot(other.velocity, own.heading) / UNIT;
    let is_past_goal = course.is_last & (ahead > course.distance + reach / 2);
    if (ahead > 0) & (closing > 0) & !is_past_goal {
        let right = to_right(own.heading);
        let drift = dot(other.velocity, right) / UNIT * ahead;
        let miss = dot(offset, right) / UNIT + drift / max(max(closing, course.speed / 4), 1);
        let side = select(1, -1, miss > select(0, reach / 4, is_oncoming));
        let lack = select(0, reach + side * miss, abs(miss) < reach);
        let dodge = lack * closing / max(ahead, reach) * share / UNIT;
        (*outlook).dodge += side * dodge * select(1, 3, is_oncoming) / 2;

        let normal = direction_of(offset, distance);
        let cosine = dot(normal, own.heading) / UNIT;
        let leaving = max(dot(other.velocity, normal) / UNIT, 0);
        let over = course.speed * cosine / UNIT - leaving - (max(gap, 0) << (COARSE_SHIFT - 1u));
        let caution = select(select(8, 1, is_resting_mate), 2, is_oncoming);
        let excess = max(over, 0) * share / UNIT * caution / 4;
        (*outlook).brake = max((*outlook).brake, excess * cosine / UNIT);
        (*outlook).repulsion += scaled(normal, -excess);
    }

    let kind = select(select(BOTH_AT_REST, BOTH_ASLEEP, own.is_asleep & other.is_asleep), ONE_MOVES, moves | other_moves);
    let is_squeezed = (gap < -(reach / 64)) | !(moves | other_moves);
    let own_share = select(clamp(share, UNIT / 8, UNIT * 7 / 8), UNIT / 2, is_squeezed);
    return select(NO_CONTACT, pack_contact(place, own_share, kind), gap < reach * 3 / 4);
}
