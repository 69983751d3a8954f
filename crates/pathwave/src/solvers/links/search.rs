//! A* and Dijkstra's algorithm. Their kernel knows no links, so on the GPU each query takes a field.

use std::sync::Arc;

use pathwave_cpu::{Cpu, astar};
use pathwave_model::{Batch, Layer};

use crate::runtime::{Method, OnCpu, Sample, Solver, Work};
use crate::solvers::astar::BestFirst;
use crate::types::Result;

pub(crate) struct Search<const IS_GUIDED: bool>;

impl<const IS_GUIDED: bool> Method<Layer> for Search<IS_GUIDED> {
    fn work(&self, layer: &Layer, sample: &Sample<'_>) -> Work {
        BestFirst::<IS_GUIDED>.work(layer, sample)
    }
}

impl<const IS_GUIDED: bool> Solver<Layer, Cpu> for Search<IS_GUIDED> {
    type Index = ();

    async fn solve(&self, cx: &mut OnCpu<'_>, _: Arc<()>, batch: Batch) -> Result<()> {
        let guidance = BestFirst::<IS_GUIDED>::GUIDANCE;
        cx.offload(move |cpu, layer| astar::links::solve(cpu, layer, guidance, &batch)).await
    }
}

#[cfg(feature = "any-wgpu")]
mod gpu {
    use pathwave_core::{Gpu, ResidentLayer};
    use pathwave_model::End;

    use super::*;
    use crate::runtime::gpu::OnGpu;
    use crate::solvers::field::Field;
    use crate::types::Settings;

    impl<const IS_GUIDED: bool> Solver<Layer, Gpu> for Search<IS_GUIDED> {
        type Index = ResidentLayer;

        fn least_bytes(&self, layer: &Layer, settings: Settings, most_goals: usize) -> u64 {
            Solver::<_, Gpu>::least_bytes(&Field(End::Goal), layer, settings, most_goals)
        }

        async fn solve(
            &self,
            cx: &mut OnGpu<'_>,
            resident: Arc<ResidentLayer>,
            batch: Batch,
        ) -> Result<()> {
            Solver::solve(&Field(End::Goal), cx, resident, batch).await
        }
    }
}
