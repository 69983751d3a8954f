//! The engine around the backends: ids, reports, progress and the choice of backend.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use pathwave::{
    Algorithm, Backend, Cell, DeviceKind, Engine, Error, Options, Paths, Request, StepCosts,
};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, gpu_test, test};
use pathwave_tests::reference::Reference;
use pathwave_tests::scene::Scene;
use pathwave_tests::solver::{assert_same, engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let anywhere = trials![test:
        the_thread_count_does_not_matter,
        the_nearest_fit_is_the_reference_s,
        removed_and_foreign_ids_are_errors,
        a_small_batch_stays_on_the_cpu,
        the_cpu_reports_progress,
        large_step_costs_keep_the_heuristic,
    ];
    let on_gpu = trials![gpu_test:
        the_gpu_reports_progress,
        layers_take_turns_in_a_small_budget,
        too_small_a_budget_is_an_error_and_leaves_no_answers,
    ];
    anywhere.into_iter().chain(on_gpu).collect()
}

fn the_thread_count_does_not_matter() {
    let scene = Scene::plain(generate::hills(96, 96, 1), 700);
    for n_threads in [1, 3, 16].map(|n| NonZeroUsize::new(n).unwrap()) {
        let mut engine =
            Engine::builder().backend(Backend::Cpu).threads(n_threads).build().unwrap();
        assert_same(&scene.solve(&mut engine, Algorithm::Auto), &scene.solve_on_cpu());
    }
}

fn the_nearest_fit_is_the_reference_s() {
    let mut engine = engine(Backend::Cpu);
    for_seeds(60, |seed| {
        let (scene, mut dice) = (Scene::any(seed, 100), Dice::new(seed));
        let (layer, reference) =
            (scene.add_to(&mut engine), Reference::new(&scene.map, &scene.profile));
        let nearby = (0..20)
            .map(|_| Cell::new(dice.roll(0..=200) as i32 - 50, dice.roll(0..=200) as i32 - 50));
        for cell in nearby.chain([Cell::new(i32::MIN, i32::MAX)]) {
            assert_eq!(engine.nearest_fit(layer, cell), Ok(reference.nearest_fit(cell)), "{cell}");
            assert_eq!(engine.fits(layer, cell), Ok(reference.fits(cell)), "{cell}");
        }
    });
}

fn removed_and_foreign_ids_are_errors() {
    let scene = Scene::plain(generate::noise(8, 8, 0, 1, 1), 1);
    let (mut engine, mut other) = (engine(Backend::Cpu), engine(Backend::Cpu));
    let map = engine.add_map(scene.map.clone());
    let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
    scene.add_to(&mut other);
    assert_eq!(other.solve(layer, &scene.requests), Err(Error::UnknownLayer(layer)));

    assert_eq!(engine.remove_map(map), Ok(scene.map));
    assert_eq!(engine.solve(layer, &scene.requests), Err(Error::UnknownLayer(layer)));
    assert_eq!(engine.add_layer(map, scene.profile), Err(Error::UnknownMap(map)));
}

fn a_small_batch_stays_on_the_cpu() {
    let (scene, mut engine) = (Scene::plain(generate::hills(64, 64, 2), 4), engine(Backend::Auto));
    let layer = scene.add_to(&mut engine);
    engine.prepare(layer, Algorithm::Auto).unwrap();
    let report =
        engine.solve_into(layer, &scene.requests, Algorithm::Auto, &mut Paths::new()).unwrap();
    assert_eq!((report.device.kind, report.launches), (DeviceKind::Cpu, 0));
    assert!(report.expansions > 0);
}

fn large_step_costs_keep_the_heuristic() {
    let (mut scene, mut engine) =
        (Scene::plain(generate::noise(512, 512, 0, 1, 2), 0), engine(Backend::Cpu));
    scene.profile = scene.profile.with_step_costs(StepCosts::new(1_000_000, 1_414_214).unwrap());
    let (layer, requests) = (scene.add_to(&mut engine), [Request::new((0, 0), (500, 0))]);
    let report = engine.solve_into(layer, &requests, Algorithm::AStar, &mut Paths::new()).unwrap();
    assert!(report.expansions < 2000, "{report:?}");
}

fn the_cpu_reports_progress() {
    progress_rises_to_the_size_of_the_batch(Backend::Cpu);
}

fn the_gpu_reports_progress() {
    progress_rises_to_the_size_of_the_batch(Backend::Gpu);
}

fn progress_rises_to_the_size_of_the_batch(backend: Backend) {
    let (scene, mut engine) = (Scene::plain(generate::hills(64, 64, 3), 200), engine(backend));
    let (layer, seen) = (scene.add_to(&mut engine), Mutex::new(Vec::new()));
    let record = |n_answered| seen.lock().unwrap().push(n_answered);
    let options = Options::default().on_progress(&record);
    let report = engine.solve_into(layer, &scene.requests, options, &mut Paths::new()).unwrap();
    assert_eq!(report.device.kind == DeviceKind::Cpu, backend == Backend::Cpu);
    let seen = seen.into_inner().unwrap();
    assert!(seen.len() > 1 && seen.is_sorted() && seen.last() == Some(&200), "{seen:?}");
    assert!(engine.solve(layer, &[]).unwrap().is_empty());
}

/// Each layer takes 128 KiB, so the eight do not fit beside a search.
fn layers_take_turns_in_a_small_budget() {
    const BUDGET: u64 = 800 << 10;
    let mut engine = Engine::builder().backend(Backend::Gpu).gpu_memory(BUDGET).build().unwrap();
    let scenes: Vec<_> =
        (0..8).map(|seed| Scene::plain(generate::noise(256, 256, 10, 1, seed), 3)).collect();
    let layers: Vec<_> = scenes.iter().map(|scene| scene.add_to(&mut engine)).collect();
    let mut paths = Paths::new();
    for (scene, &layer) in scenes.iter().zip(&layers).cycle().take(12) {
        let report =
            engine.solve_into(layer, &scene.requests, Algorithm::AStar, &mut paths).unwrap();
        assert!(report.peak_gpu_bytes <= BUDGET);
        assert_same(&paths, &scene.solve_on_cpu());
    }
}

fn too_small_a_budget_is_an_error_and_leaves_no_answers() {
    let scene = Scene::plain(generate::noise(64, 64, 0, 1, 4), 1);
    let mut engine = Engine::builder().backend(Backend::Gpu).gpu_memory(10_000).build().unwrap();
    let (layer, mut paths) = (scene.add_to(&mut engine), scene.solve_on_cpu());
    let error =
        engine.solve_into(layer, &[Request::new((0, 0), (9, 9))], Algorithm::AStar, &mut paths);
    assert!(matches!(error, Err(Error::BudgetTooSmall { needed: 10_001.., budget: 10_000, .. })));
    assert!(paths.is_empty());
}
