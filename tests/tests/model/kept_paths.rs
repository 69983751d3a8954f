//! Paths that a unit keeps: their geometry, whether they are cut, and how they are saved with their world.

use std::fmt::Debug;

use pathwave::{
    Algorithm, Backend, Cell, DiagonalRule, HexLayout, Inflation, Link, LinkId, LinkKind, Map,
    Options, OwnedPath, Path, Profile, Request, Side, Terrain,
};
use pathwave_tests::generate::Dice;
use pathwave_tests::reference::{Reference, centre};
use pathwave_tests::scene::{Scene, random_edit};
use pathwave_tests::solver::{engine, for_seeds};
use serde::Serialize;
use serde::de::DeserializeOwned;

fn gap(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Where `path` may change its heading. One move in offset coordinates zigzags among hexagons.
fn bends(path: Path<'_>) -> Vec<Cell> {
    if path.hex_layout().is_some() {
        path.cells().collect()
    } else {
        path.turning_points().collect()
    }
}

/// The position after `distance` along `path`, and the bends beyond it.
fn walk(map: &Map, path: Path<'_>, mut distance: f64) -> ([f64; 2], Vec<Cell>) {
    let centre = |cell| centre(map, cell);
    let mut ahead = bends(path);
    let mut at = centre(ahead.remove(0));
    while let Some(next) = ahead.first().copied().map(centre) {
        if distance < gap(at, next) {
            return (
                [0, 1].map(|axis| at[axis] + (next[axis] - at[axis]) * distance / gap(at, next)),
                ahead,
            );
        }
        (distance, at) = (distance - gap(at, next), centre(ahead.remove(0)));
    }
    (at, ahead)
}

#[test]
fn a_path_is_followed_along_its_lines() {
    let mut engine = engine(Backend::Cpu);
    for_seeds(40, |seed| {
        let (scene, dice) = (Scene::any(seed, 50), &mut Dice::new(!seed));
        let (has_squares, centre) = (scene.map.hex_layout().is_none(), |it| centre(&scene.map, it));
        let options = Options::from(Algorithm::Auto).smooth(has_squares && dice.chance(50));
        let paths = scene.solve(&mut engine, options);
        for path in paths.iter().filter(|it| it.cost().is_some()) {
            let turns = Vec::from_iter(bends(path).into_iter().map(centre));
            let length: f64 = turns.windows(2).map(|pair| gap(pair[0], pair[1])).sum();
            assert!((path.length() - length).abs() < 1e-9);

            let (spacing, mut owned) = (dice.pick(&[0.3371, 2.9173, 500.0]), OwnedPath::from(path));
            let poses = Vec::from_iter(path.poses(spacing).unwrap());
            assert_eq!(poses.len(), (length / spacing).ceil() as usize + 1);
            for (ix, pose) in poses.into_iter().enumerate() {
                let distance = ix as f64 * spacing;
                let (position, mut ahead) = walk(&scene.map, path, distance);
                assert!(gap(pose.position, position) < 1e-9);
                assert_eq!(owned.pose(), Some(pose));
                assert!((owned.remaining_length() - (length - distance).max(0.0)).abs() < 1e-9);
                assert!(gap(centre(owned.cell().unwrap()), position) < 1.2);
                if let Some(next) = ahead.first().copied().map(centre) {
                    let ((sin, cos), far) = (pose.heading().sin_cos(), gap(position, next));
                    assert!(gap([position[0] + far * cos, position[1] + far * sin], next) < 1e-6);
                }
                ahead.retain(|&cell| path.turning_points().any(|it| it == cell));
                assert_eq!(owned.next_turn(), ahead.first().copied());
                assert_eq!(Vec::from_iter(owned.remaining()), ahead);
                let foreseen = owned.pose_after(spacing);
                owned.advance(spacing);
                assert_eq!(owned.pose(), foreseen);
            }
        }
    });
}

#[test]
fn travel_time_keeps_to_the_speed_limits() {
    let mut engine = engine(Backend::Cpu);
    for_seeds(30, |seed| {
        let scene =
            Scene::wide(seed, 40).at_times_hexagonal(seed).for_robots(&mut Dice::new(!seed));
        let centre = |cell| centre(&scene.map, cell);
        for path in scene.solve(&mut engine, Algorithm::Auto).iter() {
            let steps = path.cells().zip(path.cells().skip(1));
            let speed = |cell| 2.5 * f64::from(scene.map.speed_limit(cell)) / 100.0;
            let time: f64 = steps.map(|(from, to)| gap(centre(from), centre(to)) / speed(to)).sum();
            assert!((path.travel_time(&scene.map, 2.5) - time).abs() <= 1e-9 * time);
        }
    });
}

#[test]
fn only_what_lies_ahead_cuts_a_path() {
    let (mut engine, mut n_cut) = (engine(Backend::Cpu), 0);
    for_seeds(60, |seed| {
        let (scene, dice) = (Scene::any(seed, 40), &mut Dice::new(!seed));
        let map = engine.add_map(scene.map.clone());
        let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
        let paths = engine.solve(layer, &scene.requests).unwrap();
        engine.edit_map(map, &[(); 4].map(|()| random_edit(dice, &scene.map))).unwrap();
        let reference = Reference::new(engine.map(map).unwrap(), &scene.profile);
        for path in paths.iter() {
            let (steps, mut owned) =
                (Vec::from_iter(path.cells().zip(path.cells().skip(1))), OwnedPath::from(path));
            for (ix, &(from, to)) in steps.iter().enumerate() {
                let half = gap(centre(&scene.map, from), centre(&scene.map, to)) / 2.0;
                owned.advance(half);
                let is_shut = |&(from, to): &(Cell, Cell)| {
                    reference.step_cost(from, (to.x - from.x, to.y - from.y)).is_none()
                };
                let is_cut = steps[ix..].iter().any(is_shut);
                assert_eq!(engine.is_cut(layer, &owned), Ok(is_cut));
                n_cut += usize::from(is_cut);
                owned.advance(half);
            }
        }
    });
    assert!(n_cut > 100);
}

fn assert_comes_back<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    let (text, bytes) =
        (serde_json::to_string(value).unwrap(), postcard::to_allocvec(value).unwrap());
    assert_eq!(&serde_json::from_str::<T>(&text).unwrap(), value);
    assert_eq!(&postcard::from_bytes::<T>(&bytes).unwrap(), value);
}

#[test]
fn what_is_saved_comes_back_the_same() {
    let mut engine = engine(Backend::Cpu);
    for_seeds(40, |seed| {
        let dice = &mut Dice::new(!seed);
        let scene = Scene::any(seed, 30).for_robots(dice);
        assert_comes_back(&(scene.map.clone(), scene.profile.clone()));
        let is_smoothed = scene.map.hex_layout().is_none() && dice.chance(50);
        let options = Options::from(Algorithm::Hpa).smooth(is_smoothed);
        for mut path in scene.solve(&mut engine, options).iter().map(OwnedPath::from) {
            path.advance(f64::from(dice.roll(0..=200)) / 7.0);
            assert_comes_back(&path);
        }
    });
}

type Saved = (Map, Map, Profile, OwnedPath);

fn saved_game() -> Saved {
    let mut terrains = Map::from_fn(4, 2, |cell| Terrain((cell.x + cell.y) as u8)).unwrap();
    terrains.close_move((1, 0), Side::South).unwrap();
    let mut weights = Map::from_weights(2, 2, &[0.25, f64::NAN, 3.0, 700.0]).unwrap();
    weights.set_speed_limit((0, 1), 40).unwrap();
    let profile =
        Profile::default().with_radius(2).with_inflation(Inflation::new(5, 0.15).unwrap());
    let requests = vec![Request::new((0, 1), (3, 0))];
    let scene = Scene { map: terrains.clone(), profile: Profile::default(), requests };
    let mut path = OwnedPath::from(scene.solve_on_cpu().get(0).unwrap());
    path.advance(1.3);
    (terrains, weights, profile.with_diagonal_rule(DiagonalRule::OneFree), path)
}

const VERSION_1: &str = include_str!("../../files/version-1.json");

#[test]
fn version_1_still_opens() {
    assert_eq!(serde_json::from_str::<Saved>(VERSION_1).unwrap(), saved_game());
    assert_eq!(
        postcard::from_bytes(include_bytes!("../../files/version-1.postcard")),
        Ok(saved_game())
    );
    let newer =
        serde_json::from_str::<Saved>(&VERSION_1.replace(r#""version":1"#, r#""version":4"#));
    assert!(newer.unwrap_err().to_string().contains("saved in format 4"));
}

/// The same world in hexagons, with a move closed that no square has.
fn saved_hexagons() -> Saved {
    let (terrains, weights, ..) = saved_game();
    let mut terrains = terrains.with_hexagons(HexLayout::EvenQ);
    terrains.close_move_to((2, 0), (3, 1)).unwrap();
    let requests = vec![Request::new((0, 1), (3, 0))];
    let scene = Scene { map: terrains.clone(), profile: Profile::default(), requests };
    let mut path = OwnedPath::from(scene.solve_on_cpu().get(0).unwrap());
    path.advance(1.3);
    (terrains, weights.with_hexagons(HexLayout::OddR), scene.profile, path)
}

#[test]
fn version_2_still_opens() {
    let text = include_str!("../../files/version-2.json");
    assert_eq!(serde_json::from_str::<Saved>(text).unwrap(), saved_hexagons());
    assert_eq!(
        postcard::from_bytes(include_bytes!("../../files/version-2.postcard")),
        Ok(saved_hexagons())
    );
}

/// The same maps on two floors each, and a path that takes a link between them.
fn saved_links() -> Saved {
    let (terrains, weights, ..) = saved_hexagons();
    let [mut terrains, weights] =
        [terrains, weights].map(|it| Map::from_floors([&it, &it]).unwrap());
    let stairs = Link::new((2, 1), terrains.cell_on(1, (1, 1)), 0.1).unwrap();
    terrains.set_link(LinkId(7), stairs.with_kind(LinkKind(3))).unwrap();
    let requests = vec![Request::new((0, 1), terrains.cell_on(1, (3, 0)))];
    let profile = Profile::default().with_link_kinds([LinkKind(3), LinkKind(200)]);
    let scene = Scene { map: terrains.clone(), profile, requests };
    let mut path = OwnedPath::from(scene.solve_on_cpu().get(0).unwrap());
    assert!(path.advance_through_link(9.0).is_some());
    (terrains, weights, scene.profile, path)
}

#[test]
fn version_3_still_opens() {
    let text = include_str!("../../files/version-3.json");
    assert_eq!(serde_json::from_str::<Saved>(text).unwrap(), saved_links());
    assert_eq!(
        postcard::from_bytes(include_bytes!("../../files/version-3.postcard")),
        Ok(saved_links())
    );
}

#[test]
fn a_damaged_save_is_refused_or_usable() {
    [saved_game(), saved_hexagons(), saved_links()].iter().for_each(damage_each_byte);
}

fn damage_each_byte(saved: &Saved) {
    let (bytes, mut engine, mut n_refused) =
        (postcard::to_allocvec(saved).unwrap(), engine(Backend::Cpu), 0);
    for (ix, flip) in (0..bytes.len()).flat_map(|ix| [1, 0x40, 0x80].map(|flip| (ix, flip))) {
        let mut damaged = bytes.clone();
        damaged[ix] ^= flip;
        let Ok((terrains, weights, profile, path)) = postcard::from_bytes::<Saved>(&damaged) else {
            n_refused += 1;
            continue;
        };
        for map in [terrains, weights].map(|map| engine.add_map(map)) {
            for profile in [profile.clone(), Profile::default()] {
                if let Ok(layer) = engine.add_layer(map, profile) {
                    engine.solve(layer, &[Request::new((0, 1), (1, 1))]).unwrap();
                    engine.is_cut(layer, &path).unwrap();
                }
            }
        }
        assert!(path.remaining_length() >= 0.0);
    }
    assert!(n_refused > 100);
}
