//! Plays games at 60 frames a second, with new requests and edits, under a budget, on a borrowed device.

use anyhow::Result;
use bytesize::ByteSize;
use clap::{Parser, ValueEnum};
use pathwave::{Backend, wgpu};
use pathwave_benches::frames::{Log, Rules, percentile, play};
use pathwave_benches::workload::{Selection, Workload};
use pathwave_tests::application::Application;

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

    let workloads = selection.load_or(&["strategy512"])?;
    println!(
        "| machine | game | frames to an answer: median, 99% | paths a second | GPU time: 99% | calling thread: 99% | answered by |\n|{}",
        " --- |".repeat(7)
    );
    for &machine in &machines {
        for workload in &workloads {
            let budget = if machine == Machine::Tenth { rules.budget / 10 } else { rules.budget };
            let (rules, lender) = (Rules { budget, ..rules }, application.as_ref());
            let lender = lender.filter(|_| machine != Machine::Cpu);
            print_row(machine, workload, rules, play(lender, machine.backend(), workload, rules)?);
        }
    }
    Ok(())
}

fn print_row(machine: Machine, workload: &Workload, rules: Rules, log: Log) {
    println!(
        "| {machine:?} | {}, {rules} | {:?} | {:.0} of {:.0} | {:.2?} | {:.0?} | {} |",
        workload.name,
        [50, 99].map(|it| percentile(&log.frames_waited, it)),
        rules.per_second(log.n_answered),
        rules.per_second(rules.frames as usize * rules.requests),
        percentile(&log.gpu_times, 99),
        percentile(&log.caller_times, 99),
        log.answered_by(),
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
