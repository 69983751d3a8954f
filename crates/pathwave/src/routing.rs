//! How much time a GPU, once started, should save on work other than the searches that `forecast`
//! covers. It is zero if the GPU would be slower. A wrong guess costs time, never an answer.

use std::time::Duration;

use pathwave_model::graph::{Graph, Guide};
use pathwave_model::{Layer, Query, Segment};

use crate::forecast::{N_SAMPLES, SECONDS_PER_GPU_BATCH};

/// About how long it takes to open a GPU and compile the kernels.
pub(crate) const GPU_START_TIME: Duration = Duration::from_millis(300);

/// From the seconds that each side should take.
pub(crate) fn saving(cpu: f64, gpu: f64) -> Duration {
    Duration::try_from_secs_f64((cpu - gpu).max(0.0)).unwrap_or(Duration::MAX)
}

/// For `n_fields` distance fields.
pub(crate) fn gpu_saving_on_fields(layer: &Layer, n_fields: usize, n_threads: usize) -> Duration {
    const SECONDS_PER_CPU_CELL: f64 = 40e-9;
    let cpu = (layer.n_open_cells() * n_fields.div_ceil(n_threads)) as f64 * SECONDS_PER_CPU_CELL;
    let gpu = SECONDS_PER_GPU_BATCH + n_fields as f64 * SECONDS_PER_GPU_BATCH / 10.0;
    saving(cpu, gpu)
}

/// For a diffusion that runs until it has crossed the map.
pub(crate) fn gpu_saving_on_diffusion(layer: &Layer, n_threads: usize) -> Duration {
    const SECONDS_PER_CPU_CELL: f64 = 10e-9;
    let extent = layer.extent();
    let cell_steps = extent.area() as f64 * f64::from(extent.width.max(extent.height));
    let cpu = cell_steps / n_threads as f64 * SECONDS_PER_CPU_CELL;
    saving(cpu, SECONDS_PER_GPU_BATCH)
}

/// For HPA*. The CPU builds only the clusters that its searches touch.
pub(crate) fn gpu_saving_on_queries(
    layer: &Layer,
    queries: &[Query],
    cpu_has_clusters: bool,
    n_threads: usize,
) -> Duration {
    const CPU_SECONDS_PER_CELL_BUILT: f64 = 1e-6;
    const CPU_SECONDS_PER_CELL_OF_LENGTH: f64 = 0.1e-6;
    const GPU_SECONDS_PER_QUERY: f64 = 0.2e-6;
    let sample = queries.iter().step_by(queries.len().div_ceil(N_SAMPLES).max(1));
    let scale = queries.len() as f64 / sample.len().max(1) as f64;
    let lengths = sample.map(|query| f64::from(query.start.steps_to(query.goal)));
    let n_touched = (scale * lengths.clone().map(|length| length * length).sum::<f64>())
        .min(layer.n_open_cells() as f64);
    let building = if cpu_has_clusters { 0.0 } else { n_touched * CPU_SECONDS_PER_CELL_BUILT };
    let cpu = (building + scale * lengths.sum::<f64>() * CPU_SECONDS_PER_CELL_OF_LENGTH)
        / n_threads as f64;
    let gpu = 2.0 * SECONDS_PER_GPU_BATCH + queries.len() as f64 * GPU_SECONDS_PER_QUERY;
    saving(cpu, gpu)
}

/// For lines of sight.
pub(crate) fn gpu_saving_on_sight(segments: &[Segment], n_threads: usize) -> Duration {
    const CPU_SECONDS_PER_STEP: f64 = 4e-9;
    const GPU_SECONDS_PER_SEGMENT: f64 = 5e-9;
    let n_steps: u64 = segments.iter().map(|segment| u64::from(segment.n_steps())).sum();
    let cpu = n_steps as f64 * CPU_SECONDS_PER_STEP / n_threads as f64;
    let gpu = SECONDS_PER_GPU_BATCH + segments.len() as f64 * GPU_SECONDS_PER_SEGMENT;
    saving(cpu, gpu)
}

/// For `n_searches` on a graph.
pub(crate) fn gpu_saving_on_graph(
    (graph, guide): (&Graph, Guide<'_>),
    n_searches: usize,
    n_threads: usize,
) -> Duration {
    const CPU_SECONDS_PER_NODE: f64 = 70e-9;
    const GPU_SECONDS_PER_NODE: f64 = 0.3e-9;
    const GPU_SECONDS_PER_ARC_OF_LENGTH: f64 = 15e-6;
    let share = match guide {
        Guide::Blind => 0.5,
        Guide::Positions(_) => 0.25,
        Guide::Landmarks(..) => 0.06,
    };
    let n_nodes = f64::from(graph.n_nodes());
    let cpu = n_searches.div_ceil(n_threads) as f64 * share * n_nodes * CPU_SECONDS_PER_NODE;
    let gpu = SECONDS_PER_GPU_BATCH
        + n_nodes.sqrt() * GPU_SECONDS_PER_ARC_OF_LENGTH
        + n_searches as f64 * share * n_nodes * GPU_SECONDS_PER_NODE;
    saving(cpu, gpu)
}

/// Whether `n_searches` on a graph save more than its landmarks take: nine trees on one thread.
pub(crate) fn landmarks_repay_on_graph(n_searches: usize, n_threads: usize) -> bool {
    n_searches >= 32 * n_threads
}
