//! Times graphs on both backends, and compares their routes: all pairs on small roadmaps, as in
//! Bleiweiss's benchmark; a few agents on a larger one; and any DIMACS files that are named.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use pathwave::{Algorithm, Backend, Engine, Graph, GraphRequest, Routes};
use pathwave_benches::time;
use pathwave_tests::generate::Dice;
use pathwave_tests::roadmap::Roadmap;

const PUBLISHED: [(u32, usize); 6] =
    [(8, 24), (32, 178), (64, 302), (129, 672), (245, 1362), (340, 2150)];

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    /// .gr files
    graphs: Vec<PathBuf>,
    /// The agents on each of those
    #[arg(long, default_value_t = 4096)]
    agents: usize,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let start = |backend| Engine::builder().backend(backend).gpu_memory(2 << 30).build();
    let engines = &mut [start(Backend::Gpu)?, start(Backend::Cpu)?];
    println!(
        "{}\n\n| nodes | arcs | agents | algorithm | GPU | CPU |\n|{}",
        pathwave::gpus()[0],
        " --- |".repeat(6)
    );
    for (n_nodes, n_arcs) in PUBLISHED {
        let from = |start| (0..n_nodes).map(move |goal| GraphRequest::new(start, goal));
        let all_pairs: Vec<_> = (0..n_nodes).flat_map(from).collect();
        measure(
            engines,
            &Roadmap::scattered(n_nodes, n_arcs, 1).graph(),
            &all_pairs,
            Algorithm::Auto,
        )?;
    }
    let mut cases = vec![(Roadmap::scattered(2000, 12_600, 1).graph(), 500)];
    for path in &args.graphs {
        cases.push((pathwave_io::read_graph(path, None)?.graph, args.agents));
    }
    for (graph, n_agents) in cases {
        let (mut dice, last) = (Dice::new(1), graph.n_nodes().saturating_sub(1));
        let requests: Vec<_> = (0..n_agents)
            .map(|_| GraphRequest::new(dice.roll(0..=last), dice.roll(0..=last)))
            .collect();
        for algorithm in [Algorithm::AStar, Algorithm::Landmarks] {
            measure(engines, &graph, &requests, algorithm)?;
        }
    }
    Ok(())
}

fn measure(
    engines: &mut [Engine; 2],
    graph: &Graph,
    requests: &[GraphRequest],
    algorithm: Algorithm,
) -> Result<()> {
    let [gpu, cpu] = engines.each_mut().map(|engine| -> Result<_> {
        let (id, mut routes) = (engine.add_graph(graph.clone()), Routes::new());
        let (elapsed, _) =
            time(5, || engine.solve_graph_into(id, requests, algorithm, &mut routes))?;
        engine.remove_graph(id)?;
        Ok((elapsed, routes))
    });
    let ((on_gpu, routes), (on_cpu, expected)) = (gpu?, cpu?);
    ensure!(routes == expected, "the GPU and the CPU disagree");
    let (n_nodes, n_arcs, n_agents) = (graph.n_nodes(), graph.n_arcs(), requests.len());
    println!("| {n_nodes} | {n_arcs} | {n_agents} | {algorithm:?} | {on_gpu:.2?} | {on_cpu:.2?} |");
    Ok(())
}
