//! The host's part of a crowd: who is in it, where each is sent, and what has changed since the last step.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Zeroable, cast};
use foldhash::{HashMap, HashSet};

use super::agent::{AgentSpec, AgentState, AgentStatus, Destination, n_substeps};
use super::body::{Body, FIRST_FIELD, NO_GOAL, Phase};
use super::error::{AgentFault, CrowdError};
use super::fixed::{CELL, COARSE_SHIFT, Xy};
use super::grid::Grid;
use super::guide::NO_POINT;
use super::id::AgentId;
use crate::{DiagonalRule, Extent, FieldDetail, FieldSpec, Layer, ModelError, Orientation, Point};

/// Agents that have lost their paths get new ones before each step whose number is a multiple of this.
const REPLAN_EVERY: u64 = 16;
const MAX_SPREAD: u64 = 4096;

/// A [`Destination`] that has been checked.
#[derive(Clone, Debug)]
pub(super) enum Target {
    Stay,
    Goal(Point),
    /// The points that were ahead when it was last planned for. There are some.
    Path(Arc<[Point]>),
    Field(u32),
}

/// What must be done for an agent before the next step. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Due {
    /// The spread of its group, or the place of its route, may have changed.
    Refresh,
    /// It has lost its path, or the map has changed.
    Path,
    /// It has a new destination.
    Start,
}

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub generation: u32,
    /// Zero if the slot is vacant.
    pub radius: i32,
    pub n_substeps: u32,
    pub target: Target,
    /// The points of its path, among the routes.
    pub route: Range<u32>,
}

/// The agents with one goal.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Group {
    count: u32,
    /// The sum of the squares of their coarse radii.
    area: u64,
}

#[derive(Clone, Debug)]
pub(super) struct SharedField {
    pub spec: FieldSpec,
    /// Its moves among the routes. Empty until it is made.
    pub route: Range<u32>,
}

/// How many agents have each value.
#[derive(Clone, Debug, Default)]
struct Tally<T>(BTreeMap<T, u32>);

/// A run of substeps, and all that a backend needs to know of it.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct Substeps {
    pub grid: Grid,
    pub first_clock: u32,
    pub n_steps: u32,
    pub n_per_step: u32,
}

/// All of a crowd but its agents' [`Body`]s, which a backend holds.
#[derive(Clone, Debug)]
pub struct Population {
    pub(super) extent: Extent,
    pub(super) members: Vec<Member>,
    pub(super) vacant: BTreeSet<u32>,
    radii: Tally<i32>,
    substeps: Tally<u32>,
    pub(super) groups: HashMap<u32, Group>,
    /// The goals whose spreads have changed.
    pub(super) regrouped: HashSet<u32>,
    pub(super) fields: BTreeMap<u32, SharedField>,
    field_numbers: HashMap<FieldSpec, u32>,
    /// Paths and fields are only ever appended, until most words are dead and the rest are copied.
    pub(super) routes: Vec<u32>,
    pub(super) n_dead_words: usize,
    pub(super) n_sent_words: usize,
    pub(super) due: BTreeMap<u32, Due>,
    /// The bodies that are newer than the backend's.
    pub(super) unsent: BTreeMap<u32, Body>,
    pub(super) n_steps: u64,
    /// The substeps so far, wrapping.
    pub(super) clock: u32,
    /// Those of the last step.
    pub(super) n_per_step: u32,
}

impl Substeps {
    /// The speed of `body` in one of them.
    #[inline(always)]
    pub fn speed(self, body: &Body) -> i32 {
        // Less would be lost to rounding.
        (body.speed / self.n_per_step as i32).max(body.speed.min(4))
    }
}

impl Target {
    pub fn goal(&self) -> u32 {
        match self {
            Self::Stay => NO_GOAL,
            Self::Goal(point) => cast(*point),
            Self::Path(points) => cast(points[points.len() - 1]),
            Self::Field(number) => FIRST_FIELD + number,
        }
    }
}

impl Group {
    /// Nearly twice the radius of the group at its densest.
    pub fn spread(self) -> i32 {
        let cells = (7 * self.area.isqrt() / 4).div_ceil((CELL >> COARSE_SHIFT) as u64);
        if self.count > 1 { cells.min(MAX_SPREAD) as i32 } else { 0 }
    }
}

impl<T: Copy + Ord> Tally<T> {
    fn count(&mut self, value: T, change: i32) {
        let count = self.0.entry(value).or_default();
        *count = count.wrapping_add_signed(change);
        if *count == 0 {
            self.0.remove(&value);
        }
    }

    fn range(&self) -> Option<[T; 2]> {
        Some([*self.0.first_key_value()?.0, *self.0.last_key_value()?.0])
    }
}

impl Population {
    /// Refuses a layer on which no crowd can walk.
    ///
    /// # Errors
    /// If it has hexagons or links, or its paths cut corners.
    pub fn check(layer: &Layer) -> Result<(), ModelError> {
        const WHAT: &str = "a crowd that keeps apart";
        layer.hex().map_or(Ok(()), |_| Err(ModelError::NeedsSquares(WHAT)))?;
        layer.check_no_links(WHAT)?;
        match layer.profile().diagonal_rule() {
            DiagonalRule::BothFree | DiagonalRule::Never => Ok(()),
            DiagonalRule::OneFree | DiagonalRule::Always => Err(CrowdError::CutsCorners.into()),
        }
    }

    /// One without agents.
    pub fn new(extent: Extent) -> Self {
        Self {
            extent,
            members: Vec::new(),
            vacant: BTreeSet::new(),
            radii: Tally::default(),
            substeps: Tally::default(),
            groups: HashMap::default(),
            regrouped: HashSet::default(),
            fields: BTreeMap::new(),
            field_numbers: HashMap::default(),
            routes: vec![NO_POINT],
            n_dead_words: 0,
            n_sent_words: 0,
            due: BTreeMap::new(),
            unsent: BTreeMap::new(),
            n_steps: 0,
            clock: 0,
            n_per_step: 0,
        }
    }

    /// The number of agents.
    pub fn n_agents(&self) -> usize {
        self.members.len() - self.vacant.len()
    }

    /// The steps so far.
    pub fn n_steps(&self) -> u64 {
        self.n_steps
    }

    /// The words of all paths and fields.
    pub fn routes(&self) -> &[u32] {
        &self.routes
    }

    /// The slot of an agent.
    ///
    /// # Errors
    /// If there is no such agent.
    pub fn slot_of(&self, id: AgentId) -> Result<u32, CrowdError> {
        let member = self.members.get(id.index());
        let is_there = member.is_some_and(|it| it.radius != 0 && it.generation == id.generation);
        is_there.then_some(id.slot).ok_or(CrowdError::UnknownAgent(id))
    }

    /// Adds all of `agents`, or none.
    ///
    /// # Errors
    /// If one is not as it must be, or they are too many.
    pub fn add(&mut self, layer: &Layer, agents: &[AgentSpec]) -> Result<Vec<AgentId>, CrowdError> {
        if self.n_agents() + agents.len() > AgentId::MAX_AGENTS {
            return Err(CrowdError::TooMany);
        }
        let body = |(index, agent): (usize, &AgentSpec)| {
            agent.body(layer).map_err(|fault| CrowdError::Agent { index, fault })
        };
        let bodies = agents.iter().enumerate().map(body).collect::<Result<Vec<_>, _>>()?;
        let targets = self.targets(agents.iter().map(|it| &it.destination))?;
        let add = |(body, target)| {
            let slot = self.vacant.pop_first().unwrap_or_else(|| self.push_slot(0));
            self.fill_slot(slot, body, target);
            self.due.insert(slot, Due::Start);
            AgentId { slot, generation: self.members[slot as usize].generation }
        };
        Ok(bodies.into_iter().zip(targets).map(add).collect())
    }

    /// Removes all of `agents`, or none.
    ///
    /// # Errors
    /// If one is not there.
    pub fn remove(&mut self, agents: &[AgentId]) -> Result<(), CrowdError> {
        let slots = agents.iter().map(|&id| self.slot_of(id));
        for slot in slots.collect::<Result<BTreeSet<_>, _>>()? {
            self.retarget(slot, Target::Stay);
            let member = &mut self.members[slot as usize];
            self.radii.count(std::mem::take(&mut member.radius), -1);
            self.substeps.count(member.n_substeps, -1);
            member.generation = member.generation.wrapping_add(1);
            self.vacant.insert(slot);
            self.due.remove(&slot);
            self.unsent.insert(slot, Body::zeroed());
        }
        Ok(())
    }

    /// Gives all of `orders`, or none. Of several for one agent the last counts.
    ///
    /// # Errors
    /// If an agent is not there, or a destination is not as it must be.
    pub fn send(&mut self, orders: &[(AgentId, Destination)]) -> Result<(), CrowdError> {
        let slots = orders.iter().map(|it| self.slot_of(it.0)).collect::<Result<Vec<_>, _>>()?;
        for (slot, target) in slots.into_iter().zip(self.targets(orders.iter().map(|it| &it.1))?) {
            self.retarget(slot, target);
            self.due.insert(slot, Due::Start);
        }
        Ok(())
    }

    /// Has every agent find its way again.
    pub fn note_edit(&mut self) {
        for field in self.fields.values_mut() {
            self.n_dead_words += std::mem::take(&mut field.route).len();
        }
        self.mark_where(Due::Path, |_| true);
    }

    /// The next of up to `most_steps`, which end where new paths are due. `None` if there are no agents.
    pub fn substeps(&self, most_steps: u32) -> Option<Substeps> {
        let ([least, most], [_, n_per_step]) = (self.radii.range()?, self.substeps.range()?);
        let n_steps = most_steps.min((REPLAN_EVERY - self.n_steps % REPLAN_EVERY) as u32);
        let grid = Grid::new(self.members.len(), least, most);
        Some(Substeps { grid, first_clock: self.clock, n_steps, n_per_step })
    }

    /// Notes that `n_steps` of `n_per_step` substeps have been taken. The agents in the slots `astray` then had no path.
    pub fn note_steps(&mut self, n_steps: u32, n_per_step: u32, astray: &[u32]) {
        self.n_steps += u64::from(n_steps);
        (self.clock, self.n_per_step) = (self.clock.wrapping_add(n_steps * n_per_step), n_per_step);
        if self.n_steps.is_multiple_of(REPLAN_EVERY) {
            astray.iter().for_each(|&slot| self.mark(slot, Due::Path));
        }
    }

    /// Brings `bodies`, which are all of the backend's, up to date.
    pub fn overlay(&self, bodies: &mut Vec<Body>) {
        bodies.resize(self.members.len(), Body::zeroed());
        self.unsent.iter().for_each(|(&slot, &body)| bodies[slot as usize] = body);
    }

    /// The agents in the order of their slots, given all `bodies`, which are up to date.
    pub fn states(&self, bodies: &[Body]) -> Vec<AgentState> {
        let in_cells = |it: Xy| [it.x, it.y].map(|it| f64::from(it) / f64::from(CELL));
        let mut due = self.due.iter().peekable();
        let state = |(slot, (member, body)): (u32, (&Member, &Body))| {
            let phase = match (due.next_if(|it| *it.0 == slot), &member.target) {
                (_, Target::Stay) => Phase::IDLE,
                (Some((_, Due::Start)), _) => Phase::MOVING,
                _ => body.phase,
            };
            (member.radius != 0).then(|| AgentState {
                id: AgentId { slot, generation: member.generation },
                position: in_cells(body.position),
                velocity: in_cells(body.velocity * self.n_per_step as i32),
                radius: f64::from(body.radius) / f64::from(CELL),
                status: AgentStatus::of(phase),
            })
        };
        (0..).zip(self.members.iter().zip(bodies)).filter_map(state).collect()
    }

    pub(super) fn mark(&mut self, slot: u32, due: Due) {
        self.due.entry(slot).and_modify(|it| *it = due.max(*it)).or_insert(due);
    }

    pub(super) fn mark_where(&mut self, due: Due, is_meant: impl Fn(&Member) -> bool) {
        for slot in 0..self.members.len() as u32 {
            let member = &self.members[slot as usize];
            if member.radius != 0 && is_meant(member) {
                self.mark(slot, due);
            }
        }
    }

    pub(super) fn push_slot(&mut self, generation: u32) -> u32 {
        let (target, route) = (Target::Stay, 0..0);
        self.members.push(Member { generation, radius: 0, n_substeps: 0, target, route });
        self.members.len() as u32 - 1
    }

    pub(super) fn fill_slot(&mut self, slot: u32, body: Body, target: Target) {
        let member = &mut self.members[slot as usize];
        (member.radius, member.n_substeps) = (body.radius, n_substeps(body.radius, body.speed));
        self.radii.count(member.radius, 1);
        self.substeps.count(member.n_substeps, 1);
        self.retarget(slot, target);
        self.unsent.insert(slot, body);
    }

    fn retarget(&mut self, slot: u32, target: Target) {
        let member = &mut self.members[slot as usize];
        let area = ((member.radius >> COARSE_SHIFT) as i64).pow(2);
        self.n_dead_words += std::mem::take(&mut member.route).len();
        let (joined, left) = (target.goal(), std::mem::replace(&mut member.target, target).goal());
        for (goal, sign) in [(joined, 1), (left, -1)].into_iter().filter(|it| it.0 != NO_GOAL) {
            let group = self.groups.entry(goal).or_default();
            let before = group.spread();
            group.count = group.count.wrapping_add_signed(sign);
            group.area = group.area.wrapping_add_signed(i64::from(sign) * area);
            self.regrouped.extend((group.spread() != before).then_some(goal));
            if group.count == 0 {
                self.groups.remove(&goal);
            }
        }
    }

    pub(super) fn is_followed(&self, field_number: u32) -> bool {
        self.groups.contains_key(&(FIRST_FIELD + field_number))
    }

    pub(super) fn drop_idle_fields(&mut self) {
        let idle = Vec::from_iter(self.fields.keys().copied().filter(|&it| !self.is_followed(it)));
        for field in idle.iter().filter_map(|it| self.fields.remove(it)) {
            self.n_dead_words += field.route.len();
            self.field_numbers.remove(&field.spec);
        }
    }

    /// Checks `destinations`. A run of clones shares the work.
    fn targets<'a>(
        &mut self,
        destinations: impl Iterator<Item = &'a Destination>,
    ) -> Result<Vec<Target>, CrowdError> {
        let (mut targets, mut last) = (Vec::<Target>::new(), None);
        for (index, destination) in destinations.enumerate() {
            let target =
                match last.replace(destination).is_some_and(|it| destination.is_clone_of(it)) {
                    true => Ok(targets[index - 1].clone()),
                    false => self.target(destination),
                };
            targets.push(target.map_err(|fault| CrowdError::Agent { index, fault })?);
        }
        Ok(targets)
    }

    pub(super) fn target(&mut self, destination: &Destination) -> Result<Target, AgentFault> {
        let extent = self.extent;
        let locate = |&cell| extent.point(cell).ok_or(AgentFault::DestinationOffMap(cell));
        match destination {
            Destination::Stay => Ok(Target::Stay),
            Destination::Goal(cell) => locate(cell).map(Target::Goal),
            Destination::Path(cells) if cells.is_empty() => Err(AgentFault::EmptyPath),
            Destination::Path(cells) => {
                let mut points = cells.iter().map(locate).collect::<Result<Vec<_>, _>>()?;
                points.dedup();
                Ok(Target::Path(points.into()))
            }
            Destination::Field(spec) if spec.orientation() != Orientation::ToGoals => {
                Err(AgentFault::OutwardField)
            }
            Destination::Field(spec) => {
                spec.goals.iter().try_for_each(|(cell, _)| locate(cell).map(drop))?;
                let spec = spec.clone().with_detail(FieldDetail::Directions);
                let next = self.fields.last_key_value().map_or(0, |(last, _)| last + 1);
                let number = *self.field_numbers.entry(spec.clone()).or_insert(next);
                self.fields.entry(number).or_insert(SharedField { spec, route: 0..0 });
                Ok(Target::Field(number))
            }
        }
    }
}
