//! A *wave* is one batch of the engine: parts of submissions, answered on one version of the map.
//!
//! Edits, priorities and cancelling take effect between waves, so waves are kept short.

use std::ops::Range;
use std::sync::Arc;

use super::requests::{Answers, Requests};
use super::submission::{Answer, Submission};
use crate::runtime::Pace;
use crate::types::{MapVersion, Report};

/// The seconds of work, not counting waits for budget, that a wave may always take.
pub(super) const TIME_PER_WAVE: f64 = 12e-3;
/// A wave lasts as long as its longest search, so it may be busy for this many times that.
const BUSY_PER_LATENCY: f64 = 3.0;
pub(super) const MAX_REQUESTS: usize = 1 << 16;
/// Until the cost model has seen such work.
const FIRST_REQUESTS: usize = 256;

/// The requests that a wave still has room for.
pub(super) struct Room {
    pub n_requests: usize,
    /// Requests that share an end stay together, and count for at most this many.
    per_group: Option<usize>,
    /// Of the requests that it was worked out for.
    effort: f64,
}

impl Room {
    pub fn new(pace: Option<Pace>, effort: f64) -> Self {
        let Some(Pace { latency, per_query, per_group, is_measured }) = pace else {
            return Self { n_requests: 1024, per_group: None, effort };
        };
        let n_requests = (TIME_PER_WAVE - latency).max(BUSY_PER_LATENCY * latency) / per_query;
        let per_group = per_group.map(|seconds| (seconds / per_query).ceil() as usize);
        let most = if is_measured { MAX_REQUESTS } else { FIRST_REQUESTS };
        Self { n_requests: (n_requests as usize).clamp(1, most), per_group, effort }
    }
}

/// A submission that the worker has begun.
pub(super) struct Progress {
    pub submission: Arc<Submission>,
    /// The hash of each request's goals or of its start, and its index, so that equal ones follow each other.
    order: Vec<(u64, usize)>,
    pub n_taken: usize,
    answer: Option<Answer>,
}

impl Progress {
    pub fn new(submission: Arc<Submission>) -> Self {
        let order = submission.requests.order(submission.options.settings.algorithm);
        Self { submission, order, n_taken: 0, answer: None }
    }

    /// The requests that are left, in the order in which they will be taken.
    pub fn left(&self) -> &[(u64, usize)] {
        &self.order[self.n_taken..]
    }

    /// Adds requests to `wave` for as long as there is `room`, and returns how many.
    pub fn take(&mut self, room: &mut Room, wave: &mut Requests) -> usize {
        // Small differences in effort are chance.
        let weight = ((self.submission.effort / room.effort / 4.0) as usize).max(1);
        let n_before = wave.len();
        for group in self.left().chunk_by(|a, b| room.per_group.is_some() && a.0 == b.0) {
            if room.n_requests == 0 {
                break;
            }
            wave.extend(&self.submission.requests, group.iter().map(|&(_, ix)| ix));
            let count = (weight * group.len()).min(room.per_group.unwrap_or(usize::MAX).max(1));
            room.n_requests = room.n_requests.saturating_sub(count);
        }
        self.n_taken += wave.len() - n_before;
        wave.len() - n_before
    }

    /// Adds the answers to the requests that were last taken, which are at `own` in `wave`, and returns the whole if none is left.
    pub fn add(
        &mut self,
        wave: &mut Answers,
        own: Range<usize>,
        version: MapVersion,
        report: Report,
    ) -> Option<Answer> {
        let request_ixs =
            self.order[self.n_taken - own.len()..self.n_taken].iter().map(|&(_, ix)| ix);
        let answer = match &mut self.answer {
            Some(answer) => {
                answer.report.merge(report);
                answer
            }
            none => none.insert(Answer {
                answers: Answers::default(),
                n_requests: self.order.len(),
                oldest: version,
                versions: Vec::new(),
                report,
            }),
        };
        self.submission.requests.copy_answers(
            wave,
            own.start,
            request_ixs.clone(),
            &mut answer.answers,
        );
        if version != answer.oldest {
            answer.versions.resize(self.order.len(), answer.oldest.number);
            request_ixs.for_each(|ix| answer.versions[ix] = version.number);
        }
        self.answer.take_if(|_| self.n_taken == self.order.len())
    }
}

#[cfg(test)]
mod tests {
    use pathwave_model::Request;

    use super::*;
    use crate::types::{Algorithm, LayerId, SpaceId};

    #[test]
    fn a_start_keeps_together_only_the_requests_that_can_share_its_field() {
        let first_wave = |algorithm, radius: u16| {
            let requests = (0..1000).map(|x| Request::new((0, 0), (x, 9)).with_goal_radius(radius));
            let submission = Submission::new(LayerId(SpaceId::unique()), Vec::from_iter(requests));
            let mut room = Room { n_requests: 10, per_group: Some(5), effort: submission.effort };
            let mut wave = submission.requests.cleared();
            Progress::new(Arc::new(submission.options(algorithm))).take(&mut room, &mut wave)
        };
        let cases = [(Algorithm::Auto, 0), (Algorithm::Auto, 3), (Algorithm::Diffusion, 0)];
        assert_eq!(cases.map(|(algorithm, radius)| first_wave(algorithm, radius)), [1000, 10, 10]);
    }
}
