use std::task::Poll;

use pathwave_model::{Paths, PathsWriter};

use super::feeder::Feeder;
use super::launcher::{Launcher, Pool};
use super::plan::Demand;
use super::{Batch, SearchStats};
use crate::{Gpu, GpuError};

/// A batch in progress. Each call must be given the same batch and the same paths.
///
/// Dropping it abandons the batch and frees its memory. After an error it must be dropped.
#[derive(Debug)]
pub struct SearchRun {
    feeder: Feeder,
    launcher: Option<Launcher>,
    stats: SearchStats,
}

impl SearchRun {
    /// Empties `paths` for the answers. No work is done until [`advance`](Self::advance).
    pub fn new(batch: &Batch<'_>, paths: &mut Paths) -> Self {
        PathsWriter::start(paths, batch.requests.len());
        Self { feeder: Feeder::default(), launcher: None, stats: SearchStats::default() }
    }

    /// How many requests have their answer.
    pub fn n_answered(&self) -> usize {
        self.feeder.n_answered()
    }

    /// Collects what has finished and submits more, without waiting for a search.
    pub fn advance(
        &mut self,
        gpu: &mut Gpu,
        batch: &Batch<'_>,
        paths: &mut Paths,
    ) -> Result<Poll<SearchStats>, GpuError> {
        let mut writer = PathsWriter::resume(paths);
        let n_open = batch.requests.len() - self.feeder.n_answered();
        let demand = Demand::new(batch.layer, n_open, self.feeder.most_goals());
        let mut launcher = match self.launcher.take() {
            Some(launcher) => launcher,
            None if n_open == 0 => return Ok(Poll::Ready(self.stats)),
            None => Launcher::new(gpu, batch, demand)?,
        };
        self.stats.peak_bytes = self.stats.peak_bytes.max(gpu.budget.used());

        while let Some(pool) = launcher.collect(&gpu.device, &mut self.stats, |record| {
            self.feeder.collect(record, &mut writer)
        })? {
            if pool == Pool::Exhausted {
                let pool_pages = u64::from(launcher.shape.pool_pages());
                drop(launcher);
                return Err(exhausted(gpu, demand, pool_pages));
            }
        }

        let delivery = self.feeder.feed(batch.layer, batch.requests, launcher.rings(), &mut writer);
        launcher.deliver(&gpu.device, delivery)?;
        while self.feeder.has_open_jobs() && launcher.can_launch() {
            launcher.launch(gpu, self.feeder.n_tickets())?;
        }

        let is_done = self.feeder.n_answered() == batch.requests.len();
        let is_outgrown = self.feeder.most_goals() > launcher.rings().n_goals;
        if !(launcher.is_idle() && (is_done || is_outgrown)) {
            self.launcher = Some(launcher);
            return Ok(Poll::Pending);
        }
        gpu.searcher.idle_workspace = Some(launcher.workspace);
        self.feeder.rewind();
        Ok(if is_done { Poll::Ready(self.stats) } else { Poll::Pending })
    }

    /// Blocks until [`advance`](Self::advance) has something to do.
    pub fn wait(&self, gpu: &Gpu) -> Result<(), GpuError> {
        self.launcher.as_ref().map_or(Ok(()), |launcher| launcher.wait(&gpu.device))
    }
}

/// The error for a search that outgrew a pool of `pool_pages` on its own.
fn exhausted(gpu: &Gpu, demand: Demand, pool_pages: u64) -> GpuError {
    let usual = demand.pages_for_any_search();
    gpu.too_small(demand, if pool_pages < usual { usual } else { 2 * pool_pages }, 0)
}
