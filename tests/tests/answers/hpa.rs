//! HPA* has A*'s statuses and legal paths, and one answer whatever the backend and what is stored.

use std::num::NonZeroUsize;

use pathwave::{
    Algorithm, Backend, Cell, ClusterSize, DiagonalRule, Engine, LayerId, Map, Options, Paths,
    Profile, Refinement, Request, Status, Terrain, internals,
};
use pathwave_core::Tuning;
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::golden::any_size;
use pathwave_tests::harness::{Trial, gpu_test, on_both_backends};
use pathwave_tests::reference::{Reference, squared_gap};
use pathwave_tests::scene::{Scene, close_random_move, random_edit};
use pathwave_tests::solver::{assert_same, engine, for_seeds, gpu, tuned};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        random_scenes_have_legal_paths_and_exact_statuses,
        edits_leave_what_a_fresh_build_gives,
        stored_routes_change_no_answer,
        paths_are_near_the_cheapest,
        routes_that_others_lose_are_found,
        a_road_is_used_wherever_it_crosses_a_line,
        a_path_can_be_refined_in_parts,
        the_snake_is_walked_whole,
    ];
    let on_gpu = trials![gpu_test:
        every_kernel_and_every_pause_gives_the_same_paths,
        landmarks_and_small_slots_save_work_and_change_no_path,
    ];
    on_both.into_iter().flatten().chain(on_gpu).collect()
}

fn hpa(size: u32) -> Options<'static> {
    Options::from(Algorithm::Hpa).cluster_size(ClusterSize::new(size).unwrap())
}

fn solve(engine: &mut Engine, layer: LayerId, requests: &[Request], options: Options<'_>) -> Paths {
    let mut paths = Paths::new();
    engine.solve_into(layer, requests, options, &mut paths).unwrap();
    paths
}

/// Walks each path under the reference's rules, and returns how far each is above the cheapest.
fn excesses(scene: &Scene, paths: &Paths) -> Vec<f64> {
    let (reference, exact) = (Reference::new(&scene.map, &scene.profile), scene.solve_on_cpu());
    let mut excesses = Vec::new();
    for ((path, exact), request) in paths.iter().zip(exact.iter()).zip(&scene.requests) {
        assert_eq!(path.status(), exact.status(), "{request:?}");
        let Some((cost, least)) = path.cost().zip(exact.cost()) else { continue };
        let cells: Vec<_> = path.cells().collect();
        let step = |pair: &[Cell]| (pair[1].x - pair[0].x, pair[1].y - pair[0].y);
        let walked: Option<u64> =
            cells.windows(2).map(|pair| reference.step_cost(pair[0], step(pair))).sum();
        assert_eq!(walked, Some(cost.0.into()), "{request:?}");
        assert!(
            path.is_whole()
                && least <= cost
                && request.cost_limit().is_none_or(|limit| cost <= limit)
        );

        let gap = |end: Cell| {
            request.goals().iter().map(|&goal| squared_gap(&scene.map, goal, end)).min()
        };
        assert_eq!(cells[0], request.start());
        assert_eq!(gap(cells[cells.len() - 1]), gap(exact.turning_points().next_back().unwrap()));
        let n_turns = cells.windows(3).filter(|three| step(three) != step(&three[1..])).count();
        assert_eq!(path.turning_points().len(), n_turns + cells.len().min(2), "{request:?}");
        excesses.push(f64::from(cost.0 - least.0) / f64::from(least.0.max(1)));
    }
    excesses
}

fn random_scenes_have_legal_paths_and_exact_statuses(backend: Backend) {
    let (mut tested, mut cpu, mut n_inexact) = (engine(backend), engine(Backend::Cpu), 0);
    for_seeds(if backend == Backend::Cpu { 400 } else { 80 }, |seed| {
        let (scene, options) = (Scene::any(seed, 70), hpa(any_size(seed)));
        let paths = scene.solve(&mut tested, options);
        n_inexact += excesses(&scene, &paths).into_iter().filter(|&excess| excess > 0.0).count();
        assert_same(&paths, &scene.solve(&mut cpu, options));
    });
    assert!(n_inexact > 50, "only {n_inexact} paths show that they went through entrances");
}

fn edits_leave_what_a_fresh_build_gives(backend: Backend) {
    let (mut live, mut fresh) = (engine(backend), engine(Backend::Cpu));
    for_seeds(if backend == Backend::Cpu { 60 } else { 16 }, |seed| {
        let (mut scene, size, mut dice) = (Scene::any(seed, 60), any_size(seed), Dice::new(seed));
        let map = live.add_map(scene.map.clone());
        let layer = live.add_layer(map, scene.profile.clone()).unwrap();
        live.prepare(layer, hpa(size)).unwrap();
        for _ in 0..4 {
            if dice.chance(50) {
                assert!(live.store_routes(layer, ClusterSize::new(size).unwrap()).unwrap());
            }
            let edits: Vec<_> =
                (0..dice.roll(1..=8)).map(|_| random_edit(&mut dice, &scene.map)).collect();
            // The GPU catches up with several versions at once.
            edits.chunks(3).for_each(|edits| _ = live.edit_map(map, edits).unwrap());
            scene.map = live.map(map).unwrap().clone();
            let paths = solve(&mut live, layer, &scene.requests, hpa(size));
            assert_same(&paths, &scene.solve(&mut fresh, hpa(size)));
            excesses(&scene, &paths);
        }
        live.remove_map(map).unwrap();
    });
}

fn stored_routes_change_no_answer(backend: Backend) {
    let mut scene = Scene::plain(generate::noise(90, 70, 12, 1, 2), 300);
    let popular = scene.requests[0].goals()[0];
    for request in scene.requests.iter_mut().step_by(2) {
        *request = Request::new(request.start(), popular);
    }
    let mut engine = engine(backend);
    let (layer, mut paths) = (scene.add_to(&mut engine), Paths::new());
    // One at a time, the first requests are searched, and later ones find their goal stored.
    let alone = |engine: &mut Engine, ix: usize, paths: &mut Paths| {
        engine.solve_into(layer, &scene.requests[ix..=ix], hpa(12), paths).unwrap().expansions
    };
    let far = (0..300)
        .step_by(2)
        .find(|&ix| (scene.requests[ix].start().x - popular.x).abs() > 30)
        .unwrap();
    assert!(alone(&mut engine, far, &mut paths) > 0);
    internals::isolate_repeats(&mut engine, Some(NonZeroUsize::MAX));
    solve(&mut engine, layer, &scene.requests, hpa(12));
    internals::isolate_repeats(&mut engine, None);
    assert!(alone(&mut engine, far, &mut paths) > 0, "a benchmark's batch stores nothing");
    let some_stored = solve(&mut engine, layer, &scene.requests, hpa(12));
    assert_eq!(paths.get(0), some_stored.get(far));
    assert_eq!(alone(&mut engine, far, &mut paths), 0, "the most used goal needs no search");

    assert!(engine.store_routes(layer, ClusterSize::new(12).unwrap()).unwrap());
    assert_same(&solve(&mut engine, layer, &scene.requests, hpa(12)), &some_stored);
}

fn landmarks_and_small_slots_save_work_and_change_no_path() {
    let mut one_way = generate::noise(70, 60, 10, 9, 4);
    (0..200).for_each(|seed| _ = close_random_move(&mut Dice::new(seed), &mut one_way));
    let wide = Map::from_weights(70, 60, &generate::raster(70, 60, 1e3, 1)).unwrap();
    let maps = [generate::noise(70, 60, 20, 10, 4), generate::rooms(70, 60, 4), one_way, wide];
    // The smaller tables are outgrown, the least of them twice.
    for (map, near_capacity) in maps.into_iter().zip([Some(16), Some(64), Some(256), None]) {
        let scene = Scene::plain(map, 1500);
        let tuning = Tuning { near_capacity, most_table_bytes: Some(0), ..Tuning::default() };
        let (mut tested, mut paths) = (tuned(64 << 20, tuning), Paths::new());
        let (layer, options) =
            (scene.add_to(&mut tested), hpa(8).refinement(Refinement::FirstSteps(20)));
        let mut work = |requests: &[Request], paths: &mut Paths| {
            tested.solve_into(layer, requests, options, paths).unwrap().expansions
        };
        let before = work(&scene.requests[..50], &mut paths);
        work(&scene.requests, &mut paths);
        assert_same(&paths, &scene.solve(&mut engine(Backend::Cpu), options));
        let after = work(&scene.requests[..50], &mut paths);
        assert!(near_capacity.is_some() || 6 * after < 5 * before, "{after} against {before}");
    }
}

fn paths_are_near_the_cheapest(backend: Backend) {
    let maps = [
        generate::noise(200, 160, 20, 1, 3),
        generate::noise(200, 160, 20, 10, 3),
        generate::hills(200, 160, 3),
    ];
    for (map, most) in maps.into_iter().zip([0.02, 0.04, 0.04]) {
        let scene = Scene::plain(map, 60);
        let excesses = excesses(&scene, &scene.solve(&mut engine(backend), Algorithm::Hpa));
        let mean = excesses.iter().sum::<f64>() / excesses.len() as f64;
        assert!(0.0 < mean && mean < most, "the mean excess is {mean}");
    }
}

fn routes_that_others_lose_are_found(backend: Backend) {
    let mut engine = engine(backend);
    let mut cost_of = |map: Map, profile: Profile, request: Request| {
        let scene = Scene { map, profile, requests: vec![request] };
        let paths = scene.solve(&mut engine, hpa(5));
        assert_eq!(
            (excesses(&scene, &paths), paths.get(0).unwrap().status()),
            (vec![0.0], Status::Found)
        );
        paths.get(0).unwrap().cost().unwrap().0
    };
    let open_where = |width, height, is_open: &dyn Fn(Cell) -> bool| {
        Map::from_fn(width, height, |cell| Terrain(is_open(cell).into())).unwrap()
    };
    let squeezes = Profile::default().with_diagonal_rule(DiagonalRule::Always);
    // Clusters that touch only at a corner, through it and just past it, on a ragged map.
    for shift in [0, 1] {
        let diagonal = open_where(16, 15, &|cell| cell.x == cell.y + shift);
        assert_eq!(
            cost_of(diagonal, squeezes.clone(), Request::new((shift, 0), (14 + shift, 14))),
            14 * 239
        );
    }
    // A map smaller than one cluster, and one that is a single row.
    assert_eq!(
        cost_of(open_where(3, 2, &|_| true), Profile::default(), Request::new((0, 0), (2, 0))),
        2 * 169
    );
    assert_eq!(
        cost_of(open_where(30, 1, &|_| true), Profile::default(), Request::new((29, 0), (0, 0))),
        29 * 169
    );
    // Two ends in one cluster, whose route leaves it.
    let hairpin = open_where(20, 3, &|cell| cell.y != 1 || cell.x == 19);
    assert_eq!(cost_of(hairpin, Profile::default(), Request::new((1, 0), (1, 2))), 38 * 169);
    // A blocked start, on a line between clusters.
    let pillar = open_where(30, 1, &|cell| cell.x != 4);
    assert_eq!(
        cost_of(pillar, Profile::default(), Request::new((4, 0), (29, 0)).with_escape(true)),
        25 * 169
    );
    // A short query across a line, far from any entrance.
    assert_eq!(
        cost_of(open_where(20, 20, &|_| true), Profile::default(), Request::new((3, 2), (5, 2))),
        2 * 169
    );
}

fn a_road_is_used_wherever_it_crosses_a_line(backend: Backend) {
    let mut engine = engine(backend);
    for y in 28..=35 {
        let map = Map::from_fn(130, 70, |cell| Terrain(if cell.y == y { 1 } else { 9 })).unwrap();
        let scene = Scene {
            map,
            profile: Profile::default(),
            requests: vec![Request::new((0, y), (129, y))],
        };
        assert_eq!(excesses(&scene, &scene.solve(&mut engine, Algorithm::Hpa)), [0.0], "row {y}");
    }
}

fn a_path_can_be_refined_in_parts(backend: Backend) {
    let (scene, mut engine) =
        (Scene::plain(generate::noise(150, 40, 15, 4, 9), 24), engine(backend));
    let layer = scene.add_to(&mut engine);
    let mut refined = |requests: &[Request], refinement| {
        solve(&mut engine, layer, requests, hpa(10).refinement(refinement))
    };
    let [whole, first, costs] =
        [Refinement::Whole, Refinement::FirstSteps(20), Refinement::CostOnly]
            .map(|how| refined(&scene.requests, how));
    let (reference, mut n_cut) = (Reference::new(&scene.map, &scene.profile), 0);
    for (ix, request) in scene.requests.iter().enumerate() {
        let [whole, first, only_cost] =
            [&whole, &first, &costs].map(|paths| paths.get(ix).unwrap());
        assert_eq!([first.cost(), only_cost.cost()], [whole.cost(); 2]);
        assert!(
            only_cost == whole || only_cost.cells().eq([request.start()]) && !only_cost.is_whole()
        );
        if first.is_whole() {
            assert_eq!(first, whole);
            continue;
        }
        n_cut += 1;
        let cells: Vec<_> = first.cells().collect();
        assert!(cells.len() > 20 && whole.cells().take(cells.len()).eq(cells.iter().copied()));
        let paid: Option<u64> = cells
            .windows(2)
            .map(|w| reference.step_cost(w[0], (w[1].x - w[0].x, w[1].y - w[0].y)))
            .sum();
        let rest =
            refined(&[Request::to_any(cells[cells.len() - 1], request.goals())], Refinement::Whole);
        assert!(
            paid.unwrap() + u64::from(rest.get(0).unwrap().cost().unwrap().0)
                <= whole.cost().unwrap().0.into()
        );
    }
    assert!(n_cut >= 10, "only {n_cut} paths were cut");
}

/// Far more hops than one record holds.
fn the_snake_is_walked_whole(backend: Backend) {
    let scene = Scene {
        map: generate::snake(200, 99),
        profile: Profile::default(),
        requests: vec![Request::new((0, 0), (0, 98))],
    };
    assert_same(&scene.solve(&mut engine(backend), Algorithm::Hpa), &scene.solve_on_cpu());
}

fn every_kernel_and_every_pause_gives_the_same_paths() {
    let (scene, size) =
        (Scene::plain(generate::noise(60, 50, 15, 3, 4), 40), ClusterSize::new(14).unwrap());
    let expected = scene.solve(&mut engine(Backend::Cpu), hpa(size.get()));
    let mut engine = tuned(64 << 20, Tuning::default());
    let halting = Tuning {
        steps_per_slice: Some(1),
        output_words: Some(1),
        n_slots: Some(3),
        ..Tuning::default()
    };
    for pace in [Tuning::default(), halting] {
        for (most_field_bytes, most_table_bytes) in
            [(None, None), (None, Some(0)), (Some(0), None), (Some(0), Some(0))]
        {
            gpu(&mut engine).tuning = Tuning { most_field_bytes, most_table_bytes, ..pace };
            let layer = scene.add_to(&mut engine);
            assert_eq!(engine.store_routes(layer, size), Ok(most_table_bytes.is_none()));
            assert_same(&solve(&mut engine, layer, &scene.requests, hpa(size.get())), &expected);
        }
    }
}
