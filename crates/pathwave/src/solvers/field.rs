//! One field for all queries that share an end: flows to their goals, or the costs from their start.

use std::sync::Arc;

use pathwave_cpu::{Cpu, field};
use pathwave_model::{
    Batch, Cost, End, FieldContents, FieldDetail, FieldPlan, FieldSpec, FieldWords, Groups, Layer,
    Query,
};

use super::astar::length;
use crate::runtime::{Method, OnCpu, Sample, Solver, Work};
use crate::types::Result;

#[derive(Clone, Copy)]
pub(super) struct Field(pub End);

/// The work of one field, in cells of equal weight.
pub(crate) fn cells(layer: &Layer) -> f64 {
    layer.n_open_cells() as f64 * if layer.is_uniform() { 1.0 } else { 2.0 }
}

/// The queries of `batch` that share their `end`.
pub(super) fn groups(batch: &Batch, end: End) -> Vec<Vec<Query>> {
    Groups::new(batch.queries(), &batch.goals, end).split(batch.queries())
}

impl Field {
    fn plans(self, layer: &Layer, batch: &Batch, groups: &[Vec<Query>]) -> Vec<FieldPlan> {
        let plan = |group: &Vec<Query>| {
            let search = batch.search(&group[0]);
            let (spec, contents) = match self.0 {
                End::Start => (FieldSpec::from_source(search.start.cell()), FieldContents::Costs),
                End::Goal => {
                    let spec = FieldSpec::to_any(search.goals.iter().map(|goal| goal.cell()));
                    (spec.with_detail(FieldDetail::Directions), FieldContents::Flows)
                }
            };
            let spec = spec.with_cost_limit(group.iter().map(|query| Cost(query.bound)).max());
            let plan = FieldPlan::new(layer, &spec).expect("triage leaves only ends on the map");
            FieldPlan { contents, ..plan }
        };
        groups.iter().map(plan).collect()
    }

    fn answer(
        self,
        cpu: &Cpu,
        layer: &Layer,
        fields: &[FieldWords],
        groups: &[Vec<Query>],
        batch: &Batch,
    ) {
        match self.0 {
            End::Start => field::trace_outward(cpu, layer, fields, groups, batch),
            End::Goal => field::follow(cpu, layer, fields, groups, batch),
        }
    }
}

impl Method<Layer> for Field {
    fn yields_popular(&self, end: End, _: &Layer) -> bool {
        end != self.0
    }

    /// An item is a step along a field.
    fn work(&self, layer: &Layer, sample: &Sample<'_>) -> Work {
        // Even the smallest field takes a readback.
        let units = cells(layer) + 4096.0;
        Work { units: sample.n_groups * units, n_items: sample.work(length).units, longest: units }
    }
}

impl Solver<Layer, Cpu> for Field {
    type Index = ();

    async fn solve(&self, cx: &mut OnCpu<'_>, _: Arc<()>, batch: Batch) -> Result<()> {
        let method = *self;
        let work = move |cpu: &Cpu, layer: &Layer| {
            let groups = groups(&batch, method.0);
            for groups in groups.chunks(cpu.threads.count()).take_while(|_| !batch.sink.is_closed())
            {
                let fields = field::build(cpu, layer, &method.plans(layer, &batch, groups));
                method.answer(cpu, layer, &fields, groups, &batch);
            }
        };
        cx.offload(work).await
    }
}

#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu {
    use pathwave_core::{Gpu, ResidentField, ResidentLayer};
    use pathwave_model::FieldLayout;
    use pathwave_model::links::work_out_flows;

    use super::*;
    use crate::runtime::gpu::OnGpu;
    use crate::types::Settings;

    /// Makes a field for each of `plans`, and reads it back. Where there are links the host finds its moves.
    pub(crate) async fn on_host(
        cx: &mut OnGpu<'_>,
        resident: &ResidentLayer,
        plans: &[FieldPlan],
    ) -> Result<Vec<FieldWords>> {
        let (layer, mut fields) = (cx.space(), Vec::new());
        if !layer.has_links() {
            for field in ResidentField::build(cx.backend, layer, resident, plans).await? {
                fields.push(field.read(cx.backend).await?);
            }
            return Ok(fields);
        }
        let mut finishing = Vec::new();
        for plan in plans.iter().cloned() {
            let mut field =
                ResidentField::costs_across_links(cx.backend, layer, resident, &plan).await?;
            finishing.push(cx.spawn(move |_, layer| {
                work_out_flows(layer, &plan, &mut field);
                field.cut_to(FieldLayout::kept(layer.extent(), &plan), plan.bound);
                field
            }));
        }
        for field in finishing {
            fields.push(field.await?);
        }
        Ok(fields)
    }

    impl Solver<Layer, Gpu> for Field {
        type Index = ResidentLayer;

        fn least_bytes(&self, layer: &Layer, _: Settings, most_goals: usize) -> u64 {
            let n_seeds = most_goals + layer.links().all().len();
            let goals = layer.extent().rect().points().filter(|&it| layer.fits(it)).take(n_seeds);
            let spec = FieldSpec::to_any(goals.map(|goal| goal.cell()))
                .with_detail(FieldDetail::Directions);
            FieldPlan::new(layer, &spec)
                .map_or(0, |plan| ResidentField::least_bytes(layer, &[plan]))
        }

        async fn solve(
            &self,
            cx: &mut OnGpu<'_>,
            resident: Arc<ResidentLayer>,
            batch: Batch,
        ) -> Result<()> {
            let (layer, groups) = (cx.space(), groups(&batch, self.0));
            let mut left = &groups[..];
            while !left.is_empty() {
                // No index is evicted for more than one field.
                let mut plans =
                    self.plans(layer, &batch, &left[..left.len().min(ResidentField::MOST_AT_ONCE)]);
                plans.truncate(ResidentField::n_at_once(cx.backend, layer, &plans));
                let fields = on_host(cx, &resident, &plans).await?;
                self.answer(
                    &cx.cpu,
                    layer,
                    &fields,
                    left.split_off(..plans.len()).unwrap_or_default(),
                    &batch,
                );
            }
            Ok(())
        }
    }
}
