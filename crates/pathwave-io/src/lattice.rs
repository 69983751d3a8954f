//! The positions of a raster's cells, which need not be square.

use std::ops::RangeInclusive;

use pathwave_model::Placement;

/// Cells count as square if no row is then misplaced by more than this share of a cell.
const MAX_DRIFT: f64 = 0.01;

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
    pub fn looks_like_degrees(self, n_columns: u32) -> bool {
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

pub(crate) fn length([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y).sqrt()
}
