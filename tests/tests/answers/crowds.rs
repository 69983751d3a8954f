//! Diffusion and moving agents: the same on both backends, and never through a wall.

use std::collections::BTreeSet;

use pathwave::{
    Agent, Algorithm, Backend, Cell, Crowd, DiagonalRule, DiffusionRun, Edit, FieldSpec, Flow, Map,
    Profile, Scent, Side, Terrain,
};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::golden::climb;
use pathwave_tests::harness::{Trial, gpu_test, on_both_backends};
use pathwave_tests::reference::{Reference, cells};
use pathwave_tests::scene::Scene;
use pathwave_tests::solver::{assert_same, engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        climbing_arrives_from_every_reachable_cell,
        scent_outlasts_a_long_costly_corridor,
        climbs_are_legal_and_have_the_exact_statuses,
        damping_sends_pursuers_both_ways_round,
        agents_arrive_by_legal_moves,
        agents_heed_a_wall_built_in_their_way,
        agents_never_stop_inside_a_corner,
    ];
    let on_gpu = trials![gpu_test: both_backends_diffuse_alike, both_backends_move_agents_alike];
    on_both.into_iter().flatten().chain(on_gpu).collect()
}

fn climbing_arrives_from_every_reachable_cell(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(30, |seed| {
        let (scene, mut dice) =
            (Scene::random(seed, 60).at_times_hexagonal(seed), Dice::new(!seed));
        let reference = Reference::new(&scene.map, &scene.profile);
        let goals = [(); 2].map(|()| (dice.cell(&scene.map), dice.roll(1..=u32::MAX)));
        let layer = scene.add_to(&mut engine);
        let mut diffusion = engine.diffusion(layer).unwrap();
        let run = goals.iter().fold(DiffusionRun::until_settled(), |run, &(goal, strength)| {
            run.with_goal(goal, strength)
        });
        engine.diffuse(&mut diffusion, &run).unwrap();
        let grid = engine.read_field(diffusion.field()).unwrap();
        let to_go = reference.costs_to_go(
            goals.iter().filter(|goal| reference.fits(goal.0)).map(|goal| (goal.0, 0)),
        );
        for cell in cells(&scene.map) {
            let end = grid.sample(climb(&grid, cell).last().unwrap()).flow;
            let is_reachable = reference.fits(cell) && to_go.contains_key(&cell);
            assert_eq!(end, if is_reachable { Flow::Arrived } else { Flow::Unreached }, "{cell}");
        }
    });
}

/// The far end is 2^-11000 of the goal, and gets its value at the very last step.
fn scent_outlasts_a_long_costly_corridor(backend: Backend) {
    let snake = generate::snake(45, 45);
    let weight = |cell| if cell == Cell::new(0, 0) { 1 } else { 255 };
    let map = Map::from_fn(45, 45, |cell| Terrain(snake.terrain(cell).unwrap().0 * weight(cell)))
        .unwrap();
    let (scene, mut engine) = (Scene::plain(map, 0), engine(backend));
    let layer = scene.add_to(&mut engine);
    let mut diffusion = engine.diffusion(layer).unwrap();
    let length = 23 * 45 + 21;
    assert_eq!(
        engine.diffuse(&mut diffusion, &DiffusionRun::until_settled().with_goal((0, 0), 1)),
        Ok(length)
    );
    assert_eq!(
        engine.export_diffusion(&diffusion).unwrap().last().unwrap().log2(),
        -11.0 * f64::from(length)
    );
    let grid = engine.read_field(diffusion.field()).unwrap();
    assert_eq!(climb(&grid, Cell::new(44, 44)).count() as u32, length + 1);
}

fn climbs_are_legal_and_have_the_exact_statuses(backend: Backend) {
    let (mut cpu, mut engine) = (engine(Backend::Cpu), engine(backend));
    for_seeds(25, |seed| {
        let scene = Scene::random(seed, 30).at_times_hexagonal(seed);
        let (reference, paths) = (
            Reference::new(&scene.map, &scene.profile),
            scene.solve(&mut engine, Algorithm::Diffusion),
        );
        assert_same(&paths, &scene.solve(&mut cpu, Algorithm::Diffusion));
        for (path, exact) in paths.iter().zip(scene.solve_on_cpu().iter()) {
            assert!(path.status() == exact.status() && path.cost() >= exact.cost());
            let steps = path.cells().zip(path.cells().skip(1));
            let walked: u64 =
                steps.map(|(a, b)| reference.step_cost(a, (b.x - a.x, b.y - a.y)).unwrap()).sum();
            assert_eq!(walked, path.cost().map_or(0, |cost| cost.0.into()));
        }
    });
}

/// A block lies between the pursuers and the goal, and the way north of it is the shorter.
fn damping_sends_pursuers_both_ways_round(backend: Backend) {
    let is_block = |Cell { x, y }| (4..=14).contains(&x) && (1..=7).contains(&y);
    let map =
        Map::from_fn(19, 9, |cell| if is_block(cell) { Terrain::WALL } else { Terrain::OPEN })
            .unwrap();
    let mut engine = engine(backend);
    let layer =
        Scene { map, profile: Profile::default(), requests: Vec::new() }.add_to(&mut engine);
    let mut rows_passed = |is_damped: bool| {
        let (mut diffusion, goal) = (engine.diffusion(layer).unwrap(), Cell::new(18, 3));
        let (mut pursuers, mut rows) = (vec![Cell::new(3, 1), Cell::new(0, 3)], BTreeSet::new());
        for _ in 0..40 {
            let run = DiffusionRun::steps(60)
                .with_goal(goal, 1000)
                .with_damping(pursuers.iter().copied().filter(|_| is_damped), 0);
            engine.diffuse(&mut diffusion, &run).unwrap();
            let samples = engine.sample_field(diffusion.field(), &pursuers).unwrap();
            for (pursuer, sample) in pursuers.iter_mut().zip(samples) {
                if let Flow::Toward(next) = sample.flow {
                    *pursuer = next;
                }
            }
            rows.extend(pursuers.iter().filter(|cell| cell.x == 9).map(|cell| cell.y));
        }
        assert_eq!(pursuers, [goal; 2]);
        rows
    };
    assert_eq!((rows_passed(false), rows_passed(true)), ([0].into(), [0, 8].into()));
}

/// Goals move, agents damp, and halfway each backend takes over the other's state.
fn both_backends_diffuse_alike() {
    let mut engines = [Backend::Cpu, Backend::Gpu].map(engine);
    for_seeds(20, |seed| {
        let (scene, dice) =
            (Scene::random(seed, 70).at_times_hexagonal(seed), &mut Dice::new(!seed));
        let layers = [0, 1].map(|ix| scene.add_to(&mut engines[ix]));
        let mut diffusions = [0, 1].map(|ix| engines[ix].diffusion(layers[ix]).unwrap());
        for frame in 0..6 {
            let run = if dice.chance(20) {
                DiffusionRun::until_settled()
            } else {
                DiffusionRun::steps(dice.roll(0..=21))
            };
            let run = (0..2)
                .fold(run, |run, _| run.with_goal(dice.cell(&scene.map), dice.roll(0..=5000)));
            let damped: Vec<_> = (0..30).map(|_| dice.cell(&scene.map)).collect();
            let run = run.with_damping(damped, dice.pick(&[0, 1, 128]));
            let [on_cpu, on_gpu] = [0, 1].map(|ix| {
                let (engine, diffusion) = (&mut engines[ix], &mut diffusions[ix]);
                (
                    engine.diffuse(diffusion, &run),
                    engine.export_diffusion(diffusion).unwrap(),
                    engine.read_field(diffusion.field()),
                )
            });
            assert!(on_cpu == on_gpu, "frame {frame}");
            if frame == 2 {
                let stored: Vec<_> = on_cpu
                    .1
                    .iter()
                    .map(|scent| Scent::from_bits(scent.to_bits()).unwrap())
                    .collect();
                diffusions[1] = engines[1].diffusion(layers[1]).unwrap();
                engines[1].restore_diffusion(&mut diffusions[1], &stored).unwrap();
            }
        }
    });
}

/// The agents before and after each of `n_steps` steps towards `goal`.
fn march(
    backend: Backend,
    scene: &Scene,
    goal: Cell,
    agents: &[Agent],
    n_steps: usize,
) -> Vec<Vec<Agent>> {
    let (mut engine, mut crowd) = (engine(backend), Crowd::new(agents.to_vec()));
    let layer = scene.add_to(&mut engine);
    let field = engine.field(layer, &FieldSpec::new(goal)).unwrap();
    let step = |_| {
        engine.move_crowd(&mut crowd, &field).unwrap();
        engine.read_crowd(&crowd).unwrap()
    };
    [agents.to_vec()].into_iter().chain((0..n_steps).map(step)).collect()
}

fn agents_arrive_by_legal_moves(backend: Backend) {
    for_seeds(6, |seed| {
        let (scene, mut dice) =
            (Scene::random(seed, 16).at_times_hexagonal(seed), Dice::new(!seed));
        let (reference, goal) = (Reference::new(&scene.map, &scene.profile), dice.cell(&scene.map));
        let agents: Vec<_> =
            cells(&scene.map).map(|cell| Agent::at(cell, dice.roll(25_000..=40_000))).collect();
        let frames = march(backend, &scene, goal, &agents, 200);
        for (ix, agent) in agents.iter().enumerate() {
            let mut visited: Vec<_> = frames.iter().map(|frame| frame[ix].cell()).collect();
            visited.dedup();
            let path = reference.answer(&pathwave::Request::new(agent.cell(), goal)).cells;
            assert_eq!(visited, if path.is_empty() { vec![agent.cell()] } else { path });
        }
    });
}

fn agents_heed_a_wall_built_in_their_way(backend: Backend) {
    let mut engine = engine(backend);
    let map = engine.add_map(generate::noise(8, 2, 0, 1, 1));
    let layer = engine.add_layer(map, Profile::default()).unwrap();
    let mut field = engine.field(layer, &FieldSpec::new((7, 0))).unwrap();
    let mut crowd = Crowd::new(vec![Agent::at((1, 0), 20_000)]);
    engine.move_crowd(&mut crowd, &field).unwrap();
    engine.edit_map(map, &[Edit::add_thin_wall((1, 0), Side::East)]).unwrap();
    engine.repair_field(&mut field).unwrap();
    let step = |_| {
        engine.move_crowd(&mut crowd, &field).unwrap();
        engine.read_crowd(&crowd).unwrap()[0].cell()
    };
    let mut visited: Vec<_> = (0..8).map(step).collect();
    visited.dedup();
    assert_eq!(visited, [(1, 0), (1, 1), (2, 1)].map(Cell::from));
}

/// The speed makes exactly half a diagonal, between two walls.
fn agents_never_stop_inside_a_corner(backend: Backend) {
    let profile = Profile::default().with_diagonal_rule(DiagonalRule::Always);
    let scene =
        Scene { map: Map::new(2, 2, &[0, 1, 1, 0]).unwrap(), profile, requests: Vec::new() };
    let frames = march(backend, &scene, Cell::new(1, 0), &[Agent::at((0, 1), 46_346)], 1);
    assert_eq!(frames[1][0].position(), [Agent::CELL + 1, Agent::CELL - 1]);
}

fn both_backends_move_agents_alike() {
    let (scene, mut dice) = (Scene::plain(generate::noise(90, 70, 20, 3, 1), 1), Dice::new(1));
    let mut agent = || {
        Agent::new(
            [(); 2].map(|()| dice.roll(0..=100 << 16) as i32 - (5 << 16)),
            dice.roll(0..=1 << 21) >> dice.roll(0..=20),
        )
    };
    let agents: Vec<_> = (0..3000).map(|_| agent()).collect();
    let [on_cpu, on_gpu] = [Backend::Cpu, Backend::Gpu]
        .map(|backend| march(backend, &scene, scene.requests[0].start(), &agents, 12));
    assert!(on_cpu == on_gpu && on_cpu[0] != on_cpu[12]);
}
