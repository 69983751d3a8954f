//! Crowds that keep apart.

use pathwave_cpu::crowd::Bodies as HostBodies;
use pathwave_model::crowd::{
    AgentId, AgentSpec, AgentState, Body, Destination, Formation, Ground, Population, Scene,
    Substeps,
};
use pathwave_model::{Cell, ModelError, Paths, yield_now};

use super::engine::Engine;
use crate::runtime::gpu::{ResidentBodies, block_on, on_gpu};
use crate::runtime::{Side, Work};
use crate::solvers::{self, AVOIDING};
use crate::types::{Algorithm, Error, LayerId, MapVersion, Result};

/// Each takes the GPU's memory until it has been read.
const FIELDS_AT_ONCE: usize = 16;

/// Agents with a radius, a speed and a mass, that walk to their destinations and keep apart.
///
/// It is the same, bit for bit, on every backend. It moves to the GPU when that is faster, and then counts against
/// the memory budget until it is dropped. `docs/crowds.md` has the rules.
///
/// ```
/// use pathwave::{AgentSpec, AgentStatus, Engine, Map, Profile, Terrain};
///
/// let mut engine = Engine::new()?;
/// let map = engine.add_map(Map::from_fn(16, 8, |_| Terrain::OPEN)?);
/// let walker = engine.add_layer(map, Profile::default())?;
/// let mut crowd = engine.crowd_simulation(walker)?;
/// let head_on = [(1, 14), (14, 1)].map(|(from, to)| AgentSpec::at((from, 4)).with_destination((to, 4)));
/// engine.add_agents(&mut crowd, &head_on)?;
/// engine.step_crowd(&mut crowd, 120)?;
/// assert!(engine.read_agents(&crowd)?.iter().all(|it| it.status == AgentStatus::Arrived));
/// # Ok::<(), pathwave::Error>(())
/// ```
#[derive(Debug)]
pub struct CrowdSimulation {
    layer: LayerId,
    /// That for which its paths were found.
    version: MapVersion,
    population: Population,
    bodies: Bodies,
    pub(super) algorithm: Algorithm,
}

#[derive(Debug)]
enum Bodies {
    Host(Box<HostBodies>),
    Gpu(Box<ResidentBodies>),
    /// A step on the GPU was cut short.
    Lost,
}

impl CrowdSimulation {
    /// The layer that it walks on.
    pub fn layer(&self) -> LayerId {
        self.layer
    }

    /// The number of agents.
    pub fn n_agents(&self) -> usize {
        self.population.n_agents()
    }

    /// The steps that it has taken.
    pub fn n_steps(&self) -> u64 {
        self.population.n_steps()
    }

    /// Whether it has this agent.
    pub fn contains(&self, agent: AgentId) -> bool {
        self.population.slot_of(agent).is_ok()
    }

    /// Gives agents new destinations, which they set out for in the next step.
    ///
    /// # Errors
    /// If it has no such agent, or a destination is off the map. Nothing is then changed.
    pub fn send(&mut self, orders: &[(AgentId, Destination)]) -> Result<()> {
        Ok(self.population.send(orders).map_err(ModelError::from)?)
    }

    /// Removes agents. The ids of the others stay valid.
    ///
    /// # Errors
    /// If it has no such agent. Nothing is then changed.
    pub fn remove(&mut self, agents: &[AgentId]) -> Result<()> {
        Ok(self.population.remove(agents).map_err(ModelError::from)?)
    }

    /// The storage buffer that holds the agents as the last step left them, if that was on the GPU.
    ///
    /// Each takes 64 bytes, at its [index](AgentId::index). A step after agents were added may replace the buffer.
    #[cfg(feature = "any-wgpu")]
    pub fn buffer(&self) -> Option<&pathwave_core::wgpu::Buffer> {
        match &self.bodies {
            Bodies::Gpu(bodies) => Some(bodies.buffer()),
            Bodies::Host(_) | Bodies::Lost => None,
        }
    }
}

impl Engine {
    /// Makes a crowd without agents on `layer`, whose edits it follows.
    ///
    /// # Errors
    /// If this engine has no such layer, or that has hexagons or links, or a diagonal rule that cuts corners.
    pub fn crowd_simulation(&self, layer: LayerId) -> Result<CrowdSimulation> {
        let (space, version) = (&self.world.layer(layer)?.space, self.world.version_of(layer)?);
        Population::check(space)?;
        let bodies = Bodies::Host(Box::default());
        let (population, algorithm) = (Population::new(space.extent()), Algorithm::Auto);
        Ok(CrowdSimulation { layer, version, population, bodies, algorithm })
    }

    /// Adds `agents`, and returns their ids. They may overlap, and will then part.
    ///
    /// # Errors
    /// If this engine does not have the crowd's layer, an agent is where the unit does not fit or has a number out
    /// of range, or they would be too many. Nothing is then changed.
    pub fn add_agents(
        &self,
        crowd: &mut CrowdSimulation,
        agents: &[AgentSpec],
    ) -> Result<Vec<AgentId>> {
        let layer = &self.world.layer(crowd.layer)?.space;
        Ok(crowd.population.add(layer, agents).map_err(ModelError::from)?)
    }

    /// Sends each of `agents` to a place of its own in `formation`, and returns those in the same order.
    ///
    /// # Errors
    /// If the crowd has no such agent, the formation's centre is off the map, or there is too little room
    /// around it. Otherwise as for [`read_agents`](Self::read_agents).
    pub fn send_formation(
        &mut self,
        crowd: &mut CrowdSimulation,
        agents: &[AgentId],
        formation: &Formation,
    ) -> Result<Vec<Cell>> {
        block_on(self.send_formation_async(crowd, agents, formation))
    }

    /// The [`async`](crate#async) form of [`send_formation`](Self::send_formation).
    pub async fn send_formation_async(
        &mut self,
        crowd: &mut CrowdSimulation,
        agents: &[AgentId],
        formation: &Formation,
    ) -> Result<Vec<Cell>> {
        let slots = agents.iter().map(|&id| crowd.population.slot_of(id).map_err(ModelError::from));
        let members = self.bodies_in(crowd, &slots.collect::<Result<Vec<_>, _>>()?).await?;
        let places = formation.assign(&self.world.layer(crowd.layer)?.space, &members)?;
        crowd.send(&Vec::from_iter(
            agents.iter().copied().zip(places.iter().map(|&it| it.into())),
        ))?;
        Ok(places)
    }

    /// Takes `n_steps`. It first finds the paths for new destinations, and after an edit for all agents.
    ///
    /// # Errors
    /// If this engine does not have the crowd's layer, or that has got links. With
    /// [`Backend::Gpu`](crate::Backend::Gpu), also if the memory budget is too small: the crowd is then as its
    /// [last whole step](CrowdSimulation::n_steps) left it. If the GPU that holds it fails, it is [lost](Error::Lost).
    pub fn step_crowd(&mut self, crowd: &mut CrowdSimulation, n_steps: u32) -> Result<()> {
        block_on(self.step_crowd_async(crowd, n_steps))
    }

    /// The [`async`](crate#async) form of [`step_crowd`](Self::step_crowd).
    pub async fn step_crowd_async(
        &mut self,
        crowd: &mut CrowdSimulation,
        mut n_steps: u32,
    ) -> Result<()> {
        Population::check(&self.world.layer(crowd.layer)?.space)?;
        while n_steps > 0 {
            self.find_ways(crowd).await?;
            let Some(substeps) = crowd.population.substeps(n_steps) else {
                // Whoever draws from its buffer must see that the last agents have gone.
                self.send_to_gpu(crowd).await?;
                crowd.population.note_steps(n_steps, 0, &[]);
                break;
            };
            self.choose_side(crowd, substeps).await?;
            let astray = self.take_substeps(crowd, substeps).await?;
            crowd.population.note_steps(substeps.n_steps, substeps.n_per_step, &astray);
            n_steps -= substeps.n_steps;
            yield_now().await;
        }
        Ok(())
    }

    /// The agents as they are now, in the order of their [indices](AgentId::index).
    ///
    /// # Errors
    /// If this engine does not have the crowd's layer, the memory budget is spent, or the GPU fails.
    pub fn read_agents(&mut self, crowd: &CrowdSimulation) -> Result<Vec<AgentState>> {
        block_on(self.read_agents_async(crowd))
    }

    /// The [`async`](crate#async) form of [`read_agents`](Self::read_agents).
    pub async fn read_agents_async(&mut self, crowd: &CrowdSimulation) -> Result<Vec<AgentState>> {
        Ok(crowd.population.states(&self.all_bodies(crowd).await?))
    }

    /// All of `crowd` but its map, as bytes. They are the same on every backend.
    ///
    /// # Errors
    /// As for [`read_agents`](Self::read_agents).
    pub fn save_crowd(&mut self, crowd: &CrowdSimulation) -> Result<Vec<u8>> {
        block_on(self.save_crowd_async(crowd))
    }

    /// The [`async`](crate#async) form of [`save_crowd`](Self::save_crowd).
    pub async fn save_crowd_async(&mut self, crowd: &CrowdSimulation) -> Result<Vec<u8>> {
        let is_edited = self.world.version_of(crowd.layer)? != crowd.version;
        Ok(crowd.population.save(&self.all_bodies(crowd).await?, is_edited))
    }

    /// A crowd that was saved. If `layer` is as it was then, it goes on as the saved one would have.
    ///
    /// # Errors
    /// If the bytes are damaged or are for a map of another size, and otherwise as for
    /// [`crowd_simulation`](Self::crowd_simulation).
    pub fn restore_crowd(&self, layer: LayerId, bytes: &[u8]) -> Result<CrowdSimulation> {
        let population = Population::load(self.world.layer(layer)?.space.extent(), bytes);
        Ok(CrowdSimulation {
            population: population.map_err(ModelError::from)?,
            ..self.crowd_simulation(layer)?
        })
    }

    async fn all_bodies(&mut self, crowd: &CrowdSimulation) -> Result<Vec<Body>> {
        let live = self.world.layer(crowd.layer)?;
        let outcome = match &crowd.bodies {
            Bodies::Host(it) => Ok(it.read_all()),
            Bodies::Gpu(it) => on_gpu!(it.read_all(self.runtime.on_gpu(live)?.backend).await?),
            Bodies::Lost => Err(Error::Lost),
        };
        let mut bodies = self.runtime.unless_lost(outcome).await?;
        crowd.population.overlay(&mut bodies);
        Ok(bodies)
    }

    async fn bodies_in(&mut self, crowd: &CrowdSimulation, slots: &[u32]) -> Result<Vec<Body>> {
        let (live, held) = (self.world.layer(crowd.layer)?, crowd.population.held_of(slots));
        let outcome = match &crowd.bodies {
            Bodies::Host(it) => Ok(it.read(&held)),
            Bodies::Gpu(it) => on_gpu!(it.read(self.runtime.on_gpu(live)?.backend, &held).await?),
            Bodies::Lost => Err(Error::Lost),
        };
        Ok(crowd.population.bodies_in(slots, self.runtime.unless_lost(outcome).await?))
    }

    /// Finds the paths and makes the fields that are due.
    async fn find_ways(&mut self, crowd: &mut CrowdSimulation) -> Result<()> {
        let version = self.world.version_of(crowd.layer)?;
        if std::mem::replace(&mut crowd.version, version) != version {
            crowd.population.note_edit();
        }
        let slots = crowd.population.slots_due();
        if slots.is_empty() {
            return Ok(());
        }
        let bodies = self.bodies_in(crowd, &slots).await?;
        let plan = crowd.population.plan(&self.world.layer(crowd.layer)?.space, bodies);
        let (mut paths, mut fields) = (Paths::new(), Vec::new());
        if !plan.requests.is_empty() {
            self.solve_into_async(crowd.layer, &plan.requests, crowd.algorithm, &mut paths).await?;
        }
        for specs in plan.fields.chunks(FIELDS_AT_ONCE) {
            for field in self.fields_async(crowd.layer, specs).await? {
                fields.push(self.words_of(&field).await?);
            }
        }
        Ok(crowd.population.commit(plan, &paths, &fields).map_err(ModelError::from)?)
    }

    /// Leaves the crowd, up to date, where `substeps` should run. It leaves the GPU only if it must.
    async fn choose_side(&mut self, crowd: &mut CrowdSimulation, substeps: Substeps) -> Result<()> {
        let live = self.world.layer(crowd.layer)?;
        if let Bodies::Host(bodies) = &mut crowd.bodies {
            let upload = crowd.population.upload();
            let n_slots = upload.n_slots;
            bodies.update(&upload);
            crowd.population.note_upload();
            let n_substeps = (substeps.n_steps * substeps.n_per_step) as usize;
            let work = (&AVOIDING, Work::of(n_substeps, n_slots as f64));
            let is_faster = self.runtime.side_for(live, work).await? == Side::Gpu;
            let n_words = crowd.population.routes().len();
            if let Some(mut cx) = (is_faster || self.has_lent_device)
                .then(|| self.runtime.on_gpu(live).ok())
                .flatten()
            {
                let outcome = on_gpu!({
                    let least = ResidentBodies::least_bytes(&live.space, n_slots, n_words);
                    let _layer = solvers::astar::gpu::layer_for(&mut cx, least).await?;
                    ResidentBodies::new(cx.backend, &bodies.read_all(), n_words).await?
                });
                match outcome {
                    Ok(resident) => crowd.bodies = Bodies::Gpu(Box::new(resident)),
                    Err(error) => self.runtime.recover(error).await?,
                }
            }
        }
        self.send_to_gpu(crowd).await
    }

    /// Brings a crowd that is on the GPU up to date, or to the host if it has outgrown the GPU.
    async fn send_to_gpu(&mut self, crowd: &mut CrowdSimulation) -> Result<()> {
        let (live, Bodies::Gpu(resident)) = (self.world.layer(crowd.layer)?, &mut crowd.bodies)
        else {
            return Ok(());
        };
        let outcome: Result<()> = on_gpu!({
            let (mut cx, upload) = (self.runtime.on_gpu(live)?, crowd.population.upload());
            let least =
                ResidentBodies::least_bytes(&live.space, upload.n_slots, upload.routes.len());
            let _layer = solvers::astar::gpu::layer_for(&mut cx, least).await?;
            resident.update(cx.backend, &live.space, &upload).await?
        });
        if let Err(error) = outcome {
            self.runtime.recover(error).await?;
            crowd.bodies = Bodies::Host(Box::new(HostBodies::new(self.all_bodies(crowd).await?)));
        }
        crowd.population.note_upload();
        Ok(())
    }

    /// Returns the slots of those who are then astray.
    async fn take_substeps(
        &mut self,
        crowd: &mut CrowdSimulation,
        substeps: Substeps,
    ) -> Result<Vec<u32>> {
        let (live, map) = (self.world.layer(crowd.layer)?, self.world.surface(crowd.layer)?.map);
        let ground = Ground::new(&live.space, map.scale_for(live.space.profile()).cost_of(1.0).0);
        let outcome = match std::mem::replace(&mut crowd.bodies, Bodies::Lost) {
            Bodies::Host(mut bodies) => {
                let scene = Scene { ground, routes: crowd.population.routes() };
                let astray = bodies.step(&self.runtime.cpu, scene, substeps);
                Ok((Bodies::Host(bodies), astray))
            }
            Bodies::Gpu(resident) => on_gpu!({
                let mut cx = self.runtime.on_gpu(live)?;
                let layer = cx.index().await?;
                let astray = resident.step(cx.backend, (ground, &layer), substeps).await?;
                (Bodies::Gpu(resident), astray)
            }),
            Bodies::Lost => Err(Error::Lost),
        };
        let astray;
        (crowd.bodies, astray) = self.runtime.unless_lost(outcome).await?;
        Ok(astray)
    }
}
