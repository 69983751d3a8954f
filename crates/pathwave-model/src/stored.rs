//! The formats in which `serde` saves maps, profiles and paths. `docs/formats.md` describes them.
//!
//! Each begins with its version. Floats are stored as their bits, because a text format may not give
//! the same number back. What is read is checked as the constructors would.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::paths::Cursor;
use crate::wide::WideWeights;
use crate::{
    Cell, Charge, Cost, CostScale, DiagonalRule, Extent, HexLayout, Inflation, Length, Map, Moves,
    OwnedPath, Profile, Status, StepCosts, Terrain, Weight, WideWeight,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The order of each of these is part of the formats.
const CHARGES: [Charge; 2] = [Charge::Entered, Charge::Mean];

/// A path's layout of hexagons, counted from 1, is stored in its status from this bit on.
const LAYOUT_SHIFT: u8 = 4;

/// The earliest that can hold a value is written, so that earlier releases read all that they can.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
enum Version {
    First = 1,
    WithHexagons = 2,
}

impl Version {
    fn of(hex: Option<HexLayout>) -> Self {
        if hex.is_some() { Self::WithHexagons } else { Self::First }
    }

    fn check(self, hex: Option<HexLayout>) -> Result<()> {
        ensure(self == Self::of(hex), "format 2 is that of hexagons, and format 1 of all else")
    }
}

impl From<Version> for u32 {
    fn from(version: Version) -> Self {
        version as Self
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> std::result::Result<Self, String> {
        match version {
            1 => Ok(Self::First),
            2 => Ok(Self::WithHexagons),
            _ => Err(format!(
                "it was saved in format {version}, and this Pathwave reads formats 1 and 2"
            )),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Map", deny_unknown_fields)]
struct StoredMap {
    version: Version,
    width: u32,
    height: u32,
    cells: StoredCells,
    closed: Vec<u8>,
    speed_limits: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Cells", rename_all = "snake_case", deny_unknown_fields)]
enum StoredCells {
    Terrains(Vec<u8>),
    Weights(StoredWeights),
    HexTerrains(u8, Vec<u8>),
    HexWeights(u8, StoredWeights),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Weights", deny_unknown_fields)]
struct StoredWeights {
    scale: u64,
    least: u64,
    charge: u8,
    each: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Profile", deny_unknown_fields)]
struct StoredProfile {
    version: Version,
    weights: Vec<u8>,
    unit_size: u32,
    radius: u32,
    inflation: Option<(u32, u64)>,
    diagonal_rule: u8,
    step_costs: (u32, u32),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "OwnedPath", deny_unknown_fields)]
struct StoredPath {
    version: Version,
    status: u8,
    cost: u32,
    is_whole: bool,
    points: Vec<(i32, i32)>,
    line: u32,
    along: u64,
}

macro_rules! stored_as {
    ($($type:ty => $stored:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
                <$stored>::of(self).serialize(to)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
                <$stored>::deserialize(from)?.restore().map_err(D::Error::custom)
            }
        }
    )*};
}

stored_as!(Map => StoredMap, Profile => StoredProfile, OwnedPath => StoredPath);

fn code_of<T: PartialEq>(value: T, all: &[T]) -> u8 {
    all.iter().position(|it| *it == value).expect("the list has every value") as u8
}

fn decode<T: Copy>(code: u8, all: &[T], what: &str) -> Result<T> {
    Ok(*all.get(usize::from(code)).ok_or_else(|| format!("{code} is no {what}"))?)
}

fn layout_of(code: u8) -> Result<HexLayout> {
    Ok(decode(code, &HexLayout::NAMED, "layout of hexagons")?.1)
}

fn ensure(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

impl StoredMap {
    fn of(map: &Map) -> Self {
        // Equal maps are stored alike, whatever has been set and taken back.
        let plane = |usual: u8, at: &dyn Fn(_) -> u8| {
            let values = Vec::from_iter(map.extent().rect().points().map(at));
            if values.iter().all(|&it| it == usual) { Vec::new() } else { values }
        };
        let terrains = || map.extent().rect().points().map(|it| map.terrain_at(it).0).collect();
        let cells = match (map.hex_layout(), map.wide().map(StoredWeights::of)) {
            (None, None) => StoredCells::Terrains(terrains()),
            (None, Some(weights)) => StoredCells::Weights(weights),
            (Some(layout), None) => StoredCells::HexTerrains(layout as u8, terrains()),
            (Some(layout), Some(weights)) => StoredCells::HexWeights(layout as u8, weights),
        };
        Self {
            version: Version::of(map.hex_layout()),
            width: map.width(),
            height: map.height(),
            cells,
            closed: plane(0, &|point| map.closed_at(point).0),
            speed_limits: plane(crate::map::FULL_SPEED, &|point| map.speed_limit_at(point)),
        }
    }

    fn restore(self) -> Result<Map> {
        let Self { version, width, height, cells, closed, speed_limits } = self;
        Map::check_size(width, height)?;
        let extent = Extent { width, height };
        let mut map = match cells {
            StoredCells::Terrains(terrains) => Map::new(width, height, &terrains)?,
            StoredCells::Weights(weights) => weights.restore(extent)?,
            StoredCells::HexTerrains(layout, terrains) => {
                Map::new(width, height, &terrains)?.with_hexagons(layout_of(layout)?)
            }
            StoredCells::HexWeights(layout, weights) => {
                weights.restore(extent)?.with_hexagons(layout_of(layout)?)
            }
        };
        version.check(map.hex_layout())?;
        let is_whole = |plane: &[u8]| [0, extent.area()].contains(&plane.len());
        ensure(is_whole(&closed), "the closed moves do not fill the map")?;
        ensure(is_whole(&speed_limits), "the speed limits do not fill the map")?;
        for (point, moves) in extent.rect().points().zip(closed.into_iter().map(Moves)) {
            ensure((moves & !map.sides(point.cell())).is_empty(), "a closed move is diagonal")?;
            moves.iter().for_each(|direction| map.close(point, direction));
        }
        for (point, percent) in extent.rect().points().zip(speed_limits) {
            map.set_speed_limit(point.cell(), percent)?;
        }
        Ok(map)
    }
}

impl StoredWeights {
    fn of(wide: &WideWeights) -> Self {
        Self {
            scale: wide.scale.get().to_bits(),
            least: wide.least.to_bits(),
            charge: code_of(wide.charge, &CHARGES),
            each: wide.each.iter().map(|weight| weight.0).collect(),
        }
    }

    fn restore(self, extent: Extent) -> Result<Map> {
        let wide = WideWeights {
            each: self.each.into_iter().map(WideWeight).collect(),
            scale: CostScale::new(f64::from_bits(self.scale))?,
            charge: decode(self.charge, &CHARGES, "charge")?,
            least: f64::from_bits(self.least),
        };
        let is_valid = |&it: &WideWeight| {
            it == WideWeight::WALL
                || it.units().is_finite() && it == WideWeight::from_units(it.units())
        };
        ensure(wide.each.len() == extent.area(), "the weights do not fill the map")?;
        ensure(
            wide.least > 0.0 && !wide.range().is_empty() && wide.each.iter().all(is_valid),
            "a weight is damaged",
        )?;
        Ok(Map::of_wide(extent, wide))
    }
}

impl StoredProfile {
    fn of(profile: &Profile) -> Self {
        let weight = |kind| profile.weight(Terrain(kind)).factor().map_or(0, u8::from);
        Self {
            version: Version::First,
            weights: (0..=u8::MAX).map(weight).collect(),
            unit_size: profile.unit_size(),
            radius: profile.radius().0,
            inflation: profile.inflation().map(|it| (it.radius().0, it.scaling().to_bits())),
            diagonal_rule: code_of(profile.diagonal_rule(), &DiagonalRule::NAMED.map(|(_, it)| it)),
            step_costs: (profile.step_costs().straight(), profile.step_costs().diagonal()),
        }
    }

    fn restore(self) -> Result<Profile> {
        self.version.check(None)?;
        ensure(self.weights.len() == 256, "a profile has 256 weights")?;
        ensure(self.unit_size == 1 || self.radius == 0, "a unit is either square or round")?;
        let inflation = |(radius, scaling)| Inflation::new(Length(radius), f64::from_bits(scaling));
        let profile = Profile::default()
            .with_weights(|Terrain(kind)| Weight::new(self.weights[usize::from(kind)]))
            .with_unit_size(self.unit_size)?
            .with_inflation(self.inflation.map(inflation).transpose()?)
            .with_diagonal_rule(
                decode(self.diagonal_rule, &DiagonalRule::NAMED, "diagonal rule")?.1,
            )
            .with_step_costs(StepCosts::new(self.step_costs.0, self.step_costs.1)?);
        Ok(if self.radius == 0 { profile } else { profile.with_radius(Length(self.radius)) })
    }
}

impl StoredPath {
    fn of(path: &OwnedPath) -> Self {
        Self {
            version: Version::of(path.hex),
            status: path.status.code() | path.hex.map_or(0, |it| (it as u8 + 1) << LAYOUT_SHIFT),
            cost: path.cost.0,
            is_whole: path.is_whole,
            points: path.as_path().turning_points().map(|cell| (cell.x, cell.y)).collect(),
            line: path.cursor.line_ix as u32,
            along: path.cursor.along.to_bits(),
        }
    }

    fn restore(self) -> Result<OwnedPath> {
        let any_map = Extent { width: Map::MAX_SIDE, height: Map::MAX_SIDE };
        let points = self.points.into_iter().map(|it| any_map.locate(Cell::from(it)));
        let points = points.collect::<std::result::Result<Vec<_>, _>>()?;
        let n_layout = if self.version == Version::First { 0 } else { self.status >> LAYOUT_SHIFT };
        let hex = n_layout.checked_sub(1).map(layout_of).transpose()?;
        self.version.check(hex)?;
        let status = decode(self.status - (n_layout << LAYOUT_SHIFT), &Status::ALL, "status")?;
        ensure(status.has_path() != points.is_empty(), "the points do not suit the status")?;
        let cursor = Cursor { line_ix: self.line as usize, along: f64::from_bits(self.along) };
        let (cost, is_whole) = (Cost(self.cost), self.is_whole);
        let owned = OwnedPath { status, cost, points: points.into(), is_whole, hex, cursor };
        let path = owned.as_path();
        let is_on_path = cursor.line_ix <= path.points.len().saturating_sub(2)
            && (0.0..=cursor.line(path).map_or(0.0, |it| path.length_of(it)))
                .contains(&cursor.along)
            && cursor.advanced(path, 0.0) == cursor;
        ensure(is_on_path, "the unit is not on its path")?;
        Ok(owned)
    }
}
