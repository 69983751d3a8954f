use std::sync::OnceLock;

use pathwave_model::hpa::{Cluster, ClusterSize, CostRows, EntranceMap, Wanted};
use pathwave_model::{Layer, Point, Rect};
use rayon::prelude::*;

use super::cluster::{AbstractGraph, ClusterMap};
use super::search::GraphSearch;
use crate::cpu::Cpu;

/// The most that the stored costs of one layer take.
const TABLE_BYTES: u64 = 512 << 20;

/// The abstraction of a layer.
#[derive(Debug)]
pub struct Hierarchy {
    entrances: EntranceMap,
    clusters: Vec<OnceLock<ClusterMap>>,
}

/// The costs from all nodes of a [`Hierarchy`] to some. An edit makes them stale.
#[derive(Debug)]
pub struct StoredRoutes {
    pub(super) rows: CostRows,
    pub(super) table: Vec<Vec<u32>>,
}

impl Hierarchy {
    /// Finds the entrances of `layer`.
    pub fn new(layer: &Layer, size: ClusterSize) -> Self {
        let entrances = EntranceMap::new(layer, size);
        let clusters = entrances.lattice().clusters().map(|_| OnceLock::new()).collect();
        Self { entrances, clusters }
    }

    /// Catches up with `layer`, which has changed only inside `changed`.
    pub fn refresh(&mut self, layer: &Layer, changed: &[Rect]) {
        for cluster in self.entrances.refresh(layer, changed) {
            self.clusters[cluster.ix()].take();
        }
    }

    /// The entrances, in reading order.
    pub fn entrances(&self) -> Vec<Point> {
        let ports =
            self.entrances.lattice().clusters().flat_map(|cluster| self.entrances.ports(cluster));
        let mut points: Vec<_> = ports.map(|port| port.point).collect();
        points.sort_unstable();
        points.dedup();
        points
    }

    /// Each pair of entrances with a path between them inside one cluster, unless that path might
    /// as well go by a third.
    pub fn arcs(&self, layer: &Layer) -> Vec<[Point; 2]> {
        let graph = self.graph(layer);
        let clusters = self.entrances.lattice().clusters();
        clusters.flat_map(|cluster| graph.cluster(cluster).direct_arcs()).collect()
    }

    /// Works out the clusters that no query has needed yet.
    pub fn build_clusters(&self, cpu: &Cpu, layer: &Layer) {
        let (graph, ixs) = (self.graph(layer), (0..self.clusters.len() as u32).into_par_iter());
        cpu.threads.install(|| ixs.for_each(|ix| _ = graph.cluster(Cluster(ix))));
    }

    /// The memory that it takes so far.
    pub fn n_bytes(&self) -> u64 {
        let built: usize =
            self.clusters.iter().filter_map(OnceLock::get).map(ClusterMap::n_bytes).sum();
        (built + size_of_val(&*self.clusters)) as u64
    }

    pub(super) fn graph<'a>(&'a self, layer: &'a Layer) -> AbstractGraph<'a> {
        AbstractGraph { layer, entrances: &self.entrances, clusters: &self.clusters }
    }
}

impl StoredRoutes {
    /// An empty table.
    pub fn new(hierarchy: &Hierarchy) -> Self {
        Self { rows: CostRows::new(&hierarchy.entrances), table: Vec::new() }
    }

    /// The memory that it takes.
    pub fn n_bytes(&self) -> u64 {
        (size_of_val(self.rows.row_of()) * (1 + self.table.len())) as u64
    }

    /// Stores what is `wanted` within `room` bytes. False if all is wanted, and does not fit.
    pub fn store(
        &mut self,
        cpu: &Cpu,
        layer: &Layer,
        hierarchy: &Hierarchy,
        wanted: Wanted<'_>,
        room: u64,
    ) -> bool {
        let capacity = room.min(TABLE_BYTES) / size_of_val(self.rows.row_of()) as u64;
        let Some(choice) = self.rows.choose(&hierarchy.entrances, wanted, capacity as u32) else {
            return false;
        };
        self.table.truncate(choice.first_row as usize);
        let graph = hierarchy.graph(layer);
        let row = |search: &mut GraphSearch, &port| search.costs_to(graph, port).to_vec();
        if !choice.ports.is_empty() {
            let rows = choice.ports.par_iter().map_init(GraphSearch::default, row);
            cpu.threads.install(|| self.table.par_extend(rows));
        }
        true
    }
}
