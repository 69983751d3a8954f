//! Whether a batch would gain from a GPU.
//!
//! A GPU runs one search more slowly than a core does, and wins only by running many at once. So
//! both sides are estimated from the lengths of the requests, with constants from the crossovers
//! in `docs/performance.md`. A wrong guess costs time, never an answer.

use std::time::Duration;

use pathwave_model::{Guidance, Layer, Request, Status, Triage, Trip};

const SECONDS_PER_CPU_EXPANSION: f64 = 15e-9;
const SECONDS_PER_GPU_BATCH: f64 = 400e-6;
/// A search takes about two steps of the kernel for each cell of its length.
const GPU_SECONDS_PER_CELL_OF_LENGTH: f64 = 4e-6;
const SECONDS_PER_GPU_EXPANSION: f64 = 0.1e-9;
/// The GPU backend finds the end of a partial path on one thread, and the CPU backend on all.
const SECONDS_PER_NEAREST_CELL: f64 = 20e-6;
const N_SAMPLES: usize = 64;

/// About how long it takes to open a GPU and compile the kernels.
pub(crate) const GPU_START_TIME: Duration = Duration::from_millis(300);

/// The time that a GPU, once started, should save on `requests`. Zero if it would be slower.
pub(crate) fn gpu_saving(
    layer: &Layer,
    requests: &[Request],
    guidance: Guidance,
    n_threads: usize,
) -> Duration {
    let sample = requests.iter().step_by(requests.len().div_ceil(N_SAMPLES).max(1));
    let n_sampled = sample.len().max(1) as f64;
    let expansions_for = |length: f64| {
        let spread = if guidance == Guidance::Blind || !layer.is_uniform() { 2.0 } else { 0.4 };
        (spread * length * length + 8.0 * length).min(layer.n_open_cells() as f64)
    };
    let (mut longest, mut sampled_expansions, mut n_partial) = (0.0_f64, 0.0, 0.0);
    let mut triage = Triage::default();
    for request in sample {
        match triage.examine(layer, &request.clone().with_partial(false)) {
            Ok(_) => {}
            Err(Status::GoalBlocked | Status::NoPath) if request.allows_partial() => {
                n_partial += 1.0
            }
            Err(_) => continue,
        }
        let length = length_of(request);
        longest = longest.max(length);
        sampled_expansions += expansions_for(length);
    }

    let scale = requests.len() as f64 / n_sampled;
    let expansions = sampled_expansions * scale;
    let cpu =
        (expansions / n_threads as f64).max(expansions_for(longest)) * SECONDS_PER_CPU_EXPANSION;
    let gpu = SECONDS_PER_GPU_BATCH
        + longest * GPU_SECONDS_PER_CELL_OF_LENGTH
        + expansions * SECONDS_PER_GPU_EXPANSION
        + n_partial * scale * SECONDS_PER_NEAREST_CELL;
    Duration::from_secs_f64((cpu - gpu).max(0.0))
}

/// Like [`gpu_saving`], for `n_fields` distance fields.
pub(crate) fn gpu_saving_on_fields(layer: &Layer, n_fields: usize, n_threads: usize) -> Duration {
    const SECONDS_PER_CPU_CELL: f64 = 40e-9;
    let cpu = (layer.n_open_cells() * n_fields.div_ceil(n_threads)) as f64 * SECONDS_PER_CPU_CELL;
    let gpu = SECONDS_PER_GPU_BATCH + n_fields as f64 * SECONDS_PER_GPU_BATCH / 10.0;
    Duration::from_secs_f64((cpu - gpu).max(0.0))
}

/// Like [`gpu_saving`], for a diffusion that runs until it has crossed the map.
pub(crate) fn gpu_saving_on_diffusion(layer: &Layer, n_threads: usize) -> Duration {
    const SECONDS_PER_CPU_CELL: f64 = 10e-9;
    let extent = layer.extent();
    let cell_steps = extent.area() as f64 * f64::from(extent.width.max(extent.height));
    let cpu = cell_steps / n_threads as f64 * SECONDS_PER_CPU_CELL;
    Duration::from_secs_f64((cpu - SECONDS_PER_GPU_BATCH).max(0.0))
}

/// Like [`gpu_saving`], for HPA*. The CPU builds only the clusters that its searches touch.
pub(crate) fn gpu_saving_on_trips(
    layer: &Layer,
    trips: &[Trip],
    cpu_has_clusters: bool,
    n_threads: usize,
) -> Duration {
    const CPU_SECONDS_PER_CELL_BUILT: f64 = 1e-6;
    const CPU_SECONDS_PER_CELL_OF_LENGTH: f64 = 0.1e-6;
    const GPU_SECONDS_PER_TRIP: f64 = 0.2e-6;
    let sample = trips.iter().step_by(trips.len().div_ceil(N_SAMPLES).max(1));
    let scale = trips.len() as f64 / sample.len().max(1) as f64;
    let lengths = sample.map(|trip| f64::from(trip.start.steps_to(trip.goal)));
    let n_touched = (scale * lengths.clone().map(|length| length * length).sum::<f64>())
        .min(layer.n_open_cells() as f64);
    let building = if cpu_has_clusters { 0.0 } else { n_touched * CPU_SECONDS_PER_CELL_BUILT };
    let cpu = (building + scale * lengths.sum::<f64>() * CPU_SECONDS_PER_CELL_OF_LENGTH)
        / n_threads as f64;
    let gpu = 2.0 * SECONDS_PER_GPU_BATCH + trips.len() as f64 * GPU_SECONDS_PER_TRIP;
    Duration::from_secs_f64((cpu - gpu).max(0.0))
}

/// The fewest steps to the nearest goal.
fn length_of(request: &Request) -> f64 {
    let start = request.start();
    let steps =
        request.goals().iter().map(|goal| goal.x.abs_diff(start.x).max(goal.y.abs_diff(start.y)));
    steps.min().map_or(0.0, f64::from)
}

#[cfg(test)]
mod tests {
    use pathwave_model::{Map, Profile, Terrain};

    use super::*;

    fn saving(n_requests: usize, length: i32) -> Duration {
        let map = Map::from_fn(512, 512, |_| Terrain::OPEN).unwrap();
        let requests = vec![Request::new((0, 0), (length, length / 2)); n_requests];
        gpu_saving(&Layer::new(&map, Profile::default()), &requests, Guidance::Distance, 16)
    }

    #[test]
    fn a_handful_of_requests_stays_on_the_cpu() {
        assert_eq!([saving(0, 400), saving(8, 400), saving(500, 3)], [Duration::ZERO; 3]);
    }

    #[test]
    fn requests_that_need_no_search_count_for_nothing() {
        assert_eq!(saving(20_000, 600), Duration::ZERO);
    }

    #[test]
    fn only_a_large_batch_repays_starting_a_gpu() {
        assert!((Duration::from_nanos(1)..GPU_START_TIME).contains(&saving(1000, 400)));
        assert!(saving(20_000, 400) > GPU_START_TIME);
    }
}
