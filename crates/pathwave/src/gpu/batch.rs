//! Requests and paths that never leave the GPU.

use pathwave_core::{InPlaceSearch, InPlaceSpec};

use super::convert;
use crate::{Engine, Error, LayerId, MapVersion, wgpu};

/// The sizes of a [`GpuBatch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct GpuBatchSpec(InPlaceSpec);

impl GpuBatchSpec {
    /// The most requests of a batch, 131,072.
    pub const MAX_REQUESTS: u32 = InPlaceSpec::MAX_REQUESTS;

    /// For `n_requests` at a time, each answered with up to `max_points` turning points.
    pub fn new(n_requests: u32, max_points: u32) -> Self {
        Self(InPlaceSpec { n_requests, max_points, scratch_bytes: 64 << 20 })
    }

    /// Sets the memory for searches in progress, 64 MiB by default. More lets more run at once.
    pub fn with_scratch_memory(self, bytes: u64) -> Self {
        Self(InPlaceSpec { scratch_bytes: bytes, ..self.0 })
    }
}

/// Exact searches whose requests come from a buffer of yours, whose paths stay in one that you can
/// bind, and whose work is recorded into your encoder. `docs/embedding.md` has the layouts.
///
/// It counts against the memory budget, and must live until what it recorded has been submitted.
#[derive(Debug)]
pub struct GpuBatch {
    layer: LayerId,
    version: MapVersion,
    search: InPlaceSearch,
}

impl GpuBatch {
    /// Records the start of a batch, which ends any that is in progress. `requests` is a storage
    /// buffer with a start and a goal for each, as two `vec2i`. One that is off the map is answered at
    /// once, so use such to fill a batch.
    ///
    /// # Errors
    /// If `requests` is too small or cannot be bound.
    pub fn start(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        requests: &wgpu::Buffer,
    ) -> Result<(), Error> {
        self.search.start(encoder, requests).map_err(convert)
    }

    /// Records about `work` [units](crate::FrameBudget::Work) of searching. Searches that do not
    /// finish go on in the next call.
    pub fn search(&self, encoder: &mut wgpu::CommandEncoder, work: u32) {
        self.search.search(encoder, work);
    }

    /// The storage buffer that holds the answers.
    pub fn answers(&self) -> &wgpu::Buffer {
        self.search.answers()
    }

    /// The version of the map that it searches, whatever edits have been made since.
    pub fn map_version(&self) -> MapVersion {
        self.version
    }
}

impl Engine {
    /// Makes a batch on `layer` as it is now, on [`gpu_device`](Self::gpu_device).
    ///
    /// # Errors
    /// If this engine has no such layer or no GPU, the batch is empty or too large, or the memory
    /// budget cannot hold it.
    pub fn gpu_batch(
        &mut self,
        layer: LayerId,
        GpuBatchSpec(spec): GpuBatchSpec,
    ) -> Result<GpuBatch, Error> {
        if !(1..=GpuBatchSpec::MAX_REQUESTS).contains(&spec.n_requests) {
            return Err(Error::BatchSize {
                n_requests: spec.n_requests,
                most: GpuBatchSpec::MAX_REQUESTS,
            });
        }
        let (live, gpu) = (self.world.live(layer)?, self.selector.demand_gpu()?);
        let search = gpu.with_room(|gpu| gpu.new_in_place_search(&live.layer, spec))?;
        Ok(GpuBatch { layer, version: live.version, search })
    }

    /// Brings `batch` up to date with its map. If that has changed, its searches end, and it must be
    /// started again. Submit what it has recorded first.
    ///
    /// # Errors
    /// If this engine does not have the batch's layer, or the GPU fails.
    pub fn update_gpu_batch(&mut self, batch: &mut GpuBatch) -> Result<(), Error> {
        let live = self.world.live(batch.layer)?;
        if live.version != batch.version {
            let (gpu, changed) = (self.selector.demand_gpu()?, live.changes_since(batch.version));
            gpu.gpu
                .refresh_in_place_search(&live.layer, &mut batch.search, &changed)
                .map_err(convert)?;
            batch.version = live.version;
        }
        Ok(())
    }
}
