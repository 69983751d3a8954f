//! A*, Dijkstra and landmarks: one search for each request, whatever it asks.

use pathwave_model::Guidance;

use crate::selector::Side;
use crate::{Engine, Error, LayerId, Options, Paths, Report, Request};

impl Engine {
    pub(crate) fn search(
        &mut self,
        side: Side,
        id: LayerId,
        requests: &[Request],
        guidance: Guidance,
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        let (live, n_threads) = (self.world.live_mut(id)?, self.cpu.n_threads());
        let layer = &live.layer;
        let on_gpu = self.selector.try_on(side, |gpu| {
            gpu.reporting(|gpu| gpu.solve(id, layer, requests, guidance, options, paths))
        })?;
        Ok(on_gpu.unwrap_or_else(|| {
            let (layer, landmarks) = live.with_guide(guidance, &self.cpu);
            let batch = pathwave_cpu::Batch { layer, requests, guidance, landmarks };
            let stats =
                self.cpu.solve(&batch, paths, |n_answered| options.report_progress(n_answered));
            Report::on_cpu(n_threads, stats.expansions)
        }))
    }
}
