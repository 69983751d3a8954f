//! Requests on any kind of space, and their answers. The rest of the scheduler knows no kinds.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use pathwave_model::graph::{GraphRequest, Routes};
use pathwave_model::mesh::{MeshPaths, MeshRequest};
use pathwave_model::{Length, Map, Paths, PathsWriter, Request};

use crate::api::engine::Engine;
use crate::runtime::{Pace, spread};
use crate::solvers::{ON_GRAPHS, ON_MESHES, settings_on_graphs, settings_on_meshes, table_for};
use crate::types::{
    Algorithm, GraphId, LayerId, MapVersion, MeshId, Options, Report, Result, Settings, SpaceId,
};

/// The effort of a request whose ends tell nothing: that of one across a few hundred cells.
const USUAL_EFFORT: f64 = 65_536.0;

#[derive(Clone, Debug)]
pub(super) enum Requests {
    Layer(LayerId, Vec<Request>),
    Graph(GraphId, Vec<GraphRequest>),
    Mesh(MeshId, Vec<MeshRequest>),
}

/// Only the part for the kind of the requests is used.
#[derive(Clone, Debug, Default)]
pub(super) struct Answers {
    pub paths: Paths,
    pub routes: Routes,
    pub mesh_paths: MeshPaths,
}

impl Requests {
    pub fn space(&self) -> SpaceId {
        match self {
            Self::Layer(LayerId(id), _)
            | Self::Graph(GraphId(id), _)
            | Self::Mesh(MeshId(id), _) => *id,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Layer(_, requests) => requests.len(),
            Self::Graph(_, requests) => requests.len(),
            Self::Mesh(_, requests) => requests.len(),
        }
    }

    /// None, on the same space.
    pub fn cleared(&self) -> Self {
        match *self {
            Self::Layer(id, _) => Self::Layer(id, Vec::new()),
            Self::Graph(id, _) => Self::Graph(id, Vec::new()),
            Self::Mesh(id, _) => Self::Mesh(id, Vec::new()),
        }
    }

    /// Adds those at `ixs` of `other`, which is on the same space.
    pub fn extend(&mut self, other: &Self, ixs: impl Iterator<Item = usize>) {
        match (self, other) {
            (Self::Layer(_, own), Self::Layer(_, other)) => {
                own.extend(ixs.map(|ix| other[ix].clone()))
            }
            (Self::Graph(_, own), Self::Graph(_, other)) => {
                own.extend(ixs.map(|ix| other[ix].clone()))
            }
            (Self::Mesh(_, own), Self::Mesh(_, other)) => {
                own.extend(ixs.map(|ix| other[ix].clone()))
            }
            _ => unreachable!("a wave is on one space"),
        }
    }

    /// How heavy they are on the whole, in no particular unit.
    pub fn effort(&self) -> f64 {
        let Self::Layer(_, requests) = self else { return USUAL_EFFORT };
        let effort_of = |request: &Request| {
            let (start, goal) =
                (request.start(), request.goals().first().copied().unwrap_or_default());
            let length = start.x.abs_diff(goal.x).max(start.y.abs_diff(goal.y));
            f64::from(length.clamp(8, Map::MAX_SIDE)).powi(2)
        };
        let sample = spread(requests).map(effort_of);
        let n_sampled = sample.len().max(1) as f64;
        (sample.sum::<f64>() / n_sampled).max(1.0)
    }

    /// A key and the index of each, in order. Those that may share a search have one key.
    pub fn order(&self, algorithm: Algorithm) -> Vec<(u64, usize)> {
        let mut order = match self {
            Self::Layer(_, requests) => {
                let is_by_start = matches!(algorithm, Algorithm::Auto | Algorithm::Field)
                    && are_starts_fewer(requests);
                let mut keys = Keys::default();
                let key = |request: &Request| match is_by_start && is_pair(request) {
                    true => !keys.of(&[request.start()]),
                    false => keys.of(request.goals()),
                };
                Vec::from_iter(requests.iter().map(key).zip(0..))
            }
            Self::Graph(_, requests) => {
                let mut keys = Keys::default();
                requests.iter().map(|it| keys.of(it.goals())).zip(0..).collect()
            }
            // Their answers can only be written one after another.
            Self::Mesh(_, requests) => (0..).zip(0..requests.len()).collect(),
        };
        order.sort_unstable();
        order
    }

    /// What `n_requests` like these take.
    pub fn forecast(
        &self,
        engine: &mut Engine,
        settings: Settings,
        n_requests: usize,
    ) -> Option<Pace> {
        let Engine { world, runtime, .. } = engine;
        match self {
            Self::Layer(id, some) => {
                let live = world.layer(*id).ok()?;
                runtime.forecast(
                    table_for(&live.space, settings).ok()?,
                    live,
                    settings,
                    some,
                    n_requests,
                )
            }
            Self::Graph(id, some) => runtime.forecast(
                ON_GRAPHS,
                world.graph(*id).ok()?,
                settings_on_graphs(settings).ok()?,
                some,
                n_requests,
            ),
            Self::Mesh(id, some) => {
                let (settings, live) =
                    (settings_on_meshes(settings).ok()?, world.refresh_mesh(*id).ok()?);
                runtime.forecast(
                    ON_MESHES,
                    live,
                    settings,
                    &live.space.locate_all(some, &runtime.cpu.threads),
                    n_requests,
                )
            }
        }
    }

    pub fn solve(
        &self,
        engine: &mut Engine,
        options: Options<'_>,
        answers: &mut Answers,
    ) -> Result<(MapVersion, Report)> {
        let report = match self {
            Self::Layer(id, requests) => {
                engine.solve_into(*id, requests, options, &mut answers.paths)?
            }
            Self::Graph(id, requests) => {
                engine.solve_graph_into(*id, requests, options, &mut answers.routes)?
            }
            Self::Mesh(id, requests) => {
                engine.solve_mesh_into(*id, requests, options, &mut answers.mesh_paths)?
            }
        };
        let version = match *self {
            Self::Layer(id, _) => engine.world.version_of(id),
            Self::Graph(id, _) => engine.world.graph_version(id),
            Self::Mesh(id, _) => engine.world.mesh_version(id),
        };
        Ok((version?, report))
    }

    /// Copies the answers of `wave` from `first` on to the places `ixs` of `answers`, which are to these requests.
    pub fn copy_answers(
        &self,
        wave: &mut Answers,
        first: usize,
        ixs: impl ExactSizeIterator<Item = usize>,
        answers: &mut Answers,
    ) {
        let (from, to) = match self {
            Self::Layer(..) => (&wave.paths, &mut answers.paths),
            Self::Graph(..) => (&*wave.routes.as_paths(), answers.routes.as_paths()),
            Self::Mesh(..) => {
                return answers
                    .mesh_paths
                    .extend((first..first + ixs.len()).filter_map(|ix| wave.mesh_paths.get(ix)));
            }
        };
        if to.is_empty() {
            PathsWriter::start(to, self.len());
        }
        let own = (first..first + ixs.len()).filter_map(|ix| from.get(ix));
        PathsWriter::resume(to).copy(ixs, own);
    }
}

/// Hashes lists of goals. A set that many requests share is hashed once.
#[derive(Default)]
struct Keys(HashMap<usize, u64>);

impl Keys {
    fn of(&mut self, goals: &[impl std::hash::Hash]) -> u64 {
        let hash = || FixedState::default().hash_one(goals);
        if goals.len() > 2 {
            *self.0.entry(goals.as_ptr().addr()).or_insert_with(hash)
        } else {
            hash()
        }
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
