use crate::{Cell, ModelError};

const PARTS_PER_CELL: u32 = 1024;

/// A distance between the centres of cells, in 1024ths of a cell.
///
/// Lengths are compared as squared integers, so no rounding error decides what lies within one.
///
/// ```
/// # use pathwave_model::Length;
/// let length = Length::from_cells(0.15 / 0.05)?;
/// assert_eq!(length, Length::from(3));
/// assert!(length.reaches((0, 0), (3, 0)) && !length.reaches((0, 0), (3, 1)));
/// # Ok::<(), pathwave_model::ModelError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Length(pub(crate) u32);

impl Length {
    /// It reaches from a cell to itself alone.
    pub const ZERO: Self = Self(0);

    /// The nearest to `cells`, up to about four million.
    ///
    /// # Errors
    /// If `cells` is negative or NaN.
    pub fn from_cells(cells: f64) -> Result<Self, ModelError> {
        let parts = (cells * f64::from(PARTS_PER_CELL)).round();
        (cells >= 0.0).then_some(Self(parts as u32)).ok_or(ModelError::Negative("a length"))
    }

    /// The number of cells.
    pub fn in_cells(self) -> f64 {
        f64::from(self.0) / f64::from(PARTS_PER_CELL)
    }

    /// Whether the centres of the two cells are no farther apart than this.
    pub fn reaches(self, from: impl Into<Cell>, to: impl Into<Cell>) -> bool {
        from.into().squared_gap(to.into()) <= self.squared()
    }

    /// The greatest squared distance between cells that lies within it.
    pub(crate) fn squared(self) -> u64 {
        u64::from(self.0).pow(2) / u64::from(PARTS_PER_CELL).pow(2)
    }

    /// How far it reaches along a row.
    pub(crate) fn whole_cells(self) -> u32 {
        self.0 / PARTS_PER_CELL
    }
}

impl From<u16> for Length {
    fn from(cells: u16) -> Self {
        Self(u32::from(cells) * PARTS_PER_CELL)
    }
}
