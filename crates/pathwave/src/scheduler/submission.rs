use std::sync::Arc;

use pathwave_model::graph::{GraphRequest, Routes};
use pathwave_model::mesh::{MeshPaths, MeshRequest};
use pathwave_model::{Paths, Request};

use super::requests::{Answers, Requests};
use crate::types::{GraphId, LayerId, MapVersion, MeshId, Options, Report};

/// A submission is short beside one that is this many times its size.
const SHORT_BY: f64 = 8.0;

/// Requests with a higher priority are searched first. The default is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority(pub i32);

/// Requests for a [`Scheduler`](crate::Scheduler), and how to treat them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Submission {
    pub(super) requests: Arc<Requests>,
    pub(super) options: Options<'static>,
    pub(super) priority: Priority,
    pub(super) is_pinned: bool,
    /// How heavy its requests are on the whole, in no particular unit.
    pub(super) effort: f64,
}

impl Submission {
    /// `requests` on `layer`.
    pub fn new(layer: LayerId, requests: impl Into<Vec<Request>>) -> Self {
        Self::of(Requests::Layer(layer, requests.into()))
    }

    /// `requests` on a graph. [`Answer::routes`] has their answers.
    pub fn on_graph(graph: GraphId, requests: impl Into<Vec<GraphRequest>>) -> Self {
        Self::of(Requests::Graph(graph, requests.into()))
    }

    /// `requests` on a mesh. [`Answer::mesh_paths`] has their answers.
    pub fn on_mesh(mesh: MeshId, requests: impl Into<Vec<MeshRequest>>) -> Self {
        Self::of(Requests::Mesh(mesh, requests.into()))
    }

    fn of(requests: Requests) -> Self {
        Self {
            effort: requests.effort(),
            requests: Arc::new(requests),
            options: Options::default(),
            priority: Priority::default(),
            is_pinned: false,
        }
    }

    /// Chooses the algorithm and its settings.
    pub fn options(self, options: impl Into<Options<'static>>) -> Self {
        Self { options: options.into(), ..self }
    }

    /// Sets the priority. Within one, the earlier submission goes first, but one that takes long lets far
    /// shorter ones by.
    pub fn priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// Whether to answer on the map exactly as it is at submission, as a lockstep game needs. Later
    /// edits, and so later requests, then wait for these.
    pub fn pinned(self, is_pinned: bool) -> Self {
        Self { is_pinned, ..self }
    }

    pub(super) fn size(&self) -> f64 {
        self.effort * self.requests.len() as f64
    }

    pub(super) fn is_short_beside(&self, other: &Self) -> bool {
        SHORT_BY * self.size() < other.size()
    }
}

/// The result of a [`Submission`].
#[derive(Clone, Debug)]
pub struct Answer {
    pub(super) answers: Answers,
    pub(super) n_requests: usize,
    pub(super) oldest: MapVersion,
    /// The number of the version that each request was answered on. Empty while all have the oldest.
    pub(super) versions: Vec<u64>,
    pub(super) report: Report,
}

impl Answer {
    /// A path for each request, in order, if they were on a layer.
    pub fn paths(&self) -> &Paths {
        &self.answers.paths
    }

    /// The same, if they were on a graph.
    pub fn routes(&self) -> &Routes {
        &self.answers.routes
    }

    /// The same, if they were on a mesh.
    pub fn mesh_paths(&self) -> &MeshPaths {
        &self.answers.mesh_paths
    }

    /// Those, to keep.
    pub fn into_mesh_paths(self) -> MeshPaths {
        self.answers.mesh_paths
    }

    /// The paths on a layer, to keep.
    pub fn into_paths(self) -> Paths {
        self.answers.paths
    }

    /// The oldest version of the map that any request was answered on. If they were pinned, all were.
    pub fn version(&self) -> MapVersion {
        self.oldest
    }

    /// The version that the request at `index` was answered on. A large submission can span edits.
    pub fn version_of(&self, index: usize) -> Option<MapVersion> {
        let number = self.versions.get(index).copied().unwrap_or(self.oldest.number);
        (index < self.n_requests).then_some(MapVersion { number, ..self.oldest })
    }

    /// On the batches that held these requests, which may have held others too.
    pub fn report(&self) -> &Report {
        &self.report
    }
}
