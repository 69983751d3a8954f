//! Answers queries: from the table where their goal's routes are stored, and else by a search.

use pathwave_model::hpa::{Choice, Refinement, RouteRows};
use pathwave_model::{Cost, Guidance, Heuristic, Layer, Paths, PathsWriter, Query};

use super::ResidentHierarchy;
use super::kernels::{HpaKernel, Source};
use super::wire::{self, Grid, Params};
use crate::device::Role;
use crate::slots::Errand;
use crate::{Gpu, GpuError, ResidentLayer};

/// A layer and its abstraction.
#[derive(Debug)]
#[expect(missing_docs, reason = "named by their types")]
pub struct Routing<'a> {
    pub layer: &'a Layer,
    pub resident: &'a ResidentLayer,
    pub hierarchy: &'a mut ResidentHierarchy,
}

impl Gpu {
    /// Stores the routes between all pairs of entrances, and returns false if there are too many.
    pub fn store_routes(&mut self, routing: &mut Routing<'_>) -> Result<bool, GpuError> {
        let capacity = self.table_capacity(routing.hierarchy);
        let ResidentHierarchy { layout, route_rows, .. } = &mut *routing.hierarchy;
        if RouteRows::rows_for_all(&layout.entrances) > capacity {
            return Ok(false);
        }
        let choice = route_rows.choose_all(&layout.entrances);
        self.tabulate(routing, &choice, capacity).map(|()| true)
    }

    /// Notes the goals of `queries`, and stores the routes to those that now repay it.
    pub fn store_popular_routes(
        &mut self,
        routing: &mut Routing<'_>,
        queries: &[Query],
    ) -> Result<(), GpuError> {
        let capacity = self.table_capacity(routing.hierarchy);
        let ResidentHierarchy { layout, route_rows, .. } = &mut *routing.hierarchy;
        let choice = route_rows.choose(&layout.entrances, queries, capacity);
        self.tabulate(routing, &choice, capacity)
    }

    /// Answers `queries`, and calls `progress` with the number answered so far.
    pub fn route(
        &mut self,
        routing: &mut Routing<'_>,
        queries: &[Query],
        refinement: Refinement,
        writer: &mut PathsWriter<'_>,
        mut progress: impl FnMut(usize),
    ) -> Result<(), GpuError> {
        let (lattice, route_rows, legs) =
            (routing.hierarchy.lattice(), &routing.hierarchy.route_rows, routing.hierarchy.legs());
        let kernel = |routes| HpaKernel::Query { routes, legs };
        if lattice.clusters().all(|cluster| route_rows.has(cluster)) {
            return self.run_queries(
                routing,
                kernel(Source::Stored),
                queries,
                refinement,
                writer,
                progress,
            );
        }
        let (stored, others): (Vec<Query>, Vec<Query>) =
            queries.iter().partition(|query| route_rows.has(lattice.home(query.goal)));
        self.run_queries(
            routing,
            kernel(Source::Stored),
            &stored,
            refinement,
            writer,
            &mut progress,
        )?;
        let progress = |n_done| progress(stored.len() + n_done);
        self.run_queries(routing, kernel(Source::OnDemand), &others, refinement, writer, progress)
    }

    /// The rows that the table has room for, or would have.
    fn table_capacity(&self, hierarchy: &ResidentHierarchy) -> u32 {
        let bytes = hierarchy.table.as_ref().map_or_else(
            || {
                let room = self.room().saturating_sub(HpaKernel::least_bytes(
                    hierarchy.lattice(),
                    hierarchy.row_words,
                ));
                self.tuning
                    .most_table_bytes
                    .unwrap_or(room / 5 * 3)
                    .min(self.device.max_binding_bytes())
            },
            |table| table.bytes(),
        );
        (bytes / (4 * hierarchy.row_words)).min(hierarchy.row_words) as u32
    }

    /// Works out the rows of `choice`. If that fails, nothing is stored any more.
    fn tabulate(
        &mut self,
        routing: &mut Routing<'_>,
        choice: &Choice,
        capacity: u32,
    ) -> Result<(), GpuError> {
        if choice.ports.is_empty() {
            return Ok(());
        }
        self.fill_rows(routing, choice, capacity).inspect_err(|_| {
            routing.hierarchy.route_rows = RouteRows::new(&routing.hierarchy.layout.entrances);
        })
    }

    fn fill_rows(
        &mut self,
        routing: &mut Routing<'_>,
        choice: &Choice,
        capacity: u32,
    ) -> Result<(), GpuError> {
        let hierarchy = &mut *routing.hierarchy;
        if hierarchy.table.is_none() {
            let bytes = 4 * hierarchy.row_words * u64::from(capacity);
            hierarchy.table = Some(self.allocate("the stored routes", Role::Overwritten, bytes)?);
        }
        self.device.checked(|| {
            self.device.write(
                &hierarchy.graph,
                hierarchy.row_of_base() as usize,
                hierarchy.route_rows.row_of(),
            );
        })?;
        let searches: Vec<_> = (choice.ports.iter().zip(choice.first_row..))
            .map(|(port, row)| Query {
                start: port.point,
                goal: port.point,
                bound: Cost::MAX.0,
                request_ix: row,
            })
            .collect();
        let mut no_paths = Paths::new();
        let writer = &mut PathsWriter::start(&mut no_paths, 0);
        self.run_queries(
            routing,
            HpaKernel::Tabulate,
            &searches,
            Refinement::CostOnly,
            writer,
            |_| {},
        )
    }

    fn run_queries(
        &mut self,
        Routing { layer, resident, hierarchy }: &mut Routing<'_>,
        recipe: HpaKernel,
        queries: &[Query],
        refinement: Refinement,
        writer: &mut PathsWriter<'_>,
        progress: impl FnMut(usize),
    ) -> Result<(), GpuError> {
        if queries.is_empty() {
            return Ok(());
        }
        let lattice = hierarchy.lattice();
        let (guidance, delta_steps) = match recipe {
            HpaKernel::Tabulate => (Guidance::Blind, lattice.pitch),
            _ => (Guidance::Distance, lattice.pitch / 2),
        };
        let heuristic = Heuristic::new(layer, guidance);
        let points = self.tuning.output_words.map_or(self.room_for_slots() / 256, u64::from);
        let n_legs = (points / wire::leg_points(lattice)).clamp(1, wire::MAX_LEGS.into());
        let has_own_rows = matches!(recipe, HpaKernel::Query { routes: Source::OnDemand, .. });
        let rows = hierarchy.table.as_ref().filter(|_| !has_own_rows);
        let errand = Errand {
            kernel: self.kernels.get(&self.device, recipe.variant())?,
            appetite: recipe.appetite(lattice, hierarchy.row_words, n_legs),
            params: Params {
                grid: Grid::new(layer, lattice),
                per_long: heuristic.per_long,
                per_short: heuristic.per_short,
                delta: layer
                    .usual_step_cost()
                    .saturating_mul(self.tuning.delta_steps.map_or(delta_steps, u32::from)),
                row_words: hierarchy.row_words as u32,
                row_of: hierarchy.row_of_base() as u32,
                n_built: hierarchy.tally,
                refined_steps: refinement.n_steps(),
                hops_per_record: n_legs as u32,
            },
            buffers: &[
                Some(&resident.nodes),
                Some(&hierarchy.graph),
                hierarchy.fields.as_ref(),
                rows,
            ],
        };
        self.run_in_slots(&errand, queries, writer, progress).map(drop)
    }
}
