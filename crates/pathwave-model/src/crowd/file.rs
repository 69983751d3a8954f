//! Saved crowds. `docs/formats.md` has the layout.
//!
//! Paths are stored, as asking again could give others. Fields are made again from their specs. All that a backend
//! relies on is checked, so no file can make a step fail.

use bytemuck::{cast, cast_slice};

use super::agent::{Destination, MASSES, MAX_SUBSTEPS, RADII, n_substeps};
use super::body::{Body, Phase};
use super::error::CrowdError::{self, Damaged};
use super::id::AgentId;
use super::motion::MOST_MOVE;
use super::plan::append;
use super::population::{Due, Population, Target};
use crate::{Cell, Cost, Extent, FieldSpec, Length, Point, checksum};

const MAGIC: &[u8; 8] = b"PWCROWDS";
const VERSION: u32 = 1;
/// The order of these is part of the format.
const DUES: [Due; 3] = [Due::Refresh, Due::Path, Due::Start];
const NO_LIMIT: u32 = u32::MAX;

/// The kinds of slot, as they are stored.
const VACANT: u32 = 0;
const STAY: u32 = 1;
const GOAL: u32 = 2;
const PATH: u32 = 3;
const FIELD: u32 = 4;

struct Reader<'a>(&'a [u32]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u32], CrowdError> {
        self.0.split_off(..count).ok_or(Damaged)
    }

    fn array<const N: usize>(&mut self) -> Result<[u32; N], CrowdError> {
        self.take(N)?.try_into().map_err(|_| Damaged)
    }

    fn list(&mut self) -> Result<&'a [u32], CrowdError> {
        let [length] = self.array()?;
        self.take(length as usize)
    }
}

fn push_list(words: &mut Vec<u32>, list: &[u32]) {
    words.push(list.len() as u32);
    words.extend(list);
}

impl Population {
    /// The file for this and all its `bodies`, which are up to date. If its map `is_edited`, it has yet to
    /// [hear](Self::note_edit) of that.
    pub fn save(&self, bodies: &[Body], is_edited: bool) -> Vec<u8> {
        let Extent { width, height } = self.extent;
        let mut words =
            vec![VERSION, width, height, self.n_steps as u32, (self.n_steps >> 32) as u32];
        let numbers = Vec::from_iter(self.fields.keys().filter(|&&it| self.is_followed(it)));
        words.extend([
            self.clock,
            self.n_per_step,
            numbers.len() as u32,
            self.members.len() as u32,
        ]);
        for FieldSpec { goals, cost_limit, radius, .. } in
            numbers.iter().map(|&it| &self.fields[it].spec)
        {
            words.extend([cost_limit.map_or(NO_LIMIT, |it| it.min(Cost::MAX).0), radius.0]);
            let goals =
                goals.iter().flat_map(|(cell, cost)| [cell.x as u32, cell.y as u32, cost.0]);
            push_list(&mut words, &Vec::from_iter(goals));
        }
        for (slot, (member, body)) in (0..).zip(self.members.iter().zip(bodies)) {
            let (kind, list): (_, &[u32]) = match &member.target {
                _ if member.radius == 0 => {
                    words.extend([member.generation, VACANT]);
                    continue;
                }
                Target::Stay => (STAY, &[]),
                &Target::Goal(goal) => (GOAL, &[cast(goal)]),
                Target::Path(points) => (PATH, cast_slice(points)),
                Target::Field(number) => {
                    (FIELD, &[numbers.partition_point(|&it| it < number) as u32])
                }
            };
            let due = self.due.get(&slot).copied().max(is_edited.then_some(Due::Path));
            words.extend([member.generation, kind, due.unwrap_or(Due::Refresh) as u32]);
            // What a plan works out is left blank, so that equal crowds have equal files.
            let mut body = Body { goal: 0, spread: 0, guide: cast(0), ..*body };
            body.aim.route_ix =
                if member.route.is_empty() { 0 } else { body.aim.route_ix - member.route.start };
            words.extend(cast::<_, [u32; 16]>(body));
            push_list(&mut words, list);
            push_list(&mut words, cast_slice(self.path_of(member)));
        }
        let mut bytes = Vec::with_capacity(4 * words.len() + 16);
        bytes.extend(MAGIC);
        words.iter().for_each(|it| bytes.extend(it.to_le_bytes()));
        checksum::append(&mut bytes);
        bytes
    }

    /// The crowd in a file. The backend has none of its bodies yet.
    ///
    /// # Errors
    /// Unless `bytes` are what [`save`](Self::save) makes on a map of `extent`.
    pub fn load(extent: Extent, bytes: &[u8]) -> Result<Self, CrowdError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(CrowdError::NotCrowd)?;
        let (version, rest) = rest.split_first_chunk().ok_or(Damaged)?;
        if u32::from_le_bytes(*version) != VERSION {
            return Err(CrowdError::Version(u32::from_le_bytes(*version)));
        }
        let (words, []) = checksum::strip(bytes, rest).ok_or(Damaged)?.as_chunks() else {
            return Err(Damaged);
        };

        let words = Vec::from_iter(words.iter().map(|&it| u32::from_le_bytes(it)));
        let reader = &mut Reader(&words);
        let [width, height, low, high, clock, n_per_step, n_fields, n_slots] = reader.array()?;
        if extent != (Extent { width, height }) {
            return Err(CrowdError::OtherMap(width, height));
        }
        (n_slots as usize <= AgentId::MAX_AGENTS && high < 1 << 31 && n_per_step <= MAX_SUBSTEPS)
            .then_some(())
            .ok_or(Damaged)?;
        let mut crowd = Self::new(extent);
        (crowd.n_steps, crowd.clock) = (u64::from(high) << 32 | u64::from(low), clock);
        crowd.n_per_step = n_per_step;
        let fields =
            (0..n_fields).map(|_| crowd.read_field(reader)).collect::<Result<Vec<_>, _>>()?;
        (0..n_slots).try_for_each(|_| crowd.read_slot(reader, &fields))?;
        reader.0.is_empty().then_some(crowd).ok_or(Damaged)
    }

    fn read_field(&mut self, reader: &mut Reader<'_>) -> Result<Target, CrowdError> {
        let ([limit, radius], (goals, [])) = (reader.array()?, reader.list()?.as_chunks()) else {
            return Err(Damaged);
        };
        let goals = goals.iter().map(|&[x, y, cost]| (Cell::new(x as i32, y as i32), Cost(cost)));
        let spec = FieldSpec::with_starting_costs(goals).with_goal_radius(Length(radius));
        let spec = spec.with_cost_limit((limit != NO_LIMIT).then_some(Cost(limit)));
        self.target(&spec.into()).map_err(|_| Damaged)
    }

    fn read_slot(&mut self, reader: &mut Reader<'_>, fields: &[Target]) -> Result<(), CrowdError> {
        let [generation, kind] = reader.array()?;
        let slot = self.push_slot(generation);
        if kind == VACANT {
            self.vacant.insert(slot);
            return Ok(());
        }
        let ([due], mut body) = (reader.array()?, cast::<[u32; 16], Body>(reader.array()?));
        let (due, list, path) =
            (*DUES.get(due as usize).ok_or(Damaged)?, reader.list()?, reader.list()?);
        let cell = |&word: &u32| cast::<_, Point>(word).cell();
        let target = match (kind, list) {
            (STAY, []) => Some(Target::Stay),
            (GOAL, [goal]) => self.target(&cell(goal).into()).ok(),
            (PATH, _) => self.target(&Destination::Path(list.iter().map(cell).collect())).ok(),
            (FIELD, &[ix]) => fields.get(ix as usize).cloned(),
            _ => None,
        };
        let is_on_map = |cell| self.extent.point(cell).is_some();
        // Until it has set out, its phase is that of an earlier destination.
        let is_following = due != Due::Start && body.phase.has_way();
        let has_route = match kind {
            GOAL | PATH if path.is_empty() => !is_following,
            GOAL | PATH => (body.aim.route_ix as usize) < path.len(),
            _ => path.is_empty() && !(kind == STAY && is_following),
        };
        let is_sound = has_route
            && [body.position.cell(), body.anchor.cell(), body.aim.cell.cell()]
                .into_iter()
                .all(is_on_map)
            && path.iter().map(cell).all(is_on_map)
            && [body.velocity.x, body.velocity.y]
                .iter()
                .all(|it| (-MOST_MOVE..=MOST_MOVE).contains(it))
            && RADII.contains(&body.radius)
            && MASSES.contains(&body.mass)
            && n_substeps(body.radius, body.speed) <= MAX_SUBSTEPS
            && (Phase::IDLE.0..=Phase::ASTRAY.0).contains(&body.phase.0)
            && (0..=1 << 30).contains(&body.effort);
        let target = target.filter(|_| is_sound).ok_or(Damaged)?;
        let route =
            if path.is_empty() { 0..0 } else { append(&mut self.routes, path.iter().copied()) };
        body.aim.route_ix = body.aim.route_ix.min(path.len() as u32) + route.start;
        self.fill_slot(slot, body, target);
        self.members[slot as usize].route = route;
        self.mark(slot, due);
        Ok(())
    }
}
