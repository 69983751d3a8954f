//! Shows the size of distance labels, and times what `targets` does not. Checks every path against a search.

use std::time::Instant;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use clap::Parser;
use pathwave::{Algorithm, Backend, EngineBuilder, Options};
use pathwave_benches::contender::Contender;
use pathwave_benches::on;
use pathwave_benches::workload::{Selection, Workload};
use pathwave_model::Layer;
use pathwave_model::labels::load;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The size of the batch on the GPU. All cores take a quarter of it
    #[arg(long, default_value_t = 1 << 20)]
    queries: usize,
    /// The timed runs of it, after one to warm up
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// The budget of each backend
    #[arg(long, default_value = "2GiB")]
    memory: ByteSize,
    /// Show only how the labels grow: their size, their set-up and their rate on the GPU
    #[arg(long)]
    growth: bool,
    /// Check against jump point search, which takes minutes among scattered walls, and not landmarks
    #[arg(long)]
    jps: bool,
}

impl Args {
    fn on(&self, backend: Backend) -> EngineBuilder {
        on(backend).gpu_memory(self.memory.as_u64()).host_memory(self.memory.as_u64())
    }
}

fn main() -> Result<()> {
    env_logger::init();
    let args = Args::parse();
    let columns: &[_] = if args.growth {
        &["set-up", "rate"]
    } else {
        &["from a file", "set-up on the CPU", "first turn", "costs", "500 paths", "all cores"]
    };
    println!(
        "Thousands of paths a second\n\n| map | corners | mean label | MiB | {} |\n|{}",
        columns.join(" | "),
        " --- |".repeat(4 + columns.len())
    );
    let row = if args.growth { grow } else { measure };
    args.selection.load_public()?.iter().try_for_each(|workload| row(workload, &args))
}

fn measure(workload: &Workload, args: &Args) -> Result<()> {
    let (requests, labels) = (workload.varied(args.queries), Options::from(Algorithm::Labels));
    let mut gpu = Contender::new(args.on(Backend::Gpu), workload)?;
    let mut cpu = Contender::new(args.on(Backend::Cpu), workload)?;
    let file = print_size(&mut gpu)?;
    let loading = gpu.time_set_up(args.runs, |engine, layer| engine.load_labels(layer, &file))?;
    let set_up = cpu.time_set_up(args.runs, |engine, layer| engine.prepare(layer, labels))?;

    let search = if args.jps { Algorithm::Jps } else { Algorithm::Landmarks };
    let expected = gpu.solve(&requests, search)?.clone();
    ensure!(*gpu.solve(&requests, labels)? == expected, "labels and the search disagree");
    let first_turn = gpu.rate(args.runs, &requests, labels.first_turns(1))?;
    let costs = gpu.rate(args.runs, &requests, labels.first_turns(0))?;
    let latency = gpu.time(21, &requests[..args.queries.min(500)], labels)?;
    let all_cores = cpu.rate(args.runs, &requests[..args.queries / 4], labels)?;
    ensure!(
        cpu.paths.iter().eq(expected.iter().take(args.queries / 4)),
        "the CPU's labels and the search disagree"
    );
    println!(
        " {loading:.1?} | {set_up:.1?} | {first_turn:.0} | {costs:.0} | {latency:.2?} | {all_cores:.0} |"
    );
    Ok(())
}

/// One set-up, or the time that its refusal takes.
fn grow(workload: &Workload, args: &Args) -> Result<()> {
    let (mut gpu, began) = (Contender::new(args.on(Backend::Gpu), workload)?, Instant::now());
    let (outcome, set_up) = (gpu.prepare(Algorithm::Labels), began.elapsed());
    if let Err(error) = outcome {
        println!("| {} | refused after {set_up:.1?}: {error} |", workload.name);
        return Ok(());
    }
    let requests = workload.varied(args.queries);
    let rate = gpu.rate(args.runs, &requests, Algorithm::Labels)?;
    gpu.check(&requests, Algorithm::AStar)?;
    print_size(&mut gpu)?;
    println!(" {set_up:.1?} | {rate:.0} |");
    Ok(())
}

/// Prints the columns of the labels' size, and returns their file.
fn print_size(contender: &mut Contender<'_>) -> Result<Vec<u8>> {
    let Workload { name, map, profile, .. } = contender.workload;
    let file = contender.engine.save_labels(contender.layer)?;
    let hierarchy = load(&Layer::new(map, profile.clone()), &file)?;
    let n_corners = hierarchy.vertices.len();
    let (mean, bytes) = (hierarchy.n_entries / n_corners.max(1) as u64, hierarchy.label_bytes());
    print!("| {name} | {n_corners} | {mean} | {:.1} |", bytes as f64 / f64::from(1 << 20));
    Ok(file)
}
