//! The two backends, with their caches: when the GPU is opened, when it is used, and what happens
//! when it fails.

use std::fmt::Debug;
use std::future::poll_fn;
use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use futures_channel::oneshot;
use pathwave_cpu::Cpu;
use pathwave_model::{Flag, Queries, Space, Threads, block_on, can_await_gpu};

use super::cache::{AfterEdit, Cache};
use super::clock::{Clock, Reading};
use super::cost::{CostModel, Side, Subject, Task, Work};
use super::index::{Context, OnCpu};
use super::live::Live;
use super::pacer::Pacer;
use crate::types::{Backend, Device, DeviceKind, Error, Reason, Result, Settings, SpaceId};

/// About the seconds that it takes to open a GPU and compile the kernels.
pub(crate) const GPU_START_TIME: f64 = 0.3;

/// Whether both backends work at once. Neither may then hold up the thread that drives the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Concurrency {
    Alone,
    Together,
}

/// What the runtime asks of either backend.
pub(crate) trait Processor: Send + 'static {
    fn set_concurrency(&mut self, concurrency: Concurrency);

    /// Raised while its work waits for a kernel to compile.
    fn compiling(&self) -> Flag {
        Flag::default()
    }

    fn reading(&self, clock: &dyn Clock) -> Reading {
        Reading { seconds: clock.now(), n_cold_starts: 0 }
    }
}

impl Processor for Cpu {
    fn set_concurrency(&mut self, concurrency: Concurrency) {
        self.n_workers = self.threads.n_free() - usize::from(concurrency == Concurrency::Together);
    }
}

/// What the GPU has done in a batch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub launches: u64,
    pub peak_bytes: u64,
}

/// What the runtime asks of a GPU. Tests have a stand-in.
pub(crate) trait Accelerator: Processor + Debug + Sized {
    /// Says which to open.
    type Source: Clone + Debug + Send + Sync;

    /// Its allocator evicts from `cache`. It must not open a software adapter unless it `may_be_slow`.
    fn open(
        source: &Self::Source,
        may_be_slow: bool,
        cache: Cache,
        threads: Threads,
    ) -> impl Future<Output = Result<Self>> + Send;

    fn device(&self) -> Device;

    /// Whether an index of `bytes` in `n_buffers` would leave its searches enough memory.
    fn has_room_for(&self, bytes: u64, n_buffers: u64) -> bool;

    /// A budget that holds `bytes` beside all that cannot be evicted.
    fn budget_for(&self, bytes: u64) -> u64;

    /// Makes an error about the budget name one in which all of the work fits.
    fn explain(&self, mut error: Error, least_bytes: impl FnOnce() -> u64) -> Error {
        if let Error::BudgetTooSmall { needed, .. } = &mut error {
            *needed = self.budget_for(least_bytes()).max(*needed);
        }
        error
    }

    fn set_pacer(&mut self, pacer: Option<Arc<Pacer>>);

    /// Begins a batch, and returns what was used since the last call.
    fn take_usage(&mut self) -> Usage;

    /// Charges the frame for the work that has ended. Returns whether that was all.
    fn settle(&mut self) -> bool;

    /// Waits for all that it was given, and for the kernels of work to come.
    fn finish(&mut self) -> impl Future<Output = Result<()>> + Send;

    fn is_lost(&mut self) -> impl Future<Output = bool> + Send;
}

#[derive(Debug)]
pub(super) enum GpuState<G: Accelerator> {
    Absent(Reason),
    /// With the seconds that having it open would have saved.
    Unopened(G::Source, f64),
    Open(Box<G>),
    /// To the thread that builds an index in the background.
    Lent,
}

/// A build in the background. There is at most one.
#[derive(Debug)]
pub(super) struct Build<G> {
    pub subject: Subject,
    /// Without this, the build ends early and is thrown away.
    pub interest: Option<Arc<()>>,
    pub built: oneshot::Receiver<Built<G>>,
}

#[derive(Debug)]
pub(super) struct Built<G> {
    pub host: Cache,
    pub gpu: Option<Box<G>>,
    pub outcome: std::thread::Result<Result<()>>,
}

/// All that an engine has, beside its spaces.
#[derive(Debug)]
pub(crate) struct Runtime<G: Accelerator> {
    pub(super) policy: Backend,
    pub cpu: Cpu,
    pub(super) gpu: GpuState<G>,
    /// For each side.
    pub(super) caches: [Cache; 2],
    pub(super) model: CostModel,
    pub(super) clock: Arc<dyn Clock>,
    pub(super) pacer: Option<Arc<Pacer>>,
    pub(super) build: Option<Build<G>>,
    /// Why work that was meant for the GPU last ran on the CPU.
    pub fault: Option<Error>,
    pub n_faults: u64,
    /// So that the log says each choice once.
    last_choice: Option<(&'static str, Side, Reason)>,
    pub(super) queries: Queries,
    /// See [`Goals::period`](pathwave_model::Goals::period).
    pub period: Option<NonZeroUsize>,
}

/// A space on the CPU, and on the GPU if one is open.
pub(crate) type Contexts<'a, S, G> = (Context<'a, S, Cpu>, Option<Context<'a, S, G>>);

impl<G: Accelerator> Runtime<G> {
    pub fn new(
        policy: Backend,
        source: G::Source,
        threads: Threads,
        host_bytes: u64,
        clock: Arc<dyn Clock>,
    ) -> Self {
        let gpu = match policy {
            Backend::Cpu => GpuState::Absent(Reason::Requested),
            _ => GpuState::Unopened(source, 0.0),
        };
        Self::with_gpu(policy, gpu, threads, host_bytes, clock)
    }

    /// One that can answer short requests while this is busy: on one thread, and without any index.
    /// `None` if they must run on the GPU.
    pub fn deputy(&self) -> Option<Self> {
        let reason = match self.policy {
            Backend::Cpu => Reason::Requested,
            Backend::Auto => Reason::Busy,
            _ => return None,
        };
        let threads = Threads::start(Some(NonZeroUsize::MIN)).ok()?;
        Some(Self::with_gpu(self.policy, GpuState::Absent(reason), threads, 0, self.clock.clone()))
    }

    fn with_gpu(
        policy: Backend,
        gpu: GpuState<G>,
        threads: Threads,
        host_bytes: u64,
        clock: Arc<dyn Clock>,
    ) -> Self {
        Self {
            policy,
            model: CostModel::new(threads.count()),
            cpu: Cpu::new(threads),
            gpu,
            // The GPU's allocator keeps to the budget, which holds more than indexes.
            caches: [Cache::new(host_bytes), Cache::new(u64::MAX)],
            clock,
            pacer: None,
            build: None,
            fault: None,
            n_faults: 0,
            last_choice: None,
            queries: Queries::default(),
            period: None,
        }
    }

    /// Whether searches may run on the CPU.
    pub fn may_use_cpu(&self) -> bool {
        self.policy != Backend::Gpu
    }

    /// Waits for it, if it is building an index.
    pub fn gpu(&mut self) -> Option<&mut G> {
        if self.is_gpu_lent() {
            block_on(self.finish_background());
        }
        self.gpu_at_hand()
    }

    pub(super) fn is_gpu_lent(&self) -> bool {
        matches!(self.gpu, GpuState::Lent)
    }

    pub fn gpu_at_hand(&mut self) -> Option<&mut G> {
        if let GpuState::Open(gpu) = &mut self.gpu { Some(gpu) } else { None }
    }

    /// Opens the GPU, unless that has been tried.
    pub async fn open_gpu(&mut self, may_be_slow: bool) -> Result<()> {
        let GpuState::Unopened(source, _) = &self.gpu else { return Ok(()) };
        let (cache, threads) = (self.caches[Side::Gpu as usize].clone(), self.cpu.threads.clone());
        match G::open(source, may_be_slow, cache, threads).await {
            Ok(mut gpu) => {
                gpu.set_pacer(self.pacer.clone());
                self.gpu = GpuState::Open(Box::new(gpu));
            }
            Err(Error::NoGpu) if self.policy != Backend::Gpu => {
                self.gpu = GpuState::Absent(Reason::NoGpu)
            }
            Err(error) => {
                self.gpu = GpuState::Absent(Reason::GpuFault);
                self.recover(error).await?;
            }
        }
        Ok(())
    }

    /// The last fault, if there have been more than `n_faults`.
    pub fn fault_since(&self, n_faults: u64) -> Option<Error> {
        self.fault.clone().filter(|_| self.n_faults > n_faults)
    }

    /// Paces the GPU, also one that is opened later.
    pub fn set_pacer(&mut self, pacer: Option<Arc<Pacer>>) {
        self.gpu().into_iter().for_each(|gpu| gpu.set_pacer(pacer.clone()));
        (self.model.is_paced, self.pacer) = (pacer.is_some(), pacer);
    }

    /// Adopts what the background has built, and drops the indexes that edits have made useless.
    pub fn catch_up<S: Space>(&mut self, live: &Live<S>) {
        self.poll_background();
        live.base.iter().for_each(|base| self.catch_up(base));
        let n_caches = if self.is_gpu_lent() { 1 } else { 2 };
        for cache in &self.caches[..n_caches] {
            cache.retain(|key, entry| {
                let is_due = key.space == live.id && entry.version != live.version;
                if !is_due || entry.after_edit != AfterEdit::Dropped {
                    return true;
                }
                let outlasts = (entry.outlasts)(entry, live);
                entry.version = live.version;
                outlasts
            });
        }
    }

    pub fn forget(&mut self, space: SpaceId) {
        self.poll_background();
        self.caches.iter().for_each(|cache| cache.retain(|key, _| key.space != space));
        self.model.forget(space);
        self.abandon_background(space);
    }

    pub fn contexts<'a, S: Space>(
        &'a mut self,
        live: &'a Live<S>,
        settings: Settings,
        concurrency: Concurrency,
    ) -> Contexts<'a, S, G> {
        self.gpu();
        self.contexts_at_hand(live, settings, concurrency)
    }

    pub fn on_cpu<'a, S: Space>(
        &'a mut self,
        live: &'a Live<S>,
        settings: Settings,
    ) -> OnCpu<'a, S> {
        self.contexts_at_hand(live, settings, Concurrency::Alone).0
    }

    /// Like [`contexts`](Self::contexts), but without a GPU that is building an index.
    pub(super) fn contexts_at_hand<'a, S: Space>(
        &'a mut self,
        live: &'a Live<S>,
        settings: Settings,
        concurrency: Concurrency,
    ) -> Contexts<'a, S, G> {
        let Self { cpu: backend, gpu, caches: [on_cpu, on_gpu], .. } = self;
        backend.set_concurrency(concurrency);
        let (cpu, is_inline) = (backend.clone(), false);
        let gpu = match gpu {
            GpuState::Open(gpu) => {
                gpu.set_concurrency(concurrency);
                Some(Context {
                    backend: &mut **gpu,
                    cache: on_gpu,
                    host: on_cpu,
                    cpu: cpu.clone(),
                    live,
                    settings,
                    is_inline,
                })
            }
            _ => None,
        };
        (Context { backend, cache: on_cpu, host: on_cpu, cpu, live, settings, is_inline }, gpu)
    }

    /// The side that all work goes to whatever it takes, if there is one.
    pub(super) fn fixed_side(&self) -> Option<(Side, Reason)> {
        match &self.gpu {
            GpuState::Absent(reason) => Some((Side::Cpu, *reason)),
            GpuState::Lent => Some((Side::Cpu, Reason::Busy)),
            _ if self.may_use_cpu() && !can_await_gpu() => Some((Side::Cpu, Reason::NoGpu)),
            _ if self.policy != Backend::Auto => Some((Side::Gpu, Reason::Requested)),
            GpuState::Open(gpu) if gpu.device().kind == DeviceKind::SoftwareGpu => {
                Some((Side::Cpu, Reason::NoGpu))
            }
            _ => None,
        }
    }

    /// Where work goes on which the GPU should save `seconds`. The GPU is opened once going without
    /// has cost as much time as opening it does.
    pub async fn dispatch(&mut self, seconds: f64) -> Result<(Side, Reason)> {
        if self.fixed_side().is_none() && seconds <= 0.0 {
            return Ok((Side::Cpu, Reason::Fastest));
        }
        if let GpuState::Unopened(_, missed) = &mut self.gpu
            && can_await_gpu()
        {
            *missed += seconds;
            if *missed < GPU_START_TIME {
                return Ok((Side::Cpu, Reason::GpuStartUp));
            }
            self.open_gpu(false).await?;
        }
        Ok(self.fixed_side().unwrap_or((Side::Gpu, Reason::Fastest)))
    }

    /// Where an index is built that the caller has asked for: on the GPU, unless that would have to
    /// wait for a frame.
    pub async fn side_for_building(&mut self) -> Result<Side> {
        let is_spent = self.pacer.as_ref().is_some_and(|it| it.is_spent());
        Ok(self.dispatch(if is_spent { 0.0 } else { f64::INFINITY }).await?.0)
    }

    /// The side that should be faster.
    pub async fn side_for<S: Space>(
        &mut self,
        live: &Live<S>,
        (task, work): (&'static Task, Work),
    ) -> Result<Side> {
        let [cpu, gpu] = [Side::Cpu, Side::Gpu].map(|side| {
            self.in_frames(side, self.model.forecast(subject(task, live, side), work), 0.0).0
        });
        let (side, reason) = self.dispatch(cpu.time.total() - gpu.time.total()).await?;
        if self.last_choice.replace((task.name, side, reason)) != Some((task.name, side, reason)) {
            log::info!(
                "{} on the {} ({reason})",
                task.name,
                if side == Side::Gpu { "GPU" } else { "CPU" }
            );
        }
        Ok(side)
    }

    /// Runs work that is not shared out, on the side that should be faster. With `prefers_gpu` it
    /// stays on one that is open. Otherwise the CPU does brief work while the GPU's kernels compile.
    pub async fn either<S: Space, T>(
        &mut self,
        live: &Live<S>,
        (task, work): (&'static Task, Work),
        prefers_gpu: bool,
        on_gpu: impl AsyncFnOnce(&mut Context<'_, S, G>) -> Result<T>,
        on_cpu: impl AsyncFnOnce(&Cpu) -> T,
    ) -> Result<T> {
        let (side, clock) = (self.side_for(live, (task, work)).await?, self.clock.clone());
        let on_cpu_time = self.model.forecast(subject(task, live, Side::Cpu), work).time.total();
        let may_stand_in =
            self.policy == Backend::Auto && !prefers_gpu && on_cpu_time < GPU_START_TIME;
        if (side == Side::Gpu || prefers_gpu)
            && let Ok(mut cx) = self.on_gpu(live)
        {
            let began = cx.backend.reading(&*clock);
            let interruption = if may_stand_in { cx.backend.compiling() } else { Flag::default() };
            match unless_raised(&interruption, on_gpu(&mut cx)).await {
                None => {}
                Some(Ok(value)) => {
                    let seconds = cx.backend.reading(&*clock).since(began);
                    self.model.observe(subject(task, live, Side::Gpu), work, None, seconds);
                    return Ok(value);
                }
                Some(Err(error)) => self.recover(error).await?,
            }
        }
        let (began, value) = (clock.now(), on_cpu(&self.cpu).await);
        self.model.observe(subject(task, live, Side::Cpu), work, None, Some(clock.now() - began));
        Ok(value)
    }

    /// A space on the GPU, for work on something that only the GPU holds.
    pub fn on_gpu<'a, S: Space>(&'a mut self, live: &'a Live<S>) -> Result<Context<'a, S, G>> {
        self.contexts(live, Settings::default(), Concurrency::Alone).1.ok_or(Error::Lost)
    }

    /// Passes on the outcome of work on something that only the GPU holds, and that is lost with it.
    pub async fn unless_lost<T>(&mut self, outcome: Result<T>) -> Result<T> {
        if let Err(error @ Error::Gpu { .. }) = &outcome {
            self.recover(error.clone()).await?;
            self.gpu().ok_or(Error::Lost)?;
        }
        outcome
    }

    /// Notes that the CPU takes over after `error`, for good if the device is lost, or else returns it.
    pub async fn recover(&mut self, error: Error) -> Result<()> {
        if self.policy == Backend::Gpu {
            return Err(error);
        }
        if let (Error::Gpu { .. }, Some(gpu)) = (&error, self.gpu())
            && gpu.is_lost().await
        {
            log::warn!("using the CPU from now on, because the device is lost: {error}");
            self.caches[Side::Gpu as usize].retain(|_, _| false);
            self.gpu = GpuState::Absent(Reason::GpuFault);
        } else if self.fault.as_ref() != Some(&error) {
            log::warn!("using the CPU: {error}");
        }
        (self.fault, self.n_faults) = (Some(error), self.n_faults + 1);
        Ok(())
    }
}

/// Gives `work` up if it raises `flag`.
async fn unless_raised<T>(flag: &Flag, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|cx| match work.as_mut().poll(cx) {
        Poll::Pending if flag.is_raised() => Poll::Ready(None),
        outcome => outcome.map(Some),
    })
    .await
}

pub(super) fn subject<S: Space>(task: &'static Task, live: &Live<S>, side: Side) -> Subject {
    Subject { task, space: live.id, version: live.version, side }
}
