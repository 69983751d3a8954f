//! A layer holds exactly the legal moves, whether it is built afresh or brought up to date.

use pathwave::{Map, Profile, Side};
use pathwave_model::{Direction, Layer, Rect, apply_edits};
use pathwave_tests::generate::Dice;
use pathwave_tests::reference::Reference;
use pathwave_tests::scene::{Scene, close_random_move, random_fill};
use pathwave_tests::solver::for_seeds;

#[test]
fn every_step_is_the_reference_s() {
    for_seeds(80, |seed| {
        let Scene { map, profile, .. } = Scene::any(seed, 50);
        let (layer, reference) =
            (Layer::new(&map, profile.clone()), Reference::new(&map, &profile));
        for point in layer.extent().rect().points() {
            for direction in Direction::TIE_ORDER {
                let cost = layer
                    .allows(point, direction)
                    .then(|| layer.cost_into(point.step(direction), direction));
                let expected = reference.step_cost(point.cell(), direction.offset());
                assert_eq!(
                    cost,
                    expected.map(|cost| cost.try_into().unwrap_or(u32::MAX)),
                    "{point:?}"
                );
            }
        }
    });
}

#[test]
fn a_refresh_equals_a_fresh_build() {
    for_seeds(80, |seed| {
        let (Scene { mut map, profile, .. }, dice) = (Scene::any(seed, 130), &mut Dice::new(!seed));
        let mut layer = Layer::new(&map, profile.clone());
        for _ in 0..6 {
            let mut edit = |dice: &mut Dice| {
                if dice.chance(25) {
                    // A thin wall changes the cell beyond it, too.
                    let point = layer.extent().point(close_random_move(dice, &mut map)).unwrap();
                    return Rect::at(point).grown(1, layer.extent());
                }
                let centre = Rect::at(layer.extent().point(dice.cell(&map)).unwrap());
                let rect = centre.grown(dice.roll(0..=5), layer.extent());
                let corners =
                    [rect.points().next(), rect.points().last()].map(|it| it.unwrap().cell());
                let fill = random_fill(dice, &map, corners[0], corners[1]);
                apply_edits(&mut map, &[fill]).unwrap();
                rect
            };
            let edited: Vec<_> = (0..dice.roll(1..=4)).map(|_| edit(dice)).collect();
            layer.refresh(&map, &edited);
            assert!(layer == Layer::new(&map, profile.clone()), "after {edited:?}");
        }
    });
}

#[test]
fn a_one_way_ring_is_one_region_in_the_table() {
    let mut map = Map::new(2, 2, &[1_u8; 4]).unwrap();
    for (cell, side) in
        [((0, 0), Side::South), ((1, 0), Side::West), ((1, 1), Side::North), ((0, 1), Side::East)]
    {
        map.close_move(cell, side).unwrap();
    }
    let layer = Layer::new(&map, Profile::default());
    let table = layer.region_table().unwrap();
    let region = |&label: &u16| table[table[0] as usize + usize::from(label)];
    assert!(table.len() > 2, "the ring has several components");
    assert_eq!(Vec::from_iter(layer.component_labels().iter().map(region)), [table[1]; 4]);
}
