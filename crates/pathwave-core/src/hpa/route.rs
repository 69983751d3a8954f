//! Answers trips: from the table where their goal's routes are stored, and else by a search.

use pathwave_model::hierarchy::{Choice, Refinement, Shortlist, Trip};
use pathwave_model::{Cost, Guidance, Heuristic, Layer, Paths, PathsWriter};

use super::ResidentHierarchy;
use super::kernels::{HpaKernel, Source};
use super::launcher::Launcher;
use super::wire::{Grid, Params};
use super::workspace::{Appetite, Plan, Workspace};
use crate::device::Role;
use crate::{AdapterKind, Gpu, GpuError, ResidentLayer};

/// About the microseconds that a launch takes.
const WORK_PER_SLICE: u32 = 2000;
/// lavapipe ends all loops of an invocation after 65,535 iterations, and a unit has up to 100.
const WORK_PER_SOFTWARE_SLICE: u32 = 400;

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
        let ResidentHierarchy { layout, shortlist, .. } = &mut *routing.hierarchy;
        if Shortlist::rows_for_all(&layout.atlas) > capacity {
            return Ok(false);
        }
        let choice = shortlist.choose_all(&layout.atlas);
        self.tabulate(routing, &choice, capacity).map(|()| true)
    }

    /// Answers `trips`, and calls `progress` with the number answered so far.
    pub fn route(
        &mut self,
        routing: &mut Routing<'_>,
        trips: &[Trip],
        refinement: Refinement,
        writer: &mut PathsWriter<'_>,
        mut progress: impl FnMut(usize),
    ) -> Result<(), GpuError> {
        let capacity = self.table_capacity(routing.hierarchy);
        let ResidentHierarchy { layout, shortlist, .. } = &mut *routing.hierarchy;
        let choice = shortlist.choose(&layout.atlas, trips, capacity);
        self.tabulate(routing, &choice, capacity)?;

        let (lattice, shortlist, legs) =
            (routing.hierarchy.lattice(), &routing.hierarchy.shortlist, routing.hierarchy.legs());
        let kernel = |routes| HpaKernel::Trip { routes, legs };
        if lattice.clusters().all(|cluster| shortlist.has(cluster)) {
            return self.run_trips(
                routing,
                kernel(Source::Stored),
                trips,
                refinement,
                writer,
                progress,
            );
        }
        let (stored, others): (Vec<Trip>, Vec<Trip>) =
            trips.iter().partition(|trip| shortlist.has(lattice.home(trip.goal)));
        self.run_trips(
            routing,
            kernel(Source::Stored),
            &stored,
            refinement,
            writer,
            &mut progress,
        )?;
        let progress = |n_done| progress(stored.len() + n_done);
        self.run_trips(routing, kernel(Source::OnDemand), &others, refinement, writer, progress)
    }

    /// The rows that the table has room for, or would have.
    fn table_capacity(&self, hierarchy: &ResidentHierarchy) -> u32 {
        let bytes = hierarchy.table.as_ref().map_or_else(
            || {
                let room =
                    self.room() + hierarchy.idle_workspace.as_ref().map_or(0, Workspace::bytes);
                let room = room
                    .saturating_sub(Plan::least_bytes(hierarchy.lattice(), hierarchy.row_words));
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
            routing.hierarchy.shortlist = Shortlist::new(&routing.hierarchy.layout.atlas);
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
            hierarchy.idle_workspace = None;
            let bytes = 4 * hierarchy.row_words * u64::from(capacity);
            hierarchy.table = Some(self.allocate("the stored routes", Role::Overwritten, bytes)?);
        }
        self.device.checked(|| {
            self.device.write(
                &hierarchy.graph,
                hierarchy.row_of_base() as usize,
                hierarchy.shortlist.row_of(),
            );
        })?;
        let searches: Vec<_> = (choice.ports.iter().zip(choice.first_row..))
            .map(|(port, row)| Trip {
                start: port.point,
                goal: port.point,
                bound: Cost::MAX.0,
                request_ix: row,
            })
            .collect();
        let mut no_paths = Paths::new();
        let writer = &mut PathsWriter::start(&mut no_paths, 0);
        self.run_trips(
            routing,
            HpaKernel::Tabulate,
            &searches,
            Refinement::CostOnly,
            writer,
            |_| {},
        )
    }

    fn run_trips(
        &mut self,
        Routing { layer, resident, hierarchy }: &mut Routing<'_>,
        recipe: HpaKernel,
        trips: &[Trip],
        refinement: Refinement,
        writer: &mut PathsWriter<'_>,
        progress: impl FnMut(usize),
    ) -> Result<(), GpuError> {
        if trips.is_empty() {
            return Ok(());
        }
        let workspace = self.take_trip_workspace(hierarchy, recipe, trips.len())?;
        self.usage.peak_bytes = self.usage.peak_bytes.max(self.budget.used());
        let kernel = self.hpa_kernels.get(&self.device, recipe)?;
        let has_own_rows = matches!(recipe, HpaKernel::Trip { routes: Source::OnDemand, .. });
        let rows = hierarchy.table.as_ref().filter(|_| !has_own_rows).unwrap_or(&workspace.rows);
        let fields = hierarchy.fields.as_ref().unwrap_or(&workspace.fields);
        let Workspace { params, trips: queue, scratch, slots, output, plan, .. } = &workspace;
        let buffers = [
            params,
            &resident.nodes,
            &hierarchy.graph,
            queue,
            fields,
            rows,
            scratch,
            slots,
            output,
        ];

        let appetite = Appetite::new(recipe, hierarchy.lattice(), hierarchy.row_words);
        let most_points =
            self.tuning.output_words.map_or(plan.n_points, |words| plan.n_points.min(words.into()));
        let n_slots =
            appetite.slots_within(*plan).min(self.most_slots(recipe)).min(trips.len() as u64);
        let launcher = Launcher {
            device: &self.device,
            bindings: self.device.bind(&kernel, &buffers)?,
            kernel,
            workspace: &workspace,
            n_slots: n_slots as u32,
            params: Params {
                refined_steps: refinement.n_steps(),
                hops_per_record: appetite.legs_within(most_points) as u32,
                trip_mask: plan.n_trips as u32 - 1,
                ..self.trip_params(layer, hierarchy, recipe)
            },
            least_points: appetite.least_points(most_points),
            most_points,
        };
        launcher.run(trips, writer, &mut self.usage, progress)?;
        hierarchy.idle_workspace = Some(workspace);
        Ok(())
    }

    fn trip_params(
        &self,
        layer: &Layer,
        hierarchy: &ResidentHierarchy,
        recipe: HpaKernel,
    ) -> Params {
        let lattice = hierarchy.lattice();
        let (guidance, band_steps) = match recipe {
            HpaKernel::Tabulate => (Guidance::Blind, lattice.pitch),
            _ => (Guidance::Distance, lattice.pitch / 2),
        };
        let heuristic = Heuristic::new(layer, guidance);
        let band_steps = self.tuning.band_steps.map_or(band_steps, u32::from);
        let usual_work = if self.kind == AdapterKind::Software {
            WORK_PER_SOFTWARE_SLICE
        } else {
            WORK_PER_SLICE
        };
        Params {
            grid: Grid::new(layer, lattice),
            per_long: heuristic.per_long,
            per_short: heuristic.per_short,
            band: layer.usual_step_cost().saturating_mul(band_steps),
            row_words: hierarchy.row_words as u32,
            row_of: hierarchy.row_of_base() as u32,
            tally: hierarchy.tally,
            work_per_slice: self.tuning.steps_per_slice.unwrap_or(usual_work).max(1),
            ..bytemuck::Zeroable::zeroed()
        }
    }
}
