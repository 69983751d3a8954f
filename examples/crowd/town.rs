//! The map: a walled town on a river, among woods and rocks.

use glam::{Vec2, vec2};
use pathwave::{Cell, Map, ModelError, Terrain};

pub const WIDTH: u32 = 480;
pub const HEIGHT: u32 = 270;
pub const N_TEAMS: usize = 3;
pub const FIRST_GOALS: [Cell; N_TEAMS] =
    [Cell::new(150, 135), Cell::new(410, 62), Cell::new(385, 218)];
/// Under the default profile, a terrain's number is its weight.
const WOOD: Terrain = Terrain(3);

pub fn map() -> Result<Map, ModelError> {
    let mut dice = fastrand::Rng::with_seed(7);
    let mut discs = |count, radii: std::ops::Range<u32>| -> Vec<_> {
        let mut disc = |_| {
            (
                vec2(dice.f32() * WIDTH as f32, dice.f32() * HEIGHT as f32),
                dice.u32(radii.clone()) as f32,
            )
        };
        (0..count).map(&mut disc).collect()
    };
    let (rocks, woods) = (discs(150, 2..8), discs(22, 10..24));
    let centre = |cell: Cell| vec2(cell.x as f32, cell.y as f32);
    Map::from_fn(WIDTH, HEIGHT, |cell| {
        let (here, from_square) = (centre(cell), centre(cell) - centre(FIRST_GOALS[0]));
        let is_in =
            |discs: &[(Vec2, f32)]| discs.iter().any(|&(at, radius)| here.distance(at) < radius);
        let from_river = (here.x - 305.0 - 22.0 * (here.y / 38.0).sin()).abs();
        match () {
            () if FIRST_GOALS.iter().any(|&goal| here.distance(centre(goal)) < 20.0) => {
                Terrain::OPEN
            }
            () if from_square.length() < 112.0 => Terrain((!is_built_on(from_square)).into()),
            () if from_river < 6.0 => Terrain(((cell.y + 32) % 54 < 9).into()),
            () if from_river > 14.0 && is_in(&rocks) => Terrain::WALL,
            () if is_in(&woods) => WOOD,
            () => Terrain::OPEN,
        }
    })
}

/// Rings of houses, whose gaps do not line up.
fn is_built_on(from_square: Vec2) -> bool {
    let (radius, ring) = (from_square.length(), (from_square.length() / 18.0).floor());
    let n_houses = if ring == 5.0 { 7.0 } else { 2.0 + 4.0 * ring };
    let along =
        (from_square.to_angle() / std::f32::consts::TAU * n_houses + 0.37 * ring).rem_euclid(1.0);
    let from_gap = along * radius * std::f32::consts::TAU / n_houses;
    ring < 6.0 && radius % 18.0 > 10.0 && from_gap > 8.0
}

/// Any cell that is no wall, unless they are very few.
pub fn open_cell(map: &Map, dice: &mut fastrand::Rng) -> Cell {
    let cells =
        std::iter::repeat_with(|| Cell::new(dice.i32(0..WIDTH as i32), dice.i32(0..HEIGHT as i32)));
    cells.take(64).find(|&cell| map.terrain(cell) != Some(Terrain::WALL)).unwrap_or(Cell::new(0, 0))
}
