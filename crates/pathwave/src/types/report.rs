use std::fmt;

use super::device::{Backend, Device, DeviceKind};
use super::error::Error;
use super::options::Algorithm;

/// Where a batch ran, and what it took. Unlike the answers, these figures vary from run to run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// What ran the searches, or most of them.
    pub device: Device,
    /// Who answered how many requests, and why. Those that needed no search are in no share.
    pub shares: Vec<Share>,
    /// Submissions to the GPU.
    pub launches: u64,
    /// The most bytes of the GPU memory budget that were in use at once.
    pub peak_gpu_bytes: u64,
    /// Cells or nodes expanded, counting each time that one was. Fields count none, and labels
    /// the vertices that they look at.
    pub expansions: u64,
    /// What went wrong on the GPU, if the CPU took over. The answers are the same.
    pub gpu_fault: Option<Error>,
}

/// The requests of a batch that one algorithm answered on one backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// How many.
    pub n_requests: usize,
    /// Never [`Algorithm::Auto`].
    pub algorithm: Algorithm,
    /// Why that algorithm.
    pub algorithm_reason: Reason,
    /// [`Backend::Cpu`] or [`Backend::Gpu`].
    pub backend: Backend,
    /// Why that backend.
    pub backend_reason: Reason,
}

/// Why an algorithm or a backend was used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// It was asked for.
    Requested,
    /// It was forecast to be the fastest.
    Fastest,
    /// A few requests went ahead, to measure the algorithm on this map.
    Trial,
    /// Many requests have the same goals.
    SharedGoals,
    /// The algorithm before does not take such requests, or had no room.
    Fallback,
    /// The batch ends sooner with both backends at work.
    Helping,
    /// There is no hardware GPU.
    NoGpu,
    /// The work so far is too small to repay starting a GPU.
    GpuStartUp,
    /// The frame's GPU budget was spent.
    FrameBudget,
    /// The GPU was building an index, or the engine was at work on far longer requests.
    Busy,
    /// The other backend took longer than was forecast.
    Overdue,
    /// The GPU failed, or its budget is too small.
    GpuFault,
    /// Many requests have the same start.
    SharedStart,
}

impl Report {
    pub(crate) fn new(device: Device) -> Self {
        let shares = Vec::new();
        Self { device, shares, launches: 0, peak_gpu_bytes: 0, expansions: 0, gpu_fault: None }
    }

    /// Adds the report on a further batch.
    pub fn merge(&mut self, other: Self) {
        other.shares.into_iter().for_each(|share| self.add_share(share));
        if self.is_mostly_on_gpu() == Some(self.device.kind == DeviceKind::Cpu) {
            self.device = other.device;
        }
        self.launches += other.launches;
        self.expansions += other.expansions;
        self.peak_gpu_bytes = self.peak_gpu_bytes.max(other.peak_gpu_bytes);
        self.gpu_fault = self.gpu_fault.take().or(other.gpu_fault);
    }

    pub(crate) fn add_share(&mut self, share: Share) {
        let is_like = |it: &&mut Share| Share { n_requests: share.n_requests, ..**it } == share;
        match self.shares.iter_mut().find(is_like) {
            Some(like) => like.n_requests += share.n_requests,
            None => self.shares.extend(Some(share).filter(|share| share.n_requests > 0)),
        }
    }

    /// `None` if nothing was searched.
    pub(crate) fn is_mostly_on_gpu(&self) -> Option<bool> {
        let on = |backend| {
            self.shares.iter().filter(move |it| it.backend == backend).map(|it| it.n_requests)
        };
        (!self.shares.is_empty()).then(|| on(Backend::Gpu).sum::<usize>() >= on(Backend::Cpu).sum())
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Requested => "as asked",
            Self::Fastest => "forecast to be fastest",
            Self::Trial => "to measure it",
            Self::SharedGoals => "many share their goals",
            Self::SharedStart => "many share their start",
            Self::Fallback => {
                "the chosen algorithm does not take such requests, or its index does not fit"
            }
            Self::Helping => "both backends together are faster",
            Self::NoGpu => "there is no hardware GPU",
            Self::GpuStartUp => "too little work to repay starting a GPU",
            Self::FrameBudget => "the frame's GPU budget was spent",
            Self::Busy => "an index or longer requests held the engine up",
            Self::Overdue => "the other backend fell behind",
            Self::GpuFault => "the GPU could not do it",
        })
    }
}
