//! Labels give the tie rule's path, whatever the request and however little room a kernel has.

use std::sync::Arc;

use pathwave::{
    Algorithm, Backend, Cell, Cost, Edit, Engine, Error, Graph, GraphRequest, JumpRefusal,
    LabelFileError, Map, NodeId, Options, Paths, Profile, Report, Request, Routes, StepCosts,
    Terrain,
};
use pathwave_core::Tuning;
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, gpu_test, on_both_backends, test};
use pathwave_tests::roadmap::Roadmap;
use pathwave_tests::scene::Scene;
use pathwave_tests::solver::{algorithms, assert_same, engine, for_seeds, tuned};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        grids_match_the_reference,
        ties_are_settled_as_a_star_does,
        graphs_match_the_reference,
        any_degree_and_any_length_are_exact,
        a_goal_set_is_one_query,
        first_turns_are_those_of_the_whole_path,
        a_budget_holds_or_names_one_that_does,
        auto_builds_labels_once_they_repay,
        cost_tables_are_read_from_labels,
        saved_labels_give_the_same_paths,
    ];
    let on_gpu = trials![gpu_test: every_pause_and_every_bank_gives_the_same_paths];
    let anywhere = trials![test: a_wrong_file_is_refused, a_file_of_version_1_opens, what_cannot_have_labels_is_refused];
    on_both.into_iter().flatten().chain(on_gpu).chain(anywhere).collect()
}

fn n_by_labels(report: &Report) -> usize {
    report
        .shares
        .iter()
        .filter(|it| it.algorithm == Algorithm::Labels)
        .map(|it| it.n_requests)
        .sum()
}

#[track_caller]
fn assert_by_labels(report: &Report) {
    assert!(report.shares.iter().all(|share| share.algorithm == Algorithm::Labels), "{report:?}");
}

#[track_caller]
fn by_labels(scene: &Scene, engine: &mut Engine) -> Paths {
    let (paths, report) = scene.try_solve(engine, Algorithm::Labels).unwrap();
    assert_by_labels(&report);
    paths
}

fn routes(
    engine: &mut Engine,
    graph: &Graph,
    requests: &[GraphRequest],
    options: Options<'_>,
) -> (Routes, Report) {
    let (id, mut routes) = (engine.add_graph(graph.clone()), Routes::new());
    let report = engine.solve_graph_into(id, requests, options, &mut routes).unwrap();
    engine.remove_graph(id).unwrap();
    (routes, report)
}

/// Requests of every kind on open ground, where many paths and many goals are equally good.
fn scene_of_ties(seed: u64, n_requests: usize) -> Scene {
    let dice = &mut Dice::new(seed);
    let (width, height) = (dice.roll(30..=130), dice.roll(30..=110));
    let map = match dice.pick(&[1, 4, 15, 30, 100, 100, 101]) {
        100 => generate::boulders(width, height, seed),
        101 => generate::rooms(width, height, seed),
        percent => generate::noise(width, height, percent, 1, seed),
    };
    let (straight, diagonal) = dice.pick(&[(169, 239), (2, 3), (20_000_000, 30_000_000)]);
    let request = |_| {
        let (start, centre, radius) = (dice.cell(&map), dice.cell(&map), dice.roll(1..=25) as i32);
        let ring = (-radius..=radius)
            .flat_map(|at| [(at, radius), (at, -radius), (radius, at), (-radius, at)]);
        let around = |Cell { x, y }| {
            Vec::from_iter(
                ring.clone()
                    .map(|(dx, dy)| Cell::new(x + dx, y + dy))
                    .filter(|&it| map.terrain(it).is_some()),
            )
        };
        let goals = match dice.roll(0..=9) {
            0 => around(start),
            1 => around(centre),
            2 => vec![centre, dice.cell(&map)],
            _ => vec![centre],
        };
        Request::to_any(start, goals).with_escape(true).with_partial(dice.chance(50))
    };
    let profile = Profile::default().with_step_costs(StepCosts::new(straight, diagonal).unwrap());
    Scene { requests: (0..n_requests).map(request).collect(), map, profile }
}

fn grids_match_the_reference(backend: Backend) {
    let mut engine = engine(backend);
    for (n_scenes, max_side) in [(200, 24), (20, 100)] {
        for_seeds(n_scenes, |seed| {
            let scene = Scene::even(seed, max_side);
            scene.assert_right(&[by_labels(&scene, &mut engine)]);
        });
    }
}

fn ties_are_settled_as_a_star_does(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(if backend == Backend::Cpu { 150 } else { 25 }, |seed| {
        let scene = scene_of_ties(seed, 200);
        assert_same(&by_labels(&scene, &mut engine), &scene.solve_on_cpu());
    });
}

fn graphs_match_the_reference(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(if backend == Backend::Cpu { 300 } else { 80 }, |seed| {
        let dice = &mut Dice::new(!seed);
        let mut roadmap = Roadmap::random(seed, dice.pick(&[4, 30, 200]));
        if dice.chance(30) {
            roadmap
                .arcs
                .extend(roadmap.arcs.clone().iter().map(|&(from, to, cost)| (to, from, cost)));
        }
        let last = roadmap.positions.len() as u32 - 1;
        let ask = |_| {
            let goals =
                Vec::from_iter((0..dice.pick(&[1, 1, 4])).map(|_| NodeId(dice.roll(0..=last))));
            GraphRequest::to_any(dice.roll(0..=last), goals)
                .with_cost_limit(dice.chance(10).then_some(Cost(2)))
        };
        let requests = Vec::from_iter((0..30).map(ask));
        let (routes, report) =
            routes(&mut engine, &roadmap.graph(), &requests, Algorithm::Labels.into());
        assert_by_labels(&report);
        for (request, route) in requests.iter().zip(routes.iter()) {
            let expected = roadmap.answer(request.start(), request.goals(), request.cost_limit());
            assert_eq!(
                (route.status(), route.cost(), route.nodes().to_vec()),
                expected,
                "{request:?}"
            );
        }
    });
}

/// A wall with a gap in every third cell, and far from it a post whose live ray sees them all.
fn fence() -> Scene {
    let is_wall = |Cell { x, y }| (y == 4 && x % 3 != 0) || (x, y) == (2, 1);
    let mut scene =
        Scene::plain(Map::from_fn(1200, 8, |cell| Terrain((!is_wall(cell)).into())).unwrap(), 20);
    let beyond = |x| [Cell::new(x, 6), Cell::new(x + 2, 5)];
    scene.requests.extend((5..1190).step_by(37).map(|x| Request::new((0, 1), beyond(x)[0])));
    scene.requests.extend((5..1190).step_by(97).map(|x| Request::to_any((1, 0), beyond(x))));
    scene
}

fn any_degree_and_any_length_are_exact(backend: Backend) {
    let mut engine = engine(backend);
    let mut winding = Scene::plain(generate::snake(5, 3001), 4);
    winding.requests.push(Request::new((0, 0), (0, 3000)));
    let lone = Scene::plain(generate::boulders(40, 40, 1), 1);
    for scene in
        [lone, fence(), winding, Scene::plain(generate::noise(Map::MAX_SIDE, 3, 1, 1, 1), 8)]
    {
        assert_same(&by_labels(&scene, &mut engine), &scene.solve_on_cpu());
    }

    // Three hubs with a thousand arcs each, many of them free or equally good.
    let dice = &mut Dice::new(1);
    let spokes = (3..1500)
        .flat_map(|rim| [(rim % 3, rim), ((rim + 1) % 3, rim), (rim, rim / 7 % 3), (rim, rim + 1)]);
    let graph = Graph::new(
        1501,
        Vec::from_iter(spokes.map(|(from, to)| (from, to, Cost(dice.roll(0..=2))))),
    )
    .unwrap();
    let requests = Vec::from_iter(
        (0..200).map(|_| GraphRequest::new(dice.roll(0..=1499), dice.roll(0..=1500))),
    );
    let (found, report) = routes(&mut engine, &graph, &requests, Algorithm::Labels.into());
    assert_by_labels(&report);
    assert_eq!(
        found,
        routes(&mut self::engine(Backend::Cpu), &graph, &requests, Algorithm::Dijkstra.into()).0
    );
}

fn a_goal_set_is_one_query(backend: Backend) {
    let (mut engine, mut scene) = (engine(backend), Scene::plain(generate::rooms(160, 160, 1), 20));
    let goals: Arc<[Cell]> =
        (0..160).flat_map(|y| (140..160).map(move |x| Cell::new(x, y))).collect();
    scene.requests.iter_mut().for_each(|it| *it = Request::to_any(it.start(), goals.clone()));
    let (paths, report) = scene.try_solve(&mut engine, Algorithm::Labels).unwrap();
    assert_same(&paths, &scene.solve_on_cpu());
    assert_by_labels(&report);
    assert!(report.expansions < 20 * goals.len() as u64 / 8, "{report:?}");
}

fn first_turns_are_those_of_the_whole_path(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(if backend == Backend::Cpu { 40 } else { 8 }, |seed| {
        let (scene, dice) = (scene_of_ties(seed, 40), &mut Dice::new(seed));
        let other =
            dice.pick(&Vec::from_iter(algorithms().filter(|&it| it != Algorithm::Diffusion)));
        let labels = Options::from(Algorithm::Labels);
        for (options, n_turns) in
            [(labels, 0), (labels, 1), (labels, 3), (labels.smooth(true), 2), (other.into(), 1)]
        {
            let (whole, first) = (
                scene.solve(&mut engine, options),
                scene.solve(&mut engine, options.first_turns(n_turns)),
            );
            for (whole, first) in whole.iter().zip(first.iter()) {
                assert_eq!((first.status(), first.cost()), (whole.status(), whole.cost()));
                assert!(
                    first.turning_points().eq(whole.turning_points().take(n_turns as usize + 1)),
                    "{first:?} of {whole:?}"
                );
                assert_eq!(
                    first.is_whole(),
                    first.turning_points().len() == whole.turning_points().len(),
                    "{whole:?}"
                );
            }
        }
        let graph = Roadmap::random(seed, 60).graph();
        let requests =
            Vec::from_iter((0..graph.n_nodes()).map(|start| GraphRequest::new(start, 0)));
        for n_arcs in [0, 2] {
            let mut by = |algorithm| {
                routes(&mut engine, &graph, &requests, Options::from(algorithm).first_turns(n_arcs))
                    .0
            };
            let first = by(Algorithm::Labels);
            assert!(
                first == by(Algorithm::Dijkstra)
                    && first.iter().all(|it| it.nodes().len() <= n_arcs as usize + 1)
            );
        }
    });
}

fn a_budget_holds_or_names_one_that_does(backend: Backend) {
    let scene = Scene::plain(generate::noise(130, 100, 10, 1, 6), 30);
    let expected = scene.solve_on_cpu();
    let solve_within = |gpu_bytes: u64, host_bytes, algorithm| {
        let mut engine = Engine::builder()
            .backend(backend)
            .gpu_memory(gpu_bytes)
            .host_memory(host_bytes)
            .build()
            .unwrap();
        let (layer, mut paths) = (scene.add_to(&mut engine), Paths::new());
        engine.prepare(layer, algorithm)?;
        let report = engine.solve_into(layer, &scene.requests, algorithm, &mut paths)?;
        assert_same(&paths, &expected);
        assert!(report.peak_gpu_bytes <= gpu_bytes && report.gpu_fault.is_none());
        Ok(n_by_labels(&report))
    };
    let Err(Error::HostBudgetTooSmall { needed, .. }) =
        solve_within(1 << 30, 1000, Algorithm::Labels)
    else {
        panic!("1000 bytes cannot be enough")
    };
    assert_eq!(solve_within(1 << 30, needed, Algorithm::Labels), Ok(30));
    assert!(solve_within(1 << 30, needed - 1, Algorithm::Labels).is_err());
    assert_eq!(solve_within(1 << 30, needed - 1, Algorithm::Auto), Ok(0));
    if backend == Backend::Gpu {
        let Err(Error::BudgetTooSmall { needed, .. }) =
            solve_within(1000, 1 << 30, Algorithm::Labels)
        else {
            panic!("1000 bytes cannot be enough")
        };
        assert_eq!(solve_within(needed, 1 << 30, Algorithm::Labels), Ok(30));
        assert_eq!(solve_within(needed / 2, 1 << 30, Algorithm::Auto), Ok(0));
    }
}

fn auto_builds_labels_once_they_repay(backend: Backend) {
    let (mut engine, mut paths) = (engine(backend), Paths::new());
    let mut scene = Scene::plain(generate::rooms(300, 300, 2), 40);
    let map = engine.add_map(scene.map.clone());
    let layer = engine.add_layer(map, Profile::default()).unwrap();
    let mut n_answered = |engine: &mut Engine, scene: &Scene, count: usize| {
        let report = engine
            .solve_into(layer, &scene.requests[..count], Algorithm::Auto, &mut paths)
            .unwrap();
        assert!(paths.iter().eq(scene.solve_on_cpu().iter().take(count)));
        n_by_labels(&report)
    };
    assert_eq!(n_answered(&mut engine, &scene, 1), 0);
    engine.prepare(layer, Algorithm::Auto).unwrap();
    assert!(n_answered(&mut engine, &scene, 40) > 35);

    engine.edit_map(map, &[Edit::fill((100, 0), (101, 280), Terrain::WALL)]).unwrap();
    scene.map = engine.map(map).unwrap().clone();
    assert_eq!(n_answered(&mut engine, &scene, 1), 0);
    assert_same(&by_labels(&scene, &mut engine), &scene.solve_on_cpu());
    // A software GPU's timings vary too much to foretell its later choices.
    if backend == Backend::Cpu {
        // On a map that keeps changing, a few requests never repay them.
        for x in 0..20 {
            engine.edit_map(map, &[Edit::set_terrain((x, 0), Terrain::WALL)]).unwrap();
            scene.map = engine.map(map).unwrap().clone();
            assert_eq!(n_answered(&mut engine, &scene, 1), 0);
        }
        let many = generate::requests(&scene.map, 30_000, 1);
        // How many batches it takes depends on the machine.
        let is_by_labels = |_| {
            let report = engine.solve_into(layer, &many, Algorithm::Auto, &mut paths).unwrap();
            n_by_labels(&report)
                > report.shares.iter().map(|it| it.n_requests).sum::<usize>() / 10 * 9
        };
        assert!((0..100).any(is_by_labels));
    }
}

fn cost_tables_are_read_from_labels(backend: Backend) {
    let (mut engine, mut roadmap) = (engine(backend), Roadmap::scattered(1500, 4400, 3));
    roadmap.arcs.retain(|&(from, to, _)| (from + 2 * to) % 11 > 0);
    let (id, nodes) =
        (engine.add_graph(roadmap.graph()), Vec::from_iter((0..1500).step_by(97).map(NodeId)));
    let by_searches = engine.cost_table(id, &nodes, &nodes[..1]).unwrap();
    engine.prepare_graph(id, Algorithm::Labels).unwrap();
    for (starts, goals) in [(&nodes[..], &[][..]), (&[], &nodes)] {
        assert_eq!(engine.cost_table(id, starts, goals).unwrap().get(0, 0), None);
    }
    let table = engine.cost_table(id, &nodes, &nodes).unwrap();
    for (goal_ix, &goal) in nodes.iter().enumerate() {
        let distances = roadmap.distances(&[goal]);
        for (start_ix, start) in nodes.iter().enumerate() {
            assert_eq!(
                table.get(start_ix, goal_ix),
                distances[start.0 as usize].map(|it| Cost(it.0 as u32))
            );
            assert_eq!(table.get(start_ix, 0), by_searches.get(start_ix, 0));
        }
    }
}

fn saved_labels_give_the_same_paths(backend: Backend) {
    let (mut saver, mut loader, mut paths) = (engine(Backend::Cpu), engine(backend), Paths::new());
    for_seeds(10, |seed| {
        let scene = scene_of_ties(seed, 30);
        let (first, second) = (scene.add_to(&mut saver), scene.add_to(&mut loader));
        let file = saver.save_labels(first).unwrap();
        loader.load_labels(second, &file).unwrap();
        assert_by_labels(
            &loader.solve_into(second, &scene.requests, Algorithm::Labels, &mut paths).unwrap(),
        );
        assert_same(&paths, &scene.solve_on_cpu());
        assert_eq!(loader.save_labels(second), Ok(file));

        let graph = Roadmap::random(seed, 100).graph();
        let (first, second) = (saver.add_graph(graph.clone()), loader.add_graph(graph.clone()));
        loader.load_graph_labels(second, &saver.save_graph_labels(first).unwrap()).unwrap();
        let requests = Vec::from_iter((0..graph.n_nodes()).map(|goal| GraphRequest::new(0, goal)));
        assert_eq!(loader.solve_graph(second, &requests), saver.solve_graph(first, &requests));
    });
}

fn every_pause_and_every_bank_gives_the_same_paths() {
    let (usual, graph) = (Tuning::default(), Roadmap::scattered(400, 1800, 1).graph());
    let requests = Vec::from_iter((0..40).map(|start| GraphRequest::new(start, 399 - start)));
    let expected_routes =
        routes(&mut engine(Backend::Cpu), &graph, &requests, Algorithm::AStar.into()).0;
    let open = Scene { map: generate::noise(90, 80, 2, 1, 4), ..scene_of_ties(1, 0) };
    let open = Scene {
        requests: generate::requests(&open.map, 12, 1),
        profile: Profile::default(),
        ..open
    };
    for tuning in [
        Tuning { steps_per_slice: Some(1), n_slots: Some(16), ..usual },
        Tuning { output_words: Some(1), ..usual },
    ] {
        let engine = &mut tuned(64 << 20, tuning);
        for scene in [&open, &scene_of_ties(5, 16)] {
            assert_same(&by_labels(scene, engine), &scene.solve_on_cpu());
        }
        assert_eq!(routes(engine, &graph, &requests, Algorithm::Labels.into()).0, expected_routes);
    }

    let Err(Error::Gpu { message, .. }) = open.try_solve(
        &mut tuned(64 << 20, Tuning { most_bank_bytes: Some(4096), ..usual }),
        Algorithm::Labels,
    ) else {
        panic!("three banks of 4 KiB cannot be enough")
    };
    let third = message.split(' ').find_map(|word| word.parse::<u64>().ok()).unwrap();
    for most_bank_bytes in [third, 2 * third].map(Some) {
        let engine = &mut tuned(64 << 20, Tuning { most_bank_bytes, ..usual });
        assert_same(&by_labels(&open, engine), &open.solve_on_cpu());
        assert_eq!(routes(engine, &graph, &requests, Algorithm::Labels.into()).0, expected_routes);
    }
}

fn a_wrong_file_is_refused() {
    let (mut engine, scene) =
        (engine(Backend::Cpu), Scene::plain(generate::boulders(40, 30, 1), 0));
    let layer = scene.add_to(&mut engine);
    let file = engine.save_labels(layer).unwrap();
    for ix in 0..file.len() {
        let mut changed = file.clone();
        changed[ix] ^= 4;
        let expected = match ix {
            0..8 => LabelFileError::NotLabels,
            8..12 => LabelFileError::Version(1 ^ 4 << (8 * (ix - 8))),
            _ => LabelFileError::Damaged,
        };
        assert_eq!(engine.load_labels(layer, &changed), Err(expected.into()));
        assert!(engine.load_labels(layer, &file[..ix]).is_err());
    }
    let costs = Profile::default().with_step_costs(StepCosts::new(10, 14).unwrap());
    for other in [
        Scene { profile: costs, ..scene.clone() },
        Scene { map: generate::boulders(40, 30, 2), ..scene },
    ] {
        let layer = other.add_to(&mut engine);
        assert_eq!(engine.load_labels(layer, &file), Err(LabelFileError::Foreign.into()));
    }
}

fn a_file_of_version_1_opens() {
    let (mut engine, scene) =
        (engine(Backend::Cpu), Scene::plain(generate::noise(24, 20, 10, 1, 1), 50));
    let (layer, mut paths) = (scene.add_to(&mut engine), Paths::new());
    engine.load_labels(layer, include_bytes!("../../files/version-1.labels")).unwrap();
    engine.solve_into(layer, &scene.requests, Algorithm::Labels, &mut paths).unwrap();
    scene.assert_right(&[paths]);
}

fn what_cannot_have_labels_is_refused() {
    let mut engine = engine(Backend::Cpu);
    for (map, error) in [
        (Map::new(3, 1, &[1, 2, 1]).unwrap(), Error::Labels(JumpRefusal::UnequalWeights(1, 2))),
        (generate::noise(4096, 4096, 20, 1, 1), Error::LabelsTooLarge),
    ] {
        let layer = Scene::plain(map, 0).add_to(&mut engine);
        assert_eq!(engine.prepare(layer, Algorithm::Labels), Err(error.clone()));
        assert_eq!(engine.save_labels(layer), Err(error));
    }
}
