//! Applies the [`Backend`] setting: when the GPU is opened, when it is used, and what happens when
//! it fails.

use std::sync::Arc;
use std::time::Duration;

use crate::gpu::GpuBackend;
use crate::routing::GPU_START_TIME;
use crate::scheduler::Pacer;
use crate::{Backend, DeviceKind, EngineBuilder, Error, Report};

/// Where some work runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Cpu,
    Gpu,
}

#[derive(Debug)]
pub(crate) struct Selector {
    backend: Backend,
    state: State,
    pacer: Option<Arc<Pacer>>,
    /// Why work that was meant for the GPU last ran on the CPU.
    fault: Option<Error>,
    n_faults: u64,
}

#[derive(Debug)]
enum State {
    NoGpu,
    /// No GPU has been looked for yet.
    Unopened {
        gpu_ix: usize,
        budget_bytes: u64,
        missed_saving: Duration,
    },
    Open(Box<GpuBackend>),
}

impl Selector {
    pub fn new(settings: &EngineBuilder) -> Result<Self, Error> {
        let &EngineBuilder { backend, gpu_ix, gpu_memory: budget_bytes, .. } = settings;
        let mut selector =
            Self { backend, state: State::NoGpu, pacer: None, fault: None, n_faults: 0 };
        match (backend, settings.lent.clone()) {
            (Backend::Cpu, _) => {}
            (_, Some(lent)) => selector.adopt(GpuBackend::borrow(lent, budget_bytes))?,
            (Backend::Auto, None) => {
                selector.state =
                    State::Unopened { gpu_ix, budget_bytes, missed_saving: Duration::ZERO }
            }
            (Backend::Gpu | Backend::PreferGpu, None) => {
                selector.adopt(GpuBackend::open(gpu_ix, |_| true, budget_bytes))?
            }
        }
        Ok(selector)
    }

    /// The GPU, if one is open.
    pub fn open_gpu(&mut self) -> Option<&mut GpuBackend> {
        match &mut self.state {
            State::Open(gpu) => Some(gpu),
            State::NoGpu | State::Unopened { .. } => None,
        }
    }

    /// The GPU, for work that has no twin on the CPU.
    #[cfg(feature = "any-wgpu")]
    pub fn demand_gpu(&mut self) -> Result<&mut GpuBackend, Error> {
        self.open_if_repaid(Duration::MAX);
        self.open_gpu().ok_or(Error::NoGpu)
    }

    /// Paces the GPU, also one that is opened later.
    pub fn set_pacer(&mut self, pacer: Option<Arc<Pacer>>) {
        self.open_gpu().into_iter().for_each(|gpu| gpu.set_pacer(pacer.clone()));
        self.pacer = pacer;
    }

    pub fn last_fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }

    /// Returns what adds to a report the fault that has come since, if any has.
    pub fn watch_faults(&self) -> impl FnOnce(&Self, Report) -> Report + use<> {
        let n_before = self.n_faults;
        move |now, report| Report {
            gpu_fault: now.fault.clone().filter(|_| now.n_faults > n_before),
            ..report
        }
    }

    /// Runs `work` on the GPU, unless it belongs on the CPU. A GPU is expected to save `saving`.
    pub fn try_gpu<T>(
        &mut self,
        saving: impl FnOnce() -> Duration,
        work: impl FnOnce(&mut GpuBackend) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let side = self.side_for(saving);
        self.try_on(side, work)
    }

    /// Like [`side_for`](Self::side_for), for a field. A renderer that lends its device wants to bind it.
    pub fn side_for_field(&mut self, saving: impl FnOnce() -> Duration) -> Side {
        if self.open_gpu().is_some_and(|gpu| gpu.is_borrowed()) {
            Side::Gpu
        } else {
            self.side_for(saving)
        }
    }

    /// Where work belongs on which a GPU is expected to save `saving`.
    pub fn side_for(&mut self, saving: impl FnOnce() -> Duration) -> Side {
        let is_automatic = self.backend == Backend::Auto;
        if is_automatic && !matches!(self.state, State::NoGpu) {
            let saving = saving();
            if saving.is_zero() {
                log::info!("using the CPU: the batch is too small to gain from a GPU");
                return Side::Cpu;
            }
            self.open_if_repaid(saving);
        }
        let is_fit = self
            .open_gpu()
            .is_some_and(|gpu| !is_automatic || gpu.kind() != DeviceKind::SoftwareGpu);
        if is_fit { Side::Gpu } else { Side::Cpu }
    }

    /// Runs `work` if `side` is the GPU. `None` leaves it to the CPU, as does a failure where that
    /// is allowed.
    pub fn try_on<T>(
        &mut self,
        side: Side,
        work: impl FnOnce(&mut GpuBackend) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let Some(gpu) = self.open_gpu().filter(|_| side == Side::Gpu) else { return Ok(None) };
        work(gpu).map(Some).or_else(|error| self.recover_from(error).map(|()| None))
    }

    /// Runs `work` on something that only the GPU holds, and that is lost with it.
    pub fn on_resident<T>(
        &mut self,
        work: impl FnOnce(&mut GpuBackend) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let outcome = work(self.open_gpu().ok_or(Error::Lost)?);
        if let Err(error @ Error::Gpu { .. }) = &outcome {
            self.recover_from(error.clone())?;
            self.open_gpu().ok_or(Error::Lost)?;
        }
        outcome
    }

    /// Notes that the CPU takes over after `error`, for good if the device is lost, or else returns it.
    pub fn recover_from(&mut self, error: Error) -> Result<(), Error> {
        if self.backend == Backend::Gpu {
            return Err(error);
        }
        if matches!(error, Error::Gpu { .. }) && self.open_gpu().is_some_and(|gpu| gpu.is_lost()) {
            log::warn!("using the CPU from now on, because the device is lost: {error}");
            self.state = State::NoGpu;
        } else {
            log::warn!("using the CPU: {error}");
        }
        (self.fault, self.n_faults) = (Some(error), self.n_faults + 1);
        Ok(())
    }

    /// Opens a GPU once going without has cost as much time as opening it does.
    fn open_if_repaid(&mut self, saving: Duration) {
        let State::Unopened { gpu_ix, budget_bytes, missed_saving } = &mut self.state else {
            return;
        };
        *missed_saving = missed_saving.saturating_add(saving);
        if *missed_saving < GPU_START_TIME {
            log::info!("using the CPU: the work so far is too small to repay starting a GPU");
            return;
        }
        let opened =
            GpuBackend::open(*gpu_ix, |kind| kind != DeviceKind::SoftwareGpu, *budget_bytes);
        // The automatic backend recovers from every error.
        _ = self.adopt(opened);
    }

    fn adopt(&mut self, opened: Result<GpuBackend, Error>) -> Result<(), Error> {
        self.state = State::NoGpu;
        match opened {
            Ok(mut gpu) => {
                gpu.set_pacer(self.pacer.clone());
                self.state = State::Open(Box::new(gpu));
            }
            Err(Error::NoGpu) if self.backend != Backend::Gpu => {
                log::info!("using the CPU: there is no hardware GPU")
            }
            Err(error) => self.recover_from(error)?,
        }
        Ok(())
    }
}
