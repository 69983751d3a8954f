//! Times A* on the GPU, in the CPU crate and in the `pathfinding` crate, side by side.
//!
//! Each figure runs from requests in host memory to complete paths in host memory, and the
//! answers of all three are compared.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use pathwave::{Algorithm, Backend, DeviceKind, Engine};
use pathwave_benches::contender::Contender;
use pathwave_benches::peer::PathfindingCrate;
use pathwave_benches::workload::{Selection, Workload};
use pathwave_benches::{on_one_core, thousands_per_second};
use pathwave_model::Layer;
use rayon::prelude::*;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The size of the GPU's batch
    #[arg(long, default_value = "16384")]
    queries: NonZeroUsize,
    /// The requests for each thread in the figures for one core and for the peer
    #[arg(long, default_value = "64")]
    sample: NonZeroUsize,
}

const GPU_RUNS: usize = 5;
const BATCH_SIZES: [usize; 13] = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096];

fn main() -> Result<()> {
    let args = Args::parse();
    let gpu = pathwave::gpus().into_iter().next().filter(|gpu| gpu.kind != DeviceKind::SoftwareGpu);
    let n_threads = rayon::current_num_threads();
    let gpu_name = gpu.as_ref().map_or("no hardware GPU", |gpu| &gpu.name);
    println!("Thousands of paths a second: {gpu_name}, {n_threads} threads\n");
    println!(
        "| map | GPU, 2 GiB | GPU, 256 MiB | GPU wins from | CPU | `pathfinding` \
         | CPU, 1 core | `pathfinding`, 1 core |\n|{}",
        " --- |".repeat(8)
    );
    for workload in args.selection.load()? {
        let mut cpu = Contender::new(Engine::builder().backend(Backend::Cpu), &workload)?;
        let mut row = match gpu {
            Some(_) => gpu_columns(&workload, &mut cpu, args.queries.get())?,
            None => vec!["-".into(); 3],
        };
        row.extend(cpu_columns(&workload, &mut cpu, args.sample.get(), n_threads)?);
        println!("| {} | {} |", workload.name, row.join(" | "));
    }
    Ok(())
}

fn gpu_columns(
    workload: &Workload,
    cpu: &mut Contender<'_>,
    n_queries: usize,
) -> Result<Vec<String>> {
    let requests = workload.repeated(n_queries);
    let mut columns = Vec::new();
    for budget in [2 << 30, 256 << 20] {
        let builder = Engine::builder().backend(Backend::Gpu).gpu_memory(budget);
        let mut gpu = Contender::new(builder, workload)?;
        let elapsed = gpu.time(GPU_RUNS, &requests, Algorithm::AStar)?;
        gpu.check(&requests, Algorithm::AStar)?;
        columns.push(rate(n_queries, elapsed));
        if columns.len() == 2 {
            columns.push(
                crossover(workload, &mut gpu, cpu)?.map_or("-".into(), |size| size.to_string()),
            );
        }
    }
    Ok(columns)
}

/// The least batch size at which the GPU is faster, and also at twice that.
fn crossover(
    workload: &Workload,
    gpu: &mut Contender<'_>,
    cpu: &mut Contender<'_>,
) -> Result<Option<usize>> {
    let mut first_win = None;
    for size in BATCH_SIZES {
        let requests = workload.sample(size);
        let gpu_wins =
            gpu.time(3, &requests, Algorithm::AStar)? < cpu.time(3, &requests, Algorithm::AStar)?;
        if gpu_wins && first_win.is_some() {
            break;
        }
        first_win = gpu_wins.then_some(size);
    }
    Ok(first_win)
}

fn cpu_columns(
    workload: &Workload,
    cpu: &mut Contender<'_>,
    sample: usize,
    n_threads: usize,
) -> Result<[String; 4]> {
    let layer = Layer::new(&workload.map, workload.profile.clone());
    let peer = PathfindingCrate::new(&layer);

    let requests = workload.sample(sample * n_threads);
    let all_cores = cpu.time(3, &requests, Algorithm::AStar)?;
    let began = Instant::now();
    let costs: Vec<_> =
        requests.par_iter().with_max_len(1).map(|request| peer.solve(request)).collect();
    let peer_all_cores = began.elapsed();
    ensure!(cpu.paths.iter().map(|path| path.cost()).eq(costs), "the CPU and the peer disagree");

    let few = workload.sample(sample);
    let one_core = Contender::new(on_one_core(), workload)?.time(3, &few, Algorithm::AStar)?;
    let began = Instant::now();
    few.iter().for_each(|request| _ = std::hint::black_box(peer.solve(request)));
    Ok([
        rate(requests.len(), all_cores),
        rate(requests.len(), peer_all_cores),
        rate(few.len(), one_core),
        rate(few.len(), began.elapsed()),
    ])
}

/// The rate to three significant digits.
fn rate(count: usize, elapsed: Duration) -> String {
    let rate = thousands_per_second(count, elapsed);
    format!("{rate:.*}", (2.0 - rate.log10().floor()).max(0.0) as usize)
}
