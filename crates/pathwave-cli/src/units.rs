//! Between the engine's cells and costs, and the numbers that the user gives and reads.

use std::fmt;

use pathwave::{Cell, Cost, Length, Map, MeshPoint, Placement, Pose, Profile};

use crate::args::Place;
use crate::failure::Failure;

/// Metres are rounded to this many parts, so that 0.15 does not print as 0.15000000000000002.
const NANOMETRES: f64 = 1e9;
/// The least that a table shows.
const TABLE_DECIMALS: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct Units {
    /// The engine's cost of a straight step at weight 1.
    per_step: f64,
    /// With `--world`.
    pub placement: Option<Placement>,
    /// The parts of one that a length is rounded to, if it is.
    n_parts: Option<f64>,
    /// Whether numbers may be so small that a table needs more decimals.
    may_be_tiny: bool,
}

/// One axis of a cell, or of its position.
#[derive(Clone, Copy, Debug)]
pub enum Coordinate {
    Cells(i32),
    Metres(f64),
}

/// A place as it is printed.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub plan: [Coordinate; 2],
    pub height: Option<f64>,
    /// If the map has several. It is -1, as are both axes, for a cell that is on none.
    pub floor: Option<i32>,
}

impl Position {
    /// With the height in the middle, and the floor last.
    pub fn axes(self) -> impl Iterator<Item = Coordinate> {
        [
            Some(self.plan[0]),
            self.height.map(Coordinate::Metres),
            Some(self.plan[1]),
            self.floor.map(Coordinate::Cells),
        ]
        .into_iter()
        .flatten()
    }
}

impl From<[Coordinate; 2]> for Position {
    fn from(plan: [Coordinate; 2]) -> Self {
        Self { plan, height: None, floor: None }
    }
}

impl From<MeshPoint> for Position {
    fn from(point: MeshPoint) -> Self {
        Self { plan: point.plan().map(Coordinate::Metres), height: point.y.map(tidy), floor: None }
    }
}

impl Units {
    /// A mesh has the user's own.
    pub const OF_MESH: Self =
        Self { per_step: 1.0, placement: None, n_parts: None, may_be_tiny: false };

    /// The cells of a raster may have any size.
    pub fn new(
        map: &Map,
        profile: &Profile,
        placement: Option<Placement>,
        is_raster: bool,
    ) -> Self {
        let per_step = map.scale_for(profile).get();
        let may_be_tiny = map.scale().is_some() || is_raster && placement.is_some();
        let n_parts = if may_be_tiny {
            // Three digits finer than the engine's costs, which so stay apart.
            let unit = placement.map_or(1.0, Placement::cell_size) / per_step;
            Some((0..decimals_for(unit, 4)).fold(1.0, |n_parts, _| n_parts * 10.0))
        } else {
            placement.map(|_| NANOMETRES)
        };
        Self { per_step, placement, n_parts, may_be_tiny }
    }

    /// Without a floor, a place is on floor 0.
    pub fn cell(&self, map: &Map, place: Place) -> Result<Cell, Failure> {
        let (cell, floor) = match place {
            Place::OnFloor([x, y], floor) => {
                (self.on_one_floor(Place::Pair([x.into(), y.into()]))?, floor)
            }
            _ => (self.on_one_floor(place)?, 0),
        };
        match map.n_floors() {
            n_floors if floor >= n_floors => Err(Failure::BadInput(format!(
                "{place} is on no floor: the last is {}, and --floor adds more",
                n_floors - 1
            ))),
            1 => Ok(cell),
            _ => Ok(map.cell_on(floor, cell)),
        }
    }

    fn on_one_floor(&self, place: Place) -> Result<Cell, Failure> {
        let refuse = |found| {
            Failure::BadInput(format!("a cell is two whole numbers, such as 12,7, not {found}"))
        };
        match (place, self.placement) {
            (Place::Triple(_), _) => Err(refuse(format!("{place}; one on a floor is X,Y@FLOOR"))),
            (Place::Node(_) | Place::OnFloor(..), _) => Err(refuse(place.to_string())),
            (Place::Pair(position), Some(placement)) => Ok(placement.cell_at_f64(position)),
            // A coordinate beyond 32 bits is off the map like any other, which is a status and no error.
            (Place::Pair([x, y]), None) if x.fract() == 0.0 && y.fract() == 0.0 => {
                Ok(Cell::new(x as i32, y as i32))
            }
            (Place::Pair([x, y]), None) => Err(refuse(format!(
                "{x},{y}; positions in metres need --world, and points --any-angle"
            ))),
        }
    }

    pub fn spell(&self, map: &Map, cell: Cell) -> Position {
        if map.n_floors() == 1 {
            return self.axes_of(cell).into();
        }
        let (floor, cell) =
            map.floor_of(cell).map_or((-1, Cell::new(-1, -1)), |(ix, it)| (ix as i32, it));
        Position { floor: Some(floor), ..self.axes_of(cell).into() }
    }

    fn axes_of(&self, cell: Cell) -> [Coordinate; 2] {
        match self.placement {
            Some(placement) => {
                placement.position_of_f64(cell).map(|at| Coordinate::Metres(tidy(at)))
            }
            None => [cell.x, cell.y].map(Coordinate::Cells),
        }
    }

    /// A point that the user gave for an any-angle path.
    pub fn on_map(&self, point: MeshPoint) -> MeshPoint {
        self.placement.map_or(point, |it| it.point_at(point.plan()).into())
    }

    pub fn in_world(&self, point: MeshPoint) -> MeshPoint {
        self.placement.map_or(point, |it| it.position_at(point.plan()).map(tidy).into())
    }

    pub fn spell_point(&self, point: MeshPoint) -> Position {
        self.in_world(point).into()
    }

    /// That of an any-angle path.
    pub fn mesh_length(&self, length: f64) -> f64 {
        tidy(length * self.cell_size())
    }

    /// The position and the heading.
    pub fn spell_pose(&self, pose: Pose) -> ([Coordinate; 2], f64) {
        let pose = self.placement.map_or(pose, |it| it.pose_of(pose));
        (pose.position.map(|at| Coordinate::Metres(tidy(at))), tidy(pose.heading()))
    }

    /// A distance that the user gave, if any.
    pub fn distance(&self, given: Option<f64>) -> Length {
        Length::from_cells(given.unwrap_or(0.0) / self.cell_size())
            .expect("the parser takes none below 0")
    }

    /// In cells, or in metres, times weight.
    pub fn length(&self, cost: Cost) -> f64 {
        let length = f64::from(cost.0) / self.per_step * self.cell_size();
        self.n_parts.map_or(length, |n_parts| rounded(length, n_parts))
    }

    pub fn nearest_cost(&self, length: f64) -> Cost {
        Cost((length / self.cell_size() * self.per_step).round() as u32)
    }

    /// Compared as printed, so that a path's own cost, given as the limit, lets it through.
    pub fn highest_cost_within(&self, length: f64) -> Cost {
        let nearest = self.nearest_cost(length);
        if self.length(nearest) <= length { nearest } else { Cost(nearest.0 - 1) }
    }

    /// The decimals of `length` in a table.
    pub fn length_decimals(&self, length: f64) -> usize {
        self.table_decimals(length, 4)
    }

    /// The decimals of a position in a table, which tell one cell from the next.
    pub fn position_decimals(&self) -> usize {
        self.table_decimals(self.cell_size(), 2)
    }

    fn table_decimals(&self, number: f64, n_digits: usize) -> usize {
        let wanted = if self.may_be_tiny { decimals_for(number, n_digits) } else { 0 };
        wanted.max(TABLE_DECIMALS)
    }

    pub fn cell_size(&self) -> f64 {
        self.placement.map_or(1.0, Placement::cell_size)
    }
}

/// The decimals that show `n_digits` significant digits of `number`.
fn decimals_for(number: f64, n_digits: usize) -> usize {
    let enough = f64::from(10_u32.pow(n_digits as u32 - 1));
    let shifted = std::iter::successors(Some(number), |it| Some(it * 10.0));
    shifted.take_while(|&it| it > 0.0 && it < enough).count()
}

/// To nine decimals, unless it is too large to have them.
pub fn tidy(number: f64) -> f64 {
    Some(rounded(number, NANOMETRES)).filter(|it| it.is_finite()).unwrap_or(number)
}

/// To the nearest of `n_parts` parts of one, and never -0.
fn rounded(number: f64, n_parts: f64) -> f64 {
    (number * n_parts).round() / n_parts + 0.0
}

impl fmt::Display for Coordinate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cells(at) => at.fmt(f),
            Self::Metres(at) => at.fmt(f),
        }
    }
}
