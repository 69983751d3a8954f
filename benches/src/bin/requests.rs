//! Times requests that share an end, and requests under an overlay that is new in each tick.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use pathwave::{Algorithm, Backend, Cell, Engine, LayerId, OverlayEdit, Paths, Request};
use pathwave_benches::median;
use pathwave_benches::workload::{Selection, Workload};
use pathwave_tests::generate::Dice;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Leave the GPU out
    #[arg(long)]
    cpu: bool,
}

const N_REQUESTS: usize = 1000;
const N_SHARING: usize = 100;
const N_TICKS: usize = 15;
const N_CHECKED: usize = 32;
/// Each tick has this many threats of 24 x 24 cells, and ten times as many blocked cells.
const N_THREATS: usize = 20;

fn main() -> Result<()> {
    let args = Args::parse();
    let start = |backend| {
        Engine::builder()
            .backend(if args.cpu { Backend::Cpu } else { backend })
            .gpu_memory(2 << 30)
            .build()
    };
    println!(
        "| map | 100 to one goal | 100 from one start | overlay edits | 1,000 requests under it |\n|{}",
        " --- |".repeat(5)
    );
    for workload in args.selection.load()? {
        let mut engine = start(Backend::Auto)?;
        let requests = workload.varied(N_REQUESTS);
        let [to_one, from_one] = shared_ends(&mut engine, &workload, &requests[..N_SHARING])?;
        let [edits, under] = overlay(&mut start(Backend::Gpu)?, &workload, &requests)?;
        let times = [to_one, from_one, edits, under].map(|it| format!("{it:.1?}"));
        println!("| {} | {} |", workload.name, times.join(" | "));
    }
    Ok(())
}

fn fresh_layer(engine: &mut Engine, workload: &Workload) -> Result<LayerId> {
    let map = engine.add_map(workload.map.clone());
    Ok(engine.add_layer(map, workload.profile.clone())?)
}

/// Each run has a new layer, so that no index hides what sharing gains.
fn shared_ends(
    engine: &mut Engine,
    workload: &Workload,
    requests: &[Request],
) -> Result<[Duration; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for hub in requests.iter().take(5).map(Request::start) {
        let ways: [&dyn Fn(Cell) -> Request; 2] =
            [&|other| Request::new(other, hub), &|other| Request::new(hub, other)];
        for (way, times) in ways.into_iter().zip(&mut times) {
            let batch = Vec::from_iter(requests.iter().map(|it| way(it.goals()[0])));
            let layer = fresh_layer(engine, workload)?;
            times.push(checked_time(engine, layer, &batch)?);
        }
    }
    Ok(times.map(median))
}

fn overlay(
    engine: &mut Engine,
    workload: &Workload,
    requests: &[Request],
) -> Result<[Duration; 2]> {
    let (base, dice) = (fresh_layer(engine, workload)?, &mut Dice::new(1));
    let (overlay, mut times) = (engine.add_overlay(base)?, [Vec::new(), Vec::new()]);
    engine.prepare(overlay, Algorithm::Auto)?;
    for _ in 0..N_TICKS {
        let mut edits = vec![OverlayEdit::clear_all()];
        for Cell { x, y } in (0..N_THREATS).map(|_| dice.cell(&workload.map)) {
            edits.push(OverlayEdit::add((x, y), 4.0).through(((x - 23).max(0), (y - 23).max(0))));
        }
        edits.extend((0..10 * N_THREATS).map(|_| OverlayEdit::block(dice.cell(&workload.map))));
        let began = Instant::now();
        engine.edit_overlay(overlay, &edits)?;
        times[0].push(began.elapsed());
        times[1].push(checked_time(engine, overlay, requests)?);
    }
    Ok(times.map(median))
}

fn checked_time(engine: &mut Engine, layer: LayerId, requests: &[Request]) -> Result<Duration> {
    let began = Instant::now();
    let paths = engine.solve(layer, requests)?;
    let elapsed = began.elapsed();
    ensure!(by_a_star(engine, layer, requests)?.iter().eq(paths.iter().take(N_CHECKED)));
    Ok(elapsed)
}

/// The answers to the first few of `requests`.
fn by_a_star(engine: &mut Engine, layer: LayerId, requests: &[Request]) -> Result<Paths> {
    let mut paths = Paths::new();
    engine.solve_into(layer, &requests[..N_CHECKED], Algorithm::AStar, &mut paths)?;
    Ok(paths)
}
