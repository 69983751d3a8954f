//! The thread that owns the engine. It takes turns between chores and waves, so that neither starves.

use std::time::Instant;

use pathwave_model::PathsWriter;

use super::Answer;
use super::queue::{Queue, Shared};
use super::wave::{Part, Timing, Wave, WaveSizes};
use crate::{Engine, Error, MapVersion, Path, Paths, Report};

struct Worker<'a> {
    engine: Engine,
    shared: &'a Shared,
    sizes: WaveSizes,
    paths: Paths,
}

/// Fails every ticket that is left, if a chore panics.
struct Abandon<'a>(&'a Shared);

impl Drop for Abandon<'_> {
    fn drop(&mut self) {
        drop(self.0.change(Queue::close));
        while let Some(chore) = self.0.change(Queue::take_chore) {
            drop(chore);
        }
    }
}

/// Works until the queue is closed and empty.
pub(super) fn run(mut engine: Engine, shared: &Shared) -> Engine {
    let _abandon = Abandon(shared);
    engine.selector.set_pacer(Some(shared.pacer.clone()));
    let mut worker = Worker { engine, shared, sizes: WaveSizes::default(), paths: Paths::new() };
    while let Some(n_chores) = shared.wait_for_work() {
        worker.do_chores(n_chores);
        if let Some(wave) =
            shared.change(|queue| queue.take_wave(|leader| worker.sizes.get(leader)))
        {
            worker.answer(&wave);
        }
    }
    worker.engine.selector.set_pacer(None);
    worker.engine
}

impl Worker<'_> {
    fn do_chores(&mut self, most: usize) {
        for (size, chore) in (0..most).map_while(|_| self.shared.change(Queue::take_chore)) {
            chore(&mut self.engine);
            self.shared.lock().note_chore_done(size);
            self.sizes.retain(|layer| self.engine.world.live(layer).is_ok());
        }
    }

    fn answer(&mut self, wave: &Wave) {
        let outcome = self.solve(wave);
        let mut paths = self.paths.iter();
        for part in &wave.0 {
            let own: Vec<_> = paths.by_ref().take(part.range.len()).collect();
            self.deliver(part, outcome.clone(), own.into_iter());
        }
    }

    fn solve(&mut self, Wave(parts): &Wave) -> Result<(MapVersion, Report), Error> {
        let Self { engine, shared, sizes, paths } = self;
        let (leader, requests) =
            (&parts[0].submission, Vec::from_iter(parts.iter().flat_map(Part::requests).cloned()));
        let (began, waited_before) = (Instant::now(), shared.pacer.time_waited());
        let report =
            engine.solve_into(leader.layer, &requests, leader.options.without_progress(), paths)?;
        let elapsed = began.elapsed().saturating_sub(shared.pacer.time_waited() - waited_before);
        log::debug!("a wave of {} requests took {elapsed:?}", requests.len());
        sizes.learn(leader, Timing { n_requests: requests.len(), elapsed }, report.device.kind);
        Ok((engine.world.live(leader.layer)?.version, report))
    }

    /// Adds `paths` to the answer of `part`, and sends that if it is whole. The copying is done
    /// outside the lock, which the caller's thread must never wait long for.
    fn deliver<'a>(
        &self,
        part: &Part,
        outcome: Result<(MapVersion, Report), Error>,
        paths: impl Iterator<Item = Path<'a>>,
    ) {
        let Some(so_far) = self.shared.lock().batch(part.id).map(|batch| batch.answer.take())
        else {
            return;
        };
        let n_requests = part.submission.requests.len();
        let answer = outcome.map(|(version, report)| {
            let mut answer = match so_far {
                Some(Answer { paths, versions, report: earlier }) => {
                    Answer { paths, versions, report: Report::of_parts([earlier, report], 0) }
                }
                None => {
                    let mut paths = Paths::new();
                    PathsWriter::start(&mut paths, n_requests);
                    Answer { paths, versions: Vec::new(), report }
                }
            };
            PathsWriter::resume(&mut answer.paths).copy(part.range.clone(), paths);
            answer.versions.pop_if(|&mut (_, last)| last == version);
            answer.versions.push((part.range.end, version));
            answer
        });
        part.submission.options.report_progress(part.range.end);
        match answer {
            Ok(answer) if part.range.end < n_requests => {
                if let Some(batch) = self.shared.lock().batch(part.id) {
                    batch.answer = Some(answer);
                }
            }
            whole => {
                let batch = self.shared.lock().remove(part.id);
                if let Some(batch) = batch {
                    // If the ticket has just been dropped, nobody wants the answer.
                    _ = batch.promise.send(whole);
                }
            }
        }
    }
}
