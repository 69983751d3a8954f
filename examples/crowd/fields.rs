//! Keeps a field for each team on the GPU, where the renderer's own kernel follows it.

use anyhow::{Context, Result};
use pathwave::{
    Cell, Diffusion, DiffusionRun, Engine, Error, Field, FieldSpec, LayerId, Ticket, wgpu,
};

use crate::app::{Mode, World};
use crate::town::N_TEAMS;

const DIFFUSION_STEPS_PER_RUN: u32 = 24;

type Goals = [Cell; N_TEAMS];

/// A field for each team.
enum Set {
    Flow(Goals, Vec<Field>),
    Scent(Vec<Diffusion>),
}

/// A repair can span frames, so the engine works on one set of flow fields while the other is shown.
pub struct Fields {
    mode: Mode,
    shown: Option<[wgpu::Buffer; N_TEAMS]>,
    front: Option<Set>,
    back: Option<Set>,
    ticket: Option<Ticket<Set>>,
    /// The goals and the number of edits that the last ticket was for.
    asked_for: Option<(Goals, u64)>,
}

impl Fields {
    pub fn new(mode: Mode) -> Self {
        Self { mode, shown: None, front: None, back: None, ticket: None, asked_for: None }
    }

    /// The buffers to follow in this frame, once there are any.
    pub fn update(&mut self, world: &World) -> Result<Option<&[wgpu::Buffer; N_TEAMS]>> {
        let &World { layer, goals, n_edits, .. } = world;
        if self.ticket.is_none() && self.mode == Mode::Diffusion {
            // Each run changes the directions all at once, so one set is enough.
            let set = self.front.take();
            self.ticket =
                Some(world.scheduler.run(move |engine| spread(engine, layer, goals, set))?);
        } else if self.ticket.is_none()
            && self.asked_for.replace((goals, n_edits)) != Some((goals, n_edits))
        {
            let set = self.back.take();
            self.ticket = Some(world.scheduler.run(move |engine| flow(engine, layer, goals, set))?);
        }
        if let Some(set) = world.collect(&mut self.ticket)? {
            self.shown = Some(set.buffers().context("the fields are no longer on the GPU")?);
            self.back = self.front.replace(set);
        }
        Ok(self.shown.as_ref())
    }
}

impl Set {
    fn buffers(&self) -> Option<[wgpu::Buffer; N_TEAMS]> {
        let buffer = |team: usize| match self {
            Self::Flow(_, fields) => fields[team].buffer().cloned(),
            Self::Scent(diffusions) => diffusions[team].field().buffer().cloned(),
        };
        (0..N_TEAMS).map(buffer).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

fn flow(engine: &mut Engine, layer: LayerId, goals: Goals, old: Option<Set>) -> Result<Set, Error> {
    match old {
        Some(Set::Flow(old_goals, mut fields)) if old_goals == goals => {
            fields.iter_mut().try_for_each(|field| engine.repair_field(field))?;
            Ok(Set::Flow(goals, fields))
        }
        _ => Ok(Set::Flow(goals, engine.fields(layer, &goals.map(FieldSpec::new))?)),
    }
}

fn spread(
    engine: &mut Engine,
    layer: LayerId,
    goals: Goals,
    old: Option<Set>,
) -> Result<Set, Error> {
    let mut diffusions = match old {
        Some(Set::Scent(diffusions)) => diffusions,
        _ => goals.iter().map(|_| engine.diffusion(layer)).collect::<Result<_, _>>()?,
    };
    for (diffusion, goal) in diffusions.iter_mut().zip(goals) {
        engine.diffuse(
            diffusion,
            &DiffusionRun::steps(DIFFUSION_STEPS_PER_RUN).with_goal(goal, 1000),
        )?;
    }
    Ok(Set::Scent(diffusions))
}
