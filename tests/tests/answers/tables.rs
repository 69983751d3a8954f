//! Jumps and landmarks save work, follow edits, and never change an answer.

use std::num::NonZeroUsize;

use pathwave::{
    Algorithm, Backend, Cell, DiagonalRule, Edit, Engine, Error, JumpRefusal, Map, Paths, Profile,
    Reason, Request, Side, Status, StepCosts, Terrain, Weight, internals,
};
use pathwave_core::{Lanes, Tuning};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, gpu_test, on_both_backends, test};
use pathwave_tests::scene::{Scene, even_edit, random_edit};
use pathwave_tests::solver::{assert_same, engine, for_seeds, tuned};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        jumps_match_the_reference,
        jumps_settle_ties_as_a_star_does,
        jumps_cross_the_longest_sides,
        jumps_follow_edits,
        landmarks_follow_edits,
        labels_follow_edits,
        tables_save_expansions,
    ];
    let on_gpu = trials![gpu_test:
        every_pause_and_every_outgrown_slot_gives_the_same_paths,
        a_small_budget_holds_or_names_one_that_does,
    ];
    let anywhere = trials![test: jumps_are_refused_with_the_reason, auto_builds_an_index_only_where_the_work_repays_it, auto_tries_an_algorithm_on_part_of_a_few_long_searches, auto_shares_a_field_within_a_pass];
    on_both.into_iter().flatten().chain(on_gpu).chain(anywhere).collect()
}

fn jumps_match_the_reference(backend: Backend) {
    let mut engine = engine(backend);
    for (n_scenes, max_side) in [(200, 24), (20, 100)] {
        for_seeds(n_scenes, |seed| {
            let scene = Scene::even(seed, max_side);
            scene.assert_right(&[scene.solve(&mut engine, Algorithm::Jps)]);
        });
    }
}

/// Sparse walls leave the most paths of equal cost, and a diagonal of 3/2 adds more.
fn jumps_settle_ties_as_a_star_does(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(if backend == Backend::Cpu { 60 } else { 12 }, |seed| {
        let mut dice = Dice::new(seed);
        let mut scene =
            Scene::plain(generate::noise(150, 110, dice.pick(&[0, 1, 4, 15, 30]), 1, seed), 100);
        let (straight, diagonal) = dice.pick(&[(169, 239), (2, 3)]);
        scene.profile = scene.profile.with_step_costs(StepCosts::new(straight, diagonal).unwrap());
        assert_same(&scene.solve(&mut engine, Algorithm::Jps), &scene.solve_on_cpu());
    });
}

/// These are far longer than one jump can be.
fn jumps_cross_the_longest_sides(backend: Backend) {
    for (width, height) in [(Map::MAX_SIDE, 3), (3, Map::MAX_SIDE), (1100, 1060)] {
        let mut scene = Scene::plain(Map::from_fn(width, height, |_| Terrain::OPEN).unwrap(), 6);
        let corner = Cell::new(width as i32 - 1, height as i32 - 1);
        scene.requests.extend([Request::new((0, 0), corner), Request::new(corner, (0, 0))]);
        assert_same(&scene.solve(&mut engine(backend), Algorithm::Jps), &scene.solve_on_cpu());
    }
}

fn check_edits(
    backend: Backend,
    algorithm: Algorithm,
    scene_for: fn(u64, u32) -> Scene,
    edit: fn(&mut Dice, &Map) -> Edit,
) {
    let (mut live, mut paths) = (engine(backend), Paths::new());
    for_seeds(if backend == Backend::Cpu { 60 } else { 16 }, |seed| {
        let (mut scene, mut dice) = (scene_for(seed, 70), Dice::new(seed));
        let map = live.add_map(scene.map.clone());
        let layer = live.add_layer(map, scene.profile.clone()).unwrap();
        live.prepare(layer, algorithm).unwrap();
        for _ in 0..4 {
            let edits: Vec<_> =
                (0..dice.roll(1..=8)).map(|_| edit(&mut dice, &scene.map)).collect();
            // The GPU catches up with several versions at once.
            edits.chunks(3).for_each(|edits| _ = live.edit_map(map, edits).unwrap());
            scene.map = live.map(map).unwrap().clone();
            live.solve_into(layer, &scene.requests, algorithm, &mut paths).unwrap();
            assert_same(&paths, &scene.solve_on_cpu());
        }
        live.remove_map(map).unwrap();
    });
}

fn jumps_follow_edits(backend: Backend) {
    check_edits(backend, Algorithm::Jps, Scene::even, even_edit);
}

fn labels_follow_edits(backend: Backend) {
    check_edits(backend, Algorithm::Labels, Scene::even, even_edit);
}

fn landmarks_follow_edits(backend: Backend) {
    check_edits(backend, Algorithm::Landmarks, Scene::any, random_edit);
}

fn tables_save_expansions(backend: Backend) {
    let mut engine = engine(backend);
    for (map, algorithm) in [
        (generate::hills(160, 160, 2), Algorithm::Landmarks),
        (generate::noise(160, 160, 1, 1, 2), Algorithm::Jps),
    ] {
        let scene = Scene::plain(map, 30);
        let layer = scene.add_to(&mut engine);
        let [plain, tabled] = [Algorithm::AStar, algorithm].map(|algorithm| {
            engine
                .solve_into(layer, &scene.requests, algorithm, &mut Paths::new())
                .unwrap()
                .expansions
        });
        assert!(0 < tabled && 3 * tabled < 2 * plain, "{algorithm:?}: {tabled} against {plain}");
    }
}

fn jumps_are_refused_with_the_reason() {
    let mut engine = engine(Backend::Cpu);
    let map = engine.add_map(Map::new(3, 1, &[1, 2, 1]).unwrap());
    let even = Profile::default().with_weight(Terrain(2), Weight::new(1));
    let status_with = |engine: &mut Engine, profile| {
        let (layer, mut paths) = (engine.add_layer(map, profile).unwrap(), Paths::new());
        engine.solve_into(layer, &[Request::new((0, 0), (2, 0))], Algorithm::Jps, &mut paths)?;
        Ok::<_, Error>(paths.get(0).unwrap().status())
    };
    let with_costs = |diagonal| even.clone().with_step_costs(StepCosts::new(5, diagonal).unwrap());
    for (profile, refusal) in [
        (Profile::default(), JumpRefusal::UnequalWeights(1, 2)),
        (with_costs(5), JumpRefusal::StepCosts),
        (with_costs(10), JumpRefusal::StepCosts),
        (even.clone().with_diagonal_rule(DiagonalRule::OneFree), JumpRefusal::DiagonalRule),
    ] {
        assert_eq!(status_with(&mut engine, profile), Err(refusal.into()));
    }
    engine.edit_map(map, &[Edit::close_move((2, 0), Side::West)]).unwrap();
    assert_eq!(status_with(&mut engine, even.clone()), Err(JumpRefusal::ClosedMoves.into()));
    engine.edit_map(map, &[Edit::open_move((2, 0), Side::West)]).unwrap();
    assert_eq!(status_with(&mut engine, even), Ok(Status::Found));
}

fn every_pause_and_every_outgrown_slot_gives_the_same_paths() {
    let scene = Scene::plain(generate::noise(120, 100, 15, 1, 4), 24);
    let (expected, usual) = (scene.solve_on_cpu(), Tuning::default());
    for tuning in [
        Tuning { near_capacity: Some(1), ..usual },
        Tuning { steps_per_slice: Some(7), output_words: Some(1), n_slots: Some(3), ..usual },
        Tuning { lanes: Some(Lanes::X64), delta_steps: Some(0), ..usual },
        Tuning { lanes: Some(Lanes::X128), delta_steps: Some(255), ..usual },
    ] {
        let (paths, report) =
            scene.try_solve(&mut tuned(64 << 20, tuning), Algorithm::Jps).unwrap();
        assert!(report.shares.iter().all(|share| share.algorithm == Algorithm::Jps));
        assert_same(&paths, &expected);
    }
}

fn a_small_budget_holds_or_names_one_that_does() {
    let scene = Scene::plain(generate::noise(130, 100, 10, 1, 6), 30);
    [Algorithm::Jps, Algorithm::Landmarks, Algorithm::Hpa, Algorithm::Auto].into_iter().for_each(
        |algorithm| {
            let expected = scene.solve(&mut engine(Backend::Cpu), algorithm);
            let solve_within = |budget| {
                let mut engine =
                    Engine::builder().backend(Backend::Gpu).gpu_memory(budget).build().unwrap();
                let (layer, mut paths) = (scene.add_to(&mut engine), Paths::new());
                let report = engine.solve_into(layer, &scene.requests, algorithm, &mut paths)?;
                assert!(report.peak_gpu_bytes <= budget);
                assert_same(&paths, &expected);
                Ok(())
            };
            let Err(Error::BudgetTooSmall { needed, .. }) = solve_within(1000) else {
                panic!("1000 bytes cannot be enough")
            };
            for budget in [needed, 2 * needed, 4 * needed] {
                assert_eq!(solve_within(budget), Ok(()), "{algorithm:?} in {budget}");
            }
        },
    );
}

fn auto_builds_an_index_only_where_the_work_repays_it() {
    let walls =
        Map::from_fn(300, 300, |cell| Terrain((cell.x % 60 != 30 || cell.y % 100 < 9).into()))
            .unwrap();
    // Among walls, a thousand requests are about where labels catch up with jump points.
    for (map, best) in [
        (generate::hills(300, 300, 1), &[Algorithm::Landmarks][..]),
        (walls, &[Algorithm::Jps, Algorithm::Labels]),
    ] {
        let used = |scene: &Scene| {
            let (paths, report) =
                scene.try_solve(&mut engine(Backend::Cpu), Algorithm::Auto).unwrap();
            assert_same(&paths, &scene.solve_on_cpu());
            Vec::from_iter(report.shares.iter().map(|share| share.algorithm))
        };
        let mut scene = Scene::plain(map, 1000);
        let for_many = used(&scene);
        assert!(for_many.iter().any(|it| best.contains(it)), "{for_many:?}");
        let start = scene.requests[0].start();
        scene.requests = vec![Request::new(start, (start.x + 3, start.y + 3)).with_partial(true)];
        assert_eq!(used(&scene), [Algorithm::AStar]);
    }
}

fn auto_tries_an_algorithm_on_part_of_a_few_long_searches() {
    let scene = Scene::plain(generate::noise(400, 400, 20, 10, 1), 200);
    let mut engine =
        Engine::builder().backend(Backend::Cpu).threads(NonZeroUsize::MIN).build().unwrap();
    let layer = scene.add_to(&mut engine);
    engine.prepare(layer, Algorithm::Auto).unwrap();
    let reports = [(); 3].map(|()| {
        engine.solve_into(layer, &scene.requests, Algorithm::Auto, &mut Paths::new()).unwrap()
    });
    assert!(reports[0].shares.iter().any(|it| it.algorithm_reason == Reason::Trial), "{reports:?}");
    let mut shares = reports.iter().flat_map(|it| &it.shares);
    assert!(
        shares.all(|it| it.algorithm == Algorithm::Landmarks || it.n_requests <= 50),
        "{reports:?}"
    );
}

fn auto_shares_a_field_within_a_pass() {
    let mut scene = Scene::plain(generate::hills(200, 200, 1), 600);
    let goal = scene.requests[0].goals()[0];
    scene.requests[..590]
        .iter_mut()
        .for_each(|request| *request = Request::new(request.start(), goal));
    let mut engine = engine(Backend::Cpu);
    let mut n_by_fields = |period| {
        internals::isolate_repeats(&mut engine, period);
        let (paths, report) = scene.try_solve(&mut engine, Algorithm::Auto).unwrap();
        assert_same(&paths, &scene.solve_on_cpu());
        report
            .shares
            .iter()
            .filter(|it| it.algorithm == Algorithm::Field)
            .map(|it| it.n_requests)
            .sum::<usize>()
    };
    assert_eq!([None, Some(NonZeroUsize::MIN)].map(&mut n_by_fields), [590, 0]);
}
