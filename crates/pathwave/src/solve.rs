//! Batches on a grid: from the algorithm that was asked for to the method that runs.

use std::time::Duration;

use pathwave_model::{Guidance, PathsWriter, jps};

use crate::forecast::{self, Workload};
use crate::method::Method;
use crate::planner::Plan;
use crate::selector::Side;
use crate::{Algorithm, Engine, Error, LayerId, Options, Paths, Report, Request};

impl Engine {
    /// Gets `layer` ready for batches with `options` now, for instance behind a loading screen: opens
    /// the GPU, copies the layer to it, and builds what the algorithm needs.
    ///
    /// Otherwise that happens in the first batch that needs it.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn prepare<'a>(
        &mut self,
        layer: LayerId,
        options: impl Into<Options<'a>>,
    ) -> Result<(), Error> {
        let options = options.into();
        let side = self.selector.side_for(|| Duration::MAX);
        let method = match self.named_method(layer, &options)? {
            None if options.algorithm == Algorithm::Auto => {
                let endless = Workload::endless(self.world.layer(layer)?);
                self.plan(layer, self.exact_methods(layer)?, endless)?.method
            }
            named => named.unwrap_or(Method::A_STAR),
        };
        let live = self.world.live_mut(layer)?;
        let on_gpu = self.selector.try_on(side, |gpu| gpu.prepare(layer, &live.layer, method))?;
        match method {
            _ if on_gpu.is_some() => {}
            Method::Search(guidance) => _ = live.with_guide(guidance, &self.cpu),
            Method::Jumps => _ = live.with_jumps(),
            Method::Hierarchy(size) => {
                let (layer, hierarchy) = live.with_hierarchy(size);
                self.cpu.build_clusters(layer, hierarchy);
            }
        }
        Ok(())
    }

    /// Answers each of `requests`, in order, with a status and the path that goes with it.
    ///
    /// # Errors
    /// If this engine has no such layer. With [`Backend::Gpu`](crate::Backend::Gpu), also if the
    /// memory budget is too small for one search, or the GPU fails. The automatic backend then
    /// logs a warning and uses the CPU.
    pub fn solve(&mut self, layer: LayerId, requests: &[Request]) -> Result<Paths, Error> {
        let mut paths = Paths::new();
        self.solve_into(layer, requests, Options::default(), &mut paths)?;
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
    ) -> Result<Report, Error> {
        self.run_batch(layer, requests, &options.into(), paths)
            .inspect_err(|_| *paths = Paths::new())
    }

    fn run_batch(
        &mut self,
        layer: LayerId,
        requests: &[Request],
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        let with_faults = self.selector.watch_faults();
        let report = match self.named_method(layer, options)? {
            Some(Method::Hierarchy(size)) => self.solve_by_queries(
                None,
                Method::Hierarchy(size),
                layer,
                requests,
                options,
                paths,
            ),
            Some(method) => {
                let plan = self.plan_for(layer, &[method], requests)?;
                self.follow_plan(plan, layer, requests, options, paths)
            }
            None if options.algorithm == Algorithm::Auto => {
                self.solve_automatically(layer, requests, options, paths)
            }
            None => self.solve_by_fields(layer, requests, options, paths),
        }?;
        if options.is_smoothed {
            self.smooth(layer, paths)?;
        }
        Ok(with_faults(&self.selector, report))
    }

    fn solve_automatically(
        &mut self,
        layer: LayerId,
        requests: &[Request],
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        let methods = self.exact_methods(layer)?;
        let workload = Workload::sample(self.world.layer(layer)?, requests);
        let mut plan = self.plan(layer, methods, workload)?;
        if self.needs_trial(layer, plan, workload)? {
            let few: Vec<_> = forecast::sample(requests).cloned().collect();
            let trial = self.follow_plan(plan, layer, &few, &Options::default(), paths)?;
            self.note_jumps(
                layer,
                Workload::sample(self.world.layer(layer)?, &few),
                trial.expansions,
            )?;
            plan = self.plan(layer, methods, workload)?;
        }
        let crowded = self.crowded_requests(layer, (plan, workload), requests, options)?;
        if crowded.is_empty() {
            let report = self.follow_plan(plan, layer, requests, options, paths)?;
            if plan.method == Method::Jumps {
                self.note_jumps(layer, workload, report.expansions)?;
            }
            return Ok(report);
        }
        PathsWriter::start(paths, requests.len());
        let by_fields = match self.follow_fields(layer, requests, &crowded, options, paths) {
            // A search needs less memory than a field.
            Err(Error::BudgetTooSmall { .. }) => {
                return self.follow_plan(plan, layer, requests, options, paths);
            }
            report => report?,
        };
        let others: Vec<_> =
            (0..requests.len()).filter(|ix| crowded.binary_search(ix).is_err()).collect();
        let by_search = self.answer_some(layer, methods, requests, &others, paths)?;
        options.report_progress(requests.len());
        Ok(Report::of_parts([by_fields].into_iter().chain(by_search), self.cpu.n_threads()))
    }

    /// Replaces the answers to the requests at `request_ixs`, if there are any, by one of `methods`.
    pub(crate) fn answer_some(
        &mut self,
        layer: LayerId,
        methods: &[Method],
        requests: &[Request],
        request_ixs: &[usize],
        paths: &mut Paths,
    ) -> Result<Option<Report>, Error> {
        if request_ixs.is_empty() {
            return Ok(None);
        }
        let some: Vec<_> = request_ixs.iter().map(|&ix| requests[ix].clone()).collect();
        let (Plan { method, side }, mut answers) =
            (self.plan_for(layer, methods, &some)?, Paths::new());
        let report = match method {
            Method::Search(guidance) => {
                self.search(side, layer, &some, guidance, &Options::default(), &mut answers)
            }
            _ => self.solve_by_queries(
                Some(side),
                method,
                layer,
                &some,
                &Options::default(),
                &mut answers,
            ),
        }?;
        PathsWriter::resume(paths).scatter(request_ixs.iter().copied(), &answers);
        Ok(Some(report))
    }

    fn plan_for(
        &mut self,
        layer: LayerId,
        methods: &[Method],
        requests: &[Request],
    ) -> Result<Plan, Error> {
        self.plan(layer, methods, Workload::sample(self.world.layer(layer)?, requests))
    }

    fn follow_plan(
        &mut self,
        Plan { method, side }: Plan,
        layer: LayerId,
        requests: &[Request],
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        log::info!("searching by {method:?}");
        let Method::Search(guidance) = method else {
            return self.solve_by_queries(Some(side), method, layer, requests, options, paths);
        };
        if let Some(gpu) = self.selector.open_gpu().filter(|_| side == Side::Gpu) {
            gpu.release_slots();
        }
        self.search(side, layer, requests, guidance, options, paths)
    }

    /// The method that `options` name, unless they name fields or leave the choice open.
    fn named_method(&self, layer: LayerId, options: &Options<'_>) -> Result<Option<Method>, Error> {
        Ok(Some(match options.algorithm {
            Algorithm::AStar => Method::A_STAR,
            Algorithm::Dijkstra => Method::Search(Guidance::Blind),
            Algorithm::Landmarks => Method::LANDMARKS,
            Algorithm::Jps => jps::check(self.world.layer(layer)?).map(|()| Method::Jumps)?,
            Algorithm::Hpa => Method::Hierarchy(options.cluster_size),
            Algorithm::Auto | Algorithm::Field | Algorithm::Diffusion => return Ok(None),
        }))
    }
}
