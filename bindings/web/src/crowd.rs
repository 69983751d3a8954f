//! A crowd that keeps apart.

#![expect(clippy::await_holding_refcell_ref, reason = "an engine's calls take turns")]

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Promise;
use pathwave::{AgentId, AgentSpec, CrowdSimulation, Destination, Engine, FieldSpec};
use wasm_bindgen::prelude::*;

use crate::answers::object;
use crate::arrays::{cells, paired, positions};
use crate::fault::Result;
use crate::shared::{Owner, Shared};

#[wasm_bindgen]
pub struct Crowd {
    crowd: Rc<RefCell<CrowdSimulation>>,
    shared: Shared,
    /// Those of its layer.
    _owners: Vec<Rc<Owner>>,
}

fn ids(bits: &[u64]) -> Vec<AgentId> {
    bits.iter().copied().map(AgentId::from_bits).collect()
}

/// Gives each of `agents` its entry of `values`, if there are any.
fn with<V: Copy>(
    agents: Vec<AgentSpec>,
    name: &str,
    values: Option<Vec<V>>,
    set: fn(AgentSpec, V) -> AgentSpec,
) -> Result<Vec<AgentSpec>> {
    let Some(values) = values else { return Ok(agents) };
    Ok(paired(agents, name, &values)?.map(|(agent, value)| set(agent, value)).collect())
}

impl Crowd {
    pub fn new(crowd: CrowdSimulation, shared: Shared, owners: Vec<Rc<Owner>>) -> Self {
        Self { crowd: Rc::new(crowd.into()), shared, _owners: owners }
    }

    fn call<T: Into<JsValue>>(
        &self,
        work: impl AsyncFnOnce(&mut Engine, &mut CrowdSimulation) -> Result<T> + 'static,
    ) -> Promise {
        let crowd = self.crowd.clone();
        self.shared.call(async move |engine| work(engine, &mut crowd.borrow_mut()).await)
    }

    fn order(&self, orders: Vec<(AgentId, Destination)>) -> Promise {
        let crowd = self.crowd.clone();
        self.shared.change(move |_| Ok(crowd.borrow_mut().send(&orders)?))
    }
}

#[wasm_bindgen]
impl Crowd {
    pub fn add(
        &self,
        points: &[f64],
        goals: Option<Vec<i32>>,
        radii: Option<Vec<f64>>,
        speeds: Option<Vec<f64>>,
    ) -> Result<Promise> {
        let agents = positions::<_, 2>("positions", points)?.iter().copied().map(AgentSpec::new);
        let goals = goals.map(|it| cells("goals", &it)).transpose()?;
        let agents = with(agents.collect(), "goals", goals, AgentSpec::with_destination)?;
        let agents = with(agents, "radius", radii, AgentSpec::with_radius)?;
        let agents = with(agents, "speed", speeds, AgentSpec::with_speed)?;
        Ok(self.call(async move |engine, crowd| {
            Ok(Vec::from_iter(engine.add_agents(crowd, &agents)?.into_iter().map(AgentId::to_bits)))
        }))
    }

    pub fn remove(&self, agents: &[u64]) -> Promise {
        let (crowd, agents) = (self.crowd.clone(), ids(agents));
        self.shared.change(move |_| Ok(crowd.borrow_mut().remove(&agents)?))
    }

    pub fn send(&self, agents: &[u64], goals: &[i32]) -> Result<Promise> {
        let goals = cells("goals", goals)?;
        Ok(self
            .order(paired(ids(agents), "goals", &goals)?.map(|(id, to)| (id, to.into())).collect()))
    }

    #[wasm_bindgen(js_name = sendToAny)]
    pub fn send_to_any(&self, agents: &[u64], goals: &[i32]) -> Result<Promise> {
        let field = Destination::from(FieldSpec::to_any(cells("goals", goals)?));
        Ok(self.order(ids(agents).into_iter().map(|id| (id, field.clone())).collect()))
    }

    pub fn step(&self, n_steps: u32) -> Promise {
        self.call(async move |engine, crowd| {
            engine.step_crowd_async(crowd, n_steps).await?;
            Ok(JsValue::UNDEFINED)
        })
    }

    pub fn read(&self) -> Promise {
        self.call(async move |engine, crowd| {
            let agents = engine.read_agents_async(crowd).await?;
            Ok(object! {
                ids: Vec::from_iter(agents.iter().map(|it| it.id.to_bits())),
                positions: Vec::from_iter(agents.iter().flat_map(|it| it.position)),
                velocities: Vec::from_iter(agents.iter().flat_map(|it| it.velocity)),
                statuses: Vec::from_iter(agents.iter().map(|it| it.status as u8)),
            })
        })
    }

    pub fn save(&self) -> Promise {
        self.call(async move |engine, crowd| Ok(engine.save_crowd_async(crowd).await?))
    }
}
