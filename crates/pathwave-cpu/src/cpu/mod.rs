mod graphs;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pathwave_model::hpa::Refinement;
use pathwave_model::{
    Agent, Cost, DiffusionPlan, FieldPlan, FieldWords, Ground, Guidance, Layer, Paths, PathsWriter,
    Point, Query, Rect, Request, Scent, Search, Segment, Status, Triage, walk,
};
pub use rayon::ThreadPoolBuildError as ThreadPoolError;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::astar::{Rules, Searcher};
use crate::field::FieldSolver;
use crate::graph::GraphSearcher;
use crate::hpa::{Graph, Hierarchy, Router};
use crate::jps::{Jumper, Jumps};
use crate::landmarks::Landmarks;

/// Enough requests to make up for taking a lock, and few enough to share out evenly.
const MAX_CHUNK: usize = 64;
/// Triage of fewer requests takes less time than waking a thread.
const TRIAGE_CHUNK: usize = 4096;

/// Requests on one layer.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// Where they are asked.
    pub layer: &'a Layer,
    /// What is asked.
    pub requests: &'a [Request],
    /// A* or Dijkstra.
    pub guidance: Guidance,
    /// What tightens the bounds of A*.
    pub landmarks: Option<&'a Landmarks>,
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
    router: Router,
    jumper: Jumper,
    graph_searcher: GraphSearcher,
    points: Vec<Point>,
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
        let rules = Rules::new(batch.layer, batch.guidance).with_landmarks(batch.landmarks);
        let requests = batch.requests;
        let mut writer = PathsWriter::start(paths, requests.len());
        self.answer_each(
            requests.len(),
            |ix| ix,
            &mut writer,
            progress,
            |worker, ix, (writer, place)| {
                let found = worker.triage.examine(rules.layer, &requests[ix]).and_then(|search| {
                    let outcomes = search.outcomes;
                    let path =
                        worker.searcher.find_path(&rules, &search).ok_or(outcomes.beyond_bound)?;
                    Ok((outcomes.within_bound, path))
                });
                match found {
                    Ok((status, (cost, points))) => writer.answer(place, status, cost, points),
                    Err(status) => writer.refuse(place, status),
                }
            },
        )
    }

    /// Fills `verdicts` with what `judge` makes of the triage of each request.
    pub fn examine<T: Send>(
        &self,
        layer: &Layer,
        requests: &[Request],
        verdicts: &mut Vec<T>,
        judge: impl Fn(Result<Search<'_>, Status>) -> T + Sync,
    ) {
        let examine = |triage: &mut Triage, request| judge(triage.examine(layer, request));
        if requests.len() <= TRIAGE_CHUNK {
            let mut triage = Triage::default();
            verdicts.clear();
            verdicts.extend(requests.iter().map(|request| examine(&mut triage, request)));
        } else {
            let chunks = requests.par_iter().with_min_len(TRIAGE_CHUNK);
            self.install(|| chunks.map_init(Triage::default, examine).collect_into_vec(verdicts));
        }
    }

    /// Answers the request of each of `items` with `find`, which leaves its path in the buffer.
    pub fn answer_with<T: Sync>(
        &mut self,
        items: &[T],
        request_ix: impl Fn(&T) -> usize + Sync,
        writer: &mut PathsWriter<'_>,
        find: impl Fn(&T, &mut Vec<Point>) -> Result<(Status, Cost), Status> + Sync,
    ) {
        let request_ix = |ix| request_ix(&items[ix]);
        self.answer_each(
            items.len(),
            request_ix,
            writer,
            |_| {},
            |worker, ix, (writer, place)| match find(&items[ix], &mut worker.points) {
                Ok((status, cost)) => writer.answer(place, status, cost, &worker.points),
                Err(status) => writer.refuse(place, status),
            },
        );
    }

    /// Runs `work` so that its parallel iterators use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Works out every cluster of `hierarchy`.
    pub fn build_clusters(&self, layer: &Layer, hierarchy: &Hierarchy) {
        self.install(|| hierarchy.build_clusters(layer));
    }

    /// Stores the routes between all pairs of entrances, and returns false if there are too many.
    pub fn store_routes(&self, (layer, hierarchy): (&Layer, &mut Hierarchy)) -> bool {
        self.install(|| hierarchy.store_all_if_they_fit(layer))
    }

    /// Notes the goals of `queries`, and stores the routes to those that now repay it.
    pub fn store_popular_routes(
        &self,
        (layer, hierarchy): (&Layer, &mut Hierarchy),
        queries: &[Query],
    ) {
        self.install(|| hierarchy.store_for(layer, queries));
    }

    /// Answers `queries`, and calls `progress` with the number answered so far.
    pub fn route(
        &mut self,
        (layer, hierarchy): (&Layer, &Hierarchy),
        queries: &[Query],
        refinement: Refinement,
        writer: &mut PathsWriter<'_>,
        progress: impl FnMut(usize) + Send,
    ) -> SearchStats {
        let graph = Graph { layer, hierarchy };
        let request_ix = |ix: usize| queries[ix].request_ix as usize;
        self.answer_each(queries.len(), request_ix, writer, progress, |worker, ix, place| {
            worker.router.answer(graph, queries[ix], refinement, place);
        })
    }

    /// Like [`route`](Self::route), by jump point search.
    pub fn jump(
        &mut self,
        (layer, jumps): (&Layer, &Jumps),
        queries: &[Query],
        writer: &mut PathsWriter<'_>,
        progress: impl FnMut(usize) + Send,
    ) -> SearchStats {
        let request_ix = |ix: usize| queries[ix].request_ix as usize;
        self.answer_each(
            queries.len(),
            request_ix,
            writer,
            progress,
            |worker, ix, (writer, place)| {
                if let Some(cost) =
                    worker.jumper.find_path(layer, jumps, queries[ix], &mut worker.points)
                {
                    writer.answer(place, Status::Found, cost, &worker.points);
                }
            },
        )
    }

    /// Shares out `n_items` in chunks. `answer` is told where to put each one's answer.
    fn answer_each(
        &mut self,
        n_items: usize,
        request_ix: impl Fn(usize) -> usize + Sync,
        writer: &mut PathsWriter<'_>,
        progress: impl FnMut(usize) + Send,
        answer: impl Fn(&mut Worker, usize, (&mut PathsWriter<'_>, usize)) + Sync,
    ) -> SearchStats {
        let chunk_size = (n_items / (64 * self.n_threads())).clamp(1, MAX_CHUNK);
        let (n_taken, results) = (AtomicUsize::new(0), Mutex::new((writer, 0, progress)));
        let work = |worker: &mut Worker| {
            let mut answers = Paths::new();
            loop {
                let first_ix = n_taken.fetch_add(chunk_size, Relaxed);
                let chunk = first_ix..n_items.min(first_ix + chunk_size);
                if chunk.is_empty() {
                    return worker.searcher.take_expansions()
                        + worker.router.take_expansions()
                        + std::mem::take(&mut worker.jumper.n_expansions)
                        + std::mem::take(&mut worker.graph_searcher.n_expansions);
                }
                let mut own = PathsWriter::start(&mut answers, chunk.len());
                chunk.clone().for_each(|ix| answer(worker, ix, (&mut own, ix - first_ix)));
                let (writer, n_answered, progress) = &mut *lock(&results);
                writer.scatter(chunk.map(&request_ix), &answers);
                *n_answered += answers.len();
                progress(*n_answered);
            }
        };
        let n_workers = self.workers.len().min(n_items);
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

    /// Works out the landmarks of `layer`.
    pub fn build_landmarks(&self, layer: &Layer) -> Landmarks {
        let fields = self.build_fields(layer, &pathwave_model::landmarks::plans(layer));
        self.install(|| Landmarks::new(layer, &fields))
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

    /// The ground along each of `segments`, if the unit can go that way.
    pub fn look(&self, layer: &Layer, segments: &[Segment]) -> Vec<Option<Ground>> {
        self.install(|| {
            segments.par_iter().with_min_len(256).map(|segment| segment.look(layer)).collect()
        })
    }

    /// Straightens every path of `writer`, with the help of something like [`look`](Self::look).
    pub fn smooth<E: Send>(
        &self,
        layer: &Layer,
        writer: &mut PathsWriter<'_>,
        look: impl FnMut(&[Segment]) -> Result<Vec<Option<Ground>>, E> + Send,
    ) -> Result<(), E> {
        self.install(|| crate::smoothing::smooth(layer, writer, look))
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

/// A panic in the caller's `progress` is passed on by rayon, and need not be raised twice.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
