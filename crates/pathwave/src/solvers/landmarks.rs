//! A* with landmarks on a grid.

use std::sync::Arc;

use pathwave_cpu::{Cpu, LandmarkTable, astar};
use pathwave_model::landmarks::{Baseline, Tables};
use pathwave_model::{Batch, Guidance, Layer, Rect};

use super::astar::area;
use super::field::cells;
use crate::runtime::{Estimate, Index, Method, OnCpu, Sample, Solver, Work};
use crate::types::{Error, Result};

pub(super) struct Landmarks;

/// The tables take up to one part in this many of the free budget.
const PARTS_OF_ROOM: u64 = 3;

/// The bytes of the fewest tables that are of use, and the number that a large budget gets.
fn least_and_most(layer: &Layer) -> (u64, usize) {
    (Tables::within(layer, 0).bytes(layer), Tables::within(layer, u64::MAX).n_tables)
}

impl Method<Layer> for Landmarks {
    fn work(&self, layer: &Layer, sample: &Sample<'_>) -> Work {
        sample.work(|search| 0.12 * area(layer, search))
    }

    fn is_optional(&self) -> bool {
        true
    }
}

impl Index<Layer, Cpu> for LandmarkTable {
    const IS_LOWER_BOUND: bool = true;

    fn estimate(layer: &Layer, n_threads: usize) -> Estimate {
        let (bytes, n_tables) = least_and_most(layer);
        let seconds = n_tables.div_ceil(n_threads) as f64 * cells(layer) * 35e-9;
        Estimate { bytes: bytes + Baseline::bytes_for(layer), seconds }
    }

    fn bytes(&self) -> Option<u64> {
        Some(self.n_bytes())
    }

    async fn build(cx: &mut OnCpu<'_>) -> Result<Self> {
        let tables = Tables::within(cx.space(), cx.cache.room() / PARTS_OF_ROOM);
        cx.offload(move |cpu, layer| Self::new(cpu, layer, tables)).await?.ok_or(Error::Stopped)
    }

    fn outlasts(&self, layer: &Layer, changed: &[Rect]) -> bool {
        self.baseline.holds_for(layer, changed)
    }
}

impl Solver<Layer, Cpu> for Landmarks {
    type Index = LandmarkTable;

    async fn solve(
        &self,
        cx: &mut OnCpu<'_>,
        table: Arc<LandmarkTable>,
        batch: Batch,
    ) -> Result<()> {
        cx.offload(move |cpu, layer| {
            astar::solve(cpu, layer, Guidance::Landmarks, Some(&table), &batch)
        })
        .await
    }
}

#[cfg(feature = "any-wgpu")]
mod gpu {
    use pathwave_core::astar::{self, Searched};
    use pathwave_core::{Gpu, ResidentLandmarks};

    use super::*;
    use crate::runtime::gpu::OnGpu;

    impl Index<Layer, Gpu> for ResidentLandmarks {
        const IS_LOWER_BOUND: bool = true;

        fn estimate(layer: &Layer, _: usize) -> Estimate {
            let (n_cells, (bytes, n_tables)) =
                (layer.extent().area() as f64, least_and_most(layer));
            let seconds = 1.5e-3 + n_cells.sqrt() * 5e-6 + n_tables as f64 * n_cells * 0.4e-9;
            Estimate { bytes, seconds }
        }

        fn bytes(&self) -> Option<u64> {
            Some(self.n_bytes())
        }

        async fn build(cx: &mut OnGpu<'_>) -> Result<Self> {
            let resident = cx.index().await?;
            let room = (cx.backend.room() / PARTS_OF_ROOM).min(cx.backend.largest_index(1));
            let tables = Tables::within(cx.space(), room);
            Ok(Self::new(cx.backend, &cx.live.space, &resident, tables).await?)
        }

        fn outlasts(&self, layer: &Layer, changed: &[Rect]) -> bool {
            self.baseline.holds_for(layer, changed)
        }
    }

    impl Solver<Layer, Gpu> for Landmarks {
        type Index = ResidentLandmarks;

        async fn solve(
            &self,
            cx: &mut OnGpu<'_>,
            table: Arc<ResidentLandmarks>,
            batch: Batch,
        ) -> Result<()> {
            let (resident, guidance) = (&*cx.index().await?, Guidance::Landmarks);
            let searched =
                Searched { layer: cx.space(), resident, guidance, landmarks: Some(&table) };
            Ok(astar::solve(cx.backend, searched, &batch).await?)
        }
    }
}
