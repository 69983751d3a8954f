//! Times one cost surface of a raster of floats beside scikit-image's `MCP_Geometric`, and holds each
//! cell's cost to the peer's.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pathwave::{
    Backend, Cell, Charge, DiagonalRule, FieldGrid, FieldSpec, Map, Profile, WeightOptions,
};
use pathwave_benches::{on, python, time};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::reference::cells;

use crate::figures::Figures;
use crate::inputs::Inputs;

const PEER: &str = include_str!("../../../peers/cost_surface.py");
const SIDE: u32 = 4096;
/// The promised share of a cost, or more where the map's scale is coarse.
const TOLERANCE: f64 = 0.001;

pub fn measure(inputs: &Inputs, figures: &mut Figures) -> Result<()> {
    for greatest_weight in [10.0, 100_000.0] {
        let weights = generate::raster(SIDE, SIDE, greatest_weight, 1);
        let (mut engine, began) = (on(Backend::Gpu).build()?, Instant::now());
        let options = WeightOptions::default().charge(Charge::Mean);
        let id = engine.add_map(Map::from_weights_with(SIDE, SIDE, &weights, options)?);
        // The peer lets a diagonal step pass between two walls.
        let layer =
            engine.add_layer(id, Profile::default().with_diagonal_rule(DiagonalRule::Always))?;
        let (set_up, goal) = (began.elapsed(), Dice::new(1).open_cell(engine.map(id)?));
        let (on_gpu, grid) = time(5, || {
            engine.field(layer, &FieldSpec::new(goal)).and_then(|field| engine.read_field(&field))
        })?;

        let (map, (by_peer, costs)) = (engine.map(id)?, run_peer(inputs, &weights, goal)?);
        let worst = worst_difference(map, &grid, &costs)?;
        ensure!(worst <= TOLERANCE.max(map.rounding_error()), "a cost is off by {worst:.2e}");
        let remark = format!(
            "{on_gpu:.0?} beside {by_peer:.1?}, after {set_up:.1?} of set-up; costs differ by {:.3}% at most",
            100.0 * worst
        );
        figures.add_with(greatest_weight.to_string(), by_peer.div_duration_f64(on_gpu), remark);
    }
    Ok(())
}

fn run_peer(inputs: &Inputs, weights: &[f32], goal: Cell) -> Result<(Duration, Vec<f64>)> {
    let words = [SIDE as i32, goal.x, goal.y].map(|number| number.to_string());
    let mut numbers = python::run(&inputs.python, PEER, words, bytemuck::cast_slice(weights))?;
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
