//! The coordinates of hexagons.

use numpy::PyReadonlyArray2;
use pathwave::HexLayout;
use pyo3::prelude::*;

use crate::arrays::{Positions, Table, cells, pairs, positions};
use crate::error::choose;

pub fn layout_of(name: &str) -> PyResult<HexLayout> {
    choose("hex", name, HexLayout::NAMED)
}

#[pyclass(frozen, module = "pathwave._native")]
pub struct Hex(HexLayout);

#[pymethods]
impl Hex {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        layout_of(name).map(Self)
    }

    fn axial_of<'py>(&self, at: Positions<'py>) -> PyResult<Table<'py, i32>> {
        pairs(at.py(), cells(&at)?.map(|cell| self.0.to_axial(cell)).collect())
    }

    fn cells_of<'py>(&self, axial: Positions<'py>) -> PyResult<Table<'py, i32>> {
        positions(axial.py(), cells(&axial)?.map(|it| self.0.from_axial([it.y, it.x])))
    }

    /// Six rows for each cell.
    fn neighbours<'py>(&self, at: Positions<'py>) -> PyResult<Table<'py, i32>> {
        positions(at.py(), cells(&at)?.flat_map(|cell| self.0.neighbours(cell)))
    }

    fn centres<'py>(&self, at: Positions<'py>) -> PyResult<Table<'py, f64>> {
        pairs(at.py(), cells(&at)?.map(|cell| self.0.centre(cell)).map(|[x, y]| [y, x]).collect())
    }

    fn cells_at<'py>(&self, points: PyReadonlyArray2<'py, f64>) -> PyResult<Table<'py, i32>> {
        let (each, _) = points.as_slice()?.as_chunks();
        positions(points.py(), each.iter().map(|&[y, x]| self.0.cell_at([x, y])))
    }
}
