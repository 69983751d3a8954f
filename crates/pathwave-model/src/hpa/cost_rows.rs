//! Which clusters have the costs to their entrances stored. This never changes an answer.

use std::cmp::Reverse;

use super::{Cluster, EntranceMap, Port};
use crate::Query;

const NO_ROW: u32 = u32::MAX;

/// The table of stored costs has a row for each chosen node: the cost to it from every other.
#[derive(Debug)]
pub struct CostRows {
    /// The queries that have ended in each cluster.
    uses: Vec<u64>,
    is_stored: Vec<bool>,
    row_of: Vec<u32>,
    n_rows: u32,
}

/// Rows that are to be worked out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    /// The row of the first node. The others follow, and any later rows are gone.
    pub first_row: u32,
    /// The nodes.
    pub ports: Vec<Port>,
}

/// Which clusters should have rows.
#[derive(Clone, Copy, Debug)]
pub enum Wanted<'a> {
    /// Every one, or else none.
    All,
    /// Those that hold goals often enough to repay their rows, counting these queries too.
    Popular(&'a [Query]),
}

impl CostRows {
    /// An empty table.
    pub fn new(entrances: &EntranceMap) -> Self {
        let n_clusters = entrances.lattice().grid.area();
        let row_of = vec![NO_ROW; entrances.n_node_numbers()];
        Self { uses: vec![0; n_clusters], is_stored: vec![false; n_clusters], row_of, n_rows: 0 }
    }

    /// The rows that all pairs take.
    pub fn rows_for_all(entrances: &EntranceMap) -> u32 {
        let mut is_node = vec![false; entrances.n_node_numbers()];
        let ports = entrances.lattice().clusters().flat_map(|cluster| entrances.ports(cluster));
        ports.filter(|port| !std::mem::replace(&mut is_node[port.node as usize], true)).count()
            as u32
    }

    /// Whether every entrance of `cluster` has a row.
    #[inline]
    pub fn has(&self, cluster: Cluster) -> bool {
        self.is_stored[cluster.ix()]
    }

    /// The row of each node that has one.
    #[inline]
    pub fn row_of(&self) -> &[u32] {
        &self.row_of
    }

    /// Chooses among the `wanted` clusters. `None` if all are wanted and `capacity` is too small.
    pub fn choose(
        &mut self,
        entrances: &EntranceMap,
        wanted: Wanted<'_>,
        capacity: u32,
    ) -> Option<Choice> {
        match wanted {
            Wanted::All => (Self::rows_for_all(entrances) <= capacity)
                .then(|| self.admit(entrances, entrances.lattice().clusters(), u32::MAX)),
            Wanted::Popular(queries) => Some(self.choose_popular(entrances, queries, capacity)),
        }
    }

    fn choose_popular(
        &mut self,
        entrances: &EntranceMap,
        queries: &[Query],
        capacity: u32,
    ) -> Choice {
        let lattice = entrances.lattice();
        if queries.is_empty() || self.is_stored.iter().all(|&is_stored| is_stored) {
            return Choice { first_row: self.n_rows, ports: Vec::new() };
        }
        queries.iter().for_each(|query| self.uses[lattice.home(query.goal).ix()] += 1);
        let n_ports = |cluster| u64::from(entrances.outline(cluster).n_ports());
        let repays = |&cluster: &Cluster| {
            self.uses[cluster.ix()] > self.searches_per_row() * n_ports(cluster)
        };
        let mut wanted: Vec<_> = lattice.clusters().filter(repays).collect();
        wanted.sort_by_key(|&cluster| Reverse(self.uses[cluster.ix()]));
        if !self.has_gone_stale(&wanted, n_ports, capacity) {
            return self.admit(entrances, wanted, capacity);
        }
        *self = Self::new(entrances);
        self.admit(entrances, wanted, capacity)
    }

    /// Storing the costs to one entrance takes about as long as this many searches. The larger the
    /// map, the less of it a search covers.
    fn searches_per_row(&self) -> u64 {
        2 + self.uses.len() as u64 / 1024
    }

    /// Whether a table filled afresh would have served so many more queries as to repay the work.
    fn has_gone_stale(
        &self,
        wanted: &[Cluster],
        n_ports: impl Fn(Cluster) -> u64,
        capacity: u32,
    ) -> bool {
        let uses = |cluster: &Cluster| self.uses[cluster.ix()];
        let served: u64 = wanted.iter().filter(|&&cluster| self.has(cluster)).map(uses).sum();
        let mut n_rows = 0;
        let fits = |&&cluster: &&Cluster| {
            n_rows += n_ports(cluster);
            n_rows <= capacity.into()
        };
        let could_serve: u64 = wanted.iter().take_while(fits).map(uses).sum();
        n_rows > capacity.into()
            && could_serve > served + self.searches_per_row() * u64::from(self.n_rows)
    }

    fn admit(
        &mut self,
        entrances: &EntranceMap,
        clusters: impl IntoIterator<Item = Cluster>,
        capacity: u32,
    ) -> Choice {
        let mut choice = Choice { first_row: self.n_rows, ports: Vec::new() };
        for cluster in clusters {
            let n_missing = entrances
                .ports(cluster)
                .filter(|port| self.row_of[port.node as usize] == NO_ROW)
                .count();
            if n_missing as u32 > capacity.saturating_sub(self.n_rows) {
                continue;
            }
            for port in entrances.ports(cluster) {
                let row = &mut self.row_of[port.node as usize];
                if *row == NO_ROW {
                    (*row, self.n_rows) = (self.n_rows, self.n_rows + 1);
                    choice.ports.push(port);
                }
            }
            self.is_stored[cluster.ix()] = true;
        }
        choice
    }
}
