//! Times distance fields on the GPU and in the CPU crate: one, many, and a repair.
//!
//! Fields are left where they are made. Those of the two backends are compared bit for bit.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use pathwave::{Backend, Cell, Edit, Engine, FieldDetail, FieldGrid, Terrain};
use pathwave_benches::fields::{batch_rate, goals};
use pathwave_benches::workload::{Selection, Workload};
use pathwave_benches::{median, on, time};
use pathwave_tests::reference::cells;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
}

const N_GOALS: usize = 5;
const N_REPAIRS: usize = 9;

struct Figures {
    one: Duration,
    repair: Duration,
    /// The field as it was built, and after each edit and its repair.
    grids: Vec<FieldGrid>,
}

fn main() -> Result<()> {
    let (mut gpu, mut cpu) = (on(Backend::Gpu).build()?, on(Backend::Cpu).build()?);
    println!("{}\n", pathwave::gpus()[0]);
    println!(
        "| map | one field | on one core | fields a second | directions only | repair | on one core \
         | cells changed |\n|{}",
        " --- |".repeat(8)
    );
    for workload in Args::parse().selection.load()? {
        let (on_gpu, on_cpu) = (measure(&mut gpu, &workload, 3)?, measure(&mut cpu, &workload, 0)?);
        ensure!(on_gpu.grids == on_cpu.grids, "the GPU and the CPU disagree on {}", workload.name);
        let n_changed = |pair: &[FieldGrid]| {
            cells(&workload.map)
                .filter(|&cell| pair[0].sample(cell).cost != pair[1].sample(cell).cost)
                .count()
        };
        println!(
            "| {} | {:.2?} | {:.0?} | {:.0} | {:.0} | {:.2?} | {:.2?} | {} |",
            workload.name,
            on_gpu.one,
            on_cpu.one,
            batch_rate(&mut gpu, &workload, FieldDetail::Full)?,
            batch_rate(&mut gpu, &workload, FieldDetail::Directions)?,
            on_gpu.repair,
            on_cpu.repair,
            median(on_gpu.grids.windows(2).map(n_changed).collect()),
        );
    }
    Ok(())
}

/// The medians over several goals, and over several walls of 8 x 8 cells put down in turn.
fn measure(engine: &mut Engine, workload: &Workload, n_runs: usize) -> Result<Figures> {
    let map = engine.add_map(workload.map.clone());
    let layer = engine.add_layer(map, workload.profile.clone())?;
    let specs = goals(workload, N_GOALS);
    let builds = specs.iter().map(|spec| Ok(time(n_runs, || engine.field(layer, spec))?.0));
    let one = median(builds.collect::<Result<_>>()?);

    let mut field = engine.field(layer, &specs[0])?;
    let (mut grids, mut repairs) = (vec![engine.read_field(&field)?], Vec::new());
    for corner in workload.sample(N_REPAIRS).iter().map(|request| request.start()) {
        let opposite = Cell::new((corner.x - 7).max(0), (corner.y - 7).max(0));
        engine.edit_map(map, &[Edit::fill(corner, opposite, Terrain::WALL)])?;
        let began = Instant::now();
        engine.repair_field(&mut field)?;
        repairs.push(began.elapsed());
        grids.push(engine.read_field(&field)?);
    }
    engine.remove_map(map)?;
    Ok(Figures { one, repair: median(repairs), grids })
}
