//! An engine with one workload's map in it.

use std::time::Duration;

use anyhow::{Result, ensure};
use pathwave::{Backend, Engine, EngineBuilder, Error, LayerId, MapId, Options, Paths, Request};

use crate::workload::Workload;
use crate::{on, thousands_per_second, time};

/// The answers of a batch that are held to the CPU's.
const N_CHECKED: usize = 200;

/// It keeps the answers of its last batch.
#[derive(Debug)]
#[expect(missing_docs, reason = "named by their types")]
pub struct Contender<'a> {
    pub workload: &'a Workload,
    pub engine: Engine,
    pub map: MapId,
    pub layer: LayerId,
    pub paths: Paths,
}

impl<'a> Contender<'a> {
    /// Builds no index yet.
    pub fn new(builder: EngineBuilder, workload: &'a Workload) -> Result<Self> {
        let mut engine = builder.build()?;
        let map = engine.add_map(workload.map.clone());
        let layer = engine.add_layer(map, workload.profile.clone())?;
        Ok(Self { workload, engine, map, layer, paths: Paths::new() })
    }

    /// Builds the indexes that `options` need.
    pub fn prepare<'o>(&mut self, options: impl Into<Options<'o>>) -> Result<()> {
        Ok(self.engine.prepare(self.layer, options)?)
    }

    /// The median time from the map to a new layer that `set_up` has made ready. It keeps the last of those.
    pub fn time_set_up(
        &mut self,
        n_runs: usize,
        set_up: impl Fn(&mut Engine, LayerId) -> Result<(), Error>,
    ) -> Result<Duration> {
        let (elapsed, ()) = time(n_runs, || {
            self.engine.remove_layer(self.layer)?;
            self.layer = self.engine.add_layer(self.map, self.workload.profile.clone())?;
            set_up(&mut self.engine, self.layer)
        })?;
        Ok(elapsed)
    }

    /// Answers `requests` once.
    pub fn solve<'o>(
        &mut self,
        requests: &[Request],
        options: impl Into<Options<'o>>,
    ) -> Result<&Paths> {
        self.engine.solve_into(self.layer, requests, options, &mut self.paths)?;
        Ok(&self.paths)
    }

    /// The median time of a batch.
    pub fn time<'o>(
        &mut self,
        n_runs: usize,
        requests: &[Request],
        options: impl Into<Options<'o>>,
    ) -> Result<Duration> {
        let options = options.into();
        Ok(time(n_runs, || self.solve(requests, options).map(drop))?.0)
    }

    /// The same, as thousands of paths a second.
    pub fn rate<'o>(
        &mut self,
        n_runs: usize,
        requests: &[Request],
        options: impl Into<Options<'o>>,
    ) -> Result<f64> {
        Ok(thousands_per_second(requests.len(), self.time(n_runs, requests, options)?))
    }

    /// Fails unless a sample of the last batch, which was of `requests`, is what the CPU finds with `options`.
    pub fn check<'o>(&self, requests: &[Request], options: impl Into<Options<'o>>) -> Result<()> {
        let stride = requests.len().div_ceil(N_CHECKED) | 1;
        let some = Vec::from_iter(requests.iter().step_by(stride).cloned());
        let mut cpu = Self::new(on(Backend::Cpu), self.workload)?;
        ensure!(
            self.paths.iter().step_by(stride).eq(cpu.solve(&some, options)?.iter()),
            "the CPU has other paths on {}",
            self.workload.name
        );
        Ok(())
    }
}
