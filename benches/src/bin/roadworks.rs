//! Times how soon the labels of a graph are ready again after edits, beside a fresh build.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use pathwave::{Algorithm, Backend, Cost, Engine, GraphEdit, GraphRequest, NodeId, Routes};
use pathwave_benches::median;
use pathwave_tests::generate::Dice;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    /// A .gr file
    graph: PathBuf,
    /// Leave the GPU out
    #[arg(long)]
    cpu: bool,
}

const N_ROUNDS: usize = 9;
const N_CHECKED: usize = 64;

type Change = fn(NodeId, NodeId, Cost) -> GraphEdit;

fn main() -> Result<()> {
    let args = Args::parse();
    let backend = if args.cpu { Backend::Cpu } else { Backend::Gpu };
    let mut engine = Engine::builder().backend(backend).gpu_memory(2 << 30).build()?;
    let (graph, dice) = (pathwave_io::read_graph(&args.graph, None)?.graph, &mut Dice::new(1));
    let exits =
        |from| graph.exits().of(from).iter().map(move |it| (from, it.node, Cost(it.weight)));
    let arcs = Vec::from_iter(graph.nodes().flat_map(exits));
    ensure!(!arcs.is_empty(), "the graph has no arcs");
    let slow: Change =
        |from, to, Cost(it)| GraphEdit::set_arc(from, to, Cost(it.saturating_mul(3)));
    let close: Change = |from, to, _| GraphEdit::close_arc(from, to);

    println!("| edits | a fresh build | the edits | the repair |\n|{}", " --- |".repeat(4));
    for (name, change) in [("new weights", slow), ("closed arcs", close)] {
        for n_edits in [1, 100] {
            let (began, id) = (Instant::now(), engine.add_graph(graph.clone()));
            engine.prepare_graph(id, Algorithm::Labels)?;
            let (fresh, mut times) = (began.elapsed(), [Vec::new(), Vec::new()]);
            for _ in 0..N_ROUNDS {
                let picked = (0..n_edits).map(|_| dice.pick(&arcs));
                let edits =
                    Vec::from_iter(picked.map(|(from, to, weight)| change(from, to, weight)));
                let began = Instant::now();
                engine.edit_graph(id, &edits)?;
                times[0].push(began.elapsed());
                let began = Instant::now();
                engine.prepare_graph(id, Algorithm::Labels)?;
                times[1].push(began.elapsed());
            }
            let request = |_| GraphRequest::new(dice.pick(&arcs).0, dice.pick(&arcs).1);
            let requests = Vec::from_iter((0..N_CHECKED).map(request));
            let [by_labels, by_search] =
                [Algorithm::Labels, Algorithm::Dijkstra].map(|algorithm| {
                    let mut routes = Routes::new();
                    engine.solve_graph_into(id, &requests, algorithm, &mut routes).map(|_| routes)
                });
            ensure!(by_labels? == by_search?, "the repaired labels are wrong");
            engine.remove_graph(id)?;
            let [edits, repair] = times.map(median);
            println!("| {n_edits} {name} | {fresh:.1?} | {edits:.2?} | {repair:.1?} |");
        }
    }
    Ok(())
}
