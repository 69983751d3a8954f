//! What happens in a frame, with a window or without.

use std::time::Duration;

use anyhow::Result;
use pathwave::{
    Cell, Edit, Engine, FrameBudget, LayerId, Map, MapId, Profile, Scheduler, Terrain, Ticket, wgpu,
};
use winit::event::MouseButton;

use crate::Args;
use crate::common::Demo;
use crate::common::brush::Drag;
use crate::common::gpu::Gpu;
use crate::fields::Fields;
use crate::renderer::{Motion, Renderer};
use crate::town::{self, N_TEAMS};
use crate::townsfolk::Townsfolk;
use crate::travellers::Travellers;

const BUDGET: FrameBudget = FrameBudget::Time(Duration::from_millis(4));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    Field,
    Diffusion,
    Hpa,
    #[default]
    Apart,
}

/// The map and the goals, and the engine that works on them.
pub struct World {
    pub scheduler: Scheduler,
    pub layer: LayerId,
    /// The game's own copy, which is ahead of the engine's until an edit has been made there too.
    pub map: Map,
    pub goals: [Cell; N_TEAMS],
    pub n_edits: u64,
    map_id: MapId,
    is_lockstep: bool,
}

impl World {
    /// The result of `ticket`, if that is there. In lockstep it always is, so every run is the same.
    pub fn collect<T>(&self, ticket: &mut Option<Ticket<T>>) -> Result<Option<T>> {
        if self.is_lockstep {
            return Ok(ticket.take().map(|ticket| self.scheduler.finish(ticket)).transpose()?);
        }
        let result = ticket.as_mut().and_then(Ticket::try_take);
        ticket.take_if(|_| result.is_some());
        Ok(result.transpose()?)
    }
}

enum Guide {
    Fields(Box<Fields>),
    Paths(Box<Travellers>),
    Crowd(Box<Townsfolk>),
}

pub struct App {
    world: World,
    renderer: Renderer,
    mode: Mode,
    guide: Guide,
    n_agents: u32,
}

impl App {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat, args: &Args) -> Result<Self> {
        let (map, mut engine) =
            (town::map()?, Engine::builder().device(&gpu.device, &gpu.queue).build()?);
        let map_id = engine.add_map(map.clone());
        let layer = engine.add_layer(map_id, Profile::default())?;
        let scheduler = Scheduler::new(engine)?;
        let world = World {
            scheduler,
            layer,
            map,
            goals: town::FIRST_GOALS,
            n_edits: 0,
            map_id,
            is_lockstep: args.headless.is_on,
        };

        let renderer = Renderer::new(gpu, format, &world.map, args.agents);
        Ok(Self {
            guide: Guide::new(args.mode, &world, args.agents),
            world,
            renderer,
            mode: args.mode,
            n_agents: args.agents,
        })
    }

    fn move_nearest_goal(&mut self, to: Cell) {
        let World { goals, map, .. } = &mut self.world;
        let nearest =
            goals.iter_mut().min_by_key(|goal| (goal.x - to.x).pow(2) + (goal.y - to.y).pow(2));
        if let Some(goal) =
            nearest.filter(|_| map.terrain(to).is_some_and(|it| it != Terrain::WALL))
        {
            *goal = to;
        }
    }

    /// Paints a thick line of `terrain`.
    fn paint(&mut self, drag: Drag, terrain: Terrain) -> Result<()> {
        let world = &mut self.world;
        let cells = drag.cells(1).filter(|cell| !world.goals.contains(cell));
        let painted = cells.filter(|&cell| world.map.set_terrain(cell, terrain).is_ok());
        let edits: Vec<_> = painted.map(|cell| Edit::set_terrain(cell, terrain)).collect();
        world.scheduler.edit_map(world.map_id, edits)?;
        world.n_edits += 1;
        self.renderer.set_map(&world.map);
        Ok(())
    }
}

impl Demo for App {
    const MAP_SIZE: [u32; 2] = [town::WIDTH, town::HEIGHT];

    fn draw_frame(&mut self, target: &wgpu::Texture) -> Result<()> {
        self.world.scheduler.frame(BUDGET);
        let motion = match &mut self.guide {
            Guide::Fields(fields) => {
                fields.update(&self.world)?.map_or(Motion::None, Motion::Along)
            }
            Guide::Crowd(townsfolk) => {
                townsfolk.update(&self.world)?.map_or(Motion::None, Motion::Like)
            }
            Guide::Paths(travellers) => Motion::To(travellers.update(&self.world)?),
        };
        self.renderer.draw(motion, self.world.goals, target);
        Ok(())
    }

    fn drag(&mut self, drag: Drag) -> Result<()> {
        match drag.button {
            MouseButton::Left => self.move_nearest_goal(drag.to),
            MouseButton::Right if drag.has_shift => self.paint(drag, Terrain::OPEN)?,
            MouseButton::Right => self.paint(drag, Terrain::WALL)?,
            _ => {}
        }
        Ok(())
    }

    fn press(&mut self, key: &str) {
        self.mode = match key {
            "1" => Mode::Field,
            "2" => Mode::Diffusion,
            "3" => Mode::Hpa,
            "4" => Mode::Apart,
            _ => return,
        };
        self.guide = Guide::new(self.mode, &self.world, self.n_agents);
    }

    fn title(&self) -> String {
        format!(
            "Pathwave: {:?}. Left button: goal. Right button: wall (Shift: clear). 1: field, 2: diffusion, 3: HPA*, 4: apart",
            self.mode
        )
    }

    fn hold_queue(&self, task: impl FnOnce()) {
        self.world.scheduler.hold(task);
    }
}

impl Guide {
    fn new(mode: Mode, world: &World, n_agents: u32) -> Self {
        match mode {
            Mode::Apart => Self::Crowd(Box::new(Townsfolk::new(n_agents))),
            Mode::Hpa => Self::Paths(Box::new(Travellers::new(world, n_agents))),
            Mode::Field | Mode::Diffusion => Self::Fields(Box::new(Fields::new(mode))),
        }
    }
}
