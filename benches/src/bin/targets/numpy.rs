//! A batch from NumPy arrays, beside the same call in Rust.

use anyhow::{Result, bail, ensure};
use pathwave::{Algorithm, Engine, Map, Profile, Request};
use pathwave_benches::python::{self, Arrays};
use pathwave_benches::time;

use crate::figures::Figures;
use crate::inputs::Inputs;

const SCRIPT: &str = include_str!("../../../peers/numpy_batch.py");
const N_REQUESTS: usize = 1_000_000;
const N_RUNS: usize = 11;

pub fn measure(inputs: &Inputs, figures: &mut Figures) -> Result<()> {
    for name in ["dao/brc202d.map", "rooms/16room_000.map"] {
        let workload = inputs.workload(name)?;
        let (width, height) = (workload.map.width(), workload.map.height());
        let arrays = Arrays::new(&workload, N_REQUESTS)?;

        let mut engine = Engine::builder().gpu_memory(2 << 30).build()?;
        let map = engine.add_map(Map::new(width, height, &arrays.weights)?);
        let layer = engine.add_layer(map, Profile::default())?;
        engine.prepare(layer, Algorithm::Auto)?;
        // Like Python, it begins with arrays of positions.
        let (in_rust, paths) = time(N_RUNS, || {
            let (starts, goals) = arrays.ends.split_at(N_REQUESTS);
            let cell = |&[row, column]: &[i64; 2]| (column as i32, row as i32);
            let request = |(start, goal)| Request::new(cell(start), cell(goal));
            engine.solve(layer, &Vec::from_iter(starts.iter().zip(goals).map(request)))
        })?;
        let total: u64 =
            paths.iter().map(|it| u64::from(it.cost().map_or(u32::MAX, |it| it.0))).sum();
        drop((engine, paths));

        let words = [height as usize, width as usize, N_RUNS].map(|it| it.to_string());
        let [their_total, seconds] =
            python::run(&inputs.python, SCRIPT, words, &arrays.to_bytes())?[..]
        else {
            bail!("Python's answer is cut short")
        };
        ensure!(their_total == total as f64, "Rust and Python disagree");
        let remark = format!("{:.0}ms beside {in_rust:.0?}", 1e3 * seconds);
        figures.add_with(&workload.name, 100.0 * seconds / in_rust.as_secs_f64(), remark);
    }
    Ok(())
}
