//! The answers to a batch on a grid, which stay in the engine's own array until they are asked for.

use numpy::{Element, IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pathwave::{Cost, LinkId, Map, Path, Status};
use pathwave_model::links::LinkArc;
use pathwave_model::{Extent, PathBuilder, PathsWriter};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;

use crate::arrays::{Table, Vector, cell, pairs, position, positions};
use crate::error::raise;
use crate::hex::layout_of;

/// The cost that Python gets where there is no path.
pub const NO_COST: u32 = u32::MAX;

/// Among stored points, this and the id of a link stand between the two ends of that.
const LINK_MARK: i32 = -1;

/// Makes `path` that of some stored `points`, unless they are damaged.
fn restore_path(points: &[[i32; 2]], path: &mut PathBuilder) -> Option<()> {
    let any_map = Extent { width: Map::MAX_SIDE, height: Map::MAX_SIDE };
    let (on_map, mut rest) =
        (|at: &[i32; 2]| any_map.point(cell(at.map(i64::from))), points.iter());
    path.restart(on_map(rest.next()?)?);
    while let Some(at) = rest.next() {
        match *at {
            [LINK_MARK, id] => {
                let (from, to) = (path.end(), on_map(rest.next()?)?);
                path.take(LinkArc { id: LinkId(id as u32), from, to, cost: 0 });
            }
            _ => path.go_to(on_map(at)?),
        }
    }
    Some(())
}

#[pyclass(frozen, module = "pathwave._native")]
pub struct Paths(pub pathwave::Paths);

impl Paths {
    pub fn get(&self, index: usize) -> PyResult<Path<'_>> {
        self.0.get(index).ok_or_else(|| PyIndexError::new_err("there is no such path"))
    }

    fn column<'py, T: Element + Send>(
        &self,
        py: Python<'py>,
        of: impl Fn(Path<'_>) -> T + Sync,
    ) -> Vector<'py, T> {
        py.detach(|| Vec::from_iter(self.0.iter().map(&of))).into_pyarray(py)
    }
}

#[pymethods]
impl Paths {
    /// From the arrays that the other methods give.
    #[new]
    #[pyo3(signature = (statuses, costs, is_whole, offsets, points, hex = None))]
    fn new(
        statuses: PyReadonlyArray1<'_, u8>,
        costs: PyReadonlyArray1<'_, u32>,
        is_whole: PyReadonlyArray1<'_, bool>,
        offsets: PyReadonlyArray1<'_, i64>,
        points: PyReadonlyArray2<'_, i32>,
        hex: Option<&str>,
    ) -> PyResult<Self> {
        let layout = hex.map(layout_of).transpose()?;
        let (statuses, costs) = (statuses.as_slice()?, costs.as_slice()?);
        let (is_whole, offsets) = (is_whole.as_slice()?, offsets.as_slice()?);
        let (points, _) = points.as_slice()?.as_chunks::<2>();
        let restore = || {
            let (mut paths, mut path) = (pathwave::Paths::new(), PathBuilder::default());
            let mut writer = PathsWriter::start(&mut paths, statuses.len());
            writer.set_hex(layout);
            for (ix, &code) in statuses.iter().enumerate() {
                let status = *Status::ALL.get(usize::from(code))?;
                let cost = Cost(if status.has_path() { *costs.get(ix)? } else { 0 });
                let own = points.get(*offsets.get(ix)? as usize..*offsets.get(ix + 1)? as usize)?;
                if status.has_path() {
                    restore_path(own, &mut path)?;
                    writer.answer_built(ix, cost, &path);
                } else {
                    writer.refuse(ix, status);
                }
                if status == Status::Partial {
                    writer.mark_partial(ix);
                }
                if !*is_whole.get(ix)? {
                    writer.mark_unfinished(ix);
                }
            }
            Some(Self(paths))
        };
        restore().ok_or_else(|| PyValueError::new_err("the paths are damaged"))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn statuses<'py>(&self, py: Python<'py>) -> Vector<'py, u8> {
        self.column(py, |path| path.status().code())
    }

    fn integer_costs<'py>(&self, py: Python<'py>) -> Vector<'py, u32> {
        self.column(py, |path| path.cost().map_or(NO_COST, |cost| cost.0))
    }

    fn costs<'py>(&self, py: Python<'py>, scale: f64) -> Vector<'py, f64> {
        self.column(py, |path| path.cost().map_or(f64::INFINITY, |cost| f64::from(cost.0) / scale))
    }

    fn lengths<'py>(&self, py: Python<'py>) -> Vector<'py, f64> {
        self.column(py, |path| if path.status().has_path() { path.length() } else { f64::INFINITY })
    }

    fn is_whole<'py>(&self, py: Python<'py>) -> Vector<'py, bool> {
        self.column(py, |path| path.is_whole())
    }

    fn points<'py>(
        &self,
        py: Python<'py>,
        index: usize,
        turns_only: bool,
    ) -> PyResult<Table<'py, i32>> {
        let path = self.get(index)?;
        if turns_only { positions(py, path.turning_points()) } else { positions(py, path.cells()) }
    }

    /// Where the points of each path begin and those of the last end, and the points.
    fn flatten<'py>(
        &self,
        py: Python<'py>,
        turns_only: bool,
    ) -> PyResult<(Vector<'py, i64>, Table<'py, i32>)> {
        let (mut offsets, mut points) = (vec![0], Vec::new());
        for (ix, path) in self.0.iter().enumerate() {
            match turns_only {
                true => points.extend(path.turning_points().map(position)),
                false => points.extend(path.cells().map(position)),
            }
            offsets.push(points.len() as i64);
            if ix % 4096 == 0 {
                // Other threads and Ctrl-C get their turn.
                py.detach(|| ());
                py.check_signals()?;
            }
        }
        Ok((offsets.into_pyarray(py), pairs(py, points)?))
    }

    /// Like `flatten` for the turning points, with a mark for each link.
    fn stored<'py>(&self, py: Python<'py>) -> PyResult<(Vector<'py, i64>, Table<'py, i32>)> {
        let (mut offsets, mut points) = (vec![0], Vec::new());
        py.detach(|| {
            for path in self.0.iter() {
                let mut links = path.links().peekable();
                for (ix, cell) in path.turning_points().enumerate() {
                    points.push(position(cell));
                    points.extend(
                        links.next_if(|it| it.point_ix == ix).map(|it| [LINK_MARK, it.id.0 as i32]),
                    );
                }
                offsets.push(points.len() as i64);
            }
        });
        Ok((offsets.into_pyarray(py), pairs(py, points)?))
    }

    fn links<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Table<'py, i64>> {
        pairs(py, self.get(index)?.links().map(|it| [it.cell_ix as i64, it.id.0.into()]).collect())
    }

    /// Whole numbers are the centres of squares.
    fn sample<'py>(
        &self,
        py: Python<'py>,
        index: usize,
        spacing: f64,
    ) -> PyResult<Table<'py, f64>> {
        let path = self.get(index)?;
        let (poses, shift) =
            (path.poses(spacing).map_err(raise)?, path.hex_layout().map_or(0.5, |_| 0.0));
        pairs(py, poses.map(|it| [it.position[1] - shift, it.position[0] - shift]).collect())
    }
}
