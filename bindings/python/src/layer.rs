//! A map in an engine, as one kind of unit sees it: its edits, and all that can be asked of it.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyUntypedArrayMethods};
use pathwave::{
    Cell, CostScale, CostTable, Edit, Error, FieldSpec, Flow, HexLayout, LayerId, Length, LinkId,
    MapId, OverlayEdit, Request, Side, Terrain,
};
use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{
    Positions, Table, Vector, cells, every_cell, position, positions, shape_of, table,
};
use crate::engine::{Engine, Id, LONG, Owner, Shared};
use crate::error::{choose, raise, spell};
use crate::links::{NewLinks, additions};
use crate::map::{Map, Profile, weight_at};
use crate::mesh::MeshSpace;
use crate::options::{self, FOR_MATRICES, FOR_PATHS, Keywords};
use crate::paths::Paths;

/// Such a matrix takes 16 GiB.
const MAX_MATRIX_ENTRIES: usize = 1 << 31;
const SIDES: [(&str, Side); 4] =
    [("E", Side::East), ("S", Side::South), ("W", Side::West), ("N", Side::North)];

#[pyclass(frozen, module = "pathwave._native")]
#[derive(Clone)]
pub struct Layer {
    pub shared: Arc<Shared>,
    map: MapId,
    id: LayerId,
    /// Those of the map, of this layer, and of any that it lies on.
    owners: Vec<Arc<Owner>>,
    shape: [usize; 2],
    hex: Option<HexLayout>,
    is_wide: bool,
    scale: CostScale,
}

type FieldPlanes<'py> = (Table<'py, f64>, Table<'py, i8>, Table<'py, i32>, Table<'py, i32>);

impl Layer {
    fn add(
        shared: &Arc<Shared>,
        engine: &mut pathwave::Engine,
        (map, owner): (MapId, Arc<Owner>),
        profile: pathwave::Profile,
    ) -> Result<Self, Error> {
        let ground = engine.map(map)?;
        let (shape, hex, is_wide) =
            (shape_of(ground), ground.hex_layout(), ground.scale().is_some());
        let (scale, id) = (ground.scale_for(&profile), engine.add_layer(map, profile)?);
        let owners = vec![owner, shared.own(Id::Layer(id))];
        Ok(Self { shared: shared.clone(), map, id, owners, shape, hex, is_wide, scale })
    }

    fn area(&self) -> usize {
        self.shape[0] * self.shape[1]
    }

    /// For work that goes over the map once.
    pub fn call<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut pathwave::Engine, LayerId) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        self.call_for_each(py, 1, work)
    }

    /// For work that may go over it once for each of `n_items`.
    fn call_for_each<T: Send + 'static>(
        &self,
        py: Python<'_>,
        n_items: usize,
        work: impl FnOnce(&mut pathwave::Engine, LayerId) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let (id, size) = (self.id, self.area().saturating_mul(n_items));
        self.shared.call(py, size, None, async move |engine| work(engine, id))
    }

    fn solve(
        &self,
        py: Python<'_>,
        mut keywords: Keywords,
        requests: impl Iterator<Item = Request> + Send,
    ) -> PyResult<(Paths, String)> {
        let requests = py.detach(|| Vec::from_iter(requests.map(|it| keywords.apply(it))));
        let size = keywords.size_of_work(requests.len(), self.area());
        let (progress, counter) = keywords.take_progress(requests.len());
        let (id, options) = (self.id, keywords.options);
        self.shared.call(py, size, progress, async move |engine| {
            let mut paths = pathwave::Paths::new();
            let solve = async |options: pathwave::Options<'_>| {
                engine.solve_into_async(id, &requests, options, &mut paths).await
            };
            let report = counter.watch(options, solve).await?;
            Ok((Paths(paths), report.device.to_string()))
        })
    }

    fn edit(&self, py: Python<'_>, edits: Vec<Edit>) -> PyResult<()> {
        let map = self.map;
        self.call(py, move |engine, _| engine.edit_map(map, &edits).map(drop))
    }
}

#[pymethods]
impl Layer {
    #[new]
    fn new(py: Python<'_>, engine: &Engine, map: &Map, profile: &Profile) -> PyResult<Self> {
        let (shared, map, profile) = (engine.0.clone(), map.0.clone(), profile.0.clone());
        engine.0.call(py, shape_of(&map).iter().product(), None, async move |engine| {
            let id = engine.add_map(Arc::unwrap_or_clone(map));
            Self::add(&shared, engine, (id, shared.own(Id::Map(id))), profile)
        })
    }

    /// Another layer of the same map.
    fn sibling(&self, py: Python<'_>, profile: &Profile) -> PyResult<Self> {
        let (shared, profile) = (self.shared.clone(), profile.0.clone());
        let map = (self.map, self.owners[0].clone());
        self.call(py, move |engine, _| Self::add(&shared, engine, map, profile))
    }

    fn overlay(&self, py: Python<'_>) -> PyResult<Self> {
        let mut overlay = self.clone();
        self.call(py, move |engine, base| {
            overlay.id = engine.add_overlay(base)?;
            overlay.owners.push(overlay.shared.own(Id::Layer(overlay.id)));
            Ok(overlay)
        })
    }

    fn any_angle(&self, py: Python<'_>) -> PyResult<MeshSpace> {
        let id = self.call(py, |engine, layer| engine.any_angle(layer))?;
        Ok(MeshSpace { shared: self.shared.clone(), id, _owners: self.owners.clone() })
    }

    fn shape(&self) -> (usize, usize) {
        self.shape.into()
    }

    fn hex(&self) -> Option<&'static str> {
        self.hex.map(HexLayout::name)
    }

    fn scale(&self) -> f64 {
        self.scale.get()
    }

    fn map(&self, py: Python<'_>) -> PyResult<Map> {
        let map = self.map;
        self.call(py, move |engine, _| Ok(Map(engine.map(map)?.clone().into())))
    }

    fn weights<'py>(&self, py: Python<'py>, at: Positions<'_>) -> PyResult<Vector<'py, f64>> {
        let (map, at) = (self.map, Vec::from_iter(cells(&at)?));
        let weights = self.call(py, move |engine, _| {
            let map = engine.map(map)?;
            Ok(Vec::from_iter(at.into_iter().map(|cell| weight_at(map, cell))))
        });
        Ok(weights?.into_pyarray(py))
    }

    /// Gives a weight to each rectangle, from one of `firsts` through one of `lasts`.
    fn fill(
        &self,
        py: Python<'_>,
        firsts: Positions<'_>,
        lasts: Positions<'_>,
        weights: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<()> {
        let edit = |((first, last), &weight): ((Cell, Cell), &f64)| match Terrain::of_weight(weight)
        {
            _ if self.is_wide => Ok(Edit::fill_weight(first, last, weight)),
            Some(terrain) => Ok(Edit::fill(first, last, terrain)),
            None => Err(PyValueError::new_err(format!(
                "this map holds whole numbers from 0 to 255, not {weight}; for other weights make it with Map(weights, wide=True)"
            ))),
        };
        let rects = cells(&firsts)?.zip(cells(&lasts)?);
        self.edit(py, rects.zip(weights.as_slice()?).map(edit).collect::<PyResult<_>>()?)
    }

    fn set_moves(
        &self,
        py: Python<'_>,
        at: Positions<'_>,
        side: &str,
        is_open: bool,
    ) -> PyResult<()> {
        let side = choose("side", side, SIDES)?;
        let edit = if is_open { Edit::open_move } else { Edit::close_move };
        self.edit(py, cells(&at)?.map(|cell| edit(cell, side)).collect())
    }

    fn set_moves_to(
        &self,
        py: Python<'_>,
        at: Positions<'_>,
        neighbours: Positions<'_>,
        is_open: bool,
    ) -> PyResult<()> {
        let edit = if is_open { Edit::open_move_to } else { Edit::close_move_to };
        self.edit(py, cells(&at)?.zip(cells(&neighbours)?).map(|(at, to)| edit(at, to)).collect())
    }

    /// Returns the id of the first.
    fn add_links(&self, py: Python<'_>, new: NewLinks<'_>) -> PyResult<u32> {
        let (map, links) = (self.map, new.each()?);
        self.call(py, move |engine, _| {
            let (first, edits) =
                (engine.map(map)?.next_link_id(), additions(engine.map(map)?, links));
            engine.edit_map(map, &edits).map(|_| first.0)
        })
    }

    fn set_link_costs(
        &self,
        py: Python<'_>,
        ids: PyReadonlyArray1<'_, u32>,
        costs: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<()> {
        let rows = ids.as_slice()?.iter().zip(costs.as_slice()?);
        self.edit(py, rows.map(|(&id, &cost)| Edit::set_link_cost(LinkId(id), cost)).collect())
    }

    fn remove_links(&self, py: Python<'_>, ids: PyReadonlyArray1<'_, u32>) -> PyResult<()> {
        self.edit(py, ids.as_slice()?.iter().map(|&id| Edit::remove_link(LinkId(id))).collect())
    }

    /// Like `fill`, for an overlay. Infinity blocks, and without weights the rectangles are cleared.
    fn raise_weights(
        &self,
        py: Python<'_>,
        firsts: Positions<'_>,
        lasts: Positions<'_>,
        weights: Option<PyReadonlyArray1<'_, f64>>,
    ) -> PyResult<()> {
        let weights = weights.as_ref().map(|it| it.as_slice()).transpose()?.unwrap_or_default();
        let edit = |(ix, (first, last)): (usize, (Cell, Cell))| {
            let edit = match weights.get(ix) {
                None => OverlayEdit::clear(first),
                Some(&f64::INFINITY) => OverlayEdit::block(first),
                Some(&weight) => OverlayEdit::add(first, weight),
            };
            edit.through(last)
        };
        let edits = Vec::from_iter(cells(&firsts)?.zip(cells(&lasts)?).enumerate().map(edit));
        self.call(py, move |engine, id| engine.edit_overlay(id, &edits).map(drop))
    }

    fn clear_overlay(&self, py: Python<'_>) -> PyResult<()> {
        self.call(py, |engine, id| engine.edit_overlay(id, &[OverlayEdit::clear_all()]).map(drop))
    }

    fn prepare(&self, py: Python<'_>, options: &Bound<'_, PyDict>) -> PyResult<()> {
        let (id, options) = (self.id, Keywords::new(options, FOR_MATRICES, self.scale)?.options);
        self.shared
            .call(py, LONG, None, async move |engine| engine.prepare_async(id, options).await)
    }

    /// The paths, and the device that found them.
    fn find_paths(
        &self,
        py: Python<'_>,
        starts: Positions<'_>,
        goals: Positions<'_>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<(Paths, String)> {
        let requests = cells(&starts)?.zip(cells(&goals)?).map(|(from, to)| Request::new(from, to));
        self.solve(py, Keywords::new(options, FOR_PATHS, self.scale)?, requests)
    }

    fn find_paths_to_any(
        &self,
        py: Python<'_>,
        starts: Positions<'_>,
        goals: Positions<'_>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<(Paths, String)> {
        let goals = Arc::from_iter(cells(&goals)?);
        let requests = cells(&starts)?.map(|start| Request::to_any(start, goals.clone()));
        self.solve(py, Keywords::new(options, FOR_PATHS, self.scale)?, requests)
    }

    fn cost_matrix<'py>(
        &self,
        py: Python<'py>,
        starts: Positions<'_>,
        goals: Positions<'_>,
        options: &Bound<'_, PyDict>,
    ) -> PyResult<Table<'py, f64>> {
        let shape = matrix_shape(starts.shape()[0], goals.shape()[0])?;
        let (starts, goals) = (Vec::from_iter(cells(&starts)?), Vec::from_iter(cells(&goals)?));
        let (id, scale) = (self.id, self.scale);
        let options = Keywords::new(options, FOR_MATRICES, scale)?.options;
        let values = self.shared.call(py, LONG, None, async move |engine| {
            Ok(values_of(
                &engine.cost_matrix_async(id, &starts, &goals, options).await?,
                shape,
                scale,
            ))
        });
        table(py, values?, shape)
    }

    fn field<'py>(
        &self,
        py: Python<'py>,
        goals: Positions<'_>,
        starting_costs: PyReadonlyArray1<'_, f64>,
        is_outward: bool,
        within: f64,
        cost_limit: Option<f64>,
    ) -> PyResult<FieldPlanes<'py>> {
        let (id, scale, shape) = (self.id, self.scale, self.shape);
        let costs = starting_costs.as_slice()?.iter().map(|&it| scale.cost_of(it));
        let spec = FieldSpec::with_starting_costs(cells(&goals)?.zip(costs))
            .with_goal_radius(Length::from_cells(within).map_err(raise)?)
            .with_cost_limit(cost_limit.map(|it| options::cost_limit(it, scale)).transpose()?);
        let spec = if is_outward { spec.outward() } else { spec };
        let grid = self.shared.call(py, LONG, None, async move |engine| {
            let field = engine.field_async(id, &spec).await?;
            engine.read_field_async(&field).await
        })?;
        if let Some(cell) = grid.overflow() {
            return Err(PyOverflowError::new_err(format!(
                "the cost at {} does not fit 32 bits; give a cost_limit, or make the map with a small Map(scale=...)",
                spell(cell)
            )));
        }
        let values = |cell| {
            let sample = grid.sample(cell);
            let cost = sample.cost.map_or(f64::INFINITY, |cost| scale.value_of(cost));
            (cost, sample.flow_number(cell), sample.goal.map_or(-1, |ix| ix as i32))
        };
        let (costs, moves, goals): (_, Vec<_>, _) =
            py.detach(|| every_cell(shape).map(values).collect());
        let mut links = Vec::new();
        for (cell, _) in every_cell(shape).zip(&moves).filter(|&(_, &it)| it == Flow::LINK_NUMBER) {
            if let Flow::Toward(beyond) = grid.sample(cell).flow {
                links.extend([position(cell), position(beyond)].as_flattened());
            }
        }
        let (n_links, moves) = (links.len() / 4, table(py, moves, shape)?);
        Ok((
            table(py, costs, shape)?,
            moves,
            table(py, goals, shape)?,
            table(py, links, [n_links, 4])?,
        ))
    }

    fn regions<'py>(&self, py: Python<'py>) -> PyResult<Table<'py, i32>> {
        let shape = self.shape;
        let numbers = self.call(py, move |engine, id| {
            let regions = engine.regions(id)?;
            Ok(every_cell(shape)
                .map(|it| regions.region(it).map_or(-1, |id| id.0 as i32))
                .collect())
        });
        table(py, numbers?, shape)
    }

    fn connected<'py>(
        &self,
        py: Python<'py>,
        starts: Positions<'_>,
        goals: Positions<'_>,
    ) -> PyResult<Vector<'py, bool>> {
        let ends = Vec::from_iter(cells(&starts)?.zip(cells(&goals)?));
        let answers: Vec<_> = self.call_for_each(py, ends.len(), move |engine, id| {
            ends.into_iter().map(|(start, goal)| engine.connected(id, start, goal)).collect()
        })?;
        Ok(answers.into_pyarray(py))
    }

    fn snap<'py>(
        &self,
        py: Python<'py>,
        at: Positions<'_>,
        distance: f64,
    ) -> PyResult<Table<'py, i32>> {
        let (at, distance) =
            (Vec::from_iter(cells(&at)?), Length::from_cells(distance).map_err(raise)?);
        let snapped: Vec<_> = self.call_for_each(py, at.len(), move |engine, id| {
            at.into_iter().map(|cell| engine.snap(id, cell, distance)).collect()
        })?;
        positions(py, snapped.into_iter())
    }

    fn explain(
        &self,
        py: Python<'_>,
        starts: Positions<'_>,
        goals: Positions<'_>,
    ) -> PyResult<Vec<Option<String>>> {
        let ends = cells(&starts)?.zip(cells(&goals)?);
        let requests = Vec::from_iter(ends.map(|(start, goal)| Request::new(start, goal)));
        let whys = self
            .call_for_each(py, requests.len(), move |engine, id| engine.explain(id, &requests))?;
        Ok(whys.into_iter().map(|why| why.map(|it| it.to_string())).collect())
    }
}

pub fn matrix_shape(n_starts: usize, n_goals: usize) -> PyResult<[usize; 2]> {
    let too_large = || {
        PyMemoryError::new_err(format!(
            "a matrix of {n_starts} x {n_goals} is too large: it may have {MAX_MATRIX_ENTRIES} entries"
        ))
    };
    let fits = n_starts.saturating_mul(n_goals) <= MAX_MATRIX_ENTRIES;
    fits.then_some([n_starts, n_goals]).ok_or_else(too_large)
}

/// Row by row, with infinity where there is no path.
pub fn values_of(costs: &CostTable, [n_starts, n_goals]: [usize; 2], scale: CostScale) -> Vec<f64> {
    let value = |ix| costs.get(ix / n_goals, ix % n_goals).map(|cost| scale.value_of(cost));
    (0..n_starts * n_goals).map(|ix| value(ix).unwrap_or(f64::INFINITY)).collect()
}
