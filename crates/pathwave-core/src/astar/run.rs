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
    demand: Demand,
    feeder: Feeder,
    launcher: Option<Launcher>,
    stats: SearchStats,
}

impl SearchRun {
    /// Empties `paths` for the answers. No work is done until [`advance`](Self::advance).
    pub fn new(batch: &Batch<'_>, paths: &mut Paths) -> Self {
        PathsWriter::start(paths, batch.requests.len());
        Self {
            demand: Demand::new(batch.layer, batch.requests),
            feeder: Feeder::default(),
            launcher: None,
            stats: SearchStats::default(),
        }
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
        let mut launcher = match self.launcher.take() {
            Some(launcher) => launcher,
            None if batch.requests.is_empty() => return Ok(Poll::Ready(self.stats)),
            None => Launcher::new(gpu, batch, self.demand)?,
        };
        self.stats.peak_bytes = self.stats.peak_bytes.max(gpu.budget.used());

        while let Some(pool) = launcher.collect(&gpu.device, &mut self.stats, |record| {
            self.feeder.collect(record, &mut writer)
        })? {
            if pool == Pool::Exhausted {
                self.outgrow(gpu, launcher)?;
                PathsWriter::start(paths, batch.requests.len());
                return Ok(Poll::Pending);
            }
        }

        let delivery = self.feeder.feed(batch.layer, batch.requests, launcher.rings(), &mut writer);
        launcher.deliver(&gpu.device, delivery)?;
        while self.feeder.has_open_jobs() && launcher.can_launch() {
            launcher.launch(gpu, self.feeder.n_tickets())?;
        }

        let is_done = self.feeder.n_answered() == batch.requests.len();
        // The nearest cells of a partial path can outnumber its goals.
        self.demand.most_goals = self.demand.most_goals.max(self.feeder.most_goals() as u64);
        let is_outgrown = self.demand.most_goals > launcher.workspace.plan.n_goals;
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

    /// Starts over with a larger pool than that of `launcher`, which one search has filled.
    fn outgrow(&mut self, gpu: &Gpu, launcher: Launcher) -> Result<(), GpuError> {
        let (n_pages, pool_pages) =
            (launcher.workspace.plan.n_pages, launcher.shape.pool_pages().into());
        drop(launcher);
        if self.demand.pages_for_any_search() <= pool_pages {
            self.demand.proven_pages = 2 * pool_pages;
        }
        self.feeder = Feeder::default();
        if gpu.can_exceed(self.demand, n_pages) {
            Ok(())
        } else {
            Err(gpu.too_small(self.demand, 0))
        }
    }
}
