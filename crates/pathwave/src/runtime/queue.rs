//! One queue of queries, which the GPU drains from the front and the CPU from the back.
//!
//! The GPU takes its whole share at once, because it needs many searches in flight. The CPU takes
//! half of its own at a time. A backend that runs out of queries waits until the other's chunk is
//! overdue, and then works on that too, as with MapReduce's backup tasks (Dean and Ghemawat, 2004).
//! The answers are the same, so the first to finish wins. That one rule covers a GPU that is slower
//! than was thought, one that waits for a frame or for its kernels, and one that has failed.

use std::ops::Range;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, OptionFuture, maybe_done, poll_fn, poll_immediate};
use pathwave_cpu::Cpu;
use pathwave_model::{Batch, Flag, Query, Sink, Space, lock};

use super::clock::{Clock, Reading};
use super::cost::{Side, Time};
use super::index::Context;
use super::plan::Joins;
use super::processor::Processor;
use super::solver::{AnySolver, Call, Role};
use crate::types::{Error, Result};

/// A chunk is overdue after this many times its forecast.
const GRACE: f64 = 1.25;
/// And after this share of the time that the other backend would take for it.
const BACKUP_DELAY: f64 = 1.0 / 16.0;
/// A chunk that was given up is taken to need at most this many times what it had.
const MAX_STRETCH: f64 = 4.0;
/// The CPU's chunks are at least this many times as long as their latency.
const LEAST_CHUNK: f64 = 4.0;

/// One backend's solver.
pub(super) struct Consumer<'a, S: Space, B> {
    pub solver: &'a dyn AnySolver<S, B>,
    pub cx: Context<'a, S, B>,
    pub assignment: Assignment,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Assignment {
    pub joins: Joins,
    /// The forecast for the whole queue, and for building the index.
    pub time: Time,
    pub set_up: f64,
    /// The first of those without any waits for a frame, as a [`Reading`] has none.
    pub working_time: Time,
}

/// A chunk that has run, or an estimate for one that was given up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    pub side: Side,
    pub n_queries: usize,
    pub n_expansions: Option<u64>,
    pub seconds: Option<f64>,
}

#[derive(Debug, Default)]
pub(super) struct Outcome {
    pub timings: Vec<Timing>,
    pub n_expansions: u64,
    /// These three are indexed by [`Side`].
    pub building_times: [Option<f64>; 2],
    pub n_answered: [usize; 2],
    pub errors: [Option<Error>; 2],
    pub is_complete: bool,
}

/// What a backend is working on.
#[derive(Clone, Debug, Default)]
struct Claim {
    chunk: Range<usize>,
    /// From when on the other may work on it too.
    overdue: Option<f64>,
    /// An index that is half built would be lost, so the queue waits for it unless that waits for a kernel.
    is_building: bool,
    /// Its working time and its sink's count when it began.
    began: (Reading, usize),
}

#[derive(Debug, Default)]
struct State {
    open: Range<usize>,
    claims: [Claim; 2],
    /// The claim that the other backend finished first.
    lost: Option<(Side, Claim)>,
    outcome: Outcome,
}

struct Queue<'a> {
    batch: &'a Batch,
    role: Role,
    clock: &'a dyn Clock,
    /// These two are indexed by [`Side`]. Beside a GPU the CPU has a sink of its own, so that no thread
    /// ever waits for another's.
    assignment: [Option<Assignment>; 2],
    sinks: [Arc<Sink>; 2],
    state: Mutex<State>,
}

/// Answers `batch`, and calls `progress` with the number of its queries that are done.
pub(super) async fn drain<S: Space, G: Processor>(
    batch: &Batch,
    role: Role,
    mut cpu: Option<Consumer<'_, S, Cpu>>,
    mut gpu: Option<Consumer<'_, S, G>>,
    clock: &dyn Clock,
    mut progress: impl FnMut(usize),
) -> Outcome {
    let is_shared = cpu.is_some() && gpu.is_some();
    let read_gpu = |gpu: &Option<Consumer<'_, S, G>>| Some(gpu.as_ref()?.cx.backend.reading(clock));
    let gpu_at_first = read_gpu(&gpu);
    let compiling = gpu.as_ref().map(|it| it.cx.backend.compiling()).unwrap_or_default();
    let queue = Queue {
        batch,
        role,
        clock,
        assignment: [
            cpu.as_ref().map(|consumer| consumer.assignment),
            gpu.as_ref().map(|consumer| consumer.assignment),
        ],
        sinks: [
            if is_shared { batch.sink.sibling() } else { batch.sink.clone() },
            batch.sink.clone(),
        ],
        state: Mutex::new(State { open: batch.range.clone(), ..State::default() }),
    };
    let _closes = is_shared.then(|| CloseOnDrop(queue.sinks[Side::Cpu as usize].clone()));
    let sinks = &queue.sinks[usize::from(!is_shared)..];
    let n_done = || sinks.iter().map(|sink| sink.n_done()).sum::<usize>();
    let n_expansions = || sinks.iter().map(|sink| sink.n_expansions()).sum::<u64>();
    let (done_before, expanded_before) = (n_done(), n_expansions());
    {
        let mut on_cpu =
            pin!(maybe_done(OptionFuture::from(cpu.as_mut().map(|it| queue.run(Side::Cpu, it)))));
        let mut on_gpu =
            pin!(maybe_done(OptionFuture::from(gpu.as_mut().map(|it| queue.run(Side::Gpu, it)))));
        poll_fn(|cx| {
            // A consumer does not wake the other when it changes the queue, so each looks after the other has.
            let mut has_ended = false;
            for _ in 0..1 + usize::from(is_shared) {
                has_ended =
                    on_cpu.as_mut().poll(cx).is_ready() & on_gpu.as_mut().poll(cx).is_ready();
                queue.note_compiling(&compiling);
                progress(n_done() - done_before);
            }
            let state = lock(&queue.state);
            let is_awaited = |claim: &Claim| claim.is_building && !claim.is_compiling();
            let is_over = state.is_complete() && !state.claims.iter().any(is_awaited);
            if has_ended || is_over { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    let mut state = lock(&queue.state);
    if let Some((side, Claim { chunk, began: (began, done_before), .. })) = state.lost.take() {
        let now = read_gpu(&gpu).filter(|_| side == Side::Gpu);
        let now = now.unwrap_or(Reading { seconds: clock.now(), ..began });
        let Assignment { time, working_time, .. } =
            queue.assignment[side as usize].expect("it had a claim");
        let forecast = working_time.part(chunk.len(), batch.range.len()).total();
        // What it would have taken, going by the queries that it has done.
        let n_done = queue.sinks[side as usize].n_done() - done_before;
        let stretch = (chunk.len() as f64 / n_done as f64).clamp(1.0, MAX_STRETCH);
        // Work that is given up loses its scratch memory, so frame after frame may start cold.
        let is_paced = time.total() > working_time.total();
        let seconds = now.since(began).or(is_paced.then_some(now.seconds - began.seconds));
        if let Some(seconds) = seconds.filter(|&it| it > forecast) {
            let seconds = Some(stretch * seconds);
            state.outcome.timings.push(Timing {
                side,
                n_queries: chunk.len(),
                n_expansions: None,
                seconds,
            });
        }
    }
    // An allocation holds up the one thread that drives both, and a compiler takes a core.
    if read_gpu(&gpu).zip(gpu_at_first).is_some_and(|(now, began)| now.since(began).is_none()) {
        let Outcome { timings, building_times, .. } = &mut state.outcome;
        timings.iter_mut().filter(|it| it.side == Side::Cpu).for_each(|it| it.seconds = None);
        building_times[Side::Cpu as usize] = None;
    }
    let (is_complete, n_expansions) = (state.is_complete(), n_expansions() - expanded_before);
    Outcome { is_complete, n_expansions, ..std::mem::take(&mut state.outcome) }
}

impl Claim {
    /// Whether its index waits for a kernel.
    fn is_compiling(&self) -> bool {
        self.is_building && self.overdue.is_some()
    }
}

impl State {
    fn is_complete(&self) -> bool {
        self.open.is_empty() && self.claims.iter().all(|claim| claim.chunk.is_empty())
    }
}

/// Stops the threads that write to a sink, once nobody waits for them.
pub(super) struct CloseOnDrop(pub Arc<Sink>);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Queue<'_> {
    async fn run<S: Space, B: Processor>(&self, side: Side, consumer: &mut Consumer<'_, S, B>) {
        let error = self.work(side, consumer).await.err();
        let mut state = lock(&self.state);
        let claim = &mut state.claims[side as usize];
        (claim.overdue, claim.is_building) = (Some(f64::MIN), false);
        state.outcome.errors[side as usize] = error;
    }

    async fn work<S: Space, B: Processor>(
        &self,
        side: Side,
        consumer: &mut Consumer<'_, S, B>,
    ) -> Result<()> {
        let (own, other) = (side as usize, side.other() as usize);
        if consumer.assignment.joins != Joins::AtOnce {
            self.until_overdue(side.other()).await;
        }
        if lock(&self.state).is_complete() {
            return Ok(());
        }
        lock(&self.state).claims[own].is_building = true;
        let began = consumer.cx.backend.reading(self.clock);
        consumer.solver.call(&mut consumer.cx, Call::Build).await?;
        let seconds = consumer.cx.backend.reading(self.clock).since(began);
        lock(&self.state).outcome.building_times[own] = seconds;
        lock(&self.state).claims[own] = Claim::default();

        while !lock(&self.state).is_complete() {
            if let Some(range) = self.claim(side, consumer.cx.backend.reading(self.clock)) {
                self.solve(side, consumer, Batch { range, ..self.batch.clone() }).await?;
                let mut state = lock(&self.state);
                state.outcome.n_answered[own] += std::mem::take(&mut state.claims[own]).chunk.len();
                continue;
            }
            self.until_overdue(side.other()).await;
            let claim = lock(&self.state).claims[other].clone();
            if !claim.chunk.is_empty() {
                let mut left = self.batch.all[claim.chunk.clone()].to_vec();
                self.batch.sink.write(|writer| left.retain(|query| !writer.has_path(query)));
                let n_left = left.len();
                self.solve(side, consumer, self.batch.with_queries(left)).await?;
                let mut state = lock(&self.state);
                // Those that the other has left are the hardest, and tell nothing of the rest.
                if n_left < claim.chunk.len() {
                    state.outcome.timings.pop();
                }
                if state.claims[other].chunk == claim.chunk {
                    state.claims[other].chunk = 0..0;
                    state.outcome.n_answered[own] += n_left;
                    state.outcome.n_answered[other] += claim.chunk.len() - n_left;
                    state.lost =
                        state.outcome.errors[other].is_none().then_some((side.other(), claim));
                }
            }
        }
        Ok(())
    }

    /// Takes the next chunk for `side`, unless the other backend would be done with the rest sooner.
    fn claim(&self, side: Side, now: Reading) -> Option<Range<usize>> {
        let mut state = lock(&self.state);
        let State { open, claims, .. } = &mut *state;
        // One that is only compiling will still take its share of a long batch.
        let other = &claims[side.other() as usize];
        let is_other_on_time =
            other.is_building || other.overdue.is_none_or(|at| at > self.clock.now());
        let partner = self.assignment[side.other() as usize]
            .filter(|it| it.joins == Joins::AtOnce && is_other_on_time);
        let length = match partner.zip(self.assignment[side as usize]) {
            Some((partner, own)) => self.share(side, own.time, partner.time, open.len(), other),
            None => open.len(),
        };
        if length == 0 {
            return None;
        }
        // Queries that share work lie together, and stay together.
        let key = |ix: usize, end| self.batch.goals.key(&self.batch.all[ix], end);
        let parts = |&ix: &usize| {
            ix == open.start
                || ix == open.end
                || self.role.shared_end().is_none_or(|end| key(ix - 1, end) != key(ix, end))
        };
        let chunk = match side {
            Side::Gpu => open.start..(open.start + length..=open.end).find(parts)?,
            Side::Cpu => (open.start..=open.end - length).rev().find(parts)?..open.end,
        };
        *open = if side == Side::Gpu { chunk.end..open.end } else { open.start..chunk.start };
        let began = (now, self.sinks[side as usize].n_done());
        claims[side as usize] = Claim { chunk: chunk.clone(), began, ..Claim::default() };
        Some(chunk)
    }

    /// How many of `n_open` queries `side` should take, while its partner works on `other`.
    fn share(&self, side: Side, own: Time, partner: Time, n_open: usize, other: &Claim) -> usize {
        let (count, n_all) = (n_open as f64, self.batch.range.len());
        let (rest, mut partners_rest) = (own.part(n_open, n_all), partner.part(n_open, n_all));
        let length = match side {
            Side::Gpu => {
                let is_free_at =
                    other.began.0.seconds + self.forecast(Side::Cpu, other.chunk.len());
                partners_rest.latency += (is_free_at - self.clock.now()).max(0.0);
                count * rest.share_beside(partners_rest)
            }
            Side::Cpu => {
                let share =
                    if other.chunk.is_empty() { rest.share_beside(partners_rest) } else { 1.0 };
                let least = LEAST_CHUNK * n_all as f64 * own.latency / own.busy;
                let most = if other.is_compiling() { count } else { count * share.max(0.5) };
                (count * share / 2.0).max(least).min(most).ceil()
            }
        };
        (length as usize).min(n_open)
    }

    async fn solve<S: Space, B: Processor>(
        &self,
        side: Side,
        consumer: &mut Consumer<'_, S, B>,
        batch: Batch,
    ) -> Result<()> {
        let (sink, n_queries) = (&self.sinks[side as usize], batch.range.len());
        let has_own_sink = !Arc::ptr_eq(sink, &batch.sink);
        if has_own_sink {
            let n_requests = batch.sink.write(|writer| writer.n_requests());
            sink.write(|writer| writer.restart(n_requests));
        }
        let (began, expanded_before) =
            (consumer.cx.backend.reading(self.clock), sink.n_expansions());
        let mut solving = consumer
            .solver
            .call(&mut consumer.cx, Call::Solve(Batch { sink: sink.clone(), ..batch.clone() }));
        match poll_immediate(&mut solving).await {
            Some(outcome) => outcome,
            None => {
                // Only now, when it has its memory, does the time begin to count.
                lock(&self.state).claims[side as usize].overdue = self.backup(side).map(|backup| {
                    let delay = GRACE * self.forecast(side, n_queries)
                        + BACKUP_DELAY * self.forecast(side.other(), n_queries);
                    self.clock.now()
                        + backup.set_up
                        + if backup.joins == Joins::Speculatively { 0.0 } else { delay }
                });
                (&mut solving).await
            }
        }?;
        drop(solving);
        if has_own_sink {
            let request_ixs = batch.queries().iter().map(|query: &Query| query.request_ix as usize);
            batch.sink.write(|writer| sink.write(|own| writer.copy_found(request_ixs, own)));
        }
        let seconds = consumer.cx.backend.reading(self.clock).since(began);
        let n_expansions = Some(sink.n_expansions() - expanded_before);
        lock(&self.state).outcome.timings.push(Timing { side, n_queries, n_expansions, seconds });
        Ok(())
    }

    /// The other backend, if it may take on what is overdue on `side`.
    fn backup(&self, side: Side) -> Option<Assignment> {
        self.assignment[side.other() as usize].filter(|it| it.joins != Joins::AfterFault)
    }

    /// A compiler can take seconds, so an index that waits for one is overdue once the CPU could have
    /// built its own. The GPU joins in as soon as it can.
    fn note_compiling(&self, compiling: &Flag) {
        let claim = &mut lock(&self.state).claims[Side::Gpu as usize];
        if claim.is_building {
            let backup = self.backup(Side::Gpu).filter(|_| compiling.is_raised());
            claim.overdue = backup.map(|it| claim.overdue.unwrap_or(self.clock.now() + it.set_up));
        }
    }

    fn forecast(&self, side: Side, n_queries: usize) -> f64 {
        let time = self.assignment[side as usize].map(|it| it.time).unwrap_or_default();
        time.part(n_queries, self.batch.range.len()).total()
    }

    /// Waits until the chunk of `side` is overdue, or that side has stopped.
    async fn until_overdue(&self, side: Side) {
        let mut alarm: Option<(f64, BoxFuture<'_, ()>)> = None;
        poll_fn(|cx| match lock(&self.state).claims[side as usize].overdue {
            None => Poll::Pending,
            Some(at) if at <= self.clock.now() => Poll::Ready(()),
            Some(at) => {
                alarm.take_if(|(set_for, _)| *set_for != at);
                alarm.get_or_insert_with(|| (at, self.clock.sleep_until(at))).1.poll_unpin(cx)
            }
        })
        .await;
    }
}
