//! What the benchmarks share: their workloads, their stopwatch and the peers.

pub mod contender;
pub mod fields;
pub mod frames;
pub mod graphs;
pub mod orca;
pub mod peer;
pub mod python;
pub mod workload;

use std::time::{Duration, Instant};

use pathwave::{Backend, Engine, EngineBuilder};

/// An engine with the usual budgets of the benchmarks: 2 GiB on each side.
pub fn on(backend: Backend) -> EngineBuilder {
    Engine::builder().backend(backend).gpu_memory(2 << 30).host_memory(2 << 30)
}

/// The same on one core.
pub fn on_one_core() -> EngineBuilder {
    on(Backend::Cpu).threads(std::num::NonZeroUsize::MIN)
}

/// The median time of `n_runs` runs of `work`, after one to warm up, and the last run's result.
pub fn time<T, E>(
    n_runs: usize,
    mut work: impl FnMut() -> Result<T, E>,
) -> Result<(Duration, T), E> {
    let mut result = work()?;
    let mut times = Vec::new();
    for _ in 0..n_runs.max(1) {
        let began = Instant::now();
        let next = work()?;
        times.push(began.elapsed());
        result = next;
    }
    Ok((median(times), result))
}

/// The middle one of `values`, of which there must be some.
pub fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    values.sort_unstable();
    values[values.len() / 2]
}

/// `count` over `elapsed`, in thousands a second.
pub fn thousands_per_second(count: usize, elapsed: Duration) -> f64 {
    count as f64 / elapsed.as_secs_f64() / 1e3
}
