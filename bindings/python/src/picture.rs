//! Pictures of maps, paths and fields.

use std::path::PathBuf;

use numpy::{PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pathwave::{Cell, Flow, Status};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::map::{Map, Profile};
use crate::mesh::{Mesh, Points, with_path};
use crate::paths::Paths;

#[pyclass(module = "pathwave._native")]
pub struct Picture(pathwave_io::Picture);

#[pymethods]
impl Picture {
    #[new]
    fn new(py: Python<'_>, map: &Map, profile: &Profile) -> Self {
        Self(py.detach(|| pathwave_io::Picture::new(&map.0, &profile.0)))
    }

    #[staticmethod]
    fn of_mesh(py: Python<'_>, mesh: &Mesh) -> Self {
        Self(py.detach(|| pathwave_io::Picture::of_mesh(&mesh.0)))
    }

    fn draw_line(&mut self, points: Points<'_>, is_partial: bool) -> PyResult<()> {
        let status = if is_partial { Status::Partial } else { Status::Found };
        with_path(status, &points, |path| self.0.draw_mesh_path(path))
    }

    fn draw_paths(&mut self, py: Python<'_>, paths: &Paths) -> PyResult<()> {
        paths.0.iter().try_for_each(|path| {
            self.0.draw(path);
            py.check_signals()
        })
    }

    fn draw_field(
        &mut self,
        costs: PyReadonlyArray2<'_, f64>,
        directions: PyReadonlyArray2<'_, i8>,
    ) -> PyResult<()> {
        let (size, moves) = ([1, 0].map(|it| directions.shape()[it] as u32), directions.as_array());
        let flow_at =
            |cell: Cell| Flow::from_number(moves[[cell.y as usize, cell.x as usize]], cell);
        self.0.draw_flows(size, flow_at, costs.as_slice()?);
        Ok(())
    }

    fn pixels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let image = self.0.image();
        PyArray1::from_slice(py, image).reshape([
            image.height() as usize,
            image.width() as usize,
            3,
        ])
    }

    fn to_png(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_png())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(|error| PyOSError::new_err(error.to_string()))
    }
}
