//! A* and HPA* on the same cells as squares and as hexagons, beside the `pathfinding` crate.

use anyhow::{Result, ensure};
use pathwave::{Algorithm, Backend, Error, HexLayout, Request};
use pathwave_benches::contender::Contender;
use pathwave_benches::peer::PathfindingCrate;
use pathwave_benches::workload::Workload;
use pathwave_benches::{on, thousands_per_second, time};
use pathwave_model::Layer;
use rayon::prelude::*;

use crate::figures::{Figures, rounded};
use crate::inputs::Inputs;

const N_REQUESTS: usize = 1 << 15;
const N_FOR_PEER: usize = 256;

/// Thousands of paths a second.
struct Rates {
    astar: f64,
    hpa: f64,
    peer: f64,
}

pub fn measure(inputs: &Inputs, figures: &mut Figures) -> Result<()> {
    for name in ["rocks512", "rooms512", "noise512", "hills512"] {
        let workload = inputs.workload(name)?;
        let requests = workload.varied(N_REQUESTS);
        let squares = rates(&workload, &requests)?;
        let hexagons = rates(&workload.on_hexagons(HexLayout::OddR), &requests)?;
        let beside = |own: f64, other: f64| format!("{} beside {}", rounded(own), rounded(other));
        let remark = format!(
            "{}; the peer: {}",
            beside(hexagons.astar, squares.astar),
            rounded(hexagons.peer)
        );
        figures.add_with(format!("astar {name}"), 100.0 * hexagons.astar / squares.astar, remark);
        let remark = beside(hexagons.hpa, squares.hpa);
        figures.add_with(format!("hpa {name}"), 100.0 * hexagons.hpa / squares.hpa, remark);
    }
    Ok(())
}

fn rates(workload: &Workload, requests: &[Request]) -> Result<Rates> {
    let mut gpu = Contender::new(on(Backend::Gpu), workload)?;
    let hpa = gpu.rate(11, requests, Algorithm::Hpa)?;
    gpu.check(requests, Algorithm::Hpa)?;
    let astar = gpu.rate(3, requests, Algorithm::AStar)?;

    let layer = Layer::new(&workload.map, workload.profile.clone());
    let peer = PathfindingCrate::new(&layer);
    let solve = || requests[..N_FOR_PEER].par_iter().map(|it| peer.solve(it)).collect();
    let (batch, costs) = time(1, || Ok::<Vec<_>, Error>(solve()))?;
    let ours = gpu.paths.iter().take(N_FOR_PEER).map(|it| it.cost());
    ensure!(ours.eq(costs), "the peer has other costs");
    Ok(Rates { astar, hpa, peer: thousands_per_second(N_FOR_PEER, batch) })
}
