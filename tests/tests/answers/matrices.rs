//! Cost matrices on a grid, and which cells are connected, against the reference.

use std::pin::pin;
use std::task::{Context, Waker};

use pathwave::{Algorithm, Backend, Cell, Cost, Options, Request};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, on_both_backends};
use pathwave_tests::reference::Reference;
use pathwave_tests::scene::Scene;
use pathwave_tests::solver::{engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let trials = trials![on_both_backends: each_cost_is_the_reference_s,
        smoothed_costs_are_those_of_smoothed_paths, a_large_matrix_can_be_cancelled];
    trials.into_iter().flatten().collect()
}

fn each_cost_is_the_reference_s(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(100, |seed| {
        let (is_even, dice) = (seed % 4 == 1, &mut Dice::new(!seed));
        let scene =
            if is_even { Scene::even(seed, 70) } else { Scene::any(seed, 40).for_robots(dice) };
        // Many points on either side make fields the fastest.
        let [starts, goals] =
            dice.pick(&[[1, 2], [0, 3], [3, 0], [6, 5], [1100, 2], [3, 60]]).map(|count| {
                let cell =
                    |_| if dice.chance(3) { Cell::new(-1, 0) } else { dice.cell(&scene.map) };
                Vec::from_iter((0..count).map(cell))
            });
        let named = if is_even { Algorithm::Labels } else { Algorithm::AStar };
        let algorithm = dice.pick(&[Algorithm::Auto, named]);
        let (layer, reference) =
            (scene.add_to(&mut engine), Reference::new(&scene.map, &scene.profile));
        let costs = engine.cost_matrix(layer, &starts, &goals, algorithm).unwrap();
        for (goal_ix, &goal) in goals.iter().enumerate() {
            let mut to_go = reference.costs_to_go(reference.fits(goal).then_some((goal, 0)));
            to_go.retain(|&cell, _| reference.fits(cell));
            for (start_ix, start) in starts.iter().enumerate() {
                let expected = to_go.get(start).and_then(|&cost| cost.try_into().ok()).map(Cost);
                assert_eq!(costs.get(start_ix, goal_ix), expected.filter(|&it| it <= Cost::MAX));
                assert_eq!(engine.connected(layer, *start, goal), Ok(to_go.contains_key(start)));
            }
        }
    });
}

fn a_large_matrix_can_be_cancelled(backend: Backend) {
    let (mut engine, scene) =
        (engine(backend), Scene::plain(generate::noise(40, 40, 0, 9, 1), 900));
    let (layer, cells) = (scene.add_to(&mut engine), scene.requests.iter().map(Request::start));
    let cells = Vec::from_iter(cells);
    {
        let mut costs = pin!(engine.cost_matrix_async(layer, &cells, &cells, Algorithm::Auto));
        assert!(costs.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    }
    let costs = engine.cost_matrix(layer, &cells[..1], &cells[..1], Algorithm::Auto).unwrap();
    assert_eq!(costs.get(0, 0), Some(Cost(0)));
}

fn smoothed_costs_are_those_of_smoothed_paths(backend: Backend) {
    let (mut engine, scene) = (engine(backend), Scene::plain(generate::boulders(50, 50, 1), 6));
    let ends = |request: &Request| (request.start(), request.goals()[0]);
    let (starts, goals): (Vec<_>, Vec<_>) = scene.requests.iter().map(ends).unzip();
    let (layer, options) = (scene.add_to(&mut engine), Options::default().smooth(true));
    let costs = engine.cost_matrix(layer, &starts, &goals, options).unwrap();
    let paths = scene.solve(&mut engine, options);
    assert!(paths != scene.solve_on_cpu());
    assert!(paths.iter().enumerate().all(|(ix, path)| path.cost() == costs.get(ix, ix)));
}
