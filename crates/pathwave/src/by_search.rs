//! A*, Dijkstra and landmarks: one search for each request, whatever it asks.

use pathwave_model::{Guidance, PathsWriter};

use crate::{Engine, Error, LayerId, Options, Paths, Report, Request, routing};

impl Engine {
    pub(crate) fn search(
        &mut self,
        id: LayerId,
        requests: &[Request],
        guidance: Guidance,
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        let (live, n_threads) = (self.world.live_mut(id)?, self.cpu.n_threads());
        let layer = &live.layer;
        let on_gpu = self.selector.try_gpu(
            || routing::gpu_saving(layer, requests, guidance, n_threads),
            |gpu| gpu.reporting(|gpu| gpu.solve(id, layer, requests, guidance, options, paths)),
        )?;
        Ok(on_gpu.unwrap_or_else(|| {
            let (layer, landmarks) = live.with_guide(guidance, &self.cpu);
            let batch = pathwave_cpu::Batch { layer, requests, guidance, landmarks };
            let stats =
                self.cpu.solve(&batch, paths, |n_answered| options.report_progress(n_answered));
            Report::on_cpu(n_threads, stats.expansions)
        }))
    }

    /// Replaces the answers to the requests at `request_ixs`, if there are any, with those of A*.
    pub(crate) fn answer_exactly(
        &mut self,
        layer: LayerId,
        requests: &[Request],
        request_ixs: &[usize],
        paths: &mut Paths,
    ) -> Result<Option<Report>, Error> {
        if request_ixs.is_empty() {
            return Ok(None);
        }
        let again: Vec<_> = request_ixs.iter().map(|&ix| requests[ix].clone()).collect();
        let mut exact = Paths::new();
        let report =
            self.search(layer, &again, Guidance::Distance, &Options::default(), &mut exact)?;
        PathsWriter::resume(paths).scatter(request_ixs.iter().copied(), &exact);
        Ok(Some(report))
    }
}
