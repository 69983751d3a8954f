//! Seeded maps and requests. Golden hashes rest on these, so they must never change.

use std::ops::RangeInclusive;

use pathwave::{Cell, Map, Request, Terrain};

/// SplitMix64. A crate's generator would be free to change its sequence.
#[derive(Clone, Debug)]
pub struct Dice(u64);

impl Dice {
    /// Dice that always roll the same for `seed`.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A number in `range`.
    pub fn roll(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        let n_choices = u64::from(range.end() - range.start()) + 1;
        range.start() + ((bits ^ bits >> 31) % n_choices) as u32
    }

    /// True in `percent` of a hundred rolls.
    pub fn chance(&mut self, percent: u32) -> bool {
        self.roll(0..=99) < percent
    }

    /// One of `choices`.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.roll(0..=choices.len() as u32 - 1) as usize].clone()
    }

    /// Any cell of `map`.
    pub fn cell(&mut self, map: &Map) -> Cell {
        Cell::new(self.roll(0..=map.width() - 1) as i32, self.roll(0..=map.height() - 1) as i32)
    }

    /// A cell of `map` that is no wall. There must be one.
    pub fn open_cell(&mut self, map: &Map) -> Cell {
        let mut cells = (0..1 << 24).map(|_| self.cell(map));
        cells.find(|&cell| map.terrain(cell) != Some(Terrain::WALL)).expect("the map is all wall")
    }
}

/// Each cell is a wall by `wall_percent`, and otherwise has any weight up to `max_weight`.
pub fn noise(width: u32, height: u32, wall_percent: u32, max_weight: u8, seed: u64) -> Map {
    let mut dice = Dice::new(seed);
    map(width, height, |_| match dice.chance(wall_percent) {
        true => Terrain::WALL,
        false => Terrain(dice.roll(1..=max_weight.into()) as u8),
    })
}

/// Rolling ground with weights of 1 to 9, and lakes that are walls.
pub fn hills(width: u32, height: u32, seed: u64) -> Map {
    let octave = |cell, period| value_noise(seed, cell, period);
    map(width, height, |cell| {
        match (4 * octave(cell, 64) + 2 * octave(cell, 24) + octave(cell, 8)) / 7 {
            ..80 => Terrain::WALL,
            altitude => Terrain(((altitude - 80) / 14).clamp(1, 9) as u8),
        }
    })
}

/// A strategy game's: a few large terrains with weights of 2 to 8, cliffs, and roads of weight 1.
pub fn strategy(width: u32, height: u32, seed: u64) -> Map {
    map(width, height, |cell| {
        let noise = |layer: u64, period| value_noise(seed ^ layer, cell, period);
        if [4, 7].into_iter().any(|layer| (noise(layer, 128) - 128).abs() < 2) {
            return Terrain::OPEN;
        } else if 3 * noise(8, 24) + noise(8, 8) < 4 * 62 {
            return Terrain::WALL;
        }
        Terrain(match (4 * noise(2, 96) + noise(2, 16)) / 5 {
            ..85 => 8,
            85..150 => 2,
            150..185 => 3,
            _ => 5,
        })
    })
}

/// A robot's: halls with wide doors and scattered pillars, and a cost that falls away from each wall.
pub fn cost_map(width: u32, height: u32, seed: u64) -> Map {
    const INFLATION: [u8; 11] = [0, 253, 188, 139, 103, 77, 57, 42, 32, 24, 18];
    let rooms = rooms(width / 8 + 1, height / 8 + 1, seed);
    let is_wall = |x: i32, y: i32| {
        let is_thin = |across: i32| across % 128 >= 126;
        let pillar =
            Dice::new(seed ^ ((x / 4) as u64) << 40 ^ ((y / 4) as u64) << 20).roll(0..=249);
        pillar == 0
            || (is_thin(x) || is_thin(y)) && rooms.terrain((x / 8, y / 8)) == Some(Terrain::WALL)
    };
    let walls = map(width, height, |Cell { x, y }| Terrain((!is_wall(x, y)).into()));
    map(width, height, |Cell { x, y }| {
        let around = (-10..=10).flat_map(|dy: i32| (-10..=10).map(move |dx: i32| (dx, dy)));
        let near = around.filter(|(dx, dy)| walls.terrain((x + dx, y + dy)) == Some(Terrain::WALL));
        let distance = near.map(|(dx, dy)| (dx * dx + dy * dy).isqrt() as usize).min();
        Terrain(distance.and_then(|it| INFLATION.get(it).copied()).unwrap_or(10))
    })
}

/// Floats from 1 to `range`, row by row, whose logarithms are rolling ground with a little noise.
/// Lakes are NaN.
pub fn raster(width: u32, height: u32, range: f32, seed: u64) -> Vec<f32> {
    let mut dice = Dice::new(seed);
    let weight = |cell| {
        let level = 4 * value_noise(seed, cell, 64) + 2 * value_noise(seed, cell, 16);
        let share = ((level + dice.roll(0..=255) as i32 - 400) as f32 / 1000.0).clamp(0.0, 1.0);
        if value_noise(!seed, cell, 48) < 30 { f32::NAN } else { range.powf(share) }
    };
    (0..height as i32)
        .flat_map(|y| (0..width as i32).map(move |x| Cell::new(x, y)))
        .map(weight)
        .collect()
}

/// Open ground between round obstacles of all sizes, whose edges are staircases.
pub fn boulders(width: u32, height: u32, seed: u64) -> Map {
    let hills = hills(4 * width, 4 * height, seed);
    map(width, height, |Cell { x, y }| {
        Terrain((hills.terrain(Cell::new(4 * x, 4 * y)) != Some(Terrain::WALL)).into())
    })
}

/// Rooms of 16 x 16 cells. Most walls have a door.
pub fn rooms(width: u32, height: u32, seed: u64) -> Map {
    let is_door = |across: i32, along: i32, axis: u64| {
        let wall = (across as u64) << 40 | ((along / 16) as u64) << 20 | axis;
        Dice::new(seed ^ wall).roll(0..=17) == along as u32 % 16
    };
    map(width, height, |Cell { x, y }| match (x % 16 == 15, y % 16 == 15) {
        (true, true) => Terrain::WALL,
        (true, false) => Terrain(is_door(x, y, 0).into()),
        (false, true) => Terrain(is_door(y, x, 2).into()),
        (false, false) => Terrain::OPEN,
    })
}

/// One corridor that winds through every other row, from the top left.
pub fn snake(width: u32, height: u32) -> Map {
    map(width, height, |Cell { x, y }| {
        let gap = if y % 4 == 1 { width as i32 - 1 } else { 0 };
        if y % 2 == 0 || x == gap { Terrain::OPEN } else { Terrain::WALL }
    })
}

/// `count` requests between cells that are no walls.
pub fn requests(map: &Map, count: usize, seed: u64) -> Vec<Request> {
    let mut dice = Dice::new(seed);
    (0..count).map(|_| Request::new(dice.open_cell(map), dice.open_cell(map))).collect()
}

/// From 0 to 255: a random number every `period` cells, and slopes between them.
fn value_noise(seed: u64, Cell { x, y }: Cell, period: i32) -> i32 {
    let corner = |dx: i32, dy: i32| {
        let place = ((x / period + dx) as u64) << 40 | ((y / period + dy) as u64) << 20;
        Dice::new(seed ^ place ^ (period as u64) << 8).roll(0..=255) as i32
    };
    let blend = |from: i32, to: i32, at: i32| from + (to - from) * (at % period) / period;
    blend(blend(corner(0, 0), corner(1, 0), x), blend(corner(0, 1), corner(1, 1), x), y)
}

fn map(width: u32, height: u32, terrain_at: impl FnMut(Cell) -> Terrain) -> Map {
    Map::from_fn(width, height, terrain_at).expect("the size is within the limits")
}
