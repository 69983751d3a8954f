//! Agents that each ask for a path of their own, and ask again when it breaks or their goal moves.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use glam::Vec2;
use pathwave::{Algorithm, Answer, Cell, Options, Path, Placement, Request, Submission, Ticket};

use crate::app::World;
use crate::renderer::Agent;
use crate::town::{self, N_TEAMS};

const REQUESTS_PER_TICKET: usize = 8192;
/// In cells a frame.
const SPEED: f32 = 0.55;

/// One path of an answer, which many travellers share.
#[derive(Clone)]
struct Route {
    answer: Arc<Answer>,
    path_ix: usize,
    goal: Cell,
    next_point: usize,
}

pub struct Travellers {
    agents: Vec<Agent>,
    /// Whoever has none is in `waiting` or in `asking`.
    routes: Vec<Option<Route>>,
    waiting: VecDeque<usize>,
    asking: Vec<(usize, Cell)>,
    ticket: Option<Ticket<Answer>>,
    check: Option<Ticket<Vec<usize>>>,
    /// The routes are known to be whole after this many edits, and the ticket came after that many.
    n_edits_checked: u64,
    n_edits_asked: u64,
    dice: fastrand::Rng,
}

impl Route {
    fn path(&self) -> Path<'_> {
        self.answer.paths().get(self.path_ix).expect("each request has an answer")
    }
}

fn ground() -> Placement {
    Placement::new(Vec2::ZERO, 1.0)
}

fn spawn(world: &World, dice: &mut fastrand::Rng) -> Agent {
    let centre: Vec2 = ground().position_of(town::open_cell(&world.map, dice));
    Agent {
        position: centre + 0.9 * Vec2::new(dice.f32(), dice.f32()) - 0.45,
        velocity: Vec2::ZERO,
    }
}

impl Travellers {
    pub fn new(world: &World, count: u32) -> Self {
        let mut dice = fastrand::Rng::with_seed(1);
        Self {
            agents: (0..count).map(|_| spawn(world, &mut dice)).collect(),
            routes: vec![None; count as usize],
            waiting: (0..count as usize).collect(),
            asking: Vec::new(),
            ticket: None,
            check: None,
            n_edits_checked: world.n_edits,
            n_edits_asked: world.n_edits,
            dice,
        }
    }

    /// The agents, a frame further on.
    pub fn update(&mut self, world: &World) -> Result<&[Agent]> {
        self.ask(world)?;
        self.check_routes(world)?;
        (0..self.agents.len()).for_each(|ix| self.advance(world, ix));
        Ok(&self.agents)
    }

    fn ask(&mut self, world: &World) -> Result<()> {
        if self.ticket.is_none() && !self.waiting.is_empty() {
            let next = self.waiting.drain(..self.waiting.len().min(REQUESTS_PER_TICKET));
            self.asking = next.map(|ix| (ix, world.goals[ix % N_TEAMS])).collect();
            let request = |&(ix, goal): &(usize, Cell)| {
                Request::new(ground().cell_at(self.agents[ix].position), goal)
            };
            let submission =
                Submission::new(world.layer, self.asking.iter().map(request).collect::<Vec<_>>());
            self.ticket = Some(
                world
                    .scheduler
                    .submit(submission.options(Options::from(Algorithm::Hpa).smooth(true)))?,
            );
            self.n_edits_asked = world.n_edits;
        }
        if let Some(answer) = world.collect(&mut self.ticket)?.map(Arc::new) {
            for (path_ix, (ix, goal)) in self.asking.drain(..).enumerate() {
                self.routes[ix] =
                    Some(Route { answer: Arc::clone(&answer), path_ix, goal, next_point: 1 });
            }
            self.n_edits_checked = self.n_edits_checked.min(self.n_edits_asked);
        }
        Ok(())
    }

    fn check_routes(&mut self, world: &World) -> Result<()> {
        if self.check.is_none() && self.n_edits_checked < world.n_edits {
            let held: Vec<_> = (self.routes.iter().enumerate())
                .filter_map(|(ix, route)| Some((ix, route.clone()?)))
                .collect();
            let layer = world.layer;
            self.check = Some(world.scheduler.run(move |engine| {
                let Some(oldest) = held.iter().map(|(_, route)| route.answer.version()).min()
                else {
                    return Ok(Vec::new());
                };
                let broken = engine.broken_paths(
                    layer,
                    oldest,
                    held.iter().map(|(_, route)| route.path()),
                )?;
                Ok(broken.into_iter().map(|nth| held[nth].0).collect())
            })?);
            self.n_edits_checked = world.n_edits;
        }
        world.collect(&mut self.check)?.into_iter().flatten().for_each(|ix| self.drop_route(ix));
        Ok(())
    }

    fn advance(&mut self, world: &World, ix: usize) {
        let (agent, Some(route)) = (&mut self.agents[ix], &mut self.routes[ix]) else { return };
        let waypoint = route.path().turning_points().nth(route.next_point);
        match waypoint {
            _ if route.goal != world.goals[ix % N_TEAMS] => self.drop_route(ix),
            Some(cell) => {
                // Each keeps to a lane of its own within the cell.
                let lane = 0.45 * Vec2::from_angle(ix as f32);
                let gap = ground().position_of::<Vec2>(cell) + lane - agent.position;
                agent.velocity = gap.clamp_length_max(SPEED);
                agent.position += agent.velocity;
                route.next_point += usize::from(gap.length() <= SPEED);
            }
            // It has arrived, or is walled in.
            None => {
                *agent = spawn(world, &mut self.dice);
                self.drop_route(ix);
            }
        }
    }

    fn drop_route(&mut self, ix: usize) {
        if self.routes[ix].take().is_some() {
            self.agents[ix].velocity = Vec2::ZERO;
            self.waiting.push_back(ix);
        }
    }
}
