//! Units that keep apart. Each layer has one crowd, which the engine's thread steps.

use std::collections::HashMap;
use std::time::Duration;

use bevy::prelude::*;
use pathwave::{
    AgentId, AgentSpec, AgentState, AgentStatus, Cell, CrowdSimulation, Destination, Engine, Error,
    LayerId,
};

use crate::engine::{Pathwave, Pending, logged};
use crate::map::{Maps, Space};
use crate::{Arrived, Goal, NavMap, OnMap, UnitProfile, WorldGrid};

type IsAgent = (With<CrowdAgent>, Without<NavMap>);

/// A crowd that falls farther behind slows down instead. In lockstep none does.
const MOST_STEPS_OWED: u32 = 16;

/// Moves an entity to the cell of its [`Goal`], round the others that have this. It takes the place of
/// [`Follow`](crate::Follow), and triggers [`Arrived`] too.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform, CrowdState)]
#[non_exhaustive]
pub struct CrowdAgent {
    /// In units of the world. It must come to between 1/32 and 8 cells.
    pub radius: f32,
    /// In units of the world a second, on ground of weight 1.
    pub speed: f32,
    /// From 1 up, and 100 at first. Of two that meet, each gives way in proportion to the other's.
    pub mass: u16,
}

impl CrowdAgent {
    /// One of `radius` that walks at `speed`.
    pub fn new(radius: f32, speed: f32) -> Self {
        Self { radius, speed, mass: 100 }
    }
}

/// What a [`CrowdAgent`] is doing.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct CrowdState {
    status: Option<AgentStatus>,
    /// Where the plugin last saw or put the entity. If it is elsewhere, the game has moved it.
    translation: Option<Vec3>,
    /// The goal that the status is for.
    goal: Option<Cell>,
}

impl CrowdState {
    /// `None` until its first step.
    pub fn status(&self) -> Option<AgentStatus> {
        self.status
    }
}

/// An agent as the game wants it, in cells and steps.
#[derive(Clone, Copy, Debug)]
struct Wish {
    entity: Entity,
    position: [f64; 2],
    is_moved: bool,
    build: (f64, f64, u16),
    goal: Option<Cell>,
}

/// What goes to the engine's thread, and comes back.
#[derive(Debug)]
struct Simulation {
    crowd: CrowdSimulation,
    /// Without an id, its numbers were refused.
    members: HashMap<Entity, (Wish, Option<AgentId>)>,
    states: Vec<(Wish, AgentState)>,
}

#[derive(Debug, Default)]
struct Crowd {
    idle: Option<Simulation>,
    pending: Option<Pending<Simulation>>,
    /// Its map, and how that is placed.
    place: Option<(Entity, WorldGrid)>,
    owed: Duration,
}

#[derive(Resource, Debug, Default)]
pub(crate) struct Crowds(Vec<(LayerId, Crowd)>);

impl Simulation {
    fn grant(&mut self, engine: &mut Engine, wishes: Vec<Wish>) -> Result<(), Error> {
        let mut former = std::mem::take(&mut self.members);
        let is_kept = |new: &Wish, old: &Wish| !new.is_moved && new.build == old.build;
        let (kept, new): (Vec<_>, Vec<_>) = wishes
            .into_iter()
            .partition(|wish| former.get(&wish.entity).is_some_and(|it| is_kept(wish, &it.0)));
        let mut orders = Vec::new();
        for (wish, (old, id)) in
            kept.into_iter().filter_map(|it| Some((it, former.remove(&it.entity)?)))
        {
            orders.extend(id.filter(|_| wish.goal != old.goal).map(|id| (id, wish.goal)));
            self.members.insert(wish.entity, (wish, id));
        }
        self.crowd.remove(&Vec::from_iter(former.into_values().filter_map(|it| it.1)))?;
        for wish in new {
            let ((radius, speed, mass), cell) =
                (wish.build, wish.position.map(|it| it.floor() as i32).into());
            let agent = match engine.nearest_fit(self.crowd.layer(), cell)? {
                Some(nearest) if nearest != cell => AgentSpec::at(nearest),
                _ => AgentSpec::new(wish.position),
            };
            let agent = agent.with_radius(radius).with_speed(speed).with_mass(mass);
            let id = logged(engine.add_agents(&mut self.crowd, &[agent])).map(|it| it[0]);
            orders.extend(id.map(|id| (id, wish.goal)));
            self.members.insert(wish.entity, (wish, id));
        }
        // One bad goal must not hold up the others.
        for (id, goal) in orders {
            if goal.is_none_or(|it| logged(self.crowd.send(&[(id, it.into())])).is_none()) {
                self.crowd.send(&[(id, Destination::Stay)])?;
            }
        }
        Ok(())
    }

    fn step(mut self, engine: &mut Engine, wishes: Vec<Wish>, n_steps: u32) -> Result<Self, Error> {
        self.grant(engine, wishes)?;
        engine.step_crowd(&mut self.crowd, n_steps)?;
        let wishes =
            HashMap::<_, _>::from_iter(self.members.values().map(|&(wish, id)| (id, wish)));
        let agents = engine.read_agents(&self.crowd)?;
        self.states = agents.into_iter().map(|it| (wishes[&Some(it.id)], it)).collect();
        Ok(self)
    }
}

type Member<'a> = (
    Entity,
    (&'a CrowdAgent, &'a Transform, &'a mut CrowdState),
    (Option<&'a Goal>, Option<&'a OnMap>, Option<&'a UnitProfile>),
);

/// A step is as long as a fixed tick.
pub(crate) fn submit(
    pathwave: Res<Pathwave>,
    (time, fixed): (Res<Time>, Res<Time<Fixed>>),
    (mut maps, mut crowds): (Maps, ResMut<Crowds>),
    agents: Query<Member, Without<NavMap>>,
) {
    let (step, crowds) = (fixed.timestep(), &mut crowds.0);
    let most_owed = if pathwave.is_lockstep() { Duration::MAX } else { MOST_STEPS_OWED * step };
    crowds.iter_mut().for_each(|(_, it)| it.owed = (it.owed + time.delta()).min(most_owed));
    let is_due = |it: &Crowd| it.pending.is_none() && it.owed >= step;
    let mut wishes = HashMap::<_, Vec<_>>::new();
    for (entity, (agent, transform, mut state), (goal, on, profile)) in agents {
        let Some(view) = maps.find(on).and_then(|(map, _)| maps.view(map, profile, false)) else {
            continue;
        };
        let Space::Layer(layer) = view.space else {
            warn_once!("Pathwave: a CrowdAgent needs a NavMap, and cannot walk on a mesh");
            continue;
        };
        let ix = crowds.iter().position(|it| it.0 == layer).unwrap_or_else(|| {
            crowds.push((layer, Crowd { owed: step, ..default() }));
            crowds.len() - 1
        });
        let (crowd, grid, here) = (&mut crowds[ix].1, view.grid, transform.translation);
        if is_due(crowd) {
            crowd.place = Some((view.map, grid));
            let in_cells = |length: f32| f64::from(length / grid.cell_size());
            wishes.entry(layer).or_default().push(Wish {
                entity,
                position: grid.point_at(here).plan(),
                is_moved: state.bypass_change_detection().translation.replace(here) != Some(here),
                build: (
                    in_cells(agent.radius),
                    in_cells(agent.speed) * step.as_secs_f64(),
                    agent.mass,
                ),
                goal: goal.map(|it| it.cell_on(&grid)),
            });
        }
    }
    crowds.retain(|(layer, crowd)| !is_due(crowd) || wishes.contains_key(layer));
    for &mut (layer, ref mut crowd) in crowds {
        let Some(wishes) = wishes.remove(&layer) else { continue };
        let (idle, n_steps) = (crowd.idle.take(), (crowd.owed.as_nanos() / step.as_nanos()) as u32);
        crowd.owed -= n_steps * step;
        let ticket = pathwave.scheduler.run(move |engine| {
            let new = |crowd| Simulation { crowd, members: HashMap::new(), states: Vec::new() };
            let simulation = idle.map_or_else(|| engine.crowd_simulation(layer).map(new), Ok)?;
            simulation.step(engine, wishes, n_steps)
        });
        crowd.pending = logged(ticket).map(|it| pathwave.pending(it));
    }
}

pub(crate) fn deliver(
    mut commands: Commands,
    (pathwave, mut crowds): (Res<Pathwave>, ResMut<Crowds>),
    maps: Query<&Transform, With<NavMap>>,
    mut agents: Query<(&mut Transform, &mut CrowdState, Option<&Goal>), IsAgent>,
) {
    for (_, crowd) in &mut crowds.0 {
        let Some(answer) = crowd.pending.as_mut().and_then(|it| pathwave.take(it)) else {
            continue;
        };
        (crowd.pending, crowd.idle) = (None, answer);
        let grid = crowd.place.and_then(|(map, grid)| Some(grid.moved(maps.get(map).ok()?)));
        let Some((simulation, grid)) = crowd.idle.as_ref().zip(grid) else { continue };
        for &(Wish { entity, goal: asked, .. }, agent) in &simulation.states {
            let Ok((mut transform, mut state, goal)) = agents.get_mut(entity) else { continue };
            if state.translation != Some(transform.translation) {
                continue;
            }
            let height = grid.to_map(transform.translation).z;
            let translation = grid.to_world(grid.on_path(agent.position).as_vec2().extend(height));
            transform.set_if_neq(transform.with_translation(translation));
            state.bypass_change_detection().translation = Some(translation);
            // A status is that of the goal that was asked for.
            let is_current = goal.map(|it| it.cell_on(&grid)) == asked;
            let status = match agent.status {
                _ if !is_current => AgentStatus::Moving,
                // Its goal is off the map.
                AgentStatus::Idle if asked.is_some() => AgentStatus::NoPath,
                status => status,
            };
            if (state.status, state.goal) != (Some(status), asked) {
                (state.status, state.goal) = (Some(status), asked);
                if status == AgentStatus::Arrived {
                    commands.trigger(Arrived { entity });
                }
            }
        }
    }
}
