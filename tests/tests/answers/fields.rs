//! Fields are exact, the same on both backends, and the same repaired as built afresh.

use pathwave::{
    Algorithm, Backend, Cell, Cost, DiffusionRun, Edit, Engine, Error, FieldDetail, FieldGrid,
    FieldSpec, Flow, Length, Map, ModelError, Request, Terrain,
};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, gpu_test, on_both_backends};
use pathwave_tests::reference::{Reference, Way, cells, is_within};
use pathwave_tests::scene::{SIDES, Scene, random_fill, random_length};
use pathwave_tests::solver::{assert_same, engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        every_cell_is_the_reference_s,
        a_repair_equals_a_rebuild,
        following_fields_gives_the_paths_of_a_star,
        a_winding_field_converges,
        a_field_that_missed_many_edits_is_rebuilt,
        bad_cells_change_nothing,
    ];
    let on_gpu = trials![gpu_test: fields_count_against_the_budget_until_dropped, the_budget_that_an_error_names_is_enough];
    on_both.into_iter().flatten().chain(on_gpu).collect()
}

struct Wish {
    goals: Vec<(Cell, Cost)>,
    limit: Option<Cost>,
    radius: Length,
    is_outward: bool,
}

impl Wish {
    fn random(dice: &mut Dice, scene: &Scene) -> Self {
        let steps = |dice: &mut Dice, most| {
            Cost(scene.profile.step_costs().straight().saturating_mul(dice.roll(0..=most)))
        };
        let costliest_start = dice.pick(&[0, 0, 30]);
        let goals = (0..dice.pick(&[1, 1, 2, 9]))
            .map(|_| (dice.cell(&scene.map), steps(dice, costliest_start)))
            .collect();
        let (limit, reach) = (dice.chance(25).then(|| steps(dice, 80)), dice.pick(&[0, 0, 6]));
        Self { goals, limit, radius: random_length(dice, reach), is_outward: dice.chance(50) }
    }

    fn spec(&self) -> FieldSpec {
        let spec = FieldSpec::with_starting_costs(self.goals.iter().copied())
            .with_cost_limit(self.limit)
            .with_goal_radius(self.radius);
        if self.is_outward { spec.outward() } else { spec }
    }

    /// Holds each cell of `grid` to the reference, and follows it to its goal.
    fn check(&self, scene: &Scene, grid: &FieldGrid) {
        let reference = Reference::new(&scene.map, &scene.profile);
        let near = |cell| {
            self.goals
                .iter()
                .enumerate()
                .filter(move |(_, (goal, _))| is_within(&scene.map, self.radius, cell, *goal))
        };
        let fitting = cells(&scene.map).filter(|&cell| reference.fits(cell));
        let seeds =
            fitting.flat_map(|cell| near(cell).map(move |(_, (_, cost))| (cell, cost.0.into())));
        let way = if self.is_outward { Way::FromEnds } else { Way::ToEnds };
        let mut to_go = reference.distances(way, seeds);
        let bound = self.limit.map_or(Cost::MAX, |limit| limit.min(Cost::MAX));
        to_go.retain(|&cell, &mut (cost, _)| reference.fits(cell) && cost <= bound.0.into());
        for cell in cells(&scene.map) {
            let cost = to_go.get(&cell).map(|&(cost, _)| Cost(cost as u32));
            let (flow, goal, link) = match near(cell).find(|(_, goal)| Some(goal.1) == cost) {
                _ if cost.is_none() => (Flow::Unreached, None, None),
                Some((goal_ix, _)) => (Flow::Arrived, Some(goal_ix), None),
                None => {
                    let hop = reference.first_best_hop(way, &to_go, cell).unwrap();
                    (Flow::Toward(hop.other), grid.sample(hop.other).goal, hop.link)
                }
            };
            let it = grid.sample(cell);
            assert_eq!((it.flow, it.cost, it.goal, it.link), (flow, cost, goal, link), "{cell}");
        }
    }
}

fn built_on_cpu(scene: &Scene, spec: &FieldSpec) -> FieldGrid {
    let mut engine = engine(Backend::Cpu);
    let layer = scene.add_to(&mut engine);
    let field = engine.field(layer, spec).unwrap();
    engine.read_field(&field).unwrap()
}

fn every_cell_is_the_reference_s(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(40, |seed| {
        let (scene, dice) = (Scene::any(seed, 100), &mut Dice::new(!seed));
        let scene = if seed % 5 < 2 { scene.with_links(&mut Dice::new(seed)) } else { scene };
        let wishes = [(); 3].map(|()| Wish::random(dice, &scene));
        let mut specs: Vec<_> = wishes.iter().map(Wish::spec).collect();
        specs.push(specs[0].clone().with_detail(FieldDetail::Directions));
        let layer = scene.add_to(&mut engine);
        let fields = engine.fields(layer, &specs).unwrap();
        let grids: Vec<_> = fields.iter().map(|field| engine.read_field(field).unwrap()).collect();
        wishes.iter().zip(&grids).for_each(|(wish, grid)| wish.check(&scene, grid));

        let probed: Vec<_> =
            cells(&scene.map).chain([Cell::new(-1, 0), Cell::new(0, i32::MAX)]).collect();
        for ((field, grid), spec) in fields.iter().zip(&grids).zip(&specs) {
            assert!(*grid == built_on_cpu(&scene, spec));
            let samples = engine.sample_field(field, &probed).unwrap();
            assert!(samples.into_iter().eq(probed.iter().map(|&cell| grid.sample(cell))));
        }
        for cell in probed {
            let (full, small) = (grids[0].sample(cell), grids[3].sample(cell));
            assert_eq!((small.flow, small.cost, small.goal), (full.flow, None, None));
        }
    });
}

fn random_edit(dice: &mut Dice, map: &Map, wish: &Wish) -> Edit {
    let cell = if dice.chance(15) { dice.pick(&wish.goals).0 } else { dice.cell(map) };
    let mut beyond = |at: i32, side: u32| (at + dice.pick(&[0, 0, 3, 8, 40])).min(side as i32 - 1);
    let opposite = Cell::new(beyond(cell.x, map.width()), beyond(cell.y, map.height()));
    match dice.roll(0..=7) {
        0 => Edit::close_move(cell, dice.pick(&SIDES)),
        1 => Edit::open_move(cell, dice.pick(&SIDES)),
        2 => Edit::add_thin_wall(cell, dice.pick(&SIDES)),
        _ => random_fill(dice, map, opposite, cell),
    }
}

fn a_repair_equals_a_rebuild(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(40, |seed| {
        let (mut scene, dice) = (Scene::any(seed, 140), &mut Dice::new(!seed));
        if seed.is_multiple_of(5) {
            scene = scene.with_links(&mut Dice::new(seed));
        }
        let wish = Wish::random(dice, &scene);
        let spec = wish.spec().with_detail(if dice.chance(10) {
            FieldDetail::Directions
        } else {
            FieldDetail::Full
        });
        let map = engine.add_map(scene.map.clone());
        let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
        let mut field = engine.field(layer, &spec).unwrap();
        for _ in 0..5 {
            let before = engine.read_field(&field).unwrap();
            for _ in 0..dice.roll(1..=2) {
                let edits: Vec<_> =
                    (0..dice.roll(1..=3)).map(|_| random_edit(dice, &scene.map, &wish)).collect();
                assert!(engine.edit_map(map, &edits).unwrap() > field.map_version());
            }
            assert!(engine.read_field(&field).unwrap() == before);
            engine.repair_field(&mut field).unwrap();
            scene.map = engine.map(map).unwrap().clone();
            assert_eq!(Ok(field.map_version()), engine.map_version(map));
            assert!(engine.read_field(&field).unwrap() == built_on_cpu(&scene, &spec));
        }
        // Searches see the edits too.
        assert_same(&engine.solve(layer, &scene.requests).unwrap(), &scene.solve_on_cpu());
    });
}

fn following_fields_gives_the_paths_of_a_star(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(40, |seed| {
        let mut scene = Scene::any(seed, 70);
        let shared = scene.requests[0].goals().to_vec();
        let crowd: Vec<_> = scene
            .requests
            .iter()
            .map(|r| Request::to_any(r.start(), &shared[..]).with_cost_limit(r.cost_limit()))
            .collect();
        scene.requests.extend(crowd);
        assert_same(&scene.solve(&mut engine, Algorithm::Field), &scene.solve_on_cpu());
    });
}

/// The corridor crosses each tile sixteen times, so this takes many submissions.
fn a_winding_field_converges(backend: Backend) {
    let (scene, mut engine) = (Scene::plain(generate::snake(130, 127), 0), engine(backend));
    let layer = scene.add_to(&mut engine);
    let field = engine.field(layer, &FieldSpec::new((0, 0))).unwrap();
    let far_end = engine.sample_field(&field, &[Cell::new(0, 126)]).unwrap()[0];
    assert_eq!(far_end.cost, Some(Cost((64 * 130 + 62) * 169)));
}

fn a_field_that_missed_many_edits_is_rebuilt(backend: Backend) {
    let (mut scene, mut engine) =
        (Scene::plain(generate::noise(40, 40, 0, 1, 1), 0), engine(backend));
    let (map, spec) = (engine.add_map(scene.map.clone()), FieldSpec::new((0, 0)));
    let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
    let mut field = engine.field(layer, &spec).unwrap();
    engine.edit_map(map, &[Edit::fill((38, 30), (38, 39), Terrain::WALL)]).unwrap();
    engine.edit_map(map, &[Edit::set_terrain((1, 1), Terrain::OPEN); 4096]).unwrap();
    engine.repair_field(&mut field).unwrap();
    let repaired = engine.read_field(&field).unwrap();
    scene.map = engine.remove_map(map).unwrap();
    assert!(repaired == built_on_cpu(&scene, &spec));
    assert_eq!(engine.read_field(&field), Err(Error::UnknownLayer(layer)));
}

fn bad_cells_change_nothing(backend: Backend) {
    let (scene, mut engine) = (Scene::plain(generate::noise(8, 8, 0, 1, 1), 0), engine(backend));
    let map = engine.add_map(scene.map.clone());
    let (layer, version) = (engine.add_layer(map, scene.profile).unwrap(), engine.map_version(map));
    let off_map = Error::Model(ModelError::OffMap { cell: Cell::new(8, 0), width: 8, height: 8 });
    let edits =
        [Edit::set_terrain((0, 0), Terrain::WALL), Edit::fill((0, 0), (8, 0), Terrain::WALL)];
    assert_eq!(engine.edit_map(map, &edits), Err(off_map.clone()));
    assert_eq!((engine.map(map), engine.map_version(map)), (Ok(&scene.map), version));
    assert_eq!(engine.field(layer, &FieldSpec::new((8, 0))).unwrap_err(), off_map);
}

fn the_budget_that_an_error_names_is_enough() {
    let scene = Scene::plain(generate::noise(70, 70, 0, 1, 1), 0);
    for diffuses in [false, true] {
        let attempt = |budget| {
            let mut engine = Engine::builder().backend(Backend::Gpu).gpu_memory(budget).build()?;
            let layer = scene.add_to(&mut engine);
            if !diffuses {
                let field = engine.field(layer, &FieldSpec::new((0, 0)))?;
                return engine.read_field(&field);
            }
            let mut diffusion = engine.diffusion(layer)?;
            engine.diffuse(&mut diffusion, &DiffusionRun::until_settled().with_goal((0, 0), 1))?;
            engine.read_field(diffusion.field())
        };
        let Err(Error::BudgetTooSmall { needed, .. }) = attempt(1000) else {
            panic!("1000 bytes sufficed")
        };
        assert_eq!(attempt(needed).unwrap().sample((0, 0)).flow, Flow::Arrived);
    }
}

/// The layer takes 32 KiB, a full field 72 and one of directions 8.
fn fields_count_against_the_budget_until_dropped() {
    let mut engine = Engine::builder().backend(Backend::Gpu).gpu_memory(200 << 10).build().unwrap();
    let scene = Scene::plain(generate::noise(128, 128, 10, 5, 1), 12);
    let (layer, spec) = (scene.add_to(&mut engine), FieldSpec::new(scene.requests[0].start()));
    let held = engine.fields(layer, &[spec.clone(), spec.clone()]).unwrap();
    assert!(matches!(engine.field(layer, &spec), Err(Error::BudgetTooSmall { .. })));
    assert!(engine.read_field(&held[1]).unwrap() == built_on_cpu(&scene, &spec));
    assert_eq!(held[0].buffer().map(|buffer| buffer.size()), Some((72 << 10) + 32));
    drop(held);
    assert!(engine.fields(layer, &vec![spec.with_detail(FieldDetail::Directions); 10]).is_ok());
    assert_same(&scene.solve(&mut engine, Algorithm::Field), &scene.solve_on_cpu());
}
