//! The plugin, and the order of its systems.

use std::num::NonZeroU32;
use std::time::Duration;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use pathwave::{Backend, Engine, EngineBuilder, FrameBudget};

use crate::engine::{self, Pathwave};
use crate::{any_angle, asset, crowd, cuts, field, follow, map, mesh_map, search};

/// Finds a path for each entity that has a [`Goal`](crate::Goal).
///
/// It searches on the renderer's device, beside the CPU. Without a renderer it uses the CPU alone.
#[derive(Clone, Debug)]
#[must_use]
pub struct PathwavePlugin {
    engine: EngineBuilder,
    budget: FrameBudget,
    delay: Option<NonZeroU32>,
}

impl Default for PathwavePlugin {
    fn default() -> Self {
        let budget = FrameBudget::Time(Duration::from_millis(2));
        Self { engine: Engine::builder(), budget, delay: None }
    }
}

impl PathwavePlugin {
    /// Sets how much of the GPU's time searches may take in each frame. The default is 2 ms.
    pub fn with_budget(self, budget: FrameBudget) -> Self {
        Self { budget, ..self }
    }

    /// Sets the engine's threads and memory, and its backend where there is a renderer.
    pub fn with_engine(self, engine: EngineBuilder) -> Self {
        Self { engine, ..self }
    }

    /// Works in the fixed schedules, and delivers each answer exactly `delay` ticks after it was
    /// asked for, on the map as that was then. A tick waits for an answer that is late.
    ///
    /// # Panics
    /// If `delay` is 0.
    pub fn lockstep(self, delay: u32) -> Self {
        Self { delay: Some(NonZeroU32::new(delay).expect("the delay is at least a tick")), ..self }
    }
}

/// The plugin's systems. In lockstep they are in `FixedPreUpdate` and `FixedPostUpdate` instead.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PathwaveSystems {
    /// In `PreUpdate`: paths and fields arrive.
    Deliver,
    /// After that: units move.
    Follow,
    /// In `PostUpdate`: the frame's edits and requests go to the engine.
    Submit,
}

impl Plugin for PathwavePlugin {
    fn build(&self, app: &mut App) {
        let (early, late) = match self.delay {
            None => (PreUpdate.intern(), PostUpdate.intern()),
            Some(_) => (FixedPreUpdate.intern(), FixedPostUpdate.intern()),
        };
        let plugin = self.clone();
        let deliver = (
            engine::count_tick,
            cuts::deliver,
            any_angle::deliver,
            search::deliver,
            field::deliver,
        );
        let submit = (
            map::submit,
            mesh_map::submit,
            search::submit,
            cuts::submit,
            any_angle::submit,
            field::submit,
            crowd::submit,
        );
        app.init_resource::<search::Batches>()
            .init_resource::<crowd::Crowds>()
            .init_resource::<cuts::Check>()
            .init_resource::<any_angle::Check>()
            .add_observer(search::cancel)
            .add_systems(PreStartup, move |world: &mut World| plugin.start(world))
            .add_systems(Last, engine::begin_frame)
            .configure_sets(early, (PathwaveSystems::Deliver, PathwaveSystems::Follow).chain())
            .add_systems(early, deliver.chain().in_set(PathwaveSystems::Deliver))
            .add_systems(
                early,
                (follow::walk, any_angle::walk, crowd::deliver)
                    .chain()
                    .in_set(PathwaveSystems::Follow),
            )
            .add_systems(late, submit.chain().in_set(PathwaveSystems::Submit));
    }

    // All other plugins are there by now, in whatever order they were added.
    fn finish(&self, app: &mut App) {
        asset::add_to(app);
        #[cfg(feature = "gizmos")]
        crate::gizmos::add_to(app);
        #[cfg(feature = "render")]
        crate::render::add_to(app);
    }
}

impl PathwavePlugin {
    fn start(&self, world: &mut World) -> Result {
        let builder = self.engine.clone().backend(Backend::Cpu);
        #[cfg(feature = "render")]
        let builder = crate::render::on_device(&self.engine, world).unwrap_or(builder);
        world.insert_resource(Pathwave::new(builder.build()?, self.budget, self.delay)?);
        Ok(())
    }
}
