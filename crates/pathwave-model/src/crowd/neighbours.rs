//! What an agent makes of its neighbours. `shaders/avoidance/neighbours.wgsl` is the twin of this file.
//!
//! *Mates* are agents with one goal, or with goals too close for both. Nothing here branches, so that all neighbours
//! are heeded at once.

use bytemuck::{Pod, Zeroable, cast};

use super::body::{Body, FIRST_FIELD, Phase};
use super::fixed::{COARSE_SHIFT, UNIT, Xy, divided, scrambled};
use super::grid::N_NEIGHBOURS;

/// An agent at rest is asleep once it has stood still for this long.
pub const STILL_SUBSTEPS: i32 = 32;
const N_WORDS: usize = size_of::<Disc>() / 4;

/// What the others see of an agent.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Disc {
    position: Xy,
    /// Each of these two has 16 bits for an axis. The heading is zero at rest.
    velocity: i32,
    heading: i32,
    /// Coarse.
    radius: i32,
    mass: i32,
    goal: u32,
    /// Whether it is asleep, above that its phase, and from bit 8 on its right of way.
    state: u32,
}

/// What can be true of any one neighbour.
#[derive(Clone, Copy)]
pub(super) enum Fact {
    Touches,
    TouchesAndIsNoMate,
    TouchesAndIsMate,
    HasRightOfWay,
    IsPassing,
    IsMateAtRestNearby,
    IsMateAtRestInWay,
}

/// What an agent makes of all its neighbours.
#[derive(Clone, Copy, Default)]
pub(super) struct Outlook {
    /// The speed to the right that would take it past them.
    pub dodge: i32,
    /// The most speed that it must lose for any one.
    pub brake: i32,
    /// The sum of the velocities that would hold each off.
    pub repulsion: Xy,
    /// How directly any one ahead comes the other way. One that is lighter counts for less.
    pub opposition: i32,
    /// The deepest overlap, as a share of the two radii.
    pub squeeze: i32,
    facts: i32,
}

/// What an agent makes of each neighbour alone. The first fields are those of an [`Outlook`].
#[derive(Default)]
pub(super) struct Reactions {
    dodge: Each,
    brake: Each,
    repulsion: [Each; 2],
    opposition: Each,
    squeeze: Each,
    facts: Each,
    /// The coarse distance to keep, or 0 if the two cannot touch.
    pub distances: Each,
    /// The agent's share in keeping it.
    pub shares: Each,
}

type Each = [i32; N_NEIGHBOURS];

/// Whether an entry of [`Each`] has a neighbour, and whether no wall hides that.
#[derive(Clone, Copy)]
struct Presence {
    is_there: bool,
    is_in_sight: bool,
}

/// Where an agent wants to go.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub speed: i32,
    /// Whether its aim is the end of its way.
    pub is_last: bool,
    /// The coarse distance to that aim, up to 32 cells.
    pub distance: i32,
    /// False while its own path still leads away from its goal.
    pub may_settle: bool,
}

#[inline(always)]
fn packed(vector: Xy) -> i32 {
    vector.y << 16 | vector.x & 0xffff
}

#[inline(always)]
fn unpacked(bits: i32) -> Xy {
    Xy { x: bits << 16, y: bits } >> 16
}

impl Disc {
    /// That of `body`, which is in `slot` and has taken aim.
    #[inline(always)]
    pub fn of(body: &Body, slot: u32, clock: u32) -> Self {
        let &Body { position, mass, goal, phase, .. } = body;
        let is_under_way = phase.is_under_way();
        let heading =
            if is_under_way { position.heading_to(Xy::centre_of(body.aim.cell)) } else { Xy::ZERO };
        // It is drawn anew now and then, as the one who should back off may have no room.
        let right_of_way = scrambled(slot ^ scrambled(clock / 1024)) >> 25;
        let state = right_of_way << 8
            | phase.0 << 1
            | u32::from(!is_under_way && body.effort >= STILL_SUBSTEPS);
        let (velocity, radius) = (packed(body.velocity), body.radius >> COARSE_SHIFT);
        Self { position, velocity, heading: packed(heading), radius, mass, goal, state }
    }

    #[inline(always)]
    pub(super) fn position(&self) -> Xy {
        self.position
    }

    #[inline(always)]
    pub(super) fn heading(&self) -> Xy {
        unpacked(self.heading)
    }

    #[inline(always)]
    fn phase(&self) -> Phase {
        Phase(self.state >> 1 & 7)
    }

    #[inline(always)]
    fn is_mate_of(&self, other: &Self) -> bool {
        let centre = |it: &Self| Xy::centre_of(cast(it.goal & 0x3fff_3fff));
        let (gap, reach) = (centre(self).offset_to(centre(other)), self.radius + other.radius);
        let are_close = ((self.goal | other.goal) < FIRST_FIELD) & (gap.dot(gap) < reach * reach);
        self.phase().has_way() & other.phase().has_way() & (are_close | (self.goal == other.goal))
    }
}

impl Outlook {
    /// Whether `fact` is true of any neighbour.
    #[inline(always)]
    pub fn any(&self, fact: Fact) -> bool {
        self.facts >> fact as u32 & 1 == 1
    }
}

impl Reactions {
    /// Those of `own`, whose neighbours are the `discs` at the places `near`. Those with a bit in `hidden` are
    /// behind a wall.
    #[inline(always)]
    pub fn of(own: &Disc, course: Course, discs: &[Disc], near: &[u32], hidden: u32) -> Self {
        // The discs are laid out field by field, and the gaps filled with its own.
        let mut fields = cast::<_, [i32; N_WORDS]>(*own).map(|word| [word; N_NEIGHBOURS]);
        for (ix, &place) in (0..N_NEIGHBOURS).zip(near) {
            let words = cast::<_, [i32; N_WORDS]>(discs[place as usize]);
            (0..N_WORDS).for_each(|field| fields[field][ix] = words[field]);
        }
        let mut reactions = Self::default();
        for ix in 0..N_NEIGHBOURS {
            let [x, y, velocity, heading, radius, mass, goal, state] =
                fields.each_ref().map(|it| it[ix]);
            let (position, goal, state) = (Xy { x, y }, goal as u32, state as u32);
            let other = Disc { position, velocity, heading, radius, mass, goal, state };
            let presence = Presence {
                is_there: (ix as u32) < near.len() as u32,
                is_in_sight: hidden >> ix & 1 == 0,
            };
            reactions.heed(ix, own, course, &other, presence);
        }
        reactions
    }

    /// All together.
    #[inline(always)]
    pub fn outlook(&self) -> Outlook {
        let (sum, most) =
            (|it: &Each| it.iter().sum(), |it: &Each| it.iter().fold(0, |a, &b| b.max(a)));
        Outlook {
            dodge: sum(&self.dodge),
            brake: most(&self.brake),
            repulsion: Xy { x: sum(&self.repulsion[0]), y: sum(&self.repulsion[1]) },
            opposition: most(&self.opposition),
            squeeze: most(&self.squeeze),
            facts: self.facts.iter().fold(0, |all, it| all | it),
        }
    }

    /// Notes at `ix` what `own` makes of `other`.
    #[inline(always)]
    fn heed(&mut self, ix: usize, own: &Disc, course: Course, other: &Disc, presence: Presence) {
        let (offset, reach) = (own.position.offset_to(other.position), own.radius + other.radius);
        let (distance, is_mate, heading) = (offset.length(), own.is_mate_of(other), own.heading());
        let (moves, other_moves) = (own.phase().is_under_way(), other.phase().is_under_way());
        // Those at rest make way for all but their mates.
        let mass = |it: &Disc| it.mass * if it.phase().is_under_way() & !is_mate { 4 } else { 1 };
        let share = divided(mass(other) << 8, mass(own) + mass(other)) * (UNIT >> 8);
        let gap = if presence.is_there { distance - reach } else { reach };
        let ahead = if presence.is_in_sight { offset.dot(heading) / UNIT } else { 0 };

        let (is_resting_mate, note) =
            (is_mate & !other_moves, |fact, holds| i32::from(holds) << fact as u32);
        self.squeeze[ix] = divided((-gap).max(0) * UNIT, reach);
        self.facts[ix] = note(Fact::Touches, gap < reach / 4)
            | note(Fact::TouchesAndIsNoMate, (gap < reach / 4) & !is_mate)
            | note(Fact::TouchesAndIsMate, (gap < reach / 4) & is_mate)
            | note(Fact::IsPassing, (gap < reach / 2) & other_moves)
            | note(Fact::IsMateAtRestNearby, is_resting_mate & (gap < reach))
            | note(Fact::IsMateAtRestInWay, is_resting_mate & (gap < reach / 8) & (ahead > 0));

        let (facing, velocity) = (-heading.dot(other.heading()) / UNIT, unpacked(other.velocity));
        let (is_oncoming, opposition) = (facing > 0, facing * (2 * share).min(UNIT) / UNIT);
        self.opposition[ix] = if ahead > 0 { opposition } else { 0 };
        let is_head_on = (facing > UNIT / 2) & (gap < reach / 2) & (ahead > reach / 2);
        self.facts[ix] |=
            note(Fact::HasRightOfWay, is_head_on & (other.state >> 8 > own.state >> 8));
        let closing = course.speed - velocity.dot(heading) / UNIT;
        let is_past_goal = course.is_last & (ahead > course.distance + reach / 2);
        let is_in_way = (ahead > 0) & (closing > 0) & !is_past_goal;

        // How far to the right the other will be when the two are abreast. In doubt, both keep right.
        let drift = velocity.dot(heading.to_right()) / UNIT * ahead;
        let miss = offset.dot(heading.to_right()) / UNIT
            + divided(drift, closing.max(course.speed / 4).max(1));
        let side = if miss > if is_oncoming { reach / 4 } else { 0 } { -1 } else { 1 };
        let lack = if is_in_way & (miss.abs() < reach) { reach + side * miss } else { 0 };
        let dodge = divided(lack * closing, ahead.max(reach)) * share / UNIT;
        self.dodge[ix] = side * dodge * if is_oncoming { 3 } else { 1 } / 2;

        // It closes no more than half of the gap. It hardly waits for those who would wait for it, or for mates
        // at rest, whom it must push together.
        let normal = offset.direction(distance);
        let (cosine, leaving) = (normal.dot(heading) / UNIT, (velocity.dot(normal) / UNIT).max(0));
        let excess = course.speed * cosine / UNIT - leaving - (gap.max(0) << (COARSE_SHIFT - 1));
        let caution = if is_resting_mate { 1 } else { 8 };
        let caution = if is_oncoming { 2 } else { caution };
        let excess = if is_in_way { excess.max(0) * share / UNIT * caution / 4 } else { 0 };
        self.brake[ix] = excess * cosine / UNIT;
        Xy { x: self.repulsion[0][ix], y: self.repulsion[1][ix] } = normal.scaled(-excess);

        // Sleepers put up with a slight overlap, or a large group would creep apart for thousands of steps.
        let margin = if own.state & other.state & 1 == 1 { -(reach / 16) } else { 0 };
        let margin = if moves | other_moves { reach / 128 } else { margin };
        // Jacobi iterations hardly move a heavy agent off a light one that has no room.
        let is_squeezed = (gap < -(reach / 64)) | !(moves | other_moves);
        let share = if is_squeezed { UNIT / 2 } else { share.clamp(UNIT / 8, UNIT * 7 / 8) };
        (self.distances[ix], self.shares[ix]) =
            (if gap < reach * 3 / 4 { reach + margin } else { 0 }, share);
    }
}
