//! Sweeps the GPU scheduler's settings, and checks a sample of the answers against the CPU's.

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use clap::{Parser, ValueEnum};
use pathwave::Paths;
use pathwave_benches::workload::Selection;
use pathwave_benches::{thousands_per_second, time};
use pathwave_core::{Adapter, Batch, DeviceLimits, Gpu, Lanes, Tuning};
use pathwave_cpu::Cpu;
use pathwave_model::{Guidance, Layer, PathsWriter, Query, Request, Search, Triage};
use std::time::Duration;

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
    #[arg(long, value_enum, default_value_t = Algo::Astar)]
    algo: Algo,
    /// Also print launches, and expansions a request
    #[arg(long)]
    counts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Algo {
    Astar,
    Dijkstra,
    Landmarks,
    Jps,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let adapter = Adapter::all().into_iter().next().context("there is no GPU")?;
    let mut gpu = Gpu::open(&adapter, DeviceLimits::Best, args.memory.as_u64())?;
    let mut cpu = Cpu::new(None)?;

    print!("{:<44}", format!("{}, k paths/s", args.memory));
    let mut cases = Vec::new();
    for workload in args.selection.load()? {
        print!("{:>width$.8}", workload.name, width = if args.counts { 21 } else { 9 });
        let layer = Layer::new(&workload.map, workload.profile.clone());
        let requests = workload.repeated(args.queries);
        let checked: Vec<_> = requests.iter().step_by(CHECK_EVERY).cloned().collect();
        let mut expected = Paths::new();
        let batch = pathwave_cpu::Batch {
            layer: &layer,
            requests: &checked,
            guidance: Guidance::Distance,
            landmarks: None,
        };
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
            let elapsed = time_batch(&mut gpu, layer, requests, &args, &mut paths)?;
            ensure!(
                paths.iter().step_by(CHECK_EVERY).eq(expected.iter()),
                "the GPU's answers differ"
            );
            print!("{:>9.1}", thousands_per_second(requests.len(), elapsed));
            if args.counts {
                let (usage, n_runs) = (gpu.take_usage(), args.runs as u64 + 1);
                let expansions = usage.expansions / n_runs / requests.len() as u64;
                print!("{:>12}", format!("{}/{expansions}", usage.launches / n_runs));
            }
        }
        println!();
    }
    Ok(())
}

const CHECK_EVERY: usize = 61;

fn time_batch(
    gpu: &mut Gpu,
    layer: &Layer,
    requests: &[Request],
    args: &Args,
    paths: &mut Paths,
) -> Result<Duration> {
    let resident = &gpu.upload(layer)?;
    let mut jumps =
        (args.algo == Algo::Jps).then(|| gpu.build_jumps(layer, resident)).transpose()?;
    let landmarks =
        (args.algo == Algo::Landmarks).then(|| gpu.build_landmarks(layer, resident)).transpose()?;
    let guidance = if args.algo == Algo::Dijkstra { Guidance::Blind } else { Guidance::Distance };
    let batch = Batch { layer, resident, requests, guidance, landmarks: landmarks.as_ref() };
    let mut triage = Triage::default();
    gpu.take_usage();
    let run = || {
        let Some(jumps) = &mut jumps else { return gpu.solve(&batch, paths, |_| {}).map(drop) };
        let (mut writer, mut queries) = (PathsWriter::start(paths, requests.len()), Vec::new());
        for (request, request_ix) in requests.iter().zip(0..) {
            match triage.examine(layer, request) {
                Ok(Search { start, goals, bound, .. }) => {
                    queries.push(Query { start, goal: goals[0], bound: bound.0, request_ix })
                }
                Err(status) => writer.refuse(request_ix as usize, status),
            }
        }
        gpu.jump((layer, jumps), &queries, &mut writer, |_| {})
    };
    Ok(time(args.runs, run)?.0)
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
        "band" => tuning.delta_steps = Some(value.parse()?),
        "steps" => tuning.steps_per_slice = Some(value.parse()?),
        "slices" => tuning.slices_per_launch = Some(value.parse()?),
        "claim" => tuning.claim_share = Some(value.parse()?),
        _ => bail!("there is no setting `{key}`"),
    }
    Ok(tuning)
}
