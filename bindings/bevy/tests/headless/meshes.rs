use bevy::prelude::*;
use bevy_pathwave::pathwave::{MeshEdit, NavMesh, Obstacle, ObstacleId};
use bevy_pathwave::*;

use crate::support::*;

fn position(world: &World, unit: Entity) -> Vec3 {
    world.get::<Transform>(unit).unwrap().translation
}

#[test]
fn a_follower_climbs_a_ramp_and_goes_round_a_new_obstacle() {
    let rows = [(0.0, 0.0), (4.0, 0.0), (8.0, 2.0), (12.0, 2.0)];
    let vertices = rows.into_iter().flat_map(|(x, y)| [[x, y, 0.0], [x, y, 6.0]]);
    let mesh = NavMesh::new(vertices, [0, 2, 4].map(|it| [it, it + 2, it + 3, it + 1])).unwrap();
    let mut app = server(PathwavePlugin::default().lockstep(8));
    let map = app.world_mut().spawn(MeshMap::new(mesh)).id();
    let goal = Vec3::new(11.0, 2.5, 1.0);
    let unit = app
        .world_mut()
        .spawn((Transform::from_xyz(1.0, 0.5, 1.0), Goal::at(goal), Follow::new(30.0)))
        .id();
    answer_all(&mut app);
    assert_eq!(app.world().get::<AnyAnglePath>(unit).unwrap().length(), Some(10.0));

    let wall = Obstacle::new([[3.0, -1.0], [3.5, -1.0], [3.5, 4.0], [3.0, 4.0]]);
    app.world_mut()
        .get_mut::<MeshMap>(map)
        .unwrap()
        .edit(&[MeshEdit::Add(ObstacleId(0), wall)])
        .unwrap();
    let mut farthest = 0.0_f32;
    run_until(&mut app, |world| {
        let here = position(world, unit);
        assert!((here.y - 0.5 - ((here.x - 4.0) / 2.0).clamp(0.0, 2.0)).abs() < 1e-3, "{here}");
        farthest = farthest.max(here.z);
        here.distance(goal) < 1e-3
    });
    assert!(farthest > 3.9);
}

#[test]
fn a_goal_on_a_grid_may_ask_for_any_angle() {
    let mut app = server(PathwavePlugin::default());
    let map = app.world_mut().spawn(NavMap::new(Map::new(3, 2, &[1; 6]).unwrap())).id();
    let unit = app.world_mut().spawn((standing_on((0, 0)), Goal::cell((2, 0)))).id();
    answer_all(&mut app);
    app.world_mut().entity_mut(unit).insert(Goal::cell((2, 0)).any_angle());
    answer_all(&mut app);
    assert!(!app.world().entity(unit).contains::<NavPath>());

    app.world_mut()
        .get_mut::<NavMap>(map)
        .unwrap()
        .edit(&[Edit::set_terrain((1, 0), Terrain::WALL)])
        .unwrap();
    let round = [(1.0, -1.0), (2.0, -1.0), (2.5, -0.5)].map(|it| Vec2::from(it).extend(0.0));
    run_until(&mut app, |world| {
        world.get::<AnyAnglePath>(unit).unwrap().waypoints(&Transform::IDENTITY).eq(round)
    });
}
