//! Applies the [`Backend`] setting: when the GPU is opened, when it is used, and what happens when
//! it fails.

use std::time::Duration;

use crate::gpu::GpuBackend;
use crate::routing::GPU_START_TIME;
use crate::{Backend, DeviceKind, Error};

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
        let saving = match self {
            Self::CpuOnly => return Ok(None),
            Self::GpuOnly(gpu) => return work(gpu).map(Some),
            Self::Unopened { .. } | Self::Either(_) => saving(),
        };
        if saving.is_zero() {
            log::info!("using the CPU: the batch is too small to gain from a GPU");
            return Ok(None);
        }
        self.open_if_repaid(saving);
        let Self::Either(gpu) = self else { return Ok(None) };
        match work(gpu) {
            Ok(result) => return Ok(Some(result)),
            Err(error) => log::warn!("using the CPU: {error}"),
        }
        Ok(None)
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
