//! Labels, the corner graph and landmarks on a map that changes, and what answers while they are built.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pathwave::{
    Algorithm, Backend, Cell, Edit, Engine, Error, LayerId, Map, MapId, Paths, Profile, Report,
    Request, Status, Terrain,
};
use pathwave_cpu::{CornerGraph, Cpu, Jumps};
use pathwave_model::labels::{Hierarchy, Labelled, dissect};
use pathwave_model::{Batch, Layer, PathsWriter, Queries, Sink, Threads, Triage, apply_edits};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, gpu_test, on_both_backends, test};
use pathwave_tests::scene::{Scene, even_edit, random_edit};
use pathwave_tests::solver::{assert_same, engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        labels_follow_long_runs_of_edits,
        labels_follow_a_change_of_all_weights,
        landmarks_stay_right_through_any_edits,
    ];
    let anywhere = trials![test:
        the_network_and_the_jumps_follow_edits,
        labels_stay_near_their_fresh_size,
        a_few_landmarks_serve_until_many_are_repaid,
        auto_builds_landmarks_on_a_map_that_gains_walls,
        the_corner_graph_gives_the_tie_rules_paths,
        batches_go_on_while_labels_are_built,
        a_repair_in_the_background_makes_no_batch_fail,
        auto_prepares_within_any_host_budget,
    ];
    let on_gpu = trials![gpu_test: landmarks_are_kept_while_they_are_lower_bounds];
    on_both.into_iter().flatten().chain(anywhere).chain(on_gpu).collect()
}

/// A scene in an engine, with the same edits made to both.
struct Play<'a> {
    engine: &'a mut Engine,
    scene: Scene,
    map: MapId,
    layer: LayerId,
}

impl<'a> Play<'a> {
    fn new(engine: &'a mut Engine, scene: Scene) -> Self {
        let map = engine.add_map(scene.map.clone());
        let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
        Self { engine, scene, map, layer }
    }

    fn edit(&mut self, edits: &[Edit]) {
        self.engine.edit_map(self.map, edits).unwrap();
        apply_edits(&mut self.scene.map, edits).unwrap();
    }

    fn solve(&mut self, algorithm: Algorithm) -> (Paths, Report) {
        let mut paths = Paths::new();
        let report =
            self.engine.solve_into(self.layer, &self.scene.requests, algorithm, &mut paths);
        (paths, report.unwrap())
    }

    #[track_caller]
    fn assert_right(&mut self, algorithm: Algorithm) {
        let (paths, report) = self.solve(algorithm);
        assert!(report.shares.iter().all(|share| share.algorithm == algorithm), "{report:?}");
        self.scene.assert_right(&[paths]);
    }
}

impl Drop for Play<'_> {
    fn drop(&mut self) {
        _ = self.engine.remove_map(self.map);
    }
}

fn some_edits(dice: &mut Dice, map: &Map, edit: fn(&mut Dice, &Map) -> Edit) -> Vec<Edit> {
    (0..dice.pick(&[1, 1, 2, 10])).map(|_| edit(dice, map)).collect()
}

fn labels_follow_long_runs_of_edits(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(if backend == Backend::Cpu { 12 } else { 2 }, |seed| {
        let (mut play, dice) =
            (Play::new(&mut engine, Scene::even(seed, 70)), &mut Dice::new(seed));
        play.scene.requests.truncate(12);
        for _ in 0..80 {
            play.edit(&some_edits(dice, &play.scene.map, even_edit));
            if dice.chance(80) {
                play.assert_right(Algorithm::Labels);
            }
        }
    });
}

fn labels_follow_a_change_of_all_weights(backend: Backend) {
    let mut engine = engine(backend);
    let mut play = Play::new(&mut engine, Scene::plain(generate::boulders(60, 50, 1), 30));
    play.assert_right(Algorithm::Labels);
    let cells = (0..3000).map(|ix| Cell::new(ix % 60, ix / 60));
    let open = cells.filter(|&cell| play.scene.map.terrain(cell) == Some(Terrain::OPEN));
    let swamps = Vec::from_iter(open.map(|cell| Edit::set_terrain(cell, Terrain(3))));
    play.edit(&swamps[..100]);
    assert!(play.engine.prepare(play.layer, Algorithm::Labels).is_err());
    play.edit(&swamps[100..]);
    play.assert_right(Algorithm::Labels);
}

fn the_network_and_the_jumps_follow_edits() {
    for_seeds(30, |seed| {
        let (Scene { mut map, profile, .. }, dice) = (Scene::even(seed, 150), &mut Dice::new(seed));
        let mut layer = Layer::new(&map, profile);
        let (mut network, mut jumps) = (layer.network(u64::MAX), Jumps::new(&layer));
        for _ in 0..20 {
            let edits = some_edits(dice, &map, even_edit);
            let edited = apply_edits(&mut map, &edits).unwrap();
            let changed = layer.refresh(&map, &edited);
            network = layer.network_after(&network, &changed);
            assert!(network == layer.network(u64::MAX), "after {edits:?}");
            jumps.refresh(&layer, &changed);
            assert!(jumps == Jumps::new(&layer), "after {edits:?}");
        }
    });
}

/// Walls go up and come down again, until none of the first is left. `PATHWAVE_ROUNDS=7200` plays an hour.
fn labels_stay_near_their_fresh_size() {
    let n_rounds = std::env::var("PATHWAVE_ROUNDS").map_or(150, |it| it.parse().unwrap());
    // Without threads, fresh cuts come at once, and so alike on every run.
    let threads = Threads::default();
    for mut map in [generate::rooms(200, 200, 1), generate::boulders(200, 200, 1)] {
        let (mut layer, dice) = (Layer::new(&map, Profile::default()), &mut Dice::new(1));
        let fresh = |layer: &Layer| {
            let network = layer.network(u64::MAX);
            let branches = dissect(&network);
            Hierarchy::new(network, &branches)
        };
        let mut hierarchy = fresh(&layer);
        for round in 0..n_rounds {
            let edits = [(); 10].map(|()| even_edit(dice, &map));
            let edited = apply_edits(&mut map, &edits).unwrap();
            let changed = layer.refresh(&map, &edited);
            hierarchy = hierarchy
                .repaired(Arc::new(layer.network_after(&hierarchy.network, &changed)), &threads);
            if round % 5 == 4 {
                let ratio = hierarchy.n_entries as f64 / fresh(&layer).n_entries as f64;
                assert!(ratio <= 1.25, "{ratio} after {round} rounds");
            }
        }
    }
}

/// Only `auto` chooses this search, so it is called here as the runtime calls it.
fn the_corner_graph_gives_the_tie_rules_paths() {
    let cpu = Cpu::new(Threads::default());
    for_seeds(300, |seed| {
        let (mut scene, mut dice) = (Scene::even(seed, 90), Dice::new(seed));
        let request = |_| Request::new(dice.cell(&scene.map), dice.cell(&scene.map));
        scene.requests.extend(Vec::from_iter((0..60).map(request)));
        let (layer, mut queries, mut paths) =
            (Layer::new(&scene.map, scene.profile.clone()), Queries::default(), Paths::new());
        let mut writer = PathsWriter::start(&mut paths, scene.requests.len());
        let Triage { goals, partial } =
            Triage::run(&layer, &scene.requests, &cpu.threads, &mut queries, &mut writer);
        queries
            .open
            .retain(|query| query.is_pair() && !partial.contains(&(query.request_ix as usize)));
        let batch = Batch::new(queries.open, Arc::new(goals), Sink::new(paths, None));
        CornerGraph::new(&cpu, &layer, layer.network(u64::MAX).into()).solve(&cpu, &batch);

        let (paths, expected) = (batch.sink.take(), scene.solve_on_cpu());
        let found = |paths: &Paths, ix: u32| {
            let path = paths.get(ix as usize).filter(|path| path.status() == Status::Found)?;
            Some((path.cost(), Vec::from_iter(path.turning_points())))
        };
        for query in batch.queries() {
            assert_eq!(
                found(&paths, query.request_ix),
                found(&expected, query.request_ix),
                "{query:?}"
            );
        }
    });
}

fn landmarks_stay_right_through_any_edits(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(if backend == Backend::Cpu { 60 } else { 6 }, |seed| {
        let (mut play, dice) = (Play::new(&mut engine, Scene::any(seed, 40)), &mut Dice::new(seed));
        for _ in 0..10 {
            play.assert_right(Algorithm::Landmarks);
            play.edit(&[random_edit(dice, &play.scene.map)]);
        }
    });
    // Costs that differed each way must not be taken for equal once the swamps are walls.
    let ground = |Cell { x, y }| Terrain(if x % 6 == 3 && y % 11 > 1 { 200 } else { 1 });
    let mut play = Play::new(&mut engine, Scene::plain(Map::from_fn(40, 40, ground).unwrap(), 60));
    play.assert_right(Algorithm::Landmarks);
    let swamps =
        (0..1600).map(|ix| Cell::new(ix % 40, ix / 40)).filter(|&it| ground(it) != Terrain::OPEN);
    play.edit(&Vec::from_iter(swamps.map(|cell| Edit::set_terrain(cell, Terrain::WALL))));
    play.assert_right(Algorithm::Landmarks);
}

/// Many leave a search fewer cells to expand.
fn a_few_landmarks_serve_until_many_are_repaid() {
    let mut engine = engine(Backend::Cpu);
    let mut play = Play::new(&mut engine, Scene::plain(generate::noise(200, 200, 20, 10, 1), 16));
    let work = |play: &mut Play<'_>| play.solve(Algorithm::Landmarks).1.expansions;
    let with_few = work(&mut play);
    let has_many = |play: &mut Play<'_>| 3 * work(play) < 2 * with_few;
    play.engine.prepare(play.layer, Algorithm::Landmarks).unwrap();
    assert!(has_many(&mut play));

    for (terrain, keeps_them) in [(Terrain::WALL, true), (Terrain::OPEN, false)] {
        play.edit(&[Edit::fill((0, 0), (3, 3), terrain)]);
        for _ in 0..2 {
            play.engine.prepare(play.layer, Algorithm::Landmarks).unwrap();
            assert_eq!(has_many(&mut play), keeps_them, "{terrain:?}");
        }
    }
    // Edits that landmarks outlast put nothing off.
    let (mut ixs, began) = ((0..8).cycle(), Instant::now());
    while !has_many(&mut play) {
        play.edit(&Vec::from_iter(ixs.next().map(|x| Edit::set_terrain((x, 0), Terrain::WALL))));
        assert!(began.elapsed() < Duration::from_secs(60));
    }
    play.assert_right(Algorithm::Landmarks);
}

/// No batch repays them by itself.
fn auto_builds_landmarks_on_a_map_that_gains_walls() {
    let mut engine = engine(Backend::Cpu);
    let mut play = Play::new(&mut engine, Scene::plain(generate::noise(300, 300, 20, 10, 1), 3));
    let is_by_landmarks = |ix| {
        play.edit(&[Edit::set_terrain((ix % 300, ix / 300), Terrain::WALL)]);
        play.solve(Algorithm::Auto).1.shares.iter().all(|it| it.algorithm == Algorithm::Landmarks)
    };
    assert!((0..1500).any(is_by_landmarks));
}

/// Building them takes launches of its own.
fn landmarks_are_kept_while_they_are_lower_bounds() {
    let mut scene = Scene::plain(Map::from_fn(64, 64, |_| Terrain(5)).unwrap(), 0);
    scene.requests.push(Request::new((0, 0), (9, 0)));
    let mut engine = engine(Backend::Gpu);
    let mut play = Play::new(&mut engine, scene);
    let [_, warm] = [(); 2].map(|()| play.solve(Algorithm::Landmarks).1.launches);
    let is_kept = [0, 9, 5, 4].map(|terrain| {
        play.edit(&[Edit::fill((30, 30), (40, 40), Terrain(terrain))]);
        play.solve(Algorithm::Landmarks).1.launches == warm
    });
    assert_eq!(is_kept, [true, true, true, false]);
}

/// There is room for the labels of one layer, and the repair pins those of the other.
fn a_repair_in_the_background_makes_no_batch_fail() {
    let scene = Scene::plain(generate::noise(200, 200, 8, 1, 1), 50);
    let (mut host_memory, expected) = (1, scene.solve_on_cpu());
    let mut engine = loop {
        let builder = Engine::builder().backend(Backend::Cpu).host_memory(host_memory);
        let mut engine = builder.build().unwrap();
        let play = Play::new(&mut engine, scene.clone());
        let prepared = play.engine.prepare(play.layer, Algorithm::Labels);
        drop(play);
        match prepared {
            Err(Error::HostBudgetTooSmall { needed, .. }) => host_memory = needed + needed / 4,
            _ => break engine,
        }
    };
    let other_map = engine.add_map(scene.map.clone());
    let other = engine.add_layer(other_map, scene.profile.clone()).unwrap();
    let mut play = Play::new(&mut engine, scene);
    for n_batches in [2, 4, 8, 16] {
        play.engine.prepare(play.layer, Algorithm::Labels).unwrap();
        play.edit(&[Edit::fill((10 * n_batches, 90), (10 * n_batches + 7, 97), Terrain::WALL)]);
        (0..n_batches).for_each(|_| drop(play.solve(Algorithm::Auto)));
        let mut paths = Paths::new();
        play.engine.solve_into(other, &play.scene.requests, Algorithm::Labels, &mut paths).unwrap();
        assert_same(&paths, &expected);
    }
}

fn auto_prepares_within_any_host_budget() {
    for host_memory in [0, 50_000, 100_000, 200_000] {
        let builder = Engine::builder().backend(Backend::Cpu).host_memory(host_memory);
        let mut engine = builder.build().unwrap();
        let play = Play::new(&mut engine, Scene::plain(generate::noise(128, 128, 1, 1, 1), 0));
        assert_eq!(play.engine.prepare(play.layer, Algorithm::Auto), Ok(()));
    }
}

fn batches_go_on_while_labels_are_built() {
    let scene = Scene::plain(generate::noise(300, 300, 8, 1, 1), 100);
    let builder = Engine::builder().backend(Backend::Cpu).threads(NonZeroUsize::new(2).unwrap());
    let (mut engine, expected) = (builder.build().unwrap(), scene.solve_on_cpu());
    let mut play = Play::new(&mut engine, scene);
    let (began, mut longest) = (Instant::now(), Duration::ZERO);
    loop {
        let batch_began = Instant::now();
        let (paths, report) = play.solve(Algorithm::Auto);
        longest = longest.max(batch_began.elapsed());
        assert_same(&paths, &expected);
        if report.shares.iter().all(|share| share.algorithm == Algorithm::Labels) {
            break;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "labels never came");
    }
    // A batch that waited would have taken about half of all the time.
    assert!(4 * longest < began.elapsed(), "{longest:?} of {:?}", began.elapsed());
}
