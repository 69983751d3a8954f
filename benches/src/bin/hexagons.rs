//! Times A* and HPA* on the same cells as squares and as hexagons, beside the `pathfinding` crate.

use anyhow::{Result, ensure};
use clap::Parser;
use pathwave::{Algorithm, Backend, Engine, Error, HexLayout, Paths};
use pathwave_benches::peer::PathfindingCrate;
use pathwave_benches::workload::Selection;
use pathwave_benches::{thousands_per_second, time};
use pathwave_model::Layer;
use rayon::prelude::*;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Leave the GPU out
    #[arg(long)]
    cpu: bool,
    /// The requests of a batch
    #[arg(long, default_value_t = 1 << 16)]
    queries: usize,
}

const N_FOR_PEER: usize = 256;

fn main() -> Result<()> {
    let args = Args::parse();
    let backend = if args.cpu { Backend::Cpu } else { Backend::Gpu };
    let mut engine = Engine::builder().backend(backend).gpu_memory(2 << 30).build()?;
    println!("| map | cells | `astar` | `hpa` | `pathfinding` |\n|{}", " --- |".repeat(5));
    for workload in args.selection.load_or(&["rocks512", "rooms512", "noise512", "hills512"])? {
        let (requests, mut paths) = (workload.varied(args.queries), Paths::new());
        let as_hexagons = |layout| workload.map.clone().with_hexagons(layout);
        for map in
            [workload.map.clone(), as_hexagons(HexLayout::OddR), as_hexagons(HexLayout::OddQ)]
        {
            let cells = map.hex_layout().map_or("squares", HexLayout::name);
            let for_peer = Layer::new(&map, workload.profile.clone());
            let map = engine.add_map(map);
            let layer = engine.add_layer(map, workload.profile.clone())?;
            let mut rate_of = |algorithm| -> Result<f64> {
                let (batch, _) =
                    time(3, || engine.solve_into(layer, &requests, algorithm, &mut paths))?;
                Ok(thousands_per_second(requests.len(), batch))
            };
            let (hpa, astar) = (rate_of(Algorithm::Hpa)?, rate_of(Algorithm::AStar)?);
            engine.remove_map(map)?;

            let (peer, some) = (PathfindingCrate::new(&for_peer), N_FOR_PEER.min(requests.len()));
            let solve = || requests[..some].par_iter().map(|it| peer.solve(it)).collect();
            let (batch, costs) = time(1, || Ok::<Vec<_>, Error>(solve()))?;
            ensure!(
                paths.iter().take(some).map(|it| it.cost()).eq(costs),
                "the peer has other costs"
            );
            let peer = thousands_per_second(some, batch);
            println!("| {} | {cells} | {astar:.2} | {hpa:.1} | {peer:.2} |", workload.name);
        }
    }
    Ok(())
}
