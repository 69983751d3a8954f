//! A *wave* is one batch of the engine: parts of submissions, answered on one version of the map.
//!
//! Edits, priorities and cancelling take effect between waves, so waves are kept short.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use super::Submission;
use super::queue::BatchId;
use crate::{Algorithm, DeviceKind, LayerId, Request};

/// The work, not counting waits for budget, that a wave should take.
const TIME_PER_WAVE: Duration = Duration::from_millis(8);
const FIRST_SIZE: usize = 32;
const GREATEST_SIZE: usize = 1 << 16;
/// A GPU takes about as long for this many searches as for one.
const LEAST_SIZE_ON_GPU: usize = 2048;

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
        let shares = |request: &&Request| match options.algorithm {
            Algorithm::Field | Algorithm::Diffusion => true,
            Algorithm::Auto => request.goals() == requests[end - 1].goals(),
            _ => false,
        };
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

/// How many requests make a wave, as learnt from those before.
#[derive(Debug, Default)]
pub(super) struct WaveSizes(HashMap<(LayerId, Algorithm), usize>);

impl WaveSizes {
    pub fn get(&self, submission: &Submission) -> usize {
        self.0.get(&(submission.layer, submission.options.algorithm)).copied().unwrap_or(FIRST_SIZE)
    }

    pub fn learn(
        &mut self,
        submission: &Submission,
        (n_requests, elapsed): (usize, Duration),
        (device, n_threads): (DeviceKind, usize),
    ) {
        let least = match device {
            DeviceKind::Cpu | DeviceKind::SoftwareGpu => 4 * n_threads,
            DeviceKind::IntegratedGpu => LEAST_SIZE_ON_GPU / 8,
            DeviceKind::DiscreteGpu => LEAST_SIZE_ON_GPU,
        };
        let (before, affordable) = (
            self.get(submission),
            (n_requests as f64 * TIME_PER_WAVE.div_duration_f64(elapsed)) as usize,
        );
        let size = if elapsed > TIME_PER_WAVE {
            affordable.max(before / 2).min(before)
        } else {
            affordable.min(4 * n_requests).max(before)
        };
        self.0.insert(
            (submission.layer, submission.options.algorithm),
            size.min(GREATEST_SIZE).max(least),
        );
    }

    pub fn retain(&mut self, exists: impl Fn(LayerId) -> bool) {
        self.0.retain(|&(layer, _), _| exists(layer));
    }
}
