//! Nothing about how the GPU's work is scheduled changes an answer. Each overflow is forced, on a
//! device with `wgpu::Limits::default()`.

use pathwave::Algorithm::{self, AStar, Dijkstra};
use pathwave::{Cell, Engine, Error, GpuFault, Map, Profile, Report, Request, Terrain};
use pathwave_core::{Event, GpuError, Interceptor, Lanes, SearchCounts, Tuning};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, gpu_test};
use pathwave_tests::reference::cells;
use pathwave_tests::scene::Scene;
use pathwave_tests::solver::{assert_same, for_seeds, gpu, tuned};
use pathwave_tests::trials;

const MIB: u64 = 1 << 20;

pub fn trials() -> Vec<Trial> {
    Vec::from_iter(trials![gpu_test:
        every_workgroup_width_agrees,
        every_budget_agrees_and_holds,
        the_order_of_a_batch_does_not_matter,
        a_search_can_pause_after_any_step,
        the_near_list_overflows_into_the_far_list,
        the_far_list_spills_into_pages,
        an_empty_pool_restarts_the_youngest_searches,
        a_full_output_makes_paths_wait,
        goal_sets_wrap_round_their_ring,
        nearest_cells_outgrow_the_ring,
        a_dense_goal_set_needs_no_more_than_is_named,
        a_million_requests_run_in_64_mib,
        scratch_follows_the_search_and_not_the_map,
        too_small_a_budget_names_one_that_works,
        a_layer_beyond_the_binding_limit_is_refused,
        launches_shrink_after_a_failed_allocation,
    ])
}

/// Solves `scene`, and holds the answers to the CPU's.
#[track_caller]
fn checked(scene: &Scene, engine: &mut Engine, algorithm: Algorithm) -> (Report, SearchCounts) {
    let (paths, report) = scene.try_solve(engine, algorithm).unwrap();
    assert_same(&paths, &scene.solve_on_cpu());
    (report, gpu(engine).counts)
}

fn within(budget_bytes: u64) -> Engine {
    tuned(budget_bytes, Tuning::default())
}

fn every_workgroup_width_agrees() {
    for lanes in Lanes::ALL {
        let mut engine = tuned(64 * MIB, Tuning { lanes: Some(lanes), ..Tuning::default() });
        checked(&Scene::plain(generate::noise(150, 130, 20, 1, 1), 6), &mut engine, Dijkstra);
        checked(&Scene::plain(generate::noise(150, 130, 5, 99, 1), 6), &mut engine, AStar);
    }
}

fn every_budget_agrees_and_holds() {
    let scene = Scene::plain(generate::hills(160, 120, 2), 48);
    for budget in [320 << 10, 500 << 10, MIB, 16 * MIB, 1 << 40, u64::MAX] {
        let (report, _) = checked(&scene, &mut within(budget), AStar);
        assert!(report.launches > 0 && report.expansions > 0);
        assert!((1..=budget).contains(&report.peak_gpu_bytes), "{report:?}");
    }
}

fn the_order_of_a_batch_does_not_matter() {
    let mut engine = within(MIB);
    for_seeds(12, |seed| {
        let mut scene = Scene::any(seed, 80);
        let expected = scene.solve_on_cpu();
        let (mut order, mut dice): (Vec<_>, _) = ((0..expected.len()).collect(), Dice::new(seed));
        order.sort_by_cached_key(|_| dice.roll(0..=u32::MAX));
        scene.requests = order.iter().map(|&ix| scene.requests[ix].clone()).collect();
        let (paths, _) = scene.try_solve(&mut engine, AStar).unwrap();
        assert!(paths.iter().eq(order.iter().map(|&ix| expected.get(ix).unwrap())));
    });
}

fn a_search_can_pause_after_any_step() {
    let tuning =
        Tuning { steps_per_slice: Some(1), slices_per_launch: Some(32), ..Tuning::default() };
    let mut engine = tuned(MIB, tuning);
    for_seeds(6, |seed| _ = checked(&Scene::any(seed, 40), &mut engine, AStar));
    // This one pauses between spills, too.
    checked(&Scene::plain(generate::noise(60, 60, 0, 200, 1), 3), &mut engine, Dijkstra);
}

/// With so wide a bucket, a front soon outgrows the least near list.
fn the_near_list_overflows_into_the_far_list() {
    let tuning = |near_capacity| Tuning {
        lanes: Some(Lanes::X32),
        near_capacity: Some(near_capacity),
        delta_steps: Some(u8::MAX),
        ..Tuning::default()
    };
    for max_weight in [1, 3] {
        let scene = Scene::plain(generate::noise(120, 120, 5, max_weight, 4), 6);
        let (_, cramped) = checked(&scene, &mut tuned(16 * MIB, tuning(0)), Dijkstra);
        let (_, roomy) = checked(&scene, &mut tuned(16 * MIB, tuning(1024)), Dijkstra);
        assert_ne!(cramped.steps, roomy.steps, "only an overflow tells the two apart");
    }
}

/// Thousands of goals wait in the far list at once, and workgroup memory holds 64.
fn the_far_list_spills_into_pages() {
    let (map, mut dice) = (generate::noise(128, 128, 10, 9, 5), Dice::new(5));
    let mut request = || {
        let goals: Vec<_> =
            (0..5000).map(|_| dice.open_cell(&map)).filter(|cell| cell.x > 60).collect();
        Request::to_any((0, dice.roll(0..=127) as i32), goals).with_escape(true)
    };
    let requests = (0..4).map(|_| request()).collect();
    let scene = Scene { map, profile: Profile::default(), requests };
    let tuning = Tuning { lanes: Some(Lanes::X32), delta_steps: Some(1), ..Tuning::default() };
    checked(&scene, &mut tuned(16 * MIB, tuning), AStar);
}

fn an_empty_pool_restarts_the_youngest_searches() {
    let reckless = Tuning {
        lanes: Some(Lanes::X32),
        reserve_share: Some(0.01),
        runs_every_slot: true,
        ..Tuning::default()
    };
    let scene = Scene::plain(generate::noise(256, 256, 10, 1, 6), 24);
    let (_, counts) = checked(&scene, &mut tuned(MIB, reckless), Dijkstra);
    assert!(counts.restarts > 0, "{counts:?}");
}

fn a_full_output_makes_paths_wait() {
    let tuning = Tuning {
        lanes: Some(Lanes::X32),
        near_capacity: Some(0),
        output_words: Some(0),
        ..Tuning::default()
    };
    let scene = Scene::plain(generate::snake(6, 400), 40);
    assert!(scene.solve_on_cpu().iter().any(|path| path.turning_points().len() > 3 * 64));
    let (_, counts) = checked(&scene, &mut tuned(16 * MIB, tuning), AStar);
    assert!(counts.full_outputs > 0, "{counts:?}");
}

fn goal_sets_wrap_round_their_ring() {
    let (map, mut dice) = (generate::noise(90, 90, 10, 1, 7), Dice::new(7));
    let mut request = |n_goals| {
        let goals: Vec<_> = (0..n_goals).map(|_| dice.open_cell(&map)).collect();
        Request::to_any(dice.open_cell(&map), goals)
    };
    let requests = (1..60).chain([900, 2, 4000, 1, 3000, 3000]).map(&mut request).collect();
    let scene = Scene { map, profile: Profile::default(), requests };
    checked(&scene, &mut within(MIB), AStar);
}

/// One goal in a round lake has twelve nearest cells, and the ring was sized for four.
fn nearest_cells_outgrow_the_ring() {
    let is_lake = |Cell { x, y }| (x - 10).pow(2) + (y - 10).pow(2) < 25;
    let map =
        Map::from_fn(21, 21, |cell| if is_lake(cell) { Terrain::WALL } else { Terrain::OPEN })
            .unwrap();
    let requests = vec![Request::new((0, 3), (10, 10)).with_partial(true)];
    checked(&Scene { map, profile: Profile::default(), requests }, &mut within(MIB), AStar);
}

/// Every goal waits in the far list, and each is given three times.
fn a_dense_goal_set_needs_no_more_than_is_named() {
    let map = generate::noise(96, 96, 0, 1, 8);
    let goals: Vec<_> = cells(&map).filter(|cell| cell.y > 3).flat_map(|cell| [cell; 3]).collect();
    let scene =
        Scene { map, profile: Profile::default(), requests: vec![Request::to_any((0, 0), goals)] };
    let error = scene.try_solve(&mut within(100 << 10), AStar).unwrap_err();
    let Error::BudgetTooSmall { needed, .. } = error else { panic!("{error}") };
    for budget in [needed, 256 * MIB] {
        checked(&scene, &mut within(budget), AStar);
    }
}

fn a_million_requests_run_in_64_mib() {
    // Most need no search, so that this is quick on a software adapter. Those that do still
    // outnumber the searches that the GPU holds at once.
    let (map, mut dice) = (generate::noise(64, 64, 0, 1, 8), Dice::new(8));
    let mut request = |ix| {
        let start = dice.cell(&map);
        Request::new(
            start,
            if ix % 24 == 0 { Cell::new(start.x ^ 1, start.y) } else { Cell::new(-1, 0) },
        )
    };
    let requests = (0..1_000_000).map(&mut request).collect();
    let scene = Scene { map, profile: Profile::default(), requests };
    let (report, _) = checked(&scene, &mut within(64 * MIB), AStar);
    assert!(report.peak_gpu_bytes <= 64 * MIB);
}

/// The layer takes 8 MiB, and a cost for each cell would take 16 more.
fn scratch_follows_the_search_and_not_the_map() {
    let map = Map::from_fn(2048, 2048, |_| Terrain::OPEN).unwrap();
    let requests = (0..20)
        .map(|ix| Request::new((100 * ix, 90 * ix), (100 * ix + 40, 90 * ix + 25)))
        .collect();
    let scene = Scene { map, profile: Profile::default(), requests };
    checked(&scene, &mut within(9 * MIB), AStar);
}

/// The budgets fail at the layer, at the search's buffers, and in mid-search.
fn too_small_a_budget_names_one_that_works() {
    let map = generate::noise(256, 256, 0, 9, 9);
    let scene = Scene {
        map,
        profile: Profile::default(),
        requests: vec![Request::new((0, 0), (255, 255))],
    };
    for budget in [0, 140 << 10, 300 << 10] {
        let mut engine = within(budget);
        let error = scene.try_solve(&mut engine, Dijkstra).unwrap_err();
        let Error::BudgetTooSmall { needed, budget: named, .. } = error else { panic!("{error}") };
        assert!(named == budget && needed < MIB, "{error}");
        checked(&scene, &mut within(needed), Dijkstra);
    }
    // A failure leaves nothing behind that spoils the next batch.
    let mut engine = within(300 << 10);
    scene.try_solve(&mut engine, Dijkstra).unwrap_err();
    checked(&Scene::plain(generate::hills(64, 64, 9), 8), &mut engine, AStar);
}

/// Ragged tiles take this map just past the 128 MiB that every device can bind.
fn a_layer_beyond_the_binding_limit_is_refused() {
    let map = Map::from_fn(8193, 8190, |_| Terrain::WALL).unwrap();
    let mut scene =
        Scene { map, profile: Profile::default(), requests: vec![Request::new((0, 0), (1, 0))] };
    [(0, 0), (1, 0)]
        .into_iter()
        .for_each(|cell| scene.map.set_terrain(cell, Terrain::OPEN).unwrap());
    let error = scene.try_solve(&mut within(1 << 30), AStar).unwrap_err();
    let (needed, allowed) = (257 * 256 * 2048, 128 * MIB);
    assert_eq!(error, GpuError::BeyondDeviceLimit { what: "the layer", needed, allowed }.into());
}

/// A device with this many bytes.
#[derive(Debug)]
struct SmallDevice(u64);

impl Interceptor for SmallDevice {
    fn before(&mut self, event: Event) -> Result<(), GpuError> {
        if matches!(event, Event::Allocate(total) if total > self.0) {
            Err(GpuError::OutOfMemory)
        } else {
            Ok(())
        }
    }
}

fn launches_shrink_after_a_failed_allocation() {
    let scene = Scene::plain(generate::hills(256, 256, 1), 100);
    let (mut engine, mut n_failures) = (within(64 * MIB), 0);
    gpu(&mut engine).interceptor = Some(Box::new(SmallDevice(2 * MIB)));
    let (paths, report) = loop {
        match scene.try_solve(&mut engine, AStar) {
            Err(Error::Gpu { fault: GpuFault::OutOfMemory, .. }) if n_failures < 12 => {
                n_failures += 1
            }
            outcome => break outcome.unwrap(),
        }
    };
    assert!(n_failures > 0 && report.peak_gpu_bytes <= 2 * MIB, "{n_failures}, {report:?}");
    assert_same(&paths, &scene.solve_on_cpu());
}
