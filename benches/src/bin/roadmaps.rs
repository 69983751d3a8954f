//! Times graphs on both backends, and compares their routes: all pairs on small roadmaps, as in
//! Bleiweiss's benchmark; a few agents on a larger one; and any DIMACS files that are named.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use pathwave::{Algorithm, Backend, Engine, Graph, GraphRequest};
use pathwave_benches::graphs::{random_requests, time_routes};
use pathwave_benches::on;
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
    let engines = &mut [on(Backend::Gpu).build()?, on(Backend::Cpu).build()?];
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
    for (graph, n_agents) in &cases {
        for algorithm in [Algorithm::AStar, Algorithm::Landmarks, Algorithm::Labels] {
            measure(engines, graph, &random_requests(graph, *n_agents), algorithm)?;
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
        let id = engine.add_graph(graph.clone());
        let timed = time_routes(engine, id, requests, algorithm);
        engine.remove_graph(id)?;
        timed
    });
    let ((on_gpu, routes), (on_cpu, expected)) = (gpu?, cpu?);
    ensure!(routes == expected, "the GPU and the CPU disagree");
    let (n_nodes, n_arcs, n_agents) = (graph.n_nodes(), graph.n_arcs(), requests.len());
    println!("| {n_nodes} | {n_arcs} | {n_agents} | {algorithm:?} | {on_gpu:.2?} | {on_cpu:.2?} |");
    Ok(())
}
