//! The choice of a backend, played on a clock of its own with stand-ins for both solvers.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Poll, Waker};

use futures_util::future::{BoxFuture, poll_fn};
use pathwave_cpu::Cpu;
use pathwave_model::{
    Batch, Cost, Flag, Layer, Map, Paths, Point, Profile, Query, Request, Search, Status, Threads,
};

use super::backends::Runtime;
use super::cache::Cache;
use super::clock::{Clock, Reading};
use super::cost::{Task, Work};
use super::index::{Context, Estimate, Index};
use super::live::Live;
use super::pacer::Pacer;
use super::processor::{Accelerator, Concurrency, Processor, Usage};
use super::solver::{Method, Role, Row, Sample, Solver, Table};
use crate::types::{
    Algorithm, Backend, Device, DeviceKind, Error, GpuFault, Options, Reason, Report, Result,
    SpaceId,
};

const N_THREADS: usize = 16;
const SIDE: i32 = 256;

thread_local! {
    static NOW: Cell<f64> = const { Cell::new(0.0) };
    static NEXT_ALARM: Cell<f64> = const { Cell::new(f64::INFINITY) };
    /// How many times its guess a search really takes.
    static HARDNESS: Cell<f64> = const { Cell::new(1.0) };
    /// When the GPU's compiler is done: with the kernels of its index, and with those of its search.
    static COMPILED_AT: Cell<[f64; 2]> = const { Cell::new([0.0; 2]) };
    /// What any launch takes beyond its prior. With that set, a batch of a new size has to allocate.
    static DELAY: Cell<f64> = const { Cell::new(0.0) };
    static LARGEST_BATCH: Cell<usize> = const { Cell::new(0) };
    static COMPILING: Flag = Flag::default();
}

#[derive(Debug)]
struct VirtualClock;

impl Clock for VirtualClock {
    fn now(&self) -> f64 {
        NOW.get()
    }

    fn sleep_until(&self, time: f64) -> BoxFuture<'static, ()> {
        Box::pin(poll_fn(move |_| {
            if NOW.get() >= time {
                return Poll::Ready(());
            }
            NEXT_ALARM.set(NEXT_ALARM.get().min(time));
            Poll::Pending
        }))
    }
}

/// Runs `future`, and skips the time in which all of it sleeps.
fn play<T>(future: impl Future<Output = T>) -> T {
    let (mut future, mut cx) = (pin!(future), std::task::Context::from_waker(Waker::noop()));
    loop {
        NEXT_ALARM.set(f64::INFINITY);
        if let Poll::Ready(value) = future.as_mut().poll(&mut cx) {
            return value;
        }
        assert!(NEXT_ALARM.get().is_finite(), "it would wait for ever");
        NOW.set(NEXT_ALARM.get());
    }
}

#[derive(Clone, Copy, Debug)]
struct StandIn {
    /// Against an H200.
    slowdown: f64,
    /// It is lost half way through a chunk.
    fails: bool,
}

impl Processor for StandIn {
    fn set_concurrency(&mut self, _: Concurrency) {}

    fn compiling(&self) -> Flag {
        COMPILING.with(Flag::clone)
    }

    fn reading(&self, clock: &dyn Clock) -> Reading {
        Reading { seconds: clock.now(), n_cold_starts: LARGEST_BATCH.get() as u64 }
    }
}

impl Accelerator for StandIn {
    type Source = Self;

    async fn open(source: &Self, _: bool, _: Cache, _: Threads) -> Result<Self> {
        Ok(*source)
    }

    fn device(&self) -> Device {
        Device { kind: DeviceKind::DiscreteGpu, ..Device::cpu(1) }
    }

    fn has_room_for(&self, _: u64, _: u64) -> bool {
        true
    }

    fn budget_for(&self, bytes: u64) -> u64 {
        bytes
    }

    fn set_pacer(&mut self, _: Option<Arc<Pacer>>) {}

    fn take_usage(&mut self) -> Usage {
        Usage::default()
    }

    fn settle(&mut self) -> bool {
        true
    }

    async fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    async fn is_lost(&mut self) -> bool {
        self.fails
    }
}

/// Its priors are those of A*, times this. On the GPU it really takes the second factor.
struct Played(f64, f64);

const fn row(
    algorithm: Algorithm,
    name: &'static str,
    played: &'static Played,
) -> Row<Layer, StandIn> {
    Row::new(
        algorithm,
        name,
        Role::Search,
        played,
        [15.0, 1000.0],
        [0.08 * played.0, 400.0, 6000.0],
    )
}

static ONE: Table<Layer, StandIn> = &[row(Algorithm::AStar, "astar", &Played(1.0, 1.0))];
/// The one that looks best is the worst.
static THREE: Table<Layer, StandIn> = &[
    row(Algorithm::AStar, "astar", &Played(20.0, 20.0)),
    row(Algorithm::Landmarks, "landmarks", &Played(10.0, 8.0)),
    row(Algorithm::Jps, "jps", &Played(4.0, 60.0)),
];

fn guess(search: &Search<'_>) -> f64 {
    f64::from(search.start.steps_to(search.goals[0])).powi(2)
}

/// The expansions of `batch`, and of its longest search.
fn truth(batch: &Batch) -> (f64, f64) {
    let each = batch.queries().iter().map(|query| HARDNESS.get() * guess(&batch.search(query)));
    each.fold((0.0, 0.0), |(sum, most), units| (sum + units, units.max(most)))
}

/// Answers `n_eighths` of a batch that takes `seconds`. A cost tells which request it is for.
async fn answer(batch: &Batch, seconds: f64, n_eighths: usize) {
    let (began, queries) = (NOW.get(), batch.queries());
    for ix in 0..n_eighths {
        VirtualClock.sleep_until(began + seconds * (ix + 1) as f64 / 8.0).await;
        let part = batch
            .with_queries(queries[queries.len() * ix / 8..queries.len() * (ix + 1) / 8].to_vec());
        for query in part.queries() {
            let request_ix = query.request_ix;
            batch
                .sink
                .write(|it| it.answer(request_ix as usize, Status::Found, Cost(request_ix), &[]));
        }
        batch.sink.advance(part.range.len(), truth(&part).0 as u64);
    }
}

impl Method<Layer> for Played {
    fn work(&self, _: &Layer, sample: &Sample<'_>) -> Work {
        sample.work(guess)
    }
}

impl Solver<Layer, Cpu> for Played {
    type Index = ();

    async fn solve(
        &self,
        cx: &mut Context<'_, Layer, Cpu>,
        _: Arc<()>,
        batch: Batch,
    ) -> Result<()> {
        let ((units, longest), n_threads) = (truth(&batch), cx.backend.n_workers);
        answer(&batch, 30e-6 + (units / n_threads as f64).max(longest) * 20e-9, 8).await;
        Ok(())
    }
}

async fn compile_until(time: f64) {
    let _compiling = COMPILING.with(Flag::raise);
    VirtualClock.sleep_until(time).await;
}

/// It takes no time, once its kernels are there.
struct PlayedIndex;

impl Index<Layer, StandIn> for PlayedIndex {
    fn estimate(_: &Layer, _: usize) -> Estimate {
        Estimate::default()
    }

    async fn build(_: &mut Context<'_, Layer, StandIn>) -> Result<Self> {
        compile_until(COMPILED_AT.get()[0]).await;
        Ok(Self)
    }
}

impl Solver<Layer, StandIn> for Played {
    type Index = PlayedIndex;

    async fn solve(
        &self,
        cx: &mut Context<'_, Layer, StandIn>,
        _: Arc<PlayedIndex>,
        batch: Batch,
    ) -> Result<()> {
        compile_until(COMPILED_AT.get()[1]).await;
        let ((units, longest), StandIn { slowdown, fails }) = (truth(&batch), *cx.backend);
        if DELAY.get() > 0.0 {
            LARGEST_BATCH.set(LARGEST_BATCH.get().max(batch.range.len().next_power_of_two()));
        }
        let seconds = 250e-6
            + DELAY.get()
            + (longest.sqrt() * 5e-6).max(units * self.1 * 0.09e-9)
            + batch.range.len() as f64 * 300e-9;
        answer(&batch, slowdown * seconds, if fails { 4 } else { 8 }).await;
        if fails {
            Err(Error::Gpu { fault: GpuFault::Failed, message: "lost".into() })
        } else {
            Ok(())
        }
    }
}

struct Machine {
    runtime: Runtime<StandIn>,
    live: Live<Layer>,
    table: Table<Layer, StandIn>,
    has_one_goal: bool,
}

impl Machine {
    fn unopened(policy: Backend, gpu: StandIn) -> Self {
        let map = Map::new(SIDE as u32, SIDE as u32, &[1; (SIDE * SIDE) as usize]).unwrap();
        let threads = Threads::start(NonZeroUsize::new(N_THREADS)).unwrap();
        Self {
            runtime: Runtime::new(policy, gpu, threads, u64::MAX, Arc::new(VirtualClock)),
            live: Live::new(SpaceId::unique(), Layer::new(&map, Profile::default()), 0),
            table: ONE,
            has_one_goal: false,
        }
    }

    fn new(policy: Backend, slowdown: f64) -> Self {
        let mut machine = Self::unopened(policy, StandIn { slowdown, fails: false });
        play(machine.runtime.open_gpu(true)).unwrap();
        machine
    }

    /// The seconds that a batch takes. Each request must get its own answer.
    fn run(&mut self, n_requests: usize) -> (f64, Report) {
        let scattered = |ix: i32| ((ix * 89) % (SIDE / 2), (ix * 37 + ix / SIDE) % SIDE);
        let goal = |ix| (SIDE - 1 - scattered(3 * ix).0, scattered(ix / 2).1);
        let request =
            |ix| Request::new(scattered(ix), goal(if self.has_one_goal { 0 } else { ix }));
        let (requests, mut paths) =
            (Vec::from_iter((0..n_requests as i32).map(request)), Paths::new());
        let began = NOW.get();
        let report = play(self.runtime.solve(
            self.table,
            &self.live,
            &requests,
            Options::default(),
            &mut paths,
        ))
        .unwrap();
        assert!(
            paths
                .iter()
                .map(|path| path.cost())
                .eq((0..n_requests as u32).map(|ix| Some(Cost(ix))))
        );
        assert_eq!(report.shares.iter().map(|share| share.n_requests).sum::<usize>(), n_requests);
        (NOW.get() - began, report)
    }
}

fn backends(report: &Report) -> Vec<(Backend, Reason)> {
    report.shares.iter().map(|share| (share.backend, share.backend_reason)).collect()
}

#[test]
fn auto_is_never_much_slower_than_the_better_backend() {
    let mut failures = Vec::new();
    for hardness in [0.05, 1.0, 20.0] {
        HARDNESS.set(hardness);
        for slowdown in [1.0, 4.0, 15.0, 50.0] {
            for n_requests in [1, 30, 300, 3000, 20_000] {
                let alone = |policy| Machine::new(policy, slowdown).run(n_requests).0;
                let (best, mut machine) = (
                    alone(Backend::Cpu).min(alone(Backend::Gpu)),
                    Machine::new(Backend::Auto, slowdown),
                );
                let ratios = Vec::from_iter((0..10).map(|_| machine.run(n_requests).0 / best));
                // A GPU backs the CPU up only once it has been seen to help, so one batch may be off.
                let is_cpu_misjudged = hardness > 1.0 && n_requests <= 30;
                let later = ratios[1..].iter().sum::<f64>() / 9.0;
                if ratios[0] > 1.5 && !is_cpu_misjudged || later > 1.2 {
                    failures.push(format!(
                        "{hardness} {slowdown} {n_requests} {best:.4}: {ratios:.2?}"
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn backends_of_like_speed_share_a_batch() {
    for has_one_goal in [false, true] {
        let start = |policy| Machine { has_one_goal, ..Machine::new(policy, 12.0) };
        let [on_cpu, on_gpu] =
            [Backend::Cpu, Backend::Gpu].map(|policy| start(policy).run(20_000).0);
        let mut machine = start(Backend::Auto);
        let (seconds, report) = (0..4).map(|_| machine.run(20_000)).last().unwrap();
        assert!(seconds < 0.75 * on_cpu.min(on_gpu), "{seconds} beside {on_cpu} and {on_gpu}");
        assert!(
            backends(&report).iter().any(|&(_, reason)| reason == Reason::Helping),
            "{report:?}"
        );
    }
}

#[test]
fn the_cpu_takes_over_from_a_gpu_that_hangs() {
    let (seconds, report) = Machine::new(Backend::Auto, 1e9).run(20_000);
    assert!(seconds < 1.3 * Machine::new(Backend::Cpu, 1.0).run(20_000).0);
    assert_eq!(backends(&report), [(Backend::Cpu, Reason::Overdue)]);
}

#[test]
fn the_cpu_answers_while_kernels_compile() {
    let on_cpu = Machine::new(Backend::Cpu, 1.0).run(1000).0;
    for delays in [[3.0, 0.0], [0.0, 3.0]] {
        let (mut machine, began) = (Machine::new(Backend::Auto, 1.0), NOW.get());
        COMPILED_AT.set(delays.map(|it| began + it));
        while NOW.get() < began + 3.0 {
            let seconds = machine.run(1000).0;
            assert!(seconds < 2.0 * on_cpu, "{delays:?}: {seconds} beside {on_cpu}");
        }
        assert!(
            (0..2000).any(|_| backends(&machine.run(1000).1) == [(Backend::Gpu, Reason::Fastest)])
        );
    }
}

#[test]
fn the_gpu_takes_a_long_batch_back_once_its_kernels_are_there() {
    HARDNESS.set(20.0);
    let on_gpu = Machine::new(Backend::Gpu, 1.0).run(20_000).0;
    assert!(Machine::new(Backend::Cpu, 1.0).run(20_000).0 > 5.0 * (on_gpu + 0.3));
    COMPILED_AT.set([NOW.get() + 0.3, 0.0]);
    let seconds = Machine::new(Backend::Auto, 1.0).run(20_000).0;
    assert!(seconds < 1.2 * (on_gpu + 0.3), "{seconds} beside {on_gpu}");
}

#[test]
fn a_first_batch_is_still_shared_after_a_wait_for_kernels() {
    HARDNESS.set(20.0);
    let [on_cpu, on_gpu] =
        [Backend::Cpu, Backend::Gpu].map(|it| Machine::new(it, 12.0).run(20_000).0);
    let mut machine = Machine::new(Backend::Auto, 12.0);
    (0..3).for_each(|_| _ = machine.run(20_000));
    machine.runtime.caches.iter().for_each(|cache| cache.retain(|_, _| false));
    COMPILED_AT.set([NOW.get() + 0.3, 0.0]);
    let seconds = machine.run(20_000).0;
    assert!(seconds < 0.75 * on_cpu.min(on_gpu), "{seconds} beside {on_cpu} and {on_gpu}");
}

#[test]
fn brief_work_goes_to_the_cpu_while_its_kernels_compile() {
    static TASK: Task = Task { name: "fields", cpu: [50.0, 0.0], gpu: [0.1, 0.0, 0.0] };
    let side_for = |policy, units, prefers_gpu| {
        let Machine { mut runtime, live, .. } = Machine::new(policy, 1.0);
        let on_gpu = async |_: &mut Context<'_, Layer, StandIn>| {
            compile_until(NOW.get() + 3.0).await;
            Ok(Backend::Gpu)
        };
        let work = (&TASK, Work::of(1, units));
        play(runtime.either(&live, work, prefers_gpu, on_gpu, async |_| Backend::Cpu)).unwrap()
    };
    assert_eq!(side_for(Backend::Auto, 1e6, false), Backend::Cpu);
    assert_eq!(side_for(Backend::Auto, 1e9, false), Backend::Gpu);
    assert_eq!(side_for(Backend::Auto, 1e6, true), Backend::Gpu);
    assert_eq!(side_for(Backend::PreferGpu, 1e6, false), Backend::Gpu);
}

#[test]
fn the_cpu_answers_only_what_a_lost_gpu_has_left() {
    for policy in [Backend::Auto, Backend::PreferGpu] {
        let mut machine = Machine::new(policy, 1.0);
        machine.run(8000);
        machine.runtime.gpu().unwrap().fails = true;
        let (_, report) = machine.run(8000);
        assert_eq!(
            Vec::from_iter(report.shares.iter().map(|share| share.n_requests)),
            [4000, 4000]
        );
        assert!(report.gpu_fault.is_some());
        assert_eq!(backends(&machine.run(8000).1), [(Backend::Cpu, Reason::GpuFault)]);
    }
}

#[test]
fn a_gpu_is_opened_once_going_without_has_cost_as_much() {
    let mut machine = Machine::unopened(Backend::Auto, StandIn { slowdown: 1.0, fails: false });
    assert_eq!(backends(&machine.run(1).1), [(Backend::Cpu, Reason::Fastest)]);
    let runs = std::iter::repeat_with(|| machine.run(1000)).take(100);
    let without =
        runs.take_while(|(_, report)| backends(report) == [(Backend::Cpu, Reason::GpuStartUp)]);
    let seconds: f64 = without.map(|(seconds, _)| seconds).sum();
    assert!((0.2..0.5).contains(&seconds), "{seconds}");
    assert_eq!(backends(&machine.run(1000).1), [(Backend::Gpu, Reason::Fastest)]);
}

#[test]
fn a_gpu_that_was_slow_for_a_while_is_used_again() {
    let mut machine = Machine::new(Backend::Auto, 500.0);
    (0..5).for_each(|_| _ = machine.run(1000));
    assert_eq!(backends(&machine.run(1000).1), [(Backend::Cpu, Reason::Fastest)]);
    machine.runtime.gpu().unwrap().slowdown = 1.0;
    assert!((0..2000).any(|_| backends(&machine.run(1000).1) == [(Backend::Gpu, Reason::Fastest)]));
}

#[test]
fn trials_find_the_fastest_algorithm_within_the_first_batch() {
    for slowdown in [1.0, 50.0] {
        let with = |table| Machine { table, ..Machine::new(Backend::Gpu, slowdown) };
        let (best, mut machine) = (with(&THREE[1..2]).run(50_000).0, with(THREE));
        let ratios = Vec::from_iter((0..5).map(|_| machine.run(50_000).0 / best));
        // An algorithm whose trial was far slower than its forecast gets another in the second batch.
        let limits = [2.5, 1.1, 1.05, 1.05, 1.05];
        assert!(
            ratios.iter().zip(limits).all(|(&ratio, limit)| ratio < limit),
            "{slowdown}: {ratios:?}"
        );
    }
}

#[test]
fn a_long_latency_is_not_taken_for_a_low_rate() {
    static TWO: Table<Layer, StandIn> = &[
        row(Algorithm::AStar, "astar", &Played(40.0, 40.0)),
        row(Algorithm::Landmarks, "landmarks", &Played(10.0, 10.0)),
    ];
    DELAY.set(25e-3);
    let with = |table| Machine { table, ..Machine::new(Backend::Gpu, 1.0) };
    let (best, mut machine) = (with(&TWO[1..]).run(50_000).0, with(TWO));
    LARGEST_BATCH.set(0);
    let typical = Query {
        start: Point::new(0, 0),
        goal: Point::new(99, 0),
        bound: Cost::MAX.0,
        request_ix: 0,
    };
    play(machine.runtime.prepare(TWO, &machine.live, Default::default(), typical)).unwrap();
    let ratios = Vec::from_iter((0..5).map(|_| machine.run(50_000).0 / best));
    assert!(ratios[0] < 1.15 && ratios[1..].iter().all(|&it| it < 1.02), "{ratios:?}");
}
