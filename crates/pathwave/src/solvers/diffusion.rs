//! A settled diffusion from each set of goals, which all queries with those goals climb.

use std::sync::Arc;

use pathwave_cpu::{Cpu, diffusion, field};
use pathwave_model::{Batch, End, Layer, ModelError};

use super::astar::length;
use super::field::groups;
use crate::runtime::{Method, OnCpu, Sample, Solver, Work};
use crate::types::Result;

pub(super) struct Diffusion;

/// How much a cell lets through follows from a weight of one byte.
pub(crate) fn check(layer: &Layer) -> Result<()> {
    layer.check_no_links("diffusion")?;
    if layer.is_wide() { Err(ModelError::NeedsTerrains("diffusion").into()) } else { Ok(()) }
}

/// The work of `count` diffusions that cross the map, in steps of one cell. All threads share each.
pub(crate) fn settling(layer: &Layer, count: f64) -> Work {
    let (extent, n_cells) = (layer.extent(), layer.extent().area() as f64);
    Work {
        units: count * n_cells * f64::from(extent.width.max(extent.height)),
        n_items: 0.0,
        longest: n_cells,
    }
}

impl Method<Layer> for Diffusion {
    fn title(&self) -> Option<&'static str> {
        Some("diffusion")
    }

    fn check(&self, layer: &Layer) -> Result<()> {
        check(layer)
    }

    fn work(&self, layer: &Layer, sample: &Sample<'_>) -> Work {
        Work { n_items: sample.work(length).units, ..settling(layer, sample.n_groups) }
    }

    /// A climb may be beyond a bound that the cheapest path is within.
    fn is_conclusive(&self) -> bool {
        false
    }
}

impl Solver<Layer, Cpu> for Diffusion {
    type Index = ();

    async fn solve(&self, cx: &mut OnCpu<'_>, _: Arc<()>, batch: Batch) -> Result<()> {
        let work = move |cpu: &Cpu, layer: &Layer| {
            for group in
                groups(&batch, End::Goal).into_iter().take_while(|_| !batch.sink.is_closed())
            {
                let (goals, starts) = (
                    batch.search(&group[0]).goals,
                    Vec::from_iter(group.iter().map(|it| it.start)),
                );
                let field = cpu.threads.install(|| diffusion::settle_for(layer, goals, &starts));
                field::follow(cpu, layer, &[field], &[group], &batch);
            }
        };
        cx.offload(work).await
    }
}

#[cfg(feature = "any-wgpu")]
mod gpu {
    use pathwave_core::{Gpu, ResidentLayer, ResidentScents};
    use pathwave_model::{DiffusionPlan, Scent};

    use super::*;
    use crate::runtime::gpu::OnGpu;
    use crate::types::Settings;

    impl Solver<Layer, Gpu> for Diffusion {
        type Index = ResidentLayer;

        fn least_bytes(&self, layer: &Layer, _: Settings, most_goals: usize) -> u64 {
            ResidentScents::least_bytes(layer, most_goals)
        }

        async fn solve(
            &self,
            cx: &mut OnGpu<'_>,
            resident: Arc<ResidentLayer>,
            batch: Batch,
        ) -> Result<()> {
            let layer = cx.space();
            let (mut scents, flows) = ResidentScents::new(cx.backend, layer).await?;
            for group in groups(&batch, End::Goal) {
                let goals = batch
                    .search(&group[0])
                    .goals
                    .iter()
                    .map(|&goal| (goal, Scent::of_strength(1)))
                    .collect();
                let plan = DiffusionPlan { n_steps: None, goals, damped: Vec::new(), damping: 0 };
                scents.diffuse(cx.backend, layer, &resident, &plan, &flows).await?;
                let field = flows.read(cx.backend).await?;
                field::follow(&cx.cpu, layer, &[field], &[group], &batch);
            }
            Ok(())
        }
    }
}
