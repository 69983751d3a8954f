//! The threads, and the one loop that shares a batch out among them.

use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use pathwave_model::{Paths, PathsWriter, Query, Sink, Threads, lock};
use rayon::prelude::*;

/// Enough queries to make up for taking a lock, and few enough to share out evenly.
const MAX_CHUNK: usize = 64;

/// Threads, with search state that is kept between batches.
#[derive(Clone, Debug)]
pub struct Cpu {
    /// Where the work runs.
    pub threads: Threads,
    /// How many of them share the searches of a batch. One always does.
    pub n_workers: usize,
    /// For work in the background: what is dropped once nobody wants its results.
    pub interest: Option<Weak<()>>,
    idle_states: Arc<Mutex<Vec<Box<dyn Any + Send>>>>,
}

/// Aligned so that two threads never write to one cache line.
#[derive(Default)]
#[repr(align(128))]
struct State<T>(T);

/// Where the answer to a query goes: a writer, and the place in it.
pub(crate) type Place<'a, 'w> = (&'a mut PathsWriter<'w>, usize);

impl Cpu {
    /// Works on `threads`.
    pub fn new(threads: Threads) -> Self {
        Self { n_workers: threads.count(), threads, interest: None, idle_states: Arc::default() }
    }

    /// Whether its results will be thrown away, so that they may be left unfinished.
    pub fn is_abandoned(&self) -> bool {
        self.interest.as_ref().is_some_and(|it| it.strong_count() == 0)
    }

    /// Answers each of `queries` into `sink`, until that is closed. `answer` is given its thread's
    /// state and the index of the query, and returns the number of expansions.
    pub(crate) fn answer_each<T: Default + Send + 'static>(
        &self,
        queries: &[Query],
        sink: &Sink,
        answer: impl Fn(&mut T, usize, Place<'_, '_>) -> u64 + Sync,
    ) {
        let n_threads = self.n_workers.max(1);
        let (n_taken, chunk_size) =
            (AtomicUsize::new(0), (queries.len() / (64 * n_threads)).clamp(1, MAX_CHUNK));
        let work = |state: &mut T| {
            let mut answers = Paths::new();
            while !sink.is_closed() {
                let first_ix = n_taken.fetch_add(chunk_size, Relaxed);
                let chunk = first_ix..queries.len().min(first_ix + chunk_size);
                if chunk.is_empty() {
                    break;
                }
                let mut own = PathsWriter::start(&mut answers, chunk.len());
                let n_expansions =
                    chunk.clone().map(|ix| answer(state, ix, (&mut own, ix - first_ix))).sum();
                let request_ixs = queries[chunk].iter().map(|query| query.request_ix as usize);
                sink.write(|writer| writer.copy(request_ixs, answers.iter()));
                sink.advance(answers.len(), n_expansions);
            }
        };
        let work = |_| self.with_state(work);
        match n_threads.min(queries.len()) {
            // Waking another thread would take longer than a short search.
            1 => work(0),
            n_workers => self
                .threads
                .install(|| (0..n_workers).into_par_iter().with_max_len(1).for_each(work)),
        }
    }

    /// Lends `work` a state that earlier work has left, or a new one.
    pub(crate) fn with_state<T: Default + Send + 'static, R>(
        &self,
        work: impl FnOnce(&mut T) -> R,
    ) -> R {
        let mut idle = lock(&self.idle_states);
        let known = idle.iter().rposition(|state| state.is::<State<T>>()).map(|ix| idle.remove(ix));
        drop(idle);
        let mut state: Box<State<T>> = known.and_then(|it| it.downcast().ok()).unwrap_or_default();
        let result = work(&mut state.0);
        lock(&self.idle_states).push(state);
        result
    }
}
