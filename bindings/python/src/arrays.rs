//! Between NumPy's arrays, whose positions are (row, column), and the engine's cells.

use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pathwave::Cell;
use pyo3::prelude::*;

/// Of the shape (n, 2), in C's order.
pub type Positions<'py> = PyReadonlyArray2<'py, i64>;
pub type Vector<'py, T> = Bound<'py, PyArray1<T>>;
pub type Table<'py, T> = Bound<'py, PyArray2<T>>;

/// A coordinate beyond 32 bits stays off the map.
pub fn cell([row, column]: [i64; 2]) -> Cell {
    let narrow = |at: i64| at.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    Cell::new(narrow(column), narrow(row))
}

pub fn cells<'a>(
    positions: &'a Positions<'_>,
) -> PyResult<impl ExactSizeIterator<Item = Cell> + Clone + Send + use<'a>> {
    Ok(positions.as_slice()?.as_chunks().0.iter().copied().map(cell))
}

pub fn position(cell: Cell) -> [i32; 2] {
    [cell.y, cell.x]
}

pub fn positions(py: Python<'_>, cells: impl Iterator<Item = Cell>) -> PyResult<Table<'_, i32>> {
    pairs(py, cells.map(position).collect())
}

pub fn pairs<T: Element>(py: Python<'_>, rows: Vec<[T; 2]>) -> PyResult<Table<'_, T>> {
    let shape = [rows.len(), 2];
    table(py, rows.into_flattened(), shape)
}

/// `values`, row by row, without a copy.
pub fn table<T: Element>(
    py: Python<'_>,
    values: Vec<T>,
    shape: [usize; 2],
) -> PyResult<Table<'_, T>> {
    PyArray1::from_vec(py, values).reshape(shape)
}

/// The cells of an array of this shape, in its order.
pub fn every_cell([n_rows, n_columns]: [usize; 2]) -> impl Iterator<Item = Cell> + Clone {
    (0..n_rows as i32).flat_map(move |y| (0..n_columns as i32).map(move |x| Cell::new(x, y)))
}

pub fn shape_of(map: &pathwave::Map) -> [usize; 2] {
    [map.height() as usize, map.width() as usize]
}
