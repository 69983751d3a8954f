//! A* with landmarks on a grid.

use std::sync::Arc;

use pathwave_cpu::{Cpu, LandmarkTable, astar};
use pathwave_model::landmarks::{Baseline, Tables};
use pathwave_model::{Batch, Guidance, Layer, Rect};

use super::astar::area;
use super::field::cells;
use crate::runtime::{Estimate, Index, Method, OnCpu, Sample, Solver, Work};
use crate::types::{Error, Result};

/// Many tables leave a search fewer cells, but take several times as long to build again after an edit.
pub(crate) struct Landmarks<const ARE_MANY: bool>;

pub(super) const MANY: Landmarks<true> = Landmarks;
pub(super) const FEW: Landmarks<false> = Landmarks;

/// The tables of either backend, as the cache knows them.
pub(crate) struct Stored<T, const ARE_MANY: bool>(T);

/// The tables take up to one part in this many of the free budget.
const PARTS_OF_ROOM: u64 = 3;

impl<const ARE_MANY: bool> Landmarks<ARE_MANY> {
    fn tables(layer: &Layer, room: u64) -> Tables {
        if ARE_MANY { Tables::within(layer, room) } else { Tables::quickest(layer) }
    }

    /// The bytes of the fewest tables that are of use, and the number that a large budget gets.
    fn least_and_most(layer: &Layer) -> (u64, usize) {
        (Self::tables(layer, 0).bytes(layer), Self::tables(layer, u64::MAX).n_tables)
    }
}

impl<const ARE_MANY: bool> Method<Layer> for Landmarks<ARE_MANY> {
    fn work(&self, layer: &Layer, sample: &Sample<'_>) -> Work {
        sample.work(|search| area(layer, search) * if ARE_MANY { 0.12 } else { 0.16 })
    }

    fn is_optional(&self) -> bool {
        true
    }
}

impl<const ARE_MANY: bool> Index<Layer, Cpu> for Stored<LandmarkTable, ARE_MANY> {
    const IS_LOWER_BOUND: bool = true;

    fn estimate(layer: &Layer, n_threads: usize) -> Estimate {
        let (bytes, n_tables) = Landmarks::<ARE_MANY>::least_and_most(layer);
        let seconds = n_tables.div_ceil(n_threads) as f64 * cells(layer) * 35e-9;
        Estimate { bytes: bytes + Baseline::bytes_for(layer), seconds }
    }

    fn bytes(&self) -> Option<u64> {
        Some(self.0.n_bytes())
    }

    async fn build(cx: &mut OnCpu<'_>) -> Result<Self> {
        let tables = Landmarks::<ARE_MANY>::tables(cx.space(), cx.cache.room() / PARTS_OF_ROOM);
        let built = cx.offload(move |cpu, layer| LandmarkTable::new(cpu, layer, tables)).await?;
        built.map(Self).ok_or(Error::Stopped)
    }

    fn outlasts(&self, layer: &Layer, changed: &[Rect]) -> bool {
        self.0.baseline.holds_for(layer, changed)
    }
}

impl<const ARE_MANY: bool> Solver<Layer, Cpu> for Landmarks<ARE_MANY> {
    type Index = Stored<LandmarkTable, ARE_MANY>;

    async fn solve(&self, cx: &mut OnCpu<'_>, table: Arc<Self::Index>, batch: Batch) -> Result<()> {
        if ARE_MANY {
            cx.discard::<Stored<LandmarkTable, false>>();
        }
        cx.offload(move |cpu, layer| {
            astar::solve(cpu, layer, Guidance::Landmarks, Some(&table.0), &batch)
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

    impl<const ARE_MANY: bool> Index<Layer, Gpu> for Stored<ResidentLandmarks, ARE_MANY> {
        const IS_LOWER_BOUND: bool = true;

        fn estimate(layer: &Layer, _: usize) -> Estimate {
            let (n_cells, (bytes, n_tables)) =
                (layer.extent().area() as f64, Landmarks::<ARE_MANY>::least_and_most(layer));
            let seconds = 1.5e-3 + n_cells.sqrt() * 5e-6 + n_tables as f64 * n_cells * 0.4e-9;
            Estimate { bytes, seconds }
        }

        fn bytes(&self) -> Option<u64> {
            Some(self.0.n_bytes())
        }

        async fn build(cx: &mut OnGpu<'_>) -> Result<Self> {
            let resident = cx.index().await?;
            let room = (cx.backend.room() / PARTS_OF_ROOM).min(cx.backend.largest_index(1));
            let tables = Landmarks::<ARE_MANY>::tables(cx.space(), room);
            Ok(Self(ResidentLandmarks::new(cx.backend, &cx.live.space, &resident, tables).await?))
        }

        fn outlasts(&self, layer: &Layer, changed: &[Rect]) -> bool {
            self.0.baseline.holds_for(layer, changed)
        }
    }

    impl<const ARE_MANY: bool> Solver<Layer, Gpu> for Landmarks<ARE_MANY> {
        type Index = Stored<ResidentLandmarks, ARE_MANY>;

        async fn solve(
            &self,
            cx: &mut OnGpu<'_>,
            table: Arc<Self::Index>,
            batch: Batch,
        ) -> Result<()> {
            if ARE_MANY {
                cx.discard::<Stored<ResidentLandmarks, false>>();
            }
            let (resident, guidance) = (&*cx.index().await?, Guidance::Landmarks);
            let searched =
                Searched { layer: cx.space(), resident, guidance, landmarks: Some(&table.0) };
            Ok(astar::solve(cx.backend, searched, &batch).await?)
        }
    }
}
