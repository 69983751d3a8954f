//! One plane of a field as a table of numbers, with a row for each row of the map.

use std::io::{self, Write};
use std::path::Path;

use pathwave_model::{Cell, FieldGrid};

use crate::FileError;
use crate::lines::extension;
use crate::output::write_whole;

/// Which of a field's values to write.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Plane<'a> {
    /// A number of the caller's for each cell, row by row, such as its cost to go.
    Numbers(&'a [f64]),
    /// The next move: 0 to 7 for E, S, W, N, SE, SW, NW, NE; 8 at a goal; 9 for a link; −1 where none is reached.
    Direction,
    /// The index of the goal that the moves lead to, or −1.
    Goal,
}

pub(crate) enum Number {
    Real(f64),
    Whole(i32),
}

impl Plane<'_> {
    pub(crate) fn at(self, field: &FieldGrid, cell: Cell) -> Number {
        let sample = field.sample(cell);
        match self {
            Self::Numbers(numbers) => {
                let number =
                    numbers.get(cell.y as usize * field.width() as usize + cell.x as usize);
                Number::Real(number.copied().unwrap_or(f64::NAN))
            }
            Self::Goal => Number::Whole(sample.goal.map_or(-1, |goal| goal as i32)),
            Self::Direction => Number::Whole(sample.flow_number(cell).into()),
        }
    }
}

/// Writes one plane of `field`, whole or not at all: as a NumPy array if `path` ends in `.npy`, and
/// otherwise as CSV without a header.
///
/// # Errors
/// If the file cannot be written.
pub fn write_field(
    path: impl AsRef<Path>,
    field: &FieldGrid,
    plane: Plane<'_>,
) -> Result<(), FileError> {
    let number_at = |y, x| plane.at(field, Cell::new(x as i32, y as i32));
    write_table(path.as_ref(), [field.height(), field.width()].map(|it| it as usize), number_at)
}

/// The numbers must all be of one kind.
pub(crate) fn write_table(
    path: &Path,
    shape @ [n_rows, n_columns]: [usize; 2],
    number_at: impl Fn(usize, usize) -> Number,
) -> Result<(), FileError> {
    let is_numpy = extension(path) == "npy";
    write_whole(path, |out| {
        if is_numpy {
            let is_whole = !shape.contains(&0) && matches!(number_at(0, 0), Number::Whole(_));
            write_numpy_header(out, &shape, if is_whole { "<i4" } else { "<f8" })?;
        }
        for (row, column) in (0..n_rows).flat_map(|row| (0..n_columns).map(move |it| (row, it))) {
            let end = if column == n_columns - 1 { '\n' } else { ',' };
            match number_at(row, column) {
                Number::Real(number) if is_numpy => out.write_all(&number.to_le_bytes()),
                Number::Whole(number) if is_numpy => out.write_all(&number.to_le_bytes()),
                Number::Real(number) => write!(out, "{number}{end}"),
                Number::Whole(number) => write!(out, "{number}{end}"),
            }?;
        }
        Ok(())
    })
}

/// Version 1.0 of the format, padded so that the data begins at byte 128.
pub(crate) fn write_numpy_header(
    out: &mut impl Write,
    shape: &[usize],
    kind: &str,
) -> io::Result<()> {
    const TEXT_LENGTH: u16 = 118;
    let shape = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    let text = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape})}}");
    out.write_all(b"\x93NUMPY\x01\x00")?;
    out.write_all(&TEXT_LENGTH.to_le_bytes())?;
    writeln!(out, "{text:<0$}", usize::from(TEXT_LENGTH) - 1)
}
