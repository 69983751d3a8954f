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
    /// A* with bounds from the stored costs of landmarks, for weighted and noisy maps. They
    /// take 16 to 128 bytes a cell, and are worked out again after an edit that makes a move new or cheaper.
    Landmarks,
    /// Jump point search with precomputed jumps, for equal weights on a map that changes. They
    /// take 8 bytes a cell. It is [refused](crate::JumpRefusal) on layers that it does not suit.
    Jps,
    /// Hierarchical A*, for huge batches on large maps. The status is the same, but the path may be
    /// a percent or two costlier.
    Hpa,
    /// One flow field for all requests that share their goals. It pays when many do.
    Field,
    /// A climb up a settled diffusion from the goals. The status is the same, but the path may be
    /// costlier.
    Diffusion,
    /// Distance labels, which answer without a search: by far the fastest for large batches. They suit
    /// graphs and the layers that `Jps` does, grow faster than the map, and are repaired after an edit.
    Labels,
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
    pub first_turns: Option<u32>,
}

impl Settings {
    /// The points of a path that the caller wants.
    pub fn most_points(self) -> u32 {
        self.first_turns.map_or(u32::MAX, |n_turns| n_turns.saturating_add(1))
    }

    /// Those that a solver must find. How a path is smoothed depends on all of it.
    pub fn points_to_find(self) -> u32 {
        if self.is_smoothed { u32::MAX } else { self.most_points() }
    }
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

    /// Asks for only the start of each path and the `n_turns` points after it, or on a graph for the
    /// first `n_turns` arcs. With 0 there are costs alone. The status and the cost are those of the whole
    /// path, and [`Path::is_whole`](crate::Path::is_whole) tells whether it was cut short.
    ///
    /// Every algorithm gives the same points, but only [`Algorithm::Labels`] saves work.
    ///
    /// ```
    /// # use pathwave::*;
    /// # let mut engine = Engine::new()?;
    /// # let map = engine.add_map(Map::from_fn(8, 8, |_| Terrain::OPEN)?);
    /// # let layer = engine.add_layer(map, Profile::default())?;
    /// let (requests, mut paths) = ([Request::new((0, 0), (7, 2))], Paths::new());
    /// engine.solve_into(layer, &requests, Options::default().first_turns(1), &mut paths)?;
    /// let path = paths.get(0).unwrap();
    /// assert!(path.turning_points().eq([(0, 0), (5, 0)].map(Cell::from)) && !path.is_whole());
    /// # Ok::<(), pathwave::Error>(())
    /// ```
    pub fn first_turns(mut self, n_turns: impl Into<Option<u32>>) -> Self {
        self.settings.first_turns = n_turns.into();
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
            .field("first_turns", &self.settings.first_turns)
            .finish_non_exhaustive()
    }
}
