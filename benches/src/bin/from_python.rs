//! Times single requests from Python on one core, beside `pyastar2d` and `tcod`.

use anyhow::Result;
use clap::Parser;
use pathwave_benches::python::{self, Arrays};
use pathwave_benches::workload::Selection;

const SCRIPT: &str = include_str!("../../peers/single_requests.py");

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The requests, which are asked one at a time
    #[arg(long, default_value_t = 200)]
    count: usize,
    /// A Python that has a release build of pathwave, pyastar2d and tcod
    #[arg(long, default_value = "python3")]
    python: String,
}

fn main() -> Result<()> {
    let args = Args::parse();
    println!("| map | prepared | kept | afresh | `pyastar2d` | `tcod` |\n|{}", " --- |".repeat(6));
    for workload in args.selection.load_public()? {
        let shape = [workload.map.height(), workload.map.width()].map(|it| it.to_string());
        let input = Arrays::new(&workload, args.count)?.to_bytes();
        let times = python::run(&args.python, SCRIPT, shape, &input)?;
        let cells = times.iter().map(|seconds| format!(" {:.2} ms |", seconds * 1e3));
        println!("| {} |{}", workload.name, String::from_iter(cells));
    }
    Ok(())
}
