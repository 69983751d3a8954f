//! Answers queries: from the table where their goal's routes are stored, and else by a search.

use pathwave_model::hpa::{CostRows, Port, Refinement, Wanted};
use pathwave_model::{Batch, Cost, Guidance, Heuristic, Layer, Query, Sink};

use super::hierarchy::ResidentHierarchy;
use super::kernels::{HpaKernel, Source, leg_points};
use crate::device::{Buffer, Role};
use crate::shaders::hpa::bindings::{MAX_LEGS, Params};
use crate::shaders::hpa::graph::Grid;
use crate::slots::{self, SlotKernel};
use crate::{Gpu, ResidentLayer, Result};

/// A layer and its abstraction.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "named by their types")]
pub struct Routing<'a> {
    pub layer: &'a Layer,
    pub resident: &'a ResidentLayer,
    pub hierarchy: &'a ResidentHierarchy,
}

/// The routes that are stored for one hierarchy, as it is now.
#[derive(Debug)]
pub struct ResidentRoutes {
    rows: CostRows,
    table: Option<Buffer>,
}

impl ResidentRoutes {
    /// None yet.
    pub fn new(hierarchy: &ResidentHierarchy) -> Self {
        Self { rows: CostRows::new(&hierarchy.layout.entrances), table: None }
    }

    /// Their size.
    pub fn n_bytes(&self) -> u64 {
        self.table.as_ref().map_or(0, Buffer::bytes)
    }

    /// Stores what is `wanted`, and returns false if there is no room. After an error they must be dropped.
    pub async fn store(
        &mut self,
        gpu: &mut Gpu,
        routing: Routing<'_>,
        wanted: Wanted<'_>,
    ) -> Result<bool> {
        let (hierarchy, row_bytes) = (routing.hierarchy, 4 * routing.hierarchy.row_words);
        let room = gpu.room().saturating_sub(hierarchy.bytes_to_search());
        let affordable =
            gpu.tuning.most_table_bytes.unwrap_or(room / 5 * 3).min(gpu.device.max_binding_bytes());
        let capacity = (self.table.as_ref().map_or(affordable, Buffer::bytes) / row_bytes)
            .min(hierarchy.row_words);
        let Some(choice) = self.rows.choose(&hierarchy.layout.entrances, wanted, capacity as u32)
        else {
            return Ok(false);
        };
        if choice.ports.is_empty() {
            return Ok(true);
        }
        if self.table.is_none() {
            self.table = Some(
                gpu.allocate("the stored routes", Role::Overwritten, capacity * row_bytes).await?,
            );
        }
        gpu.write(&hierarchy.graph, hierarchy.row_of_base() as usize, self.rows.row_of()).await?;
        let query = |(port, request_ix): (Port, _)| Query {
            start: port.point,
            goal: port.point,
            bound: Cost::MAX.0,
            request_ix,
        };
        let queries = Vec::from_iter(choice.ports.into_iter().zip(choice.first_row..).map(query));
        routing
            .run(gpu, self, HpaKernel::Tabulate, Refinement::CostOnly, &queries, &Sink::default())
            .await
            .map(|()| true)
    }
}

impl<'a> Routing<'a> {
    /// Answers `batch`.
    pub async fn solve(
        self,
        gpu: &mut Gpu,
        routes: &ResidentRoutes,
        refinement: Refinement,
        batch: &Batch,
    ) -> Result<()> {
        let (lattice, sink) = (self.hierarchy.lattice(), &batch.sink);
        let [looking_up, searching] = [Source::Stored, Source::OnDemand]
            .map(|routes| self.hierarchy.kernel(self.layer, routes));
        if lattice.clusters().all(|cluster| routes.rows.has(cluster)) {
            return self.run(gpu, routes, looking_up, refinement, batch.queries(), sink).await;
        }
        let (stored, others): (Vec<Query>, Vec<Query>) =
            batch.queries().iter().partition(|it| routes.rows.has(lattice.home(it.goal)));
        self.run(gpu, routes, looking_up, refinement, &stored, sink).await?;
        self.run(gpu, routes, searching, refinement, &others, sink).await
    }

    async fn run(
        self,
        gpu: &mut Gpu,
        routes: &ResidentRoutes,
        kernel: HpaKernel,
        refinement: Refinement,
        queries: &[Query],
        sink: &Sink,
    ) -> Result<()> {
        let lattice = self.hierarchy.lattice();
        let n_points = gpu.tuning.output_words.map_or(slots::room(gpu) / 256, u64::from);
        let n_legs = (n_points / leg_points(lattice)).clamp(1, MAX_LEGS.into());
        let params = self.params(gpu, kernel, refinement, n_legs);
        let buffers = &self.buffers(routes.table.as_ref().filter(|_| !kernel.has_own_row()));
        let layout = kernel.layout(lattice, self.hierarchy.row_words, n_legs);
        slots::solve(gpu, SlotKernel { layout, params, buffers }, queries, sink).await.map(drop)
    }

    /// What a kernel binds after its parameters. Without stored `rows`, each slot has its own.
    pub(super) fn buffers(self, rows: Option<&'a Buffer>) -> [Option<&'a Buffer>; 4] {
        let Self { resident, hierarchy, .. } = self;
        [Some(&resident.nodes), Some(&hierarchy.graph), hierarchy.fields.as_ref(), rows]
    }

    /// Those of `kernel`, if it refines `n_legs` hops at a time and writes records.
    pub(super) fn params(
        self,
        gpu: &Gpu,
        kernel: HpaKernel,
        refinement: Refinement,
        n_legs: u64,
    ) -> Params {
        let (Self { layer, hierarchy, .. }, lattice) = (self, self.hierarchy.lattice());
        let (guidance, delta_steps) = match kernel {
            HpaKernel::Tabulate => (Guidance::Blind, lattice.pitch),
            HpaKernel::Query { .. } => (Guidance::Distance, lattice.pitch / 2),
        };
        let Heuristic { per_long, per_short } = Heuristic::new(layer, guidance);
        Params {
            grid: Grid::new(layer, lattice),
            per_long,
            per_short,
            delta: layer
                .usual_step_cost()
                .saturating_mul(gpu.tuning.delta_steps.map_or(delta_steps, u32::from)),
            row_words: hierarchy.row_words as u32,
            row_of: hierarchy.row_of_base() as u32,
            n_built: hierarchy.n_built,
            refined_steps: refinement.n_steps(),
            hops_per_record: n_legs as u32,
            ..Params::default()
        }
    }
}
