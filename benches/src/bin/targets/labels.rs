//! Optimal paths on the six public maps of equal weights.

use anyhow::{Result, ensure};
use pathwave::{Algorithm, Backend, Request};
use pathwave_benches::contender::Contender;
use pathwave_benches::workload::PUBLIC_MAPS;
use pathwave_benches::{median, on, on_one_core, thousands_per_second};
use pathwave_cli::in_place::{InPlace, Method, found};

use crate::figures::{Figures, milliseconds};
use crate::inputs::Inputs;

const N_REQUESTS: usize = 1 << 20;
const N_ON_ONE_CORE: usize = 1 << 14;
const N_RUNS: usize = 7;

pub fn measure(inputs: &Inputs, figures: &mut Figures) -> Result<()> {
    for name in PUBLIC_MAPS {
        let workload = inputs.workload(name)?;
        let (name, requests) = (&workload.name, workload.varied(N_REQUESTS));
        let mut gpu = Contender::new(on(Backend::Gpu), &workload)?;
        let set_up = gpu.time_set_up(N_RUNS, |it, layer| it.prepare(layer, Algorithm::Labels))?;
        figures.add(format!("set-up {name}"), milliseconds(set_up));

        gpu.prepare(Algorithm::Auto)?;
        figures.add(format!("auto {name}"), gpu.rate(N_RUNS, &requests, Algorithm::Auto)?);
        gpu.check(&requests, Algorithm::AStar)?;
        figures.add(format!("buffers {name}"), rate_in_buffers(&mut gpu, &requests)?);

        let mut core = Contender::new(on_one_core(), &workload)?;
        core.engine.load_labels(core.layer, &gpu.engine.save_labels(gpu.layer)?)?;
        let rate = core.rate(3, &requests[..N_ON_ONE_CORE], Algorithm::Labels)?;
        let expected = gpu.paths.iter().take(N_ON_ONE_CORE);
        ensure!(core.paths.iter().eq(expected), "the GPU and the CPU disagree");
        figures.add(format!("core {name}"), rate);
    }
    Ok(())
}

/// As `pathwave bench --no-readback` times it. `gpu` must have the answers to `requests`.
fn rate_in_buffers(gpu: &mut Contender<'_>, requests: &[Request]) -> Result<f64> {
    let mut batch =
        InPlace::new(&mut gpu.engine, gpu.layer, Method::default(), requests, &gpu.paths)?;
    ensure!(
        batch.paths()?.into_iter().eq(gpu.paths.iter().map(found)),
        "the buffer has other paths"
    );
    let times = (0..N_RUNS).map(|_| batch.time()).collect::<Result<_, _>>()?;
    Ok(thousands_per_second(requests.len(), median(times)))
}
