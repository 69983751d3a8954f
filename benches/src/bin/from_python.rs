//! Times a batch from NumPy arrays beside the same call in Rust, and single requests beside
//! `pyastar2d` and `tcod`.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use pathwave::{Algorithm, Engine, Map, Paths, Profile, Request, internals};
use pathwave_benches::workload::{Selection, Workload};
use pathwave_benches::{peer, time};
use pathwave_tests::reference::cells;

const SCRIPT: &str = include_str!("../../peers/from_numpy.py");
const N_RUNS: usize = 5;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The requests of the batch
    #[arg(long, default_value_t = 1_000_000)]
    count: usize,
    /// Those that are asked one at a time, on one core
    #[arg(long, default_value_t = 200)]
    singles: usize,
    /// Where the batch runs
    #[arg(long, default_value = "auto", value_parser = internals::BACKENDS.map(|it| it.0))]
    backend: String,
    /// A Python that has a release build of pathwave, pyastar2d and tcod
    #[arg(long, default_value = "python3")]
    python: String,
}

fn main() -> Result<()> {
    let args = Args::parse();
    println!(
        "| map | Rust | Python | more | one, prepared | kept | afresh | `pyastar2d` | `tcod` |\n|{}",
        " --- |".repeat(9)
    );
    args.selection.load_public()?.iter().try_for_each(|workload| measure(&args, workload))
}

fn measure(args: &Args, workload: &Workload) -> Result<()> {
    let Workload { name, map, profile, .. } = workload;
    ensure!(map.scale().is_none(), "{name} has wide weights");
    let weight = |cell| map.terrain(cell).and_then(|it| profile.weight(it).factor());
    let weights = Vec::from_iter(cells(map).map(|cell| weight(cell).map_or(0, u8::from)));
    let requests = workload.varied(args.count);
    let ends = requests.iter().map(Request::start).chain(requests.iter().map(|it| it.goals()[0]));
    let ends = Vec::from_iter(ends.map(|cell| [cell.y, cell.x].map(i64::from)));

    let backend = internals::BACKENDS.into_iter().find(|it| it.0 == args.backend);
    let backend = backend.context("there is no such backend")?.1;
    let mut engine = Engine::builder().backend(backend).gpu_memory(2 << 30).build()?;
    let id = engine.add_map(Map::new(map.width(), map.height(), &weights)?);
    let layer = engine.add_layer(id, Profile::default())?;
    engine.prepare(layer, Algorithm::Auto)?;
    // Like Python, it begins with arrays of positions.
    let (in_rust, paths): (_, Paths) = time(N_RUNS, || {
        let (starts, goals) = ends.split_at(args.count);
        let cell = |&[row, column]: &[i64; 2]| (column as i32, row as i32);
        let request = |(start, goal)| Request::new(cell(start), cell(goal));
        engine.solve(layer, &Vec::from_iter(starts.iter().zip(goals).map(request)))
    })?;
    let total: u64 = paths.iter().map(|it| u64::from(it.cost().map_or(u32::MAX, |it| it.0))).sum();
    drop((engine, paths));

    let numbers = [map.height() as usize, map.width() as usize, args.singles, N_RUNS];
    let words = numbers.map(|it| it.to_string()).into_iter().chain([args.backend.clone()]);
    let input = [&weights, bytemuck::cast_slice(&ends)].concat();
    let answer = peer::run_python(&args.python, SCRIPT, words, &input)?;
    let [their_total, batch, singles @ ..] = &*answer else { anyhow::bail!("there is no answer") };
    ensure!(*their_total == total as f64, "Rust and Python disagree");
    let rust = in_rust.as_secs_f64();
    let more = 100.0 * (batch / rust - 1.0);
    print!("| {name} | {:.0} ms | {:.0} ms | {more:+.0}% |", rust * 1e3, batch * 1e3);
    singles.iter().for_each(|seconds| print!(" {:.2} ms |", seconds * 1e3));
    println!();
    Ok(())
}
