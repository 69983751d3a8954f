//! What is particular to hexagons. The other property tests have them in one scene of four.

use pathwave::{
    Algorithm, Backend, Cell, Edit, Error, HexLayout, Inflation, JumpRefusal, Map, ModelError,
    Options, Profile, Request,
};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{Trial, on_both_backends, test};
use pathwave_tests::reference::{Reference, cells, centre, squared_gap};
use pathwave_tests::scene::{LAYOUTS, Scene};
use pathwave_tests::solver::{assert_same, engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_both = trials![on_both_backends:
        open_ground_has_the_tie_rule_s_paths,
        hpa_is_near_the_cheapest,
    ];
    let anywhere = trials![test:
        coordinates_agree_with_the_plane,
        a_point_lies_in_the_hexagon_with_the_nearest_centre,
        what_needs_squares_is_refused_with_the_reason,
    ];
    on_both.into_iter().flatten().chain(anywhere).collect()
}

fn open(layout: HexLayout) -> Map {
    generate::noise(9, 8, 0, 1, 1).with_hexagons(layout)
}

/// Few walls leave the most paths of equal cost, which is where pruning could lose the right one.
fn open_ground_has_the_tie_rule_s_paths(backend: Backend) {
    let mut engine = engine(backend);
    for_seeds(if backend == Backend::Cpu { 40 } else { 8 }, |seed| {
        let dice = &mut Dice::new(seed);
        let map = generate::noise(45, 40, dice.pick(&[0, 2, 15]), dice.pick(&[1, 1, 2]), seed);
        Scene::plain(map.with_hexagons(dice.pick(&LAYOUTS)), 20).assert_all_right(&mut engine);
    });
}

fn hpa_is_near_the_cheapest(backend: Backend) {
    let mut tested = engine(backend);
    for layout in LAYOUTS {
        let scene = Scene::plain(generate::noise(150, 120, 20, 1, 3).with_hexagons(layout), 40);
        let (paths, exact) = (scene.solve(&mut tested, Algorithm::Hpa), scene.solve_on_cpu());
        let [cost, least] = [&paths, &exact]
            .map(|all| all.iter().filter_map(|path| path.cost()).map(|it| it.0).sum::<u32>());
        assert!((least..least + least / 25).contains(&cost), "{layout:?}: {cost} against {least}");
        assert_same(&paths, &scene.solve(&mut engine(Backend::Cpu), Algorithm::Hpa));
    }
}

fn coordinates_agree_with_the_plane() {
    for layout in LAYOUTS {
        let (map, profile) = (open(layout), Profile::default());
        let reference = Reference::new(&map, &profile);
        for from in cells(&map).chain([Cell::new(-3, -5), Cell::new(-4, -2)]) {
            assert_eq!(layout.from_axial(layout.to_axial(from)), from);
            let neighbours = layout.neighbours(from);
            for (ix, &next) in neighbours.iter().enumerate() {
                let after = neighbours[(ix + 1) % 6];
                assert_eq!([from, after].map(|it| squared_gap(&map, it, next)), [1, 1]);
                assert!(map.neighbours(from).any(|it| it == next));
            }
            let costs = reference.costs_from(reference.fits(from).then_some((from, 0)));
            for (to, cost) in costs {
                let ([q, r], [to_q, to_r]) = (layout.to_axial(from), layout.to_axial(to));
                let n_steps = [q - to_q, r - to_r, q + r - to_q - to_r].map(i32::unsigned_abs);
                assert_eq!(n_steps.into_iter().max(), Some(layout.distance(from, to)));
                assert_eq!(u64::from(layout.distance(from, to)) * 169, cost);
            }
        }
    }
}

fn a_point_lies_in_the_hexagon_with_the_nearest_centre() {
    for_seeds(400, |seed| {
        let dice = &mut Dice::new(seed);
        let layout = dice.pick(&LAYOUTS);
        let point = [(); 2].map(|()| f64::from(dice.roll(0..=99_999)) / 9973.0 - 3.0);
        let (map, cell) = (open(layout), layout.cell_at(point));
        let gap = |[x, y]: [f64; 2]| (x - point[0]).hypot(y - point[1]);
        assert!((gap(layout.centre(cell)) - gap(centre(&map, cell))).abs() < 1e-9);
        let is_farther = |other| gap(centre(&map, other)) > gap(centre(&map, cell)) - 1e-9;
        assert!(layout.neighbours(cell).into_iter().all(is_farther));
    });
}

fn what_needs_squares_is_refused_with_the_reason() {
    let (mut engine, usual) = (engine(Backend::Cpu), Profile::default);
    let map = engine.add_map(open(HexLayout::OddR));
    for profile in [
        usual().with_unit_size(2).unwrap(),
        usual().with_radius(1),
        usual().with_inflation(Inflation::new(3, 0.5).unwrap()),
    ] {
        let outcome = engine.add_layer(map, profile);
        assert!(matches!(outcome, Err(Error::Model(ModelError::NeedsSquares(_)))));
    }
    let (from, to) = (Cell::new(0, 0), Cell::new(1, 1));
    let outcome = engine.edit_map(map, &[Edit::close_move_to(from, to)]);
    assert_eq!(outcome, Err(ModelError::NotNeighbours(from, to).into()));

    let scene = Scene {
        map: open(HexLayout::OddR),
        profile: usual(),
        requests: vec![Request::new(from, to)],
    };
    let mut refusal = |options: Options<'_>| scene.try_solve(&mut engine, options).unwrap_err();
    assert_eq!(refusal(Algorithm::Jps.into()), Error::Jumps(JumpRefusal::Hexagons));
    for options in [Algorithm::Labels.into(), Options::default().smooth(true)] {
        assert!(refusal(options).to_string().contains("hexagons"));
    }
}
