//! The thread that owns the engine. It takes turns between tasks and waves, so that neither starves.
//!
//! Short requests pass long ones in two ways. They get every other wave. And as a search cannot be put
//! aside, a wave that may last goes to another thread, while a deputy here answers what is very short.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::slice::from_ref;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::queue::{BatchId, Queue, Ranked, Shared, Task};
use super::requests::{Answers, Requests};
use super::submission::Submission;
use super::wave::{MAX_REQUESTS, Progress, Room, TIME_PER_WAVE};
use crate::api::engine::Engine;
use crate::runtime::gpu::Gpu;
use crate::runtime::{Accelerator, N_SAMPLES, Pace, Runtime, spread};
use crate::types::{Algorithm, MapVersion, Report, Result};

/// The most seconds that the deputy spends on a submission.
const DEPUTY_TIME: f64 = 4e-3;
/// How often an idle worker looks whether the GPU is done.
const SETTLING_TIME: Duration = Duration::from_micros(500);

struct Worker<'a> {
    engine: Engine,
    deputy: Option<Runtime<Gpu>>,
    shared: &'a Shared,
    /// Kept outside the lock, which the caller's thread must never wait long for.
    begun: HashMap<BatchId, Progress>,
    answers: Answers,
    /// Whether the last wave went ahead of a longer one.
    has_let_by: bool,
}

struct Wave {
    leader: Ranked,
    requests: Requests,
    /// How many of them each submission has.
    parts: Vec<(BatchId, usize)>,
    may_last: bool,
}

type Outcome = Result<(MapVersion, Report)>;

/// Fails every ticket that is left, if a task panics.
struct Abandon<'a>(&'a Shared);

impl Drop for Abandon<'_> {
    fn drop(&mut self) {
        drop(self.0.change(Queue::close));
        while let Some(task) = self.0.change(Queue::take_task) {
            drop(task);
        }
    }
}

/// Works until the queue is closed and empty.
pub(super) fn run(mut engine: Engine, shared: &Shared) -> Engine {
    let _abandon = Abandon(shared);
    engine.runtime.set_pacer(Some(shared.pacer.clone()));
    let (deputy, begun, answers) = (engine.runtime.deputy(), HashMap::new(), Answers::default());
    let mut worker = Worker { engine, deputy, shared, begun, answers, has_let_by: false };
    while let Some(n_tasks) = shared.wait_for_work() {
        (0..n_tasks)
            .map_while(|_| shared.change(Queue::take_task))
            .for_each(|task| worker.run_task(task));
        if let Some(leader) = shared.change(Queue::leader) {
            worker.take_turn(leader);
        }
        worker.begun.extract_if(|&id, _| !shared.lock().contains(id)).for_each(drop);
        worker.settle();
    }
    worker.engine.runtime.set_pacer(None);
    worker.engine
}

impl Wave {
    fn solve(&self, engine: &mut Engine, answers: &mut Answers) -> Outcome {
        self.requests.solve(engine, self.leader.1.options.without_progress(), answers)
    }
}

impl Worker<'_> {
    fn run_task(&mut self, Task { size, work, .. }: Task) {
        work(&mut self.engine);
        self.shared.lock().note_task_done(size);
    }

    fn take_turn(&mut self, leader: Ranked) {
        let n_waiting = self.shared.lock().n_requests;
        let pace = self.pace(from_ref(&leader), n_waiting);
        let is_long =
            pace.is_some_and(|it| it.seconds_for(leader.1.requests.len()) > 2.0 * TIME_PER_WAVE);
        let queue = self.shared.lock();
        let may_pass = |id, it: &Submission| queue.is_ready(id) && it.is_short_beside(&leader.1);
        let short =
            (is_long && !self.has_let_by).then(|| queue.shorter(&leader, may_pass)).flatten();
        drop(queue);
        self.has_let_by = short.is_some();
        let wave = match short {
            Some(short) => {
                let pace = self.pace(from_ref(&short), short.1.requests.len());
                self.gather(short, pace, |(_, it)| it.is_short_beside(&leader.1))
            }
            None => self.gather(leader, pace, |_| true),
        };
        let mut answers = std::mem::take(&mut self.answers);
        let outcome = match self.deputy.take_if(|_| wave.may_last) {
            Some(deputy) => self.solve_beside(deputy, &wave, &mut answers),
            None => wave.solve(&mut self.engine, &mut answers),
        };
        self.deliver(wave, &outcome, &mut answers);
        self.answers = answers;
    }

    /// What the next requests of some `alike` submissions take, in a batch of `n_requests` like them.
    fn pace(&mut self, alike: &[Ranked], n_requests: usize) -> Option<Pace> {
        let (_, first) = alike.first()?;
        let mut some = first.requests.cleared();
        let spread_ixs = |count: usize| (0..count).step_by(count.div_ceil(N_SAMPLES) | 1);
        for (id, Submission { requests, .. }) in spread(alike).map(|(id, it)| (id, &**it)) {
            match self.begun.get(id) {
                Some(progress) => some.extend(requests, spread(progress.left()).map(|&(_, ix)| ix)),
                None => some.extend(requests, spread_ixs(requests.len())),
            }
        }
        let mut few = some.cleared();
        few.extend(&some, spread_ixs(some.len()));
        few.forecast(&mut self.engine, first.options.settings, n_requests.min(MAX_REQUESTS))
    }

    /// Takes requests from `leader`, and then from those of its peers that `may_join`.
    fn gather(
        &mut self,
        leader: Ranked,
        pace: Option<Pace>,
        may_join: impl Fn(&Ranked) -> bool,
    ) -> Wave {
        let mut room = Room::new(pace, leader.1.effort);
        let mut peers = self.shared.lock().peers(leader.0, room.n_requests);
        peers.retain(may_join);
        let mut requests = leader.1.requests.cleared();
        let mut parts = vec![self.take_from(leader.clone(), &mut room, &mut requests)];
        // The leader may have had only easy requests, which tell nothing of the others.
        let of_peers = (room.n_requests > 0).then(|| self.pace(&peers, room.n_requests)).flatten();
        if of_peers.is_some() {
            room.n_requests = room.n_requests.min(Room::new(of_peers, leader.1.effort).n_requests);
        }
        for peer in peers {
            if room.n_requests > 0 {
                parts.push(self.take_from(peer, &mut room, &mut requests));
            }
        }
        log::debug!("a wave of {} requests: {pace:?}", requests.len());
        let may_last = |it: &Pace| !it.is_measured || it.latency > TIME_PER_WAVE;
        Wave { may_last: pace.iter().chain(&of_peers).any(may_last), leader, requests, parts }
    }

    /// Adds to `requests` those of a submission that there is `room` for, and returns how many.
    fn take_from(
        &mut self,
        (id, submission): Ranked,
        room: &mut Room,
        requests: &mut Requests,
    ) -> (BatchId, usize) {
        let progress = self.begun.entry(id).or_insert_with(|| Progress::new(submission));
        (id, progress.take(room, requests))
    }

    /// Answers `wave` on another thread, on its layer as it is now. Meanwhile `deputy` is the engine's runtime.
    fn solve_beside(
        &mut self,
        deputy: Runtime<Gpu>,
        wave: &Wave,
        answers: &mut Answers,
    ) -> Outcome {
        let (world, shared) = (self.engine.world.with_only(wave.requests.space()), self.shared);
        let runtime = std::mem::replace(&mut self.engine.runtime, deputy);
        let (mut busy, is_done) =
            (Engine { world, runtime, ..self.engine }, AtomicBool::new(false));
        let outcome = std::thread::scope(|scope| {
            let solve = || {
                let outcome = catch_unwind(AssertUnwindSafe(|| wave.solve(&mut busy, answers)));
                shared.change(|_| is_done.store(true, Relaxed));
                outcome
            };
            let thread = std::thread::Builder::new()
                .name("pathwave-wave".into())
                .spawn_scoped(scope, solve)
                .ok()?;
            loop {
                let n_changes = shared.lock().n_changes;
                if is_done.load(Relaxed) {
                    return Some(thread.join().and_then(|outcome| outcome));
                } else if self.let_one_by(&wave.leader).is_none() {
                    shared.wait_for_change(n_changes, Duration::MAX);
                }
            }
        });
        self.deputy = Some(std::mem::replace(&mut self.engine.runtime, busy.runtime));
        match outcome {
            Some(outcome) => outcome.unwrap_or_else(|panic| resume_unwind(panic)),
            None => wave.solve(&mut self.engine, answers),
        }
    }

    /// Has the deputy answer a submission that would wait behind `long`, and makes the edits before that.
    fn let_one_by(&mut self, long: &Ranked) -> Option<()> {
        let needs_no_index = |it: &Submission| {
            matches!(it.options.settings.algorithm, Algorithm::Auto | Algorithm::AStar)
        };
        let short = self
            .shared
            .lock()
            .shorter(long, |id, it| needs_no_index(it) && !self.begun.contains_key(&id))?;
        let n_requests = short.1.requests.len();
        let pace = self.pace(from_ref(&short), n_requests);
        let is_brief = n_requests <= Room::new(pace, short.1.effort).n_requests
            && pace.is_none_or(|it| it.seconds_for(n_requests) <= DEPUTY_TIME);
        is_brief.then_some(())?;
        let shared = self.shared;
        std::iter::from_fn(|| shared.lock().take_edit_before(short.0))
            .for_each(|edit| self.run_task(edit));
        shared.lock().is_ready(short.0).then_some(())?;
        let (wave, mut answers) = (self.gather(short, pace, |_| false), Answers::default());
        let outcome = wave.solve(&mut self.engine, &mut answers);
        self.deliver(wave, &outcome, &mut answers);
        Some(())
    }

    fn deliver(&mut self, wave: Wave, outcome: &Outcome, answers: &mut Answers) {
        let mut own = 0..0;
        for (id, n_requests) in wave.parts {
            own = own.end..own.end + n_requests;
            let Some(progress) = self.begun.get_mut(&id) else { continue };
            let whole = outcome
                .clone()
                .map(|(version, report)| progress.add(answers, own.clone(), version, report));
            // The panic hook has reported it, and the callback has no part in any answer.
            _ = catch_unwind(AssertUnwindSafe(|| {
                progress.submission.options.report_progress(progress.n_taken)
            }));
            if let Some(whole) = whole.transpose() {
                let batch = self.shared.lock().remove(id);
                // If the ticket has just been dropped, nobody wants the answer.
                batch
                    .into_iter()
                    .zip([whole])
                    .for_each(|(batch, whole)| _ = batch.promise.send(whole));
                self.begun.remove(&id);
            }
        }
    }

    /// Charges what is still on the GPU to the frame in which it ends, for as long as there is no other work.
    fn settle(&mut self) {
        while self.engine.runtime.gpu_at_hand().is_some_and(|gpu| !Accelerator::settle(gpu)) {
            let queue = self.shared.lock();
            let (n_changes, is_idle) = (queue.n_changes, queue.is_idle());
            drop(queue);
            if !is_idle {
                return;
            }
            self.shared.wait_for_change(n_changes, SETTLING_TIME);
        }
    }
}
