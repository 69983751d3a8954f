//! The places that a cost matrix is for, and the matrix itself.

use std::path::Path;

use pathwave_model::graph::NodeId;
use pathwave_model::{Cell, Map, Placement};

use crate::field_file::{Number, write_table};
use crate::floors::Floors;
use crate::numbers::{real_number, whole_number};
use crate::table::Table;
use crate::{FileError, NodeNames};

/// Reads CSV with the columns `x,y`. They are cells, or with a `placement` positions in the world.
///
/// # Errors
/// If the file cannot be read, or a row has no such numbers.
pub fn read_points(
    path: impl AsRef<Path>,
    placement: Option<Placement>,
) -> Result<Vec<Cell>, FileError> {
    let cell = |[x, y]: [&str; 2]| match placement {
        Some(placement) => Ok(placement.cell_at_f64([real_number("x", x)?, real_number("y", y)?])),
        None => Ok(Cell::new(whole_number("x", x)?, whole_number("y", y)?)),
    };
    Table::open(path.as_ref(), ["x", "y"])?.rows(cell).collect()
}

/// Reads cells of `map` from CSV with the columns `x,y`, and if it has floors perhaps `floor`.
///
/// # Errors
/// If the file cannot be read, or a row has no such numbers.
pub fn read_points_on(path: impl AsRef<Path>, map: &Map) -> Result<Vec<Cell>, FileError> {
    let floors = Floors::of(map);
    let cell = |[x, y]: [&str; 2], [floor]: [&str; 1]| {
        floors.place(Cell::new(whole_number("x", x)?, whole_number("y", y)?), "floor", floor)
    };
    let table = Table::open(path.as_ref(), ["x", "y"])?;
    let optional = floors.columns(&table, ["floor"]);
    table.rows_with(optional, cell).collect()
}

/// Reads CSV with the column `node`, which holds some of these `names`.
///
/// # Errors
/// If the file cannot be read, or a row names no node.
pub fn read_nodes(path: impl AsRef<Path>, names: &NodeNames) -> Result<Vec<NodeId>, FileError> {
    Table::open(path.as_ref(), ["node"])?.rows(|[name]| names.require("node", name)).collect()
}

/// Writes the number for each row and column, whole or not at all: as a NumPy array if `path` ends in
/// `.npy`, and otherwise as CSV without a header.
///
/// # Errors
/// If the file cannot be written.
pub fn write_matrix(
    path: impl AsRef<Path>,
    [n_rows, n_columns]: [usize; 2],
    number_at: impl Fn(usize, usize) -> f64,
) -> Result<(), FileError> {
    write_table(path.as_ref(), [n_rows, n_columns], |row, column| {
        Number::Real(number_at(row, column))
    })
}
