//! What is done for a crowd between its steps: new paths and fields, and what the backend must hear of them.
//!
//! The engine reads the bodies that are [due](Population::slots_due), answers a [`Plan`], and only then
//! [commits](Population::commit) it. So a failure or a cancellation on the way changes nothing.

use std::ops::Range;

use bytemuck::{cast, cast_slice};

use super::body::{Aim, Body, FIRST_FIELD, Guide, Phase};
use super::error::CrowdError;
use super::fixed::Xy;
use super::guide::NO_POINT;
use super::population::{Due, Member, Population, Target};
use crate::{FieldSpec, FieldWords, Layer, Paths, Point, Request};

/// So few dead words are not worth a copy.
const LEAST_TO_COMPACT: usize = 1 << 12;
const MAX_WORDS: usize = 1 << 30;

/// What the engine must find before the next step.
#[derive(Debug)]
pub struct Plan {
    /// For the agents that need a path.
    pub requests: Vec<Request>,
    /// The fields that have yet to be made.
    pub fields: Vec<FieldSpec>,
    agents: Vec<Planned>,
}

#[derive(Debug)]
struct Planned {
    slot: u32,
    body: Body,
    action: Action,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Keep,
    /// Sets out, along a field or for nowhere.
    Start,
    /// Takes the next request's path, and then its own points from this one on.
    Follow(usize),
}

/// What a backend has yet to be told.
#[derive(Debug)]
pub struct Upload<'a> {
    /// All that there are now.
    pub n_slots: usize,
    /// Those that have new bodies, in order.
    pub slots: Vec<u32>,
    /// For each of those.
    pub bodies: Vec<Body>,
    /// All of them.
    pub routes: &'a [u32],
    /// The backend has this many of their words.
    pub n_sent_words: usize,
}

impl Member {
    /// Of its own path, the first point that is still ahead of `body` and where the unit fits, or else the last.
    fn next_point(&self, layer: &Layer, body: &Body, points: &[Point]) -> usize {
        let n_ahead = match self.route.is_empty() {
            true => points.len(),
            false => (self.route.end - body.aim.route_ix - 1) as usize,
        };
        // Its aim may be waiting at a point that it has yet to reach.
        let is_waiting = points.iter().nth_back(n_ahead) == Some(&body.aim.cell)
            && body.position.point().steps_to(body.aim.cell) > 1;
        let n_ahead = n_ahead + usize::from(is_waiting);
        let first = points.len() - n_ahead.clamp(1, points.len());
        (first..points.len()).find(|&ix| layer.fits(points[ix])).unwrap_or(points.len() - 1)
    }
}

impl Population {
    /// Settles whose turn it is, and returns their slots in order.
    pub fn slots_due(&mut self) -> Vec<u32> {
        self.drop_idle_fields();
        let (regrouped, is_all) = (std::mem::take(&mut self.regrouped), self.is_mostly_dead());
        if is_all || !regrouped.is_empty() {
            self.mark_where(Due::Refresh, |it| is_all || regrouped.contains(&it.target.goal()));
        }
        self.due.keys().copied().collect()
    }

    /// Those of `slots` whose bodies the backend must supply.
    pub fn held_of(&self, slots: &[u32]) -> Vec<u32> {
        slots.iter().copied().filter(|slot| !self.unsent.contains_key(slot)).collect()
    }

    /// The bodies in `slots`, given those that are [`held`](Self::held_of).
    pub fn bodies_in(&self, slots: &[u32], held: Vec<Body>) -> Vec<Body> {
        let mut held = held.into_iter();
        slots
            .iter()
            .filter_map(|slot| self.unsent.get(slot).copied().or_else(|| held.next()))
            .collect()
    }

    fn is_mostly_dead(&self) -> bool {
        self.n_dead_words > LEAST_TO_COMPACT.max(self.routes.len() / 2).max(self.members.len())
    }

    /// `bodies` are those in the [`slots_due`](Self::slots_due).
    pub fn plan(&self, layer: &Layer, bodies: Vec<Body>) -> Plan {
        let mut requests = Vec::new();
        let plan = |((&slot, &due), mut body): ((&u32, &Due), Body)| {
            let member = &self.members[slot as usize];
            // A wall has been built on it.
            let is_buried = !layer.fits(body.position.point());
            let refuge = is_buried.then(|| layer.nearest_fit(body.position.cell())).flatten();
            if let Some(point) = refuge.and_then(|it| layer.extent().point(it)) {
                (body.position, body.velocity) = (Xy::centre_of(point), Xy::ZERO);
            }
            let has_goal = body.phase == Phase::ARRIVED && layer.fits(body.aim.cell);
            let needs_way = is_buried || due == Due::Start || (due == Due::Path && !has_goal);
            // The application's own path is kept until the agent finds it blocked.
            let is_on_path = due != Due::Start
                && !is_buried
                && matches!(body.phase, Phase::MOVING | Phase::STUCK);
            let (action, end) = match &member.target {
                _ if !needs_way => (Action::Keep, None),
                Target::Stay | Target::Field(_) => (Action::Start, None),
                Target::Goal(goal) => (Action::Follow(0), Some(*goal)),
                Target::Path(_) if is_on_path => (Action::Keep, None),
                Target::Path(points) => {
                    let ix = member.next_point(layer, &body, points);
                    (Action::Follow(ix), Some(points[ix]))
                }
            };
            if due == Due::Start || !body.phase.is_under_way() && needs_way {
                (body.anchor, body.effort) = (body.position, 0);
            }
            requests.extend(end.map(|end| Request::new(body.position.cell(), end.cell())));
            Planned { slot, body, action }
        };
        let agents = self.due.iter().zip(bodies).map(plan).collect();
        let fields = self.fields.values().filter(|it| it.route.is_empty());
        Plan { requests, fields: fields.map(|it| it.spec.clone()).collect(), agents }
    }

    /// Takes in the answers to `plan`.
    ///
    /// # Errors
    /// If they would be too long. Nothing is then changed.
    pub fn commit(
        &mut self,
        plan: Plan,
        paths: &Paths,
        fields: &[FieldWords],
    ) -> Result<(), CrowdError> {
        let Plan { mut agents, .. } = plan;
        let n_own = |it: &Planned| match (&self.members[it.slot as usize].target, it.action) {
            (Target::Path(points), Action::Follow(_)) => points.len(),
            _ => 0,
        };
        let n_words = paths.iter().map(|it| it.turning_points().len() + 1).sum::<usize>()
            + fields.iter().map(|it| it.flows().len() + 1).sum::<usize>()
            + agents.iter().map(n_own).sum::<usize>();
        let n_freed = if self.is_mostly_dead() { self.n_dead_words } else { 0 };
        if self.routes.len() - n_freed + n_words > MAX_WORDS {
            return Err(CrowdError::RoutesTooLarge);
        }
        if self.is_mostly_dead() {
            self.compact(&mut agents);
        }
        for (field, words) in self.fields.values_mut().filter(|it| it.route.is_empty()).zip(fields)
        {
            field.route = append(&mut self.routes, words.flows().iter().copied());
        }
        let mut paths = paths.iter();
        for Planned { slot, mut body, action } in agents {
            let (member, here) = (&mut self.members[slot as usize], body.position.point());
            body.goal = member.target.goal();
            body.spread = self.groups.get(&body.goal).map_or(0, |it| it.spread());
            if let Action::Follow(first_ix) = action {
                let path = paths.next().expect("each request has an answer");
                let mut own: &[Point] = &[];
                if let Target::Path(points) = &mut member.target {
                    *points =
                        if first_ix == 0 { points.clone() } else { points[first_ix..].into() };
                    own = &points[1..];
                }
                let found = path.status().has_path().then(|| path.points.iter().chain(own));
                let route =
                    found.map_or(0..0, |it| append(&mut self.routes, it.map(|&it| cast(it))));
                self.n_dead_words += std::mem::replace(&mut member.route, route).len();
                body.phase = if member.route.is_empty() { Phase::NO_PATH } else { Phase::MOVING };
                body.aim = Aim { cell: here, route_ix: member.route.start };
            } else if let Action::Start = action {
                body.phase =
                    if let Target::Stay = member.target { Phase::IDLE } else { Phase::MOVING };
                body.aim = Aim { cell: here, route_ix: 0 };
            }
            body.guide = match member.target {
                Target::Stay | Target::Goal(_) => Guide::GOAL,
                Target::Path(_) => Guide::PATH,
                Target::Field(_) => {
                    body.aim.route_ix = self.fields[&(body.goal - FIRST_FIELD)].route.start;
                    Guide::FIELD
                }
            };
            self.unsent.insert(slot, body);
        }
        self.due.clear();
        Ok(())
    }

    /// Copies the routes that are in use, given all `agents`.
    fn compact(&mut self, agents: &mut [Planned]) {
        let old = std::mem::replace(&mut self.routes, vec![NO_POINT]);
        let mut copy = |route: &mut Range<u32>| {
            if !Range::is_empty(route) {
                *route = append(&mut self.routes, words(&old, route).iter().copied());
            }
        };
        self.fields.values_mut().for_each(|field| copy(&mut field.route));
        for Planned { slot, body, .. } in agents {
            let route = &mut self.members[*slot as usize].route;
            let n_passed = body.aim.route_ix.saturating_sub(route.start);
            copy(route);
            body.aim.route_ix = route.start + n_passed;
        }
        (self.n_dead_words, self.n_sent_words) = (0, 0);
    }

    /// What the backend lacks, after a commit.
    pub fn upload(&self) -> Upload<'_> {
        let (slots, bodies) = self.unsent.iter().map(|(&slot, &body)| (slot, body)).unzip();
        let (routes, n_sent_words) = (&self.routes[..], self.n_sent_words);
        Upload { n_slots: self.members.len(), slots, bodies, routes, n_sent_words }
    }

    /// Notes that the backend has it all.
    pub fn note_upload(&mut self) {
        self.unsent.clear();
        self.n_sent_words = self.routes.len();
    }

    /// The points of the path of `member`.
    pub(super) fn path_of(&self, member: &Member) -> &[Point] {
        cast_slice(words(&self.routes, &member.route))
    }
}

fn words<'a>(routes: &'a [u32], route: &Range<u32>) -> &'a [u32] {
    &routes[route.start as usize..route.end as usize]
}

/// Adds a route, and the mark that ends it.
pub(super) fn append(routes: &mut Vec<u32>, words: impl Iterator<Item = u32>) -> Range<u32> {
    let start = routes.len() as u32;
    routes.extend(words.chain([NO_POINT]));
    start..routes.len() as u32 - 1
}
