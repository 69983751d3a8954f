//! Crowds that keep apart.

use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, PoisonError};

use pathwave::{
    AgentId, AgentSpec, AgentState, AgentStatus, CrowdSimulation, Destination, Engine, Error,
    FieldSpec, Formation, Length,
};

use crate::failure::{Failure, PathwaveResult, Result, guard, invalid};
use crate::layer::{PathwaveLayer, SharedLayer};
use crate::map::PathwaveCell;
use crate::pointers::{array, fill, free, give, out_array, required};

/// Agents that walk to their goals on a layer, follow its edits, and keep apart. docs/crowds.md has the rules.
pub struct PathwaveCrowd {
    crowd: Arc<Mutex<CrowdSimulation>>,
    layer: Arc<SharedLayer>,
}

/// An agent that is yet to be added. Lengths are in cells.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveNewAgent {
    /// The column of its centre. That of the cell (0, 0) is at (0.5, 0.5).
    pub x: f64,
    /// The row.
    pub y: f64,
    /// From 1/32 to 8.
    pub radius: f64,
    /// For one step on ground of weight 1: at most 16, and at most 32 radii.
    pub speed: f64,
    /// Each gives way in proportion to the other's. The default is 100.
    pub mass: u16,
}

/// What an agent is doing.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum PathwaveAgentStatus {
    /// It has no destination.
    Idle = 0,
    /// It is on its way.
    Moving = 1,
    /// It is at rest at its goal, or against others who are.
    Arrived = 2,
    /// It goes on trying, but has long made no headway.
    Stuck = 3,
    /// Its destination cannot be reached, until the map changes.
    NoPath = 4,
}

/// An agent as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveAgent {
    /// Which it is.
    pub id: u64,
    /// The x and y of its centre.
    pub position: [f64; 2],
    /// In cells a step.
    pub velocity: [f64; 2],
    /// What it is doing.
    pub status: PathwaveAgentStatus,
}

impl PathwaveAgent {
    fn new(&AgentState { id, position, velocity, status, .. }: &AgentState) -> Result<Self> {
        let status = match status {
            AgentStatus::Idle => PathwaveAgentStatus::Idle,
            AgentStatus::Moving => PathwaveAgentStatus::Moving,
            AgentStatus::Arrived => PathwaveAgentStatus::Arrived,
            AgentStatus::Stuck => PathwaveAgentStatus::Stuck,
            AgentStatus::NoPath => PathwaveAgentStatus::NoPath,
            other => {
                let message = format!("PathwaveAgentStatus lacks the status {}", other.name());
                return Err(Failure { result: PathwaveResult::Internal, message });
            }
        };
        Ok(Self { id: id.to_bits(), position, velocity, status })
    }
}

impl PathwaveCrowd {
    fn call<T: Send + 'static>(
        crowd: Option<&Self>,
        work: impl FnOnce(&mut Engine, &mut CrowdSimulation) -> Result<T, Error> + Send + 'static,
    ) -> Result<T> {
        let Self { crowd, layer } = required(crowd, "crowd")?;
        let crowd = crowd.clone();
        layer.engine().call(move |engine| {
            work(engine, &mut crowd.lock().unwrap_or_else(PoisonError::into_inner))
        })
    }

    fn send(
        crowd: Option<&Self>,
        ids: Vec<AgentId>,
        destinations: impl Iterator<Item = Destination>,
    ) -> Result<()> {
        let orders = Vec::from_iter(ids.into_iter().zip(destinations));
        Self::call(crowd, move |_, crowd| crowd.send(&orders))
    }
}

/// # Safety
/// As for [`array()`].
unsafe fn ids_at(first: *const u64, n_agents: usize) -> Result<Vec<AgentId>> {
    // SAFETY: The caller promises this.
    Ok(unsafe { array(first, n_agents, "ids") }?.iter().copied().map(AgentId::from_bits).collect())
}

/// Puts the number of `values` in `count`, and them in `out` unless that has no room at all.
fn hand_out<T: Copy>(
    values: &[T],
    out: &mut [MaybeUninit<T>],
    count: Option<&mut MaybeUninit<usize>>,
) -> Result<()> {
    required(count, "count")?.write(values.len());
    let (room, needed) = (out.len(), values.len());
    if (1..needed).contains(&room) {
        return Err(invalid(format!("there is room for {room}, not for {needed}")));
    }
    fill(&mut out[..needed.min(room)], |ix| values[ix]);
    Ok(())
}

/// Makes a crowd on `layer`: from the bytes of `pathwave_crowd_save`, or if that is null an empty one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_crowd_new(
    layer: Option<&PathwaveLayer>,
    saved: *const u8,
    n_bytes: usize,
    out: Option<&mut MaybeUninit<*mut PathwaveCrowd>>,
) -> PathwaveResult {
    give(out, || {
        let layer = required(layer, "layer")?.shared.clone();
        // SAFETY: The header asks this of every array.
        let (bytes, id) = (unsafe { array(saved, n_bytes, "saved") }?.to_vec(), layer.id);
        let is_new = saved.is_null();
        let crowd = layer.engine().call(move |engine| match is_new {
            true => engine.crowd_simulation(id),
            false => engine.restore_crowd(id, &bytes),
        })?;
        Ok(PathwaveCrowd { crowd: Arc::new(Mutex::new(crowd)), layer })
    })
}

/// Adds agents without destinations, and writes an id for each. No later agent gets the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_crowd_add(
    crowd: Option<&PathwaveCrowd>,
    agents: *const PathwaveNewAgent,
    n_agents: usize,
    ids: *mut u64,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let (agents, out) =
            unsafe { (array(agents, n_agents, "agents")?, out_array(ids, n_agents, "ids")?) };
        let spec = |&PathwaveNewAgent { x, y, radius, speed, mass }| {
            let agent = AgentSpec::new([x, y]).with_radius(radius).with_speed(speed);
            if mass == 0 { agent } else { agent.with_mass(mass) }
        };
        let agents = Vec::from_iter(agents.iter().map(spec));
        let ids =
            PathwaveCrowd::call(crowd, move |engine, crowd| engine.add_agents(crowd, &agents))?;
        fill(out, |ix| ids[ix].to_bits());
        Ok(())
    })
}

/// Removes agents. The ids of the others stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_crowd_remove(
    crowd: Option<&PathwaveCrowd>,
    ids: *const u64,
    n_agents: usize,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let ids = unsafe { ids_at(ids, n_agents) }?;
        PathwaveCrowd::call(crowd, move |_, crowd| crowd.remove(&ids))
    })
}

/// Sends each agent to its goal. If `goals` is null, they stay where they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_crowd_send(
    crowd: Option<&PathwaveCrowd>,
    ids: *const u64,
    n_agents: usize,
    goals: *const PathwaveCell,
) -> PathwaveResult {
    guard(|| {
        let n_goals = if goals.is_null() { 0 } else { n_agents };
        // SAFETY: The header asks this of every array.
        let (ids, goals) = unsafe { (ids_at(ids, n_agents)?, array(goals, n_goals, "goals")?) };
        let goals = goals.iter().map(|&it| Destination::Goal(it.into()));
        PathwaveCrowd::send(crowd, ids, goals.chain(std::iter::repeat(Destination::Stay)))
    })
}

/// Sends all of them past each of `points` in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_crowd_send_along(
    crowd: Option<&PathwaveCrowd>,
    ids: *const u64,
    n_agents: usize,
    points: *const PathwaveCell,
    n_points: usize,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let (ids, points) = unsafe { (ids_at(ids, n_agents)?, array(points, n_points, "points")?) };
        let path = Destination::Path(points.iter().map(|&it| it.into()).collect());
        PathwaveCrowd::send(crowd, ids, std::iter::repeat(path))
    })
}

/// Sends them along one field, each to the cheapest cell that is `within` a distance of any of `goals`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_crowd_send_to_any(
    crowd: Option<&PathwaveCrowd>,
    ids: *const u64,
    n_agents: usize,
    goals: *const PathwaveCell,
    n_goals: usize,
    within: f64,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let (ids, goals) = unsafe { (ids_at(ids, n_agents)?, array(goals, n_goals, "goals")?) };
        let field =
            FieldSpec::to_any(goals.iter().copied()).with_goal_radius(Length::from_cells(within)?);
        PathwaveCrowd::send(crowd, ids, std::iter::repeat(field.into()))
    })
}

/// Sends each to a place of its own around `centre`, and writes those. The `offsets` from it are taken first, where
/// there is room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_crowd_send_formation(
    crowd: Option<&PathwaveCrowd>,
    ids: *const u64,
    n_agents: usize,
    centre: PathwaveCell,
    offsets: *const PathwaveCell,
    n_offsets: usize,
    places: *mut PathwaveCell,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let (ids, offsets, out) = unsafe {
            (
                ids_at(ids, n_agents)?,
                array(offsets, n_offsets, "offsets")?,
                out_array(places, n_agents, "places")?,
            )
        };
        let formation = Formation::around(centre).with_shape(offsets.iter().copied());
        let places = PathwaveCrowd::call(crowd, move |engine, crowd| {
            engine.send_formation(crowd, &ids, &formation)
        })?;
        fill(out, |ix| places[ix].into());
        Ok(())
    })
}

/// Takes `n_steps`, on the map with all edits so far.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_crowd_step(
    crowd: Option<&PathwaveCrowd>,
    n_steps: u32,
) -> PathwaveResult {
    guard(|| PathwaveCrowd::call(crowd, move |engine, crowd| engine.step_crowd(crowd, n_steps)))
}

/// Writes the agents, and their number to `count`. With a `capacity` of 0 it writes only that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_crowd_read(
    crowd: Option<&PathwaveCrowd>,
    agents: *mut PathwaveAgent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let out = unsafe { out_array(agents, capacity, "agents") }?;
        let agents = PathwaveCrowd::call(crowd, |engine, crowd| engine.read_agents(crowd))?;
        let agents = agents.iter().map(PathwaveAgent::new);
        hand_out(&agents.collect::<Result<Vec<_>>>()?, out, count)
    })
}

/// Writes all of the crowd but its map, and the number of those bytes to `count`. With a `capacity` of 0 it writes
/// only that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_crowd_save(
    crowd: Option<&PathwaveCrowd>,
    bytes: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let out = unsafe { out_array(bytes, capacity, "bytes") }?;
        hand_out(&PathwaveCrowd::call(crowd, |engine, crowd| engine.save_crowd(crowd))?, out, count)
    })
}

/// Frees it, on the GPU too.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_crowd_free(crowd: Option<Box<PathwaveCrowd>>) {
    free(crowd);
}
