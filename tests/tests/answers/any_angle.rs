//! Any-angle paths on grids and meshes, against a brute-force visibility graph.

use pathwave::*;
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::ground::{Ground, Place, Visibility, Xz, in_parts, in_units};
use pathwave_tests::harness::{Trial, on_both_backends, test};
use pathwave_tests::solver::{engine, for_seeds};
use pathwave_tests::trials;

const ALGORITHMS: [Algorithm; 4] =
    [Algorithm::Auto, Algorithm::AStar, Algorithm::Dijkstra, Algorithm::Labels];

pub fn trials() -> Vec<Trial> {
    let on_each = trials![on_both_backends: paths_on_grids_are_shortest, paths_on_meshes_are_shortest,
        the_scheduler_answers_between_edits];
    let others = trials![test: a_grids_mesh_follows_its_layer, obstacles_off_the_lattice_leave_no_cracks,
        a_fresh_mesh_is_searched_until_labels_repay, options_apply,
        an_end_that_is_moved_can_be_asked_for_again, arcs_that_outgrow_the_budget_are_refused];
    let lacks_data = std::env::var_os("PATHWAVE_DATA").is_none();
    let published = on_both_backends("published_lengths_are_met", published_lengths_are_met)
        .map(|trial| if lacks_data { trial.with_ignored_flag(true) } else { trial });
    on_each.into_iter().flatten().chain(others).chain(published).collect()
}

/// The answers that all algorithms agree on.
#[track_caller]
fn agreed(engine: &mut Engine, id: MeshId, requests: &[MeshRequest]) -> MeshPaths {
    let [first, others @ ..] = ALGORITHMS.map(|algorithm| {
        let mut paths = MeshPaths::new();
        engine.solve_mesh_into(id, requests, algorithm, &mut paths).map(|_| paths).unwrap()
    });
    others
        .iter()
        .for_each(|paths| paths.iter().zip(first.iter()).for_each(|(a, b)| assert_eq!(a, b)));
    first
}

fn plan_of(path: MeshPath<'_>) -> Vec<[f64; 2]> {
    path.points().map(MeshPoint::plan).collect()
}

fn assert_shortest(
    engine: &mut Engine,
    id: MeshId,
    ground: &Ground,
    is_grid: bool,
    dice: &mut Dice,
) {
    let (reference, mesh) = (Visibility::new(ground), engine.mesh(id).unwrap().clone());
    let gap = |point| mesh.nearest_point(in_units(point)).map(|it| it.distance(in_units(point)));
    // On a mesh, a point where obstacles touch may belong to any side if none is south-east.
    let place = |point| match &reference.places(point)[..] {
        // One that rounding may have put behind a wall counts as on it.
        [] => gap(point).is_none_or(|it| it > 1e-5).then_some(None),
        [lone] => Some(Some(lone.clone())),
        many => Some(many.iter().find(|it| reference.opens_south_east(it)).cloned())
            .filter(|it| it.is_some() || is_grid),
    };
    let end = |dice: &mut Dice| {
        std::iter::repeat_with(|| ground.any_point(dice))
            .find_map(|it| Some((it, place(it)?)))
            .unwrap()
    };
    type End = (Xz, Option<Place>);
    let asked: [(End, Vec<End>); 12] =
        std::array::from_fn(|ix| (end(dice), (0..[1, 1, 3][ix % 3]).map(|_| end(dice)).collect()));
    let request = |(start, goals): &(End, Vec<End>)| {
        MeshRequest::to_any(
            in_units(start.0),
            Vec::from_iter(goals.iter().map(|it| in_units(it.0))),
        )
    };
    let paths = agreed(engine, id, &asked.each_ref().map(request));
    for ((start, goals), path) in asked.iter().zip(paths.iter()) {
        let context = format!("from {:?} to {goals:?}: {path:?} on {ground:?}", start.0);
        let (Some(place), [_, ..]) =
            (&start.1, &Vec::from_iter(goals.iter().filter_map(|it| it.1.as_ref()))[..])
        else {
            let expected =
                if start.1.is_none() { Status::StartBlocked } else { Status::GoalBlocked };
            let [low, high] = mesh.bounds();
            let is_outside = |(point, _): &End| {
                let at = in_units(*point).plan();
                (0..2).any(|axis| !(low[axis]..=high[axis]).contains(&at[axis]))
            };
            let is_out = is_outside(start) || goals.iter().any(is_outside);
            assert_eq!(
                path.status(),
                if is_out { Status::OutOfBounds } else { expected },
                "{context}"
            );
            continue;
        };
        if path.status() == Status::OutOfBounds && !is_grid && goals.iter().any(|it| it.1.is_none())
        {
            continue;
        }
        let lengths = goals.iter().filter_map(|it| Some(reference.length(place, it.1.as_ref()?)));
        let shortest = lengths.fold(f64::INFINITY, f64::min);
        assert_eq!(
            path.status(),
            if shortest.is_finite() { Status::Found } else { Status::NoPath },
            "{context}"
        );
        let Some(length) = path.length() else { continue };
        assert!((length - shortest).abs() < 1e-5, "{shortest} {context}");
        let points = Vec::from_iter(path.points().map(in_parts));
        assert_eq!(
            [points[0], points[points.len() - 1]],
            [start.0, goals[path.goal_index().unwrap()].0]
        );
        assert!(reference.is_path(place, points.iter().copied()), "{context}");
        for turn in path.points().collect::<Vec<_>>().windows(3) {
            assert!(
                turn[0].distance(turn[1]) + turn[1].distance(turn[2]) > turn[0].distance(turn[2]),
                "{context}"
            );
        }
        assert!(!mesh.is_cut(path) && !mesh.polygons_crossed(path).is_empty(), "{context}");
        let goal = &goals[path.goal_index().unwrap()];
        if reference.places(goal.0).len() == 1 {
            let is_clear = reference.is_clear(place, goal.1.as_ref().unwrap());
            assert_eq!(
                mesh.ray_cast(in_units(start.0), in_units(goal.0)).is_none(),
                is_clear,
                "{context}"
            );
        }
    }
    engine.remove_mesh(id).unwrap();
}

fn n_cases(backend: Backend) -> u32 {
    if backend == Backend::Cpu { 300 } else { 20 }
}

fn any_angle(engine: &mut Engine, map: Map, profile: Profile) -> Result<(MapId, MeshId), Error> {
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, profile)?;
    Ok((map, engine.any_angle(layer)?))
}

fn paths_on_grids_are_shortest(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(n_cases(backend), |seed| {
        let dice = &mut Dice::new(seed);
        let map =
            generate::noise(dice.roll(1..=9), dice.roll(1..=9), dice.pick(&[5, 20, 40]), 1, seed);
        let (map_id, id) = any_angle(&mut engine, map.clone(), Profile::default()).unwrap();
        assert_shortest(&mut engine, id, &Ground::of(&map), true, dice);
        engine.remove_map(map_id).unwrap();
    });
}

fn paths_on_meshes_are_shortest(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(n_cases(backend), |seed| {
        let dice = &mut Dice::new(seed);
        let ground = Ground::random(dice);
        let mut mesh = ground
            .mesh_of(ground.triangles.iter().map(|&[a, b, c]| dice.pick(&[[a, b, c], [a, c, b]])));
        // The holes may as well be obstacles, of which some come and go.
        if dice.chance(50) {
            mesh = ground.mesh_of(ground.triangles.iter().chain(&ground.holes).copied());
            let add = |(id, it): (u64, &[u32; 3])| {
                MeshEdit::Add(
                    ObstacleId(id),
                    Obstacle::new(it.map(|ix| in_units(ground.vertices[ix as usize]).plan())),
                )
            };
            mesh.edit(&Vec::from_iter(
                (0..).zip(ground.triangles[..1].iter().chain(&ground.holes)).map(add),
            ))
            .unwrap();
            mesh.edit(&[MeshEdit::Remove(ObstacleId(0))]).unwrap();
        }
        let id = engine.add_mesh(mesh);
        assert_shortest(&mut engine, id, &ground, false, dice);
    });
}

fn published_lengths_are_met(backend: Backend) {
    let data = std::env::var_os("PATHWAVE_DATA").expect("it names the folder of the data");
    let file = std::path::Path::new(&data).join("mesh/scene_mp_2p_01.mesh");
    let queries = pathwave_io::read_mesh_queries(file.with_extension("mesh.scen"), None).unwrap();
    let queries = Vec::from_iter(queries.map(Result::unwrap));
    let mut engine = engine(backend);
    let id = engine.add_mesh(pathwave_io::read_mesh(file).unwrap());
    let paths = agreed(
        &mut engine,
        id,
        &Vec::from_iter(queries.iter().map(|it| MeshRequest::new(it.start, it.goal))),
    );
    for (path, query) in paths.iter().zip(queries) {
        assert!(
            (path.length().unwrap() - query.published_length.unwrap()).abs() < 1e-5,
            "{query:?}"
        );
    }
}

fn square(low: f64, high: f64) -> [[f64; 2]; 4] {
    [[low, low], [high, low], [high, high], [low, high]]
}

fn the_scheduler_answers_between_edits(backend: Backend) {
    let mut engine = engine(backend);
    let id = engine.add_mesh(NavMesh::from_outline(&square(0.0, 10.0), &[], 0.0).unwrap());
    let roads = engine.add_graph(Graph::new(2, [(0, 1, Cost(4))]).unwrap());
    let scheduler = Scheduler::new(engine).unwrap();
    let requests = Vec::from_iter(
        (0..1500).map(|ix| MeshRequest::new([0.0, 5.0], [7.0 + f64::from(ix) / 500.0, 5.0])),
    );
    let ask = || scheduler.submit(Submission::on_mesh(id, requests.clone()).pinned(true)).unwrap();
    let before = ask();
    scheduler
        .edit_mesh(id, [MeshEdit::Add(ObstacleId(7), Obstacle::new(square(4.0, 6.0)))])
        .unwrap();
    let (after, routes) =
        (ask(), scheduler.submit(Submission::on_graph(roads, [GraphRequest::new(0, 1)])).unwrap());
    let [before, after, routes] = [before, after, routes].map(|ticket| ticket.wait().unwrap());
    assert!(before.version() < after.version() && after.version_of(1499) == Some(after.version()));
    assert!(before.mesh_paths().iter().map(|it| it.points().len()).eq([2; 1500]));
    assert_eq!(routes.routes().get(0).unwrap().cost(), Some(Cost(4)));
    let mut engine = scheduler.into_engine();
    assert_eq!(&engine.solve_mesh(id, &requests).unwrap(), after.mesh_paths());
    assert!(engine.mesh(id).unwrap().is_cut(before.mesh_paths().get(0).unwrap()));
}

fn a_grids_mesh_follows_its_layer() {
    let mut engine = engine(Backend::Cpu);
    let tank = Profile::default().with_unit_size(3).unwrap();
    let (map, id) =
        any_angle(&mut engine, Map::from_fn(9, 9, |_| Terrain(7)).unwrap(), tank).unwrap();
    let across =
        [MeshRequest::new([1.0, 1.0], [8.0, 1.0]), MeshRequest::new([0.5, 1.0], [8.0, 1.0])];
    let paths = agreed(&mut engine, id, &across);
    assert_eq!(Vec::from_iter(paths.iter().map(MeshPath::length)), [Some(7.0), None]);
    engine.edit_map(map, &[Edit::fill((4, 0), (4, 3), Terrain::WALL)]).unwrap();
    assert_eq!(
        plan_of(agreed(&mut engine, id, &across).get(0).unwrap()),
        [[1.0, 1.0], [3.0, 5.0], [6.0, 5.0], [8.0, 1.0]]
    );
    assert_eq!(engine.edit_mesh(id, &[]), Err(Error::MeshOfLayer));

    engine.edit_map(map, &[Edit::set_terrain((7, 7), Terrain(9))]).unwrap();
    let refusal = engine.solve_mesh(id, &across).unwrap_err().to_string();
    assert!(refusal.contains("unequal weights") && refusal.contains("Smoothing"), "{refusal}");
    engine.remove_map(map).unwrap();
    assert_eq!(engine.solve_mesh(id, &across), Err(Error::UnknownMesh(id)));
}

/// Cutting them out of many triangles must give what cutting them out of one outline does.
fn obstacles_off_the_lattice_leave_no_cracks() {
    let mut engine = engine(Backend::Cpu);
    for_seeds(150, |seed| {
        let dice = &mut Dice::new(seed);
        let ground = Ground::of(&Map::from_fn(10, 10, |_| Terrain::OPEN).unwrap());
        let mut point =
            |reach: f64| [(); 2].map(|()| f64::from(dice.roll(0..=999_983)) / 999_983.0 * reach);
        let obstacles = [(); 8].map(|()| {
            let [x, z] = point(11.0);
            Obstacle::new([(); 4].map(|()| point(3.0)).map(|[dx, dz]| [x + dx - 2.0, z + dz - 2.0]))
        });
        let requests = [(); 20].map(|()| MeshRequest::new(point(10.0), point(10.0)));
        let mut mesh = ground.mesh_of(ground.triangles.clone());
        mesh.edit(&Vec::from_iter(
            (0..).zip(&obstacles).map(|(id, it)| MeshEdit::Add(ObstacleId(id), it.clone())),
        ))
        .unwrap();
        let [cut, whole] =
            [mesh, NavMesh::from_outline(&square(0.0, 10.0), &obstacles, 0.0).unwrap()].map(
                |mesh| {
                    let id = engine.add_mesh(mesh);
                    (agreed(&mut engine, id, &requests), engine.remove_mesh(id)).0
                },
            );
        for (cut, whole) in cut.iter().zip(whole.iter()) {
            assert_eq!((cut.status(), cut.points().len()), (whole.status(), whole.points().len()));
            assert!((cut.length().unwrap_or(0.0) - whole.length().unwrap_or(0.0)).abs() < 1e-4);
        }
    });
}

fn a_fresh_mesh_is_searched_until_labels_repay() {
    let (mut engine, mut paths) = (engine(Backend::Cpu), MeshPaths::new());
    let (map, id) =
        any_angle(&mut engine, generate::noise(120, 120, 10, 1, 3), Profile::default()).unwrap();
    let few = [MeshRequest::new([1.0, 1.0], [100.0, 90.0]).with_snap(9.0).with_partial(true)];
    let mut algorithm = |engine: &mut Engine| {
        engine.solve_mesh_into(id, &few, Algorithm::Auto, &mut paths).unwrap().shares[0].algorithm
    };
    assert_eq!(algorithm(&mut engine), Algorithm::AStar);
    engine.prepare_mesh(id, Algorithm::Auto).unwrap();
    assert_eq!(algorithm(&mut engine), Algorithm::Labels);
    engine.edit_map(map, &[Edit::fill((50, 50), (53, 53), Terrain::WALL)]).unwrap();
    assert_eq!(algorithm(&mut engine), Algorithm::AStar);
}

/// The point where the two walls meet belongs to neither side.
fn an_end_that_is_moved_can_be_asked_for_again() {
    let mut engine = engine(Backend::Cpu);
    let weights = [[1.5; 4], [1.5, 0.0, 1.5, 1.5], [1.5, 1.5, 0.0, 1.5], [1.5; 4]].concat();
    let (_, id) =
        any_angle(&mut engine, Map::from_weights(4, 4, &weights).unwrap(), Profile::default())
            .unwrap();
    let moved = [
        MeshRequest::new([2.0, 2.0], [3.5, 0.5]).with_snap(0.1),
        MeshRequest::new([0.5, 3.5], [2.0, 2.0]).with_partial(true),
    ];
    for path in agreed(&mut engine, id, &moved).iter() {
        let points = plan_of(path);
        let again =
            agreed(&mut engine, id, &[MeshRequest::new(points[0], points[points.len() - 1])]);
        assert_eq!(plan_of(again.get(0).unwrap()), points);
        assert!(!engine.mesh(id).unwrap().is_cut(path));
    }
}

/// Each tooth of one comb sees all those of the other.
fn arcs_that_outgrow_the_budget_are_refused() {
    let mut engine = Engine::builder().backend(Backend::Cpu).host_memory(32 << 20).build().unwrap();
    let combs =
        Map::from_fn(4000, 30, |it| Terrain((it.x % 2 == 0 || ![3, 26].contains(&it.y)).into()));
    let (_, id) = any_angle(&mut engine, combs.unwrap(), Profile::default()).unwrap();
    let refusal = engine.prepare_mesh(id, Algorithm::Labels);
    assert!(matches!(refusal, Err(Error::HostBudgetTooSmall { .. })), "{refusal:?}");
    engine.prepare_mesh(id, Algorithm::Auto).unwrap();
}

fn options_apply() {
    let mut engine = engine(Backend::Cpu);
    let wall = Obstacle::new([[6.0, -1.0], [7.0, -1.0], [7.0, 11.0], [6.0, 11.0]]);
    let id = engine.add_mesh(
        NavMesh::from_outline(&square(0.0, 10.0), &[wall, Obstacle::new(square(2.0, 4.0))], 0.0)
            .unwrap(),
    );
    let (round, beyond) =
        (MeshRequest::new([3.0, 1.0], [2.0, 8.0]), MeshRequest::new([5.0, 1.0], [9.0, 5.0]));
    let length = 2_f64.sqrt() + 6.0;
    let cases = [
        (
            round.clone().with_length_limit(length),
            Status::Found,
            vec![[3.0, 1.0], [2.0, 2.0], [2.0, 8.0]],
        ),
        (round.clone().with_length_limit(length - 1e-9), Status::OverLimit, vec![]),
        (beyond.clone(), Status::NoPath, vec![]),
        (beyond.with_partial(true), Status::Partial, vec![[5.0, 1.0], [6.0, 5.0]]),
        (MeshRequest::new([1.0, 1.0], [-1e30, 0.0]), Status::OutOfBounds, vec![]),
        (
            MeshRequest::new([1.0, 1.0], [-5.0, 2.0]).with_partial(true),
            Status::Partial,
            vec![[1.0, 1.0], [0.0, 2.0]],
        ),
        (MeshRequest::new([f64::NAN, 1.0], [1.0, 1.0]).with_snap(9.0), Status::OutOfBounds, vec![]),
        (MeshRequest::new([2.5, 3.0], [1.0, 3.0]).with_snap(0.4), Status::StartBlocked, vec![]),
        (
            MeshRequest::new([2.5, 3.0], [1.0, 3.0]).with_snap(0.5),
            Status::Found,
            vec![[2.0, 3.0], [1.0, 3.0]],
        ),
        (MeshRequest::new([1.0, 1.0], [1.0, 1.0]), Status::Found, vec![[1.0, 1.0]]),
        (MeshRequest::to_any([1.0, 1.0], []), Status::NoPath, vec![]),
    ];
    let paths = agreed(&mut engine, id, &cases.each_ref().map(|it| it.0.clone()));
    for ((request, status, points), path) in cases.into_iter().zip(paths.iter()) {
        assert_eq!((path.status(), plan_of(path)), (status, points), "{request:?}");
    }

    let (requests, mut paths) = ([round], MeshPaths::new());
    engine.solve_mesh_into(id, &requests, Options::default().first_turns(1), &mut paths).unwrap();
    let path = paths.get(0).unwrap();
    assert_eq!((path.length(), path.points().len(), path.is_whole()), (Some(length), 2, false));
    assert!(matches!(
        engine.solve_mesh_into(id, &requests, Algorithm::Hpa, &mut paths),
        Err(Error::NotAnyAngle(_))
    ));
    let points = [[3.0, 1.0], [2.0, 8.0], [9.0, 5.0]].map(MeshPoint::from);
    assert_eq!(
        engine.length_matrix(id, &points[..1], &points, Algorithm::Auto),
        Ok(vec![0.0, length, f64::INFINITY])
    );
}
