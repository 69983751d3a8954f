//! Times one cost surface of a raster of floats beside scikit-image's `MCP_Geometric`, and holds each
//! cell's cost to the peer's.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use pathwave::{
    Backend, Cell, Charge, DiagonalRule, Engine, FieldGrid, FieldSpec, Map, Profile, WeightOptions,
};
use pathwave_benches::{peer, time};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::reference::cells;

const PEER: &str = include_str!("../../peers/cost_surface.py");
/// The promised share of a cost, or more where the map's scale is coarse.
const TOLERANCE: f64 = 0.001;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    /// The side of the raster
    #[arg(long, default_value_t = 4096)]
    side: u32,
    /// The greatest weight of each raster. The least is 1
    #[arg(long, value_delimiter = ',', default_value = "10,1000,100000")]
    ranges: Vec<f32>,
    /// A Python that has scikit-image
    #[arg(long, default_value = "python3")]
    python: String,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let builder = Engine::builder().gpu_memory(2 << 30);
    let mut gpu = builder.clone().backend(Backend::Gpu).build()?;
    let mut cpu = builder.backend(Backend::Cpu).threads(NonZeroUsize::MIN).build()?;
    println!(
        "{}\n\n| range | set-up | GPU | one core | `MCP_Geometric` | times the GPU's | worst difference |\n|{}",
        pathwave::gpus()[0],
        " --- |".repeat(7)
    );
    for &range in &args.ranges {
        let weights = generate::raster(args.side, args.side, range, 1);
        let options = WeightOptions::default().charge(Charge::Mean);
        let make_map = || Map::from_weights_with(args.side, args.side, &weights, options);
        let map = make_map()?;
        let goal = Dice::new(1).open_cell(&map);
        let (set_up, ()) = time(1, || {
            let map = gpu.add_map(make_map()?);
            gpu.add_layer(map, profile()).and_then(|_| gpu.remove_map(map).map(drop))
        })?;
        let (on_gpu, grid) = surface(&mut gpu, &map, goal, 5)?;
        let (on_cpu, expected) = surface(&mut cpu, &map, goal, 1)?;
        ensure!(grid == expected, "the GPU and the CPU disagree");

        let (by_peer, costs) = run_peer(&args, &weights, goal)?;
        let worst = worst_difference(&map, &grid, &costs)?;
        ensure!(worst <= TOLERANCE.max(map.rounding_error()), "a cost is off by {worst:.2e}");
        println!(
            "| {range} | {set_up:.0?} | {on_gpu:.0?} | {on_cpu:.1?} | {by_peer:.1?} | {:.0} | {:.3}% |",
            by_peer.div_duration_f64(on_gpu),
            100.0 * worst
        );
    }
    Ok(())
}

/// The peer lets a diagonal step pass between two walls.
fn profile() -> Profile {
    Profile::default().with_diagonal_rule(DiagonalRule::Always)
}

/// The time to make the field and read it back.
fn surface(
    engine: &mut Engine,
    map: &Map,
    goal: Cell,
    n_runs: usize,
) -> Result<(Duration, FieldGrid)> {
    let map = engine.add_map(map.clone());
    let layer = engine.add_layer(map, profile())?;
    let timed = time(n_runs, || {
        engine.field(layer, &FieldSpec::new(goal)).and_then(|field| engine.read_field(&field))
    })?;
    engine.remove_map(map)?;
    Ok(timed)
}

fn run_peer(args: &Args, weights: &[f32], goal: Cell) -> Result<(Duration, Vec<f64>)> {
    let words = [args.side as i32, goal.x, goal.y].map(|number| number.to_string());
    let mut numbers = peer::run_python(&args.python, PEER, words, bytemuck::cast_slice(weights))?;
    ensure!(numbers.len() == 1 + weights.len(), "the peer's answer is cut short");
    Ok((Duration::from_secs_f64(numbers.remove(0)), numbers))
}

/// As a share of the peer's cost.
fn worst_difference(map: &Map, grid: &FieldGrid, costs: &[f64]) -> Result<f64> {
    let scale = map.scale().context("the map has no wide weights")?;
    cells(map).zip(costs).try_fold(0.0, |worst: f64, (cell, &expected)| {
        let found = grid.sample(cell).cost.map(|cost| scale.value_of(cost));
        ensure!(found.is_some() == expected.is_finite(), "only one of the two reaches {cell}");
        Ok(found.map_or(worst, |found| worst.max((found - expected).abs() / expected.max(1.0))))
    })
}
