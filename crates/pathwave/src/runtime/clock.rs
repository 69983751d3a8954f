//! Time, as the cost model and the queue see it. Tests play a slow GPU on a clock of their own.

use std::fmt::Debug;
use std::time::Duration;

use futures_util::future::BoxFuture;
use web_time::Instant;

pub(crate) trait Clock: Debug + Send + Sync {
    /// In seconds.
    fn now(&self) -> f64;

    fn sleep_until(&self, time: f64) -> BoxFuture<'static, ()>;
}

/// The system's clock, counted from this instant.
impl Clock for Instant {
    fn now(&self) -> f64 {
        self.elapsed().as_secs_f64()
    }

    fn sleep_until(&self, time: f64) -> BoxFuture<'static, ()> {
        let seconds = (time - self.now()).clamp(0.0, 1e6);
        Box::pin(futures_timer::Delay::new(Duration::from_secs_f64(seconds)))
    }
}

/// The time that a backend has worked: not compiled, allocated or waited for a frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    pub seconds: f64,
    pub n_cold_starts: u64,
}

impl Reading {
    /// `None` if it says nothing of the backend's speed.
    pub fn since(self, earlier: Self) -> Option<f64> {
        (self.n_cold_starts == earlier.n_cold_starts).then_some(self.seconds - earlier.seconds)
    }
}
