//! Maps and profiles, as values that never change.

use std::sync::Arc;

use numpy::{Element, PyReadonlyArray2, PyUntypedArrayMethods};
use pathwave::{
    Cell, Charge, CostScale, DiagonalRule, HexLayout, Inflation, Length, LinkKind, ModelError,
    StepCosts, Terrain, Weight, WeightOptions,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Table, every_cell, shape_of, table};
use crate::error::{choose, raise};
use crate::hex::layout_of;
use crate::links::{self, LinkColumns, NewLinks};

#[pyclass(frozen, eq, module = "pathwave._native")]
#[derive(PartialEq)]
pub struct Map(pub Arc<pathwave::Map>);

#[derive(FromPyObject)]
enum Weights<'py> {
    Bytes(PyReadonlyArray2<'py, u8>),
    Singles(PyReadonlyArray2<'py, f32>),
    Doubles(PyReadonlyArray2<'py, f64>),
}

#[derive(Clone, Copy)]
struct Settings {
    no_data: Option<f64>,
    options: WeightOptions,
    must_be_wide: bool,
}

impl Settings {
    /// As in a file, whole numbers up to 255 are terrains, whatever their type.
    fn build<T: Element + Copy + Into<f64> + Sync>(
        self,
        array: &PyReadonlyArray2<'_, T>,
    ) -> PyResult<pathwave::Map> {
        let side = |axis: usize| narrow(array.shape()[axis]);
        let (width, height, weights) = (side(1), side(0), array.as_slice()?);
        let terrain = |&weight: &T| {
            let weight = weight.into();
            let is_missing = self.no_data.is_some_and(|it| WeightOptions::is_marked(weight, it));
            if is_missing { Some(Terrain::WALL) } else { Terrain::of_weight(weight) }
        };
        let build = || {
            if !self.must_be_wide && weights.iter().all(|it| terrain(it).is_some()) {
                let terrains = weights.iter().map(|it| terrain(it).unwrap_or(Terrain::WALL));
                pathwave::Map::new(width, height, &Vec::from_iter(terrains))
            } else {
                pathwave::Map::from_weights_with(width, height, weights, self.options)
            }
        };
        array.py().detach(build).map_err(raise)
    }
}

fn narrow(side: usize) -> u32 {
    side.try_into().unwrap_or(u32::MAX)
}

#[pymethods]
impl Map {
    #[new]
    fn new(
        weights: Weights<'_>,
        no_data: Option<f64>,
        is_wide: bool,
        has_mean_weights: bool,
        scale: Option<f64>,
        hex: Option<&str>,
    ) -> PyResult<Self> {
        let layout = hex.map(layout_of).transpose()?;
        let options = WeightOptions::default()
            .no_data(no_data)
            .scale(scale.map(CostScale::new).transpose().map_err(raise)?)
            .charge(if has_mean_weights { Charge::Mean } else { Charge::Entered })
            .headroom(is_wide);
        let must_be_wide = is_wide || has_mean_weights || scale.is_some();
        let settings = Settings { no_data, options, must_be_wide };
        let map = match weights {
            Weights::Bytes(array) => settings.build(&array),
            Weights::Singles(array) => settings.build(&array),
            Weights::Doubles(array) => settings.build(&array),
        };
        Ok(Self(layout.into_iter().fold(map?, pathwave::Map::with_hexagons).into()))
    }

    /// Refuses a huge array before it is converted.
    #[staticmethod]
    fn check_shape(n_rows: usize, n_columns: usize) -> PyResult<()> {
        pathwave::Map::check_size(narrow(n_columns), narrow(n_rows)).map_err(raise)
    }

    #[staticmethod]
    fn load(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        let map = py.detach(|| postcard::from_bytes(bytes));
        map.map(|it| Self(Arc::new(it))).map_err(|_| PyValueError::new_err("the map is damaged"))
    }

    #[staticmethod]
    fn from_floors(py: Python<'_>, floors: Vec<PyRef<'_, Self>>) -> PyResult<Self> {
        let floors = Vec::from_iter(floors.iter().map(|floor| &*floor.0));
        py.detach(|| pathwave::Map::from_floors(floors)).map(|it| Self(it.into())).map_err(raise)
    }

    /// The first row and column of each, and its numbers of those.
    fn floors(&self) -> Vec<[i64; 4]> {
        self.0
            .floors()
            .map(|it| [it.origin.y.into(), it.origin.x.into(), it.height.into(), it.width.into()])
            .collect()
    }

    fn with_links(&self, new: NewLinks<'_>) -> PyResult<Self> {
        let mut map = (*self.0).clone();
        new.each()?.into_iter().try_for_each(|link| map.add_link(link).map(drop)).map_err(raise)?;
        Ok(Self(map.into()))
    }

    fn links<'py>(&self, py: Python<'py>) -> PyResult<LinkColumns<'py>> {
        links::columns(py, &self.0)
    }

    fn save(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| postcard::to_allocvec(&*self.0)).expect("memory takes any map")
    }

    fn shape(&self) -> (usize, usize) {
        shape_of(&self.0).into()
    }

    fn scale(&self) -> Option<f64> {
        self.0.scale().map(CostScale::get)
    }

    fn hex(&self) -> Option<&'static str> {
        self.0.hex_layout().map(HexLayout::name)
    }

    fn rounding_error(&self) -> f64 {
        self.0.rounding_error()
    }

    fn weights<'py>(&self, py: Python<'py>) -> PyResult<Table<'py, f64>> {
        let shape = shape_of(&self.0);
        table(py, py.detach(|| every_cell(shape).map(|it| weight_at(&self.0, it)).collect()), shape)
    }
}

/// The terrain or the wide weight of `cell`, and 0 for a wall.
pub fn weight_at(map: &pathwave::Map, cell: Cell) -> f64 {
    map.weight(cell).or(map.terrain(cell).map(|it| it.0.into())).unwrap_or(0.0)
}

#[pyclass(frozen, module = "pathwave._native")]
pub struct Profile(pub pathwave::Profile);

/// The arguments of [`Profile::new`].
pub type ProfileParts =
    (Vec<u8>, u32, f64, Option<(f64, f64)>, &'static str, (u32, u32), Option<Vec<u32>>);

#[pymethods]
impl Profile {
    #[new]
    fn new(
        weights: [u8; 256],
        unit_size: u32,
        radius: f64,
        inflation: Option<(f64, f64)>,
        diagonal: &str,
        step_costs: (u32, u32),
        link_kinds: Option<Vec<u8>>,
    ) -> PyResult<Self> {
        let rule = choose("diagonal", diagonal, DiagonalRule::NAMED)?;
        let build = || -> Result<_, ModelError> {
            let inflate = |(radius, scaling)| Inflation::new(Length::from_cells(radius)?, scaling);
            let profile = pathwave::Profile::default()
                .with_weights(|Terrain(kind)| Weight::new(weights[usize::from(kind)]))
                .with_unit_size(unit_size)?
                .with_inflation(inflation.map(inflate).transpose()?)
                .with_diagonal_rule(rule)
                .with_step_costs(StepCosts::new(step_costs.0, step_costs.1)?);
            let kinds = link_kinds.map(|kinds| kinds.into_iter().map(LinkKind));
            let profile = kinds.into_iter().fold(profile, pathwave::Profile::with_link_kinds);
            Ok(if radius == 0.0 {
                profile
            } else {
                profile.with_radius(Length::from_cells(radius)?)
            })
        };
        build().map(Self).map_err(raise)
    }
}

pub fn parts_of(profile: &pathwave::Profile) -> ProfileParts {
    let weight = |kind| profile.weight(Terrain(kind)).factor().map_or(0, u8::from);
    let rule = DiagonalRule::NAMED.into_iter().find(|(_, rule)| *rule == profile.diagonal_rule());
    (
        (0..=u8::MAX).map(weight).collect(),
        profile.unit_size(),
        profile.radius().in_cells(),
        profile.inflation().map(|it| (it.radius().in_cells(), it.scaling())),
        rule.expect("every rule has a name").0,
        (profile.step_costs().straight(), profile.step_costs().diagonal()),
        profile.link_kinds().map(|kinds| kinds.iter().map(|kind| kind.0.into()).collect()),
    )
}
