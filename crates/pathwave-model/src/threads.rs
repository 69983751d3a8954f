//! The one place where the engine starts threads for parallel work, or blocks one.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// One thread in this many may be taken for work that nobody waits for.
const THREADS_PER_BACKGROUND: usize = 4;

/// A pool of threads, or the calling thread alone where none can be started, as in a browser.
#[derive(Clone, Debug, Default)]
pub struct Threads(Option<Arc<Pools>>);

#[derive(Debug)]
struct Pools {
    main: ThreadPool,
    /// A pool of its own, as a batch in the same one would wait until its work had run out.
    background: OnceLock<Option<Threads>>,
    /// Each task there holds a clone.
    in_background: Arc<()>,
}

fn start_pool(count: usize, name: &'static str) -> Result<ThreadPool, ThreadPoolBuildError> {
    ThreadPoolBuilder::new()
        .num_threads(count)
        .thread_name(move |index| format!("{name}-{index}"))
        .build()
}

impl Threads {
    /// Starts `count` threads, or one for each core.
    pub fn start(count: Option<NonZeroUsize>) -> Result<Self, ThreadPoolBuildError> {
        if cfg!(target_family = "wasm") {
            return Ok(Self(None));
        }
        start_pool(count.map_or(0, NonZeroUsize::get), "pathwave").map(Self::of)
    }

    fn of(main: ThreadPool) -> Self {
        Self(Some(Arc::new(Pools {
            main,
            background: OnceLock::new(),
            in_background: Arc::default(),
        })))
    }

    /// The number of threads.
    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |pools| pools.main.current_num_threads())
    }

    /// How many of them a batch may keep busy, beside the work in the background.
    pub fn n_free(&self) -> usize {
        let busy = self.0.as_ref().filter(|pools| Arc::strong_count(&pools.in_background) > 1);
        (self.count() - busy.map_or(0, |_| self.count() / THREADS_PER_BACKGROUND)).max(1)
    }

    /// Whether [`spawn`](Self::spawn) returns before its work is done.
    pub fn can_spawn(&self) -> bool {
        self.0.is_some()
    }

    /// Runs `work` so that its parallel iterators use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pools) => pools.main.install(work),
            None => work(),
        }
    }

    /// The result of `work` for each of `items`. Up to `few` are done on this thread.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        few: usize,
        work: impl Fn(&T) -> R + Send + Sync,
    ) -> Vec<R> {
        match &self.0 {
            Some(pools) if items.len() > few => {
                pools.main.install(|| items.par_iter().map(work).collect())
            }
            _ => items.iter().map(work).collect(),
        }
    }

    /// Runs `work` on one of the threads.
    pub fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        match &self.0 {
            Some(pools) => pools.main.spawn(work),
            None => work(),
        }
    }

    /// Runs `work` beside all other, on the few threads that it is given. Without threads it runs at once.
    pub fn spawn_in_background(&self, work: impl FnOnce(&Self) + Send + 'static) {
        let start = || {
            start_pool(self.count().div_ceil(THREADS_PER_BACKGROUND), "pathwave-index")
                .ok()
                .map(Self::of)
        };
        match self
            .0
            .as_ref()
            .and_then(|pools| Some((pools, pools.background.get_or_init(start).clone()?)))
        {
            Some((pools, background)) => {
                let token = pools.in_background.clone();
                background.clone().spawn(move || {
                    work(&background);
                    drop(token);
                });
            }
            None => work(self),
        }
    }
}

/// Runs `work` on a thread of its own, which waits for no other work. Without threads it is not run.
pub fn try_spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new().name(name.into()).spawn(work).map(drop)
}

/// Tells its clones what a future is waiting for, while that future has all else borrowed.
#[derive(Clone, Debug, Default)]
pub struct Flag(Arc<AtomicBool>);

impl Flag {
    /// It stays raised until the result is dropped.
    pub fn raise(&self) -> impl Drop + use<> {
        struct Raised(Flag);

        impl Drop for Raised {
            fn drop(&mut self) {
                self.0.0.store(false, Relaxed);
            }
        }

        self.0.store(true, Relaxed);
        Raised(self.clone())
    }

    /// Whether it is raised.
    pub fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }
}

thread_local! {
    static IS_BLOCKING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `future` to its end. It may then hold its thread up, which on an executor it must not.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_BLOCKING.set(self.0);
        }
    }

    let _restore = Restore(IS_BLOCKING.replace(true));
    pollster::block_on(future)
}

/// Lets the caller report progress, feed the CPU or cancel.
pub async fn yield_now() {
    let mut has_yielded = false;
    std::future::poll_fn(|cx| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// Whether a GPU can be waited for. A browser answers only once the caller has returned.
pub fn can_await_gpu() -> bool {
    !(cfg!(target_family = "wasm") && is_blocking())
}

/// Whether this thread is in [`block_on`].
pub fn is_blocking() -> bool {
    IS_BLOCKING.get()
}
