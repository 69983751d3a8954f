//! What changes the weights of a layer: overlays, round units, inflation and speed limits.

use pathwave::{
    Algorithm, Backend, Edit, Error, FieldSpec, FrameBudget, Map, ModelError, OverlayEdit, Paths,
    Profile, Request, Scheduler, Submission, Terrain,
};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, gpu_test, on_both_backends, test};
use pathwave_tests::reference::{Added, Reference, cells};
use pathwave_tests::scene::{Scene, random_edit, random_overlay_edit};
use pathwave_tests::solver::{assert_same, engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        robots_match_the_reference,
        overlays_follow_their_edits_and_those_of_the_map,
        fields_on_an_overlay_are_repaired,
        the_scheduler_keeps_overlay_edits_in_order,
    ];
    let anywhere = trials![test: a_bad_edit_changes_nothing, paths_are_broken_by_the_overlay_alone, overlays_go_with_their_base];
    let on_gpu = trials![gpu_test: players_share_the_landmarks_of_their_base];
    on_both.into_iter().flatten().chain(anywhere).chain(on_gpu).collect()
}

fn robots_match_the_reference(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(60, |seed| {
        let mut scene = Scene::any(seed, 45).for_robots(&mut Dice::new(!seed));
        scene.requests.truncate(10);
        scene.assert_all_right(&mut engine);
    });
}

fn overlays_follow_their_edits_and_those_of_the_map(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(if backend == Backend::Cpu { 30 } else { 10 }, |seed| {
        let dice = &mut Dice::new(!seed);
        let mut scene = if seed % 4 == 1 {
            Scene::even(seed, 70)
        } else {
            Scene::any(seed, 70).for_robots(dice)
        };
        scene.requests.truncate(5);
        let map = engine.add_map(scene.map.clone());
        let base = engine.add_layer(map, scene.profile.clone()).unwrap();
        let mut players = [(); 2].map(|()| (engine.add_overlay(base).unwrap(), Added::new()));
        for _ in 0..6 {
            if dice.chance(40) {
                engine.edit_map(map, &[random_edit(dice, &scene.map)]).unwrap();
                scene.map = engine.map(map).unwrap().clone();
            }
            let (overlay, added) = &mut players[dice.pick(&[0, 1])];
            let edits = Vec::from_iter(
                (0..dice.pick(&[0, 1, 6])).map(|_| random_overlay_edit(dice, &scene.map, added)),
            );
            engine.edit_overlay(*overlay, &edits).unwrap();
            scene.assert_right_under(added, &scene.exact_answers(&mut engine, *overlay));
        }
        scene.assert_right(&scene.exact_answers(&mut engine, base));
        engine.remove_map(map).unwrap();
    });
}

fn fields_on_an_overlay_are_repaired(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(15, |seed| {
        let (dice, mut added) = (&mut Dice::new(!seed), Added::new());
        let scene = Scene::any(seed, 70).for_robots(dice);
        let (base, goal) = (scene.add_to(&mut engine), dice.cell(&scene.map));
        let overlay = engine.add_overlay(base).unwrap();
        let mut field = engine.field(overlay, &FieldSpec::new(goal)).unwrap();
        for _ in 0..4 {
            let version =
                engine.edit_overlay(overlay, &[random_overlay_edit(dice, &scene.map, &mut added)]);
            engine.repair_field(&mut field).unwrap();
            assert_eq!(Ok(field.map_version()), version);
            let reference = Reference::with_overlay(&scene.map, &scene.profile, &added);
            let (grid, to_go) = (
                engine.read_field(&field).unwrap(),
                reference.costs_to_go(reference.fits(goal).then_some((goal, 0))),
            );
            for cell in cells(&scene.map) {
                let expected = to_go
                    .get(&cell)
                    .filter(|&&cost| reference.fits(cell) && cost < u32::MAX.into());
                assert_eq!(grid.sample(cell).cost.map(|it| u64::from(it.0)), expected.copied());
            }
        }
    });
}

fn the_scheduler_keeps_overlay_edits_in_order(backend: Backend) {
    let (mut engine, dice, mut added) = (engine(backend), &mut Dice::new(1), Added::new());
    let scene = Scene::plain(generate::hills(60, 60, 1), 10);
    let base = scene.add_to(&mut engine);
    let overlay = engine.add_overlay(base).unwrap();
    let scheduler = Scheduler::new(engine).unwrap();
    let ticks = [(); 6].map(|()| {
        let edits = [(); 5].map(|()| random_overlay_edit(dice, &scene.map, &mut added));
        let edit = scheduler.edit_overlay(overlay, edits).unwrap();
        let batch =
            scheduler.submit(Submission::new(overlay, &*scene.requests).pinned(true)).unwrap();
        scheduler.frame(FrameBudget::default());
        (edit, batch, added.clone())
    });
    for (edit, batch, added) in ticks {
        let answer = scheduler.finish(batch).unwrap();
        assert_eq!(scheduler.finish(edit), Ok(answer.version()));
        scene.assert_right_under(&added, &[answer.into_paths()]);
    }
}

fn players_share_the_landmarks_of_their_base() {
    let (mut engine, scene) = (engine(Backend::Gpu), Scene::plain(generate::hills(256, 256, 1), 4));
    let (base, mut paths) = (scene.add_to(&mut engine), Paths::new());
    let peaks = [0, 1, 2, 3].map(|player| {
        let overlay = engine.add_overlay(base).unwrap();
        engine
            .edit_overlay(overlay, &[OverlayEdit::add((0, 0), 3.0).through((255, 60 * player))])
            .unwrap();
        let report =
            engine.solve_into(overlay, &scene.requests, Algorithm::Landmarks, &mut paths).unwrap();
        assert_same(&paths, &engine.solve(overlay, &scene.requests).unwrap());
        report.peak_gpu_bytes
    });
    // A player's own layer takes a few bytes a cell, and landmarks dozens.
    assert!(peaks[3] - peaks[1] < 2 * 8 * 256 * 256, "{peaks:?}");
}

fn open_row() -> Scene {
    let map = Map::from_fn(9, 1, |_| Terrain::OPEN).unwrap();
    Scene {
        map,
        profile: Profile::default(),
        requests: vec![Request::new((0, 0), (3, 0)), Request::new((5, 0), (8, 0))],
    }
}

fn a_bad_edit_changes_nothing() {
    let mut engine = engine(Backend::Cpu);
    let base = open_row().add_to(&mut engine);
    let overlay = engine.add_overlay(base).unwrap();
    let (version, block) = (engine.layer_version(overlay), OverlayEdit::block((1, 0)));
    for bad in
        [block.through((9, 0)), OverlayEdit::add((0, 0), -1.0), OverlayEdit::add((0, 0), f64::NAN)]
    {
        let outcome = engine.edit_overlay(overlay, &[block, bad]);
        assert!(matches!(
            outcome,
            Err(Error::Model(ModelError::OffMap { .. } | ModelError::Negative(_)))
        ));
    }
    assert_eq!((engine.fits(overlay, (1, 0)), engine.layer_version(overlay)), (Ok(true), version));
    assert_eq!(engine.edit_overlay(base, &[block]), Err(Error::NotOverlay(base)));
    assert_eq!(engine.add_overlay(overlay), Err(Error::IsOverlay(overlay)));
}

fn paths_are_broken_by_the_overlay_alone() {
    let (mut engine, scene) = (engine(Backend::Cpu), open_row());
    let map = engine.add_map(scene.map);
    let base = engine.add_layer(map, scene.profile).unwrap();
    let layers = [base, engine.add_overlay(base).unwrap()];
    let (versions, paths) = (
        layers.map(|it| engine.layer_version(it).unwrap()),
        engine.solve(base, &scene.requests).unwrap(),
    );
    engine.edit_overlay(layers[1], &[OverlayEdit::block((2, 0))]).unwrap();
    engine.edit_map(map, &[Edit::fill((6, 0), (6, 0), Terrain::WALL)]).unwrap();
    let broken = |layer: usize, version: usize| {
        engine.broken_paths(layers[layer], versions[version], paths.iter()).ok()
    };
    assert_eq!([broken(0, 0), broken(1, 1), broken(1, 0)], [Some(vec![1]), Some(vec![0, 1]), None]);
}

fn overlays_go_with_their_base() {
    let mut engine = engine(Backend::Cpu);
    let base = open_row().add_to(&mut engine);
    let [first, second] = [(); 2].map(|()| engine.add_overlay(base).unwrap());
    engine.remove_layer(first).unwrap();
    assert_eq!(engine.fits(second, (0, 0)), Ok(true));
    engine.remove_layer(base).unwrap();
    assert_eq!(engine.fits(second, (0, 0)), Err(Error::UnknownLayer(second)));
}
