//! The two backends with their caches, and what happens when the GPU fails.

use std::num::NonZeroUsize;
use std::sync::Arc;

use futures_channel::oneshot;
use pathwave_cpu::Cpu;
use pathwave_model::{Queries, Space, Threads, block_on};

use super::cache::{AfterEdit, Cache};
use super::clock::Clock;
use super::cost::{CostModel, Side, Subject, Task};
use super::index::{Context, OnCpu};
use super::live::Live;
use super::pacer::Pacer;
use super::processor::{Accelerator, Concurrency, Processor};
use crate::types::{Backend, Error, Reason, Result, Settings, SpaceId};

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
    pub(super) last_choice: Option<(&'static str, Side, Reason)>,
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

pub(super) fn subject<S: Space>(task: &'static Task, live: &Live<S>, side: Side) -> Subject {
    Subject { task, space: live.id, version: live.version, side }
}
