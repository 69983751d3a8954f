//! Lines of sight clip nothing, and smoothing keeps to them and never costs more.

use pathwave::{Algorithm, Backend, Cell, Cost, Map, Options, Profile, Request, Terrain};
use pathwave_tests::generate::Dice;
use pathwave_tests::harness::{Trial, on_both_backends};
use pathwave_tests::reference::{Reference, cells};
use pathwave_tests::scene::Scene;
use pathwave_tests::solver::{assert_same, engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        lines_of_sight_match_plain_geometry,
        a_line_does_not_clip_a_wall,
        smoothed_paths_are_legal_and_no_costlier,
        smoothing_cuts_across_open_ground_but_keeps_to_a_road,
        smoothing_draws_a_path_to_its_corners,
    ];
    on_both.into_iter().flatten().collect()
}

/// Whether the unit may take every straight step towards `to` between cells that the line touches.
fn is_clear(scene: &Scene, reference: &Reference, from: Cell, to: Cell) -> bool {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let is_touched = |cell: Cell| {
        let is_between =
            (cell.x - from.x) * (cell.x - to.x) <= 0 && (cell.y - from.y) * (cell.y - to.y) <= 0;
        is_between
            && 2 * ((cell.x - from.x) * dy - (cell.y - from.y) * dx).abs() <= dx.abs() + dy.abs()
    };
    let is_open = |cell: Cell, step: (i32, i32)| {
        step == (0, 0)
            || !is_touched(Cell::new(cell.x + step.0, cell.y + step.1))
            || reference.step_cost(cell, step).is_some()
    };
    cells(&scene.map)
        .filter(|&cell| is_touched(cell))
        .all(|cell| is_open(cell, (dx.signum(), 0)) && is_open(cell, (0, dy.signum())))
}

fn lines_of_sight_match_plain_geometry(backend: Backend) {
    let (mut engine, mut n_clear) = (engine(backend), 0);
    for_seeds(100, |seed| {
        let (scene, mut dice) = (Scene::of_squares(seed, 16), Dice::new(seed));
        let (layer, reference) =
            (scene.add_to(&mut engine), Reference::new(&scene.map, &scene.profile));
        let mut lines: Vec<_> =
            (0..100).map(|_| (dice.cell(&scene.map), dice.cell(&scene.map))).collect();
        lines.push((Cell::new(-1, 0), Cell::new(0, 0)));
        for (&(from, to), cost) in lines.iter().zip(engine.lines_of_sight(layer, &lines).unwrap()) {
            let expected =
                engine.fits(layer, from).unwrap() && is_clear(&scene, &reference, from, to);
            assert_eq!(cost.is_some(), expected, "from {from} to {to}");
            n_clear += usize::from(expected);
        }
    });
    assert!(n_clear > 1000);
}

fn a_line_does_not_clip_a_wall(backend: Backend) {
    let map = Map::new(4, 3, &[1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 7]).unwrap();
    let (scene, mut engine) =
        (Scene { map, profile: Profile::default(), requests: vec![] }, engine(backend));
    let layer = scene.add_to(&mut engine);
    let lines = [
        ((0, 0), (3, 2)),
        ((0, 0), (1, 1)),
        ((0, 0), (1, 2)),
        ((0, 2), (3, 2)),
        ((2, 1), (3, 2)),
        ((2, 0), (2, 0)),
    ];
    let costs =
        engine.lines_of_sight(layer, &lines.map(|(from, to)| (from.into(), to.into()))).unwrap();
    assert_eq!(
        costs,
        [None, None, Some(378), Some(9 * 169), Some(7 * 239), Some(0)].map(|cost| cost.map(Cost))
    );
}

fn smoothed_paths_are_legal_and_no_costlier(backend: Backend) {
    let (mut tested, mut cpu, mut n_cheaper) = (engine(backend), engine(Backend::Cpu), 0);
    for_seeds(60, |seed| {
        let (scene, algorithm) = (
            Scene::of_squares(seed, 50),
            Dice::new(seed).pick(&[Algorithm::AStar, Algorithm::Hpa]),
        );
        let (options, reference) =
            (Options::from(algorithm).smooth(true), Reference::new(&scene.map, &scene.profile));
        let (smoothed, plain, layer) = (
            scene.solve(&mut tested, options),
            scene.solve(&mut cpu, algorithm),
            scene.add_to(&mut cpu),
        );
        assert_same(&smoothed, &scene.solve(&mut cpu, options));
        for (path, plain) in smoothed.iter().zip(plain.iter()) {
            let [turns, old_turns] =
                [path, plain].map(|path| path.turning_points().collect::<Vec<_>>());
            assert_eq!(
                (path.status(), turns.first(), turns.last()),
                (plain.status(), old_turns.first(), old_turns.last())
            );
            let mut cost = 0;
            for pair in turns.windows(2) {
                let (from, to) = (pair[0], pair[1]);
                if old_turns.windows(2).any(|old| old == pair) {
                    let (step, n_steps) = (
                        ((to.x - from.x).signum(), (to.y - from.y).signum()),
                        (to.x - from.x).abs().max((to.y - from.y).abs()),
                    );
                    cost += (0..n_steps)
                        .map(|n| {
                            reference
                                .step_cost(
                                    Cell::new(from.x + n * step.0, from.y + n * step.1),
                                    step,
                                )
                                .unwrap()
                        })
                        .sum::<u64>();
                } else {
                    assert!(is_clear(&scene, &reference, from, to));
                    cost +=
                        u64::from(cpu.lines_of_sight(layer, &[(from, to)]).unwrap()[0].unwrap().0);
                }
            }
            assert!(
                path.cost().is_none_or(|stated| cost == u64::from(stated.0))
                    && path.cost() <= plain.cost()
            );
            n_cheaper += usize::from(path.cost() < plain.cost());
        }
    });
    assert!(n_cheaper > 50, "only {n_cheaper} paths gained");
}

fn smoothing_cuts_across_open_ground_but_keeps_to_a_road(backend: Backend) {
    let turns_with = |off_road| {
        let map = Map::from_fn(41, 31, |cell| {
            Terrain(if cell.y == 0 || cell.x == 40 { 1 } else { off_road })
        })
        .unwrap();
        let scene = Scene {
            map,
            profile: Profile::default(),
            requests: vec![Request::new((0, 0), (40, 30))],
        };
        let paths = scene.solve(&mut engine(backend), Options::default().smooth(true));
        let path = paths.get(0).unwrap();
        (
            path.turning_points().map(|cell| (cell.x, cell.y)).collect::<Vec<_>>(),
            path.cost().unwrap().0,
        )
    };
    assert_eq!(turns_with(1), (vec![(0, 0), (40, 30)], 50 * 169));
    assert_eq!(turns_with(9), (vec![(0, 0), (39, 0), (40, 1), (40, 30)], 68 * 169 + 239));
}

fn smoothing_draws_a_path_to_its_corners(backend: Backend) {
    let map = Map::from_fn(101, 41, |cell| Terrain((cell.x != 50 || cell.y > 20).into())).unwrap();
    let requests = vec![Request::new((0, 40), (100, 0)), Request::new((0, 0), (100, 0))];
    let scene = Scene { map, profile: Profile::default(), requests };
    let paths = scene.solve(&mut engine(backend), Options::default().smooth(true));
    for (path, taut) in paths.iter().zip([107.7, 108.5]) {
        let length = scene.profile.step_costs().in_steps(path.cost().unwrap());
        assert!((length - taut).abs() < 0.3, "{length}: {path:?}");
    }
}
