//! The keywords of a batch.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use pathwave::{
    Algorithm, ClusterSize, Cost, CostScale, Length, MeshRequest, ModelError, Request, internals,
};
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::engine::{LONG, Progress};
use crate::error::{choose, raise};

/// Those that say how paths are found.
pub const FOR_MATRICES: &[&str] = &["algorithm", "cluster_size", "smooth"];
pub const FOR_ROUTES: &[&str] = &["algorithm", "cost_limit", "first_turns", "progress"];
pub const FOR_MESHES: &[&str] =
    &["algorithm", "cost_limit", "first_turns", "partial", "snap", "progress"];
pub const FOR_PATHS: &[&str] = &[
    "algorithm",
    "cluster_size",
    "smooth",
    "first_turns",
    "partial",
    "escape",
    "within",
    "snap",
    "cost_limit",
    "progress",
];

#[derive(Default)]
pub struct Keywords {
    pub options: pathwave::Options<'static>,
    pub cost_limit: Option<Cost>,
    algorithm: Algorithm,
    partial: bool,
    escape: bool,
    within: Length,
    snap: Length,
    /// The cost limit and the snap as they were given, for a mesh.
    length_limit: Option<f64>,
    distance: f64,
    progress: Option<Py<PyAny>>,
}

impl Keywords {
    pub fn new(given: &Bound<'_, PyDict>, allowed: &[&str], scale: CostScale) -> PyResult<Self> {
        let mut keywords = Self::default();
        for (name, value) in given {
            let name: String = name.extract()?;
            if !allowed.contains(&&*name) {
                let known = allowed.join(", ");
                let message = format!("unexpected keyword '{name}': this call takes {known}");
                return Err(PyTypeError::new_err(message));
            }
            if !value.is_none() {
                keywords.set(&name, &value, scale).map_err(|it| about(given.py(), &name, it))?;
            }
        }
        Ok(keywords)
    }

    fn set(&mut self, name: &str, value: &Bound<'_, PyAny>, scale: CostScale) -> PyResult<()> {
        let length = || Length::from_cells(value.extract()?).map_err(raise);
        match name {
            "algorithm" => {
                let choices = internals::algorithms().map(|it| (it.name, it.algorithm));
                self.algorithm = choose("it", value.extract()?, choices)?;
                self.options = self.options.algorithm(self.algorithm);
            }
            "cluster_size" => {
                let size = ClusterSize::new(value.extract()?).map_err(raise)?;
                self.options = self.options.cluster_size(size);
            }
            "smooth" => self.options = self.options.smooth(value.is_truthy()?),
            "first_turns" => self.options = self.options.first_turns(value.extract::<u32>()?),
            "partial" => self.partial = value.is_truthy()?,
            "escape" => self.escape = value.is_truthy()?,
            "within" => self.within = length()?,
            "snap" => (self.snap, self.distance) = (length()?, value.extract()?),
            "cost_limit" => {
                self.cost_limit = Some(cost_limit(value.extract()?, scale)?);
                self.length_limit = value.extract()?;
            }
            _ => self.progress = Some(value.clone().unbind()),
        }
        Ok(())
    }

    #[inline]
    pub fn apply(&self, request: Request) -> Request {
        request
            .with_partial(self.partial)
            .with_escape(self.escape)
            .with_goal_radius(self.within)
            .with_snap(self.snap)
            .with_cost_limit(self.cost_limit)
    }

    pub fn apply_on_mesh(&self, request: MeshRequest) -> MeshRequest {
        request
            .with_partial(self.partial)
            .with_snap(self.distance)
            .with_length_limit(self.length_limit)
    }

    /// That of `n_requests` among `n_places`. Any other algorithm may first build an index.
    pub fn size_of_work(&self, n_requests: usize, n_places: usize) -> usize {
        match self.algorithm {
            Algorithm::Auto | Algorithm::AStar | Algorithm::Dijkstra => {
                n_requests.saturating_mul(n_places)
            }
            _ => LONG,
        }
    }

    /// The caller's side of the progress of `n_requests`, and the engine's.
    pub fn take_progress(&mut self, n_requests: usize) -> (Option<Progress>, Counter) {
        let progress = self.progress.take().map(|function| Progress {
            function,
            n_answered: Arc::default(),
            n_requests,
        });
        let counter = Counter(progress.as_ref().map(|it| it.n_answered.clone()));
        (progress, counter)
    }
}

pub struct Counter(Option<Arc<AtomicUsize>>);

impl Counter {
    /// Does `work` with `options` that count the answers, if anyone watches.
    pub async fn watch<T>(
        self,
        options: pathwave::Options<'static>,
        work: impl AsyncFnOnce(pathwave::Options<'_>) -> T,
    ) -> T {
        let Some(counter) = self.0 else { return work(options).await };
        work(options.on_progress(&|count| counter.store(count, Ordering::Relaxed))).await
    }
}

pub fn cost_limit(limit: f64, scale: CostScale) -> PyResult<Cost> {
    let negative = || raise(ModelError::Negative("a cost limit"));
    (limit >= 0.0).then(|| scale.limit_of(limit)).ok_or_else(negative)
}

/// `error`, with the keyword that it is about.
pub fn about(py: Python<'_>, name: &str, error: PyErr) -> PyErr {
    match error.is_instance_of::<PyOverflowError>(py) {
        true => PyValueError::new_err(format!("{name} is negative or too large")),
        false => PyErr::from_type(error.get_type(py), format!("{name}: {}", error.value(py))),
    }
}
