//! A `GpuBatch` as a game uses it: on a map that changes, with each algorithm, between two shaders.

use std::sync::{Arc, Mutex};

use pathwave::{
    Algorithm, Backend, ClusterSize, Edit, Engine, Error, GpuBatch, GpuBatchSpec, LayerId, MapId,
    Options, OverlayEdit, Paths, Profile, Request, StepCosts, Terrain, wgpu,
};
use pathwave_core::{Event, GpuError, Interceptor};
use pathwave_model::apply_edits;
use pathwave_tests::application::Application;
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::gpu_batch::{assert_layout, run, upload};
use pathwave_tests::harness::{Trial, gpu_test};
use pathwave_tests::scene::{Scene, even_edit, random_edit};
use pathwave_tests::solver::{engine, for_seeds, gpu};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    Vec::from_iter(trials![gpu_test:
        hpa_equals_the_cpu_s_through_edits,
        a_route_that_overflows_gives_way_to_the_exact_path,
        auto_changes_with_the_ground,
        auto_searches_an_overlay,
        auto_gives_up_labels_that_do_not_fit,
        a_batch_keeps_its_version_while_others_move_on,
        an_update_allocates_nothing_and_builds_little,
        a_batch_recovers_from_a_failed_update,
        first_turns_are_those_of_a_usual_batch,
        one_shader_asks_and_the_next_reads,
    ])
}

const MAX_POINTS: u32 = 200;

/// A scene in an engine on an application's device.
struct Game {
    application: Application,
    engine: Engine,
    scene: Scene,
    map: MapId,
    layer: LayerId,
}

impl Game {
    fn new(scene: Scene) -> Self {
        let application = Application::default();
        let mut engine = application.lend(Backend::Gpu).build().unwrap();
        let (map, layer) = add(&mut engine, &scene);
        Self { application, engine, scene, map, layer }
    }

    /// Goes on to another scene, whose requests become plain ones. The compiled kernels stay.
    fn load(&mut self, mut scene: Scene) {
        scene.requests.iter_mut().for_each(|it| *it = Request::new(it.start(), it.goals()[0]));
        self.engine.remove_map(self.map).unwrap();
        (self.map, self.layer) = add(&mut self.engine, &scene);
        self.scene = scene;
    }

    fn spec(&self, algorithm: Algorithm, max_points: u32) -> GpuBatchSpec {
        GpuBatchSpec::new(self.scene.requests.len() as u32, max_points)
            .with_algorithm(algorithm)
            .with_scratch_memory(1 << 20)
    }

    fn batch(&mut self, spec: GpuBatchSpec) -> GpuBatch {
        self.engine.gpu_batch(self.layer, spec).unwrap()
    }

    fn edit(&mut self, edits: &[Edit]) {
        apply_edits(&mut self.scene.map, edits).unwrap();
        self.engine.edit_map(self.map, edits).unwrap();
    }

    fn update(&mut self, batch: &mut GpuBatch) {
        self.engine.update_gpu_batch(batch).unwrap();
        assert_eq!(Ok(batch.map_version()), self.engine.map_version(self.map));
    }

    fn on_cpu<'a>(&self, options: impl Into<Options<'a>>) -> Paths {
        self.scene.solve(&mut engine(Backend::Cpu), options)
    }

    /// Has the engine answer on the GPU in the usual way, which brings its own indexes up to date.
    fn solve(&mut self, options: Options<'_>) {
        let requests = &self.scene.requests;
        self.engine.solve_into(self.layer, requests, options, &mut Paths::new()).unwrap();
    }

    /// Holds `batch` to `expected`, and leaves searches under way for the next start to clear up.
    fn check(&self, batch: &mut GpuBatch, max_points: u32, expected: &Paths) {
        let Self { application, scene, .. } = self;
        let (words, _) = run(application, batch, &scene.requests, 2000);
        assert_layout(&words, max_points as usize, expected);
        application.submit(|encoder| {
            batch.start(encoder, &upload(application, &scene.requests)).unwrap();
            batch.search(encoder, 1);
        });
        assert_eq!(application.events(), [""; 0]);
    }
}

fn add(engine: &mut Engine, scene: &Scene) -> (MapId, LayerId) {
    let map = engine.add_map(scene.map.clone());
    (map, engine.add_layer(map, scene.profile.clone()).unwrap())
}

fn rocks() -> Scene {
    Scene::plain(generate::noise(72, 72, 8, 1, 1), 24)
}

fn clusters_of(side: u32) -> ClusterSize {
    ClusterSize::new(side).unwrap()
}

fn hpa(size: ClusterSize) -> Options<'static> {
    Options::from(Algorithm::Hpa).cluster_size(size)
}

fn hpa_equals_the_cpu_s_through_edits() {
    let mut game = Game::new(rocks());
    for_seeds(16, |seed| {
        let dice = &mut Dice::new(seed);
        game.load(if dice.chance(25) { Scene::even(seed, 70) } else { Scene::any(seed, 70) });
        gpu(&mut game.engine).tuning.most_field_bytes = dice.chance(25).then_some(0);
        let (size, max_points) =
            (clusters_of(dice.pick(&[4, 7, 16, 32])), dice.pick(&[0, 5, MAX_POINTS, MAX_POINTS]));
        let spec = game.spec(Algorithm::Hpa, max_points).with_cluster_size(size);
        let mut batch = game.batch(spec.with_scratch_memory(dice.pick(&[0, 1 << 20])));
        assert_eq!(batch.algorithm(), Algorithm::Hpa);
        for _ in 0..3 {
            game.check(&mut batch, max_points, &game.on_cpu(hpa(size)));
            game.edit(&[(); 4].map(|()| random_edit(dice, &game.scene.map)));
            game.update(&mut batch);
        }
    });
    // These paths have so many hops that they are written in parts.
    game.load(Scene::plain(generate::snake(64, 33), 4));
    let mut batch = game.batch(game.spec(Algorithm::Hpa, 20).with_cluster_size(ClusterSize::MIN));
    game.check(&mut batch, 20, &game.on_cpu(hpa(ClusterSize::MIN)));
}

fn a_route_that_overflows_gives_way_to_the_exact_path() {
    let with_steps_of = |cost| Scene {
        profile: Profile::default().with_step_costs(StepCosts::new(cost, cost).unwrap()),
        ..Scene::plain(generate::noise(24, 24, 10, 1, 1), 150)
    };
    let (size, most_steps) = (clusters_of(8), 12);
    let mut game = Game::new(with_steps_of(u32::MAX / most_steps - 1));
    let (expected, routes) =
        (game.on_cpu(hpa(size)), with_steps_of(1).solve(&mut engine(Backend::Cpu), hpa(size)));
    let is_too_long = routes.iter().map(|route| route.cost().is_some_and(|it| it.0 > most_steps));
    assert!(is_too_long.zip(expected.iter()).any(|(is, path)| is && path.cost().is_some()));
    let mut batch = game.batch(game.spec(Algorithm::Hpa, MAX_POINTS).with_cluster_size(size));
    game.check(&mut batch, MAX_POINTS, &expected);
}

fn auto_changes_with_the_ground() {
    let (mut game, dice) = (Game::new(rocks()), &mut Dice::new(1));
    let mut batch = game.batch(game.spec(Algorithm::Auto, MAX_POINTS));
    for frame in 0..12 {
        let is_muddy = frame % 6 >= 3;
        let field = Edit::fill((20, 20), (50, 40), Terrain(if is_muddy { 5 } else { 1 }));
        game.edit(&[field, even_edit(dice, &game.scene.map), even_edit(dice, &game.scene.map)]);
        game.update(&mut batch);
        assert_eq!(batch.algorithm(), if is_muddy { Algorithm::AStar } else { Algorithm::Labels });
        game.check(&mut batch, MAX_POINTS, &game.scene.solve_on_cpu());
    }
}

fn auto_searches_an_overlay() {
    let mut game = Game::new(rocks());
    game.layer = game.engine.add_overlay(game.layer).unwrap();
    let mut batch = game.batch(game.spec(Algorithm::Auto, MAX_POINTS));
    let version =
        game.engine.edit_overlay(game.layer, &[OverlayEdit::block((30, 5)).through((31, 60))]);
    apply_edits(&mut game.scene.map, &[Edit::fill((30, 5), (31, 60), Terrain::WALL)]).unwrap();
    game.engine.update_gpu_batch(&mut batch).unwrap();
    assert_eq!((batch.algorithm(), Ok(batch.map_version())), (Algorithm::AStar, version));
    game.check(&mut batch, MAX_POINTS, &game.scene.solve_on_cpu());
}

fn auto_gives_up_labels_that_do_not_fit() {
    let mut game = Game::new(Scene::plain(generate::noise(160, 160, 0, 1, 1), 8));
    game.engine = game.application.lend(Backend::Gpu).gpu_memory(2 << 20).build().unwrap();
    (game.map, game.layer) = add(&mut game.engine, &game.scene);
    let mut batch = game.batch(game.spec(Algorithm::Auto, MAX_POINTS));
    assert_eq!(batch.algorithm(), Algorithm::Labels);
    let dice = &mut Dice::new(1);
    let rubble = [(); 2000].map(|()| Edit::set_terrain(dice.cell(&game.scene.map), Terrain::WALL));
    for edits in [&rubble[..], &[Edit::fill((0, 0), (159, 159), Terrain::OPEN)]] {
        game.edit(edits);
        game.update(&mut batch);
        assert_eq!(batch.algorithm(), Algorithm::AStar);
        game.check(&mut batch, MAX_POINTS, &game.scene.solve_on_cpu());
    }
}

fn a_batch_keeps_its_version_while_others_move_on() {
    let (mut game, size) = (Game::new(rocks()), clusters_of(16));
    for algorithm in [Algorithm::Hpa, Algorithm::Auto] {
        game.load(rocks());
        let spec = game.spec(algorithm, MAX_POINTS).with_cluster_size(size);
        let options = Options::from(algorithm).cluster_size(size);
        let (mut early, mut late) = (game.batch(spec), game.batch(spec));
        for frame in 0..3 {
            let before = game.on_cpu(options);
            let row = 20 + 15 * frame;
            game.edit(&[Edit::fill((8, row), (63, row), Terrain::WALL)]);
            if frame == 1 {
                game.solve(options);
            }
            game.update(&mut early);
            let after = game.on_cpu(options);
            assert_ne!(before, after);
            game.check(&mut late, MAX_POINTS, &before);
            game.update(&mut late);
            game.check(&mut early, MAX_POINTS, &after);
        }
    }
}

/// Notes what is asked of the device.
#[derive(Debug)]
struct Log(Arc<Mutex<Vec<Event>>>);

impl Interceptor for Log {
    fn before(&mut self, event: Event) -> Result<(), GpuError> {
        self.0.lock().unwrap().push(event);
        Ok(())
    }
}

fn an_update_allocates_nothing_and_builds_little() {
    // So many clusters take several submissions to build.
    let (mut game, size, events) = (Game::new(rocks()), clusters_of(4), Arc::default());
    gpu(&mut game.engine).interceptor = Some(Box::new(Log(Arc::clone(&events))));
    let mut batches = [Algorithm::AStar, Algorithm::Hpa, Algorithm::Hpa]
        .map(|algorithm| game.batch(game.spec(algorithm, MAX_POINTS).with_cluster_size(size)));
    for frame in 0..6 {
        events.lock().unwrap().clear();
        let corner = 10 * frame;
        game.edit(&[Edit::fill((corner, 30), (corner + 1, 34), Terrain::WALL)]);
        batches.iter_mut().for_each(|batch| game.update(batch));
        // The two with clusters share them until the first edit.
        assert!(frame == 0 || *events.lock().unwrap() == [Event::Submit; 2], "{events:?}");
    }
    let expected = game.on_cpu(hpa(size));
    batches[1..].iter_mut().for_each(|batch| game.check(batch, MAX_POINTS, &expected));
}

fn a_batch_recovers_from_a_failed_update() {
    let mut game = Game::new(rocks());
    let mut batch = game.batch(game.spec(Algorithm::Labels, MAX_POINTS));
    game.edit(&[Edit::fill((20, 20), (50, 40), Terrain(5))]);
    assert!(matches!(game.engine.update_gpu_batch(&mut batch), Err(Error::Labels(_))));
    let requests = upload(&game.application, &game.scene.requests);
    game.application.submit(|encoder| assert!(batch.start(encoder, &requests).is_err()));
    game.edit(&[Edit::fill((20, 20), (50, 40), Terrain::WALL)]);
    game.update(&mut batch);
    game.check(&mut batch, MAX_POINTS, &game.scene.solve_on_cpu());
}

fn first_turns_are_those_of_a_usual_batch() {
    let (mut game, size) = (Game::new(rocks()), clusters_of(6));
    let start = game.scene.requests[0].start();
    game.scene.requests.push(Request::new(start, start));
    for algorithm in [Algorithm::AStar, Algorithm::Labels, Algorithm::Hpa] {
        for (n_turns, max_points) in [(0, 1), (1, 2), (4, 9), (6, 3), (u32::MAX, MAX_POINTS)] {
            let spec = game.spec(algorithm, max_points).with_cluster_size(size);
            let mut batch = game.batch(spec.with_first_turns(n_turns));
            let options = Options::from(algorithm).cluster_size(size).first_turns(n_turns);
            game.check(&mut batch, max_points, &game.on_cpu(options));
        }
    }
}

/// Units that have a goal ask for a path, and then each takes its cost and its next waypoint.
const UNITS_WGSL: &str = "
struct Request { start: vec2i, goal: vec2i }
struct Answer { status: u32, cost: u32, n_points: u32, points: array<u32, 2> }
struct Answers { n_answered: u32, reserved: array<u32, 5>, each: array<Answer> }
struct Unit { request_ix: u32, cost: u32, waypoint: u32 }

@group(0) @binding(0) var<storage, read_write> units: array<Unit>;
@group(0) @binding(1) var<storage, read> wishes: array<Request>;
@group(0) @binding(2) var<storage, read_write> requests: array<Request>;
@group(0) @binding(3) var<storage, read_write> count: atomic<u32>;
@group(0) @binding(4) var<storage, read> answers: Answers;

@compute @workgroup_size(1)
fn ask(@builtin(global_invocation_id) id: vec3u) {
    if id.x % 2u == 0u {
        units[id.x].request_ix = atomicAdd(&count, 1u);
        requests[units[id.x].request_ix] = wishes[id.x];
    }
}

@compute @workgroup_size(1)
fn steer(@builtin(global_invocation_id) id: vec3u) {
    let answer = &answers.each[units[id.x].request_ix];
    if id.x % 2u == 0u && answer.status == 1u {
        units[id.x].cost = answer.cost;
        units[id.x].waypoint = answer.points[answer.n_points - 1u];
    }
}";

/// Records `entry_point` of [`UNITS_WGSL`] for each of `n_units`.
fn for_each_unit(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    entry_point: &str,
    n_units: usize,
    buffers: &[(u32, &wgpu::Buffer)],
) {
    let source = wgpu::ShaderSource::Wgsl(UNITS_WGSL.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some(entry_point),
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = Vec::from_iter(buffers.iter().map(|&(binding, buffer)| wgpu::BindGroupEntry {
        binding,
        resource: buffer.as_entire_binding(),
    }));
    let layout = &pipeline.get_bind_group_layout(0);
    let group = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &device.create_bind_group(&group), &[]);
    pass.dispatch_workgroups(n_units as u32, 1, 1);
}

fn one_shader_asks_and_the_next_reads() {
    let (mut game, n_units) = (Game::new(rocks()), rocks().requests.len());
    let mut batches = [Algorithm::Auto, Algorithm::Hpa]
        .map(|algorithm| game.batch(game.spec(algorithm, 2).with_first_turns(1)));
    for ground in [Terrain::OPEN, Terrain(4)] {
        game.edit(&[Edit::fill((10, 25), (60, 45), ground)]);
        for batch in &mut batches {
            game.update(batch);
            let Game { application, scene, .. } = &game;
            let (device, wishes) = (&application.device, upload(application, &scene.requests));
            let [requests, count] = [4 * n_units, 1].map(|n| application.upload(&vec![0_u32; n]));
            let units = device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 12 * n_units as u64,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            });
            application.submit(|encoder| {
                let to_ask = [(0, &units), (1, &wishes), (2, &requests), (3, &count)];
                for_each_unit(device, encoder, "ask", n_units, &to_ask);
                batch.start_counted(encoder, &requests, &count).unwrap();
                batch.search(encoder, 40_000);
                for_each_unit(
                    device,
                    encoder,
                    "steer",
                    n_units,
                    &[(0, &units), (4, batch.answers())],
                );
            });
            assert_eq!(application.read(batch.answers())[0] as usize, n_units / 2);
            let expected = game.on_cpu(Options::from(batch.algorithm()).first_turns(1));
            for (unit, path) in application.read(&units).chunks(3).zip(expected.iter()).step_by(2) {
                let waypoint = path.turning_points().last().map_or(0, |it| it.x | it.y << 16);
                assert_eq!(unit[1..], [path.cost().map_or(0, |cost| cost.0), waypoint as u32]);
            }
        }
    }
    assert_eq!(game.application.events(), [""; 0]);
}
