//! Jump point search with precomputed jumps.

use std::sync::Arc;

use pathwave_cpu::{CornerGraph, Cpu, Jumps};
use pathwave_model::labels::Network;
use pathwave_model::{Batch, Layer, Query, Rect, jps};

use super::astar::{area, length};
use super::pairs;
use crate::runtime::{
    AfterEdit, Estimate, Estimator, Index, Join, Method, OnCpu, Sample, Selection, Solver, Work,
};
use crate::types::Result;

pub(super) struct Jps;

/// The same on the corner graph that labels are made for.
pub(super) struct OnCorners;

impl Method<Layer> for Jps {
    fn suits_overlays(&self) -> bool {
        false
    }

    fn title(&self) -> Option<&'static str> {
        Some("jump point search")
    }

    fn check(&self, layer: &Layer) -> Result<()> {
        Ok(jps::check(layer)?)
    }

    fn work(&self, layer: &Layer, sample: &Sample<'_>) -> Work {
        let corner_share = layer.n_corners() as f64 / layer.n_open_cells().max(1) as f64;
        sample.work(|search| corner_share * area(layer, search) + 0.01 * length(search) + 1.0)
    }

    /// A search may outgrow the GPU's budget.
    fn is_conclusive(&self) -> bool {
        false
    }

    fn select(&self, selection: Selection<'_, '_, Layer>) -> (Vec<Query>, Option<Join<Layer>>) {
        pairs::select(selection, 0, Default::default())
    }
}

impl Index<Layer, Cpu> for Jumps {
    const AFTER_EDIT: AfterEdit = AfterEdit::Updated;

    fn estimate(layer: &Layer, _: usize) -> Estimate {
        let n_cells = layer.extent().area();
        Estimate { bytes: 9 * n_cells as u64, seconds: n_cells as f64 * 15e-9 }
    }

    async fn build(cx: &mut OnCpu<'_>) -> Result<Self> {
        cx.offload(|_, layer| Self::new(layer)).await
    }

    async fn update(mut self, cx: &mut OnCpu<'_>, changed: &[Rect]) -> Option<Self> {
        self.refresh(cx.space(), changed);
        Some(self)
    }
}

impl Solver<Layer, Cpu> for Jps {
    type Index = Jumps;

    async fn solve(&self, cx: &mut OnCpu<'_>, jumps: Arc<Jumps>, batch: Batch) -> Result<()> {
        cx.offload(move |cpu, layer| jumps.solve(cpu, layer, &batch)).await
    }
}

impl Index<Layer, Cpu> for CornerGraph {
    const AFTER_EDIT: AfterEdit = AfterEdit::Repaired { least: 0.2, slope: 2.0 };

    fn estimate(layer: &Layer, n_threads: usize) -> Estimate {
        let n_rounds = Self::N_LANDMARKS.div_ceil(n_threads);
        Estimate {
            bytes: Self::BYTES_PER_CORNER * layer.n_corners() as u64,
            seconds: (n_rounds * layer.n_corners()) as f64 * 80e-9,
        }
    }

    fn prerequisites(estimator: &Estimator<'_, Layer>) -> f64 {
        estimator.seconds_on_host::<Network>()
    }

    async fn build(cx: &mut OnCpu<'_>) -> Result<Self> {
        let network = cx.index::<Network>().await?;
        cx.offload(|cpu, layer| Self::new(cpu, layer, network)).await
    }

    async fn repair(self: Arc<Self>, cx: &mut OnCpu<'_>, changed: Vec<Rect>) -> Result<Self> {
        let network = cx.index::<Network>().await?;
        cx.offload(move |cpu, layer| self.repaired(cpu, layer, network, changed.len())).await
    }
}

impl Solver<Layer, Cpu> for OnCorners {
    type Index = CornerGraph;

    async fn solve(&self, cx: &mut OnCpu<'_>, graph: Arc<CornerGraph>, batch: Batch) -> Result<()> {
        cx.offload(move |cpu, _| graph.solve(cpu, &batch)).await
    }
}

#[cfg(feature = "any-wgpu")]
mod gpu {
    use pathwave_core::{Gpu, ResidentJumps};

    use super::*;
    use crate::runtime::gpu::OnGpu;
    use crate::types::Settings;

    impl Index<Layer, Gpu> for ResidentJumps {
        const AFTER_EDIT: AfterEdit = AfterEdit::Updated;

        fn estimate(layer: &Layer, _: usize) -> Estimate {
            Estimate {
                bytes: Self::bytes_for(layer),
                seconds: 400e-6 + layer.extent().area() as f64 * 0.5e-9,
            }
        }

        async fn build(cx: &mut OnGpu<'_>) -> Result<Self> {
            let resident = cx.index().await?;
            Ok(Self::new(cx.backend, &cx.live.space, &resident).await?)
        }

        async fn update(mut self, cx: &mut OnGpu<'_>, changed: &[Rect]) -> Option<Self> {
            let resident = cx.index().await.ok()?;
            self.refresh(cx.backend, &cx.live.space, &resident, changed).await.ok().map(|()| self)
        }
    }

    impl Solver<Layer, Gpu> for Jps {
        type Index = ResidentJumps;

        fn least_bytes(&self, layer: &Layer, _: Settings, _: usize) -> u64 {
            ResidentJumps::least_bytes(layer)
        }

        async fn solve(
            &self,
            cx: &mut OnGpu<'_>,
            jumps: Arc<ResidentJumps>,
            batch: Batch,
        ) -> Result<()> {
            Ok(jumps.solve(cx.backend, &cx.live.space, &batch).await?)
        }
    }
}
