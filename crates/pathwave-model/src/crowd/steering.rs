//! How an agent chooses its velocity among its neighbours, and when it has arrived.
//! `shaders/crowd/neighbours.wgsl` and `steer.wgsl` are the twins of this file.
//!
//! *Mates* are agents with one goal, or with goals too close for both. The factors here were chosen on the scenes
//! of the `avoidance` benchmark.

use bytemuck::cast;

use super::body::{Body, FIRST_FIELD, Guide, Phase};
use super::fixed::{CELL, COARSE_SHIFT, UNIT, Xy, divided, scrambled};
use super::grid::N_NEIGHBOURS;
use super::ground::off_walls;
use super::guide::Scene;
use super::motion::{Contact, Motion};
use crate::Point;

/// An agent at rest is asleep once it has stood still for this long.
pub const STILL_SUBSTEPS: i32 = 32;

/// What the others see of an agent.
#[derive(Clone, Copy, Debug)]
pub struct Disc {
    position: Xy,
    velocity: Xy,
    /// Zero at rest.
    heading: Xy,
    /// Coarse.
    radius: i32,
    mass: i32,
    goal: u32,
    phase: Phase,
    is_asleep: bool,
}

/// What an agent makes of all its neighbours.
#[derive(Clone, Copy, Default)]
struct Outlook {
    /// The speed to the right that would take it past them.
    dodge: i32,
    /// The most speed that it must lose for any one, and the sum of the velocities that would hold each off.
    brake: i32,
    repulsion: Xy,
    /// How directly any one ahead comes the other way. One that is lighter counts for less.
    opposition: i32,
    /// The deepest overlap, as a share of the two radii.
    squeeze: i32,
    touches_any: bool,
    touches_stranger: bool,
    is_being_passed: bool,
    /// Of the mates at rest: whether one is near, and whether it has come up against one.
    sees_mate: bool,
    has_met_mate: bool,
}

/// Where an agent wants to go.
#[derive(Clone, Copy)]
struct Course {
    speed: i32,
    /// Whether its aim is the end of its way, and the coarse distance to that, up to 32 cells.
    is_last: bool,
    distance: i32,
}

impl Disc {
    /// That of `body`, which has taken aim.
    #[inline(always)]
    pub fn of(body: &Body) -> Self {
        let &Body { position, velocity, mass, goal, phase, .. } = body;
        let is_under_way = phase.is_under_way();
        let heading =
            if is_under_way { position.heading_to(Xy::centre_of(body.aim.cell)) } else { Xy::ZERO };
        let is_asleep = !is_under_way && body.effort >= STILL_SUBSTEPS;
        let radius = body.radius >> COARSE_SHIFT;
        Self { position, velocity, heading, radius, mass, goal, phase, is_asleep }
    }

    #[inline(always)]
    fn is_mate_of(&self, other: &Self) -> bool {
        let centre = |it: &Self| Xy::centre_of(cast(it.goal & 0x3fff_3fff));
        let (gap, reach) = (centre(self).offset_to(centre(other)), self.radius + other.radius);
        let are_close = ((self.goal | other.goal) < FIRST_FIELD) & (gap.dot(gap) < reach * reach);
        self.phase.has_way() & other.phase.has_way() & (are_close | (self.goal == other.goal))
    }
}

impl Outlook {
    /// Adds what `own` makes of `other`. Returns the distance and the share of their contact, if they may touch.
    #[inline(always)]
    fn heed(&mut self, own: &Disc, course: Course, other: &Disc) -> Option<(i32, i32)> {
        let (offset, reach) = (own.position.offset_to(other.position), own.radius + other.radius);
        let (distance, is_mate) = (offset.length(), own.is_mate_of(other));
        let (moves, other_moves) = (own.phase.is_under_way(), other.phase.is_under_way());
        // Those at rest make way for all but their mates.
        let mass = |it: &Disc| it.mass * if it.phase.is_under_way() & !is_mate { 4 } else { 1 };
        let share = divided(mass(other) << 8, mass(own) + mass(other)) * (UNIT >> 8);
        let (gap, ahead) = (distance - reach, offset.dot(own.heading) / UNIT);

        let is_resting_mate = is_mate & !other_moves;
        self.squeeze = self.squeeze.max(divided(-gap * UNIT, reach));
        self.touches_any |= gap < reach / 4;
        self.touches_stranger |= (gap < reach / 4) & !is_mate;
        self.is_being_passed |= (gap < reach / 2) & other_moves;
        self.sees_mate |= is_resting_mate & (gap < reach);
        self.has_met_mate |= is_resting_mate & (gap < reach / 8) & (ahead > 0);

        let facing = -own.heading.dot(other.heading) / UNIT;
        let is_oncoming = facing > 0;
        self.opposition =
            self.opposition.max(if ahead > 0 { facing * (2 * share).min(UNIT) / UNIT } else { 0 });
        let closing = course.speed - other.velocity.dot(own.heading) / UNIT;
        let is_past_goal = course.is_last & (ahead > course.distance + reach / 2);
        let is_in_way = (ahead > 0) & (closing > 0) & !is_past_goal;

        // How far to the right the other will be when the two are abreast. In doubt, both keep right.
        let right = own.heading.to_right();
        let drift = other.velocity.dot(right) / UNIT * ahead;
        let miss = offset.dot(right) / UNIT + divided(drift, closing.max(course.speed / 4).max(1));
        let side = if miss > if is_oncoming { reach / 4 } else { 0 } { -1 } else { 1 };
        let lack = if is_in_way & (miss.abs() < reach) { reach + side * miss } else { 0 };
        let dodge = divided(lack * closing, ahead.max(reach)) * share / UNIT;
        self.dodge += side * dodge * if is_oncoming { 3 } else { 1 } / 2;

        // It closes no more than half of the gap. It hardly waits for those who would wait for it, or for mates
        // at rest, whom it must push together.
        let normal = offset.direction(distance);
        let (cosine, leaving) = (normal.dot(own.heading) / UNIT, other.velocity.dot(normal) / UNIT);
        let excess =
            course.speed * cosine / UNIT - leaving.max(0) - (gap.max(0) << (COARSE_SHIFT - 1));
        let quarters = if is_oncoming {
            2
        } else if is_resting_mate {
            1
        } else {
            8
        };
        let excess = if is_in_way { excess.max(0) * share / UNIT * quarters / 4 } else { 0 };
        self.brake = self.brake.max(excess * cosine / UNIT);
        self.repulsion += normal.scaled(-excess);

        // Sleepers put up with a slight overlap, or a large group would creep apart for thousands of steps.
        let margin = if own.is_asleep & other.is_asleep { -(reach / 16) } else { 0 };
        let margin = if moves | other_moves { reach / 128 } else { margin };
        (gap < reach * 3 / 4).then_some((reach + margin, share))
    }
}

/// Chooses the velocity of `body`, which is in `slot` and is the disc at `place`. Its neighbours are the `discs` at
/// `near`, and `speed` is for one substep. Returns where it would end.
#[inline(always)]
pub fn steer(
    scene: Scene<'_>,
    (body, slot): (&mut Body, u32),
    (discs, place, near): (&[Disc], usize, &[u32]),
    (speed, clock): (i32, u32),
    motion: &mut Motion,
) -> Xy {
    let (own, here) = (&discs[place], body.position.point());
    let course = Course {
        speed: scene.ground.slowed(speed, here),
        is_last: body.phase.is_under_way() && scene.after(body.guide, body.aim).is_none(),
        distance: body.position.offset_to(Xy::centre_of(body.aim.cell)).length(),
    };
    let (mut outlook, mut n_contacts) = (Outlook::default(), 0);
    for &place in near {
        let contact = outlook.heed(own, course, &discs[place as usize]);
        let (distance, share) = contact.unwrap_or_default();
        motion.contacts[n_contacts % N_NEIGHBOURS] = Contact { place, distance, share };
        n_contacts += usize::from(contact.is_some());
    }
    let velocity = if body.phase.is_under_way() {
        let jitter = scrambled(slot ^ scrambled(clock.wrapping_add(slot) / 64));
        walk(body, own.heading, course, &outlook, jitter)
    } else {
        rest(body, &outlook)
    };
    (motion.start, motion.radius, motion.slot) = (body.position, body.radius, slot);
    (motion.open, motion.n_contacts) = (scene.ground.open_moves(here), n_contacts as u8);
    off_walls(body.position, body.position + velocity, body.radius, motion.open)
}

/// The cells to the goal of `body`, if that is within its spread.
#[inline(always)]
fn within_spread(body: &Body, course: Course) -> Option<i32> {
    let goal: Point = if body.guide == Guide::FIELD { body.aim.cell } else { cast(body.goal) };
    let (goal, here) = (goal.cell(), body.position.cell());
    let offset = Xy { x: goal.x - here.x, y: goal.y - here.y };
    let is_known = body.guide != Guide::FIELD || course.is_last;
    (is_known && offset.dot(offset) < body.spread * body.spread).then(|| offset.length())
}

/// The velocity of an agent that is under way.
#[inline(always)]
fn walk(body: &mut Body, heading: Xy, course: Course, outlook: &Outlook, jitter: u32) -> Xy {
    let (Course { speed, .. }, radius, to_goal) =
        (course, body.radius, within_spread(body, course));
    let (moved, coarse) = (body.anchor.offset_to(body.position), radius >> COARSE_SHIFT);
    let has_headway = moved.dot(heading) / UNIT > coarse / 2 || moved.reach() > 3 * coarse;
    if has_headway && to_goal.is_none() && !outlook.sees_mate {
        (body.anchor, body.effort) = (body.position, 0);
    }
    body.effort = (body.effort + (speed - body.velocity.dot(heading) / UNIT).max(0)).min(1 << 30);

    let aim = Xy::centre_of(body.aim.cell);
    let is_there = course.is_last && course.distance << COARSE_SHIFT <= speed + (2 << COARSE_SHIFT);
    // The farther from the goal, the longer it tries to get nearer, so that the group becomes round.
    let patience = to_goal.map_or(32 * radius, |it| 8 * radius + 2 * it * CELL);
    if is_there || (outlook.has_met_mate && body.effort > patience) {
        (body.phase, body.effort) = (Phase::ARRIVED, 0);
        body.anchor = if is_there { aim } else { body.position };
        return body.anchor - body.position;
    }
    if body.phase != Phase::LOST {
        let is_stuck = body.effort > 128 * radius + patience;
        body.phase = if is_stuck { Phase::STUCK } else { Phase::MOVING };
    }

    // One that is held up tries a side at random, which loosens a jam.
    let delay = divided((body.effort - radius).clamp(0, 8 * radius) / 8, radius >> 8);
    let quarters = if outlook.touches_stranger { 6 } else { outlook.touches_any.into() };
    let sidestep = speed * ((jitter & 511) as i32 - 256) / 256 * delay / 256 * quarters / 4;
    let aside = outlook.dodge + sidestep + speed * outlook.opposition / UNIT * 5 / 8;
    let wanted = heading.scaled(speed - (outlook.brake * 5 / 8).min(speed))
        + heading.to_right().scaled(aside.clamp(-speed, speed))
        + outlook.repulsion.map(|it| it / 2);

    // It stops pushing at an overlap of 5%, or of 10% against those who come the other way.
    let ease = (UNIT - divided(outlook.squeeze * 20 * 256, 256 + outlook.opposition / 16)).max(0);
    let wanted = wanted.limited(speed).scaled(UNIT / 4 + ease * 3 / 4);
    let inertia = UNIT - UNIT / 64 - ease * 5 / 8;
    (wanted + (body.velocity - wanted).scaled(inertia)).limited(speed)
}

/// The velocity of an agent at rest. One that has been pushed from its goal sets out again.
#[inline(always)]
fn rest(body: &mut Body, outlook: &Outlook) -> Xy {
    let is_still = body.velocity.reach() <= body.radius / 128;
    body.effort = if is_still { (body.effort + 1).min(STILL_SUBSTEPS) } else { 0 };
    let slack = body.radius * if outlook.is_being_passed { 3 } else { 1 } / 2;
    let is_displaced = (body.position - body.anchor).reach() > slack;
    if body.phase == Phase::ARRIVED && is_displaced && !outlook.sees_mate {
        (body.phase, body.effort) = (Phase::MOVING, 0);
    }
    // Mates glide, so that latecomers can push the whole group over its goal.
    let glides = outlook.touches_any && !outlook.touches_stranger;
    body.velocity.scaled(if glides { UNIT * 15 / 16 } else { 0 })
}
