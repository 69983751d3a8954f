use std::fmt;

/// How paths are found. All but `Diffusion` return the same path, so the choice among them is one
/// of speed alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// The engine's choice.
    #[default]
    Auto,
    /// A*, guided by the octile distance.
    AStar,
    /// Dijkstra's algorithm.
    Dijkstra,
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
    progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

impl<'a> Options<'a> {
    /// Chooses the algorithm.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.algorithm = algorithm;
        self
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
        f.debug_struct("Options").field("algorithm", &self.algorithm).finish_non_exhaustive()
    }
}
