//! Answers queries: from the table where their goal's routes are stored, and else by a search.

use pathwave_model::hpa::{CostRows, Refinement, Wanted};
use pathwave_model::landmarks::{MIN_TABLES, Tables};
use pathwave_model::{Batch, Cost, Guidance, Heuristic, Layer, Point, Query, Sink};

use super::hierarchy::ResidentHierarchy;
use super::kernels::{HpaKernel, SlotSize, Source, leg_points};
use crate::device::{Buffer, Role};
use crate::shaders::hpa::bindings::{MAX_LEGS, Params};
use crate::shaders::hpa::costs::ENTRY_WORDS;
use crate::shaders::hpa::graph::Grid;
use crate::slots::{self, SlotKernel};
use crate::{Gpu, ResidentLayer, Result, Tuning};

/// Landmarks take about as long to make as they save on this many searches.
const SEARCHES_FOR_LANDMARKS: usize = 1024;
/// They take up to one part in this many of the free budget.
const PARTS_OF_ROOM: u64 = 4;
/// A smaller hash table would leave more slots, but too many searches would run twice.
const LEAST_HASHED_WORDS: u64 = 1 << 15;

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
    /// The rows that guide searches, once there have been enough of those.
    landmarks: Option<(Tables, Buffer)>,
    n_searched: usize,
}

/// The rows that a kernel reads or fills.
#[derive(Clone, Copy)]
struct Rows<'a> {
    buffer: Option<&'a Buffer>,
    landmarks: Option<Tables>,
}

impl ResidentRoutes {
    /// None yet.
    pub fn new(hierarchy: &ResidentHierarchy) -> Self {
        Self {
            rows: CostRows::new(&hierarchy.layout.entrances),
            table: None,
            landmarks: None,
            n_searched: 0,
        }
    }

    /// Their size.
    pub fn n_bytes(&self) -> u64 {
        self.table
            .iter()
            .chain(self.landmarks.as_ref().map(|(_, rows)| rows))
            .map(Buffer::bytes)
            .sum()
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
        let goals = choice.ports.iter().map(|port| port.point);
        routing.tabulate(gpu, self.stored(), goals, choice.first_row).await.map(|()| true)
    }

    /// Makes landmarks, if `queries` and those before them repay that. After an error they must be dropped.
    pub async fn prepare_landmarks(
        &mut self,
        gpu: &mut Gpu,
        routing: Routing<'_>,
        queries: &[Query],
    ) -> Result<()> {
        let Routing { layer, hierarchy, .. } = routing;
        let is_searched = |query: &&Query| !self.rows.has(hierarchy.lattice().home(query.goal));
        if self.landmarks.is_some() {
            return Ok(());
        }
        self.n_searched += queries.iter().filter(is_searched).take(SEARCHES_FOR_LANDMARKS).count();
        let room = gpu.room().saturating_sub(hierarchy.bytes_to_search()) / PARTS_OF_ROOM;
        let row_bytes = 4 * hierarchy.row_words;
        let affordable = (room.min(gpu.device.max_binding_bytes()) / row_bytes) as usize;
        if self.n_searched < SEARCHES_FOR_LANDMARKS || affordable < MIN_TABLES {
            return Ok(());
        }
        let tables = Tables::up_to(layer, affordable);
        let bytes = tables.n_tables as u64 * row_bytes;
        let buffer = gpu.allocate("the entrances' landmarks", Role::Overwritten, bytes).await?;
        self.landmarks = Some((tables, buffer));
        let places = hierarchy.layout.entrances.landmarks(layer, tables.n_landmarks);
        let goals = places.into_iter().cycle().take(tables.n_tables);
        routing.tabulate(gpu, self.guiding(), goals, 0).await
    }

    fn stored(&self) -> Rows<'_> {
        Rows { buffer: self.table.as_ref(), landmarks: None }
    }

    fn guiding(&self) -> Rows<'_> {
        let (landmarks, buffer) =
            self.landmarks.as_ref().map(|(tables, rows)| (*tables, rows)).unzip();
        Rows { buffer, landmarks }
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
            return self
                .run(gpu, routes.stored(), looking_up, refinement, batch.queries(), sink)
                .await;
        }
        let (stored, others): (Vec<Query>, Vec<Query>) =
            batch.queries().iter().partition(|it| routes.rows.has(lattice.home(it.goal)));
        self.run(gpu, routes.stored(), looking_up, refinement, &stored, sink).await?;
        self.run(gpu, routes.guiding(), searching, refinement, &others, sink).await
    }

    /// Fills a row for each of `goals`, from `first_row` on.
    async fn tabulate(
        self,
        gpu: &mut Gpu,
        rows: Rows<'_>,
        goals: impl Iterator<Item = Point>,
        first_row: u32,
    ) -> Result<()> {
        let query =
            |(goal, request_ix)| Query { start: goal, goal, bound: Cost::MAX.0, request_ix };
        let (queries, sink) = (Vec::from_iter(goals.zip(first_row..).map(query)), Sink::default());
        self.run(gpu, rows, HpaKernel::Tabulate, Refinement::CostOnly, &queries, &sink).await
    }

    async fn run(
        self,
        gpu: &mut Gpu,
        rows: Rows<'_>,
        kernel: HpaKernel,
        refinement: Refinement,
        queries: &[Query],
        sink: &Sink,
    ) -> Result<()> {
        let lattice = self.hierarchy.lattice();
        let n_points = gpu.tuning.output_words.map_or(slots::room(gpu) / 256, u64::from);
        let n_legs = (n_points / leg_points(lattice)).clamp(1, MAX_LEGS.into());
        let (whole, buffers) = (self.hierarchy.whole_slot(), &self.buffers(rows.buffer));
        let n_slots =
            kernel.layout(lattice, whole, n_legs).most_slots(gpu).min(queries.len() as u64);
        // The rate follows the number of slots, and with landmarks a search reaches few nodes.
        let affordable = (slots::room(gpu) / 4 / n_slots.max(1)).max(LEAST_HASHED_WORDS);
        let n_words =
            gpu.tuning.near_capacity.map_or(affordable, |it| u64::from(it.max(2 * ENTRY_WORDS)));
        let is_small =
            kernel.has_own_costs() && rows.landmarks.is_some() && n_words < whole.cost_words;
        let first_words = if is_small { 1 << n_words.ilog2() } else { whole.cost_words };
        let tuning = gpu.tuning;
        let kernel_for = |n_words| {
            let size = whole.or_hashed(n_words);
            let mut params = self.params(tuning, kernel, size, refinement, n_legs);
            if let Some(tables) = rows.landmarks {
                params.n_landmarks = tables.n_landmarks as u32;
                (params.n_tables, params.n_bounds) =
                    (tables.n_tables as u32, tables.n_bounds() as u32);
                // Tight bounds put many clusters near the best estimate, and a wide bucket wastes them.
                if kernel != HpaKernel::Tabulate && tuning.delta_steps.is_none() {
                    params.delta /= if self.layer.is_uniform() { 32 } else { 4 };
                }
            }
            SlotKernel { layout: kernel.layout(lattice, size, n_legs), params, buffers }
        };
        slots::solve_growing(gpu, first_words, kernel_for, queries.into(), sink, |_, _| {}).await
    }

    /// What a kernel binds after its parameters.
    pub(super) fn buffers(self, rows: Option<&'a Buffer>) -> [Option<&'a Buffer>; 4] {
        let Self { resident, hierarchy, .. } = self;
        [Some(&resident.nodes), Some(&hierarchy.graph), hierarchy.fields.as_ref(), rows]
    }

    /// Those of `kernel`, if it refines `n_legs` hops at a time and writes records.
    pub(super) fn params(
        self,
        tuning: Tuning,
        kernel: HpaKernel,
        size: SlotSize,
        refinement: Refinement,
        n_legs: u64,
    ) -> Params {
        let (Self { layer, hierarchy, .. }, lattice) = (self, self.hierarchy.lattice());
        let delta_steps = lattice.pitch / if kernel == HpaKernel::Tabulate { 1 } else { 2 };
        Params {
            grid: Grid::new(layer, lattice),
            distance: Heuristic::new(layer, Guidance::Distance).into(),
            delta: layer
                .usual_step_cost()
                .saturating_mul(tuning.delta_steps.map_or(delta_steps, u32::from)),
            row_words: hierarchy.row_words as u32,
            cost_words: kernel.cost_words(size) as u32,
            list_words: size.list_words as u32,
            hash_shift: if size.is_hashed {
                32 - (size.cost_words as u32 / ENTRY_WORDS).ilog2()
            } else {
                0
            },
            row_of: hierarchy.row_of_base() as u32,
            n_built: hierarchy.n_built,
            refined_steps: refinement.n_steps(),
            hops_per_record: n_legs as u32,
            ..Params::default()
        }
    }
}
