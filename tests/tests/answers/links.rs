//! Links and floors. The tests of fields have links in some of their scenes.

use pathwave::{
    Algorithm, Backend, Cell, Cost, Crowd, Edit, Error, FieldSpec, Link, LinkId, Map, ModelError,
    Options, OverlayEdit, OwnedPath, Paths, Profile, Request, Scheduler, Status, Submission,
    Terrain, Weight,
};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, on_both_backends, test};
use pathwave_tests::reference::{Answer, Reference, cells};
use pathwave_tests::scene::{Scene, even_edit, random_link};
use pathwave_tests::solver::{assert_same, engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        any_request_has_the_reference_s_answer,
        labels_settle_ties_between_links,
        edits_take_effect_and_break_paths,
        a_matrix_has_the_costs_of_the_paths,
    ];
    let anywhere = trials![test:
        a_floor_answers_as_it_would_alone,
        paths_between_floors_are_the_reference_s,
        regions_count_links,
        neither_many_doors_nor_many_ties_cost_much,
        an_overlay_that_blocks_all_links_can_use_the_landmarks_of_its_base,
        a_path_tells_its_floors_and_its_links,
        ten_thousand_doors_in_a_row_are_passed,
        the_scheduler_keeps_the_links_of_paths,
        a_bad_edit_changes_nothing,
        what_cannot_follow_links_is_refused_with_the_reason,
    ];
    on_both.into_iter().flatten().chain(anywhere).collect()
}

fn link(from: impl Into<Cell>, to: impl Into<Cell>, cost: f64) -> Link {
    Link::new(from, to, cost).unwrap()
}

/// lavapipe takes long over a field for each request.
fn n_cases(backend: Backend, on_cpu: u32) -> u32 {
    if backend == Backend::Cpu { on_cpu } else { on_cpu / 20 }
}

fn any_request_has_the_reference_s_answer(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(n_cases(backend, 120), |seed| {
        let dice = &mut Dice::new(!seed);
        let scene = Scene::any(seed, 48).with_links(dice);
        let scene = if dice.chance(40) { scene.for_robots(dice).with_areas(dice) } else { scene };
        scene.assert_all_right(&mut engine);
    });
}

fn labels_settle_ties_between_links(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(n_cases(backend, 120), |seed| {
        let dice = &mut Dice::new(!seed);
        let open = Scene::plain(generate::noise(14, 9, dice.pick(&[0, 25]), 1, seed), 40);
        let scene = if dice.chance(50) { Scene::even(seed, 48) } else { open }.with_links(dice);
        let algorithms = [Algorithm::Labels, Algorithm::Landmarks, Algorithm::AStar];
        let n_tried = if backend == Backend::Cpu { 3 } else { 1 };
        scene.assert_right(&Vec::from_iter(
            algorithms[..n_tried].iter().map(|&it| scene.solve(&mut engine, it)),
        ));
    });
}

fn edits_take_effect_and_break_paths(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(n_cases(backend, 20), |seed| {
        let dice = &mut Dice::new(seed);
        let mut scene = Scene::plain(generate::noise(40, 30, 30, 1, seed), 12).with_links(dice);
        let map = engine.add_map(scene.map.clone());
        let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
        let mut paths = engine.solve(layer, &scene.requests).unwrap();
        for _ in 0..5 {
            let version = engine.map_version(map).unwrap();
            let taken = Vec::from_iter(paths.iter().flat_map(|path| path.links()).map(|it| it.id));
            let edit = match dice.roll(0..=3) {
                0 if !taken.is_empty() => Edit::remove_link(dice.pick(&taken)),
                1 if !taken.is_empty() => Edit::set_link_cost(dice.pick(&taken), 9.0),
                2 => even_edit(dice, &scene.map),
                _ => Edit::set_link(LinkId(dice.roll(0..=20)), random_link(dice, &scene.map)),
            };
            engine.edit_map(map, &[edit]).unwrap();
            scene.map = engine.map(map).unwrap().clone();

            let broken = engine.broken_paths(layer, version, paths.iter()).unwrap();
            for (ix, path) in paths.iter().enumerate() {
                assert_eq!(broken.contains(&ix), !can_follow(&scene, path.into()), "{path:?}");
                assert_eq!(engine.is_cut(layer, &path.into()), Ok(broken.contains(&ix)));
            }
            let mut answers = scene.exact_answers(&mut engine, layer);
            scene.assert_right(&answers);
            paths = answers.swap_remove(0);
        }
    });
}

fn can_follow(scene: &Scene, Answer { cells, links, .. }: Answer) -> bool {
    let reference = Reference::new(&scene.map, &scene.profile);
    let is_open = |(ix, &[from, to]): (usize, &[Cell; 2])| match links.iter().find(|it| it.0 == ix)
    {
        None => reference.step_cost(from, (to.x - from.x, to.y - from.y)).is_some(),
        Some(&(_, id)) => scene.map.link(id).is_some_and(|it| {
            [it.from(), it.to()] == [from, to]
                && scene.profile.allows_link(it.kind())
                && reference.fits(from)
                && reference.fits(to)
        }),
    };
    let mut hops = cells.windows(2).map(|ends| ends.try_into().unwrap()).enumerate();
    hops.all(is_open) && cells.last().is_none_or(|&end| reference.fits(end))
}

fn a_matrix_has_the_costs_of_the_paths(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(n_cases(backend, 40), |seed| {
        let dice = &mut Dice::new(!seed);
        let scene = Scene::even(seed, 40).with_links(dice);
        let [starts, goals] = [(); 2]
            .map(|()| Vec::from_iter((0..dice.pick(&[1, 4, 30])).map(|_| dice.cell(&scene.map))));
        let (layer, reference) =
            (scene.add_to(&mut engine), Reference::new(&scene.map, &scene.profile));
        for algorithm in [Algorithm::Auto, Algorithm::Labels] {
            let table = engine.cost_matrix(layer, &starts, &goals, algorithm).unwrap();
            for (goal_ix, &goal) in goals.iter().enumerate() {
                let to_go = reference.costs_to_go(reference.fits(goal).then_some((goal, 0)));
                for (start_ix, start) in starts.iter().enumerate() {
                    let cost = to_go
                        .get(start)
                        .filter(|&&it| reference.fits(*start) && it <= Cost::MAX.0.into());
                    assert_eq!(table.get(start_ix, goal_ix), cost.map(|&it| Cost(it as u32)));
                }
            }
        }
    });
}

/// Other floors of the same kind as `map`, and `map` among them.
fn among_others(dice: &mut Dice, map: &Map) -> (Map, usize) {
    let mut other = || {
        let (width, height) = (dice.roll(1..=40), dice.roll(1..=40));
        let terrains = generate::noise(width, height, 20, 1, width.into());
        let weight = |cell| {
            terrains.terrain(cell).map_or(0.0, |it| {
                f64::from(it.0) * map.weight_range().map_or(1.0, |it| *it.start())
            })
        };
        let options = pathwave::WeightOptions::default().scale(map.scale()).charge(map.charge());
        let wide = map.scale().map(|_| {
            Map::from_weights_with(
                width,
                height,
                &Vec::from_iter(cells(&terrains).map(weight)),
                options,
            )
            .unwrap()
        });
        map.hex_layout().into_iter().fold(wide.unwrap_or(terrains), Map::with_hexagons)
    };
    let mut floors = vec![other(), other(), other()];
    let floor = dice.roll(0..=3) as usize;
    floors.insert(floor, map.clone());
    (Map::from_floors(&floors).unwrap(), floor)
}

/// `request` on `floor`, unless it names a cell that the floor does not have.
fn on_floor(request: &Request, map: &Map, floor: usize) -> Option<Request> {
    let place = |cell| Some(map.cell_on(floor, cell)).filter(|&it| map.floor_of(it).is_some());
    let goals: Vec<_> = request.goals().iter().copied().map(place).collect::<Option<_>>()?;
    let ends = match request.is_to_rect() {
        true => Request::to_rect(place(request.start())?, goals[0], goals[1]),
        false => Request::to_any(place(request.start())?, goals),
    };
    let ends = ends.with_goal_radius(request.goal_radius()).with_snap(request.snap());
    let ends = ends.with_partial(request.allows_partial()).with_escape(request.allows_escape());
    Some(ends.with_cost_limit(request.cost_limit()))
}

fn a_floor_answers_as_it_would_alone() {
    let mut engine = engine(Backend::Cpu);
    for_seeds(150, |seed| {
        let dice = &mut Dice::new(!seed);
        let mut alone = Scene::any(seed, 40).for_robots(dice).with_areas(dice);
        if dice.chance(30) {
            alone = alone.with_links(dice);
        }
        // A unit that flies over walls must not cross to another floor.
        if alone.map.scale().is_none() && dice.chance(30) {
            alone.profile = alone.profile.with_weight(Terrain::WALL, Weight::new(1));
        }
        let (map, floor) = among_others(dice, &alone.map);
        alone.requests.retain(|it| on_floor(it, &map, floor).is_some());
        let requests = alone.requests.iter().filter_map(|it| on_floor(it, &map, floor)).collect();
        let whole = Scene { map, profile: alone.profile.clone(), requests };
        let [expected, paths] = [&alone, &whole].map(|it| it.solve(&mut engine, Algorithm::AStar));
        for (path, expected) in paths.iter().zip(expected.iter()) {
            assert_eq!((path.status(), path.cost()), (expected.status(), expected.cost()));
            assert!(
                path.cells()
                    .map(|it| whole.map.floor_of(it))
                    .eq(expected.cells().map(|it| Some((floor, it))))
            );
        }
    });
}

fn paths_between_floors_are_the_reference_s() {
    let mut engine = engine(Backend::Cpu);
    for_seeds(30, |seed| {
        let dice = &mut Dice::new(!seed);
        let Scene { map, profile, .. } = Scene::any(seed, 30);
        let (map, _) = among_others(dice, &map);
        let on_floors = Vec::from_iter(cells(&map).filter(|&it| map.floor_of(it).is_some()));
        let mut request = |_| {
            let request = Request::new(dice.pick(&on_floors), dice.pick(&on_floors));
            request
                .with_partial(dice.chance(50))
                .with_snap(dice.pick(&[0, 4]))
                .with_goal_radius(dice.pick(&[0, 5]))
        };
        let requests = Vec::from_iter((0..20).map(&mut request));
        Scene { map, profile, requests }.with_links(dice).assert_all_right(&mut engine);
    });
}

fn an_overlay_that_blocks_all_links_can_use_the_landmarks_of_its_base() {
    let (mut scene, mut engine) =
        (Scene::plain(generate::noise(60, 60, 25, 1, 1), 200), engine(Backend::Cpu));
    let (hub, dice) = (scene.requests[0].start(), &mut Dice::new(1));
    for _ in 0..30 {
        scene.map.add_link(link(dice.open_cell(&scene.map), hub, 0.0)).unwrap();
    }
    let base = scene.add_to(&mut engine);
    let overlay = engine.add_overlay(base).unwrap();
    engine.edit_overlay(overlay, &[OverlayEdit::block(hub)]).unwrap();
    scene.assert_right_under(
        &[(hub, f64::INFINITY)].into(),
        &scene.exact_answers(&mut engine, overlay),
    );
}

/// Two walls have a door in each row. With four directions, most pairs of doors tie.
fn neither_many_doors_nor_many_ties_cost_much() {
    let mut map = Map::from_fn(90, 90, |it| Terrain((it.x % 30 != 29).into())).unwrap();
    for (x, y) in [28, 58].into_iter().flat_map(|x| (0..90).map(move |y| (x, y))) {
        map.add_link(link((x, y), (x + 2, y), 2.0)).unwrap();
    }
    let profile = Profile::default().with_diagonal_rule(pathwave::DiagonalRule::Never);
    let requests = vec![Request::new((0, 0), (80, 89)), Request::new((0, 40), (80, 40))];
    let (scene, mut engine) = (Scene { map, profile, requests }, engine(Backend::Cpu));
    for algorithm in [Algorithm::AStar, Algorithm::Landmarks] {
        let (paths, report) = scene.try_solve(&mut engine, algorithm).unwrap();
        scene.assert_right(&[paths]);
        assert!(report.expansions < 9000, "{algorithm:?}: {report:?}");
    }
}

fn regions_count_links() {
    let mut engine = engine(Backend::Cpu);
    for_seeds(60, |seed| {
        let dice = &mut Dice::new(!seed);
        let scene = Scene::random(seed, 70).with_links(dice);
        let (layer, reference) =
            (scene.add_to(&mut engine), Reference::new(&scene.map, &scene.profile));
        let (regions, start) =
            (engine.regions(layer).unwrap(), scene.map.links().next().unwrap().1.from());
        let origin = reference.fits(start).then_some((start, 0));
        let (from, to) = (reference.costs_from(origin), reference.costs_to_go(origin));
        for cell in cells(&scene.map).filter(|&it| reference.fits(it) && origin.is_some()) {
            assert_eq!(engine.connected(layer, start, cell), Ok(from.contains_key(&cell)));
            let is_both_ways = from.contains_key(&cell) && to.contains_key(&cell);
            assert_eq!(regions.region(cell) == regions.region(start), is_both_ways);
        }
    });
}

/// From one end of a hall, up two flights of stairs with a landing of one cell, and along an attic.
fn house() -> Scene {
    let floors =
        [(4, 1), (1, 1), (3, 2)].map(|(width, height)| generate::noise(width, height, 0, 1, 1));
    let mut map = Map::from_floors(&floors).unwrap();
    let [top, landing, attic] =
        [(2, (0, 1)), (1, (0, 0)), (2, (2, 1))].map(|(floor, it)| map.cell_on(floor, it));
    map.add_link(link(landing, top, 0.0)).unwrap();
    map.add_link(link((3, 0), landing, 2.5)).unwrap();
    Scene { map, profile: Profile::default(), requests: vec![Request::new((0, 0), attic)] }
}

fn a_path_tells_its_floors_and_its_links() {
    let scene = house();
    let paths = scene.solve_on_cpu();
    let path = paths.get(0).unwrap();
    assert_eq!((path.cost(), path.length()), (Some(Cost(5 * 169 + 423)), 5.0));
    let parts = path.parts(&scene.map).into_iter().map(|it| (it.floor, it.turning_points, it.link));
    let expected = [
        (0, vec![(0, 0), (3, 0)], Some(1)),
        (1, vec![(0, 0)], Some(0)),
        (2, vec![(0, 1), (2, 1)], None),
    ];
    assert!(parts.eq(expected.map(|(floor, points, link)| {
        (floor, points.into_iter().map(Cell::from).collect(), link.map(LinkId))
    })));
    assert!(path.links().map(|it| (it.point_ix, it.cell_ix)).eq([(1, 3), (2, 4)]));

    let (mut careful, mut hasty) = (OwnedPath::from(path), OwnedPath::from(path));
    let events = [2.0, 2.0, 0.0, 1.5, 9.0].map(|distance| {
        let link = careful.advance_through_link(distance).map(|it| it.id.0);
        (link, careful.remaining_length(), careful.remaining().len())
    });
    assert_eq!(
        events,
        [(None, 3.0, 4), (Some(1), 2.0, 2), (Some(0), 2.0, 1), (None, 0.5, 1), (None, 0.0, 0)]
    );
    hasty.advance(4.0);
    assert_eq!(hasty.cell(), Some(scene.map.cell_on(2, (1, 1))));

    let first = scene.solve(&mut engine(Backend::Cpu), Options::default().first_turns(2));
    assert!(first.get(0).unwrap().links().eq(path.links().take(1)));

    let landing = Request::new((3, 0), scene.map.cell_on(1, (0, 0)));
    let paths = Scene { requests: vec![landing.clone()], ..scene }.solve_on_cpu();
    let mut only_a_link = OwnedPath::from(paths.get(0).unwrap());
    assert_eq!(
        (only_a_link.cell(), only_a_link.next_turn()),
        (Some(landing.start()), Some(landing.goals()[0]))
    );
    only_a_link.advance(0.0);
    assert_eq!((only_a_link.cell(), only_a_link.next_turn()), (Some(landing.goals()[0]), None));
}

fn ten_thousand_doors_in_a_row_are_passed() {
    let mut map =
        Map::from_fn(400, 101, |it| Terrain((it.x % 2 == 0 && it.y % 2 == 0).into())).unwrap();
    let rooms = Vec::from_iter(
        cells(&map).filter(|&it| map.terrain(it) == Some(Terrain::OPEN)).take(10_001),
    );
    rooms.windows(2).for_each(|ends| _ = map.add_link(link(ends[0], ends[1], 1.0)).unwrap());
    let requests = vec![Request::new(rooms[0], rooms[10_000]), Request::new(rooms[1], rooms[0])];
    let (scene, mut engine) =
        (Scene { map, profile: Profile::default(), requests }, engine(Backend::Cpu));
    let layer = scene.add_to(&mut engine);
    for paths in scene.exact_answers(&mut engine, layer) {
        assert!(paths.iter().map(|it| it.status()).eq([Status::Found, Status::NoPath]));
        assert!(paths.get(0).unwrap().cells().eq(rooms.iter().copied()));
    }
    let refusal = engine.prepare(layer, Algorithm::Labels);
    assert!(matches!(refusal, Err(Error::TooManyLinks { n_links: 10_000, .. })));
}

fn the_scheduler_keeps_the_links_of_paths() {
    let (scene, mut engine) = (house(), engine(Backend::Cpu));
    let layer = scene.add_to(&mut engine);
    let scheduler = Scheduler::new(engine).unwrap();
    let ticket = scheduler.submit(Submission::new(layer, scene.requests.clone())).unwrap();
    assert_same(scheduler.finish(ticket).unwrap().paths(), &scene.solve_on_cpu());
}

fn a_bad_edit_changes_nothing() {
    let (scene, mut engine) = (house(), engine(Backend::Cpu));
    let map = engine.add_map(scene.map.clone());
    let between = cells(&scene.map).find(|&it| scene.map.floor_of(it).is_none()).unwrap();
    for (edit, error) in [
        (Edit::remove_link(LinkId(0)), ModelError::UnknownLink(0)),
        (Edit::set_link_cost(LinkId(1), f64::NAN), ModelError::LinkCost),
        (Edit::set_link(LinkId(1), link((0, 0), between, 1.0)), ModelError::BetweenFloors(between)),
        (Edit::set_link(LinkId(Map::MAX_LINKS), link((0, 0), (1, 0), 1.0)), ModelError::LinkNumber),
    ] {
        assert_eq!(engine.edit_map(map, &[Edit::remove_link(LinkId(0)), edit]), Err(error.into()));
        assert_eq!(engine.map(map), Ok(&scene.map));
    }
    let flat = Map::new(1, 1, &[1]).unwrap();
    let hexagon = flat.clone().with_hexagons(pathwave::HexLayout::OddR);
    for floors in [vec![], vec![&flat, &hexagon], vec![&flat, &scene.map]] {
        assert!(Map::from_floors(floors).is_err());
    }
}

fn what_cannot_follow_links_is_refused_with_the_reason() {
    let (scene, mut engine) = (house(), engine(Backend::Cpu));
    let layer = scene.add_to(&mut engine);
    let algorithms = [Algorithm::Jps, Algorithm::Hpa, Algorithm::Diffusion];
    let all = algorithms.map(Options::from).into_iter().chain([Options::default().smooth(true)]);
    let mut refusals = Vec::from_iter(
        all.map(|it| engine.solve_into(layer, &scene.requests, it, &mut Paths::new()).err()),
    );
    let field = engine.field(layer, &FieldSpec::new((0, 0))).unwrap();
    refusals.push(engine.move_crowd(&mut Crowd::new(Vec::new()), &field).err());
    refusals.extend([engine.diffusion(layer).err(), engine.any_angle(layer).err()]);
    for refusal in refusals {
        assert!(refusal.unwrap().to_string().contains("links"));
    }
    let grounded = Scene { profile: Profile::default().with_link_kinds([]), ..scene };
    assert_eq!(
        grounded.solve(&mut engine, Algorithm::Jps).get(0).unwrap().status(),
        Status::NoPath
    );
}
