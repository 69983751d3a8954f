//! Batches on graphs.

use std::time::Duration;

use anyhow::Result;
use pathwave::{Algorithm, Engine, Graph, GraphId, GraphRequest, Routes};
use pathwave_tests::generate::Dice;

use crate::time;

/// Between any two nodes.
pub fn random_requests(graph: &Graph, count: usize) -> Vec<GraphRequest> {
    let (mut dice, last) = (Dice::new(1), graph.n_nodes().saturating_sub(1));
    (0..count).map(|_| GraphRequest::new(dice.roll(0..=last), dice.roll(0..=last))).collect()
}

/// The median time of a batch, and its answers.
pub fn time_routes(
    engine: &mut Engine,
    id: GraphId,
    requests: &[GraphRequest],
    algorithm: Algorithm,
) -> Result<(Duration, Routes)> {
    let mut routes = Routes::new();
    let (elapsed, _) = time(5, || engine.solve_graph_into(id, requests, algorithm, &mut routes))?;
    Ok((elapsed, routes))
}
