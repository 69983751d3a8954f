//! A crowd that keeps apart. It stays on the GPU, where the renderer reads its buffer.

use anyhow::Result;
use pathwave::{
    AgentId, AgentSpec, AgentStatus, Cell, CrowdSimulation, Destination, Engine, Error, FieldSpec,
    LayerId, Ticket, wgpu,
};

use crate::app::World;
use crate::town::{HEIGHT, N_TEAMS, WIDTH};

/// Those who have arrived are replaced after this many steps, which takes a readback.
const REPLACE_EVERY: u64 = 16;
/// The share of the map that all agents together cover.
const COVER: f64 = 0.06;

/// What goes to the engine's thread, and comes back.
struct Folk {
    crowd: CrowdSimulation,
    ids: Vec<AgentId>,
    goals: [Cell; N_TEAMS],
    radius: f64,
    dice: fastrand::Rng,
}

pub struct Townsfolk {
    n_agents: u32,
    idle: Option<Folk>,
    ticket: Option<Ticket<Folk>>,
    shown: Option<wgpu::Buffer>,
}

impl Townsfolk {
    pub fn new(n_agents: u32) -> Self {
        Self { n_agents, idle: None, ticket: None, shown: None }
    }

    /// The buffer to draw in this frame, once there is one.
    pub fn update(&mut self, world: &World) -> Result<Option<&wgpu::Buffer>> {
        if self.ticket.is_none() {
            let (idle, &World { layer, goals, .. }, n_agents) =
                (self.idle.take(), world, self.n_agents);
            self.ticket = Some(world.scheduler.run(move |engine| {
                let mut folk =
                    idle.map_or_else(|| Folk::new(engine, layer, goals, n_agents), Ok)?;
                folk.step(engine, goals).map(|()| folk)
            })?);
        }
        if let Some(folk) = world.collect(&mut self.ticket)? {
            (self.shown, self.idle) = (folk.crowd.buffer().cloned(), Some(folk));
        }
        Ok(self.shown.as_ref())
    }
}

impl Folk {
    fn new(
        engine: &mut Engine,
        layer: LayerId,
        goals: [Cell; N_TEAMS],
        n_agents: u32,
    ) -> Result<Self, Error> {
        let area = COVER * f64::from(WIDTH * HEIGHT) / f64::from(n_agents);
        let (radius, dice) =
            ((area / std::f64::consts::PI).sqrt().min(0.4), fastrand::Rng::with_seed(1));
        let mut folk =
            Self { crowd: engine.crowd_simulation(layer)?, ids: Vec::new(), goals, radius, dice };
        folk.ids = folk.spawn(engine, 0..n_agents as usize)?;
        Ok(folk)
    }

    /// An agent's index tells its team, here and in the shaders.
    fn destination(&self, index: usize) -> Destination {
        FieldSpec::new(self.goals[index % N_TEAMS]).with_goal_radius(7).into()
    }

    /// `indices` are the first that are free, in order.
    fn spawn(
        &mut self,
        engine: &mut Engine,
        indices: impl Iterator<Item = usize>,
    ) -> Result<Vec<AgentId>, Error> {
        let mut agents = Vec::new();
        for index in indices {
            let cell = (self.dice.i32(0..WIDTH as i32), self.dice.i32(0..HEIGHT as i32));
            let Cell { x, y } = engine.snap(self.crowd.layer(), cell, u16::MAX)?;
            let agent = AgentSpec::new([x, y].map(|it| f64::from(it) + self.dice.f64()));
            let agent = agent
                .with_radius(self.radius)
                .with_speed(self.radius * (1.0 + 0.45 * self.dice.f64()));
            agents.push(agent.with_destination(self.destination(index)));
        }
        engine.add_agents(&mut self.crowd, &agents)
    }

    fn step(&mut self, engine: &mut Engine, goals: [Cell; N_TEAMS]) -> Result<(), Error> {
        let before = std::mem::replace(&mut self.goals, goals);
        for team in (0..N_TEAMS).filter(|&team| goals[team] != before[team]) {
            let (members, destination) =
                (self.ids.iter().skip(team).step_by(N_TEAMS), self.destination(team));
            self.crowd.send(&Vec::from_iter(members.map(|&id| (id, destination.clone()))))?;
        }
        if self.crowd.n_steps().is_multiple_of(REPLACE_EVERY) {
            let agents = engine.read_agents(&self.crowd)?;
            let done = Vec::from_iter(
                agents.iter().filter(|it| it.status != AgentStatus::Moving).map(|it| it.id),
            );
            self.crowd.remove(&done)?;
            for id in self.spawn(engine, done.iter().map(|it| it.index()))? {
                self.ids[id.index()] = id;
            }
        }
        engine.step_crowd(&mut self.crowd, 1)
    }
}
