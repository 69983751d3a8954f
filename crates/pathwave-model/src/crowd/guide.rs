//! How an agent follows a path or a field. `shaders/avoidance/guide.wgsl` is the twin of this file.
//!
//! It walks straight at its [`Aim`], which runs ahead as far as the agent can see it. So an agent that is
//! pushed aside need not go back to where it left its path.

use bytemuck::cast;

use super::body::{Aim, Body, Guide, Phase};
use super::fixed::Xy;
use super::ground::Ground;
use crate::tiling::tiled_index;
use crate::{FlowCode, Point};

/// Among the routes, this stands before and after the points of each path.
pub const NO_POINT: u32 = u32::MAX;
/// The cells that an aim runs ahead of its agent.
pub const HORIZON: u32 = 64;
/// An aim that is farther away is out of sight.
pub const SIGHT: u32 = 96;
/// An aim goes on to other ground only within this many cells of an agent that is held up, or else within one.
pub const NEAR: u32 = 8;
/// An aim moves on by this many cells, and then by a quarter as many, down to one.
pub const LONGEST_STRIDE: u32 = 16;
/// The substeps after which an agent looks again.
pub const AIM_EVERY: u32 = 8;

/// The ground, and the words of all paths and fields.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct Scene<'a> {
    pub ground: Ground<'a>,
    pub routes: &'a [u32],
}

impl Scene<'_> {
    #[inline(always)]
    fn flow(self, route_ix: u32, point: Point) -> FlowCode {
        let ix = tiled_index(self.ground.layer.extent(), point);
        FlowCode(self.routes[route_ix as usize + ix / 8] >> (4 * (ix % 8)) & 15)
    }

    #[inline(always)]
    pub(super) fn point(self, route_ix: u32) -> Option<Point> {
        Some(self.routes[route_ix as usize]).filter(|&it| it != NO_POINT).map(cast)
    }

    /// The aim that is `progress` cells along the line from `from`, which is at `route_ix`, to `to`.
    #[inline(always)]
    fn along(route_ix: u32, [from, to]: [Point; 2], progress: u32) -> Aim {
        let length = from.steps_to(to);
        if progress >= length {
            return Aim { cell: to, route_ix: route_ix + 1 };
        }
        let blend =
            |from: u32, to: u32| (from * (length - progress) + to * progress + length / 2) / length;
        Aim { cell: Point::new(blend(from.x(), to.x()), blend(from.y(), to.y())), route_ix }
    }

    /// The aim one cell on, unless this is the end.
    #[inline(always)]
    pub(super) fn after(self, guide: Guide, aim: Aim) -> Option<Aim> {
        if guide == Guide::FIELD {
            let heading = self.flow(aim.route_ix, aim.cell).direction()?;
            return Some(Aim { cell: aim.cell.step(heading), ..aim });
        }
        let line = [self.point(aim.route_ix)?, self.point(aim.route_ix + 1)?];
        Some(Self::along(aim.route_ix, line, line[0].steps_to(aim.cell) + 1))
    }

    /// On a path, the aim one cell back.
    fn before(self, aim: Aim) -> Option<Aim> {
        let route_ix = aim.route_ix - u32::from(self.point(aim.route_ix) == Some(aim.cell));
        let line = [self.point(route_ix)?, self.point(route_ix + 1)?];
        Some(Self::along(route_ix, line, line[0].steps_to(aim.cell).saturating_sub(1)))
    }

    #[inline(always)]
    fn look(self, body: &Body, aim: Aim) -> Option<u8> {
        (body.position.point().steps_to(aim.cell) <= SIGHT).then_some(())?;
        self.ground.look(body.position, Xy::centre_of(aim.cell))
    }

    /// The aim of `body`, up to `stride` cells on. It stays on ground of one weight, so that the straight line
    /// to it misses no road that the path takes.
    #[inline(always)]
    fn ahead(self, body: &Body, stride: u32) -> Aim {
        let (here, mut aim) = (body.position.point(), body.aim);
        for _ in 0..stride {
            let Some(next) = self.after(body.guide, aim) else { break };
            let is_alike = self.ground.weight(next.cell) == self.ground.weight(aim.cell);
            // The detours of the application's own path are meant.
            let is_waypoint =
                body.guide == Guide::PATH && self.point(aim.route_ix) == Some(aim.cell);
            if here.steps_to(next.cell) > HORIZON
                || !(is_alike || is_near(body, next))
                || (is_waypoint && !is_near(body, aim))
            {
                break;
            }
            aim = next;
        }
        aim
    }

    /// Moves the aim on, and returns whether it could.
    #[inline(always)]
    fn advance(self, body: &mut Body) -> bool {
        let (first, mut stride) = (body.aim, LONGEST_STRIDE);
        while stride > 0 {
            let next = self.ahead(body, stride);
            if next == body.aim {
                break;
            }
            // A short cut must not cross heavier ground than it leads to.
            let is_good = |it| it <= self.ground.weight(next.cell) || is_near(body, next);
            if self.look(body, next).is_some_and(is_good) {
                body.aim = next;
            }
            stride /= 4;
        }
        body.aim != first
    }

    /// An aim that `body` can see: its own, or one nearer the start.
    #[inline(always)]
    fn in_sight(self, body: &Body) -> Option<Aim> {
        let (here, mut aim) = (body.position.point(), body.aim);
        if body.guide == Guide::FIELD {
            let is_reached = self.flow(aim.route_ix, here) != FlowCode::UNREACHED;
            let own = is_reached.then_some(Aim { cell: here, ..aim });
            return self.look(body, aim).map(|_| aim).or(own);
        }
        for n_back in 0..SIGHT {
            let is_tried = n_back % 4 == 0 || here.steps_to(aim.cell) <= NEAR;
            if is_tried && self.look(body, aim).is_some() {
                return Some(aim);
            }
            let Some(before) = self.before(aim) else { break };
            aim = before;
        }
        self.look(body, aim).map(|_| aim)
    }

    /// Moves the aim of `body`, if that is due in the substep `clock`.
    #[inline(always)]
    pub fn take_aim(self, body: &mut Body, clock: u32) {
        let here = body.position.point();
        let is_due = clock.is_multiple_of(AIM_EVERY) || here.steps_to(body.aim.cell) <= 1;
        if !body.phase.is_under_way() || !is_due {
            return;
        }
        if body.guide == Guide::FIELD {
            let [own, ahead] = [here, body.aim.cell].map(|it| self.flow(body.aim.route_ix, it));
            // Any goal will do, and an edit may have cut off the one that it had.
            if own == FlowCode::ARRIVED || ahead == FlowCode::UNREACHED {
                body.aim.cell = here;
            }
            if [own, ahead] == [FlowCode::UNREACHED; 2] {
                body.phase = Phase::NO_PATH;
                return;
            }
        }
        body.phase = if body.phase == Phase::ASTRAY { Phase::MOVING } else { body.phase };
        if self.advance(body) {
            return;
        }
        let is_astray = match self.in_sight(body) {
            Some(aim) if aim != body.aim => {
                body.aim = aim;
                self.advance(body);
                false
            }
            // An agent that is at its aim and cannot go on has met a new wall.
            Some(aim) => aim.cell == here && self.after(body.guide, aim).is_some(),
            None => true,
        };
        if is_astray {
            body.phase = if body.guide == Guide::FIELD { Phase::NO_PATH } else { Phase::ASTRAY };
        }
    }
}

#[inline(always)]
fn is_near(body: &Body, aim: Aim) -> bool {
    body.position.point().steps_to(aim.cell) <= if body.effort > 4 * body.radius { NEAR } else { 1 }
}
