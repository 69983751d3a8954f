//! The maps and requests that are timed.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pathwave::{Cell, Edit, HexLayout, Map, Profile, Request, Terrain};
use pathwave_io::{read_map, read_queries};
use pathwave_model::{Direction, Layer, Point};
use pathwave_tests::generate::{self, Dice};

/// The public maps that are timed unless others are named, within `PATHWAVE_DATA`.
pub const PUBLIC_MAPS: [&str; 6] = [
    "dao/brc202d.map",
    "sc1/TheFrozenSea.map",
    "street/Berlin_0_1024.map",
    "maze512/maze512-8-0.map",
    "random512/random512-20-0.map",
    "rooms/16room_000.map",
];
const N_GENERATED_REQUESTS: usize = 1 << 20;

/// The arguments that choose workloads.
#[derive(Debug, clap::Args)]
pub struct Selection {
    /// Maps with a .scen beside them, or the generated `hills`, `noise`, `rocks`, `pebbles`, `rooms`, `strategy`, `costmap` and `raster` with a side, as in `hills4096`
    /// [default: six public maps if there is a --data folder, and `hills1024` and `noise512`]
    maps: Vec<PathBuf>,
    /// The folder of Moving AI benchmarks that map names are relative to
    #[arg(long, env = "PATHWAVE_DATA")]
    data: Option<PathBuf>,
}

impl Selection {
    /// Reads or generates each workload.
    pub fn load(&self) -> Result<Vec<Workload>> {
        self.load_or(&self.public_and(&["hills1024", "noise512"]))
    }

    /// The same, but without the usual generated maps.
    pub fn load_public(&self) -> Result<Vec<Workload>> {
        self.load_or(&self.public_and(&[]))
    }

    fn public_and(&self, generated: &[&'static str]) -> Vec<&'static str> {
        PUBLIC_MAPS.iter().filter(|_| self.data.is_some()).chain(generated).copied().collect()
    }

    /// Those that were named, or else the `usual` ones.
    pub fn load_or(&self, usual: &[&str]) -> Result<Vec<Workload>> {
        let usual: Vec<_> = usual.iter().map(PathBuf::from).collect();
        let names = if self.maps.is_empty() { &usual } else { &self.maps };
        let data = self.data.clone().unwrap_or_default();
        names.iter().map(|name| Workload::load(&data, name)).collect()
    }
}

/// A map, and the requests that belong to it.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "named by their types")]
pub struct Workload {
    pub name: String,
    pub map: Map,
    pub profile: Profile,
    requests: Vec<Request>,
}

impl Workload {
    /// Generates the map of this name, or else reads it from the folder `data`.
    pub fn load(data: &Path, name: &Path) -> Result<Self> {
        name.to_str().and_then(Self::generated).map_or_else(|| Self::read(&data.join(name)), Ok)
    }

    /// The same cells and requests on hexagons.
    pub fn on_hexagons(&self, layout: HexLayout) -> Self {
        Self { map: self.map.clone().with_hexagons(layout), ..self.clone() }
    }

    /// The requests, repeated in turn up to `count`, or a sample if that is fewer than there are.
    pub fn repeated(&self, count: usize) -> Vec<Request> {
        if count < self.requests.len() {
            return self.sample(count);
        }
        self.requests.iter().cycle().take(count).cloned().collect()
    }

    /// `count` requests of all lengths, in random order: a scenario is sorted by length.
    pub fn sample(&self, count: usize) -> Vec<Request> {
        let mut dice = Dice::new(1);
        let mut sample: Vec<_> = (0..count)
            .map(|ix| self.requests[(2 * ix + 1) * self.requests.len() / (2 * count)].clone())
            .collect();
        for ix in 1..count {
            sample.swap(ix, dice.roll(0..=ix as u32) as usize);
        }
        sample
    }

    /// `count` of the requests at random, with each end moved by a random walk of ten steps, so that
    /// few are alike.
    pub fn varied(&self, count: usize) -> Vec<Request> {
        let (layer, mut dice) = (Layer::new(&self.map, self.profile.clone()), Dice::new(1));
        let vary = |_| {
            let request = &self.requests[dice.roll(0..=self.requests.len() as u32 - 1) as usize];
            let [start, goal] = [request.start(), request.goals()[0]].map(|cell| {
                let step = |here: Point, _| {
                    let direction = Direction::from_eighths(dice.roll(0..=7));
                    if layer.node(here).entries.contains(direction) {
                        here.step(direction)
                    } else {
                        here
                    }
                };
                layer.extent().point(cell).map_or(cell, |point| (0..10).fold(point, step).cell())
            });
            Request::new(start, goal)
        };
        (0..count).map(vary).collect()
    }

    /// After this many, the requests repeat.
    pub fn n_distinct(&self) -> NonZeroUsize {
        NonZeroUsize::new(self.requests.len()).unwrap_or(NonZeroUsize::MIN)
    }

    /// Each walls in, or clears, 8 x 8 cells.
    pub fn ten_edits(&self, dice: &mut Dice) -> [Edit; 10] {
        [(); 10].map(|()| {
            let corner = dice.cell(&self.map);
            let opposite = Cell::new((corner.x - 7).max(0), (corner.y - 7).max(0));
            let wall = Edit::fill(corner, opposite, Terrain::WALL);
            dice.pick(&[wall, self.fill_like(self.requests[0].start(), corner, opposite)])
        })
    }

    /// Gives a rectangle the ground that `model` has.
    pub fn fill_like(&self, model: Cell, corner: Cell, opposite: Cell) -> Edit {
        match self.map.weight(model) {
            Some(weight) => Edit::fill_weight(corner, opposite, weight),
            None => Edit::fill(corner, opposite, self.map.terrain(model).unwrap_or(Terrain::OPEN)),
        }
    }

    fn generated(name: &str) -> Option<Self> {
        let kind = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let side = name[kind.len()..].parse().ok().filter(|side| (16..=8192).contains(side))?;
        let map = match kind {
            "hills" => generate::hills(side, side, 1),
            "noise" => generate::noise(side, side, 20, 10, 1),
            "pebbles" => generate::noise(side, side, 1, 1, 1),
            "rocks" => generate::noise(side, side, 5, 1, 1),
            "rooms" => generate::rooms(side, side, 1),
            "strategy" => generate::strategy(side, side, 1),
            "costmap" => generate::cost_map(side, side, 1),
            "raster" => {
                Map::from_weights(side, side, &generate::raster(side, side, 1000.0, 1)).ok()?
            }
            _ => return None,
        };
        let requests = generate::requests(&map, N_GENERATED_REQUESTS, 1);
        Some(Self { name: name.into(), map, profile: Profile::default(), requests })
    }

    fn read(path: &Path) -> Result<Self> {
        let file = read_map(path)?;
        let queries: Vec<_> =
            read_queries(path.with_extension("map.scen"), &file.map)?.collect::<Result<_, _>>()?;
        ensure!(!queries.is_empty(), "the scenario of {} is empty", path.display());
        let name = path.file_stem().context("a map needs a name")?.to_string_lossy().into();
        let requests = queries.iter().map(|query| Request::new(query.start, query.goal)).collect();
        Ok(Self { name, map: file.map, profile: file.profile, requests })
    }
}
