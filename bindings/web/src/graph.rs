//! A graph in an engine.

use std::rc::Rc;

use js_sys::Promise;
use pathwave::{Cost, CostScale, GraphEdit, GraphId, GraphRequest, NodeId, Routes};
use wasm_bindgen::prelude::*;

use crate::answers::{Columns, MatrixShape, value_of};
use crate::arrays::{paired, requests};
use crate::fault::Result;
use crate::settings::Settings;
use crate::shared::{Owner, Shared};

#[wasm_bindgen]
pub struct Graph {
    shared: Shared,
    id: GraphId,
    _owner: Rc<Owner>,
}

/// A graph's costs are given as they are counted.
fn unscaled() -> CostScale {
    CostScale::new(1.0).expect("1 is a scale")
}

fn arcs(sources: &[u32], targets: &[u32], costs: &[u32]) -> Result<Vec<(u32, u32, Cost)>> {
    let each = paired(paired(sources, "targets", targets)?, "costs", costs)?;
    Ok(each.map(|((&from, to), cost)| (from, to, Cost(cost))).collect())
}

impl Graph {
    pub fn add(
        shared: &Shared,
        n_nodes: u32,
        sources: &[u32],
        targets: &[u32],
        costs: &[u32],
    ) -> Result<Promise> {
        let (graph, own) =
            (pathwave::Graph::new(n_nodes, arcs(sources, targets, costs)?)?, shared.clone());
        Ok(shared.call(async move |engine| {
            let id = engine.add_graph(graph);
            Ok(Self {
                _owner: own.own(move |engine| drop(engine.remove_graph(id))),
                shared: own,
                id,
            })
        }))
    }

    fn edit(&self, edits: impl Iterator<Item = GraphEdit>) -> Promise {
        let (id, edits) = (self.id, Vec::from_iter(edits));
        self.shared.change(move |engine| Ok(engine.edit_graph(id, &edits).map(drop)?))
    }
}

#[wasm_bindgen]
impl Graph {
    #[wasm_bindgen(js_name = findPaths)]
    pub fn find_paths(&self, starts: &[u32], goals: &[u32], options: &str) -> Result<Promise> {
        let (id, scale) = (self.id, unscaled());
        let (options, limit) = Settings::read(options, |given| {
            Ok((given.method()?.first_turns(given.first_turns()?), given.cost_limit(scale)?))
        })?;
        let request = |(&start, goal)| GraphRequest::new(start, goal).with_cost_limit(limit);
        let requests = requests(paired(starts, "goals", goals)?.map(request))?;
        Ok(self.shared.call(async move |engine| {
            let mut routes = Routes::new();
            let report = engine.solve_graph_into_async(id, &requests, options, &mut routes).await?;
            let mut columns =
                Columns::with_capacity(routes.iter().map(|it| it.nodes().len()).sum());
            for route in routes.iter() {
                let nodes = route.nodes().iter().map(|node| node.0);
                columns.push(route.status(), value_of(route.cost(), scale), nodes);
            }
            Ok(columns.into_object(&report))
        }))
    }

    #[wasm_bindgen(js_name = costMatrix)]
    pub fn cost_matrix(&self, starts: &[u32], goals: &[u32], options: &str) -> Result<Promise> {
        let (id, shape) = (self.id, MatrixShape::new(starts.len(), goals.len())?);
        let [starts, goals] =
            [starts, goals].map(|it| Vec::from_iter(it.iter().copied().map(NodeId)));
        let options = Settings::read(options, Settings::method)?;
        Ok(self.shared.call(async move |engine| {
            let costs = engine.graph_cost_matrix_async(id, &starts, &goals, options).await?;
            Ok(shape.values(&costs, unscaled()))
        }))
    }

    pub fn prepare(&self, options: &str) -> Result<Promise> {
        let (id, options) = (self.id, Settings::read(options, Settings::method)?);
        Ok(self.shared.call(async move |engine| {
            engine.prepare_graph_async(id, options).await?;
            Ok(JsValue::UNDEFINED)
        }))
    }

    #[wasm_bindgen(js_name = setArcs)]
    pub fn set_arcs(&self, sources: &[u32], targets: &[u32], costs: &[u32]) -> Result<Promise> {
        let arcs = arcs(sources, targets, costs)?.into_iter();
        Ok(self.edit(arcs.map(|(from, to, cost)| GraphEdit::set_arc(from, to, cost))))
    }

    #[wasm_bindgen(js_name = removeArcs)]
    pub fn remove_arcs(&self, sources: &[u32], targets: &[u32]) -> Result<Promise> {
        let arcs = paired(sources, "targets", targets)?;
        Ok(self.edit(arcs.map(|(&from, to)| GraphEdit::remove_arc(from, to))))
    }
}
