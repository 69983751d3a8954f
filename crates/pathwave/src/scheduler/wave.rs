//! A *wave* is one batch of the engine: parts of submissions, answered on one version of the map.
//!
//! Edits, priorities and cancelling take effect between waves, so waves are kept short.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use pathwave_model::{Cell, Length, Path, Paths, PathsWriter, Request};

use super::submission::{Answer, Submission};
use crate::runtime::Pace;
use crate::types::{Algorithm, MapVersion, Report};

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
        let may_share_starts =
            matches!(submission.options.settings.algorithm, Algorithm::Auto | Algorithm::Field);
        let is_by_start = may_share_starts && are_starts_fewer(&submission.requests);
        // A set that many share is hashed once.
        let mut sets = HashMap::default();
        let hash = |(ix, request): (usize, &Request)| {
            let hash = |cells: &[Cell]| FixedState::default().hash_one(cells);
            let key = match request.goals() {
                _ if is_by_start && is_pair(request) => !hash(&[request.start()]),
                goals @ [_, _, _, ..] => *sets.entry(goals.as_ptr()).or_insert_with(|| hash(goals)),
                goals => hash(goals),
            };
            (key, ix)
        };
        let mut order: Vec<_> = submission.requests.iter().enumerate().map(hash).collect();
        order.sort_unstable();
        Self { submission, order, n_taken: 0, answer: None }
    }

    /// The requests that are left, in the order in which they will be taken.
    pub fn left(&self) -> &[(u64, usize)] {
        &self.order[self.n_taken..]
    }

    /// Adds requests to `wave` for as long as there is `room`, and returns how many.
    pub fn take(&mut self, room: &mut Room, wave: &mut Vec<Request>) -> usize {
        // Small differences in effort are chance.
        let weight = ((self.submission.effort / room.effort / 4.0) as usize).max(1);
        let n_before = wave.len();
        for group in self.left().chunk_by(|a, b| room.per_group.is_some() && a.0 == b.0) {
            if room.n_requests == 0 {
                break;
            }
            wave.extend(group.iter().map(|&(_, ix)| self.submission.requests[ix].clone()));
            let count = (weight * group.len()).min(room.per_group.unwrap_or(usize::MAX).max(1));
            room.n_requests = room.n_requests.saturating_sub(count);
        }
        self.n_taken += wave.len() - n_before;
        wave.len() - n_before
    }

    /// Adds the answers to the requests that were last taken, and returns the whole if none is left.
    pub fn add(
        &mut self,
        paths: &[Path<'_>],
        version: MapVersion,
        report: Report,
    ) -> Option<Answer> {
        let request_ixs =
            self.order[self.n_taken - paths.len()..self.n_taken].iter().map(|&(_, ix)| ix);
        let answer = match &mut self.answer {
            Some(answer) => {
                answer.report.merge(report);
                answer
            }
            none => none.insert(Answer {
                paths: Paths::new(),
                oldest: version,
                versions: Vec::new(),
                report,
            }),
        };
        if answer.paths.is_empty() {
            PathsWriter::start(&mut answer.paths, self.order.len());
        }
        PathsWriter::resume(&mut answer.paths).copy(request_ixs.clone(), paths.iter().copied());
        if version != answer.oldest {
            answer.versions.resize(self.order.len(), answer.oldest.number);
            request_ixs.for_each(|ix| answer.versions[ix] = version.number);
        }
        self.answer.take_if(|_| self.n_taken == self.order.len())
    }
}

/// Whether it is sure to be one search between two cells. Only those can share the field of a start.
fn is_pair(request: &Request) -> bool {
    let may_widen = request.goal_radius() > Length::ZERO || request.allows_partial();
    request.goals().len() == 1 && !may_widen && !request.allows_escape()
}

/// Whether more of `requests` share a start than share a goal, as far as some runs of them show.
fn are_starts_fewer(requests: &[Request]) -> bool {
    let runs = requests.chunks(4).step_by(requests.len().div_ceil(1024) | 1);
    let (starts, goals): (HashSet<_>, HashSet<_>) =
        runs.flatten().map(|request| (request.start(), request.goals().first())).unzip();
    starts.len() < goals.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::{LayerId, SpaceId};

    #[test]
    fn a_start_keeps_together_only_the_requests_that_can_share_its_field() {
        let first_wave = |algorithm, radius: u16| {
            let requests = (0..1000).map(|x| Request::new((0, 0), (x, 9)).with_goal_radius(radius));
            let submission = Submission::new(LayerId(SpaceId::unique()), Vec::from_iter(requests));
            let mut room = Room { n_requests: 10, per_group: Some(5), effort: submission.effort };
            Progress::new(Arc::new(submission.options(algorithm))).take(&mut room, &mut Vec::new())
        };
        let cases = [(Algorithm::Auto, 0), (Algorithm::Auto, 3), (Algorithm::Diffusion, 0)];
        assert_eq!(cases.map(|(algorithm, radius)| first_wave(algorithm, radius)), [1000, 10, 10]);
    }
}
