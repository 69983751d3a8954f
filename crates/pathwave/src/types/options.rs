use std::fmt;

use pathwave_model::hpa::{ClusterSize, Refinement};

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
    /// a percent or two costlier.
    Hpa,
    /// One flow field for all requests that share their goals. It pays when many do.
    Field,
    /// A climb up a settled diffusion from the goals. The status is the same, but the path may be
    /// costlier.
    Diffusion,
}

/// How to run one batch. An [`Algorithm`] converts into this.
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Options<'a> {
    pub(crate) settings: Settings,
    progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

/// All that batches must have in common to be run as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Settings {
    pub algorithm: Algorithm,
    pub cluster_size: ClusterSize,
    pub refinement: Refinement,
    pub is_smoothed: bool,
}

impl<'a> Options<'a> {
    /// Chooses the algorithm.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.settings.algorithm = algorithm;
        self
    }

    /// Sets the size of [`Algorithm::Hpa`]'s clusters, which is part of what fixes its paths.
    pub fn cluster_size(mut self, size: ClusterSize) -> Self {
        self.settings.cluster_size = size;
        self
    }

    /// Sets how much of each path [`Algorithm::Hpa`] works out.
    pub fn refinement(mut self, refinement: Refinement) -> Self {
        self.settings.refinement = refinement;
        self
    }

    /// Whether to straighten the paths to any angle: a turning point goes if its neighbours have a
    /// [line of sight](crate::Engine::lines_of_sight) that is no costlier, and the others are drawn
    /// towards the corners that they bend round.
    pub fn smooth(mut self, smooth: bool) -> Self {
        self.settings.is_smoothed = smooth;
        self
    }

    /// Has `report` called now and then, from any thread, with the number of requests answered.
    pub fn on_progress(mut self, report: &'a (dyn Fn(usize) + Sync)) -> Self {
        self.progress = Some(report);
        self
    }

    pub(crate) fn has_progress(&self) -> bool {
        self.progress.is_some()
    }

    pub(crate) fn without_progress(self) -> Self {
        Self { progress: None, ..self }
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
            .field("algorithm", &self.settings.algorithm)
            .field("cluster_size", &self.settings.cluster_size)
            .field("refinement", &self.settings.refinement)
            .field("smooth", &self.settings.is_smoothed)
            .finish_non_exhaustive()
    }
}
