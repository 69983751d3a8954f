//! Crowds that keep apart.

use std::collections::HashSet;

use pathwave::{
    AgentId, AgentSpec, AgentState, AgentStatus, Backend, Cell, CrowdError, CrowdSimulation,
    Destination, DiagonalRule, Edit, Engine, Error, FieldSpec, Formation, HexLayout, Link, Map,
    Profile, Side, Terrain,
};
use pathwave_tests::crowd::{
    CrowdScene, Overlaps, centre, crowd_error, crowd_on, distance, is_at_rest, step,
};
use pathwave_tests::harness::{Trial, gpu_test, on_both_backends, test};
use pathwave_tests::solver::engine;
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends: a_saved_crowd_of_version_1_goes_on];
    let on_cpu = trials![test:
        small_scenes_finish_without_deep_overlaps,
        terrain_slows_an_agent_and_it_keeps_to_roads,
        an_own_path_is_walked_point_by_point,
        edits_are_followed,
        a_round_trip_is_not_cut_short_by_those_who_are_back,
        an_agent_whose_goal_was_built_on_takes_another_of_its_field,
        a_velocity_is_that_of_the_last_step,
        a_few_that_hinder_each_other_all_arrive,
        a_pile_on_one_point_parts,
        the_light_and_those_at_rest_make_way,
        a_jam_without_a_way_out_is_stuck,
        ids_stay_valid_and_bad_batches_change_nothing,
        a_formation_has_a_place_for_each,
        what_cannot_work_is_refused,
    ];
    let on_gpu = trials![gpu_test: a_small_budget_loses_nothing];
    on_both.into_iter().flatten().chain(on_cpu).chain(on_gpu).collect()
}

fn open(width: u32, height: u32) -> Map {
    Map::from_fn(width, height, |_| Terrain::OPEN).unwrap()
}

/// The agents after each step, until none is moving any more.
fn play(
    engine: &mut Engine,
    crowd: &mut CrowdSimulation,
    most_steps: usize,
) -> Vec<Vec<AgentState>> {
    let mut frames = Vec::new();
    let is_done = |it: &AgentState| it.status != AgentStatus::Moving && it.velocity == [0.0; 2];
    while frames.last().is_none_or(|it: &Vec<_>| !it.iter().all(is_done)) {
        frames.push(step(engine, crowd, 1));
        assert!(
            frames.len() <= most_steps,
            "{:?}",
            frames.last().unwrap().iter().find(|it| !is_done(it))
        );
    }
    frames
}

fn a_saved_crowd_of_version_1_goes_on(backend: Backend) {
    let (mut engine, scene) = (engine(backend), CrowdScene::door(24));
    let mut crowd = scene.start(&mut engine);
    let ids = Vec::from_iter(engine.read_agents(&crowd).unwrap().iter().map(|it| it.id));
    let (field, path) = (
        FieldSpec::new((60, 9)).with_goal_radius(1),
        Destination::Path([(9, 9), (9, 20)].map(Cell::from).into()),
    );
    crowd.send(&[(ids[0], field.into()), (ids[1], path), (ids[2], Destination::Stay)]).unwrap();
    engine.step_crowd(&mut crowd, 50).unwrap();
    crowd.remove(&ids[3..4]).and(crowd.send(&[(ids[4], (3, 3).into())])).unwrap();
    let stored = include_bytes!("../../files/version-1.crowd");
    assert_eq!(engine.save_crowd(&crowd).unwrap(), stored);
    let mut restored = engine.restore_crowd(crowd.layer(), stored).unwrap();
    assert_eq!(step(&mut engine, &mut restored, 100), step(&mut engine, &mut crowd, 100));
}

fn a_small_budget_loses_nothing() {
    let scene = CrowdScene::gathering(50);
    let mut engines = [Backend::Gpu, Backend::Cpu]
        .map(|it| Engine::builder().backend(it).gpu_memory(2 << 20).build().unwrap());
    let outcomes = engines.each_mut().map(|engine| {
        let mut crowd = scene.start(engine);
        engine.step_crowd(&mut crowd, 5).unwrap();
        let many = engine.add_agents(&mut crowd, &vec![AgentSpec::at((1, 1)); 20_000]).unwrap();
        if crowd.buffer().is_some() {
            assert!(matches!(engine.step_crowd(&mut crowd, 1), Err(Error::BudgetTooSmall { .. })));
        }
        crowd.remove(&many).unwrap();
        (crowd.buffer().is_some(), engine.save_crowd(&crowd).unwrap())
    });
    assert_eq!([outcomes[0].0, outcomes[1].0], [true, false]);
    assert!(outcomes[0].1 == outcomes[1].1);
}

fn small_scenes_finish_without_deep_overlaps() {
    let scenes = [
        CrowdScene::ring(60),
        CrowdScene::corridor(6),
        CrowdScene::crossing(6),
        CrowdScene::door(120),
        CrowdScene::gathering(250),
    ];
    for scene in scenes {
        let (mut engine, mut overlaps) = (engine(Backend::Cpu), Overlaps::default());
        let mut crowd = scene.start(&mut engine);
        let frames = play(&mut engine, &mut crowd, 1200);
        frames.iter().for_each(|it| overlaps.add_agents(it));
        assert!(
            overlaps.percent_deep() < 1.0 && overlaps.deepest < 0.5,
            "{}: {overlaps:?}",
            scene.name
        );
        let last = frames.last().unwrap();
        assert!(is_at_rest(last), "{}", scene.name);
        for (agent, &(_, goal)) in last.iter().zip(&scene.agents) {
            let n_mates = scene.agents.iter().filter(|it| it.1 == goal).count() as f64;
            assert!(
                distance(agent.position, centre(goal)) < 0.8 * n_mates.sqrt(),
                "{}: {agent:?}",
                scene.name
            );
        }
        assert_eq!(&step(&mut engine, &mut crowd, 50), last, "{} jitters", scene.name);
    }
}

fn terrain_slows_an_agent_and_it_keeps_to_roads() {
    let mut engine = engine(Backend::Cpu);
    let mut n_steps_on = |map: Map| {
        let mut crowd = crowd_on(
            &mut engine,
            map,
            &[AgentSpec::at((0, 0)).with_speed(0.125).with_destination((30, 0))],
        );
        play(&mut engine, &mut crowd, 2000).len() as f64
    };
    let is_about = |n_steps: f64, cost: f64| (0.97..1.05).contains(&(n_steps * 0.125 / cost));
    assert!(is_about(n_steps_on(open(31, 4)), 30.0));
    assert!(is_about(n_steps_on(Map::from_fn(31, 4, |_| Terrain(4)).unwrap()), 120.0));
    assert!(is_about(n_steps_on(Map::from_weights(31, 4, &[2.5; 124]).unwrap()), 75.0));
    assert!(is_about(n_steps_on(Map::from_weights(31, 4, &[0.5; 124]).unwrap()), 30.0));
    // Two cells of swamp lead to a road, and two back.
    let with_road = Map::from_fn(31, 4, |it| Terrain(if it.y == 3 { 1 } else { 4 })).unwrap();
    assert!(n_steps_on(with_road) * 0.125 < 56.0);
}

fn an_own_path_is_walked_point_by_point() {
    let points = [(10, 2), (17, 15), (2, 9), (10, 2)].map(Cell::from);
    let mut map = open(20, 20);
    (8..16).for_each(|y| map.set_terrain((9, y), Terrain::WALL).unwrap());
    let mut engine = engine(Backend::Cpu);
    let mut crowd = crowd_on(
        &mut engine,
        map,
        &[AgentSpec::at((1, 1)).with_destination(Destination::Path(points.into()))],
    );
    let frames = play(&mut engine, &mut crowd, 700);
    let mut positions = frames.iter().map(|it| it[0].position);
    for point in points {
        assert!(positions.any(|it| distance(it, centre(point)) < 2.2), "{point}");
    }
    assert_eq!(positions.next_back(), Some(centre(points[3])));
}

fn edits_are_followed() {
    for destination in [
        Destination::from((28, 2)),
        FieldSpec::new((28, 2)).into(),
        Destination::Path([Cell::new(28, 2)].into()),
    ] {
        let mut engine = engine(Backend::Cpu);
        let map = engine.add_map(open(30, 12));
        let layer = engine.add_layer(map, Profile::default()).unwrap();
        let mut crowd = engine.crowd_simulation(layer).unwrap();
        engine
            .add_agents(&mut crowd, &[AgentSpec::at((1, 2)).with_destination(destination)])
            .unwrap();
        let cell = step(&mut engine, &mut crowd, 20)[0].cell();

        engine
            .edit_map(
                map,
                &[
                    Edit::set_terrain(cell, Terrain::WALL),
                    Edit::fill((15, 0), (15, 11), Terrain::WALL),
                ],
            )
            .unwrap();
        let shut_in = step(&mut engine, &mut crowd, 1)[0];
        assert_eq!(
            (shut_in.status, shut_in.cell().x.abs_diff(cell.x) + shut_in.cell().y.abs_diff(cell.y)),
            (AgentStatus::NoPath, 1)
        );
        engine.edit_map(map, &[Edit::set_terrain((15, 10), Terrain::OPEN)]).unwrap();
        assert_eq!(step(&mut engine, &mut crowd, 30)[0].status, AgentStatus::Moving);
        engine
            .edit_map(
                map,
                &[
                    Edit::add_thin_wall((15, 10), Side::West),
                    Edit::set_terrain((15, 0), Terrain::OPEN),
                ],
            )
            .unwrap();
        assert_eq!(play(&mut engine, &mut crowd, 500).last().unwrap()[0].position, [28.5, 2.5]);
    }
}

fn a_round_trip_is_not_cut_short_by_those_who_are_back() {
    let round_trip = Destination::Path([(10, 10), (40, 10), (10, 10)].map(Cell::from).into());
    let wave = |x| (0..36).map(move |ix| AgentSpec::at((x + ix % 6, 7 + ix / 6)));
    let wave = |x| Vec::from_iter(wave(x).map(|it| it.with_destination(round_trip.clone())));
    let mut engine = engine(Backend::Cpu);
    let mut crowd = crowd_on(&mut engine, open(50, 20), &wave(0));
    play(&mut engine, &mut crowd, 1500);
    engine.add_agents(&mut crowd, &wave(0)).unwrap();
    let frames = play(&mut engine, &mut crowd, 1500);
    assert!((36..72).all(|ix| frames.iter().any(|it| it[ix].position[0] > 31.0)));
}

fn an_agent_whose_goal_was_built_on_takes_another_of_its_field() {
    let mut engine = engine(Backend::Cpu);
    let map = engine.add_map(open(30, 9));
    let layer = engine.add_layer(map, Profile::default()).unwrap();
    let mut crowd = engine.crowd_simulation(layer).unwrap();
    let agent = AgentSpec::at((1, 4)).with_destination(FieldSpec::to_any([(6, 4), (25, 4)]));
    let ids = engine.add_agents(&mut crowd, &[agent.clone(), agent]).unwrap();
    let resting = play(&mut engine, &mut crowd, 300).pop().unwrap();
    let nearer = usize::from(resting[1].cell() == Cell::new(6, 4));
    assert_ne!(resting[1 - nearer].cell(), Cell::new(6, 4));
    crowd.remove(&[ids[nearer]]).unwrap();
    engine.edit_map(map, &[Edit::set_terrain((6, 4), Terrain::WALL)]).unwrap();
    assert_eq!(step(&mut engine, &mut crowd, 300)[0].position, [25.5, 4.5]);
}

fn a_velocity_is_that_of_the_last_step() {
    let mut engine = engine(Backend::Cpu);
    let mut crowd =
        crowd_on(&mut engine, open(30, 3), &[AgentSpec::at((0, 1)).with_destination((29, 1))]);
    let before = step(&mut engine, &mut crowd, 20)[0];
    engine.add_agents(&mut crowd, &[AgentSpec::at((20, 0)).with_speed(12.0)]).unwrap();
    assert_eq!(engine.read_agents(&crowd).unwrap()[0], before);
    assert!(
        [before, step(&mut engine, &mut crowd, 1)[0]]
            .iter()
            .all(|it| (it.velocity[0] - 0.15).abs() < 0.002)
    );
}

fn a_few_that_hinder_each_other_all_arrive() {
    let walk = |from: (i32, i32), to: (i32, i32)| AgentSpec::at(from).with_destination(to);
    let walled =
        |gap| Map::from_fn(21, 21, |it| Terrain((it.x != 10 || it.y == gap).into())).unwrap();
    let evenly_round_one_goal =
        [(4, 7), (16, 7), (10, 17)].map(|it| walk(it, (10, 10)).with_radius(1.0));
    let both_ways_through_a_door = [walk((4, 10), (16, 10)), walk((16, 10), (4, 10))];
    let round_the_end_of_a_wall = Vec::from_iter((0..12).map(|y| walk((9, y), (11, y))));
    let of_all_masses = Vec::from_iter(
        (0..40)
            .map(|ix| walk((ix % 8, ix / 8), (16, 10)).with_mass([1, u16::MAX][ix as usize % 2])),
    );
    for (map, agents) in [
        (open(21, 21), &evenly_round_one_goal[..]),
        (walled(10), &both_ways_through_a_door),
        (walled(20), &round_the_end_of_a_wall),
        (walled(10), &of_all_masses),
    ] {
        let (mut engine, mut overlaps) = (engine(Backend::Cpu), Overlaps::default());
        let mut crowd = crowd_on(&mut engine, map, agents);
        let frames = play(&mut engine, &mut crowd, 2500);
        frames.iter().for_each(|it| overlaps.add_agents(it));
        assert!(overlaps.deepest < 0.2, "{overlaps:?}");
        assert!(
            frames.last().unwrap().iter().all(|it| it.status == AgentStatus::Arrived),
            "{agents:?}"
        );
    }
}

fn a_pile_on_one_point_parts() {
    let (mut engine, mut overlaps) = (engine(Backend::Cpu), Overlaps::default());
    let mut crowd = crowd_on(&mut engine, open(80, 80), &vec![AgentSpec::at((40, 40)); 1000]);
    overlaps.add_agents(&step(&mut engine, &mut crowd, 400));
    assert!(overlaps.deepest < 0.1, "{overlaps:?}");
}

fn the_light_and_those_at_rest_make_way() {
    let mut engine = engine(Backend::Cpu);
    let head_on = [(2, 17, 20), (17, 2, 2000)]
        .map(|(from, to, mass)| AgentSpec::at((from, 5)).with_mass(mass).with_destination((to, 5)));
    let mut crowd = crowd_on(&mut engine, open(20, 11), &head_on);
    let frames = play(&mut engine, &mut crowd, 150);
    let [light, heavy] = [0, 1]
        .map(|ix| frames.iter().map(|it| (it[ix].position[1] - 5.5).abs()).fold(0.0, f64::max));
    assert!(light > 3.0 * heavy, "{light} and {heavy}");

    // A rank fills a corridor, lets one through, and closes again.
    let rank = (0..4).map(|y| AgentSpec::at((10, y)).with_destination((10, y)));
    let agents = Vec::from_iter(rank.chain([AgentSpec::at((1, 1)).with_destination((18, 1))]));
    let mut crowd = crowd_on(&mut engine, open(20, 4), &agents);
    let last = play(&mut engine, &mut crowd, 250).pop().unwrap();
    assert_eq!(
        Vec::from_iter(last.iter().map(AgentState::cell)),
        [(10, 0), (10, 1), (10, 2), (10, 3), (18, 1)].map(Cell::from)
    );
}

fn a_jam_without_a_way_out_is_stuck() {
    let mut engine = engine(Backend::Cpu);
    let head_on =
        [(0, 9), (9, 0)].map(|(from, to)| AgentSpec::at((from, 0)).with_destination((to, 0)));
    let mut crowd = crowd_on(&mut engine, open(10, 1), &head_on);
    assert!(step(&mut engine, &mut crowd, 100).iter().all(|it| it.status == AgentStatus::Moving));
    let are_stuck =
        |_| step(&mut engine, &mut crowd, 50).iter().all(|it| it.status == AgentStatus::Stuck);
    assert!((0..60).any(are_stuck));
    crowd.remove(&[AgentId::from_bits(1)]).unwrap();
    assert_eq!(step(&mut engine, &mut crowd, 80)[0].status, AgentStatus::Arrived);
}

fn ids_stay_valid_and_bad_batches_change_nothing() {
    let (mut engine, good) = (engine(Backend::Cpu), AgentSpec::at((1, 1)));
    let mut crowd = crowd_on(&mut engine, Map::new(3, 2, &[0, 1, 1, 1, 1, 1]).unwrap(), &[]);
    let ids = engine.add_agents(&mut crowd, &vec![good.clone(); 3]).unwrap();
    crowd.remove(&ids[1..2]).unwrap();
    let newcomer = engine.add_agents(&mut crowd, std::slice::from_ref(&good)).unwrap()[0];
    assert!(newcomer.index() == 1 && crowd.contains(newcomer) && !crowd.contains(ids[1]));
    assert_eq!(
        Vec::from_iter(step(&mut engine, &mut crowd, 1).iter().map(|it| it.id)),
        [ids[0], newcomer, ids[2]]
    );

    let before = engine.save_crowd(&crowd).unwrap();
    assert_eq!(crowd_error(crowd.remove(&ids)), CrowdError::UnknownAgent(ids[1]));
    let orders = [(ids[0], FieldSpec::new((2, 0)).into()), (ids[2], (3, 0).into())];
    assert!(
        crowd_error(crowd.send(&orders)).to_string().starts_with("agent 1: the cell (3, 0) of its")
    );
    for (bad, word) in [
        (AgentSpec::new([f64::NAN, 1.0]), "outside"),
        (AgentSpec::new([-1e-9, 1.0]), "outside"),
        (AgentSpec::new([0.99, 0.99]), "wall"),
        (good.clone().with_radius(0.0), "radius"),
        (good.clone().with_radius(f64::INFINITY), "radius"),
        (good.clone().with_speed(13.0), "32 radii"),
        (good.clone().with_speed(-1e-9), "speed"),
        (good.clone().with_speed(f64::NAN), "speed"),
        (good.clone().with_mass(0), "mass"),
        (good.clone().with_destination(Destination::Path([].into())), "no cells"),
        (good.clone().with_destination(FieldSpec::from_source((1, 1))), "outward"),
    ] {
        let message = crowd_error(engine.add_agents(&mut crowd, &[good.clone(), bad])).to_string();
        assert!(message.starts_with("agent 1") && message.contains(word), "{message}");
    }
    assert!(engine.save_crowd(&crowd).unwrap() == before);
}

fn a_formation_has_a_place_for_each() {
    let (mut engine, scene) = (engine(Backend::Cpu), CrowdScene::door(60));
    let mut crowd = scene.start(&mut engine);
    let agents = engine.read_agents(&crowd).unwrap();
    let ids = Vec::from_iter(agents.iter().map(|it| it.id));
    let places = engine.send_formation(&mut crowd, &ids, &Formation::around((48, 10))).unwrap();
    assert_eq!(HashSet::<&Cell>::from_iter(&places).len(), 60);
    assert!(places.iter().all(|it| it.x < 50 && distance(centre(*it), [48.5, 10.5]) < 6.0));
    for (a, b) in (0..60).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let along = |axis: usize| {
            (agents[a].position[axis] - agents[b].position[axis])
                * (centre(places[a])[axis] - centre(places[b])[axis])
        };
        assert!(along(0) + along(1) >= 0.0, "{a} and {b} cross");
    }
    assert!(
        play(&mut engine, &mut crowd, 600).pop().unwrap().iter().map(AgentState::cell).eq(places)
    );

    // One place of the line is in the wall, and so is replaced.
    let line = Formation::around((48, 10)).with_shape([(-4, 0), (-2, 0), (2, 0)]);
    let places = engine.send_formation(&mut crowd, &ids[..3], &line).unwrap();
    assert_eq!(HashSet::from_iter(places), HashSet::from([44, 46, 48].map(|x| Cell::new(x, 10))));

    let mut crowd = crowd_on(&mut engine, open(3, 3), &vec![AgentSpec::at((1, 1)); 10]);
    let outcome = engine.send_formation(&mut crowd, &ids[..10], &Formation::around((1, 1)));
    assert!(matches!(crowd_error(outcome), CrowdError::NoRoom { n_places: 9, .. }));
}

fn what_cannot_work_is_refused() {
    let (mut engine, mut linked) = (engine(Backend::Cpu), open(4, 4));
    linked.add_link(Link::new((0, 0), (3, 3), 1.0).unwrap()).unwrap();
    for (map, rule, word) in [
        (open(4, 4).with_hexagons(HexLayout::OddR), DiagonalRule::BothFree, "hexagons"),
        (linked, DiagonalRule::BothFree, "links"),
        (open(4, 4), DiagonalRule::OneFree, "corners"),
    ] {
        let map = engine.add_map(map);
        let layer = engine.add_layer(map, Profile::default().with_diagonal_rule(rule)).unwrap();
        assert!(engine.crowd_simulation(layer).unwrap_err().to_string().contains(word));
    }
    let [small, large] = [4, 5].map(|side| crowd_on(&mut engine, open(side, side), &[]));
    let bytes = engine.save_crowd(&small).unwrap();
    assert_eq!(
        crowd_error(engine.restore_crowd(large.layer(), &bytes)),
        CrowdError::OtherMap(4, 4)
    );
    assert_eq!(crowd_error(engine.restore_crowd(small.layer(), b"PWLABELS")), CrowdError::NotCrowd);
    assert_eq!(
        pathwave_tests::solver::engine(Backend::Cpu).read_agents(&small),
        Err(Error::UnknownLayer(small.layer()))
    );
}
