//! Sweeps the GPU scheduler's settings, and checks a sample of the answers against the CPU's.

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use clap::Parser;
use pathwave::Paths;
use pathwave_benches::workload::Selection;
use pathwave_benches::{thousands_per_second, time};
use pathwave_core::{Adapter, Batch, DeviceLimits, Gpu, Lanes, Tuning};
use pathwave_cpu::Cpu;
use pathwave_model::{Guidance, Layer};

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Settings to try, as `lanes=64/128,band=8/16`, which is four. Give it again for more.
    /// The keys are lanes, slots, near, band, steps, slices and claim
    #[arg(long = "try", default_value = "")]
    sweeps: Vec<String>,
    #[arg(long, default_value = "2GiB")]
    memory: ByteSize,
    #[arg(long, default_value_t = 16_384)]
    queries: usize,
    #[arg(long, default_value_t = 1)]
    runs: usize,
    #[arg(long)]
    dijkstra: bool,
    /// Also print steps and expansions a request, and evictions
    #[arg(long)]
    counts: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let guidance = if args.dijkstra { Guidance::Blind } else { Guidance::Distance };
    let adapter = Adapter::all().into_iter().next().context("there is no GPU")?;
    let mut gpu = Gpu::open(&adapter, DeviceLimits::Best, args.memory.as_u64())?;
    let mut cpu = Cpu::new(None)?;

    print!("{:<44}", format!("{}, k paths/s", args.memory));
    let mut cases = Vec::new();
    for workload in args.selection.load()? {
        print!("{:>width$.8}", workload.name, width = if args.counts { 24 } else { 9 });
        let layer = Layer::new(&workload.map, workload.profile.clone());
        let requests = workload.repeated(args.queries);
        let checked: Vec<_> = requests.iter().step_by(CHECK_EVERY).cloned().collect();
        let mut expected = Paths::new();
        let batch =
            pathwave_cpu::Batch { layer: &layer, requests: &checked, guidance: Guidance::Distance };
        cpu.solve(&batch, &mut expected, |_| {});
        cases.push((layer, requests, expected));
    }
    println!();

    let mut paths = Paths::new();
    for (label, tuning) in
        args.sweeps.iter().map(|sweep| expand(sweep)).collect::<Result<Vec<_>>>()?.concat()
    {
        print!("{label:<44}");
        gpu.tune(tuning);
        for (layer, requests, expected) in &cases {
            let batch = Batch { layer, resident: &gpu.upload(layer)?, requests, guidance };
            let (elapsed, stats) = time(args.runs, || gpu.solve(&batch, &mut paths, |_| {}))?;
            ensure!(
                paths.iter().step_by(CHECK_EVERY).eq(expected.iter()),
                "the GPU's answers differ"
            );
            print!("{:>9.1}", thousands_per_second(requests.len(), elapsed));
            if args.counts {
                let n = requests.len() as u64;
                print!(
                    "{:>15}",
                    format!(
                        "{}/{}k/{}",
                        stats.steps / n,
                        stats.expansions / n / 1000,
                        stats.evictions
                    )
                );
            }
        }
        println!();
    }
    Ok(())
}

const CHECK_EVERY: usize = 13;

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
        "band" => tuning.band_steps = Some(value.parse()?),
        "steps" => tuning.steps_per_slice = Some(value.parse()?),
        "slices" => tuning.slices_per_launch = Some(value.parse()?),
        "claim" => tuning.claim_share = Some(value.parse()?),
        _ => bail!("there is no setting `{key}`"),
    }
    Ok(tuning)
}
