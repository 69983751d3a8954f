//! Plays games at 60 frames a second, with new requests and edits, under a budget, on a borrowed device.
//!
//! Without a map it prints the whole table of `docs/performance.md`. With maps it plays one game on each.

mod buffers;
mod check;
mod game;
mod works;

use std::time::Duration;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use clap::{Parser, ValueEnum};
use pathwave::{Backend, wgpu};
use pathwave_benches::workload::{Selection, Workload};
use pathwave_tests::application::Application;

use game::{Log, Rules};

const BERLIN: &str = "street/Berlin_0_1024.map";
const AFTERSHOCK: &str = "sc1/Aftershock.map";

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    rules: Rules,
    /// The machines to play on
    #[arg(long, value_delimiter = ',', default_value = "whole,tenth,cpu")]
    machines: Vec<Machine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Machine {
    /// Both backends, with the whole budget
    Whole,
    /// The same with a tenth of it
    Tenth,
    /// No GPU
    Cpu,
    /// The GPU alone
    Gpu,
}

impl Machine {
    fn backend(self) -> Backend {
        match self {
            Self::Whole | Self::Tenth => Backend::Auto,
            Self::Cpu => Backend::Cpu,
            Self::Gpu => Backend::Gpu,
        }
    }
}

fn main() -> Result<()> {
    env_logger::init();
    let Args { selection, rules, machines } = Args::parse();
    let has_gpu = machines.iter().any(|&it| it != Machine::Cpu);
    let application = has_gpu.then(|| Application::with_features(wgpu::Features::TIMESTAMP_QUERY));
    application.iter().for_each(|it| println!("{}\n", it.device.adapter_info().name));

    let is_table = selection.is_empty();
    let workloads = selection.load_or(&[BERLIN, AFTERSHOCK, "strategy512"])?;
    let games = match &workloads[..] {
        [berlin, aftershock, strategy] if is_table => vec![
            (berlin, rules),
            (berlin, Rules { rubble: true, ..rules }),
            (berlin, Rules { renderer: 0, ..rules }),
            (aftershock, Rules { requests: 10_000, edit_every: 30, ..rules }),
            (strategy, rules),
        ],
        all => all.iter().map(|workload| (workload, rules)).collect(),
    };
    println!(
        "| machine | game | frames to an answer: median, 99% | paths a second | GPU time: 99% | calling thread: 99% | answered by |\n|{}",
        " --- |".repeat(7)
    );
    for &machine in &machines {
        for &(workload, rules) in &games {
            let budget = if machine == Machine::Tenth { rules.budget / 10 } else { rules.budget };
            let (rules, lender) = (Rules { budget, ..rules }, application.as_ref());
            let lender = lender.filter(|_| machine != Machine::Cpu);
            print_row(
                machine,
                workload,
                rules,
                game::play(lender, machine.backend(), workload, rules)?,
            );
        }
    }

    if let Some(application) =
        application.as_ref().filter(|_| is_table && machines.contains(&Machine::Whole))
    {
        println!(
            "\n| ten edits, then 100,000 paths | edits | update | search | all: median, most |\n|{}",
            " --- |".repeat(5)
        );
        for workload in &workloads[..2] {
            let [edits, update, search, all] = buffers::time(application, workload, rules)?;
            let median = |mut times: Vec<Duration>| percentiles(&mut times, [50])[0];
            println!(
                "| {} | {:.1?} | {:.1?} | {:.1?} | {:.1?} |",
                workload.name,
                median(edits),
                median(update),
                median(search),
                percentiles(&mut { all }, [50, 100])
            );
        }
    }
    let events = application.map(|it| it.events()).unwrap_or_default();
    ensure!(events.is_empty(), "the device has reported {events:?}");
    Ok(())
}

fn print_row(machine: Machine, workload: &Workload, rules: Rules, mut log: Log) {
    let n_answered = log.shares.values().sum::<usize>();
    let shares =
        log.shares.iter().map(|(name, &count)| (name, (100 * count + n_answered / 2) / n_answered));
    let shares = shares
        .filter(|&(_, percent)| percent > 0)
        .map(|(name, percent)| format!("{name} {percent}%"));
    let per_second = |count: usize| count as f64 / (game::FRAME_TIME * rules.frames).as_secs_f64();
    println!(
        "| {machine:?} | {}, {rules} | {:?} | {:.0} of {:.0} | {:.2?} | {:.0?} | {} |",
        workload.name,
        percentiles(&mut log.frames_waited, [50, 99]),
        per_second(log.n_answered),
        per_second(rules.frames as usize * rules.requests),
        percentiles(&mut log.gpu_times, [99])[0],
        percentiles(&mut log.caller_times, [99])[0],
        Vec::from_iter(shares).join(", "),
    );
    if rules.soak {
        let memory =
            Vec::from_iter(log.memory.iter().map(|both| both.map(|it| ByteSize(it).to_string())));
        println!(
            "{} answers were checked. Resident memory and the device's, over time: {memory:?}",
            log.n_checked
        );
    }
}

fn percentiles<T: Copy + Default + Ord, const N: usize>(
    values: &mut [T],
    percents: [usize; N],
) -> [T; N] {
    values.sort_unstable();
    let last = values.len().saturating_sub(1);
    percents.map(|percent| values.get((last * percent).div_ceil(100)).copied().unwrap_or_default())
}
