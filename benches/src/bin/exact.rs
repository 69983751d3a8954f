//! Times each exact algorithm beside the engine's own choice, and checks that their paths agree.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use clap::Parser;
use pathwave::{Algorithm, Backend, Engine, Error, Options, Paths};
use pathwave_benches::workload::{Selection, Workload};
use pathwave_benches::{thousands_per_second, time};
use pathwave_model::Layer;
use pathwave_tests::generate::Dice;

/// A slow algorithm gets a smaller batch, which takes about this long.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The size of the batch, at the most
    #[arg(long, default_value_t = 65_536)]
    queries: usize,
    /// The timed runs of it, after one to warm up
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// The GPU memory budget
    #[arg(long, default_value = "2GiB")]
    memory: ByteSize,
    /// Time the CPU backend on this many threads instead
    #[arg(long)]
    threads: Option<NonZeroUsize>,
}

fn main() -> Result<()> {
    env_logger::init();
    let args = Args::parse();
    let builder = Engine::builder().backend(Backend::Gpu).gpu_memory(args.memory.as_u64());
    let mut engine = args
        .threads
        .map_or(builder.clone(), |n| builder.backend(Backend::Cpu).threads(n))
        .build()?;
    println!(
        "Thousands of paths a second\n\n| map | corners | `astar` | `landmarks` | `jps` | `auto` | set-up | ten edits |\n|{}",
        " --- |".repeat(8)
    );
    args.selection.load()?.iter().try_for_each(|workload| measure(&mut engine, workload, &args))
}

fn measure(engine: &mut Engine, workload: &Workload, args: &Args) -> Result<()> {
    let layer = Layer::new(&workload.map, workload.profile.clone());
    print!(
        "| {} | {:.1}% |",
        workload.name,
        100.0 * layer.n_corners() as f64 / layer.n_open_cells() as f64
    );
    let (map, mut expected) = (engine.add_map(workload.map.clone()), None);
    pathwave::internals::isolate_repeats(engine, Some(workload.n_distinct()));
    let mut fastest = (0.0, Algorithm::AStar);
    for algorithm in [Algorithm::AStar, Algorithm::Landmarks, Algorithm::Jps, Algorithm::Auto] {
        let options = Options::from(algorithm);
        let layer = engine.add_layer(map, workload.profile.clone())?;
        match engine.prepare(layer, options) {
            Err(Error::Jumps(_)) => {
                print!(" refused |");
                continue;
            }
            outcome => outcome?,
        }
        let mut paths = Paths::new();
        let trial = workload.sample(if args.threads.is_some() { 64 } else { 4096 });
        let (pace, _) = time(3, || engine.solve_into(layer, &trial, options, &mut paths))?;
        ensure!(paths == *expected.get_or_insert_with(|| paths.clone()), "{algorithm:?} disagrees");
        let affordable = (trial.len() as f64 * PATIENCE.div_duration_f64(pace)) as usize;
        let requests =
            workload.repeated(affordable.max(trial.len()).next_power_of_two().min(args.queries));
        let (batch, _) =
            time(args.runs, || engine.solve_into(layer, &requests, options, &mut paths))?;
        let rate = thousands_per_second(requests.len(), batch);
        print!(" {rate:.1} |");
        if algorithm != Algorithm::Auto && rate > fastest.0 {
            fastest = (rate, algorithm);
        }
        engine.remove_layer(layer)?;
    }
    let ((_, search), mut dice) = (fastest, Dice::new(1));
    let mut layer = engine.add_layer(map, workload.profile.clone())?;
    let (set_up, ()) = time(args.runs, || {
        engine.remove_layer(layer)?;
        layer = engine.add_layer(map, workload.profile.clone())?;
        engine.prepare(layer, search)
    })?;
    let (edits, ()) = time(11, || {
        engine
            .edit_map(map, &workload.ten_edits(&mut dice))
            .and_then(|_| engine.prepare(layer, search))
    })?;
    println!(" {set_up:.1?} | {edits:.2?} |");
    engine.remove_map(map)?;
    Ok(())
}
