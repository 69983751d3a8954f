//! Sweeps the GPU scheduler's settings, and checks a sample of the answers against the CPU's.

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use clap::Parser;
use pathwave::{Backend, Engine, Paths, internals};
use pathwave_benches::workload::Selection;
use pathwave_benches::{thousands_per_second, time};
use pathwave_core::{Lanes, Tuning};

const CHECK_EVERY: usize = 61;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Settings to try, as `lanes=64/128,delta=8/16`, which is four. Give it again for more.
    /// The keys are lanes, slots, near, delta, steps, slices and reserve
    #[arg(long = "try", default_value = "")]
    sweeps: Vec<String>,
    #[arg(long, default_value = "2GiB")]
    memory: ByteSize,
    #[arg(long, default_value_t = 16_384)]
    queries: usize,
    #[arg(long, default_value_t = 1)]
    runs: usize,
    #[arg(long, default_value = "astar")]
    algo: String,
    /// Also print launches, and expansions a request
    #[arg(long)]
    counts: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let listing = internals::algorithms().find(|listing| listing.name == args.algo);
    let algorithm = listing.context("there is no such algorithm")?.algorithm;
    let mut gpu =
        Engine::builder().backend(Backend::Gpu).gpu_memory(args.memory.as_u64()).build()?;
    let mut cpu = Engine::builder().backend(Backend::Cpu).build()?;

    print!("{:<44}", format!("{}, k paths/s", args.memory));
    let mut cases = Vec::new();
    for workload in args.selection.load()? {
        print!("{:>width$.8}", workload.name, width = if args.counts { 21 } else { 9 });
        let (requests, mut expected) = (workload.repeated(args.queries), Paths::new());
        let checked: Vec<_> = requests.iter().step_by(CHECK_EVERY).cloned().collect();
        let map = cpu.add_map(workload.map.clone());
        let layer = cpu.add_layer(map, workload.profile.clone())?;
        cpu.solve_into(layer, &checked, algorithm, &mut expected)?;
        cases.push((workload, requests, expected));
    }
    println!();

    let mut paths = Paths::new();
    for (label, tuning) in
        args.sweeps.iter().map(|sweep| expand(sweep)).collect::<Result<Vec<_>>>()?.concat()
    {
        print!("{label:<44}");
        internals::gpu(&mut gpu).context("there is no GPU")?.tuning = tuning;
        for (workload, requests, expected) in &cases {
            internals::isolate_repeats(&mut gpu, Some(workload.n_distinct()));
            let map = gpu.add_map(workload.map.clone());
            let layer = gpu.add_layer(map, workload.profile.clone())?;
            gpu.prepare(layer, algorithm)?;
            let (elapsed, report) =
                time(args.runs, || gpu.solve_into(layer, requests, algorithm, &mut paths))?;
            gpu.remove_map(map)?;
            ensure!(
                paths.iter().step_by(CHECK_EVERY).eq(expected.iter()),
                "the GPU's answers differ"
            );
            print!("{:>9.1}", thousands_per_second(requests.len(), elapsed));
            if args.counts {
                print!(
                    "{:>12}",
                    format!("{}/{}", report.launches, report.expansions / requests.len() as u64)
                );
            }
        }
        println!();
    }
    Ok(())
}

/// Every combination of the values in `sweep`, with its label.
fn expand(sweep: &str) -> Result<Vec<(String, Tuning)>> {
    let mut combinations = vec![(String::new(), Tuning::default())];
    for setting in sweep.split(',').filter(|setting| !setting.is_empty()) {
        let (key, values) = setting.split_once('=').context("expected key=value")?;
        let mut extended = Vec::new();
        for (label, tuning) in &combinations {
            for value in values.split('/') {
                extended.push((format!("{label}{key}={value} "), with(*tuning, key, value)?));
            }
        }
        combinations = extended;
    }
    Ok(combinations)
}

fn with(mut tuning: Tuning, key: &str, value: &str) -> Result<Tuning> {
    match key {
        "lanes" => {
            let count = value.parse::<u32>()?;
            let lanes = Lanes::ALL.into_iter().find(|lanes| lanes.count() == count);
            tuning.lanes = Some(lanes.context("lanes must be 32, 64, 128 or 256")?);
        }
        "slots" => tuning.n_slots = Some(value.parse()?),
        "near" => tuning.near_capacity = Some(value.parse()?),
        "delta" => tuning.delta_steps = Some(value.parse()?),
        "steps" => tuning.steps_per_slice = Some(value.parse()?),
        "slices" => tuning.slices_per_launch = Some(value.parse()?),
        "reserve" => tuning.reserve_share = Some(value.parse()?),
        _ => bail!("there is no setting `{key}`"),
    }
    Ok(tuning)
}
