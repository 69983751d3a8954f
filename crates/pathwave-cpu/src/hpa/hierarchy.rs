use std::sync::OnceLock;

use pathwave_model::hpa::{Choice, Cluster, ClusterSize, EntranceMap, RouteRows};
use pathwave_model::{Layer, Point, Query, Rect};
use rayon::prelude::*;

use super::cluster::{AbstractGraph, ClusterMap};
use super::search::GraphSearch;

/// The most that the stored costs of one layer take.
const TABLE_BYTES: usize = 512 << 20;

/// The abstraction of a layer.
#[derive(Debug)]
pub struct Hierarchy {
    entrances: EntranceMap,
    clusters: Vec<OnceLock<ClusterMap>>,
    pub(super) route_rows: RouteRows,
    pub(super) table: Vec<Vec<u32>>,
}

/// A hierarchy together with its layer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Graph<'a> {
    pub layer: &'a Layer,
    pub hierarchy: &'a Hierarchy,
}

impl Hierarchy {
    /// Finds the entrances of `layer`.
    pub fn new(layer: &Layer, size: ClusterSize) -> Self {
        let entrances = EntranceMap::new(layer, size);
        let clusters = entrances.lattice().clusters().map(|_| OnceLock::new()).collect();
        Self { route_rows: RouteRows::new(&entrances), entrances, clusters, table: Vec::new() }
    }

    /// Catches up with `layer`, which has changed only inside `changed`.
    pub fn refresh(&mut self, layer: &Layer, changed: &[Rect]) {
        for cluster in self.entrances.refresh(layer, changed) {
            self.clusters[cluster.ix()].take();
        }
        (self.route_rows, self.table) = (RouteRows::new(&self.entrances), Vec::new());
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

    pub(crate) fn build_clusters(&self, layer: &Layer) {
        let graph = self.graph(layer);
        (0..self.clusters.len() as u32)
            .into_par_iter()
            .for_each(|ix| _ = graph.cluster(Cluster(ix)));
    }

    pub(crate) fn store_all_if_they_fit(&mut self, layer: &Layer) -> bool {
        let fit = RouteRows::rows_for_all(&self.entrances) <= self.capacity();
        if fit {
            let choice = self.route_rows.choose_all(&self.entrances);
            self.store(layer, &choice);
        }
        fit
    }

    pub(crate) fn store_for(&mut self, layer: &Layer, queries: &[Query]) {
        let choice = self.route_rows.choose(&self.entrances, queries, self.capacity());
        self.store(layer, &choice);
    }

    pub(super) fn graph<'a>(&'a self, layer: &'a Layer) -> AbstractGraph<'a> {
        AbstractGraph { layer, entrances: &self.entrances, clusters: &self.clusters }
    }

    fn capacity(&self) -> u32 {
        (TABLE_BYTES / size_of::<u32>() / self.entrances.n_node_numbers()) as u32
    }

    fn store(&mut self, layer: &Layer, choice: &Choice) {
        self.table.truncate(choice.first_row as usize);
        let graph = self.graph(layer);
        let row = |search: &mut GraphSearch, &port| search.costs_to(graph, port).to_vec();
        let rows: Vec<_> = choice.ports.par_iter().map_init(GraphSearch::default, row).collect();
        self.table.extend(rows);
    }
}
