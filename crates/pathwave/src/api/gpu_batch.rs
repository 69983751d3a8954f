//! Requests and paths that never leave the GPU.

use pathwave_core::{InPlaceSearch, InPlaceSpec, wgpu};
use pathwave_model::block_on;

use super::engine::Engine;
use crate::types::{Error, LayerId, MapVersion, Result};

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
    ) -> Result<()> {
        Ok(self.search.start(encoder, requests)?)
    }

    /// Records about `work` [units](crate::FrameBudget::Work) of searching, and at most 2²². Searches
    /// that do not finish go on in the next call.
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
    pub fn gpu_batch(&mut self, layer: LayerId, spec: GpuBatchSpec) -> Result<GpuBatch> {
        block_on(self.gpu_batch_async(layer, spec))
    }

    /// The [`async`](crate#async) form of [`gpu_batch`](Self::gpu_batch).
    pub async fn gpu_batch_async(
        &mut self,
        layer: LayerId,
        spec: GpuBatchSpec,
    ) -> Result<GpuBatch> {
        let (GpuBatchSpec(spec), most) = (spec, GpuBatchSpec::MAX_REQUESTS);
        if !(1..=most).contains(&spec.n_requests) {
            return Err(Error::BatchSize { n_requests: spec.n_requests, most });
        }
        let (live, version) = (self.world.layer(layer)?, self.world.version_of(layer)?);
        self.runtime.open_gpu(false).await?;
        let search =
            InPlaceSearch::new(self.runtime.gpu().ok_or(Error::NoGpu)?, &live.space, spec).await?;
        Ok(GpuBatch { layer, version, search })
    }

    /// Brings `batch` up to date with its map. If that has changed, its searches end, and it must be
    /// started again. Submit what it has recorded first.
    ///
    /// # Errors
    /// If this engine does not have the batch's layer, or the GPU fails.
    pub fn update_gpu_batch(&mut self, batch: &mut GpuBatch) -> Result<()> {
        block_on(self.update_gpu_batch_async(batch))
    }

    /// The [`async`](crate#async) form of [`update_gpu_batch`](Self::update_gpu_batch).
    pub async fn update_gpu_batch_async(&mut self, batch: &mut GpuBatch) -> Result<()> {
        let live = self.world.layer(batch.layer)?;
        if live.version != batch.version.number {
            let (gpu, changed) =
                (self.runtime.gpu().ok_or(Error::NoGpu)?, live.changes_since(batch.version.number));
            batch.search.refresh(gpu, &live.space, &changed).await?;
            batch.version.number = live.version;
        }
        Ok(())
    }
}
