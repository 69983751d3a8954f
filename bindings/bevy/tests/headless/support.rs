use std::time::{Duration, Instant};

use bevy::app::{Plugins, PluginsState};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_pathwave::*;

/// Each update is one fixed tick.
pub fn app_with<Marker>(plugins: impl Plugins<Marker>) -> App {
    let mut app = App::new();
    app.add_plugins(plugins).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    app.update();
    app
}

pub fn server(plugin: PathwavePlugin) -> App {
    app_with((MinimalPlugins, plugin))
}

#[track_caller]
pub fn run_until(app: &mut App, mut is_done: impl FnMut(&mut World) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        app.update();
        if is_done(app.world_mut()) {
            return;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::yield_now();
    }
}

#[track_caller]
pub fn answer_all(app: &mut App) {
    run_until(app, |world| !world.query::<&Search>().iter(world).any(Search::is_pending));
}

/// On a map whose transform is the default.
pub fn standing_on(cell: impl Into<Cell>) -> Transform {
    Transform::from_translation(WorldGrid::new(&Transform::IDENTITY).position_of(cell))
}

pub fn turns(world: &World, unit: Entity) -> Vec<(i32, i32)> {
    let path = world.get::<NavPath>(unit).expect("the unit has no answer").as_path();
    path.turning_points().map(|cell| (cell.x, cell.y)).collect()
}
