//! The table of solvers. `auto`, `prepare`, the command line, its self-test, the benchmarks and the
//! property tests all walk it, so a new line is chosen and tested without further edits.

pub(crate) mod astar;
pub(crate) mod diffusion;
pub(crate) mod field;
pub(crate) mod graph;
pub(crate) mod hpa;
mod jps;
pub(crate) mod labels;
mod landmarks;
mod links;
mod mesh;
#[cfg(feature = "any-wgpu")]
mod on_host;
mod pairs;

use pathwave_model::End::{Goal, Start};
use pathwave_model::graph::Graph;
use pathwave_model::mesh::NavMesh;
use pathwave_model::{Layer, Space};

use crate::runtime::Role::{Baseline, Inexact, InexactShared, Interim, Search, Shared, Variant};
use crate::runtime::gpu::Gpu;
use crate::runtime::{Row, Table, Task};
use crate::types::{Algorithm, Error, Result, Settings};

// The numbers are the cost model's priors, in nanoseconds: for a unit of work and for an item on one
// core, and then the same on the GPU, with each step that a front advances there.

#[rustfmt::skip]
pub(crate) static ON_LAYERS: Table<Layer, Gpu> = &[
    Row::new(Algorithm::AStar,     "astar",     Search,        &astar::A_STAR,        [15.0, 1000.0],  [0.06, 250.0, 9000.0]),
    Row::new(Algorithm::Dijkstra,  "dijkstra",  Baseline,      &astar::DIJKSTRA,      [15.0, 1000.0],  [0.06, 250.0, 6000.0]),
    Row::new(Algorithm::Landmarks, "landmarks", Search,        &landmarks::MANY,      [35.0, 3000.0],  [0.12, 300.0, 18_000.0]),
    Row::new(Algorithm::Landmarks, "landmarks", Interim,       &landmarks::FEW,       [35.0, 3000.0],  [0.12, 300.0, 18_000.0]),
    Row::new(Algorithm::Jps,       "jps",       Search,        &jps::Jps,             [100.0, 1000.0], [0.4, 30.0, 30_000.0]),
    Row::new(Algorithm::Jps,       "corners",   Variant,       &jps::Jps,             [60.0, 3000.0],  [0.4, 30.0, 30_000.0]).on_cpu(&jps::OnCorners),
    Row::new(Algorithm::Labels,    "labels",    Search,        &labels::Labels,       [70.0, 1000.0],  [0.15, 25.0, 10_000.0]),
    Row::new(Algorithm::Hpa,       "hpa",       Inexact,       &hpa::Hpa,             [100.0, 1000.0], [0.1, 100.0, 15_000.0]),
    Row::new(Algorithm::Field,     "field",     Shared(Goal),  &field::Field(Goal),   [60.0, 12.0],    [0.5, 0.75, 2000.0]),
    Row::new(Algorithm::Field,     "outward",   Shared(Start), &field::Field(Start),  [60.0, 12.0],    [3.0, 0.75, 2000.0]),
    Row::new(Algorithm::Diffusion, "diffusion", InexactShared, &diffusion::Diffusion, [5.0, 12.0],     [0.02, 0.75, 100.0]),
];

#[rustfmt::skip]
static WITH_LINKS: Table<Layer, Gpu> = &[
    Row::new(Algorithm::AStar,     "linked astar",     Search,       &links::A_STAR,      [25.0, 30_000.0], [1.0, 5e6, 0.0]),
    Row::new(Algorithm::Dijkstra,  "linked dijkstra",  Baseline,     &links::DIJKSTRA,    [20.0, 3000.0],   [1.0, 5e6, 0.0]),
    Row::new(Algorithm::Landmarks, "linked landmarks", Search,       &links::LANDMARKS,   [35.0, 10_000.0], [0.12, 2000.0, 18_000.0]),
    Row::new(Algorithm::Labels,    "linked labels",    Search,       &links::LABELS,      [70.0, 2000.0],   [3.0, 2000.0, 10_000.0]),
    Row::new(Algorithm::Field,     "linked field",     Shared(Goal), &field::Field(Goal), [80.0, 12.0],     [40.0, 0.75, 20_000.0]),
];

#[rustfmt::skip]
pub(crate) static ON_GRAPHS: Table<Graph, Gpu> = &[
    Row::new(Algorithm::AStar,     "astar",     Search,       &graph::A_STAR,    [70.0, 500.0], [0.3, 150.0, 30_000.0]),
    Row::new(Algorithm::Dijkstra,  "dijkstra",  Baseline,     &graph::DIJKSTRA,  [70.0, 500.0], [0.3, 150.0, 20_000.0]),
    Row::new(Algorithm::Landmarks, "landmarks", Search,       &graph::LANDMARKS, [80.0, 500.0], [0.4, 150.0, 50_000.0]),
    Row::new(Algorithm::Labels,    "labels",    Search,       &labels::Labels,   [80.0, 500.0], [0.2, 25.0, 10_000.0]),
    Row::new(Algorithm::Field,     "field",     Shared(Goal), &graph::Trees,     [160.0, 5.0],  [1.5, 0.6, 15_000.0]),
];

#[rustfmt::skip]
pub(crate) static ON_MESHES: Table<NavMesh, Gpu> = &[
    Row::new(Algorithm::AStar,    "astar",    Search,   &mesh::A_STAR,   [400.0, 6000.0], [3.0, 8000.0, 30_000.0]),
    Row::new(Algorithm::Dijkstra, "dijkstra", Baseline, &mesh::DIJKSTRA, [400.0, 6000.0], [3.0, 8000.0, 20_000.0]),
    Row::new(Algorithm::Labels,   "labels",   Search,   &labels::Labels, [120.0, 6000.0], [0.5, 500.0, 10_000.0]),
];

/// The table for `layer`, unless that has links and `settings` ask for what cannot follow them.
pub(crate) fn table_for(layer: &Layer, settings: Settings) -> Result<Table<Layer, Gpu>> {
    if let Some(what) = lack(WITH_LINKS, settings) {
        layer.check_no_links(what)?;
    }
    Ok(if layer.has_links() { WITH_LINKS } else { ON_LAYERS })
}

/// `settings`, unless they ask for what only a grid has.
pub(crate) fn settings_on_graphs(settings: Settings) -> Result<Settings> {
    lack(ON_GRAPHS, settings).map_or(Ok(settings), |what| Err(Error::NeedsGrid(what)))
}

/// Only their algorithm: the paths are straight already, and their lengths need all their points.
pub(crate) fn settings_on_meshes(Settings { algorithm, .. }: Settings) -> Result<Settings> {
    let settings = Settings { algorithm, ..Settings::default() };
    lack(ON_MESHES, settings).map_or(Ok(settings), |what| Err(Error::NotAnyAngle(what)))
}

/// The name of what `settings` ask for, if a plain grid has that and the space of `table` has not.
fn lack<S: Space>(table: Table<S, Gpu>, settings: Settings) -> Option<&'static str> {
    if settings.is_smoothed {
        return Some("smoothing");
    }
    let row = ON_LAYERS.iter().find(|row| row.algorithm == settings.algorithm)?;
    let is_lacking = table.iter().all(|own| own.algorithm != row.algorithm);
    is_lacking.then(|| row.method.title().unwrap_or(row.task.name))
}

/// A unit is a cell.
pub(crate) fn fields_on(layer: &Layer) -> &'static Task {
    static FIELDS: Task = Task { name: "fields", cpu: [50.0, 0.0], gpu: [0.1, 30_000.0, 1000.0] };
    static LINKED: Task =
        Task { name: "linked fields", cpu: [80.0, 0.0], gpu: [30.0, 5e6, 1000.0] };
    if layer.has_links() { &LINKED } else { &FIELDS }
}

/// A unit is a step of one cell.
pub(crate) static DIFFUSING: Task =
    Task { name: "diffusing", cpu: [10.0, 0.0], gpu: [0.015, 0.0, 0.0] };
/// A unit is a substep of one agent, and an item that of all.
pub(crate) static AVOIDING: Task =
    Task { name: "a crowd", cpu: [600.0, 0.0], gpu: [2.5, 60_000.0, 0.0] };
/// A unit is a cell along a line.
pub(crate) static SIGHT: Task = Task { name: "sight", cpu: [4.0, 0.0], gpu: [0.0, 5.0, 0.0] };
/// A unit is a node.
pub(crate) static COST_ROWS: Task =
    Task { name: "cost rows", cpu: [70.0, 0.0], gpu: [0.3, 0.0, 15_000.0] };
