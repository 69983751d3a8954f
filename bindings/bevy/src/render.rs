//! Shares the renderer's device.

use std::sync::Arc;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::need_surface_configuration;
use bevy::render::{Extract, RenderApp};
use pathwave::{EngineBuilder, Scheduler};

use crate::Pathwave;

pub fn on_device(builder: &EngineBuilder, world: &World) -> Option<EngineBuilder> {
    let (device, queue) =
        (world.get_resource::<RenderDevice>()?, world.get_resource::<RenderQueue>()?);
    Some(builder.clone().device(device.wgpu_device(), queue))
}

/// Stands in for the render app's own schedule, and runs it.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct BesideEngine;

#[derive(Resource, Default)]
struct ExtractedScheduler(Option<Arc<Scheduler>>);

/// wgpu needs an idle queue to configure a window's surface, so the engine is held in such a frame.
pub fn add_to(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let Some(own_schedule) = render_app.update_schedule else { return };
    let render = move |world: &mut World| {
        let must_hold = world.run_system_cached(need_surface_configuration).unwrap_or(false);
        match world.resource::<ExtractedScheduler>().0.clone().filter(|_| must_hold) {
            Some(scheduler) => scheduler.hold(|| world.run_schedule(own_schedule)),
            None => world.run_schedule(own_schedule),
        }
    };
    render_app.update_schedule = Some(BesideEngine.intern());
    render_app
        .init_resource::<ExtractedScheduler>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(BesideEngine, render);
}

fn extract(pathwave: Extract<Res<Pathwave>>, mut extracted: ResMut<ExtractedScheduler>) {
    extracted.0.get_or_insert_with(|| pathwave.scheduler.clone());
}
