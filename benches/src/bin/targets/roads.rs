//! Routes on Bremen's roads, by labels and by the contraction hierarchies of the `fast_paths` crate.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pathwave::{Algorithm, Backend, Cost, Error, Graph, GraphRequest, Routes};
use pathwave_benches::graphs::{random_requests, time_routes};
use pathwave_benches::{on, thousands_per_second, time};
use rayon::prelude::*;

use crate::figures::{Figures, rounded};
use crate::inputs::Inputs;

const N_ROUTES: usize = 1 << 20;

pub fn measure(inputs: &Inputs, figures: &mut Figures) -> Result<()> {
    let graph = pathwave_io::read_graph(inputs.data.join("road/bremen_dist.gr"), None)?.graph;
    let requests = random_requests(&graph, N_ROUTES);
    let by_labels = |backend| -> Result<_> {
        let mut engine = on(backend).build()?;
        let (began, id) = (Instant::now(), engine.add_graph(graph.clone()));
        engine.prepare_graph(id, Algorithm::Labels)?;
        let set_up = began.elapsed();
        let (batch, routes) = time_routes(&mut engine, id, &requests, Algorithm::Labels)?;
        Ok((set_up, thousands_per_second(N_ROUTES, batch), routes))
    };
    let (set_up, on_cpu, expected) = by_labels(Backend::Cpu)?;
    let (_, on_gpu, routes) = by_labels(Backend::Gpu)?;
    ensure!(routes == expected, "the GPU and the CPU disagree");
    let (peer_set_up, peer) = by_fast_paths(&graph, &requests, &routes)?;

    let remark = format!("all cores: {} after {set_up:.0?} of set-up", rounded(on_cpu));
    figures.add_with("rate", on_gpu, remark);
    let remark = format!("the peer: {} after {peer_set_up:.0?}", rounded(peer));
    figures.add_with("peer", on_gpu / peer, remark);
    Ok(())
}

/// Its set-up, and its thousands of routes a second on all cores.
fn by_fast_paths(
    graph: &Graph,
    requests: &[GraphRequest],
    expected: &Routes,
) -> Result<(Duration, f64)> {
    // The peer drops free arcs, so each arc costs it one more in units that are finer.
    const FINENESS: usize = 1 << 20;
    let (began, mut input) = (Instant::now(), fast_paths::InputGraph::new());
    for from in graph.nodes() {
        for link in graph.exits().of(from) {
            input.add_edge(from.ix(), link.node.ix(), link.weight as usize * FINENESS + 1);
        }
    }
    input.freeze();
    let (peer, set_up) = (fast_paths::prepare(&input), began.elapsed());
    let cost = |calculator: &mut fast_paths::PathCalculator, request: &GraphRequest| {
        let ends = [request.start().ix(), request.goals()[0].ix()];
        let path = ends
            .iter()
            .all(|&end| end < peer.get_num_nodes())
            .then(|| calculator.calc_path(&peer, ends[0], ends[1]));
        Some(Cost((path??.get_weight() / FINENESS) as u32))
    };
    let solve = || {
        Ok::<Vec<_>, Error>(
            requests
                .par_iter()
                .with_min_len(1024)
                .map_init(|| fast_paths::create_calculator(&peer), cost)
                .collect(),
        )
    };
    let (batch, costs) = time(1, solve)?;
    ensure!(expected.iter().map(|route| route.cost()).eq(costs), "the peer has other costs");
    Ok((set_up, thousands_per_second(requests.len(), batch)))
}
