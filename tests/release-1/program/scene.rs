//! The maps and requests that the tests share.

use std::path::PathBuf;

use anyhow::Result;
use pathwave::*;

/// Neither side is a whole number of tiles or clusters.
pub const WIDTH: u32 = 45;
pub const HEIGHT: u32 = 38;
pub const SIDES: [Side; 4] = [Side::East, Side::South, Side::West, Side::North];

/// Two open corners, a cell of the long wall, and the middle of a sealed room.
pub const HOME: Cell = Cell::new(1, 1);
pub const FAR: Cell = Cell::new(43, 36);
pub const IN_WALL: Cell = Cell::new(22, 10);
pub const SEALED: Cell = Cell::new(32, 7);

/// A linear congruential generator, so that no other crate decides what the maps are.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as u32 % bound
    }

    pub fn cell(&mut self) -> Cell {
        Cell::new(self.below(WIDTH) as i32, self.below(HEIGHT) as i32)
    }
}

/// In reading order.
pub fn cells(width: u32, height: u32) -> impl Iterator<Item = Cell> {
    (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| Cell::new(x, y)))
}

/// Scattered rocks on weights of 1 to `max_weight`, a wall with a gap at its foot, and a sealed room.
pub fn town(max_weight: u32) -> Result<Map> {
    let mut random = Random(1);
    Ok(Map::from_fn(WIDTH, HEIGHT, |cell| {
        let distance_to = |other: Cell| (cell.x - other.x).abs().max((cell.y - other.y).abs());
        let (is_rock, weight) = (random.below(14) == 0, 1 + random.below(max_weight));
        if distance_to(SEALED) == 3 || (cell.x == IN_WALL.x && cell.y < 30) {
            Terrain::WALL
        } else if [HOME, FAR, SEALED].into_iter().any(|place| distance_to(place) <= 2) {
            Terrain::OPEN
        } else {
            Terrain(if is_rock { 0 } else { weight as u8 })
        }
    })?)
}

/// The town with weights, one-way moves and thin walls.
pub fn rough_town() -> Result<Map> {
    let (mut map, mut random) = (town(5)?, Random(2));
    for side in SIDES.repeat(4) {
        map.close_move(random.cell(), side)?;
        map.add_thin_wall(random.cell(), side)?;
    }
    Ok(map)
}

/// Every kind of request, and some at random that share a few goals.
pub fn requests() -> Vec<Request> {
    let mut requests = vec![
        Request::new(HOME, FAR),
        Request::new(FAR, HOME),
        Request::new(HOME, HOME),
        Request::new((-1, 0), FAR),
        Request::new(IN_WALL, FAR),
        Request::new(HOME, IN_WALL),
        Request::new(HOME, SEALED),
        Request::new(HOME, SEALED).with_partial(true),
        Request::new(HOME, IN_WALL).with_partial(true),
        Request::new(IN_WALL, FAR).with_escape(true),
        Request::new(HOME, FAR).with_cost_limit(Cost(50)),
        Request::new(HOME, FAR).with_cost_limit(Cost(100_000)),
        Request::to_any((20, 34), [HOME, FAR, SEALED, IN_WALL]),
    ];
    let mut random = Random(3);
    for _ in 0..3 {
        let goal = random.cell();
        requests.extend((0..4).map(|_| Request::new(random.cell(), goal)));
    }
    requests
}

pub fn edits() -> [Edit; 5] {
    [
        Edit::fill((5, 20), (21, 20), Terrain::WALL),
        Edit::set_terrain((22, 25), Terrain(2)),
        Edit::close_move(HOME, Side::East),
        Edit::add_thin_wall(FAR, Side::West),
        Edit::open_move(FAR, Side::West),
    ]
}

pub fn field_spec() -> FieldSpec {
    FieldSpec::with_starting_costs([(HOME, Cost(700)), (IN_WALL, Cost(0)), (FAR, Cost(0))])
}

/// An engine that holds the rough town, with a layer for the default profile.
pub struct Scene {
    pub engine: Engine,
    pub map: MapId,
    pub layer: LayerId,
}

impl Scene {
    pub fn new(backend: Backend) -> Result<Self> {
        Self::on(Engine::builder().backend(backend))
    }

    pub fn on(builder: EngineBuilder) -> Result<Self> {
        let mut engine = builder.build()?;
        let map = engine.add_map(rough_town()?);
        let layer = engine.add_layer(map, Profile::default())?;
        Ok(Self { engine, map, layer })
    }
}

pub fn data(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "data", name].iter().collect()
}
