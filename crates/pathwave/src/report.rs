use crate::{Device, Error};

/// Where a batch ran, and what it took. Unlike the answers, these figures vary from run to run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// What ran the searches.
    pub device: Device,
    /// Submissions to the GPU.
    pub launches: u64,
    /// The most bytes of the GPU memory budget that were in use at once.
    pub peak_gpu_bytes: u64,
    /// Cells or nodes expanded, counting each time that one was. Fields count none.
    pub expansions: u64,
    /// What went wrong on the GPU, if the CPU took over. The answers are the same.
    pub gpu_fault: Option<Error>,
}

impl Report {
    /// The report on a batch that ran in these parts. It names the device of the first.
    pub(crate) fn of_parts(parts: impl IntoIterator<Item = Self>, n_threads: usize) -> Self {
        let whole = parts.into_iter().reduce(|mut whole, part| {
            whole.launches += part.launches;
            whole.expansions += part.expansions;
            whole.peak_gpu_bytes = whole.peak_gpu_bytes.max(part.peak_gpu_bytes);
            whole.gpu_fault = whole.gpu_fault.or(part.gpu_fault);
            whole
        });
        whole.unwrap_or_else(|| Self::on_cpu(n_threads, 0))
    }

    pub(crate) fn on_cpu(n_threads: usize, expansions: u64) -> Self {
        Self {
            device: Device::cpu(n_threads),
            launches: 0,
            peak_gpu_bytes: 0,
            expansions,
            gpu_fault: None,
        }
    }
}
