//! The way of a batch, from requests to paths.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::task::Poll;

use foldhash::quality::FixedState;
use futures_util::future::poll_fn;
use pathwave_model::{
    Batch, Cost, End, Goals, Paths, PathsWriter, Queries, Query, Sink, Space, Status, Triage,
    is_blocking,
};

use super::backends::{Runtime, subject};
use super::cost::{Side, Time};
use super::live::Live;
use super::offer::Choice;
use super::plan::{Joins, Pace, Plan};
use super::processor::{Accelerator, Concurrency, Processor, Usage};
use super::queue::{Assignment, CloseOnDrop, Consumer, Outcome, drain};
use super::solver::{Role, Row, Sample, Selection, Table};
use crate::types::{
    Algorithm, Backend, Device, Error, Options, Reason, Report, Result, Settings, Share,
};

/// Work of fewer seconds is done on the calling thread.
const BRIEF: f64 = 200e-6;

/// A batch under way.
struct Pipeline<'a, S: Space, G: Accelerator> {
    runtime: &'a mut Runtime<G>,
    table: Table<S, G>,
    options: Options<'a>,
    goals: Arc<Goals>,
    sink: Arc<Sink>,
    report: Report,
    /// The requests that are dealt with, and the most that the caller has been told of.
    n_done: usize,
    n_reported: usize,
    /// The queries that have no path within their bounds.
    too_costly: Vec<Query>,
}

impl<G: Accelerator> Runtime<G> {
    /// Answers `requests` into `paths`, which is left empty if that fails.
    pub async fn solve<S: Space>(
        &mut self,
        table: Table<S, G>,
        live: &Live<S>,
        requests: &[S::Request],
        options: Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report> {
        loop {
            match self.try_to_solve(table, live, requests, options, paths).await {
                // A build in the background pins what it repairs, and no answer may depend on its timing.
                Err(Error::HostBudgetTooSmall { .. }) if self.build.is_some() => {
                    self.finish_background().await;
                }
                outcome => return outcome,
            }
        }
    }

    async fn try_to_solve<S: Space>(
        &mut self,
        table: Table<S, G>,
        live: &Live<S>,
        requests: &[S::Request],
        options: Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report> {
        let mut answers = std::mem::take(paths);
        let choice = Choice::new(table, live, options.settings)?;
        self.catch_up(live);
        let mut writer = PathsWriter::start_on(&self.cpu.threads, &mut answers, requests.len());
        let Triage { mut goals, partial } =
            Triage::run(&*live.space, requests, &self.cpu.threads, &mut self.queries, &mut writer);
        let queries = std::mem::take(&mut self.queries.open);
        goals.period = self.period;

        let waker = poll_fn(|cx| Poll::Ready(cx.waker().clone())).await;
        let sink = Sink::new(answers, options.has_progress().then_some(waker));
        let _closes = CloseOnDrop(sink.clone());
        let (n_faults, n_done) = (self.n_faults, requests.len() - queries.len());
        let report = Report::new(Device::cpu(self.cpu.threads.count()));
        self.gpu_at_hand().map(G::take_usage);
        let mut pipeline = Pipeline {
            runtime: self,
            table,
            options,
            goals: Arc::new(goals),
            sink,
            report,
            n_done,
            n_reported: n_done,
            too_costly: Vec::new(),
        };
        pipeline.answer(choice, queries).await?;
        let Pipeline { sink, mut report, too_costly, .. } = pipeline;

        *paths = sink.take();
        let mut writer = PathsWriter::resume(paths);
        for request_ix in too_costly.iter().map(|query| query.request_ix as usize) {
            let is_limited =
                S::cost_limit(&requests[request_ix]).is_some_and(|limit| limit <= Cost::MAX);
            writer.refuse(
                request_ix,
                if is_limited { Status::OverLimit } else { Status::CostOverflow },
            );
        }
        partial.into_iter().for_each(|request_ix| writer.mark_partial(request_ix));
        options.report_progress(requests.len());

        let is_on_gpu = self.fixed_side().is_some_and(|(side, _)| side == Side::Gpu);
        if let Some(gpu) =
            self.gpu_at_hand().filter(|_| report.is_mostly_on_gpu().unwrap_or(is_on_gpu))
        {
            report.device = gpu.device();
        }
        report.gpu_fault = self.fault_since(n_faults);
        Ok(report)
    }

    /// What `n_requests` like `some` take. `None` if they need no search, or will be refused.
    pub fn forecast<S: Space>(
        &mut self,
        table: Table<S, G>,
        live: &Live<S>,
        settings: Settings,
        some: &[S::Request],
        n_requests: usize,
    ) -> Option<Pace> {
        self.catch_up(live);
        let (choice, mut queries, mut paths) =
            (Choice::new(table, live, settings).ok()?, Queries::default(), Paths::new());
        let mut writer = PathsWriter::start(&mut paths, some.len());
        let Triage { goals, .. } =
            Triage::run(&*live.space, some, &self.cpu.threads, &mut queries, &mut writer);
        let mut sample = Sample::new(&queries.open, &goals, Role::Search);
        sample.n_queries *= n_requests as f64 / some.len() as f64;
        (!queries.open.is_empty())
            .then(|| self.pace(&choice, choice.for_popular(End::Goal, table).as_ref(), &mut sample))
    }
}

impl<S: Space, G: Accelerator> Pipeline<'_, S, G> {
    /// Hands the queries from method to method, until none is left.
    async fn answer(&mut self, mut choice: Choice<'_, S, G>, mut left: Vec<Query>) -> Result<()> {
        let (goals, mut shared) = (self.goals.clone(), Vec::new());
        shared.extend(
            [End::Goal, End::Start]
                .map(|end| choice.for_popular(end, self.table))
                .into_iter()
                .flatten(),
        );
        let mut why = if choice.settings.algorithm == Algorithm::Auto {
            Reason::Fastest
        } else {
            Reason::Requested
        };
        let mut tried = Vec::new();
        while !left.is_empty() {
            if let Some((ix, found)) = self.runtime.find_popular(&choice, &shared, &goals, &left) {
                let (sharing, mut popular) = (shared.remove(ix), found.take_from(&mut left));
                let mut sample = Sample::new(&popular, &goals, Role::Search);
                sample.n_groups = found.n_groups as f64;
                let plan = self.runtime.plan(&sharing, &sample).await?;
                let why =
                    if found.end == End::Goal { Reason::SharedGoals } else { Reason::SharedStart };
                self.run(&sharing, plan, why, &mut popular).await?;
                left = if left.is_empty() { popular } else { [left, popular].concat() };
                continue;
            }
            let plan = self
                .runtime
                .plan(&choice, &Sample::new(&left, &goals, choice.rows[0].role))
                .await?;
            let row = plan.lead.row;
            let has_rivals = choice.rows.len() > choice.namesakes(row).count();
            let n_ahead = plan.lead.trial_size(left.len()).filter(|_| has_rivals);
            if plan.lead.needs_outline && plan.lead.fits && choice.may_pass(row, self.table) {
                if !self.runtime.outline(&choice, &plan.lead).await {
                    choice.rule_out(row, self.table);
                }
                continue;
            }
            let trial = (row.task.name, plan.lead.forecast.is_measured);
            // A run that had to allocate or compile is not timed, so the rate gets a second try.
            let n_tries = tried.iter().filter(|&&it| it == trial).count();
            if let Some(n_ahead) = n_ahead.filter(|_| n_tries <= usize::from(trial.1)) {
                let (stride, mut ixs) = (left.len().div_ceil(n_ahead) | 1, 0..);
                let mut few: Vec<_> = left
                    .extract_if(.., |_| ixs.next().is_some_and(|ix| ix % stride == 0))
                    .collect();
                let plan =
                    self.runtime.plan_trial(&choice, plan, &Sample::new(&few, &goals, row.role));
                self.run(&choice, plan, Reason::Trial, &mut few).await?;
                left.append(&mut few);
                tried.push(trial);
                // Its scratch memory must make way for whichever method takes the rest.
                self.note_usage();
                continue;
            }
            self.runtime.model.set_incumbent(
                subject(&row.task, choice.live, plan.lead.side),
                plan.lead.follows_edits,
            );
            self.run(&choice, plan, why, &mut left).await?;
            choice.rule_out(row, self.table);
            why = Reason::Fallback;
        }
        self.runtime.queries.open = left;
        self.note_usage();
        Ok(())
    }

    fn note_usage(&mut self) {
        let Usage { launches, peak_bytes } =
            self.runtime.gpu_at_hand().map(G::take_usage).unwrap_or_default();
        self.report.launches += launches;
        self.report.peak_gpu_bytes = self.report.peak_gpu_bytes.max(peak_bytes);
    }

    /// Follows `plan`, and leaves in `queries` those that another method must take.
    async fn run(
        &mut self,
        choice: &Choice<'_, S, G>,
        plan: Plan<S, G>,
        why: Reason,
        queries: &mut Vec<Query>,
    ) -> Result<()> {
        let (&Choice { live, settings, .. }, row) = (choice, plan.lead.row);
        let may_pass = choice.may_pass(row, self.table);
        if may_pass && !plan.lead.fits {
            return Ok(());
        }
        let (space, goals, n_queries) = (&*live.space, &*self.goals, queries.len());
        let (n_requests, (rejected, join)) = self.sink.write(|writer| {
            (
                writer.n_requests(),
                row.method.select(Selection { space, settings, goals, queries, writer }),
            )
        });
        if plan.second.as_ref().is_some_and(|&(_, joins)| joins == Joins::AtOnce) {
            // Shuffled, any chunk is like the whole.
            let order = |query: &Query| {
                row.role.shared_end().map_or(query.request_ix.into(), |end| goals.key(query, end).0)
            };
            queries.sort_by_cached_key(|query| FixedState::default().hash_one(order(query)));
        }
        let batch = Batch::new(std::mem::take(queries), self.goals.clone(), self.sink.clone());
        let outcome = self.drain(choice, &plan, &batch, n_queries).await;
        let is_conclusive = outcome.is_complete && row.method.is_conclusive();
        self.settle_errors(choice, row, &batch, &outcome, may_pass).await?;

        *queries = Arc::unwrap_or_clone(batch.all);
        self.sink.write(|writer| {
            queries.extend(join.into_iter().flat_map(|join| join(space, writer, is_conclusive)));
            writer.truncate(n_requests);
            writer.drop_answered(queries, &self.runtime.cpu.threads);
            if is_conclusive {
                self.too_costly.append(queries);
            }
            queries.extend(rejected.into_iter().filter(|query| !writer.has_path(query)));
        });
        self.account(&plan, why, &outcome, n_queries - queries.len());
        Ok(())
    }

    /// Runs `batch`, which stands for `n_queries`, and learns from it.
    async fn drain(
        &mut self,
        choice: &Choice<'_, S, G>,
        plan: &Plan<S, G>,
        batch: &Batch,
        n_queries: usize,
    ) -> Outcome {
        let (Plan { lead, second, .. }, n_taken) = (plan, batch.range.len());
        let row = lead.row;
        let offers =
            [Some((lead, Joins::AtOnce)), second.as_ref().map(|(offer, joins)| (offer, *joins))];
        let offer_on = |side| offers.into_iter().flatten().find(|(offer, _)| offer.side == side);
        let assignment = |side| {
            let (offer, joins) = offer_on(side)?;
            let [time, working_time] =
                [offer.forecast.time, offer.working_time].map(|it| it.part(n_taken, n_queries));
            Some((offer.row, Assignment { joins, time, set_up: offer.set_up, working_time }))
        };
        let is_together = offers[1]
            .is_some_and(|(_, joins)| matches!(joins, Joins::AtOnce | Joins::Speculatively));
        let (clock, concurrency) = (
            self.runtime.clock.clone(),
            if is_together { Concurrency::Together } else { Concurrency::Alone },
        );
        let (mut cpu, gpu) =
            self.runtime.contexts_at_hand(choice.live, choice.settings, concurrency);
        let (is_alone, Time { latency, busy }) = (second.is_none(), lead.time_with_set_up());
        let is_awaited_idly = is_blocking() && !self.options.has_progress();
        cpu.is_inline = is_alone && (is_awaited_idly || latency + busy < BRIEF);
        if is_alone && busy * (cpu.cpu.n_workers as f64) < BRIEF / 2.0 {
            cpu.cpu.n_workers = 1;
        } else if offers[1].is_some_and(|(_, joins)| joins == Joins::WhenOverdue) {
            // The GPU's results are collected on the same threads.
            cpu.cpu.set_concurrency(Concurrency::Together);
        }
        let cpu = assignment(Side::Cpu).map(|(row, assignment)| Consumer {
            solver: row.cpu,
            cx: cpu,
            assignment,
        });
        let gpu = gpu.zip(assignment(Side::Gpu)).map(|(cx, (row, assignment))| Consumer {
            solver: row.gpu,
            cx,
            assignment,
        });
        let progress = |n_done: usize| {
            let n_done = self.n_done + n_done.min(n_taken).min(n_queries);
            if n_done > self.n_reported {
                self.n_reported = n_done;
                self.options.report_progress(n_done);
            }
        };
        let outcome = drain(batch, row.role, cpu, gpu, &*clock, progress).await;

        log::debug!(
            "{} ({:?}): {:?} after {} for {n_taken}, took {:?} after {:?}",
            row.task.name,
            row.role,
            lead.forecast,
            lead.set_up,
            outcome.timings,
            outcome.building_times
        );
        if outcome.n_answered[Side::Gpu as usize] > 0 {
            self.runtime.model.note_compiled(&row.task);
        }
        let forecast = lead.building + lead.prerequisites;
        if let Some(seconds) =
            outcome.building_times[lead.side as usize].filter(|_| forecast > BRIEF)
        {
            self.runtime.model.observe_building(
                subject(&row.task, choice.live, lead.side),
                forecast,
                seconds,
            );
        }
        let counts_work =
            matches!(row.role, Role::Search | Role::Variant | Role::Interim | Role::Baseline);
        for timing in outcome.timings.iter().filter(|timing| timing.n_queries > 0) {
            let work = offer_on(timing.side).map_or(lead, |(offer, _)| offer).work;
            let work = work.times(timing.n_queries as f64 / n_queries as f64);
            let units = timing.n_expansions.filter(|_| counts_work).map(|count| count as f64);
            self.runtime.model.observe(
                subject(&row.task, choice.live, timing.side),
                work,
                units,
                timing.seconds,
            );
        }
        outcome
    }

    /// Fails unless the CPU has made up for what went wrong, or the next method can.
    async fn settle_errors(
        &mut self,
        choice: &Choice<'_, S, G>,
        row: &Row<S, G>,
        batch: &Batch,
        outcome: &Outcome,
        may_pass: bool,
    ) -> Result<()> {
        let [on_cpu, on_gpu] = outcome.errors.clone();
        let passes = |error: &Error| may_pass && error.is_lack_of_room();
        if let Some(error) = on_gpu.filter(|error| outcome.is_complete || !passes(error)) {
            let most_goals = || {
                batch.queries().iter().map(|it| batch.search(it).goals.len()).fold(1, usize::max)
            };
            let least_bytes =
                || row.gpu.least_bytes(&choice.live.space, choice.settings, most_goals());
            let error =
                self.runtime.gpu().iter().fold(error, |it, gpu| gpu.explain(it, least_bytes));
            self.runtime.recover(error).await?;
        }
        on_cpu.filter(|error| !outcome.is_complete && !passes(error)).map_or(Ok(()), Err)
    }

    /// Adds to the report who answered `n_answered` requests.
    fn account(&mut self, plan: &Plan<S, G>, why: Reason, outcome: &Outcome, n_answered: usize) {
        let [on_cpu, on_gpu] = outcome.n_answered.map(|count| count as u64);
        let by_gpu = (n_answered as u64 * on_gpu)
            .checked_div(on_cpu + on_gpu)
            .map_or(0, |count| count as usize);
        for (side, backend, n_requests) in
            [(Side::Gpu, Backend::Gpu, by_gpu), (Side::Cpu, Backend::Cpu, n_answered - by_gpu)]
        {
            let backend_reason = match plan.second {
                _ if side == plan.lead.side => plan.reason,
                _ if outcome.errors[Side::Gpu as usize].is_some() => Reason::GpuFault,
                Some((_, Joins::AtOnce)) => Reason::Helping,
                Some((_, Joins::Speculatively | Joins::WhenOverdue | Joins::AfterFault)) | None => {
                    Reason::Overdue
                }
            };
            let algorithm = plan.lead.row.algorithm;
            self.report.add_share(Share {
                algorithm,
                backend,
                n_requests,
                algorithm_reason: why,
                backend_reason,
            });
        }
        self.report.expansions += outcome.n_expansions;
        self.n_done += n_answered;
    }
}
