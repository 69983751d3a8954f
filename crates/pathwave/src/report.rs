use crate::Device;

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
}

impl Report {
    /// Adds a further part of the same batch, wherever that ran.
    pub(crate) fn absorb(&mut self, other: &Self) {
        self.launches += other.launches;
        self.expansions += other.expansions;
        self.peak_gpu_bytes = self.peak_gpu_bytes.max(other.peak_gpu_bytes);
    }

    pub(crate) fn on_cpu(n_threads: usize, expansions: u64) -> Self {
        Self { device: Device::cpu(n_threads), launches: 0, peak_gpu_bytes: 0, expansions }
    }
}
