//! Batches on a grid.

use pathwave_model::{Cost, Paths, PathsWriter, Point, Query, Request};

use super::engine::Engine;
use super::sight;
use crate::runtime::gpu::block_on;
use crate::solvers::table_for;
use crate::types::{LayerId, Options, Report, Result, Settings};

impl Engine {
    /// Gets `layer` ready for batches with `options` now, for instance behind a loading screen: opens
    /// the GPU, copies the layer to it, and builds what the algorithm needs.
    ///
    /// Otherwise that happens in the first batch that needs it. For [`Algorithm::Auto`](crate::Algorithm::Auto)
    /// that is labels wherever they fit, or after an edit what the last batch used. Where edits drop
    /// landmarks it builds only a few, and the rest follow once requests have repaid them.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn prepare<'a>(&mut self, layer: LayerId, options: impl Into<Options<'a>>) -> Result<()> {
        block_on(self.prepare_async(layer, options))
    }

    /// The [`async`](crate#async) form of [`prepare`](Self::prepare).
    pub async fn prepare_async<'a>(
        &mut self,
        layer: LayerId,
        options: impl Into<Options<'a>>,
    ) -> Result<()> {
        let live = self.world.layer(layer)?;
        let (start, goal) =
            (Point::new(0, 0), Point::new(live.space.extent().area().isqrt() as u32 / 2, 0));
        let across_half = Query { start, goal, bound: Cost::MAX.0, request_ix: 0 };
        let settings = options.into().settings;
        self.runtime.prepare(table_for(&live.space, settings)?, live, settings, across_half).await
    }

    /// Answers each of `requests`, in order, with a status and the path that goes with it.
    ///
    /// # Errors
    /// If this engine has no such layer, or the index of an algorithm that was asked for by name
    /// [does not fit](crate::Error::HostBudgetTooSmall) on the CPU. With [`Backend::Gpu`](crate::Backend::Gpu), also if the
    /// memory budget is too small for one search, or the GPU fails. The automatic backend then
    /// logs a warning and uses the CPU.
    pub fn solve(&mut self, layer: LayerId, requests: &[Request]) -> Result<Paths> {
        block_on(self.solve_async(layer, requests))
    }

    /// The [`async`](crate#async) form of [`solve`](Self::solve).
    pub async fn solve_async(&mut self, layer: LayerId, requests: &[Request]) -> Result<Paths> {
        let mut paths = Paths::new();
        self.solve_into_async(layer, requests, Options::default(), &mut paths).await?;
        Ok(paths)
    }

    /// Like [`solve`](Self::solve), but takes options, reuses the memory of `paths`, and reports
    /// on the work.
    ///
    /// ```
    /// # use pathwave::*;
    /// # let mut engine = Engine::new()?;
    /// # let map = engine.add_map(Map::from_fn(8, 8, |_| Terrain::OPEN)?);
    /// # let layer = engine.add_layer(map, Profile::default())?;
    /// let mut paths = Paths::new();
    /// let requests = [Request::new((0, 0), (7, 0)), Request::new((0, 0), (8, 0))];
    /// let report = engine.solve_into(layer, &requests, Algorithm::Dijkstra, &mut paths)?;
    /// println!("{} expansions on {}", report.expansions, report.device);
    ///
    /// let statuses: Vec<Status> = paths.iter().map(|path| path.status()).collect();
    /// assert_eq!(statuses, [Status::Found, Status::OutOfBounds]);
    /// # Ok::<(), pathwave::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`solve`](Self::solve). `paths` is then left empty.
    pub fn solve_into<'a>(
        &mut self,
        layer: LayerId,
        requests: &[Request],
        options: impl Into<Options<'a>>,
        paths: &mut Paths,
    ) -> Result<Report> {
        block_on(self.solve_into_async(layer, requests, options, paths))
    }

    /// The [`async`](crate#async) form of [`solve_into`](Self::solve_into).
    pub async fn solve_into_async<'a>(
        &mut self,
        layer: LayerId,
        requests: &[Request],
        options: impl Into<Options<'a>>,
        paths: &mut Paths,
    ) -> Result<Report> {
        let (options, mut answers) = (options.into(), std::mem::take(paths));
        let (live, n_faults) = (self.world.layer(layer)?, self.runtime.n_faults);
        if options.settings.is_smoothed {
            sight::check(&live.space, "smoothing")?;
        }
        let table = table_for(&live.space, options.settings)?;
        let mut report = self.runtime.solve(table, live, requests, options, &mut answers).await?;
        PathsWriter::resume(&mut answers).set_hex(live.space.hex());
        if options.settings.is_smoothed {
            self.smooth(layer, &mut answers).await?;
            report.gpu_fault = self.runtime.fault_since(n_faults);
        }
        self.cut_short(&mut answers, options.settings);
        *paths = answers;
        Ok(report)
    }

    pub(super) fn cut_short(&self, paths: &mut Paths, settings: Settings) {
        if settings.first_turns.is_some() {
            PathsWriter::resume(paths).cut_short(settings.most_points(), &self.runtime.cpu.threads);
        }
    }
}
