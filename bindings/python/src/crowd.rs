//! A crowd that keeps apart.

use std::sync::{Arc, Mutex};

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pathwave::{
    AgentId, AgentSpec, CrowdSimulation, Destination, Engine, Error, FieldSpec, Formation, Length,
};
use pathwave_model::{lock, yield_now};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{Positions, Table, Vector, cell, cells, pairs, positions};
use crate::engine::LONG;
use crate::error::raise;
use crate::layer::Layer;

/// Ctrl-C takes effect after this many steps at the latest, and never within one.
const STEPS_AT_ONCE: u32 = 8;

type Ids<'py> = PyReadonlyArray1<'py, u64>;
type States<'py> =
    (Vector<'py, u64>, Table<'py, f64>, Table<'py, f64>, Vector<'py, f64>, Vector<'py, u8>);

#[pyclass(frozen, module = "pathwave._native")]
pub struct Crowd {
    crowd: Arc<Mutex<CrowdSimulation>>,
    layer: Layer,
}

fn ids(given: &Ids<'_>) -> PyResult<Vec<AgentId>> {
    Ok(given.as_slice()?.iter().copied().map(AgentId::from_bits).collect())
}

impl Crowd {
    fn call<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Engine, &mut CrowdSimulation) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let crowd = self.crowd.clone();
        self.layer.call(py, move |engine, _| work(engine, &mut lock(&crowd)))
    }

    fn order(
        &self,
        py: Python<'_>,
        agents: &Ids<'_>,
        destinations: impl Iterator<Item = Destination>,
    ) -> PyResult<()> {
        let orders = Vec::from_iter(ids(agents)?.into_iter().zip(destinations));
        self.call(py, move |_, crowd| crowd.send(&orders))
    }
}

#[pymethods]
impl Crowd {
    #[new]
    fn new(py: Python<'_>, layer: &Layer, saved: Option<Vec<u8>>) -> PyResult<Self> {
        let crowd = layer.call(py, move |engine, id| match saved {
            Some(bytes) => engine.restore_crowd(id, &bytes),
            None => engine.crowd_simulation(id),
        })?;
        Ok(Self { crowd: Arc::new(Mutex::new(crowd)), layer: layer.clone() })
    }

    /// The numbers of agents and of steps.
    fn counts(&self, py: Python<'_>) -> PyResult<(usize, u64)> {
        self.call(py, |_, crowd| Ok((crowd.n_agents(), crowd.n_steps())))
    }

    /// Each of `agents` is a row, a column, a radius, a speed and a mass.
    fn add<'py>(
        &self,
        py: Python<'py>,
        agents: PyReadonlyArray2<'_, f64>,
        goals: Option<Positions<'_>>,
    ) -> PyResult<Vector<'py, u64>> {
        let mut goals = goals.as_ref().map(cells).transpose()?.into_iter().flatten();
        let agent = |&[row, column, radius, speed, mass]: &[f64; 5]| {
            let agent = AgentSpec::new([column, row]).with_radius(radius).with_speed(speed);
            agent
                .with_mass(mass as u16)
                .with_destination(goals.next().map_or(Destination::Stay, Into::into))
        };
        let agents = Vec::from_iter(agents.as_slice()?.as_chunks().0.iter().map(agent));
        let ids = self.call(py, move |engine, crowd| engine.add_agents(crowd, &agents))?;
        Ok(Vec::from_iter(ids.into_iter().map(AgentId::to_bits)).into_pyarray(py))
    }

    fn remove(&self, py: Python<'_>, agents: Ids<'_>) -> PyResult<()> {
        let agents = ids(&agents)?;
        self.call(py, move |_, crowd| crowd.remove(&agents))
    }

    fn send(&self, py: Python<'_>, agents: Ids<'_>, goals: Option<Positions<'_>>) -> PyResult<()> {
        let goals = goals.as_ref().map(cells).transpose()?.into_iter().flatten().map(Into::into);
        self.order(py, &agents, goals.chain(std::iter::repeat(Destination::Stay)))
    }

    fn send_along(&self, py: Python<'_>, agents: Ids<'_>, path: Positions<'_>) -> PyResult<()> {
        self.order(py, &agents, std::iter::repeat(Destination::Path(cells(&path)?.collect())))
    }

    fn send_to_any(
        &self,
        py: Python<'_>,
        agents: Ids<'_>,
        goals: Positions<'_>,
        within: f64,
    ) -> PyResult<()> {
        let radius = Length::from_cells(within).map_err(raise)?;
        let field = FieldSpec::to_any(cells(&goals)?).with_goal_radius(radius);
        self.order(py, &agents, std::iter::repeat(field.into()))
    }

    fn send_formation<'py>(
        &self,
        py: Python<'py>,
        agents: Ids<'_>,
        centre: [i64; 2],
        shape: Positions<'_>,
    ) -> PyResult<Table<'py, i32>> {
        let (agents, formation) =
            (ids(&agents)?, Formation::around(cell(centre)).with_shape(cells(&shape)?));
        let places =
            self.call(py, move |engine, crowd| engine.send_formation(crowd, &agents, &formation))?;
        positions(py, places.into_iter())
    }

    fn step(&self, py: Python<'_>, n_steps: u32) -> PyResult<()> {
        let crowd = self.crowd.clone();
        self.layer.shared.call(py, LONG, None, async move |engine| {
            for n_done in (0..n_steps).step_by(STEPS_AT_ONCE as usize) {
                engine.step_crowd(&mut lock(&crowd), STEPS_AT_ONCE.min(n_steps - n_done))?;
                yield_now().await;
            }
            Ok(())
        })
    }

    fn read<'py>(&self, py: Python<'py>) -> PyResult<States<'py>> {
        let agents = self.call(py, |engine, crowd| engine.read_agents(crowd))?;
        let (each, turned) = (agents.iter(), |[x, y]: [f64; 2]| [y, x]);
        Ok((
            Vec::from_iter(each.clone().map(|it| it.id.to_bits())).into_pyarray(py),
            pairs(py, each.clone().map(|it| turned(it.position)).collect())?,
            pairs(py, each.clone().map(|it| turned(it.velocity)).collect())?,
            Vec::from_iter(each.clone().map(|it| it.radius)).into_pyarray(py),
            Vec::from_iter(each.map(|it| it.status as u8)).into_pyarray(py),
        ))
    }

    fn save<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.call(py, |engine, crowd| engine.save_crowd(crowd))?))
    }
}
