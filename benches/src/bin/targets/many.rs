//! Costs from many places at once: a batch of fields, and a cost matrix.

use anyhow::{Result, ensure};
use pathwave::{Algorithm, Backend, FieldDetail};
use pathwave_benches::contender::Contender;
use pathwave_benches::fields::batch_rate;
use pathwave_benches::{on, time};

use crate::figures::{Figures, milliseconds};
use crate::inputs::{BERLIN, Inputs};

const N_POINTS: usize = 1000;
const N_CHECKED: usize = 32;
const N_COLD_RUNS: usize = 3;

pub fn measure(inputs: &Inputs, figures: &mut Figures) -> Result<()> {
    let workload = inputs.workload(BERLIN)?;
    figures
        .add("fields", batch_rate(&mut on(Backend::Gpu).build()?, &workload, FieldDetail::Full)?);

    let requests = workload.varied(N_POINTS);
    let (starts, goals): (Vec<_>, Vec<_>) =
        requests.iter().map(|it| (it.start(), it.goals()[0])).unzip();
    let mut contender = Contender::new(on(Backend::Auto), &workload)?;
    let Contender { engine, map, layer, .. } = &mut contender;
    let fresh = (0..N_COLD_RUNS).map(|_| engine.add_layer(*map, workload.profile.clone()));
    let mut layers = fresh.collect::<Result<Vec<_>, _>>()?;
    let mut matrix = |layer| engine.cost_matrix(layer, &starts, &goals, Algorithm::Auto);
    let (cold, _) = time(N_COLD_RUNS, || matrix(layers.pop().unwrap_or(*layer)))?;
    let (warm, costs) = time(11, || matrix(*layer))?;
    let paths = contender.solve(&requests[..N_CHECKED], Algorithm::AStar)?;
    let are_alike = paths.iter().enumerate().all(|(ix, path)| path.cost() == costs.get(ix, ix));
    ensure!(are_alike, "the matrix and A* disagree");
    figures.add("matrix", milliseconds(warm));
    figures.add("first matrix", milliseconds(cold));
    Ok(())
}
