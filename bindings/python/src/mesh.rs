//! Navigation meshes as values, and meshes in an engine.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pathwave::{
    CostScale, MeshEdit, MeshError, MeshId, MeshOptions, MeshPath, MeshPaths, MeshPoint,
    MeshRequest, ModelError, NavMesh, Obstacle, ObstacleId, Status,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Table, Vector, table};
use crate::engine::{Engine, Id, LONG, Owner, Shared};
use crate::error::raise;
use crate::layer::matrix_shape;
use crate::options::{FOR_MESHES, Keywords};
use crate::warnings;

/// Of the shape (n, 2) or (n, 3), in C's order.
pub type Points<'py> = PyReadonlyArray2<'py, f64>;

/// The status, length and wholeness of each path, where its points begin, and the points.
type Columns<'py> =
    (Vector<'py, u8>, Vector<'py, f64>, Vector<'py, bool>, Vector<'py, i64>, Table<'py, f64>);

fn points(given: &Points<'_>) -> PyResult<Vec<MeshPoint>> {
    let point =
        |it: &[f64]| MeshPoint { x: it[0], y: (it.len() == 3).then(|| it[1]), z: it[it.len() - 1] };
    Ok(given.as_slice()?.chunks(given.shape()[1].max(1)).map(point).collect())
}

fn outline(given: &Points<'_>) -> PyResult<Vec<[f64; 2]>> {
    Ok(points(given)?.into_iter().map(MeshPoint::plan).collect())
}

fn point_table(
    py: Python<'_>,
    points: impl Iterator<Item = MeshPoint>,
    has_heights: bool,
) -> PyResult<Table<'_, f64>> {
    let each =
        |it: MeshPoint| [Some(it.x), has_heights.then_some(it.y.unwrap_or(f64::NAN)), Some(it.z)];
    let (numbers, width) =
        (Vec::from_iter(points.flat_map(each).flatten()), 2 + usize::from(has_heights));
    let shape = [numbers.len() / width, width];
    table(py, numbers, shape)
}

/// Does `work` with the path that has these points.
pub fn with_path<T>(
    status: Status,
    given: &Points<'_>,
    work: impl FnOnce(MeshPath<'_>) -> T,
) -> PyResult<T> {
    let points =
        Vec::from_iter(points(given)?.into_iter().map(|it| [it.x, it.y.unwrap_or(0.0), it.z]));
    Ok(work(MeshPath::restore(status, 0.0, 0, true, given.shape()[1] == 3, &points)))
}

fn refuse(error: MeshError) -> PyErr {
    raise(ModelError::from(error))
}

#[pyclass(frozen, module = "pathwave._native")]
pub struct Mesh(pub NavMesh);

impl Mesh {
    fn make(
        py: Python<'_>,
        make: impl FnOnce() -> Result<NavMesh, MeshError> + Send,
    ) -> PyResult<Self> {
        warnings::collect();
        let mesh = py.detach(make);
        warnings::show(py)?;
        mesh.map(Self).map_err(refuse)
    }
}

#[pymethods]
impl Mesh {
    /// Each polygon takes as many `indices` as `sizes` says.
    #[new]
    fn new(
        py: Python<'_>,
        vertices: Points<'_>,
        indices: PyReadonlyArray1<'_, u32>,
        sizes: Vec<usize>,
        climb: Option<f64>,
        weld: Option<f64>,
    ) -> PyResult<Self> {
        let (vertices, mut indices) = (points(&vertices)?, indices.as_slice()?.iter().copied());
        let polygons = sizes.into_iter().map(|size| Vec::from_iter(indices.by_ref().take(size)));
        let options = MeshOptions::default().climb(climb).weld(weld);
        Self::make(py, || NavMesh::with_options(vertices, polygons, &options))
    }

    #[staticmethod]
    fn from_outline(
        py: Python<'_>,
        border: Points<'_>,
        obstacles: Vec<Points<'_>>,
        radius: f64,
    ) -> PyResult<Self> {
        let obstacles = obstacles.iter().map(|it| outline(it).map(Obstacle::new));
        let (border, obstacles) = (outline(&border)?, obstacles.collect::<PyResult<Vec<_>>>()?);
        Self::make(py, || NavMesh::from_outline(&border, &obstacles, radius))
    }

    #[staticmethod]
    fn read(
        py: Python<'_>,
        path: PathBuf,
        climb: Option<f64>,
        weld: Option<f64>,
    ) -> PyResult<Self> {
        crate::files::read(py, || {
            pathwave_io::read_mesh_with(path, MeshOptions::default().climb(climb).weld(weld))
        })
        .map(Self)
    }

    /// Removes some obstacles, and then adds some, each with its id and its heights.
    fn edited(
        &self,
        py: Python<'_>,
        removed: Vec<u64>,
        added: Vec<(u64, Points<'_>, f64, f64)>,
    ) -> PyResult<Self> {
        let mut edits =
            Vec::from_iter(removed.into_iter().map(|id| MeshEdit::Remove(ObstacleId(id))));
        for (id, points, bottom, top) in added {
            edits.push(MeshEdit::Add(
                ObstacleId(id),
                Obstacle::new(outline(&points)?).with_heights(bottom..=top),
            ));
        }
        let mut mesh = self.0.clone();
        Self::make(py, || mesh.edit(&edits).map(|()| mesh))
    }

    fn triangles<'py>(&self, py: Python<'py>) -> PyResult<Table<'py, f64>> {
        point_table(py, self.0.triangles().flatten(), self.0.has_heights())
    }

    fn nearest_points<'py>(&self, py: Python<'py>, given: Points<'_>) -> PyResult<Table<'py, f64>> {
        let (given, none) = (points(&given)?, MeshPoint::from([f64::NAN; 2]));
        let found = py.detach(|| {
            Vec::from_iter(given.into_iter().map(|it| self.0.nearest_point(it).unwrap_or(none)))
        });
        point_table(py, found.into_iter(), self.0.has_heights())
    }

    /// The share of each line that is clear, or infinity, and where it meets a wall.
    fn ray_cast<'py>(
        &self,
        py: Python<'py>,
        starts: Points<'_>,
        ends: Points<'_>,
    ) -> PyResult<(Vector<'py, f64>, Table<'py, f64>)> {
        let lines = points(&starts)?.into_iter().zip(points(&ends)?);
        let cast = |(from, to)| {
            self.0
                .ray_cast(from, to)
                .map_or((f64::INFINITY, [f64::NAN; 2].into()), |it| (it.share, it.point))
        };
        let (shares, hits): (Vec<_>, Vec<_>) = py.detach(|| lines.map(cast).unzip());
        Ok((shares.into_pyarray(py), point_table(py, hits.into_iter(), self.0.has_heights())?))
    }

    fn polygons_crossed(&self, path: Points<'_>) -> PyResult<Vec<usize>> {
        with_path(Status::Found, &path, |path| self.0.polygons_crossed(path))
    }
}

/// A mesh in an engine.
#[pyclass(frozen, module = "pathwave._native")]
pub struct MeshSpace {
    pub shared: Arc<Shared>,
    pub id: MeshId,
    /// Its own, or those of the layer that it follows.
    pub _owners: Vec<Arc<Owner>>,
}

impl MeshSpace {
    fn solve<'py>(
        &self,
        py: Python<'py>,
        options: &Bound<'_, PyDict>,
        requests: impl Iterator<Item = MeshRequest>,
    ) -> PyResult<(Columns<'py>, String)> {
        let mut keywords = Keywords::new(options, FOR_MESHES, unscaled())?;
        let requests = Vec::from_iter(requests.map(|it| keywords.apply_on_mesh(it)));
        let size = keywords.size_of_work(requests.len(), 1 << 16);
        let (progress, counter) = keywords.take_progress(requests.len());
        let (id, options) = (self.id, keywords.options);
        let (paths, report, has_heights) =
            self.shared.call(py, size, progress, async move |engine| {
                let (mut paths, has_heights) = (MeshPaths::new(), engine.mesh(id)?.has_heights());
                let solve = async |options: pathwave::Options<'_>| {
                    engine.solve_mesh_into_async(id, &requests, options, &mut paths).await
                };
                counter.watch(options, solve).await.map(|report| (paths, report, has_heights))
            })?;
        let mut offsets = vec![0];
        paths
            .iter()
            .for_each(|path| offsets.push(offsets[offsets.len() - 1] + path.points().len() as i64));
        let columns = (
            Vec::from_iter(paths.iter().map(|it| it.status().code())).into_pyarray(py),
            Vec::from_iter(paths.iter().map(|it| it.length().unwrap_or(f64::INFINITY)))
                .into_pyarray(py),
            Vec::from_iter(paths.iter().map(MeshPath::is_whole)).into_pyarray(py),
            offsets.into_pyarray(py),
            point_table(py, paths.iter().flat_map(MeshPath::points), has_heights)?,
        );
        Ok((columns, report.device.to_string()))
    }
}

fn unscaled() -> CostScale {
    CostScale::new(1.0).expect("it is a scale")
}

#[pymethods]
impl MeshSpace {
    #[new]
    fn new(py: Python<'_>, engine: &Engine, mesh: &Mesh) -> PyResult<Self> {
        let (shared, mesh) = (engine.0.clone(), mesh.0.clone());
        engine.0.call(py, 1, None, async move |engine| {
            let id = engine.add_mesh(mesh);
            Ok(Self { _owners: vec![shared.own(Id::Mesh(id))], shared, id })
        })
    }

    fn replace(&self, py: Python<'_>, mesh: &Mesh) -> PyResult<()> {
        let (id, mesh) = (self.id, mesh.0.clone());
        self.shared.call(py, 1, None, async move |engine| engine.replace_mesh(id, mesh).map(drop))
    }

    fn prepare(&self, py: Python<'_>, options: &Bound<'_, PyDict>) -> PyResult<()> {
        let (id, options) = (self.id, Keywords::new(options, &["algorithm"], unscaled())?.options);
        self.shared
            .call(py, LONG, None, async move |engine| engine.prepare_mesh_async(id, options).await)
    }

    fn find_paths<'py>(
        &self,
        py: Python<'py>,
        starts: Points<'_>,
        goals: Points<'_>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<(Columns<'py>, String)> {
        let ends = points(&starts)?.into_iter().zip(points(&goals)?);
        self.solve(py, options, ends.map(|(start, goal)| MeshRequest::new(start, goal)))
    }

    fn find_paths_to_any<'py>(
        &self,
        py: Python<'py>,
        starts: Points<'_>,
        goals: Points<'_>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<(Columns<'py>, String)> {
        let goals = Arc::<[_]>::from(points(&goals)?);
        self.solve(
            py,
            options,
            points(&starts)?.into_iter().map(|it| MeshRequest::to_any(it, goals.clone())),
        )
    }

    fn cost_matrix<'py>(
        &self,
        py: Python<'py>,
        starts: Points<'_>,
        goals: Points<'_>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Table<'py, f64>> {
        let (id, starts, goals) = (self.id, points(&starts)?, points(&goals)?);
        let shape = matrix_shape(starts.len(), goals.len())?;
        let options = Keywords::new(options, &["algorithm"], unscaled())?.options;
        let work = async move |engine: &mut pathwave::Engine| {
            engine.length_matrix_async(id, &starts, &goals, options).await
        };
        table(py, self.shared.call(py, LONG, None, work)?, shape)
    }
}
