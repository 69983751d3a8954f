//! The thread that owns the engine. It takes turns between tasks and waves, so that neither starves.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use pathwave_model::Paths;

use super::queue::{BatchId, Queue, Shared};
use super::submission::Submission;
use super::wave::{Progress, Room};
use crate::api::engine::Engine;
use crate::runtime::spread;
use crate::solvers::ON_LAYERS;

struct Worker<'a> {
    engine: Engine,
    shared: &'a Shared,
    /// Kept outside the lock, which the caller's thread must never wait long for.
    begun: HashMap<BatchId, Progress>,
    paths: Paths,
}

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
    let mut worker = Worker { engine, shared, begun: HashMap::new(), paths: Paths::new() };
    while let Some(n_tasks) = shared.wait_for_work() {
        for (size, task) in (0..n_tasks).map_while(|_| shared.change(Queue::take_task)) {
            task(&mut worker.engine);
            shared.lock().note_task_done(size);
        }
        if let Some(leader) = shared.change(Queue::leader) {
            worker.run_wave(leader);
        }
        worker.begun.extract_if(|&id, _| !shared.lock().contains(id)).for_each(drop);
    }
    worker.engine.runtime.set_pacer(None);
    worker.engine
}

impl Worker<'_> {
    fn run_wave(&mut self, (leader_id, leader): (BatchId, Arc<Submission>)) {
        let Self { engine, shared, begun, paths } = self;
        let progress = begun.entry(leader_id).or_insert_with(|| Progress::new(leader.clone()));
        let some =
            Vec::from_iter(spread(progress.left()).map(|&(_, ix)| leader.requests[ix].clone()));
        let live = engine.world.layer(leader.layer).ok();
        let pace = live.and_then(|live| {
            engine.runtime.forecast(ON_LAYERS, live, leader.options.settings, &some)
        });
        let (mut room, mut wave) = (Room::new(pace, leader.effort), Vec::new());
        let mut parts = vec![(leader_id, progress.take(&mut room, &mut wave))];
        let peers = shared.lock().peers(leader_id, room.n_requests);
        for (id, submission) in peers {
            if room.n_requests > 0 {
                let progress = begun.entry(id).or_insert_with(|| Progress::new(submission));
                parts.push((id, progress.take(&mut room, &mut wave)));
            }
        }

        log::debug!("a wave of {} requests: {pace:?}", wave.len());
        let report =
            engine.solve_into(leader.layer, &wave, leader.options.without_progress(), paths);
        let outcome =
            report.and_then(|report| Ok((engine.world.version_of(leader.layer)?, report)));
        let mut paths = paths.iter();
        for (id, n_requests) in parts {
            let Some(progress) = begun.get_mut(&id) else { continue };
            let own = Vec::from_iter(paths.by_ref().take(n_requests));
            let whole =
                outcome.clone().map(|(version, report)| progress.add(&own, version, report));
            // The panic hook has reported it, and the callback has no part in any answer.
            _ = catch_unwind(AssertUnwindSafe(|| {
                progress.submission.options.report_progress(progress.n_taken)
            }));
            if let Some(whole) = whole.transpose() {
                let batch = shared.lock().remove(id);
                // If the ticket has just been dropped, nobody wants the answer.
                batch
                    .into_iter()
                    .zip([whole])
                    .for_each(|(batch, whole)| _ = batch.promise.send(whole));
            }
        }
    }
}
