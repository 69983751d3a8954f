//! A graph in an engine.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pathwave::{Cost, CostScale, GraphEdit, GraphId, GraphRequest, NodeId, Routes};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Table, Vector, table};
use crate::engine::{Engine, Id, LONG, Owner, Shared};
use crate::error::{choose, raise};
use crate::layer::{matrix_shape, values_of};
use crate::options::{FOR_ROUTES, Keywords};
use crate::paths::NO_COST;

type Nodes<'py> = PyReadonlyArray1<'py, i64>;

/// The status, cost and wholeness of each route, where its nodes begin, and the nodes.
type Columns<'py> =
    (Vector<'py, u8>, Vector<'py, u32>, Vector<'py, bool>, Vector<'py, i64>, Vector<'py, i32>);
/// With the device that found them.
type Answers<'py> = (Columns<'py>, String);

/// The number of nodes, the open arcs, and any positions.
pub type GraphParts<'py> = (u32, Table<'py, u32>, Option<Table<'py, f64>>);

type ArcEdit = fn([u32; 3]) -> GraphEdit;

const ARC_EDITS: [(&str, ArcEdit); 4] = [
    ("set", |[from, to, cost]| GraphEdit::set_arc(from, to, Cost(cost))),
    ("close", |[from, to, _]| GraphEdit::close_arc(from, to)),
    ("open", |[from, to, _]| GraphEdit::open_arc(from, to)),
    ("remove", |[from, to, _]| GraphEdit::remove_arc(from, to)),
];

pub fn parts_of_graph<'py>(py: Python<'py>, graph: &pathwave::Graph) -> PyResult<GraphParts<'py>> {
    let arcs = graph.nodes().flat_map(|from| {
        graph.exits().of(from).iter().flat_map(move |link| [from.0, link.node.0, link.weight])
    });
    let positions =
        graph.coordinates().map(|it| table(py, it.as_flattened().into(), [it.len(), 3]));
    Ok((graph.n_nodes(), table(py, arcs.collect(), [graph.n_arcs(), 3])?, positions.transpose()?))
}

#[pyclass(frozen, module = "pathwave._native")]
pub struct Graph {
    shared: Arc<Shared>,
    id: GraphId,
    _owner: Arc<Owner>,
    /// Before any edit. It only tells long work from short.
    n_nodes: u32,
    scale: CostScale,
}

/// A number that is no node stays none.
fn nodes(numbers: &Nodes<'_>) -> PyResult<Vec<NodeId>> {
    Ok(numbers.as_slice()?.iter().map(|&it| NodeId(it.try_into().unwrap_or(u32::MAX))).collect())
}

impl Graph {
    /// Returns the number of nodes.
    fn edit(&self, py: Python<'_>, edits: Vec<GraphEdit>) -> PyResult<u32> {
        let id = self.id;
        self.shared.call(py, self.n_nodes as usize + edits.len(), None, async move |engine| {
            engine.edit_graph(id, &edits)?;
            Ok(engine.graph(id)?.n_nodes())
        })
    }

    fn solve<'py>(
        &self,
        py: Python<'py>,
        options: &Bound<'_, PyDict>,
        requests: impl Iterator<Item = GraphRequest>,
    ) -> PyResult<Answers<'py>> {
        let mut keywords = Keywords::new(options, FOR_ROUTES, self.scale)?;
        let requests = Vec::from_iter(requests.map(|it| it.with_cost_limit(keywords.cost_limit)));
        let size = keywords.size_of_work(requests.len(), self.n_nodes as usize);
        let (progress, counter) = keywords.take_progress(requests.len());
        let (id, options) = (self.id, keywords.options);
        let (routes, report) = self.shared.call(py, size, progress, async move |engine| {
            let mut routes = Routes::new();
            let solve = async |options: pathwave::Options<'_>| {
                engine.solve_graph_into_async(id, &requests, options, &mut routes).await
            };
            counter.watch(options, solve).await.map(|report| (routes, report))
        })?;
        let (mut offsets, mut nodes) = (vec![0], Vec::new());
        let (statuses, costs, is_whole): (Vec<_>, Vec<_>, Vec<_>) = py.detach(|| {
            let columns = routes.iter().map(|route| {
                nodes.extend(route.nodes().iter().map(|node| node.0 as i32));
                offsets.push(nodes.len() as i64);
                (route.status().code(), route.cost().map_or(NO_COST, |it| it.0), route.is_whole())
            });
            columns.collect()
        });
        let columns = (
            statuses.into_pyarray(py),
            costs.into_pyarray(py),
            is_whole.into_pyarray(py),
            offsets.into_pyarray(py),
            nodes.into_pyarray(py),
        );
        Ok((columns, report.device.to_string()))
    }
}

#[pymethods]
impl Graph {
    /// Each row of `arcs` is a source, a target and a cost. `positions` has three columns.
    #[new]
    fn new(
        py: Python<'_>,
        engine: &Engine,
        n_nodes: u32,
        arcs: PyReadonlyArray2<'_, u32>,
        positions: Option<PyReadonlyArray2<'_, f64>>,
        scale: f64,
    ) -> PyResult<Self> {
        let (shared, scale) = (engine.0.clone(), CostScale::new(scale).map_err(raise)?);
        let arcs = arcs.as_slice()?.as_chunks().0.to_vec();
        let positions = positions.as_ref().map(|it| it.as_slice()).transpose()?;
        let positions = positions.map(|it| it.as_chunks::<3>().0.to_vec());
        engine.0.call(py, LONG, None, async move |engine| {
            let arcs = arcs.into_iter().map(|[from, to, cost]| (from, to, Cost(cost)));
            let graph = pathwave::Graph::new(n_nodes, arcs)?;
            let id =
                engine.add_graph(positions.iter().try_fold(graph, |it, at| it.with_positions(at))?);
            Ok(Self { _owner: shared.own(Id::Graph(id)), shared, id, n_nodes, scale })
        })
    }

    fn parts<'py>(&self, py: Python<'py>) -> PyResult<GraphParts<'py>> {
        let id = self.id;
        parts_of_graph(
            py,
            &self.shared.call(py, LONG, None, async move |it| it.graph(id).cloned())?,
        )
    }

    fn edit_arcs(&self, kind: &str, arcs: PyReadonlyArray2<'_, u32>) -> PyResult<u32> {
        let (edit, (each, _)) =
            (choose("the kind", kind, ARC_EDITS)?, arcs.as_slice()?.as_chunks());
        self.edit(arcs.py(), each.iter().copied().map(edit).collect())
    }

    /// A graph without positions passes them over.
    fn add_nodes(&self, positions: PyReadonlyArray2<'_, f64>) -> PyResult<u32> {
        let (each, _) = positions.as_slice()?.as_chunks::<3>();
        self.edit(positions.py(), each.iter().copied().map(GraphEdit::add_node_at).collect())
    }

    fn remove_nodes(&self, numbers: Nodes<'_>) -> PyResult<u32> {
        self.edit(numbers.py(), nodes(&numbers)?.into_iter().map(GraphEdit::remove_node).collect())
    }

    fn prepare(&self, py: Python<'_>, options: &Bound<'_, PyDict>) -> PyResult<()> {
        let (id, options) = (self.id, Keywords::new(options, &["algorithm"], self.scale)?.options);
        self.shared.call(py, LONG, None, async move |it| it.prepare_graph_async(id, options).await)
    }

    fn find_paths<'py>(
        &self,
        py: Python<'py>,
        starts: Nodes<'_>,
        goals: Nodes<'_>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Answers<'py>> {
        let ends = nodes(&starts)?.into_iter().zip(nodes(&goals)?);
        self.solve(py, options, ends.map(|(start, goal)| GraphRequest::new(start, goal)))
    }

    fn find_paths_to_any<'py>(
        &self,
        py: Python<'py>,
        starts: Nodes<'_>,
        goals: Nodes<'_>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Answers<'py>> {
        let (starts, goals) = (nodes(&starts)?.into_iter(), Arc::<[_]>::from(nodes(&goals)?));
        self.solve(py, options, starts.map(|start| GraphRequest::to_any(start, goals.clone())))
    }

    fn cost_matrix<'py>(
        &self,
        py: Python<'py>,
        starts: Nodes<'_>,
        goals: Nodes<'_>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Table<'py, f64>> {
        let (starts, goals) = (nodes(&starts)?, nodes(&goals)?);
        let (id, scale, shape) = (self.id, self.scale, matrix_shape(starts.len(), goals.len())?);
        let options = Keywords::new(options, &["algorithm"], scale)?.options;
        let values = self.shared.call(py, LONG, None, async move |engine| {
            let costs = engine.graph_cost_matrix_async(id, &starts, &goals, options).await?;
            Ok(values_of(&costs, shape, scale))
        });
        table(py, values?, shape)
    }
}
