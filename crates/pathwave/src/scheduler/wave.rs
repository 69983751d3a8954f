//! A *wave* is one batch of the engine: parts of submissions, answered on one version of the map.
//!
//! Edits, priorities and cancelling take effect between waves, so waves are kept short.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use super::Submission;
use super::queue::BatchId;
use crate::{Algorithm, DeviceKind, LayerId, Request};

/// The work, not counting waits for budget, that a wave may always take.
const TIME_PER_WAVE: Duration = Duration::from_millis(12);
const FIRST_SIZE: usize = 32;
const GREATEST_SIZE: usize = 1 << 16;
/// A GPU takes about as long for this many searches as for one.
const LEAST_SIZE_ON_GPU: usize = 512;

/// At least one part, all with one layer and equal settings.
pub(super) struct Wave(pub Vec<Part>);

pub(super) struct Part {
    pub id: BatchId,
    pub submission: Submission,
    pub range: Range<usize>,
}

impl Part {
    /// About `room` requests from `first` on. Those that may share a field stay together.
    pub fn new(id: BatchId, submission: &Submission, first: usize, room: usize) -> Self {
        let Submission { requests, options, .. } = submission;
        let end = requests.len().min(first + room);
        let may_share =
            matches!(options.algorithm, Algorithm::Auto | Algorithm::Field | Algorithm::Diffusion);
        let shares = |request: &&Request| may_share && request.goals() == requests[end - 1].goals();
        Self {
            id,
            submission: submission.clone(),
            range: first..end + requests[end..].iter().take_while(shares).count(),
        }
    }

    pub fn requests(&self) -> &[Request] {
        &self.submission.requests[self.range.clone()]
    }
}

/// How many requests of `effort` one of `submission` counts for. Small differences are chance.
pub(super) fn times_heavier(submission: &Submission, effort: f64) -> usize {
    ((submission.effort / effort / 4.0) as usize).max(1)
}

/// How many requests make a wave, as learnt from those before.
///
/// A wave on a GPU lasts at least as long as its longest search. So while requests are left
/// waiting, waves grow for as long as that makes each request markedly cheaper.
#[derive(Debug, Default)]
pub(super) struct WaveSizes(HashMap<(LayerId, Algorithm), Lesson>);

#[derive(Clone, Copy, Debug)]
struct Lesson {
    size: usize,
    /// Of the requests that `size` is for.
    effort: f64,
    last: Timing,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    pub n_requests: usize,
    pub elapsed: Duration,
}

impl Timing {
    fn rate(self) -> f64 {
        self.n_requests as f64 / self.elapsed.as_secs_f64()
    }

    fn next_size(self, size: usize, before: Self) -> usize {
        let affordable =
            ((self.rate() * TIME_PER_WAVE.as_secs_f64()) as usize).min(4 * self.n_requests);
        let [small, large] =
            if before.n_requests < self.n_requests { [before, self] } else { [self, before] };
        let is_untried = 4 * small.n_requests > 3 * large.n_requests;
        let climbed = match () {
            () if self.n_requests < size && self.elapsed > TIME_PER_WAVE => {
                size.min(4 * self.n_requests)
            }
            () if self.n_requests < size => size,
            () if is_untried || large.rate() > 1.25 * small.rate() => 2 * size,
            () => size / 2,
        };
        climbed.max(affordable).min(GREATEST_SIZE)
    }
}

impl WaveSizes {
    pub fn get(&self, submission: &Submission) -> usize {
        let lesson = self.0.get(&(submission.layer, submission.options.algorithm));
        lesson.map_or(FIRST_SIZE, |lesson| {
            (lesson.size / times_heavier(submission, lesson.effort)).max(FIRST_SIZE / 4)
        })
    }

    pub fn learn(&mut self, submission: &Submission, timing: Timing, device: DeviceKind) {
        let (key, size) = ((submission.layer, submission.options.algorithm), self.get(submission));
        let least = match device {
            DeviceKind::IntegratedGpu | DeviceKind::DiscreteGpu
                if !matches!(key.1, Algorithm::Field | Algorithm::Diffusion) =>
            {
                LEAST_SIZE_ON_GPU
            }
            _ => 1,
        };
        let before = self.0.get(&key).map_or(timing, |lesson| lesson.last);
        let size = timing.next_size(size, before).max(least);
        self.0.insert(key, Lesson { size, effort: submission.effort, last: timing });
    }

    pub fn retain(&mut self, exists: impl Fn(LayerId) -> bool) {
        self.0.retain(|&(layer, _), _| exists(layer));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sizes that waves settle between, if each takes `micros`.
    fn settled(micros: fn(u64) -> u64) -> [usize; 2] {
        let timing = |n_requests| Timing {
            n_requests,
            elapsed: Duration::from_micros(micros(n_requests as u64)),
        };
        let next = |&(size, before): &(usize, Timing)| {
            Some((timing(size).next_size(size, before), timing(size)))
        };
        let waves = std::iter::successors(Some((FIRST_SIZE, timing(FIRST_SIZE))), next);
        waves
            .skip(20)
            .take(20)
            .fold([usize::MAX, 0], |[least, most], (size, _)| [least.min(size), most.max(size)])
    }

    #[test]
    fn waves_grow_only_while_their_longest_search_sets_the_time() {
        assert_eq!(settled(|n| 30_000 + 4 * n), [8192, 32_768]);
        let [least, most] = settled(|n| 100 * n);
        assert!(least >= 119 && most <= 240, "{least} to {most}");
    }
}
