use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pathwave_model::{
    Agent, DiffusionPlan, FieldPlan, FieldWords, Guidance, Layer, Paths, PathsWriter, Rect,
    Request, Scent, Triage, walk,
};
pub use rayon::ThreadPoolBuildError as ThreadPoolError;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::field::FieldSolver;
use crate::search::{Rules, Searcher};

/// Enough requests to make up for taking a lock, and few enough to share out evenly.
const MAX_CHUNK: usize = 64;

/// Requests on one layer.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// Where they are asked.
    pub layer: &'a Layer,
    /// What is asked.
    pub requests: &'a [Request],
    /// A* or Dijkstra.
    pub guidance: Guidance,
}

/// What a batch took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SearchStats {
    /// Cells expanded, counting each time that one was.
    pub expansions: u64,
}

/// A pool of threads, each with search state that it keeps between batches.
#[derive(Debug)]
pub struct Cpu {
    pool: ThreadPool,
    workers: Vec<Worker>,
}

/// Aligned so that two threads never write to one cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Worker {
    triage: Triage,
    searcher: Searcher,
    answers: Paths,
}

impl Cpu {
    /// Starts `n_threads` threads, or one for each core.
    pub fn new(n_threads: Option<NonZeroUsize>) -> Result<Self, ThreadPoolError> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(n_threads.map_or(0, NonZeroUsize::get))
            .thread_name(|index| format!("pathwave-{index}"))
            .build()?;
        let workers = (0..pool.current_num_threads()).map(|_| Worker::default()).collect();
        Ok(Self { pool, workers })
    }

    /// The number of threads.
    pub fn n_threads(&self) -> usize {
        self.workers.len()
    }

    /// Answers `batch` into `paths`, and calls `progress` with the number answered so far.
    pub fn solve(
        &mut self,
        batch: &Batch<'_>,
        paths: &mut Paths,
        progress: impl FnMut(usize) + Send,
    ) -> SearchStats {
        let n_requests = batch.requests.len();
        let rules = Rules::new(batch.layer, batch.guidance);
        let chunk_size = (n_requests / (64 * self.n_threads())).clamp(1, MAX_CHUNK);
        let n_taken = AtomicUsize::new(0);
        let results = Mutex::new((PathsWriter::start(paths, n_requests), 0, progress));

        let work = |worker: &mut Worker| {
            loop {
                let first_ix = n_taken.fetch_add(chunk_size, Relaxed);
                if first_ix >= n_requests {
                    return worker.searcher.take_expansions();
                }
                worker.answer(
                    &rules,
                    &batch.requests[first_ix..n_requests.min(first_ix + chunk_size)],
                );
                let (writer, n_answered, progress) = &mut *lock(&results);
                writer.scatter(first_ix.., &worker.answers);
                *n_answered += worker.answers.len();
                progress(*n_answered);
            }
        };
        let n_workers = self.workers.len().min(n_requests);
        let expansions = match &mut self.workers[..n_workers] {
            // Waking another thread would take longer than a short search.
            [worker] => work(worker),
            workers => self.pool.install(|| workers.par_iter_mut().with_max_len(1).map(work).sum()),
        };
        SearchStats { expansions }
    }

    /// A field for each of `plans`, one to a thread.
    pub fn build_fields(&self, layer: &Layer, plans: &[FieldPlan]) -> Vec<FieldWords> {
        let rules = Rules::new(layer, Guidance::Blind);
        let build = |solver: &mut FieldSolver, plan| solver.build(&rules, plan);
        self.pool.install(|| {
            plans.par_iter().with_max_len(1).map_init(FieldSolver::default, build).collect()
        })
    }

    /// Runs `plan` on `scents`, and returns the directions that climb them and the steps taken.
    pub fn diffuse(
        &self,
        layer: &Layer,
        plan: &DiffusionPlan,
        scents: &mut Vec<Scent>,
    ) -> (FieldWords, u32) {
        self.pool.install(|| crate::diffusion::run(layer, plan, scents))
    }

    /// Moves each of `agents` one step along `field`.
    pub fn walk(&self, agents: &mut [Agent], field: &FieldWords) {
        self.pool.install(|| {
            agents.par_iter_mut().with_min_len(1024).for_each(|agent| walk(agent, field))
        });
    }

    /// Brings `field` up to date with a layer that has changed inside `changed`.
    pub fn repair_field(
        &self,
        layer: &Layer,
        plan: &FieldPlan,
        field: &mut FieldWords,
        changed: &[Rect],
    ) {
        let (rules, mut solver) = (Rules::new(layer, Guidance::Blind), FieldSolver::default());
        let n_changed: usize =
            changed.iter().map(|rect| rect.columns().len() * rect.rows().len()).sum();
        // A repair does several times a build's work for each cell that it touches.
        if field.layout().costs_base == 0 || n_changed > (layer.extent().area() / 8).max(1 << 14) {
            *field = solver.build(&rules, plan);
        } else {
            solver.repair(&rules, plan, field, changed);
        }
    }
}

impl Worker {
    fn answer(&mut self, rules: &Rules<'_>, requests: &[Request]) {
        let mut writer = PathsWriter::start(&mut self.answers, requests.len());
        for (request_ix, request) in requests.iter().enumerate() {
            let found = self.triage.examine(rules.layer, request).and_then(|search| {
                let outcomes = search.outcomes;
                let path = self.searcher.find_path(rules, &search).ok_or(outcomes.beyond_bound)?;
                Ok((outcomes.within_bound, path))
            });
            match found {
                Ok((status, (cost, points))) => writer.answer(request_ix, status, cost, points),
                Err(status) => writer.refuse(request_ix, status),
            }
        }
    }
}

/// A panic in the caller's `progress` is passed on by rayon, and need not be raised twice.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
