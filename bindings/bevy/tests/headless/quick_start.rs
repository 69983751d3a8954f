use bevy::prelude::*;
use bevy_pathwave::*;

fn main() {
    let plugins = (DefaultPlugins, PathwavePlugin::default());
    App::new().add_plugins(plugins).add_systems(Startup, spawn).run();
}

fn spawn(mut commands: Commands) {
    let map = Map::from_fn(64, 48, |cell| Terrain((cell.x != 32 || cell.y >= 40).into()));
    commands.spawn(NavMap::new(map.unwrap())); // Terrain 0 is a wall.
    commands.spawn((Transform::from_xyz(0.5, -0.5, 0.0), Goal::cell((63, 0)), Follow::new(8.0)));
    commands.spawn((Transform::from_xyz(5.5, -40.5, 0.0), Goal::at(Vec3::new(60.5, -10.5, 0.0))));
    commands.add_observer(|arrival: On<Arrived>| info!("{} has arrived", arrival.entity));
}
