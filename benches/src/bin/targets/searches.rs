//! Searches on weighted ground, and in a small budget.

use anyhow::Result;
use pathwave::{Algorithm, Backend};
use pathwave_benches::contender::Contender;
use pathwave_benches::workload::PUBLIC_MAPS;
use pathwave_benches::{on, on_one_core};

use crate::figures::{Figures, rounded};
use crate::inputs::Inputs;

const SMALL_BUDGET: u64 = 256 << 20;

pub fn on_weights(inputs: &Inputs, figures: &mut Figures) -> Result<()> {
    for name in ["hills1024", "noise512"] {
        let workload = inputs.workload(name)?;
        let sides = [("gpu", on(Backend::Gpu), 1 << 16), ("core", on_one_core(), 256)];
        for (side, builder, n_requests) in sides {
            let (mut contender, requests) =
                (Contender::new(builder, &workload)?, workload.sample(n_requests));
            contender.prepare(Algorithm::Auto)?;
            figures.add(format!("{side} {name}"), contender.rate(3, &requests, Algorithm::Auto)?);
            contender.check(&requests, Algorithm::AStar)?;
        }
    }
    Ok(())
}

pub fn in_a_small_budget(inputs: &Inputs, figures: &mut Figures) -> Result<()> {
    let small = || on(Backend::Gpu).gpu_memory(SMALL_BUDGET);
    for name in ["rocks4096", "noise4096"] {
        let workload = inputs.workload(name)?;
        let (mut gpu, requests) = (Contender::new(small(), &workload)?, workload.sample(100_000));
        gpu.prepare(Algorithm::Hpa)?;
        figures.add(format!("hpa {name}"), gpu.time(1, &requests, Algorithm::Hpa)?.as_secs_f64());
        gpu.check(&requests, Algorithm::Hpa)?;
    }
    for name in PUBLIC_MAPS {
        let workload = inputs.workload(name)?;
        let requests = workload.varied(1 << 14);
        let rate = |builder| -> Result<_> {
            let mut gpu = Contender::new(builder, &workload)?;
            let rate = gpu.rate(3, &requests, Algorithm::AStar)?;
            gpu.check(&requests, Algorithm::AStar).map(|()| rate)
        };
        let (tight, ample) = (rate(small())?, rate(on(Backend::Gpu))?);
        let remark = format!("{} thousand a second beside {}", rounded(tight), rounded(ample));
        figures.add_with(format!("astar {}", workload.name), 100.0 * tight / ample, remark);
    }
    Ok(())
}
