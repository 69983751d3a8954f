//! Applies the [`Backend`] setting: when the GPU is opened, when it is used, and what happens when
//! it fails.

use std::time::Duration;

use crate::gpu::GpuBackend;
use crate::routing::GPU_START_TIME;
use crate::{Backend, DeviceKind, Error};

/// Where some work runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Cpu,
    Gpu,
}

#[derive(Debug)]
pub(crate) enum Selector {
    CpuOnly,
    GpuOnly(GpuBackend),
    /// Automatic, and no GPU has been looked for yet.
    Unopened {
        budget_bytes: u64,
        missed_saving: Duration,
    },
    /// Automatic, with a hardware GPU.
    Either(GpuBackend),
}

impl Selector {
    pub fn new(backend: Backend, budget_bytes: u64) -> Result<Self, Error> {
        Ok(match backend {
            Backend::Cpu => Self::CpuOnly,
            Backend::Gpu => Self::GpuOnly(GpuBackend::open(|_| true, budget_bytes)?),
            Backend::Auto => Self::Unopened { budget_bytes, missed_saving: Duration::ZERO },
        })
    }

    /// The GPU, if one is open.
    pub fn open_gpu(&mut self) -> Option<&mut GpuBackend> {
        match self {
            Self::GpuOnly(gpu) | Self::Either(gpu) => Some(gpu),
            Self::CpuOnly | Self::Unopened { .. } => None,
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

    /// Where work belongs on which a GPU is expected to save `saving`.
    pub fn side_for(&mut self, saving: impl FnOnce() -> Duration) -> Side {
        let saving = match self {
            Self::CpuOnly => return Side::Cpu,
            Self::GpuOnly(_) => return Side::Gpu,
            Self::Unopened { .. } | Self::Either(_) => saving(),
        };
        if saving.is_zero() {
            log::info!("using the CPU: the batch is too small to gain from a GPU");
            return Side::Cpu;
        }
        self.open_if_repaid(saving);
        if matches!(self, Self::Either(_)) { Side::Gpu } else { Side::Cpu }
    }

    /// Runs `work` if `side` is the GPU. `None` leaves it to the CPU.
    pub fn try_on<T>(
        &mut self,
        side: Side,
        work: impl FnOnce(&mut GpuBackend) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        match (side, self) {
            (_, Self::GpuOnly(gpu)) => work(gpu).map(Some),
            (Side::Gpu, Self::Either(gpu)) => {
                Ok(work(gpu).inspect_err(|error| log::warn!("using the CPU: {error}")).ok())
            }
            _ => Ok(None),
        }
    }

    /// Opens a GPU once going without has cost as much time as opening it does.
    fn open_if_repaid(&mut self, saving: Duration) {
        let Self::Unopened { budget_bytes, missed_saving } = self else { return };
        *missed_saving = missed_saving.saturating_add(saving);
        if *missed_saving < GPU_START_TIME {
            log::info!("using the CPU: the work so far is too small to repay starting a GPU");
            return;
        }
        *self = match GpuBackend::open(|kind| kind != DeviceKind::SoftwareGpu, *budget_bytes) {
            Ok(gpu) => Self::Either(gpu),
            Err(Error::NoGpu) => {
                log::info!("using the CPU: there is no hardware GPU");
                Self::CpuOnly
            }
            Err(error) => {
                log::warn!("using the CPU: {error}");
                Self::CpuOnly
            }
        };
    }
}
