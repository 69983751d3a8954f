//! What only wide weights have: error bounds, a scale, and edits within its range.
//!
//! The other tests hold random scenes of wide weights to the reference.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pathwave::{
    Algorithm, Backend, Cell, Charge, CostScale, Edit, Error, FieldSpec, JumpRefusal, Map,
    ModelError, Profile, Request, Status, Terrain, Weight, WeightOptions,
};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, on_both_backends, test};
use pathwave_tests::reference::{STEPS, cells, moved};
use pathwave_tests::scene::Scene;
use pathwave_tests::solver::engine;
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        errors_are_within_their_bounds,
        a_field_tells_of_its_overflow,
    ];
    let on_cpu = trials![test:
           each_type_of_number_makes_the_same_map,
           the_scale_is_coarse_only_where_paths_need_it,
           a_scale_that_is_given_back_makes_the_same_map,
           the_extremes_of_a_coarse_map_can_be_given_back,
    a_large_unit_does_not_overflow_within_the_promised_range,
    an_edit_out_of_range_changes_nothing,
           what_needs_bytes_is_refused,
       ];
    on_both.into_iter().flatten().chain(on_cpu).collect()
}

/// Weights as the user has them.
struct Raster {
    side: i32,
    weights: Vec<f32>,
    charge: Charge,
}

impl Raster {
    fn map(&self) -> Map {
        let (side, options) = (self.side as u32, WeightOptions::default().charge(self.charge));
        Map::from_weights_with(side, side, &self.weights, options).unwrap()
    }

    fn index(&self, Cell { x, y }: Cell) -> Option<usize> {
        ((0..self.side).contains(&x) && (0..self.side).contains(&y))
            .then(|| (y * self.side + x) as usize)
    }

    fn weight(&self, cell: Cell) -> Option<f64> {
        Some(f64::from(self.weights[self.index(cell)?])).filter(|weight| !weight.is_nan())
    }

    fn step_cost(&self, from: Cell, to: Cell) -> Option<f64> {
        self.weight(Cell::new(from.x, to.y)).and(self.weight(Cell::new(to.x, from.y)))?;
        let (left, entered) = (self.weight(from)?, self.weight(to)?);
        let weight = if self.charge == Charge::Mean { (left + entered) / 2.0 } else { entered };
        Some(weight * f64::from(to.x - from.x).hypot((to.y - from.y).into()))
    }

    /// Dijkstra's algorithm in `f64`.
    fn costs_to(&self, goal: Cell) -> Vec<f64> {
        let mut costs = vec![f64::INFINITY; self.weights.len()];
        let mut open = BinaryHeap::from([Reverse((0, goal.x, goal.y))]);
        while let Some(Reverse((bits, x, y))) = open.pop() {
            let (cell, cost) = (Cell::new(x, y), f64::from_bits(bits));
            if costs[self.index(cell).unwrap()].is_infinite() {
                costs[self.index(cell).unwrap()] = cost;
                for from in STEPS.map(|step| moved(cell, step)) {
                    let through = self.step_cost(from, cell).map(|step| (cost + step).to_bits());
                    open.extend(through.map(|bits| Reverse((bits, from.x, from.y))));
                }
            }
        }
        costs
    }
}

fn errors_are_within_their_bounds(backend: Backend) {
    let (mut engine, dice) = (engine(backend), &mut Dice::new(1));
    for (range, charge) in
        [10.0_f32, 1e3, 1e5].into_iter().flat_map(|it| [(it, Charge::Entered), (it, Charge::Mean)])
    {
        let noise =
            (0..96 * 96).map(|_| 0.013 * range.powf(dice.roll(0..=999) as f32 / 999.0)).collect();
        for weights in [generate::raster(96, 96, range, 3), noise] {
            let raster = Raster { side: 96, weights, charge };
            let map = raster.map();
            let (goal, scale) = (dice.open_cell(&map), map.scale().unwrap());
            assert!(map.rounding_error() < 0.001, "{range}: {}", map.rounding_error());
            let requests =
                Vec::from_iter((0..40).map(|_| Request::new(dice.open_cell(&map), goal)));
            let (scene, least) =
                (Scene { map, profile: Profile::default(), requests }, raster.costs_to(goal));

            let mut excesses = Vec::new();
            for path in scene
                .solve(&mut engine, Algorithm::Landmarks)
                .iter()
                .filter(|it| it.cells().count() > 1)
            {
                let cells = Vec::from_iter(path.cells());
                let cost: f64 =
                    cells.windows(2).map(|it| raster.step_cost(it[0], it[1]).unwrap()).sum();
                assert!((scale.value_of(path.cost().unwrap()) / cost - 1.0).abs() < 0.001);
                excesses.push(cost / least[raster.index(cells[0]).unwrap()] - 1.0);
            }
            assert!(excesses.len() > 30 && excesses.iter().all(|&it| it < 0.01), "{excesses:?}");
            assert!(excesses.iter().sum::<f64>() < 0.001 * excesses.len() as f64, "{excesses:?}");

            let layer = scene.add_to(&mut engine);
            let field = engine.field(layer, &FieldSpec::new(goal)).unwrap();
            let grid = engine.read_field(&field).unwrap();
            for (cell, least) in cells(&scene.map).zip(least) {
                let cost = grid.sample(cell).cost.map_or(f64::INFINITY, |it| scale.value_of(it));
                assert!(
                    cost == least || (cost / least - 1.0).abs() < 0.001,
                    "{cell}: {cost}, {least}"
                );
            }
        }
    }
}

fn a_field_tells_of_its_overflow(backend: Backend) {
    let options = WeightOptions::default().scale(CostScale::new(1e9).unwrap());
    let map = Map::from_weights_with(9, 1, &[1, 1, 1, 1, 1, 1, 1, 0, 1], options).unwrap();
    let (mut engine, profile) = (engine(backend), Profile::default());
    let layer = Scene { map, profile, requests: Vec::new() }.add_to(&mut engine);
    let mut overflow = |spec: FieldSpec| {
        let field = engine.field(layer, &spec).unwrap();
        engine.read_field(&field).unwrap().overflow()
    };
    assert_eq!(overflow(FieldSpec::new((0, 0))), Some(Cell::new(5, 0)));
    assert_eq!(overflow(FieldSpec::new((2, 0))), None);
    assert_eq!(
        overflow(FieldSpec::new((0, 0)).with_cost_limit(pathwave::Cost(4_100_000_000))),
        None
    );
}

fn each_type_of_number_makes_the_same_map() {
    let map = Map::from_weights(4, 1, &[300_u16, 0, 0, 65_535]).unwrap();
    assert_eq!(Map::from_weights(4, 1, &[300_u32, 0, 0, 65_535]).unwrap(), map);
    assert_eq!(Map::from_weights(4, 1, &[300.0, f32::NAN, f32::INFINITY, 65_535.0]).unwrap(), map);
    let options = WeightOptions::default().no_data(-3.4028235e38);
    assert_eq!(
        Map::from_weights_with(4, 1, &[300.0, f32::MIN, -0.0, 65_535.0], options).unwrap(),
        map
    );
    assert_eq!(
        cells(&map).map(|it| map.weight(it)).collect::<Vec<_>>(),
        [Some(300.0), None, None, Some(65_535.0)]
    );

    for bad in [-1.0, f64::NEG_INFINITY, 1e-200, f64::MAX] {
        let error = Map::from_weights(2, 2, &[1.0, 1.0, bad, 1.0]).unwrap_err();
        assert!(
            matches!(error, ModelError::WeightRange { cell: Cell { x: 0, y: 1 }, .. }),
            "{error}"
        );
    }
    assert!(Map::from_weights(1, 1, &[f32::NAN]).unwrap().scale().is_some());
}

fn the_scale_is_coarse_only_where_paths_need_it() {
    let snake = generate::snake(200, 199);
    let weighted = |weight: f64| {
        let of = |cell: Cell| if cell == Cell::new(0, 0) { 1.0 } else { weight };
        let weights = cells(&snake).map(|it| f64::from(snake.terrain(it).unwrap().0) * of(it));
        Map::from_weights(200, 199, &Vec::from_iter(weights)).unwrap()
    };
    // The snake has 20,098 steps.
    for (weight, is_precise) in [(3.0, true), (395.0, true), (420.0, false), (1e9, false)] {
        let map = weighted(weight);
        assert_eq!(map.rounding_error() < 0.001, is_precise, "{weight}");
        let (scale, requests) = (map.scale().unwrap(), vec![Request::new((0, 0), (0, 198))]);
        let paths = Scene { map, profile: Profile::default(), requests }.solve_on_cpu();
        let path = paths.get(0).unwrap();
        assert_eq!(path.status(), Status::Found);
        let cost = (path.cells().count() - 1) as f64 * weight;
        assert!((scale.value_of(path.cost().unwrap()) / cost - 1.0).abs() < 0.001);
    }

    // Costly cells that no cheapest path crosses are no reason.
    let dice = &mut Dice::new(1);
    let weights = Vec::from_iter((0..512 * 512).map(|_| if dice.chance(12) { 1e5 } else { 1.0 }));
    assert!(Map::from_weights(512, 512, &weights).unwrap().rounding_error() < 0.001);
}

fn a_scale_that_is_given_back_makes_the_same_map() {
    let mut map = Map::from_weights(40, 40, &generate::raster(40, 40, 1e3, 1)).unwrap();
    let scale = map.scale();
    map.set_weight((3, 3), *map.weight_range().unwrap().end()).unwrap();
    map.set_weight((4, 4), *map.weight_range().unwrap().start()).unwrap();
    assert_eq!(map.scale(), scale);
    let saved = Vec::from_iter(cells(&map).map(|it| map.weight(it).unwrap_or(0.0)));
    let options = WeightOptions::default().scale(scale);
    assert_eq!(Map::from_weights_with(40, 40, &saved, options).unwrap(), map);
}

fn the_extremes_of_a_coarse_map_can_be_given_back() {
    for nth in 0..200 {
        let weights = [1.0 + f64::from(nth) / 7.0, 2.0e8 + 1234.1 * f64::from(nth)];
        let mut map = Map::from_weights(2, 1, &weights).unwrap();
        let options = WeightOptions::default().scale(map.scale());
        assert_eq!(Map::from_weights_with(2, 1, &weights, options).unwrap(), map);
        for cell in [(0, 0), (1, 0)] {
            map.set_weight(cell, map.weight(cell).unwrap()).unwrap();
        }
    }
}

/// It covers a costly cell wherever it stands, which a unit of one cell never need enter.
fn a_large_unit_does_not_overflow_within_the_promised_range() {
    let weight = |ix: usize| if ix % 2 + ix / 300 % 2 == 0 { 21_000.0 } else { 1.5 };
    let map = Map::from_weights(300, 300, &Vec::from_iter((0..90_000).map(weight))).unwrap();
    let (scale, mut engine) = (map.scale().unwrap(), engine(Backend::Cpu));
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, Profile::default().with_unit_size(2).unwrap()).unwrap();
    let paths = engine.solve(layer, &[Request::new((1, 1), (297, 297))]).unwrap();
    let cost = scale.value_of(paths.iter().next().unwrap().cost().unwrap());
    assert!((cost / (296.0 * 2f64.sqrt() * 21_000.0) - 1.0).abs() < 0.001, "{cost}");
}

fn an_edit_out_of_range_changes_nothing() {
    let (map, mut engine) = (Map::from_weights(2, 1, &[0.5, 2.5]).unwrap(), engine(Backend::Cpu));
    let (id, range) = (engine.add_map(map.clone()), map.weight_range().unwrap());
    for weight in [-1.0, range.start() * 0.99, range.end() * 1.01] {
        let edits = [Edit::set_weight((0, 0), 1.0), Edit::set_weight((1, 0), weight)];
        let error = engine.edit_map(id, &edits).unwrap_err();
        assert!(matches!(error, Error::Model(ModelError::WeightRange { .. })), "{error}");
    }
    assert!(engine.edit_map(id, &[Edit::set_terrain((0, 0), Terrain::OPEN)]).is_err());
    assert_eq!(engine.map(id).unwrap(), &map);

    let mut bytes = Map::new(1, 1, &[1]).unwrap();
    assert_eq!(bytes.set_weight((0, 0), 1.0), Err(ModelError::NeedsWideWeights));
}

fn what_needs_bytes_is_refused() {
    let map = Map::from_weights(2, 1, &[0.5, 0.5]).unwrap();
    let scene = Scene::plain(map.clone(), 1);
    let mut engine = engine(Backend::Cpu);
    let mut refusal = |algorithm| scene.try_solve(&mut engine, algorithm).unwrap_err();
    assert_eq!(refusal(Algorithm::Jps), Error::Jumps(JumpRefusal::WideWeights));
    assert_eq!(refusal(Algorithm::Labels), Error::Labels(JumpRefusal::WideWeights));
    let no_diffusion = Error::Model(ModelError::NeedsTerrains("diffusion"));
    assert_eq!(refusal(Algorithm::Diffusion), no_diffusion);
    let layer = scene.add_to(&mut engine);
    assert_eq!(engine.diffusion(layer).unwrap_err(), no_diffusion);

    let (map, slow) =
        (engine.add_map(map), Profile::default().with_weight(Terrain::OPEN, Weight::new(2)));
    assert!(matches!(engine.add_layer(map, slow), Err(Error::Model(ModelError::NeedsTerrains(_)))));
}
