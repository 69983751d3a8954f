//! Requests and paths that never leave the GPU.

use std::sync::Arc;

use pathwave_core::{Gpu, InPlaceBatch, InPlaceIndex, InPlaceSpec, wgpu};
use pathwave_model::hpa::ClusterSize;
use pathwave_model::{Layer, Rect, block_on};

use super::engine::Engine;
use crate::runtime::gpu::OnGpu;
use crate::runtime::{Concurrency, Index, Live, Method, Runtime};
use crate::solvers::labels::Labels;
use crate::types::{Algorithm, Error, GpuFault, LayerId, MapVersion, Options, Result};

/// The sizes of a [`GpuBatch`], and how it finds its paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct GpuBatchSpec {
    sizes: InPlaceSpec,
    algorithm: Algorithm,
    cluster_size: ClusterSize,
}

impl GpuBatchSpec {
    /// The most requests of a batch, 131,072.
    pub const MAX_REQUESTS: u32 = InPlaceSpec::MAX_REQUESTS;

    /// For `n_requests` at a time, each answered with up to `max_points` turning points.
    pub fn new(n_requests: u32, max_points: u32) -> Self {
        let sizes = InPlaceSpec {
            n_requests,
            max_points,
            most_points: u32::MAX,
            n_packed: None,
            scratch_bytes: 64 << 20,
        };
        Self { sizes, algorithm: Algorithm::AStar, cluster_size: ClusterSize::default() }
    }

    /// Sets the memory for searches in progress, 64 MiB by default. More lets more run at once.
    pub fn with_scratch_memory(mut self, bytes: u64) -> Self {
        self.sizes.scratch_bytes = bytes;
        self
    }

    /// Chooses [`Algorithm::AStar`], the default, [`Algorithm::Labels`] or [`Algorithm::Hpa`].
    /// [`Algorithm::Auto`] takes labels wherever they can be used and fit, and otherwise A*. It chooses
    /// again at each update, unless labels have once been too large. Packed points need labels, so with
    /// those it fails instead.
    pub fn with_algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm, ..self }
    }

    /// Sets the size of [`Algorithm::Hpa`]'s clusters, which is part of what fixes its paths.
    pub fn with_cluster_size(self, cluster_size: ClusterSize) -> Self {
        Self { cluster_size, ..self }
    }

    /// Asks for only the start of each path and the `n_turns` points after it, as
    /// [`Options::first_turns`] does. With 0 there are costs alone.
    ///
    /// The status and the cost are those of the whole path, and `n_points` counts only the points that are
    /// kept. So a `max_points` of `n_turns + 1` is always enough.
    pub fn with_first_turns(mut self, n_turns: impl Into<Option<u32>>) -> Self {
        self.sizes.most_points = Options::default().first_turns(n_turns).settings.most_points();
        self
    }

    /// Has all paths share room for `n_points`, rather than each have room for its most. It needs labels.
    pub fn with_packed_points(mut self, n_points: u32) -> Self {
        self.sizes.n_packed = Some(n_points);
        self
    }

    fn check(self) -> Result<()> {
        let (InPlaceSpec { n_requests, n_packed, .. }, most) = (self.sizes, Self::MAX_REQUESTS);
        match self.algorithm {
            _ if !(1..=most).contains(&n_requests) => Err(Error::BatchSize { n_requests, most }),
            Algorithm::AStar | Algorithm::Hpa if n_packed.is_some() => {
                Err(Error::BatchSettings("needs labels to pack its paths"))
            }
            Algorithm::AStar | Algorithm::Labels | Algorithm::Hpa | Algorithm::Auto => Ok(()),
            _ => Err(Error::BatchSettings("runs only astar, labels, hpa or auto")),
        }
    }

    fn context<'a>(
        self,
        runtime: &'a mut Runtime<Gpu>,
        live: &'a Live<Layer>,
    ) -> Result<OnGpu<'a>> {
        let settings = Options::from(self.algorithm).cluster_size(self.cluster_size).settings;
        runtime.contexts(live, settings, Concurrency::Alone).1.ok_or(Error::NoGpu)
    }

    /// The index that its algorithm reads, from the cache.
    async fn index(self, cx: &mut OnGpu<'_>) -> Result<Option<InPlaceIndex>> {
        let may_search = self.sizes.n_packed.is_none();
        Ok(match self.algorithm {
            Algorithm::AStar => None,
            // Each overlay would need labels of its own.
            Algorithm::Auto if may_search && cx.live.base.is_some() => None,
            Algorithm::Hpa => Some(InPlaceIndex::Clusters(cx.index().await?)),
            _ => {
                Labels.check(cx.space())?;
                Some(InPlaceIndex::Labels(cx.index().await?))
            }
        })
    }

    /// The same for a batch that has `held` one since before `changed`.
    async fn next_index(
        self,
        cx: &mut OnGpu<'_>,
        held: InPlaceIndex,
        changed: &[Rect],
    ) -> Result<Option<InPlaceIndex>> {
        // If others needed the new version first, the cache has built that and let go of this one. The
        // batch then updates its own, or those others would have to build again after every edit.
        let own = match held {
            InPlaceIndex::Clusters(clusters) => Arc::into_inner(clusters),
            InPlaceIndex::Labels(labels) => {
                drop(labels);
                None
            }
        };
        if let Some(own) = own
            && let Some(clusters) = own.update(cx, changed).await
        {
            return Ok(Some(InPlaceIndex::Clusters(Arc::new(clusters))));
        }
        self.index(cx).await
    }

    /// Runs `set_up` with `index`, or without if that has failed where A* may do.
    async fn set_up<T>(
        &mut self,
        gpu: &mut Gpu,
        index: Result<Option<InPlaceIndex>>,
        mut set_up: impl AsyncFnMut(&mut Gpu, Option<InPlaceIndex>) -> Result<T>,
    ) -> Result<T> {
        let may_pass = self.algorithm == Algorithm::Auto && self.sizes.n_packed.is_none();
        match async { set_up(gpu, index?).await }.await {
            Err(Error::Labels(_)) if may_pass => {}
            // To find that out takes much of a build, which an update in every frame cannot afford.
            Err(error) if may_pass && is_too_large(&error) => self.algorithm = Algorithm::AStar,
            outcome => return outcome,
        }
        set_up(gpu, None).await
    }
}

/// Whether an index has failed for its size, in a budget or on the device.
fn is_too_large(error: &Error) -> bool {
    error.is_lack_of_room() || matches!(error, Error::Gpu { fault: GpuFault::Unsuitable, .. })
}

/// Searches whose requests come from a buffer of yours, whose paths stay in one that you can
/// bind, and whose work is recorded into your encoder. `docs/embedding.md` has the layouts.
///
/// It counts against the memory budget, and must live until what it recorded has been submitted.
#[derive(Debug)]
pub struct GpuBatch {
    layer: LayerId,
    version: MapVersion,
    spec: GpuBatchSpec,
    search: InPlaceBatch,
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
        Ok(self.search.start(encoder, requests, None)?)
    }

    /// Like [`start`](Self::start), for as many of `requests` as the first `u32` of the storage buffer `count`
    /// says. A shader of yours can write that. The others are out of bounds, and do not count as answered.
    ///
    /// # Errors
    /// Also if `count` cannot be bound.
    pub fn start_counted(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        requests: &wgpu::Buffer,
        count: &wgpu::Buffer,
    ) -> Result<()> {
        Ok(self.search.start(encoder, requests, Some(count))?)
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

    /// What finds its paths. It is never [`Algorithm::Auto`].
    pub fn algorithm(&self) -> Algorithm {
        match self.spec.algorithm {
            Algorithm::Auto if self.search.has_labels() => Algorithm::Labels,
            Algorithm::Auto => Algorithm::AStar,
            named => named,
        }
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
    /// If this engine has no such layer or no GPU, the batch is empty or too large, its algorithm
    /// cannot be used, or the memory budget cannot hold it.
    pub fn gpu_batch(&mut self, layer: LayerId, spec: GpuBatchSpec) -> Result<GpuBatch> {
        block_on(self.gpu_batch_async(layer, spec))
    }

    /// The [`async`](crate#async) form of [`gpu_batch`](Self::gpu_batch).
    pub async fn gpu_batch_async(
        &mut self,
        layer: LayerId,
        mut spec: GpuBatchSpec,
    ) -> Result<GpuBatch> {
        spec.check()?;
        let (live, version) = (self.world.layer(layer)?, self.world.version_of(layer)?);
        live.space.check_no_links("a batch on the GPU")?;
        self.runtime.open_gpu(false).await?;
        let mut cx = spec.context(&mut self.runtime, live)?;
        let index = spec.index(&mut cx).await;
        let sizes = spec.sizes;
        let new = async |gpu: &mut Gpu, index| {
            Ok(InPlaceBatch::new(gpu, &live.space, sizes, index).await?)
        };
        let search = spec.set_up(cx.backend, index, new).await?;
        Ok(GpuBatch { layer, version, spec, search })
    }

    /// Brings `batch` up to date with its map. If that has changed, its searches end, and it must be
    /// started again. Submit what it has recorded first.
    ///
    /// It can be called in every frame: the batch keeps its buffers. A* and HPA* work only on the tiles and
    /// clusters that have changed. Labels are repaired on the host, and filled in again on the GPU. The
    /// caller waits for that repair: tens of milliseconds on a large map, and far more among scattered obstacles.
    ///
    /// # Errors
    /// If this engine does not have the batch's layer, its algorithm can no longer be used, or the GPU fails.
    pub fn update_gpu_batch(&mut self, batch: &mut GpuBatch) -> Result<()> {
        block_on(self.update_gpu_batch_async(batch))
    }

    /// The [`async`](crate#async) form of [`update_gpu_batch`](Self::update_gpu_batch).
    pub async fn update_gpu_batch_async(&mut self, batch: &mut GpuBatch) -> Result<()> {
        let live = self.world.layer(batch.layer)?;
        if live.version == batch.version.number {
            return Ok(());
        }
        live.space.check_no_links("a batch on the GPU")?;
        let GpuBatch { version, spec, search, .. } = batch;
        let mut cx = spec.context(&mut self.runtime, live)?;
        let changed = live.changes_since(version.number);
        let index = match search.release_index() {
            Some(held) => match spec.next_index(&mut cx, held, &changed).await {
                // An index that has grown may need the memory that the batch was keeping.
                Err(error) if error.is_lack_of_room() => {
                    search.release_scratch();
                    spec.index(&mut cx).await
                }
                outcome => outcome,
            },
            None => spec.index(&mut cx).await,
        };
        let refresh = async |gpu: &mut Gpu, index| {
            Ok(search.refresh(gpu, &live.space, &changed, index).await?)
        };
        spec.set_up(cx.backend, index, refresh).await?;
        version.number = live.version;
        Ok(())
    }
}
