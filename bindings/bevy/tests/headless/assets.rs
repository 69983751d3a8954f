use bevy::asset::LoadState;
use bevy::prelude::*;
use bevy_pathwave::*;

use crate::support::*;

#[test]
fn a_map_loads_reloads_and_names_its_faults() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    write("yard.txt", ".#.\n...\n");
    write("bad.csv", "1,2\n3,x\n");
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
    let mut app = app_with((MinimalPlugins, PathwavePlugin::default(), assets));
    let server = app.world().resource::<AssetServer>().clone();
    app.world_mut().spawn(MapHandle(server.load("yard.txt")));
    let unit = app.world_mut().spawn((standing_on((0, 0)), Goal::cell((2, 0)))).id();
    answer_all(&mut app);
    assert_eq!(turns(app.world(), unit), [(0, 0), (0, 1), (2, 1), (2, 0)]);

    write("yard.txt", "...\n");
    server.reload("yard.txt");
    run_until(&mut app, |world| {
        world.entity(unit).contains::<NavPath>() && turns(world, unit) == [(0, 0), (2, 0)]
    });

    write("yard.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
    let yard = app.world_mut().spawn(MeshHandle(server.load("yard.obj"))).id();
    run_until(&mut app, |world| {
        world.get::<MeshMap>(yard).is_some_and(|it| it.mesh().has_heights())
    });

    let bad: Handle<MapAsset> = server.load("bad.csv");
    run_until(&mut app, |_| server.load_state(&bad).is_failed());
    let LoadState::Failed(error) = server.load_state(&bad) else { unreachable!() };
    assert!(error.to_string().contains("bad.csv:2"), "{error}");
}
