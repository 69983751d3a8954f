//! Builds clusters: all of a layer, or those that an edit has touched.

use std::ops::Range;

use pathwave_model::hpa::{Cluster, ClusterSize, EntranceMap, Lattice, Numbering};
use pathwave_model::{Extent, Layer, Rect};

use super::kernels::{HpaKernel, SlotSize, Source, field_bytes};
use crate::astar;
use crate::device::{Buffer, Dispatch, Role};
use crate::job::{Load, Pass, up_to};
use crate::shaders::hpa::build_bindings::{Params, Task};
use crate::shaders::hpa::graph::{CLUSTER_HEADER_WORDS, Grid};
use crate::shaders::hpa::{self, ENTRANCES};
use crate::{Gpu, ResidentLayer, Result};

/// This keeps a submission to a fraction of a second on a slow GPU.
const TASKS_PER_SUBMISSION: usize = 512;
const TASK_BYTES: u64 = (TASKS_PER_SUBMISSION * size_of::<Task>()) as u64;

/// The abstraction of a layer on the GPU.
#[derive(Debug)]
pub struct ResidentHierarchy {
    pub(super) layout: Layout,
    /// The length of a row of costs, with room for more nodes.
    pub(super) row_words: u64,
    pub(super) graph: Buffer,
    /// The fields of all ports, if the budget had room for them.
    pub(super) fields: Option<Buffer>,
    /// The ports that have been sent to be built, wrapping. A search checks that all were.
    pub(super) n_built: u32,
}

/// Where each cluster is kept.
#[derive(Debug)]
pub(super) struct Layout {
    pub entrances: EntranceMap,
    block_words: Numbering,
    field_numbers: Numbering,
    /// Each cluster's run of those two.
    places: Vec<[Range<u64>; 2]>,
}

/// `needed`, and room for the entrances that edits may add.
fn with_slack(needed: u64, least_slack: u64) -> u64 {
    needed + least_slack.max(needed / 8)
}

impl Layout {
    /// The layout, and the tasks that build all of it.
    fn new(layer: &Layer, size: ClusterSize) -> (Self, Vec<Task>) {
        let entrances = EntranceMap::new(layer, size);
        let (n_clusters, clusters) =
            (entrances.lattice().grid.area(), entrances.lattice().clusters());
        let mut layout = Self {
            entrances,
            block_words: Numbering::starting_at(
                (n_clusters as u64 + 1) * u64::from(CLUSTER_HEADER_WORDS),
            ),
            field_numbers: Numbering::starting_at(0),
            places: vec![[0..0, 0..0]; n_clusters],
        };
        let tasks = clusters.map(|cluster| layout.place(cluster)).collect();
        (layout, tasks)
    }

    /// Finds room for `cluster` as it is now.
    fn place(&mut self, cluster: Cluster) -> Task {
        let outline = self.entrances.outline(cluster);
        let (n_ports, [block, fields]) =
            (u64::from(outline.n_ports()), &mut self.places[cluster.ix()]);
        *block = self.block_words.resize(block.clone(), n_ports * (2 + n_ports));
        *fields = self.field_numbers.resize(fields.clone(), 2 * n_ports);
        let (block, first_field) = (block.start as u32, fields.start as u32);
        Task {
            first_nodes: outline.first_nodes,
            cluster_ix: cluster.0,
            block,
            first_field,
            padding: 0,
        }
    }

    fn row_words(&self) -> u64 {
        with_slack(self.entrances.n_node_numbers() as u64, 64)
    }

    fn graph_bytes(&self) -> u64 {
        4 * (with_slack(self.block_words.end(), 1024) + self.row_words())
    }

    /// The least in which it is built and searched.
    fn least_bytes(&self) -> u64 {
        self.graph_bytes()
            + TASK_BYTES
            + HpaKernel::least_bytes(self.entrances.lattice(), self.row_words())
    }
}

impl ResidentHierarchy {
    /// Memory in which it is built and searched, with the layer and A* for the short queries.
    pub fn least_bytes(layer: &Layer, size: ClusterSize) -> u64 {
        astar::least_bytes(layer, 1) + Layout::new(layer, size).0.least_bytes()
    }

    /// Starts to build the abstraction of `layer`. Work that is submitted later sees it whole.
    pub async fn new(
        gpu: &mut Gpu,
        layer: &Layer,
        resident: &ResidentLayer,
        size: ClusterSize,
    ) -> Result<Self> {
        let (layout, tasks) = Layout::new(layer, size);
        gpu.make_room(layout.least_bytes())?;
        // Fields save a query the most work for their size, so they come before stored routes.
        let bytes =
            with_slack(layout.field_numbers.end(), 64) * field_bytes(layout.entrances.lattice());
        let most =
            gpu.tuning.most_field_bytes.unwrap_or((gpu.room() - layout.least_bytes()) / 3 * 2);
        let mut fields = None;
        if bytes <= most.min(gpu.device.max_binding_bytes()) {
            fields =
                Some(gpu.allocate("the paths inside clusters", Role::Overwritten, bytes).await?);
        }
        let graph = gpu.allocate("the abstract graph", Role::Storage, layout.graph_bytes()).await?;
        Self { row_words: layout.row_words(), layout, graph, fields, n_built: 0 }
            .build(gpu, layer, resident, &tasks)
            .await
    }

    /// Starts to catch up with a layer that has changed inside `changed`. `None` if it has outgrown its
    /// buffers.
    pub async fn refresh(
        mut self,
        gpu: &mut Gpu,
        layer: &Layer,
        resident: &ResidentLayer,
        changed: &[Rect],
    ) -> Result<Option<Self>> {
        let touched = self.layout.entrances.refresh(layer, changed);
        let tasks: Vec<_> = touched.into_iter().map(|cluster| self.layout.place(cluster)).collect();
        let needed_for_fields = self.layout.field_numbers.end() * field_bytes(self.lattice());
        let still_fits = self.layout.entrances.n_node_numbers() as u64 <= self.row_words
            && self.layout.block_words.end() <= self.row_of_base()
            && self.fields.as_ref().is_none_or(|fields| needed_for_fields <= fields.bytes());
        if still_fits { self.build(gpu, layer, resident, &tasks).await.map(Some) } else { Ok(None) }
    }

    /// Its size.
    pub fn n_bytes(&self) -> u64 {
        self.graph.bytes() + self.fields.as_ref().map_or(0, Buffer::bytes)
    }

    /// The least memory beside it in which a query runs.
    pub fn bytes_to_search(&self) -> u64 {
        HpaKernel::least_bytes(self.lattice(), self.row_words)
    }

    pub(super) fn lattice(&self) -> Lattice {
        self.layout.entrances.lattice()
    }

    /// A slot that no search outgrows.
    pub(super) fn whole_slot(&self) -> SlotSize {
        SlotSize::whole(self.lattice(), self.row_words)
    }

    /// The kernel for queries on `layer` that get their routes from `routes`.
    pub(super) fn kernel(&self, layer: &Layer, routes: Source) -> HpaKernel {
        let legs = if self.fields.is_some() { Source::Stored } else { Source::OnDemand };
        HpaKernel::Query { routes, legs, is_wide: layer.is_wide() }
    }

    /// Where the graph's buffer has the row of each node: at its end.
    pub(super) fn row_of_base(&self) -> u64 {
        self.graph.bytes() / 4 - self.row_words
    }

    async fn build(
        mut self,
        gpu: &mut Gpu,
        layer: &Layer,
        resident: &ResidentLayer,
        tasks: &[Task],
    ) -> Result<Self> {
        let params = Params {
            grid: Grid::new(layer, self.lattice()),
            stores_fields: self.fields.is_some().into(),
        };
        let uniform = gpu.uniform("a build's parameters", params).await?;
        let buffer = gpu.allocate("the clusters to build", Role::Overwritten, TASK_BYTES).await?;
        let no_fields = gpu.allocate("no fields", Role::Overwritten, 4).await?;
        let (entrances, intra_edges) =
            (gpu.kernel(ENTRANCES)?, gpu.kernel(hpa::intra_edges(layer.is_wide()))?);
        let buffers = [
            &uniform,
            &resident.nodes,
            &buffer,
            &self.graph,
            self.fields.as_ref().unwrap_or(&no_fields),
        ];
        let bindings = gpu.device.bind(&intra_edges, &buffers)?;
        let n_ports =
            |task: &Task| self.layout.entrances.outline(Cluster(task.cluster_ix)).n_ports();
        self.n_built = tasks.iter().map(n_ports).fold(self.n_built, u32::wrapping_add);
        gpu.run(&mut Pass::new(
            tasks.len(),
            up_to(TASKS_PER_SUBMISSION, Load::Indexes, 4.0),
            |commands, part| {
                let ports = Extent {
                    width: tasks[part.clone()].iter().map(n_ports).fold(1, u32::max),
                    height: part.len() as u32,
                };
                commands.write(&buffer, 0, &tasks[part]);
                commands.run(
                    &bindings,
                    [Dispatch::new(&entrances, ports.height), Dispatch::over(&intra_edges, ports)],
                );
            },
            |_, _| Ok(()),
        ))
        .await?;
        Ok(self)
    }
}
