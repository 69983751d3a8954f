//! Builds clusters: all of a layer, or those that an edit has touched.

use pathwave_model::hpa::{Cluster, ClusterSize, EntranceMap, Numbering, RouteRows};
use pathwave_model::{Extent, Layer, Rect};

use super::kernels::HpaKernel;
use super::wire::{self, BuildParams, CLUSTER_HEADER_WORDS, Grid, Task};
use super::{Layout, ResidentHierarchy};
use crate::device::{Dispatch, Load, Role};
use crate::memory::uniform_bytes;
use crate::{Gpu, GpuError, ResidentLayer};

/// This keeps a submission to a fraction of a second on a slow GPU.
const ORDERS_PER_SUBMISSION: usize = 512;
const ORDER_BYTES: u64 = (ORDERS_PER_SUBMISSION * size_of::<Task>()) as u64;

/// `needed`, and room for the entrances that edits may add.
fn with_slack(needed: u64, least_slack: u64) -> u64 {
    needed + least_slack.max(needed / 8)
}

impl Layout {
    /// The layout, and the orders that build all of it.
    fn new(layer: &Layer, size: ClusterSize) -> (Self, Vec<Task>) {
        let entrances = EntranceMap::new(layer, size);
        let n_clusters = entrances.lattice().grid.area();
        let clusters = entrances.lattice().clusters();
        let mut layout = Self {
            entrances,
            block_words: Numbering::starting_at(
                (n_clusters as u64 + 1) * u64::from(CLUSTER_HEADER_WORDS),
            ),
            field_numbers: Numbering::starting_at(0),
            places: vec![[0..0, 0..0]; n_clusters],
        };
        let orders = clusters.map(|cluster| layout.place(cluster)).collect();
        (layout, orders)
    }

    /// Finds room for `cluster` as it is now.
    fn place(&mut self, cluster: Cluster) -> Task {
        let outline = self.entrances.outline(cluster);
        let (n_ports, [block, fields]) =
            (u64::from(outline.n_ports()), &mut self.places[cluster.ix()]);
        *block = self.block_words.resize(block.clone(), n_ports * (2 + n_ports));
        *fields = self.field_numbers.resize(fields.clone(), 2 * n_ports);
        Task {
            first_nodes: outline.first_nodes,
            cluster_ix: cluster.0,
            block: block.start as u32,
            first_field: fields.start as u32,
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
            + ORDER_BYTES
            + HpaKernel::least_bytes(self.entrances.lattice(), self.row_words())
    }

    fn field_bytes(&self) -> u64 {
        self.field_numbers.end() * wire::field_bytes(self.entrances.lattice())
    }
}

impl Gpu {
    /// Like [`upload`](Self::upload), but an error counts the room for an abstraction too.
    pub fn upload_for_hierarchy(
        &mut self,
        layer: &Layer,
        size: ClusterSize,
    ) -> Result<ResidentLayer, GpuError> {
        self.upload(layer).map_err(|mut error| {
            if let GpuError::BudgetTooSmall { needed, .. } = &mut error {
                *needed += Layout::new(layer, size).0.least_bytes();
            }
            error
        })
    }

    /// Starts to build the abstraction of `layer`. Work that is submitted later sees it whole.
    pub fn build_hierarchy(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
        size: ClusterSize,
    ) -> Result<ResidentHierarchy, GpuError> {
        let (layout, orders) = Layout::new(layer, size);
        let (lattice, least_bytes) = (layout.entrances.lattice(), layout.least_bytes());
        let Some(room) = self.room().checked_sub(least_bytes) else {
            return Err(self.too_small_to_search(layer, least_bytes));
        };

        // Fields spare a query the most work for their size, so they have the first claim.
        let field_bytes = with_slack(layout.field_numbers.end(), 64) * wire::field_bytes(lattice);
        let most = self
            .tuning
            .most_field_bytes
            .unwrap_or(room / 3 * 2)
            .min(self.device.max_binding_bytes());
        let fields = (field_bytes <= most)
            .then(|| self.allocate("the ways inside clusters", Role::Overwritten, field_bytes));
        let mut hierarchy = ResidentHierarchy {
            fields: fields.transpose()?,
            graph: self.allocate("the abstract graph", Role::Storage, layout.graph_bytes())?,
            route_rows: RouteRows::new(&layout.entrances),
            row_words: layout.row_words(),
            layout,
            tally: 0,
            table: None,
        };
        self.build_clusters(layer, resident, &mut hierarchy, &orders)?;
        Ok(hierarchy)
    }

    /// Starts to bring `hierarchy` up to date with a layer that has changed inside `changed`.
    ///
    /// Returns `None` if it has outgrown its buffers, and must be built afresh.
    pub fn refresh_hierarchy(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
        mut hierarchy: ResidentHierarchy,
        changed: &[Rect],
    ) -> Result<Option<ResidentHierarchy>, GpuError> {
        let (row_of_base, layout) = (hierarchy.row_of_base(), &mut hierarchy.layout);
        let touched = layout.entrances.refresh(layer, changed);
        let orders: Vec<_> = touched.into_iter().map(|cluster| layout.place(cluster)).collect();
        let still_fits = layout.entrances.n_node_numbers() as u64 <= hierarchy.row_words
            && layout.block_words.end() <= row_of_base
            && hierarchy
                .fields
                .as_ref()
                .is_none_or(|fields| layout.field_bytes() <= fields.bytes());
        if !still_fits {
            return Ok(None);
        }
        hierarchy.route_rows = RouteRows::new(&layout.entrances);
        self.build_clusters(layer, resident, &mut hierarchy, &orders)?;
        Ok(Some(hierarchy))
    }

    fn build_clusters(
        &mut self,
        layer: &Layer,
        resident: &ResidentLayer,
        hierarchy: &mut ResidentHierarchy,
        orders: &[Task],
    ) -> Result<(), GpuError> {
        let uniform =
            self.allocate("a build's parameters", Role::Uniform, uniform_bytes::<BuildParams>())?;
        let order_buffer =
            self.allocate("the clusters to build", Role::Overwritten, ORDER_BYTES)?;
        let no_fields = self.allocate("no fields", Role::Overwritten, 4)?;
        let Self { device, kernels, usage, .. } = self;
        let entrances = kernels.get(device, crate::shaders::hpa::ENTRANCES)?;
        let survey = kernels.get(device, crate::shaders::hpa::INTRA_EDGES)?;
        let ResidentHierarchy { layout, graph, fields, tally, .. } = hierarchy;
        let buffers = [
            &uniform,
            &resident.nodes,
            &order_buffer,
            graph,
            fields.as_ref().unwrap_or(&no_fields),
        ];
        let bindings = device.bind(&survey, &buffers)?;
        let params = BuildParams {
            grid: Grid::new(layer, layout.entrances.lattice()),
            stores_fields: fields.is_some().into(),
        };
        device.checked(|| {
            device.write(&uniform, 0, &[params]);
            for (orders, ration) in
                device.rations(Load::Tables, (orders, ORDERS_PER_SUBMISSION), 4.0)
            {
                let n_ports = orders
                    .iter()
                    .map(|order| layout.entrances.outline(Cluster(order.cluster_ix)).n_ports());
                *tally = tally.wrapping_add(n_ports.clone().sum());
                let ports =
                    Extent { width: n_ports.fold(1, u32::max), height: orders.len() as u32 };
                device.write(&order_buffer, 0, orders);
                let mut commands = device.commands_for(ration);
                commands.run(
                    &bindings,
                    [Dispatch::new(&entrances, ports.height), Dispatch::over(&survey, ports)],
                );
                device.submit(commands);
                usage.launches += 1;
            }
        })
    }
}
