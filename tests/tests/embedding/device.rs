//! The engine on an application's device: its limits, its encoder, its buffers and its loss.

use pathwave::{
    Agent, Algorithm, Backend, Cell, Crowd, DeviceKind, Edit, Engine, Error, FieldSpec,
    GpuBatchSpec, GpuFault, Options, Path, Paths, Request, Scheduler, Status, Submission, Terrain,
    wgpu,
};
use pathwave_model::apply_edits;
use pathwave_tests::application::Application;
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::gpu_batch::{assert_layout, run, upload};
use pathwave_tests::harness::{Trial, gpu_test, test};
use pathwave_tests::reference::Reference;
use pathwave_tests::scene::{Scene, even_edit, random_edit};
use pathwave_tests::solver::{algorithms, assert_same, engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let anywhere = trials![test: broken_paths_are_those_that_cannot_be_walked, another_map_s_version_is_refused];
    let on_gpu = trials![gpu_test:
        a_device_below_the_limits_is_refused_by_name,
        small_buffers_are_respected,
        the_application_keeps_its_callbacks,
        the_cpu_finishes_after_a_loss_in_mid_batch,
        a_loss_is_an_error_where_the_gpu_was_demanded,
        no_ticket_is_lost_with_the_device,
        a_field_is_made_again_after_a_loss,
        batches_on_the_gpu_equal_the_cpu_s,
        a_batch_on_the_gpu_goes_on_from_frame_to_frame,
        a_goal_that_cannot_be_reached_takes_no_search,
        a_batch_can_be_counted_and_packed,
        a_bad_batch_on_the_gpu_is_an_error,
        recorded_moves_equal_the_cpu_s,
        a_recorded_move_refuses_another_engine_s_field,
        a_renderer_may_submit_from_another_thread,
        any_amount_of_work_can_be_asked_of_a_batch,
    ];
    anywhere.into_iter().chain(on_gpu).collect()
}

fn town(n_requests: usize) -> Scene {
    Scene::plain(generate::noise(96, 96, 8, 1, 1), n_requests)
}

fn broken_paths_are_those_that_cannot_be_walked() {
    let (mut engine, mut n_broken) = (engine(Backend::Cpu), 0);
    for_seeds(150, |seed| {
        let (mut scene, dice) = (Scene::any(seed, 90), &mut Dice::new(seed));
        scene.requests = generate::requests(
            &generate::noise(scene.map.width(), scene.map.height(), 0, 1, 1),
            30,
            seed,
        );
        let map = engine.add_map(scene.map.clone());
        let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
        let (paths, version) =
            (engine.solve(layer, &scene.requests).unwrap(), engine.map_version(map).unwrap());
        for _ in 0..4 {
            let edits = [random_edit(dice, &scene.map)];
            apply_edits(&mut scene.map, &edits).unwrap();
            engine.edit_map(map, &edits).unwrap();
        }
        let reference = Reference::new(&scene.map, &scene.profile);
        let is_broken = |path: Path<'_>| {
            let cells: Vec<_> = path.cells().collect();
            cells.last().is_some_and(|&end| !reference.fits(end))
                || cells.windows(2).any(|w| {
                    reference.step_cost(w[0], (w[1].x - w[0].x, w[1].y - w[0].y)).is_none()
                })
        };
        let expected: Vec<_> =
            (0..paths.len()).filter(|&ix| is_broken(paths.get(ix).unwrap())).collect();
        n_broken += expected.len();
        assert_eq!(engine.broken_paths(layer, version, paths.iter()), Ok(expected));
    });
    assert!(n_broken > 100);
}

fn a_device_below_the_limits_is_refused_by_name() {
    let application = Application::with_limits(wgpu::Limits::downlevel_defaults());
    let error = application.lend(Backend::Gpu).build().unwrap_err().to_string();
    assert!(error.contains("max_storage_buffers_per_shader_stage is 4"), "{error}");
    let (scene, mut engine) = (town(5), application.lend(Backend::PreferGpu).build().unwrap());
    assert_same(&scene.solve(&mut engine, Algorithm::Auto), &scene.solve_on_cpu());
    assert!(matches!(engine.gpu_fault(), Some(Error::Gpu { fault: GpuFault::Unsuitable, .. })));
}

fn small_buffers_are_respected() {
    let limits = wgpu::Limits {
        max_buffer_size: 2 << 20,
        max_storage_buffer_binding_size: 1 << 20,
        ..Default::default()
    };
    let (application, scene) = (Application::with_limits(limits), town(40));
    let mut lent = application.lend(Backend::Gpu).build().unwrap();
    for algorithm in algorithms() {
        assert_same(
            &scene.solve(&mut lent, algorithm),
            &scene.solve(&mut engine(Backend::Cpu), algorithm),
        );
    }
    assert_eq!(application.events(), [""; 0]);
}

fn the_application_keeps_its_callbacks() {
    let (application, scene) = (Application::default(), town(5));
    scene.solve(&mut application.lend(Backend::Gpu).build().unwrap(), Algorithm::AStar);
    let buffer = application.upload(&[0]);
    application.submit(|encoder| encoder.clear_buffer(&buffer, 0, None));
    assert!(application.events()[0].contains("COPY_DST"), "{:?}", application.events());
}

/// Destroys the device when the first progress is reported.
fn solve_through_a_loss(
    backend: Backend,
    scene: &Scene,
    algorithm: Algorithm,
) -> Result<Paths, Error> {
    let (application, mut paths) = (Application::default(), Paths::new());
    let budget = if algorithm == Algorithm::Labels { 32 << 20 } else { 1 << 20 };
    let mut engine = application.lend(backend).gpu_memory(budget).build().unwrap();
    let (layer, destroy) = (scene.add_to(&mut engine), |_| application.device.destroy());
    let options = Options::from(algorithm).on_progress(&destroy);
    let outcome = engine.solve_into(layer, &scene.requests, options, &mut paths);
    let _ = application.device.poll(wgpu::PollType::Poll);
    assert_eq!(application.events(), ["Destroyed"], "{algorithm:?}");
    assert!(matches!(outcome?.gpu_fault, Some(Error::Gpu { .. })), "{algorithm:?}");

    let report = engine.solve_into(layer, &scene.requests[..1], algorithm, &mut Paths::new())?;
    assert_eq!((report.device.kind, report.gpu_fault), (DeviceKind::Cpu, None));
    Ok(paths)
}

fn the_cpu_finishes_after_a_loss_in_mid_batch() {
    for algorithm in algorithms() {
        let scene = town(if algorithm == Algorithm::Diffusion { 30 } else { 2000 });
        let paths = solve_through_a_loss(Backend::PreferGpu, &scene, algorithm).unwrap();
        assert_same(&paths, &scene.solve(&mut engine(Backend::Cpu), algorithm));
    }
}

fn a_loss_is_an_error_where_the_gpu_was_demanded() {
    for algorithm in [Algorithm::AStar, Algorithm::Hpa, Algorithm::Field] {
        let outcome = solve_through_a_loss(Backend::Gpu, &town(2000), algorithm);
        assert!(matches!(outcome, Err(Error::Gpu { .. })), "{algorithm:?}");
    }
}

fn no_ticket_is_lost_with_the_device() {
    let (application, scene) =
        (Application::with_features(wgpu::Features::TIMESTAMP_QUERY), town(60));
    let mut engine = application.lend(Backend::PreferGpu).build().unwrap();
    let (layer, scheduler) = (scene.add_to(&mut engine), Scheduler::new(engine).unwrap());
    let submit = |_| {
        scheduler
            .submit(Submission::new(layer, &*scene.requests).options(Algorithm::AStar))
            .unwrap()
    };
    let tickets: Vec<_> = (0..20).map(submit).collect();
    let mut n_faults = 0;
    for ticket in tickets {
        scheduler.frame(pathwave::FrameBudget::Work(500));
        let answer = ticket.wait().unwrap();
        application.device.destroy();
        assert_same(answer.paths(), &scene.solve_on_cpu());
        n_faults += usize::from(answer.report().gpu_fault.is_some());
    }
    assert!(n_faults > 0);
}

fn a_field_is_made_again_after_a_loss() {
    let (application, scene) = (Application::default(), town(1));
    let mut engine = application.lend(Backend::PreferGpu).build().unwrap();
    let (layer, spec) = (scene.add_to(&mut engine), FieldSpec::new(scene.requests[0].start()));
    let mut field = engine.field(layer, &spec).unwrap();
    let before = engine.read_field(&field).unwrap();
    application.device.destroy();
    assert_eq!(engine.read_field(&field), Err(Error::Lost));
    engine.repair_field(&mut field).unwrap();
    assert_eq!(engine.read_field(&field), Ok(before));
}

fn batches_on_the_gpu_equal_the_cpu_s() {
    let application = Application::default();
    let mut engine = application.lend(Backend::Auto).build().unwrap();
    for_seeds(40, |seed| {
        let dice = &mut Dice::new(seed);
        let algorithm = dice.pick(&[Algorithm::AStar, Algorithm::Labels, Algorithm::Auto]);
        let is_even = algorithm == Algorithm::Labels || dice.chance(40);
        let mut scene = if is_even { Scene::even(seed, 80) } else { Scene::any(seed, 80) };
        scene.requests.iter_mut().for_each(|it| *it = Request::new(it.start(), it.goals()[0]));
        let (map, max_points) = (engine.add_map(scene.map.clone()), dice.pick(&[0, 5, 300]));
        let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
        let spec =
            GpuBatchSpec::new(scene.requests.len() as u32, max_points).with_algorithm(algorithm);
        let mut batch =
            engine.gpu_batch(layer, spec.with_scratch_memory(dice.pick(&[0, 4 << 20]))).unwrap();
        assert!(
            !is_even || (batch.algorithm() == Algorithm::AStar) == (algorithm == Algorithm::AStar)
        );
        for _ in 0..2 {
            let (words, _) = run(&application, &mut batch, &scene.requests, 2000);
            assert_layout(&words, max_points as usize, &scene.solve_on_cpu());
            // The next start must clear up after searches that are under way.
            application.submit(|encoder| {
                batch.start(encoder, &upload(&application, &scene.requests)).unwrap();
                batch.search(encoder, 1);
            });
            let edit = if algorithm == Algorithm::Labels { even_edit } else { random_edit };
            let edits = [(); 5].map(|()| edit(dice, &scene.map));
            apply_edits(&mut scene.map, &edits).unwrap();
            let version = engine.edit_map(map, &edits).unwrap();
            engine.update_gpu_batch(&mut batch).unwrap();
            assert_eq!(batch.map_version(), version);
        }
    });
    assert_eq!(application.events(), [""; 0]);
}

fn a_goal_that_cannot_be_reached_takes_no_search() {
    let (application, mut scene) =
        (Application::default(), Scene::plain(generate::noise(90, 70, 42, 1, 1), 200));
    let mut engine = application.lend(Backend::Gpu).build().unwrap();
    let map = engine.add_map(scene.map.clone());
    let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
    for algorithm in [Algorithm::AStar, Algorithm::Labels] {
        let mut batch =
            engine.gpu_batch(layer, GpuBatchSpec::new(200, 1).with_algorithm(algorithm)).unwrap();
        let edits = [(); 8].map(|()| even_edit(&mut Dice::new(algorithm as u64), &scene.map));
        apply_edits(&mut scene.map, &edits).unwrap();
        engine.edit_map(map, &edits).unwrap();
        engine.update_gpu_batch(&mut batch).unwrap();
        application.submit(|encoder| {
            batch.start(encoder, &upload(&application, &scene.requests)).unwrap()
        });
        let (words, expected): (Vec<u32>, _) =
            (application.read(batch.answers()), scene.solve_on_cpu());
        let has_no_path = expected.iter().map(|path| path.status() == Status::NoPath);
        assert!(words[6..].chunks(4).map(|answer| answer[0] == 2).eq(has_no_path.clone()));
        assert!(has_no_path.filter(|&it| it).count() > 100);
    }
}

fn a_batch_can_be_counted_and_packed() {
    let (application, scene) =
        (Application::default(), Scene::plain(generate::boulders(90, 70, 1), 50));
    let (mut engine, expected) =
        (application.lend(Backend::Gpu).build().unwrap(), scene.solve_on_cpu());
    let (layer, spec) = (scene.add_to(&mut engine), GpuBatchSpec::new(50, 64));
    let points = |ix| {
        Vec::from_iter(
            expected.get(ix).unwrap().turning_points().map(|Cell { x, y }| (x | y << 16) as u32),
        )
    };
    let n_points = (0..30).map(|ix| points(ix).len() as u32).sum();
    let mut run_30 = |spec| {
        let mut batch = engine.gpu_batch(layer, spec)?;
        application.submit(|encoder| {
            batch
                .start_counted(
                    encoder,
                    &upload(&application, &scene.requests),
                    &application.upload(&[30_u32]),
                )
                .unwrap();
            batch.search(encoder, 40_000);
        });
        let words: Vec<u32> = application.read(batch.answers());
        assert_eq!(words[0], 30);
        Ok(words)
    };
    let words = run_30(spec).unwrap();
    assert_layout(&words[..6 + 30 * 67], 64, &expected);
    assert!(words[6 + 30 * 67..].chunks(67).all(|answer| answer[0] == 3));

    let labels = spec.with_algorithm(Algorithm::Labels);
    for room in [n_points, n_points / 2] {
        let words = run_30(labels.with_packed_points(room)).unwrap();
        let (answers, packed) = words[6..].split_at(4 * 50);
        for (ix, answer) in
            answers.chunks(4).take(30).enumerate().filter(|(_, answer)| answer[0] != 8)
        {
            assert_eq!(packed[answer[3] as usize..][..answer[2] as usize], points(ix));
        }
        assert_eq!(
            (words[1], answers.chunks(4).any(|answer| answer[0] == 8)),
            (n_points, room < n_points)
        );
    }
    let packed = spec.with_packed_points(9);
    for refused in
        [packed, packed.with_algorithm(Algorithm::Hpa), spec.with_algorithm(Algorithm::Jps)]
    {
        assert!(matches!(run_30(refused), Err(Error::BatchSettings(_))));
    }
}

fn a_batch_on_the_gpu_goes_on_from_frame_to_frame() {
    let (application, mut scene) =
        (Application::default(), Scene::plain(generate::snake(64, 33), 0));
    scene.requests = vec![Request::new((0, 0), (63, 32))];
    let mut engine = application.lend(Backend::Gpu).build().unwrap();
    let map = engine.add_map(scene.map.clone());
    let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
    let mut batch = engine.gpu_batch(layer, GpuBatchSpec::new(1, 64)).unwrap();
    // It does not see this until it is updated.
    engine.edit_map(map, &[Edit::set_terrain((9, 0), Terrain::WALL)]).unwrap();
    let (words, n_frames) = run(&application, &mut batch, &scene.requests, 1);
    assert!(n_frames > 3);
    assert_layout(&words, 64, &scene.solve_on_cpu());
    engine.update_gpu_batch(&mut batch).unwrap();
    assert_eq!(run(&application, &mut batch, &scene.requests, 5000).0[6], 2);
}

fn a_bad_batch_on_the_gpu_is_an_error() {
    let (application, scene) = (Application::default(), town(3));
    let mut lent = application.lend(Backend::Gpu).gpu_memory(8 << 20).build().unwrap();
    let layer = scene.add_to(&mut lent);
    let make = |engine: &mut Engine, n_requests, max_points| {
        engine.gpu_batch(
            layer,
            GpuBatchSpec::new(n_requests, max_points).with_scratch_memory(1 << 20),
        )
    };
    assert!(matches!(make(&mut lent, 0, 9), Err(Error::BatchSize { .. })));
    assert!(matches!(make(&mut lent, 1000, u32::MAX), Err(Error::BudgetTooSmall { .. })));
    let mut batch = make(&mut lent, 4, 9).unwrap();
    application.submit(|encoder| {
        let error = batch.start(encoder, &upload(&application, &scene.requests)).unwrap_err();
        assert!(error.to_string().contains("64 bytes, not 48"), "{error}");
    });
    assert_eq!(application.events(), [""; 0]);
}

fn recorded_moves_equal_the_cpu_s() {
    let (application, scene) = (Application::default(), town(200));
    let agents: Vec<_> =
        scene.requests.iter().map(|request| Agent::at(request.start(), 50_000)).collect();
    let walk = |mut engine: Engine, records: bool| {
        let (layer, mut crowd) = (scene.add_to(&mut engine), Crowd::new(agents.clone()));
        let field = engine.field(layer, &FieldSpec::new(agents[0].cell())).unwrap();
        application
            .submit(|encoder| assert_eq!(crowd.record_move(encoder, &field), Err(Error::NotOnGpu)));
        engine.move_crowd(&mut crowd, &field).unwrap();
        application.submit(|encoder| {
            for _ in 0..20 {
                if records {
                    crowd.record_move(encoder, &field)
                } else {
                    engine.move_crowd(&mut crowd, &field)
                }
                .unwrap();
            }
        });
        engine.read_crowd(&crowd).unwrap()
    };
    let recorded = walk(application.lend(Backend::Auto).build().unwrap(), true);
    assert_ne!(recorded, agents);
    assert_eq!(recorded, walk(engine(Backend::Cpu), false));
}

fn another_map_s_version_is_refused() {
    let (scene, mut engine) = (town(3), engine(Backend::Cpu));
    let (layer, other) = (scene.add_to(&mut engine), engine.add_map(scene.map.clone()));
    let (paths, version) =
        (engine.solve(layer, &scene.requests).unwrap(), engine.map_version(other).unwrap());
    assert_eq!(engine.broken_paths(layer, version, paths.iter()), Err(Error::ForeignVersion));
}

fn a_recorded_move_refuses_another_engine_s_field() {
    let (application, scene) = (Application::default(), town(1));
    let start = scene.requests[0].start();
    let [(mut engine, own), (_other, foreign)] = [(); 2].map(|()| {
        let mut engine = application.lend(Backend::Gpu).build().unwrap();
        let layer = scene.add_to(&mut engine);
        let field = engine.field(layer, &FieldSpec::new(start)).unwrap();
        (engine, field)
    });
    let mut crowd = Crowd::new(vec![Agent::at(start, 1)]);
    engine.move_crowd(&mut crowd, &own).unwrap();
    application.submit(|encoder| {
        assert_eq!(crowd.record_move(encoder, &foreign), Err(Error::ForeignCrowd));
        assert_eq!(crowd.record_move(encoder, &own), Ok(()));
    });
}

fn a_renderer_may_submit_from_another_thread() {
    let (application, scene) = (Application::default(), town(4));
    let (mut engine, expected) =
        (application.lend(Backend::Gpu).build().unwrap(), scene.solve_on_cpu());
    let layer = scene.add_to(&mut engine);
    std::thread::scope(|scope| {
        let solving = scope.spawn(move || {
            for _ in 0..150 {
                assert_same(&engine.solve(layer, &scene.requests).unwrap(), &expected);
            }
        });
        while !solving.is_finished() {
            application.submit(|_| {});
            application.device.poll(wgpu::PollType::Poll).unwrap();
            std::thread::sleep(std::time::Duration::from_micros(50));
        }
    });
    assert_eq!(application.events(), [""; 0]);
}

fn any_amount_of_work_can_be_asked_of_a_batch() {
    let (application, scene) = (Application::default(), town(2));
    let mut engine = application.lend(Backend::Gpu).gpu_memory(u64::MAX).build().unwrap();
    let layer = scene.add_to(&mut engine);
    let mut batch =
        engine.gpu_batch(layer, GpuBatchSpec::new(2, 64).with_scratch_memory(0)).unwrap();
    let (words, n_frames) = run(&application, &mut batch, &scene.requests, u32::MAX);
    assert_eq!(n_frames, 1);
    assert_layout(&words, 64, &scene.solve_on_cpu());
}
