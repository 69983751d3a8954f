//! For Pathwave's own command, bindings, tests and benchmarks. This may change in any release.

use std::num::NonZeroUsize;

use pathwave_model::End;
pub use pathwave_model::{apply_edits, block_on, squared_gap};

use super::engine::Engine;
use super::simulation::CrowdSimulation;
use crate::runtime::{Role, Row};
use crate::solvers::{ON_GRAPHS, ON_LAYERS};
use crate::types::{Algorithm, Backend, LayerId, Options};

/// The backends that can be chosen by name.
pub const BACKENDS: [(&str, Backend); 3] =
    [("auto", Backend::Auto), ("gpu", Backend::Gpu), ("cpu", Backend::Cpu)];

/// A line of the table of solvers.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct Listing {
    pub algorithm: Algorithm,
    pub name: &'static str,
    pub is_exact: bool,
    pub runs_on_graphs: bool,
}

/// `auto`, and then every algorithm that the table has.
pub fn algorithms() -> impl Iterator<Item = Listing> + Clone {
    let auto =
        Listing { algorithm: Algorithm::Auto, name: "auto", is_exact: true, runs_on_graphs: true };
    let is_listed = |row: &&Row<_, _>| {
        !matches!(row.role, Role::Variant | Role::Interim | Role::Shared(End::Start))
    };
    [auto].into_iter().chain(ON_LAYERS.iter().filter(is_listed).map(|row| Listing {
        algorithm: row.algorithm,
        name: row.task.name,
        is_exact: row.role.is_exact(),
        runs_on_graphs: ON_GRAPHS.iter().any(|other| other.algorithm == row.algorithm),
    }))
}

/// Builds the index of `options` if a few requests would only get an interim one, and returns whether
/// that is so. A test then reaches the search that large batches take, which tells of any error.
pub async fn skip_interim(engine: &mut Engine, layer: LayerId, options: Options<'_>) -> bool {
    let line = (options.settings.algorithm, Role::Interim);
    let has_interim = ON_LAYERS.iter().any(|row| (row.algorithm, row.role) == line);
    if has_interim {
        _ = engine.prepare_async(layer, options).await;
    }
    has_interim
}

/// Says that the requests of later batches repeat after `period`, and must be searched anew each
/// time: no field serves two repeats, and HPA* stores no routes of its own accord.
pub fn isolate_repeats(engine: &mut Engine, period: Option<NonZeroUsize>) {
    engine.runtime.period = period;
}

/// Has `crowd` find its paths by `algorithm`, which must be exact.
pub fn find_ways_by(crowd: &mut CrowdSimulation, algorithm: Algorithm) {
    crowd.algorithm = algorithm;
}

/// The GPU backend, if one is open.
#[cfg(feature = "any-wgpu")]
pub fn gpu(engine: &mut Engine) -> Option<&mut pathwave_core::Gpu> {
    engine.runtime.gpu()
}
