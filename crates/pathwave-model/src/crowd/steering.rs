//! How an agent chooses its velocity, and when it has arrived. `shaders/avoidance/steer.wgsl` is the twin of this file.
//!
//! The factors here and in `neighbours.rs` were chosen on scenes like those of the `avoidance` benchmark.

use bytemuck::cast;

use super::body::{Body, Guide, Phase};
use super::fixed::{CELL, COARSE_SHIFT, UNIT, Xy, divided, scrambled};
use super::grid::N_NEIGHBOURS;
use super::ground::off_walls;
use super::guide::Scene;
use super::motion::{Contact, Motion};
use super::neighbours::{Course, Disc, Fact, Outlook, Reactions, STILL_SUBSTEPS};
use super::population::Substeps;
use crate::{Moves, Point};

/// What all agents share in one substep.
#[derive(Clone, Copy, Debug)]
pub struct Steering<'a> {
    /// Where they walk.
    pub scene: Scene<'a>,
    /// The run that it is part of.
    pub substeps: Substeps,
    /// Its number.
    pub clock: u32,
    /// The sorted agents.
    pub discs: &'a [Disc],
}

impl Steering<'_> {
    /// Chooses the velocity of `body`, which is in `slot` and at `place`. Its neighbours are at the places `near`.
    /// Returns where it would end.
    #[inline(always)]
    pub fn steer(
        self,
        body: &mut Body,
        slot: u32,
        place: usize,
        near: &[u32],
        motion: &mut Motion,
    ) -> Xy {
        let Self { scene, substeps, clock, discs } = self;
        let (own, here) = (discs[place], body.position.point());
        let course = Course {
            speed: scene.ground.slowed(substeps.speed(body), here),
            is_last: body.phase.is_under_way() && scene.after(body.guide, body.aim).is_none(),
            distance: body.position.offset_to(Xy::centre_of(body.aim.cell)).length(),
            may_settle: body.guide != Guide::PATH || !body.phase.is_under_way() || {
                let next = scene.point(body.aim.route_ix + 1).unwrap_or(body.aim.cell);
                next.steps_to(cast(body.goal)) <= body.spread as u32
            },
        };
        // Only one that is beside a wall takes the time to look who is behind it.
        let (open, mut hidden) = (scene.ground.open_moves(here), 0);
        for (ix, &place) in near.iter().enumerate().take_while(|_| open != Moves::ALL) {
            let is_hidden =
                scene.ground.look(body.position, discs[place as usize].position()).is_none();
            hidden |= u32::from(is_hidden) << ix;
        }
        let reactions = Reactions::of(&own, course, discs, near, hidden);
        let (outlook, mut n_contacts) = (reactions.outlook(), 0);
        for ((&place, distance), share) in
            near.iter().zip(reactions.distances).zip(reactions.shares)
        {
            motion.contacts[n_contacts % N_NEIGHBOURS] =
                Contact { place, distance: distance as u16, share: share as u16 };
            n_contacts += usize::from(distance != 0);
        }
        let velocity = if body.phase.is_under_way() {
            let jitter = scrambled(slot ^ scrambled(clock.wrapping_add(slot) / 64));
            walk(body, own.heading(), course, &outlook, jitter)
        } else {
            rest(body, &outlook)
        };
        (motion.start, motion.radius, motion.slot) = (body.position, body.radius, slot);
        (motion.open, motion.n_contacts) = (open, n_contacts as u8);
        off_walls(body.position, body.position + velocity, body.radius, motion.open)
    }
}

/// The cells to the goal of `body`, if that is within its spread.
#[inline(always)]
fn within_spread(body: &Body, course: Course) -> Option<i32> {
    let goal: Point = if body.guide == Guide::FIELD { body.aim.cell } else { cast(body.goal) };
    let (goal, here) = (goal.cell(), body.position.cell());
    let offset = Xy { x: goal.x - here.x, y: goal.y - here.y };
    let is_known = if body.guide == Guide::FIELD { course.is_last } else { course.may_settle };
    (is_known && offset.dot(offset) < body.spread * body.spread).then(|| offset.length())
}

/// The velocity of an agent that is under way.
#[inline(always)]
fn walk(body: &mut Body, heading: Xy, course: Course, outlook: &Outlook, jitter: u32) -> Xy {
    let (Course { speed, .. }, radius, to_goal) =
        (course, body.radius, within_spread(body, course));
    let (moved, coarse) = (body.anchor.offset_to(body.position), radius >> COARSE_SHIFT);
    // After a long way backwards, its old anchor says nothing.
    let has_headway =
        moved.dot(heading) / UNIT > coarse / 2 || moved.span() > (16 * coarse).min(16 << 10);
    if has_headway && to_goal.is_none() && !outlook.any(Fact::IsMateAtRestNearby) {
        (body.anchor, body.effort) = (body.position, 0);
    }
    body.effort = (body.effort + (speed - body.velocity.dot(heading) / UNIT).max(0)).min(1 << 30);

    let aim = Xy::centre_of(body.aim.cell);
    let is_there = course.is_last && course.distance << COARSE_SHIFT <= speed + (2 << COARSE_SHIFT);
    // The farther from the goal, the longer it tries to get nearer, so that the group becomes round.
    let patience = to_goal.map_or(32 * radius, |it| 8 * radius + 2 * it * CELL);
    // Mates can press on each other so evenly that none gets to the middle.
    let is_innermost =
        course.is_last && course.distance < 3 * coarse && outlook.any(Fact::TouchesAndIsMate);
    let is_with_mates = is_innermost || outlook.any(Fact::IsMateAtRestInWay);
    if is_there || (course.may_settle && is_with_mates && body.effort > patience) {
        (body.phase, body.effort) = (Phase::ARRIVED, 0);
        body.anchor = if is_there { aim } else { body.position };
        return body.anchor - body.position;
    }
    if body.phase != Phase::ASTRAY {
        let is_stuck = body.effort > 128 * radius + patience;
        body.phase = if is_stuck { Phase::STUCK } else { Phase::MOVING };
    }

    // One that is held up tries a side at random, which loosens a jam.
    let delay = divided((body.effort - radius).max(0).min(8 * radius) / 8, radius >> 8);
    let vigour =
        if outlook.any(Fact::TouchesAndIsNoMate) { 6 } else { outlook.any(Fact::Touches).into() };
    let sidestep = speed * ((jitter & 511) as i32 - 256) / 256 * delay / 256 * vigour / 4;
    // In the end it stops giving others a wide berth, and of two who then meet head on one backs off.
    let is_bold = body.effort > 8 * radius && !outlook.any(Fact::Touches);
    let backs_off = body.effort > 96 * radius && outlook.any(Fact::HasRightOfWay);
    let berth = outlook.dodge + speed * outlook.opposition / UNIT * 5 / 8;
    let aside = sidestep + if is_bold { 0 } else { berth };
    let onward = if backs_off { -speed / 2 } else { speed - (outlook.brake * 5 / 8).min(speed) };
    let wanted = heading.scaled(onward)
        + heading.to_right().scaled(aside.max(-speed).min(speed))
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
    let is_still = body.velocity.span() <= body.radius / 128;
    body.effort = if is_still { (body.effort + 1).min(STILL_SUBSTEPS) } else { 0 };
    let slack = body.radius * if outlook.any(Fact::IsPassing) { 3 } else { 1 } / 2;
    let is_displaced = (body.position - body.anchor).span() > slack;
    if body.phase == Phase::ARRIVED && is_displaced && !outlook.any(Fact::IsMateAtRestNearby) {
        (body.phase, body.effort) = (Phase::MOVING, 0);
    }
    // Mates glide, so that latecomers can push the whole group over its goal.
    let glides = outlook.any(Fact::Touches) && !outlook.any(Fact::TouchesAndIsNoMate);
    body.velocity.scaled(if glides { UNIT * 15 / 16 } else { 0 })
}
