//! The readers of `pathwave_io`, and the placements that they find.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyReadonlyArray2};
use pathwave::{Charge, CostScale, Placement};
use pathwave_io::{EdgeListReader, FileError, GraphFile, MapFile, MapReader, read_closed_moves};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Table, Vector, pairs, positions};
use crate::error::{raise, raise_for_reading};
use crate::graph::{GraphParts, parts_of_graph};
use crate::hex::layout_of;
use crate::map::{Map, ProfileParts, parts_of};
use crate::options::about;
use crate::warnings;

/// See [`Placement::to_numbers`].
type PlacementNumbers = [f64; 6];

#[derive(IntoPyObject)]
pub enum Names<'py> {
    Numbers(Vector<'py, i64>),
    Words(Vec<String>),
}

pub fn read<T: Send>(
    py: Python<'_>,
    read: impl FnOnce() -> Result<T, FileError> + Send,
) -> PyResult<T> {
    warnings::collect();
    let outcome = py.detach(read);
    warnings::show(py)?;
    outcome.map_err(raise_for_reading)
}

fn set(reader: MapReader, name: &str, value: &Bound<'_, PyAny>) -> PyResult<MapReader> {
    let (text, files) = (|| value.extract::<String>(), || value.extract::<Vec<PathBuf>>());
    Ok(match name {
        "threshold" => reader.threshold(value.extract()?),
        "grey_weights" => reader.grey_weights(value.is_truthy()?),
        "collision_layer" => reader.collision_layer(text()?),
        "collision_property" => reader.collision_property(text()?),
        "collision_tiles" => {
            reader.collision_tiles(value.extract::<Vec<u32>>()?.into_iter().map(|id| id..=id))
        }
        "layers" => reader.layers(value.extract::<Vec<String>>()?),
        "weight_property" => reader.weight_property(text()?),
        "hex" => reader.hexagons(layout_of(&text()?)?),
        "level" => reader.level(text()?),
        "profile" => reader.profile(value.extract::<PathBuf>()?),
        "nodata" => reader.no_data(value.extract()?),
        "mean_weights" => {
            reader.charge(if value.is_truthy()? { Charge::Mean } else { Charge::Entered })
        }
        "scale" => reader.cost_scale(CostScale::new(value.extract()?).map_err(raise)?),
        "headroom" if value.is_truthy()? => reader.headroom(),
        "headroom" => reader,
        "keepout" => files()?.into_iter().fold(reader, MapReader::keep_out),
        "speed_masks" => files()?.into_iter().fold(reader, MapReader::speed_mask),
        _ => return Err(PyTypeError::new_err("read_map() has no such keyword")),
    })
}

#[pyfunction]
pub fn read_map(
    py: Python<'_>,
    path: PathBuf,
    closed: Option<PathBuf>,
    keeps_terrains: bool,
    settings: &Bound<'_, PyDict>,
) -> PyResult<(Map, ProfileParts, Option<PlacementNumbers>)> {
    let mut reader = MapReader::default();
    for (name, value) in settings.iter().filter(|(_, value)| !value.is_none()) {
        let name: String = name.extract()?;
        reader = set(reader, &name, &value).map_err(|error| about(py, &name, error))?;
    }
    read(py, || {
        let file = reader.read(path)?;
        let MapFile { map, profile, placement, .. } =
            if keeps_terrains { file } else { file.into_weights() };
        let map = closed.iter().try_fold(map, |map, closed| read_closed_moves(closed, map))?;
        Ok((Map(map.into()), parts_of(&profile), placement.map(Placement::to_numbers)))
    })
}

#[pyfunction]
pub fn read_queries<'py>(
    py: Python<'py>,
    path: PathBuf,
    map: &Map,
) -> PyResult<(Table<'py, i32>, Table<'py, i32>)> {
    let queries: Vec<_> = read(py, || pathwave_io::read_queries(path, &map.0)?.collect())?;
    let (starts, goals) = (queries.iter().map(|it| it.start), queries.iter().map(|it| it.goal));
    Ok((positions(py, starts)?, positions(py, goals)?))
}

/// The graph, its scale, and what the file calls each node.
#[pyfunction]
pub fn read_graph(
    py: Python<'_>,
    path: PathBuf,
    coordinates: Option<PathBuf>,
    weight_column: Option<String>,
    is_directed: bool,
) -> PyResult<(GraphParts<'_>, f64, Names<'_>)> {
    let GraphFile { graph, names, scale, .. } = match EdgeListReader::suits(&path) {
        true if coordinates.is_none() => {
            let reader = EdgeListReader::default().undirected(!is_directed);
            let reader = weight_column.into_iter().fold(reader, EdgeListReader::weight_column);
            read(py, || reader.read(path))?
        }
        false if weight_column.is_none() && is_directed => {
            read(py, || pathwave_io::read_graph(path, coordinates.as_deref()))?
        }
        _ => {
            let rule = "coordinates are for DIMACS files, and the keywords for edge lists";
            return Err(PyValueError::new_err(rule));
        }
    };
    let names = if names.are_numbers() {
        Names::Numbers(Vec::from_iter(graph.nodes().flat_map(|it| names.name(it))).into_pyarray(py))
    } else {
        Names::Words(graph.nodes().flat_map(|node| names.spell(node)).collect())
    };
    Ok((parts_of_graph(py, &graph)?, scale.get(), names))
}

#[pyfunction]
pub fn cells_at<'py>(
    placement: PlacementNumbers,
    points: PyReadonlyArray2<'py, f64>,
) -> PyResult<Table<'py, i32>> {
    let (placement, (each, _)) =
        (Placement::from_numbers(placement), points.as_slice()?.as_chunks());
    positions(points.py(), each.iter().map(|&point| placement.cell_at_f64(point)))
}

/// The rows and columns may have fractions.
#[pyfunction]
pub fn positions_of<'py>(
    placement: PlacementNumbers,
    cells: PyReadonlyArray2<'py, f64>,
) -> PyResult<Table<'py, f64>> {
    let (placement, (each, _)) =
        (Placement::from_numbers(placement), cells.as_slice()?.as_chunks());
    let place = |&[row, column]: &[f64; 2]| placement.position_at([column + 0.5, row + 0.5]);
    pairs(cells.py(), each.iter().map(place).collect())
}
