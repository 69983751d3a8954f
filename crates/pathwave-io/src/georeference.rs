//! Where a raster lies, as a GIS sees it.

use std::ops::RangeInclusive;

use pathwave_model::Placement;

use crate::geo_tags::GeoTags;

/// For a `.prj` file.
pub(crate) const MAX_PROJECTION_BYTES: u64 = 1 << 16;
/// Cells count as square if no row is then misplaced by more than this share of a cell.
const MAX_DRIFT: f64 = 0.01;

/// The position of a raster and its coordinate system, for [writing](Self::write_field) another in
/// the same place.
///
/// Unlike a [`Placement`], it can describe cells that are not square.
#[derive(Clone, Debug, PartialEq)]
pub struct Georeference {
    /// `None` for a TIFF file that has only control points, or nothing at all.
    pub(crate) lattice: Option<Lattice>,
    pub(crate) reference: Reference,
}

/// The coordinate system, in the input's own words.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reference {
    Unknown,
    /// The text of a `.prj` file.
    Projection(String),
    Tags(GeoTags),
}

/// The positions of the corners of cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lattice {
    /// The outer corner of the first cell in the last row.
    pub corner: [f64; 2],
    /// From one column to the next.
    pub column: [f64; 2],
    /// From one row to the next.
    pub row: [f64; 2],
    pub n_rows: u32,
}

impl Georeference {
    pub(crate) fn new(lattice: Option<Lattice>, reference: Reference) -> Self {
        Self { lattice, reference }
    }

    /// For a map of `map_height` rows that lies at `placement`, in no named coordinate system.
    pub fn from_placement(placement: Placement, map_height: u32) -> Self {
        let placement = placement.for_unit(&Default::default());
        let last = map_height.saturating_sub(1) as i32;
        let centre = placement.position_of_f64((0, last));
        // Only the direction is taken from the difference, whose length is not exact.
        let step_to = |cell: (i32, i32)| {
            let step = plus(placement.position_of_f64(cell), -1.0, centre);
            step.map(|it| it / length(step) * placement.cell_size())
        };
        let (column, row) = (step_to((1, last)), step_to((0, last + 1)));
        let corner = plus(plus(centre, -0.5, column), 0.5, row);
        Self::new(Some(Lattice { corner, column, row, n_rows: map_height }), Reference::Unknown)
    }

    /// Why distances on the grid may not be those on the ground, if there is a reason.
    pub(crate) fn distortion(&self, n_columns: u32) -> Option<String> {
        const ADVICE: &str = "every step is costed as if cells were square. Project the raster to square cells for true distances";
        let lattice = self.lattice?;
        let is_in_degrees = match &self.reference {
            Reference::Unknown => None,
            Reference::Projection(text) => Some(is_geographic(text)),
            Reference::Tags(tags) => tags.is_geographic(),
        };
        let fault = if is_in_degrees == Some(true) {
            "the cells are in degrees, so they are not square on the ground".into()
        } else if lattice.placement().is_none() {
            let (width, height) = (length(lattice.column), length(lattice.row));
            format!("the cells, with sides of {width} and {height}, are not square")
        } else if is_in_degrees.is_none() && lattice.looks_like_degrees(n_columns) {
            "no coordinate system is given, and the cells may be in degrees".into()
        } else {
            return None;
        };
        Some(format!("{fault}; {ADVICE}"))
    }
}

/// In well-known text, or in the older format of ArcInfo.
fn is_geographic(projection: &str) -> bool {
    let text = projection.to_uppercase();
    let has = |word| text.contains(word);
    !has("PROJCS")
        && !has("PROJCRS")
        && ["GEOGCS", "GEOGCRS", "GEODCRS", "GEOGRAPHIC"].into_iter().any(has)
}

impl Lattice {
    /// The sides that a cell may have.
    pub const SIDES: RangeInclusive<f64> = 1e-12..=1e12;

    /// From the outer corner of the first cell. `None` unless the numbers are sound.
    pub fn from_top(top: [f64; 2], column: [f64; 2], row: [f64; 2], n_rows: u32) -> Option<Self> {
        let is_sound = top.iter().all(|it| it.is_finite())
            && [column, row].iter().all(|&it| Self::SIDES.contains(&length(it)));
        is_sound.then(|| Self { corner: plus(top, n_rows.into(), row), column, row, n_rows })
    }

    /// The outer corner of the first cell.
    pub fn top(self) -> [f64; 2] {
        plus(self.corner, -f64::from(self.n_rows), self.row)
    }

    /// Whether columns run east and rows south.
    pub fn is_north_up(self) -> bool {
        matches!((self.column, self.row), ([dx, 0.0], [0.0, dy]) if dx > 0.0 && dy < 0.0)
    }

    /// `None` unless the cells are square.
    pub fn placement(self) -> Option<Placement> {
        let ([x, y], side) = (self.column, length(self.column));
        // Even a small raster must be square enough for its costs to be right.
        let tolerance = side * MAX_DRIFT / f64::from(self.n_rows.max(100));
        let rows_run = |step| length(plus(self.row, -1.0, step)) <= tolerance;
        let placement = if rows_run([y, -x]) {
            Placement::new_f64(self.corner, side).with_y_up(self.n_rows)
        } else {
            rows_run([-y, x]).then(|| Placement::new_f64(self.top(), side))?
        };
        Some(placement.with_yaw(y.atan2(x)))
    }

    /// Small cells within the range of longitudes and latitudes, and away from the origin.
    fn looks_like_degrees(self, n_columns: u32) -> bool {
        let far = plus(self.top(), n_columns.into(), self.column);
        let is_on_earth = |[x, y]: [f64; 2]| x.abs() <= 361.0 && y.abs() <= 91.0;
        length(self.column) < 0.5
            && length(self.corner) > 1.0
            && is_on_earth(self.corner)
            && is_on_earth(far)
    }
}

/// `from`, moved by `times` the `step`.
pub(crate) fn plus(from: [f64; 2], times: f64, step: [f64; 2]) -> [f64; 2] {
    [from[0] + times * step[0], from[1] + times * step[1]]
}

fn length([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y).sqrt()
}
