//! A* and Dijkstra's algorithm on a grid: one search for each query, whatever it asks.

use std::sync::Arc;

use pathwave_cpu::{Cpu, astar};
use pathwave_model::{Batch, Guidance, Layer, Search};

use crate::runtime::{Method, OnCpu, Sample, Solver, Work, spread};
use crate::types::Result;

pub(crate) struct BestFirst<const IS_GUIDED: bool>;

pub(super) const A_STAR: BestFirst<true> = BestFirst;
pub(super) const DIJKSTRA: BestFirst<false> = BestFirst;

/// The steps to the nearest goal, as the crow flies.
pub(super) fn length(search: &Search<'_>) -> f64 {
    spread(search.goals).map(|&goal| search.start.steps_to(goal)).min().unwrap_or(0).into()
}

/// A guess at the cells that A* expands.
pub(super) fn area(layer: &Layer, search: &Search<'_>) -> f64 {
    let (length, width) = (length(search), if layer.is_uniform() { 0.4 } else { 1.5 });
    (length * (width * length + 8.0)).min(layer.n_open_cells() as f64) + search.goals.len() as f64
}

impl<const IS_GUIDED: bool> BestFirst<IS_GUIDED> {
    pub const GUIDANCE: Guidance = if IS_GUIDED { Guidance::Distance } else { Guidance::Blind };
}

impl<const IS_GUIDED: bool> Method<Layer> for BestFirst<IS_GUIDED> {
    fn work(&self, layer: &Layer, sample: &Sample<'_>) -> Work {
        sample.work(|search| area(layer, search) * if IS_GUIDED { 1.0 } else { 3.0 })
    }
}

impl<const IS_GUIDED: bool> Solver<Layer, Cpu> for BestFirst<IS_GUIDED> {
    type Index = ();

    async fn solve(&self, cx: &mut OnCpu<'_>, _: Arc<()>, batch: Batch) -> Result<()> {
        cx.offload(move |cpu, layer| astar::solve(cpu, layer, Self::GUIDANCE, None, &batch)).await
    }
}

#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu {
    use pathwave_core::astar::{self, Searched};
    use pathwave_core::{Gpu, ResidentLayer};
    use pathwave_model::Rect;

    use super::*;
    use crate::runtime::gpu::OnGpu;
    use crate::runtime::{Accelerator, AfterEdit, Estimate, Index};
    use crate::types::Settings;

    impl Index<Layer, Gpu> for ResidentLayer {
        const AFTER_EDIT: AfterEdit = AfterEdit::Updated;

        fn estimate(layer: &Layer, _: usize) -> Estimate {
            Estimate { bytes: Self::bytes_for(layer), seconds: layer.extent().area() as f64 * 1e-9 }
        }

        async fn build(cx: &mut OnGpu<'_>) -> Result<Self> {
            Ok(Self::upload(cx.backend, &cx.live.space).await?)
        }

        async fn update(self, cx: &mut OnGpu<'_>, changed: &[Rect]) -> Option<Self> {
            self.refresh(cx.backend, &cx.live.space, changed).await.ok().map(|()| self)
        }
    }

    /// The GPU's copy of the layer, for work that takes `least_bytes` together with it.
    pub(crate) async fn layer_for(
        cx: &mut OnGpu<'_>,
        least_bytes: u64,
    ) -> Result<Arc<ResidentLayer>> {
        cx.index().await.map_err(|error| cx.backend.explain(error, || least_bytes))
    }

    impl<const IS_GUIDED: bool> Solver<Layer, Gpu> for BestFirst<IS_GUIDED> {
        type Index = ResidentLayer;

        fn least_bytes(&self, layer: &Layer, _: Settings, most_goals: usize) -> u64 {
            astar::least_bytes(layer, most_goals)
        }

        async fn solve(
            &self,
            cx: &mut OnGpu<'_>,
            resident: Arc<ResidentLayer>,
            batch: Batch,
        ) -> Result<()> {
            let searched = Searched {
                layer: cx.space(),
                resident: &resident,
                guidance: Self::GUIDANCE,
                landmarks: None,
            };
            Ok(astar::solve(cx.backend, searched, &batch).await?)
        }
    }
}
