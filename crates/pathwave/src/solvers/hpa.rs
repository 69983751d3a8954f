//! HPA*. It has two indexes: the clusters, which follow edits, and the stored routes, which do not.

use std::sync::Arc;

use pathwave_cpu::{Cpu, Hierarchy, StoredRoutes};
use pathwave_model::hpa::{Lattice, Wanted};
use pathwave_model::{Batch, Layer, Query, Rect};

use super::astar::length;
use super::pairs;
use crate::runtime::{
    AfterEdit, Estimate, Index, Join, Method, OnCpu, Sample, Selection, Solver, Work,
};
use crate::types::{Result, Settings};

pub(super) struct Hpa;

impl Method<Layer> for Hpa {
    fn title(&self) -> Option<&'static str> {
        Some("HPA*")
    }

    fn work(&self, _: &Layer, sample: &Sample<'_>) -> Work {
        sample.work(length)
    }

    /// Its path may be beyond a bound that the cheapest is within.
    fn is_conclusive(&self) -> bool {
        false
    }

    fn select(&self, selection: Selection<'_, '_, Layer>) -> (Vec<Query>, Option<Join<Layer>>) {
        let Settings { cluster_size, refinement, .. } = selection.settings;
        let short = Lattice::new(selection.space.extent(), cluster_size).short_query();
        pairs::select(selection, short, refinement)
    }
}

/// The goals of `batch`, unless it repeats itself for a benchmark.
fn wanted_by(batch: &Batch) -> Wanted<'_> {
    Wanted::Popular(if batch.goals.period.is_none() { batch.queries() } else { &[] })
}

impl Index<Layer, Cpu> for Hierarchy {
    const AFTER_EDIT: AfterEdit = AfterEdit::Updated;

    fn variant(settings: Settings) -> u32 {
        settings.cluster_size.get()
    }

    /// For all clusters, though each is built only when a query first needs it.
    fn estimate(layer: &Layer, n_threads: usize) -> Estimate {
        let seconds = layer.n_open_cells() as f64 * 1e-6 / n_threads as f64;
        Estimate { bytes: 12 * layer.n_open_cells() as u64, seconds }
    }

    fn bytes(&self) -> Option<u64> {
        Some(self.n_bytes())
    }

    async fn build(cx: &mut OnCpu<'_>) -> Result<Self> {
        // Routes go by the numbers of the nodes, which a fresh build gives out anew.
        cx.discard::<StoredRoutes>();
        Ok(Self::new(cx.space(), cx.settings.cluster_size))
    }

    async fn update(mut self, cx: &mut OnCpu<'_>, changed: &[Rect]) -> Option<Self> {
        self.refresh(cx.space(), changed);
        Some(self)
    }
}

impl Index<Layer, Cpu> for StoredRoutes {
    fn variant(settings: Settings) -> u32 {
        settings.cluster_size.get()
    }

    fn estimate(layer: &Layer, n_threads: usize) -> Estimate {
        Estimate { bytes: 0, ..Hierarchy::estimate(layer, n_threads) }
    }

    fn bytes(&self) -> Option<u64> {
        Some(self.n_bytes())
    }

    async fn build(cx: &mut OnCpu<'_>) -> Result<Self> {
        Ok(Self::new(&*cx.index().await?))
    }
}

/// Stores the routes that `batch` repays and answers it, or without one stores all if they fit.
pub(crate) async fn on_cpu(cx: &mut OnCpu<'_>, batch: Option<Batch>) -> Result<bool> {
    let (hierarchy, mut routes) =
        (cx.index::<Hierarchy>().await?, cx.take::<StoredRoutes>().await?);
    let (room, refinement) = (cx.cache.room() / 2, cx.settings.refinement);
    let work = move |cpu: &Cpu, layer: &Layer| {
        let wanted = batch.as_ref().map_or(Wanted::All, wanted_by);
        let fit = Arc::get_mut(&mut routes)
            .is_some_and(|it| it.store(cpu, layer, &hierarchy, wanted, room));
        batch.iter().for_each(|batch| hierarchy.solve(cpu, layer, &routes, refinement, batch));
        (routes, fit)
    };
    let (routes, fit) = cx.offload(work).await?;
    cx.put(routes);
    Ok(fit)
}

impl Solver<Layer, Cpu> for Hpa {
    type Index = Hierarchy;

    /// A query touches about the square of its length.
    fn share_built(&self, layer: &Layer, work: Work) -> f64 {
        (work.units * work.longest / layer.n_open_cells().max(1) as f64).min(1.0)
    }

    fn complete(&self, cx: &mut OnCpu<'_>, hierarchy: Arc<Hierarchy>) {
        hierarchy.build_clusters(cx.backend, cx.space());
    }

    async fn solve(&self, cx: &mut OnCpu<'_>, _: Arc<Hierarchy>, batch: Batch) -> Result<()> {
        on_cpu(cx, Some(batch)).await.map(drop)
    }
}

#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu {
    use pathwave_core::{Gpu, ResidentHierarchy, ResidentRoutes, Routing};

    use super::*;
    use crate::runtime::Accelerator;
    use crate::runtime::gpu::OnGpu;

    impl Index<Layer, Gpu> for ResidentHierarchy {
        const AFTER_EDIT: AfterEdit = AfterEdit::Updated;

        fn variant(settings: Settings) -> u32 {
            settings.cluster_size.get()
        }

        fn estimate(layer: &Layer, _: usize) -> Estimate {
            let n_cells = layer.extent().area();
            Estimate { bytes: 4 * n_cells as u64, seconds: 400e-6 + n_cells as f64 * 3e-9 }
        }

        fn bytes(&self) -> Option<u64> {
            Some(self.n_bytes())
        }

        async fn build(cx: &mut OnGpu<'_>) -> Result<Self> {
            cx.discard::<ResidentRoutes>();
            let resident = cx.index().await?;
            Ok(Self::new(cx.backend, &cx.live.space, &resident, cx.settings.cluster_size).await?)
        }

        async fn update(self, cx: &mut OnGpu<'_>, changed: &[Rect]) -> Option<Self> {
            let resident = cx.index().await.ok()?;
            self.refresh(cx.backend, &cx.live.space, &resident, changed).await.ok()?
        }
    }

    impl Index<Layer, Gpu> for ResidentRoutes {
        fn variant(settings: Settings) -> u32 {
            settings.cluster_size.get()
        }

        fn estimate(layer: &Layer, _: usize) -> Estimate {
            Estimate { bytes: 0, seconds: layer.extent().area() as f64 * 10e-9 }
        }

        fn bytes(&self) -> Option<u64> {
            Some(self.n_bytes())
        }

        async fn build(cx: &mut OnGpu<'_>) -> Result<Self> {
            Ok(Self::new(&*cx.index().await?))
        }
    }

    pub(crate) async fn store_all(cx: &mut OnGpu<'_>) -> Result<bool> {
        let (layer, size) = (cx.space(), cx.settings.cluster_size);
        on_gpu(cx, None)
            .await
            .map_err(|it| cx.backend.explain(it, || ResidentHierarchy::least_bytes(layer, size)))
    }

    /// Like [`on_cpu`].
    async fn on_gpu(cx: &mut OnGpu<'_>, batch: Option<Batch>) -> Result<bool> {
        let (resident, hierarchy) = (&*cx.index().await?, &*cx.index::<ResidentHierarchy>().await?);
        // The routes make way if a search has no room beside them.
        cx.backend.make_room(hierarchy.bytes_to_search())?;
        let (routing, mut routes) = (
            Routing { layer: cx.space(), resident, hierarchy },
            cx.take::<ResidentRoutes>().await?,
        );
        let mut fit = false;
        if let Some(routes) = Arc::get_mut(&mut routes) {
            fit = routes
                .store(cx.backend, routing, batch.as_ref().map_or(Wanted::All, wanted_by))
                .await?;
            routes
                .prepare_landmarks(cx.backend, routing, batch.as_ref().map_or(&[], Batch::queries))
                .await?;
        }
        cx.put(routes.clone());
        if let Some(batch) = batch {
            routing.solve(cx.backend, &routes, cx.settings.refinement, &batch).await?;
        }
        Ok(fit)
    }

    impl Solver<Layer, Gpu> for Hpa {
        type Index = ResidentHierarchy;

        fn least_bytes(&self, layer: &Layer, settings: Settings, _: usize) -> u64 {
            ResidentHierarchy::least_bytes(layer, settings.cluster_size)
        }

        async fn solve(
            &self,
            cx: &mut OnGpu<'_>,
            _: Arc<ResidentHierarchy>,
            batch: Batch,
        ) -> Result<()> {
            on_gpu(cx, Some(batch)).await.map(drop)
        }
    }
}
