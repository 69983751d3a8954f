//! Times HPA*: its set-up, its batches and its edits, and measures how much more its paths cost.
//!
//! A sample of the GPU's paths is compared with the CPU's.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use clap::Parser;
use pathwave::{Algorithm, Backend, ClusterSize, Engine, LayerId, MapId, Options, Paths};
use pathwave_benches::peer::HierarchicalCrate;
use pathwave_benches::workload::{Selection, Workload};
use pathwave_benches::{thousands_per_second, time};
use pathwave_model::Layer;
use pathwave_tests::generate::Dice;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The size of the batch
    #[arg(long, default_value = "1048576")]
    queries: NonZeroUsize,
    /// The timed runs of it, after one to warm up
    #[arg(long, default_value = "3")]
    runs: usize,
    /// The GPU memory budget
    #[arg(long, default_value = "2GiB")]
    memory: ByteSize,
    /// The cluster sizes to try
    #[arg(long, value_delimiter = ',', default_value = "32")]
    sizes: Vec<u32>,
    /// Time the CPU crate beside `hierarchical_pathfinding` instead, on one core
    #[arg(long)]
    peer: bool,
}

const N_CHECKED: usize = 200;
const PEER_SAMPLE: usize = 512;

fn main() -> Result<()> {
    let args = Args::parse();
    if args.peer {
        println!("Thousands of paths a second on one core\n");
        println!(
            "| map | searching | routes stored | `hierarchical_pathfinding` |\n|{}",
            " --- |".repeat(4)
        );
        return args.selection.load()?.iter().try_for_each(compare_with_peer);
    }
    let mut gpu =
        Engine::builder().backend(Backend::Gpu).gpu_memory(args.memory.as_u64()).build()?;
    println!("{}\n", pathwave::gpus()[0]);
    println!(
        "| map | size | abstraction | all pairs | thousand paths a second | peak memory | ten edits \
         | mean excess | worst |\n|{}",
        " --- |".repeat(9)
    );
    for workload in args.selection.load()? {
        for &size in &args.sizes {
            measure(&mut gpu, &workload, ClusterSize::new(size)?, &args)?;
        }
    }
    Ok(())
}

fn add(engine: &mut Engine, workload: &Workload) -> Result<(MapId, LayerId)> {
    let map = engine.add_map(workload.map.clone());
    Ok((map, engine.add_layer(map, workload.profile.clone())?))
}

fn timed<T>(work: impl FnOnce() -> Result<T, pathwave::Error>) -> Result<(Duration, T)> {
    let began = Instant::now();
    let result = work()?;
    Ok((began.elapsed(), result))
}

fn measure(gpu: &mut Engine, workload: &Workload, size: ClusterSize, args: &Args) -> Result<()> {
    let (options, n_queries) =
        (Options::from(Algorithm::Hpa).cluster_size(size), args.queries.get());
    // The first time round compiles the kernels.
    let mut set_up = |keeps: bool| -> Result<_> {
        let (map, layer) = add(gpu, workload)?;
        gpu.prepare(layer, Algorithm::AStar)?;
        let (abstraction, ()) = timed(|| gpu.prepare(layer, options))?;
        let (table, is_stored) = timed(|| gpu.store_routes(layer, size))?;
        if !keeps {
            gpu.remove_map(map)?;
        }
        Ok((
            map,
            layer,
            abstraction,
            if is_stored { format!("{table:.1?}") } else { "no room".into() },
        ))
    };
    set_up(false)?;
    let (map, layer, abstraction, table) = set_up(true)?;

    pathwave::internals::isolate_repeats(gpu, Some(workload.n_distinct()));
    let (requests, mut paths) = (workload.repeated(n_queries), Paths::new());
    let (batch, report) =
        time(args.runs, || gpu.solve_into(layer, &requests, options, &mut paths))?;
    let stride = n_queries.div_ceil(N_CHECKED) | 1;
    let checked: Vec<_> = requests.iter().step_by(stride).cloned().collect();
    let mut cpu = Engine::builder().backend(Backend::Cpu).build()?;
    let ((_, cpu_layer), mut expected) = (add(&mut cpu, workload)?, Paths::new());
    cpu.solve_into(cpu_layer, &checked, options, &mut expected)?;
    ensure!(paths.iter().step_by(stride).eq(expected.iter()), "the GPU and the CPU disagree");

    let exact = cpu.solve(cpu_layer, &checked)?;
    let costs =
        expected.iter().zip(exact.iter()).filter_map(|(path, exact)| path.cost().zip(exact.cost()));
    let excesses: Vec<_> = costs
        .map(|(cost, least)| 100.0 * f64::from(cost.0 - least.0) / f64::from(least.0.max(1)))
        .collect();

    let mut dice = Dice::new(1);
    let (edits, ()) = time(41, || {
        gpu.edit_map(map, &workload.ten_edits(&mut dice)).and_then(|_| gpu.prepare(layer, options))
    })?;
    gpu.remove_map(map)?;
    println!(
        "| {} | {} | {abstraction:.1?} | {table} | {:.0} | {} MiB | {edits:.2?} | {:.1}% | {:.1}% |",
        workload.name,
        size.get(),
        thousands_per_second(n_queries, batch),
        report.peak_gpu_bytes >> 20,
        excesses.iter().sum::<f64>() / excesses.len() as f64,
        excesses.iter().copied().fold(0.0, f64::max),
    );
    Ok(())
}

fn compare_with_peer(workload: &Workload) -> Result<()> {
    let requests = workload.sample(PEER_SAMPLE);
    let mut cpu = Engine::builder().backend(Backend::Cpu).threads(NonZeroUsize::MIN).build()?;
    let ((_, layer), mut paths) = (add(&mut cpu, workload)?, Paths::new());
    cpu.prepare(layer, Algorithm::Hpa)?;
    // One run only, because repeats would have their routes stored.
    let (searching, _) = timed(|| cpu.solve_into(layer, &requests, Algorithm::Hpa, &mut paths))?;
    cpu.store_routes(layer, ClusterSize::default())?;
    let (stored, _) = timed(|| cpu.solve_into(layer, &requests, Algorithm::Hpa, &mut paths))?;

    let layer = Layer::new(&workload.map, workload.profile.clone());
    let with_chunks = |chunk_size| {
        let (peer, began) = (HierarchicalCrate::new(&layer, chunk_size), Instant::now());
        requests.iter().for_each(|request| _ = std::hint::black_box(peer.solve(request)));
        began.elapsed()
    };
    let peer = [8, 16, 32].map(with_chunks).into_iter().fold(Duration::MAX, Duration::min);
    let [searching, stored, peer] =
        [searching, stored, peer].map(|elapsed| thousands_per_second(requests.len(), elapsed));
    println!("| {} | {searching:.1} | {stored:.1} | {peer:.2} |", workload.name);
    Ok(())
}
