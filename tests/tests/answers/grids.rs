//! Every backend and algorithm gives the one right answer.

use std::collections::BTreeSet;

use pathwave::{
    Algorithm, Backend, Cell, Cost, Map, Profile, Request, Side, Status, StepCosts, Terrain,
};
use pathwave_io::{read_map, read_queries};
use pathwave_tests::generate;
use pathwave_tests::harness::{Trial, on_both_backends, test};
use pathwave_tests::scene::Scene;
use pathwave_tests::solver::{assert_same, engine, for_seeds, gpu};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        random_scenes_match_the_reference,
        larger_scenes_match_the_reference,
        landmarks_find_paths_that_begin_by_leading_away,
        the_snake_is_walked_whole,
        costs_overflow_at_exactly_32_bits,
        a_cost_limit_is_inclusive,
        the_longest_sides_work,
        an_empty_goal_set_has_a_status,
        one_way_streets_are_followed,
    ];
    let data = std::env::var_os("PATHWAVE_DATA");
    let public = test("public_scenarios_have_their_published_lengths", published_lengths);
    on_both.into_iter().flatten().chain([public.with_ignored_flag(data.is_none())]).collect()
}

fn check_random_scenes(backend: Backend, n_scenes: u32, max_side: u32) -> BTreeSet<Status> {
    let (mut engine, mut statuses) = (engine(backend), BTreeSet::new());
    for_seeds(n_scenes, |seed| {
        let answers = Scene::any(seed, max_side).assert_all_right(&mut engine);
        statuses.extend(answers.iter().map(|path| path.status()));
    });
    statuses
}

fn random_scenes_match_the_reference(backend: Backend) {
    let statuses =
        check_random_scenes(backend, if backend == Backend::Cpu { 250 } else { 120 }, 24);
    assert_eq!(statuses.len(), 8, "the scenes should reach every status: {statuses:?}");
}

/// These span several pages and region tiles.
fn larger_scenes_match_the_reference(backend: Backend) {
    check_random_scenes(backend, if backend == Backend::Cpu { 24 } else { 10 }, 110);
}

/// Behind the start, the averaged heuristic of a search from both ends is negative.
fn landmarks_find_paths_that_begin_by_leading_away(backend: Backend) {
    let mut engine = engine(backend);
    if backend == Backend::Gpu {
        // A wide bucket would hide a search that stops too soon.
        gpu(&mut engine).tuning.delta_steps = Some(1);
    }
    let wide = Scene::plain(Scene::wide(5_567_461_949_445_894_825, 24).map, 300);
    for scene in [wide, Scene::plain(generate::noise(24, 24, 25, 255, 1), 300)] {
        assert_same(&scene.solve(&mut engine, Algorithm::Landmarks), &scene.solve_on_cpu());
    }
}

/// Far more steps than one dispatch takes, and more turns than one record holds.
fn the_snake_is_walked_whole(backend: Backend) {
    let requests = vec![Request::new((0, 0), (0, 1022))];
    let scene = Scene { map: generate::snake(1024, 1023), profile: Profile::default(), requests };
    let paths = scene.solve(&mut engine(backend), Algorithm::AStar);
    let path = paths.get(0).unwrap();
    assert_eq!((path.status(), path.cost()), (Status::Found, Some(Cost(524_798 * 169))));
    assert_eq!((path.cells().count(), path.turning_points().len()), (524_799, 1024));
    assert!(path.cells().all(|cell| scene.map.terrain(cell) == Some(Terrain::OPEN)));
}

fn outcomes(backend: Backend, scene: &Scene) -> Vec<(Status, Option<u32>)> {
    let answers = scene.assert_all_right(&mut engine(backend));
    answers.iter().map(|path| (path.status(), path.cost().map(|cost| cost.0))).collect()
}

fn costs_overflow_at_exactly_32_bits(backend: Backend) {
    let with_step = |map: Map, step: u32, goals: &[i32]| {
        let profile = Profile::default().with_step_costs(StepCosts::new(step, step).unwrap());
        let requests = goals.iter().map(|&x| Request::new((0, 0), (x, 0))).collect();
        outcomes(backend, &Scene { map, profile, requests })
    };
    let (overflow, unreachable) = ((Status::CostOverflow, None), (Status::NoPath, None));
    let corridor = Map::new(6, 1, &[1, 1, 1, 1, 0, 1]).unwrap();
    let highest = (Status::Found, Some(u32::MAX - 1));
    assert_eq!(
        with_step(corridor.clone(), u32::MAX / 2, &[2, 3, 5]),
        [highest, overflow, unreachable]
    );
    // Three such steps cost 2^32 - 1.
    assert_eq!(with_step(corridor, u32::MAX / 3, &[3]), [overflow]);
    // Here one step times its weight would wrap to a small number.
    let swamp = Map::new(3, 1, &[1, 1, 128]).unwrap();
    assert_eq!(
        with_step(swamp, (1 << 25) + 1, &[1, 2]),
        [(Status::Found, Some((1 << 25) + 1)), overflow]
    );
}

fn a_cost_limit_is_inclusive(backend: Backend) {
    let limited = |x, limit| Request::new((0, 0), (x, 0)).with_cost_limit(Cost(limit));
    let requests = vec![limited(2, 338), limited(2, 337), limited(0, 0), limited(4, 0)];
    let map = Map::new(5, 1, &[1, 1, 1, 0, 1]).unwrap();
    assert_eq!(
        outcomes(backend, &Scene { map, profile: Profile::default(), requests }),
        [
            (Status::Found, Some(338)),
            (Status::OverLimit, None),
            (Status::Found, Some(0)),
            (Status::NoPath, None)
        ]
    );
}

/// The kernels keep other data in the bits just above a coordinate.
fn the_longest_sides_work(backend: Backend) {
    for (width, height) in [(Map::MAX_SIDE, 3), (3, Map::MAX_SIDE)] {
        let corner = Cell::new(width as i32 - 1, height as i32 - 1);
        let [start, goal] =
            if width > height { [Cell::new(0, 0), corner] } else { [corner, Cell::new(0, 0)] };
        let (map, requests) =
            (generate::noise(width, height, 0, 2, 3), vec![Request::new(start, goal)]);
        let mut scene = Scene { map, profile: Profile::default(), requests };
        scene.assert_right(&[scene.solve(&mut engine(backend), Algorithm::AStar)]);

        // Landmarks along the whole side would take lavapipe a minute, so the others get its far end.
        let first = Cell::new((corner.x - 300).max(0), (corner.y - 300).max(0));
        let is_far = |cell: Cell| cell.x >= first.x && cell.y >= first.y;
        let ground =
            |cell| scene.map.terrain(cell).filter(|_| is_far(cell)).unwrap_or(Terrain::WALL);
        scene.map = Map::from_fn(width, height, ground).unwrap();
        scene.requests = vec![Request::new(first, corner), Request::new(corner, first)];
        assert!(outcomes(backend, &scene).iter().all(|&(status, _)| status == Status::Found));
    }
}

fn an_empty_goal_set_has_a_status(backend: Backend) {
    let aimless = Request::to_any((0, 0), []);
    let requests = vec![aimless.clone(), aimless.with_partial(true)];
    let scene = Scene { map: Map::new(1, 1, &[1]).unwrap(), profile: Profile::default(), requests };
    assert_eq!(outcomes(backend, &scene), [(Status::GoalBlocked, None), (Status::NoPath, None)]);
}

/// With every move west and north closed, each cell is a region of its own.
fn one_way_streets_are_followed(backend: Backend) {
    let mut scene = Scene::plain(generate::noise(70, 40, 10, 1, 5), 30);
    for cell in pathwave_tests::reference::cells(&scene.map) {
        scene.map.close_move(cell, Side::West).unwrap();
        scene.map.close_move(cell, Side::North).unwrap();
    }
    scene.requests = scene.requests.into_iter().map(|request| request.with_partial(true)).collect();
    let statuses: BTreeSet<_> =
        outcomes(backend, &scene).into_iter().map(|(status, _)| status).collect();
    assert_eq!(statuses, [Status::Found, Status::Partial].into());
}

fn published_lengths() {
    let data = std::env::var_os("PATHWAVE_DATA").expect("PATHWAVE_DATA names a folder");
    let entries =
        |folder| std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let maps: Vec<_> = (entries(data.into()).flat_map(entries))
        .filter(|path: &std::path::PathBuf| {
            path.extension().is_some_and(|extension| extension == "map")
        })
        .collect();
    assert!(!maps.is_empty(), "PATHWAVE_DATA should hold folders of Moving AI maps");
    for path in maps {
        let file = read_map(&path).unwrap();
        let all: Vec<_> = read_queries(path.with_extension("map.scen"), &file.map)
            .unwrap()
            .map(Result::unwrap)
            .collect();
        let queries: Vec<_> = all.iter().step_by(all.len().div_ceil(20)).collect();
        let requests = queries.iter().map(|query| Request::new(query.start, query.goal)).collect();
        let paths = Scene { map: file.map, profile: file.profile, requests }.solve_on_cpu();
        for (answer, query) in paths.iter().zip(queries) {
            let length = StepCosts::default().in_steps(answer.cost().unwrap());
            let published = query.published_length.unwrap();
            assert!((length - published).abs() < 0.0051 + 2e-5 * published, "{path:?}: {query:?}");
        }
    }
}
