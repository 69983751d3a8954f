//! The formats in which `serde` saves maps, profiles and paths. `docs/formats.md` describes them.
//!
//! Each begins with its version. Floats are stored as their bits, because a text format may not give
//! the same number back. What is read is checked as the constructors would.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::floors::Floors;
use crate::paths::{Cursor, LinkStart};
use crate::wide::WideWeights;
use crate::{
    Cell, Charge, Cost, CostScale, DiagonalRule, Extent, HexLayout, Inflation, Length, Link,
    LinkId, LinkKind, Map, Moves, OwnedPath, Profile, Status, StepCosts, Terrain, Weight,
    WideWeight,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The order of each of these is part of the formats.
const CHARGES: [Charge; 2] = [Charge::Entered, Charge::Mean];

/// A path's layout of hexagons, counted from 1, is stored in its status from this bit on.
const LAYOUT_SHIFT: u8 = 4;
/// Among a path's points, this and the number of a link stand between the two ends of that.
const LINK_MARK: i32 = -1;

/// The earliest that can hold a value is written, so that earlier releases read all that they can.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
enum Version {
    First = 1,
    WithHexagons = 2,
    WithLinks = 3,
}

impl Version {
    fn of_map(map: &Map) -> Self {
        Self::of(map.hex_layout(), map.links().len() > 0 || map.n_floors() > 1)
    }

    fn of_profile(profile: &Profile) -> Self {
        Self::of(None, profile.link_kinds().is_some())
    }

    fn of_path(path: &OwnedPath) -> Self {
        Self::of(path.hex, !path.links.is_empty())
    }

    fn of(hex: Option<HexLayout>, has_links: bool) -> Self {
        if has_links { Self::WithLinks } else { hex.map_or(Self::First, |_| Self::WithHexagons) }
    }

    fn check(self, needed: Self) -> Result<()> {
        ensure(
            self == needed,
            "format 3 is that of links and floors, format 2 is that of hexagons, and format 1 of all else",
        )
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
            3 => Ok(Self::WithLinks),
            _ => Err(format!(
                "it was saved in format {version}, and this Pathwave reads formats 1 to 3"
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
    Linked(StoredLinked),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Linked", deny_unknown_fields)]
struct StoredLinked {
    hex: Option<u8>,
    /// Empty if there are weights.
    terrains: Vec<u8>,
    weights: Option<StoredWeights>,
    /// The width and the height of each.
    floors: Vec<(u32, u32)>,
    links: Vec<StoredLink>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Link", deny_unknown_fields)]
struct StoredLink {
    id: u32,
    from: (i32, i32),
    to: (i32, i32),
    cost: u64,
    kind: u8,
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
    /// In format 3, the kinds of link that the unit may take follow its 256 weights.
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
            (_, weights) if Version::of_map(map) == Version::WithLinks => {
                let terrains = if weights.is_none() { terrains() } else { Vec::new() };
                StoredCells::Linked(StoredLinked::of(map, terrains, weights))
            }
            (None, None) => StoredCells::Terrains(terrains()),
            (None, Some(weights)) => StoredCells::Weights(weights),
            (Some(layout), None) => StoredCells::HexTerrains(layout as u8, terrains()),
            (Some(layout), Some(weights)) => StoredCells::HexWeights(layout as u8, weights),
        };
        Self {
            version: Version::of_map(map),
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
            StoredCells::Linked(linked) => linked.restore(extent)?,
        };
        version.check(Version::of_map(&map))?;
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

impl StoredLinked {
    fn of(map: &Map, terrains: Vec<u8>, weights: Option<StoredWeights>) -> Self {
        let link = |(LinkId(id), link): (_, Link)| {
            let [from, to] = [link.from(), link.to()].map(|it| (it.x, it.y));
            StoredLink { id, from, to, cost: link.cost().to_bits(), kind: link.kind().0 }
        };
        let floors = map.floors().map(|it| (it.width, it.height)).collect();
        let hex = map.hex_layout().map(|layout| layout as u8);
        Self { hex, terrains, weights, floors, links: map.links().map(link).collect() }
    }

    fn restore(self, extent: Extent) -> Result<Map> {
        ensure(
            self.weights.is_none() || self.terrains.is_empty(),
            "a map has terrains or weights",
        )?;
        let map = match self.weights {
            Some(weights) => weights.restore(extent)?,
            None => Map::new(extent.width, extent.height, &self.terrains)?,
        };
        let mut map =
            self.hex.map(layout_of).transpose()?.into_iter().fold(map, Map::with_hexagons);
        self.floors.iter().try_for_each(|&(width, height)| Map::check_size(width, height))?;
        let sizes =
            Vec::from_iter(self.floors.into_iter().map(|(width, height)| Extent { width, height }));
        let (floors, whole) = Floors::arrange(&sizes)?;
        ensure(whole == extent, "the floors do not fill the map")?;
        map.floors = floors;
        ensure(self.links.is_sorted_by(|a, b| a.id < b.id), "the links are out of order")?;
        for StoredLink { id, from, to, cost, kind } in self.links {
            let link = Link::new(from, to, f64::from_bits(cost))?;
            map.set_link(LinkId(id), link.with_kind(LinkKind(kind)))?;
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
        let kinds = profile.link_kinds().into_iter().flatten();
        Self {
            version: Version::of_profile(profile),
            weights: (0..=u8::MAX).map(weight).chain(kinds.map(|it| it.0)).collect(),
            unit_size: profile.unit_size(),
            radius: profile.radius().0,
            inflation: profile.inflation().map(|it| (it.radius().0, it.scaling().to_bits())),
            diagonal_rule: code_of(profile.diagonal_rule(), &DiagonalRule::NAMED.map(|(_, it)| it)),
            step_costs: (profile.step_costs().straight(), profile.step_costs().diagonal()),
        }
    }

    fn restore(self) -> Result<Profile> {
        let has_kinds = self.version == Version::WithLinks;
        let kinds = self.weights.get(256..).filter(|it| has_kinds || it.is_empty());
        let kinds = kinds.ok_or("a profile has 256 weights")?.iter().copied().map(LinkKind);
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
        let profile = if has_kinds { profile.with_link_kinds(kinds) } else { profile };
        self.version.check(Version::of_profile(&profile))?;
        Ok(if self.radius == 0 { profile } else { profile.with_radius(Length(self.radius)) })
    }
}

impl StoredPath {
    fn of(path: &OwnedPath) -> Self {
        let (mut points, mut links) = (Vec::new(), path.links.iter().peekable());
        for (cell, ix) in path.as_path().turning_points().zip(0..) {
            points.push((cell.x, cell.y));
            points.extend(
                links.next_if(|it| it.point_ix == ix).map(|it| (LINK_MARK, it.id.0 as i32)),
            );
        }
        Self {
            version: Version::of_path(path),
            status: path.status.code() | path.hex.map_or(0, |it| (it as u8 + 1) << LAYOUT_SHIFT),
            cost: path.cost.0,
            is_whole: path.is_whole,
            points,
            line: path.cursor.line_ix as u32,
            along: path.cursor.along.to_bits(),
        }
    }

    fn restore(self) -> Result<OwnedPath> {
        let any_map = Extent { width: Map::MAX_SIDE, height: Map::MAX_SIDE };
        let (mut points, mut links) = (Vec::new(), Vec::new());
        for (x, y) in self.points {
            match (points.len() as u32).checked_sub(1) {
                Some(point_ix) if x == LINK_MARK && self.version == Version::WithLinks => {
                    links.push(LinkStart { point_ix, id: LinkId(y as u32) });
                }
                _ => points.push(any_map.locate(Cell::new(x, y))?),
            }
        }
        let has_ends = |it: &LinkStart| {
            points
                .get(it.point_ix as usize + 1)
                .is_some_and(|&to| to != points[it.point_ix as usize])
        };
        ensure(
            links.is_sorted_by(|a, b| a.point_ix < b.point_ix) && links.iter().all(has_ends),
            "a link lacks an end",
        )?;
        let n_layout = if self.version == Version::First { 0 } else { self.status >> LAYOUT_SHIFT };
        let hex = n_layout.checked_sub(1).map(layout_of).transpose()?;
        let status = decode(self.status - (n_layout << LAYOUT_SHIFT), &Status::ALL, "status")?;
        ensure(status.has_path() != points.is_empty(), "the points do not suit the status")?;
        let cursor = Cursor { line_ix: self.line as usize, along: f64::from_bits(self.along) };
        let (cost, is_whole) = (Cost(self.cost), self.is_whole);
        let (points, links) = (points.into(), links.into());
        let owned = OwnedPath { status, cost, points, links, is_whole, hex, cursor };
        self.version.check(Version::of_path(&owned))?;
        let path = owned.as_path();
        let is_past_link = cursor.line_ix.checked_sub(1).is_some_and(|ix| path.takes_link_at(ix));
        let is_on_path = (is_past_link || cursor.line_ix <= path.points.len().saturating_sub(2))
            && (0.0..=cursor.line(path).map_or(0.0, |it| path.length_of(it)))
                .contains(&cursor.along)
            && (path.takes_link_at(cursor.line_ix) || cursor.advanced(path, 0.0) == cursor);
        ensure(is_on_path, "the unit is not on its path")?;
        Ok(owned)
    }
}
