use std::fmt;
use std::num::NonZeroUsize;

use crate::{ClusterSize, Refinement};

/// How paths are found. All but `Hpa` and `Diffusion` return the same path, so the choice among
/// them is one of speed alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// The exact algorithm that should be fastest on the layer and the batch, set-up included.
    #[default]
    Auto,
    /// A*, guided by the octile distance.
    AStar,
    /// Dijkstra's algorithm.
    Dijkstra,
    /// A* with bounds from the stored costs to eight landmarks, for weighted and noisy maps. They
    /// take 16 bytes a cell, and are worked out again after an edit.
    Landmarks,
    /// Jump point search with precomputed jumps, the fastest where all weights are equal. They take
    /// 8 bytes a cell. It is [refused](crate::JumpRefusal) on layers that it does not suit.
    Jps,
    /// Hierarchical A*, for huge batches on large maps. The status is the same, but the path may be
    /// a percent or two dearer.
    Hpa,
    /// One flow field for all requests that share their goals. It pays when many do.
    Field,
    /// A climb up a settled diffusion from the goals. The status is the same, but the path may be
    /// dearer.
    Diffusion,
}

/// How to run one batch. An [`Algorithm`] converts into this.
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Options<'a> {
    pub(crate) algorithm: Algorithm,
    pub(crate) cluster_size: ClusterSize,
    pub(crate) refinement: Refinement,
    pub(crate) is_smoothed: bool,
    pub(crate) pass_length: Option<NonZeroUsize>,
    progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

impl<'a> Options<'a> {
    /// Chooses the algorithm.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.algorithm = algorithm;
        self
    }

    /// Sets the size of [`Algorithm::Hpa`]'s clusters, which is part of what fixes its paths.
    ///
    /// A layer keeps the abstraction for one size at a time.
    pub fn cluster_size(mut self, size: ClusterSize) -> Self {
        self.cluster_size = size;
        self
    }

    /// Sets how much of each path [`Algorithm::Hpa`] works out.
    pub fn refinement(mut self, refinement: Refinement) -> Self {
        self.refinement = refinement;
        self
    }

    /// Whether to straighten the paths to any angle: a turning point goes if its neighbours have a
    /// [line of sight](crate::Engine::lines_of_sight) that is no dearer, and the others are drawn
    /// towards the corners that they bend round.
    pub fn smooth(mut self, smooth: bool) -> Self {
        self.is_smoothed = smooth;
        self
    }

    /// For benchmarks whose requests repeat after `length`, so that each repeat is searched anew:
    /// no field is shared from one pass to the next, and HPA* stores no routes of its own accord.
    #[doc(hidden)]
    pub fn in_passes_of(mut self, length: NonZeroUsize) -> Self {
        self.pass_length = Some(length);
        self
    }

    /// All that batches must have in common to be run as one.
    pub(crate) fn settings(&self) -> (Algorithm, ClusterSize, Refinement, bool) {
        (self.algorithm, self.cluster_size, self.refinement, self.is_smoothed)
    }

    pub(crate) fn without_progress(self) -> Self {
        Self { progress: None, ..self }
    }

    pub(crate) fn pass_of(&self, request_ix: usize) -> usize {
        self.pass_length.map_or(0, |length| request_ix / length)
    }

    /// Has `report` called now and then, from any thread, with the number of requests answered.
    pub fn on_progress(mut self, report: &'a (dyn Fn(usize) + Sync)) -> Self {
        self.progress = Some(report);
        self
    }

    pub(crate) fn report_progress(&self, n_answered: usize) {
        if let Some(report) = self.progress {
            report(n_answered);
        }
    }
}

impl From<Algorithm> for Options<'_> {
    fn from(algorithm: Algorithm) -> Self {
        Self::default().algorithm(algorithm)
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("algorithm", &self.algorithm)
            .field("cluster_size", &self.cluster_size)
            .field("refinement", &self.refinement)
            .field("smooth", &self.is_smoothed)
            .finish_non_exhaustive()
    }
}
