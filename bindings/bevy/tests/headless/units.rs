//! Goals, edits, following and lockstep.

use std::f32::consts::FRAC_PI_2;
use std::sync::mpsc::channel;

use bevy::prelude::*;
use bevy_pathwave::pathwave::{Cost, Weight};
use bevy_pathwave::*;

use crate::support::*;

/// A wall down the middle has gates in rows 1 and 9.
fn town() -> NavMap {
    NavMap::new(Map::from_fn(21, 11, |it| Terrain((it.x != 10 || it.y % 8 == 1).into())).unwrap())
}

fn set(app: &mut App, map: Entity, cell: (i32, i32), terrain: Terrain) {
    let mut map = app.world_mut().get_mut::<NavMap>(map).unwrap();
    map.edit(&[Edit::set_terrain(cell, terrain)]).unwrap();
}

#[derive(Resource, Default)]
struct Log {
    answered: Vec<Entity>,
    arrived: Vec<Entity>,
}

fn logging(plugin: PathwavePlugin) -> App {
    let mut app = server(plugin);
    app.init_resource::<Log>()
        .add_observer(|it: On<Insert, NavPath>, mut log: ResMut<Log>| log.answered.push(it.entity))
        .add_observer(|it: On<Arrived>, mut log: ResMut<Log>| log.arrived.push(it.entity));
    app
}

fn has_arrived(world: &mut World) -> bool {
    !world.resource::<Log>().arrived.is_empty()
}

#[test]
fn only_a_path_that_is_cut_or_missing_is_asked_for_again() {
    let mut app = logging(PathwavePlugin::default());
    let map = app.world_mut().spawn(town()).id();
    let [north, south] =
        [1, 9].map(|y| app.world_mut().spawn((standing_on((0, y)), Goal::cell((20, y)))).id());
    answer_all(&mut app);
    app.insert_resource(Log::default());

    set(&mut app, map, (10, 1), Terrain::WALL);
    run_until(&mut app, |world| turns(world, north).len() > 2);
    assert_eq!(app.world().resource::<Log>().answered, [north]);

    let has = |world: &World, status| {
        [north, south].map(|it| world.get::<NavPath>(it).unwrap().status()) == [status; 2]
    };
    set(&mut app, map, (10, 9), Terrain::WALL);
    run_until(&mut app, |world| has(world, Status::NoPath));
    set(&mut app, map, (10, 5), Terrain::OPEN);
    run_until(&mut app, |world| has(world, Status::Found));
}

#[test]
fn a_follower_keeps_its_speed_and_height_and_goes_round_a_new_wall() {
    let mut app = logging(PathwavePlugin::default().lockstep(2));
    let ground = Transform::from_xyz(7.0, 1.0, -3.0)
        .with_rotation(Quat::from_rotation_x(-FRAC_PI_2))
        .with_scale(Vec3::splat(2.0));
    let (map, grid) = (app.world_mut().spawn((town(), ground)).id(), WorldGrid::new(&ground));
    let (mut here, goal) = (Vec3::new(8.3, 1.5, 0.4), Vec3::new(48.0, 1.5, 0.0));
    assert_eq!([here, goal].map(|it| grid.cell_at(it)), [(0, 1), (20, 1)].map(Cell::from));
    let unit = (Transform::from_translation(here), Goal::at(goal), Follow::new(16.0));
    let unit = app.world_mut().spawn(unit).id();

    (0..30).for_each(|_| app.update());
    set(&mut app, map, (10, 1), Terrain::WALL);
    here = app.world().get::<Transform>(unit).unwrap().translation;
    run_until(&mut app, |world| {
        let next = world.get::<Transform>(unit).unwrap().translation;
        assert!(next.distance(std::mem::replace(&mut here, next)) < 16.01 / 64.0);
        let terrain = world.get::<NavMap>(map).unwrap().map().terrain(grid.cell_at(here));
        assert_eq!(terrain, Some(Terrain::OPEN));
        has_arrived(world)
    });
    (0..9).for_each(|_| app.update());
    assert!(here.distance(goal) < 1e-3, "{here}");
    assert_eq!(app.world().resource::<Log>().arrived, [unit]);
}

#[test]
fn a_unit_that_asks_in_every_tick_gets_there_and_arrives_once() {
    let mut app = logging(PathwavePlugin::default().lockstep(2));
    app.world_mut().spawn(town());
    let unit = app.world_mut().spawn((standing_on((0, 5)), Follow::new(2.0))).id();
    // The way is some 23.4 cells long, and a cell takes 32 ticks.
    for tick in 0..25 * 32 {
        let goal = Goal::cell((20 - tick % 2 * i32::from(tick < 600), 5));
        app.world_mut().entity_mut(unit).insert(goal);
        app.update();
    }
    assert_eq!(app.world().get::<Transform>(unit), Some(&standing_on((20, 5))));
    assert_eq!(app.world().resource::<Log>().arrived, [unit]);
}

#[test]
fn a_unit_stops_at_a_gate_that_the_engine_has_yet_to_see_shut() {
    let mut app = logging(PathwavePlugin::default().lockstep(30));
    let map = app.world_mut().spawn(town()).id();
    let unit = (standing_on((0, 1)), Goal::cell((20, 1)), Follow::new(100.0));
    let unit = app.world_mut().spawn(unit).id();
    answer_all(&mut app);
    set(&mut app, map, (10, 1), Terrain::WALL);
    run_until(&mut app, has_arrived);
    assert!(turns(app.world(), unit).iter().any(|&(_, y)| y == 9));
}

#[test]
fn a_buried_unit_comes_out_if_it_may_snap() {
    let mut app = logging(PathwavePlugin::default());
    let mut map = town();
    map.edit(&[Edit::fill((0, 0), (4, 4), Terrain::WALL)]).unwrap();
    app.world_mut().spawn(map);
    app.world_mut().spawn((standing_on((1, 1)), Goal::cell((8, 1)).snap(5), Follow::new(50.0)));
    run_until(&mut app, has_arrived);
    assert_eq!(app.world().resource::<Log>().answered.len(), 1);
}

#[test]
fn a_unit_that_is_moved_off_its_path_asks_from_there() {
    let mut app = logging(PathwavePlugin::default());
    app.world_mut().spawn(town());
    let unit =
        app.world_mut().spawn((standing_on((0, 1)), Goal::cell((20, 1)), Follow::new(0.0))).id();
    answer_all(&mut app);
    app.world_mut().entity_mut(unit).insert((standing_on((20, 9)), Follow::new(50.0)));
    run_until(&mut app, has_arrived);
    assert_eq!(turns(app.world(), unit), [(20, 9), (20, 1)]);

    for (cell, status) in [((-5, 0), Status::OutOfBounds), ((12, 1), Status::Found)] {
        app.world_mut().entity_mut(unit).insert(standing_on(cell));
        run_until(&mut app, |world| world.get::<NavPath>(unit).unwrap().status() == status);
    }
}

#[test]
fn lockstep_delivers_on_its_tick_for_the_map_as_it_was() {
    let mut app = server(PathwavePlugin::default().lockstep(3));
    let map = app.world_mut().spawn(town()).id();
    let unit = app.world_mut().spawn((standing_on((0, 1)), Goal::cell((20, 1)))).id();
    app.update();
    set(&mut app, map, (10, 1), Terrain::WALL);
    let states = [(); 9].map(|()| {
        app.update();
        let path = app.world().get::<NavPath>(unit);
        path.map(|path| (path.as_path().turning_points().len() == 2, path.is_broken()))
    });
    let (straight, broken, round) = (Some((true, false)), Some((true, true)), Some((false, false)));
    assert_eq!(states, [None, None, straight, straight, straight, broken, broken, broken, round]);
}

#[test]
fn despawning_or_removing_the_goal_cancels() {
    let mut app = logging(PathwavePlugin::default());
    app.world_mut().spawn(town());
    let kept = app.world_mut().spawn((standing_on((0, 0)), Goal::cell((20, 0)))).id();
    answer_all(&mut app);
    let (release, gate) = channel::<()>();
    let scheduler = app.world().resource::<Pathwave>().scheduler();
    scheduler.run(move |_| Ok(gate.recv())).unwrap();

    let backlog = |app: &mut App| {
        app.update();
        app.world().resource::<Pathwave>().last_frame().backlog
    };
    let crowd = (0..10_000).map(|_| (standing_on((0, 0)), Goal::cell((20, 0))));
    let crowd = Vec::from_iter(app.world_mut().spawn_batch(crowd));
    assert_eq!(backlog(&mut app), 10_001);
    crowd.into_iter().for_each(|unit| _ = app.world_mut().despawn(unit));
    assert_eq!(backlog(&mut app), 1);
    app.world_mut().entity_mut(kept).insert(Goal::cell((1, 1)));
    assert_eq!(backlog(&mut app), 2);
    app.world_mut().entity_mut(kept).remove::<Goal>();
    assert_eq!(backlog(&mut app), 1);
    assert!(!app.world().entity(kept).contains::<NavPath>());

    drop(release);
    app.world_mut().entity_mut(kept).insert(Goal::cell((2, 0)));
    answer_all(&mut app);
    assert_eq!(turns(app.world(), kept), [(0, 0), (2, 0)]);
}

#[test]
fn each_unit_has_its_own_map_and_profile() {
    let mut app = server(PathwavePlugin::default());
    let swamp = NavMap::new(Map::from_fn(21, 1, |_| Terrain(3)).unwrap());
    let [town, swamp] = [town(), swamp].map(|map| app.world_mut().spawn(map).id());
    let ghost = UnitProfile::new(Profile::default().with_weight(Terrain::WALL, Weight::new(2)));
    let units = [town, swamp].map(|map| {
        let unit = (standing_on((0, 0)), Goal::cell((20, 0)), OnMap(map), ghost.clone());
        app.world_mut().spawn(unit).id()
    });
    let costs = |app: &App| units.map(|it| app.world().get::<NavPath>(it).and_then(NavPath::cost));
    app.world_mut().entity_mut(units[0]).insert(Goal::cell((10, 0)));
    answer_all(&mut app);
    assert_eq!(costs(&app), [Some(Cost(11 * 169)), Some(Cost(60 * 169))]);

    app.world_mut().entity_mut(units[0]).remove::<UnitProfile>();
    app.world_mut().despawn(swamp);
    run_until(&mut app, |world| {
        world.get::<NavPath>(units[0]).unwrap().status() == Status::GoalBlocked
    });
    assert_eq!(costs(&app), [None, None]);
}

#[test]
fn a_field_follows_the_edits() {
    let mut app = server(PathwavePlugin::default());
    let map = app.world_mut().spawn((town(), NavField::new(FieldSpec::new((20, 1))))).id();
    let cost = |world: &World| world.get::<NavField>(map)?.grid()?.sample((0, 1)).cost;
    run_until(&mut app, |world| cost(world) == Some(Cost(20 * 169)));
    set(&mut app, map, (10, 1), Terrain(2));
    run_until(&mut app, |world| cost(world) == Some(Cost(21 * 169)));
}

#[test]
fn a_unit_walks_between_the_centres_of_hexagons() {
    let (mut app, layout) = (logging(PathwavePlugin::default()), pathwave::HexLayout::OddQ);
    let map = NavMap::new(town().map().clone().with_hexagons(layout));
    let grid = map.grid(&Transform::IDENTITY);
    app.world_mut().spawn(map);
    let [start, goal] = [(1, 5), (19, 5)].map(|cell| grid.position_of(cell));
    let unit = (Transform::from_translation(start), Goal::at(goal), Follow::new(20.0));
    let unit = app.world_mut().spawn(unit).id();
    let mut visited = vec![Cell::new(1, 5)];
    run_until(&mut app, |world| {
        let here = world.get::<Transform>(unit).unwrap().translation;
        let path = world.get::<NavPath>(unit);
        let next = path.and_then(|it| it.waypoints(&Transform::IDENTITY).next());
        assert!(next.is_none_or(|it| it.distance(here) < 1.01));
        visited.push(grid.cell_at(here));
        has_arrived(world)
    });
    visited.dedup();
    assert!(visited.into_iter().eq(app.world().get::<NavPath>(unit).unwrap().as_path().cells()));
    assert!(app.world().get::<Transform>(unit).unwrap().translation.distance(goal) < 1e-4);
}

#[test]
fn a_unit_takes_links_and_finds_another_when_one_is_removed() {
    #[derive(Resource, Default)]
    struct Taken(Vec<LinkId>);

    let (mut app, floor) = (logging(PathwavePlugin::default()), Map::new(9, 1, &[1; 9]).unwrap());
    app.init_resource::<Taken>()
        .add_observer(|it: On<TookLink>, mut taken: ResMut<Taken>| taken.0.push(it.link.id));
    let mut house = Map::from_floors([&floor, &floor, &floor]).unwrap();
    let cells = [0, 1, 2].map(|floor| [0, 6, 8].map(|x| house.cell_on(floor, (x, 0))));
    for (from, to) in
        [(cells[0][0], cells[1][0]), (cells[1][1], cells[2][1]), (cells[1][2], cells[2][2])]
    {
        house.add_link(Link::new(from, to, 1.0).unwrap()).unwrap();
    }
    let (grid, map) = (
        WorldGrid::new(&Transform::IDENTITY),
        app.world_mut().spawn(NavMap::new(house.clone())).id(),
    );
    let goal = grid.position_of(cells[2][0]);
    let unit =
        app.world_mut().spawn((standing_on(cells[0][0]), Goal::at(goal), Follow::new(20.0))).id();
    run_until(&mut app, |world| !world.resource::<Taken>().0.is_empty());
    app.world_mut().get_mut::<NavMap>(map).unwrap().edit(&[Edit::remove_link(LinkId(1))]).unwrap();
    run_until(&mut app, |world| {
        assert!(
            house
                .floor_of(grid.cell_at(world.get::<Transform>(unit).unwrap().translation))
                .is_some()
        );
        has_arrived(world)
    });
    assert_eq!(app.world().resource::<Taken>().0, [0, 2].map(LinkId));
    assert!(app.world().get::<Transform>(unit).unwrap().translation.distance(goal) < 1e-4);
}
