//! How long searches on a grid should take, from the lengths of their requests.
//!
//! A GPU runs one search more slowly than a core does, and wins only by running many at once. The
//! constants are from the figures in `docs/performance.md`. All times are in seconds.

use pathwave_model::{Cell, Guidance, Layer, Request, Status, Triage};

use crate::method::Method;
use crate::selector::Side;

pub(crate) const SECONDS_PER_GPU_BATCH: f64 = 400e-6;
pub(crate) const N_SAMPLES: usize = 64;
/// A* and landmarks on the GPU find the end of a partial path on one thread.
const SECONDS_PER_NEAREST_CELL: f64 = 20e-6;

/// A few of `requests`, from all over.
pub(crate) fn sample(requests: &[Request]) -> impl ExactSizeIterator<Item = &Request> {
    requests.iter().step_by(requests.len().div_ceil(N_SAMPLES) | 1)
}

/// As the crow flies. The cells may be off the map.
pub(crate) fn steps_between(from: Cell, to: Cell) -> u32 {
    from.x.abs_diff(to.x).max(from.y.abs_diff(to.y))
}

/// The size of one search, or of many together.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    n_searches: f64,
    /// In steps, as the crow flies.
    length: f64,
    /// The cells that A* would expand.
    area: f64,
}

impl Effort {
    pub fn of(layer: &Layer, request: &Request) -> Self {
        let steps = request.goals().iter().map(|&goal| steps_between(request.start(), goal));
        let (extent, length) = (layer.extent(), steps.min().unwrap_or(0));
        Self::across(layer, length.min(extent.width.max(extent.height)).into())
    }

    fn across(layer: &Layer, length: f64) -> Self {
        let spread = if layer.is_uniform() { 0.4 } else { 1.5 };
        Self {
            n_searches: 1.0,
            length,
            area: (spread * length * length + 8.0 * length).min(layer.n_open_cells() as f64),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            n_searches: self.n_searches + other.n_searches,
            length: self.length + other.length,
            area: self.area + other.area,
        }
    }

    fn times(self, factor: f64) -> Self {
        Self {
            n_searches: self.n_searches * factor,
            length: self.length * factor,
            area: self.area * factor,
        }
    }
}

/// A batch, as far as a sample shows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Workload {
    pub total: Effort,
    longest: Effort,
    n_partial: f64,
}

impl Workload {
    pub fn sample(layer: &Layer, requests: &[Request]) -> Self {
        let sample = sample(requests);
        let scale = requests.len() as f64 / sample.len().max(1) as f64;
        let (mut workload, mut triage) = (Self::default(), Triage::default());
        for request in sample {
            match triage.examine(layer, &request.clone().with_partial(false)) {
                Ok(_) => {}
                Err(Status::GoalBlocked | Status::NoPath) if request.allows_partial() => {
                    workload.n_partial += scale
                }
                Err(_) => continue,
            }
            let effort = Effort::of(layer, request);
            workload.total = workload.total.plus(effort.times(scale));
            if effort.length > workload.longest.length {
                workload.longest = effort;
            }
        }
        workload
    }

    /// So many queries across half the map that any set-up is repaid.
    pub fn endless(layer: &Layer) -> Self {
        let longest = Effort::across(layer, (layer.extent().area() as f64).sqrt() / 2.0);
        Self { total: longest.times(1e12), longest, n_partial: 0.0 }
    }
}

/// A layer, and the machine that searches it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast<'a> {
    pub layer: &'a Layer,
    /// The share of the open cells that are jump points.
    pub corner_share: f64,
    /// How many times more jump point searches have expanded than that share suggests.
    pub jump_factor: f64,
    pub n_threads: usize,
}

impl Forecast<'_> {
    pub fn batch(self, method: Method, side: Side, workload: Workload) -> f64 {
        let Workload { total, longest, n_partial } = workload;
        let busy = self.work(method, side, total);
        match side {
            Side::Cpu => busy.max(self.work(method, side, longest) * self.n_threads as f64),
            Side::Gpu if method == Method::Jumps => {
                SECONDS_PER_GPU_BATCH + longest.length * 1.5e-6 + busy
            }
            Side::Gpu => {
                SECONDS_PER_GPU_BATCH
                    + longest.length * 4e-6
                    + busy
                    + n_partial * SECONDS_PER_NEAREST_CELL
            }
        }
    }

    /// What `effort` adds to a batch that keeps the whole of `side` busy.
    pub fn work(self, method: Method, side: Side, effort: Effort) -> f64 {
        let ([cpu, gpu], expansions) = match method {
            Method::Search(Guidance::Blind) => ([15e-9, 0.08e-9], 3.0 * effort.area),
            Method::Search(Guidance::Landmarks) => ([22e-9, 0.1e-9], 0.4 * effort.area),
            Method::Jumps => ([100e-9, 0.45e-9], self.jump_factor * self.jump_points(effort)),
            _ => ([15e-9, 0.08e-9], effort.area),
        };
        let gpu_overhead = if method == Method::Jumps { 0.1e-6 } else { 0.4e-6 };
        expansions * self.shared(side, cpu, gpu)
            + effort.n_searches * self.shared(side, 1e-6, gpu_overhead)
    }

    /// A first guess at the expansions of jump point search.
    pub fn jump_points(self, effort: Effort) -> f64 {
        self.corner_share * effort.area + 0.01 * effort.length + effort.n_searches
    }

    /// The time to build the table of `method`.
    pub fn set_up(self, method: Method, side: Side) -> f64 {
        let n_cells = self.layer.extent().area() as f64;
        match (method, side) {
            (Method::Jumps, Side::Cpu) => n_cells * 15e-9,
            (Method::Jumps, Side::Gpu) => SECONDS_PER_GPU_BATCH + n_cells * 0.5e-9,
            (Method::LANDMARKS, _) => self.first_field(side) + 8.0 * self.further_field(side),
            _ => 0.0,
        }
    }

    /// The time for a lone field.
    pub fn first_field(self, side: Side) -> f64 {
        let n_cells = self.layer.n_open_cells() as f64;
        match side {
            Side::Cpu => n_cells * if self.layer.is_uniform() { 60e-9 } else { 120e-9 },
            Side::Gpu => SECONDS_PER_GPU_BATCH + n_cells.sqrt() * 2.5e-6,
        }
    }

    /// What one more field adds to a batch of them.
    pub fn further_field(self, side: Side) -> f64 {
        let on_gpu = SECONDS_PER_GPU_BATCH / 4.0 + self.layer.extent().area() as f64 * 0.5e-9;
        self.shared(side, self.first_field(Side::Cpu), on_gpu)
    }

    /// The time to follow a field, which the host does.
    pub fn following(self, effort: Effort) -> f64 {
        effort.length * 12e-9 / self.n_threads as f64
    }

    fn shared(self, side: Side, on_one_core: f64, on_gpu: f64) -> f64 {
        match side {
            Side::Cpu => on_one_core / self.n_threads as f64,
            Side::Gpu => on_gpu,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use pathwave_model::{Map, Profile, Terrain};

    use super::*;
    use crate::routing::{self, GPU_START_TIME};

    fn saving(n_requests: usize, length: i32) -> Duration {
        let map = Map::from_fn(512, 512, |_| Terrain::OPEN).unwrap();
        let requests = vec![Request::new((0, 0), (length, length / 2)); n_requests];
        let layer = &Layer::new(&map, Profile::default());
        let forecast = Forecast { layer, corner_share: 0.0, jump_factor: 1.0, n_threads: 16 };
        let on = |side| forecast.batch(Method::A_STAR, side, Workload::sample(layer, &requests));
        routing::saving(on(Side::Cpu), on(Side::Gpu))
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
