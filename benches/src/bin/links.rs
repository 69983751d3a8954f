//! Times the same requests without links and with them.

use anyhow::{Result, ensure};
use clap::Parser;
use pathwave::{Algorithm, Backend, Engine, Link, Map, Paths};
use pathwave_benches::workload::Selection;
use pathwave_benches::{thousands_per_second, time};
use pathwave_tests::generate::Dice;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Leave the GPU out
    #[arg(long)]
    cpu: bool,
    /// The requests of a batch
    #[arg(long, default_value_t = 1 << 13)]
    queries: usize,
}

const N_LINKS: [usize; 3] = [0, 100, 10_000];

/// Each joins two open cells anywhere, at the cost of up to 20 steps.
fn with_teleporters(map: &Map, count: usize) -> Result<Map> {
    let (mut linked, mut dice) = (map.clone(), Dice::new(1));
    for _ in 0..count {
        linked.add_link(Link::new(
            dice.open_cell(map),
            dice.open_cell(map),
            dice.roll(0..=20).into(),
        )?)?;
    }
    Ok(linked)
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut engine =
        Engine::builder().backend(if args.cpu { Backend::Cpu } else { Backend::Auto }).build()?;
    println!("| map | algorithm | no links | 100 | 10,000 |\n|{}", " --- |".repeat(5));
    for workload in args.selection.load_or(&["rocks512", "rooms512", "noise512", "hills512"])? {
        let (requests, mut rows) = (workload.varied(args.queries), [const { Vec::new() }; 2]);
        for count in N_LINKS {
            let map = engine.add_map(with_teleporters(&workload.map, count)?);
            let layer = engine.add_layer(map, workload.profile.clone())?;
            let mut answers = [Paths::new(), Paths::new()];
            for (ix, algorithm) in [Algorithm::Auto, Algorithm::AStar].into_iter().enumerate() {
                engine.prepare(layer, algorithm)?;
                let (batch, _) =
                    time(3, || engine.solve_into(layer, &requests, algorithm, &mut answers[ix]))?;
                rows[ix].push(format!("{:.2}", thousands_per_second(requests.len(), batch)));
            }
            ensure!(answers[0] == answers[1], "the algorithms disagree");
            engine.remove_map(map)?;
        }
        for (name, row) in ["auto", "astar"].into_iter().zip(rows) {
            println!("| {} | `{name}` | {} |", workload.name, row.join(" | "));
        }
    }
    Ok(())
}
