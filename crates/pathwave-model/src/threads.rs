//! The one place where the engine starts threads for parallel work.

use std::num::NonZeroUsize;
use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// A pool of threads, or the calling thread alone where none can be started, as in a browser.
#[derive(Clone, Debug, Default)]
pub struct Threads(Option<Arc<ThreadPool>>);

impl Threads {
    /// Starts `count` threads, or one for each core.
    pub fn start(count: Option<NonZeroUsize>) -> Result<Self, ThreadPoolBuildError> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(count.map_or(0, NonZeroUsize::get))
            .thread_name(|index| format!("pathwave-{index}"));
        Ok(Self(if cfg!(target_family = "wasm") { None } else { Some(Arc::new(pool.build()?)) }))
    }

    /// The number of threads.
    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |pool| pool.current_num_threads())
    }

    /// Whether [`spawn`](Self::spawn) returns before its work is done.
    pub fn can_spawn(&self) -> bool {
        self.0.is_some()
    }

    /// Runs `work` so that its parallel iterators use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Runs `work` in the background.
    pub fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        match &self.0 {
            Some(pool) => pool.spawn(work),
            None => work(),
        }
    }
}
