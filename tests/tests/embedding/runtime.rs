//! What all algorithms share: the `async` forms, the report's shares, and the caches of indexes.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Waker};

use pathwave::{
    Agent, Algorithm, Backend, Crowd, DiffusionRun, Edit, Engine, Error, FieldSpec, Options, Paths,
    Reason, Report, Request, Terrain,
};
use pathwave_core::{Event, GpuError, Interceptor, Tuning};
use pathwave_tests::generate;
use pathwave_tests::harness::{Trial, gpu_test, on_both_backends, test};
use pathwave_tests::scene::Scene;
use pathwave_tests::solver::{algorithms, assert_same, engine, gpu, tuned};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        the_async_forms_give_the_same_answers_on_any_thread,
        a_batch_can_be_dropped_at_any_point,
        the_shares_say_who_answered_and_why,
    ];
    let anywhere = trials![test: the_host_budget_holds_or_names_one_that_does];
    let on_gpu = trials![gpu_test:
        fields_and_scratch_memory_leave_the_indexes_in_the_cache,
        the_cpu_finishes_after_a_fault_at_any_point,
    ];
    on_both.into_iter().flatten().chain(anywhere).chain(on_gpu).collect()
}

fn town(n_requests: usize) -> Scene {
    Scene::plain(generate::noise(96, 96, 8, 1, 1), n_requests)
}

/// Only a future that is `Send` can go to another thread.
fn spawned<T: Send>(future: impl Future<Output = T> + Send) -> T {
    std::thread::scope(|scope| scope.spawn(|| pollster::block_on(future)).join().unwrap())
}

fn the_async_forms_give_the_same_answers_on_any_thread(backend: Backend) {
    let (scene, mut cpu) = (town(12), engine(Backend::Cpu));
    let mut engine = spawned(Engine::builder().backend(backend).build_async()).unwrap();
    let (layer, mut paths) = (scene.add_to(&mut engine), Paths::new());
    for options in algorithms().map(Options::from).chain([Options::default().smooth(true)]) {
        spawned(engine.solve_into_async(layer, &scene.requests, options, &mut paths)).unwrap();
        assert_same(&paths, &scene.solve(&mut cpu, options));
    }

    let [start, goal] = [0, 1].map(|ix| scene.requests[ix].start());
    let run = DiffusionRun::steps(20).with_goal(goal, 9);
    let found = spawned(async {
        let field = engine.field_async(layer, &FieldSpec::new(goal)).await?;
        let (mut crowd, mut diffusion) =
            (Crowd::new(vec![Agent::at(start, 90_000)]), engine.diffusion_async(layer).await?);
        engine.move_crowd_async(&mut crowd, &field).await?;
        engine.diffuse_async(&mut diffusion, &run).await?;
        let scents = engine.export_diffusion_async(&diffusion).await?;
        Ok::<_, Error>((
            engine.read_field_async(&field).await?,
            engine.read_crowd_async(&crowd).await?,
            scents,
        ))
    });
    let layer = scene.add_to(&mut cpu);
    let (field, mut diffusion) =
        (cpu.field(layer, &FieldSpec::new(goal)).unwrap(), cpu.diffusion(layer).unwrap());
    let mut crowd = Crowd::new(vec![Agent::at(start, 90_000)]);
    cpu.move_crowd(&mut crowd, &field).unwrap();
    cpu.diffuse(&mut diffusion, &run).unwrap();
    let (grid, agents, scents) = found.unwrap();
    assert_eq!((Ok(grid), Ok(agents)), (cpu.read_field(&field), cpu.read_crowd(&crowd)));
    assert_eq!(Ok(scents), cpu.export_diffusion(&diffusion));
}

/// An edit comes before each try, so that indexes are caught in the middle of their updates too.
fn a_batch_can_be_dropped_at_any_point(backend: Backend) {
    let (mut scene, mut engine, mut n_dropped) = (town(24), engine(backend), 0);
    let map = engine.add_map(scene.map.clone());
    let (layer, mut paths) = (engine.add_layer(map, scene.profile.clone()).unwrap(), Paths::new());
    for (ix, algorithm) in (0..).zip(algorithms().filter(|&it| it != Algorithm::Diffusion)) {
        for n_polls in 1..5 {
            engine
                .edit_map(map, &[Edit::set_terrain((9 * ix, 20 * n_polls), Terrain::WALL)])
                .unwrap();
            let is_done = {
                let mut solving =
                    pin!(engine.solve_into_async(layer, &scene.requests, algorithm, &mut paths));
                (0..n_polls).any(|_| {
                    std::thread::sleep(std::time::Duration::from_micros(300));
                    solving.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready()
                })
            };
            assert_eq!(paths.is_empty(), !is_done);
            n_dropped += usize::from(!is_done);
        }
        scene.map = engine.map(map).unwrap().clone();
        engine.solve_into(layer, &scene.requests, algorithm, &mut paths).unwrap();
        assert_same(
            &paths,
            &scene.solve(&mut pathwave_tests::solver::engine(Backend::Cpu), algorithm),
        );
    }
    assert!(n_dropped > 0);
}

fn shares(report: &Report) -> Vec<(usize, Algorithm, Reason)> {
    report.shares.iter().map(|it| (it.n_requests, it.algorithm, it.algorithm_reason)).collect()
}

fn the_shares_say_who_answered_and_why(backend: Backend) {
    let mut scene = Scene::plain(generate::noise(96, 96, 0, 1, 1), 0);
    let [far, near, off_the_map] =
        [(90, 90), (2, 1), (-1, 0)].map(|goal| Request::new((0, 0), goal));
    scene.requests = vec![far.clone(), near, far, off_the_map];
    let (_, report) = scene.try_solve(&mut engine(backend), Algorithm::Hpa).unwrap();
    assert_eq!(
        shares(&report),
        [(2, Algorithm::Hpa, Reason::Requested), (1, Algorithm::AStar, Reason::Fallback)]
    );
    assert!(
        report
            .shares
            .iter()
            .all(|it| (it.backend, it.backend_reason) == (backend, Reason::Requested))
    );
}

fn the_host_budget_holds_or_names_one_that_does() {
    let scene = town(10);
    let solve_within = |bytes, algorithm| {
        scene.try_solve(
            &mut Engine::builder().backend(Backend::Cpu).host_memory(bytes).build()?,
            algorithm,
        )
    };
    for algorithm in algorithms() {
        let outcome = match solve_within(0, algorithm) {
            Err(Error::HostBudgetTooSmall { needed, .. }) => solve_within(needed, algorithm),
            outcome => outcome,
        };
        assert_same(&outcome.unwrap().0, &scene.solve(&mut engine(Backend::Cpu), algorithm));
    }
    assert!(matches!(
        solve_within(1000, Algorithm::Jps),
        Err(Error::HostBudgetTooSmall { budget: 1000, .. })
    ));
    let (_, report) = solve_within(1000, Algorithm::Landmarks).unwrap();
    assert!(report.shares.iter().all(|share| share.algorithm == Algorithm::AStar));
}

/// Building jumps takes launches of its own, so their number tells whether the table was kept.
fn fields_and_scratch_memory_leave_the_indexes_in_the_cache() {
    let (scene, mut engine) = (town(60), tuned(1 << 20, Tuning::default()));
    let layer = scene.add_to(&mut engine);
    let mut launches = |algorithm, n_requests| {
        engine
            .solve_into(layer, &scene.requests[..n_requests], algorithm, &mut Paths::new())
            .unwrap()
            .launches
    };
    let [cold, warm] = [(); 2].map(|()| launches(Algorithm::Jps, 1));
    assert!(warm < cold);
    for hungry in [Algorithm::Field, Algorithm::AStar, Algorithm::Field] {
        launches(hungry, 60);
        assert_eq!(launches(Algorithm::Jps, 1), warm, "after {hungry:?}");
    }
}

/// Fails one of the things that are asked of the device, once this has counted down to it.
#[derive(Debug)]
struct Countdown(Arc<AtomicUsize>);

impl Interceptor for Countdown {
    fn before(&mut self, _: Event) -> Result<(), GpuError> {
        if self.0.fetch_sub(1, Relaxed) == 0 {
            Err(GpuError::Device("a fault".into()))
        } else {
            Ok(())
        }
    }
}

fn the_cpu_finishes_after_a_fault_at_any_point() {
    let scene = Scene::plain(generate::noise(70, 70, 8, 1, 1), 3);
    let mut engine = Engine::builder().backend(Backend::PreferGpu).build().unwrap();
    for algorithm in algorithms() {
        let expected = scene.solve(&mut pathwave_tests::solver::engine(Backend::Cpu), algorithm);
        for n_events in (0..).step_by(2) {
            let left = Arc::new(AtomicUsize::new(n_events));
            gpu(&mut engine).interceptor = Some(Box::new(Countdown(left.clone())));
            let (paths, report) = scene.try_solve(&mut engine, algorithm).unwrap();
            assert_same(&paths, &expected);
            let has_failed = left.load(Relaxed) > n_events;
            assert_eq!(report.gpu_fault.is_some(), has_failed, "{algorithm:?} at {n_events}");
            if !has_failed {
                break;
            }
        }
    }
}
