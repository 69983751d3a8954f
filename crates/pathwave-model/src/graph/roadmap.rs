use std::collections::{BTreeMap, BTreeSet};

use super::adjacency::{Adjacency, NodeId};
use super::heuristic::Positions;
use crate::reach::{Dag, Region};
use crate::{Cost, ModelError, limits};

/// Those of an arc: where it leaves, and where it enters.
pub(super) type Ends = (NodeId, NodeId);

/// A directed graph with non-negative integer weights: waypoints, a visibility graph, a road network.
///
/// ```
/// # use pathwave_model::{Cost, graph::Graph};
/// let arcs = [(0, 1, Cost(4)), (1, 2, Cost(5)), (0, 2, Cost(12))];
/// let graph = Graph::new(3, arcs)?.with_positions(&[[0.0, 0.0], [4.0, 0.0], [4.0, 5.0]])?;
/// assert_eq!(graph.n_arcs(), 3);
/// # Ok::<(), pathwave_model::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Graph {
    exits: Adjacency,
    entries: Adjacency,
    pub(crate) region_of: Vec<Region>,
    pub(crate) downstream: [Dag; 1],
    /// The positions as they were given, from which they are scaled again after an edit.
    pub(super) coordinates: Option<Vec<[f64; 3]>>,
    positions: Option<Positions>,
    /// The weights of the arcs that are closed. Those are not among the exits.
    pub(super) closed: BTreeMap<Ends, u32>,
    pub(super) removed: BTreeSet<NodeId>,
}

impl Graph {
    /// The most nodes of a graph, 2²⁶.
    pub const MAX_NODES: u32 = limits::MAX_GRAPH_NODES;
    /// The most arcs of a graph, 2²⁷.
    pub const MAX_ARCS: usize = limits::MAX_GRAPH_ARCS;

    /// A graph of `n_nodes`, with an arc for each `(from, to, weight)`.
    ///
    /// No path takes a loop, or any but the cheapest of parallel arcs, so those are dropped.
    ///
    /// # Errors
    /// If the graph is too large, or an arc names a node that it does not have.
    pub fn new<N: Into<NodeId>>(
        n_nodes: u32,
        arcs: impl IntoIterator<Item = (N, N, Cost)>,
    ) -> Result<Self, ModelError> {
        let arcs = arcs.into_iter().take(Self::MAX_ARCS + 1);
        let mut arcs: Vec<(NodeId, NodeId, u32)> =
            arcs.map(|(from, to, weight)| (from.into(), to.into(), weight.0)).collect();
        if n_nodes > Self::MAX_NODES || arcs.len() > Self::MAX_ARCS {
            return Err(ModelError::GraphSize);
        }
        if let Some(node) =
            arcs.iter().map(|&(from, to, _)| from.max(to).0).find(|&node| node >= n_nodes)
        {
            return Err(ModelError::UnknownNode { node, n_nodes });
        }
        arcs.retain(|(from, to, _)| from != to);
        arcs.sort_unstable();
        arcs.dedup_by_key(|&mut (from, to, _)| (from, to));
        let mut graph = Self {
            exits: Adjacency::new(0, &[]),
            entries: Adjacency::new(0, &[]),
            region_of: Vec::new(),
            downstream: Default::default(),
            coordinates: None,
            positions: None,
            closed: BTreeMap::new(),
            removed: BTreeSet::new(),
        };
        graph.connect(n_nodes, arcs);
        Ok(graph)
    }

    /// Replaces all open arcs by these, which are in order and distinct.
    pub(super) fn connect(&mut self, n_nodes: u32, arcs: Vec<(NodeId, NodeId, u32)>) {
        self.exits = Adjacency::new(n_nodes, &arcs);
        self.entries = self.exits.reversed();
        let (component, dag) =
            Dag::condense(n_nodes, arcs.into_iter().map(|(from, to, _)| (from.0, to.0)).collect());
        self.region_of = component.into_iter().map(|vertex| Region { dag_ix: 0, vertex }).collect();
        (self.downstream, self.positions) = ([dag], None);
        self.scale_positions_if_lost();
    }

    /// For an arc that is open. If it is now too cheap for its length, the positions are lost.
    pub(super) fn set_weight(&mut self, (from, to): Ends, weight: u32) {
        self.exits.set_weight(from, to, weight);
        self.entries.set_weight(to, from, weight);
        let ends = self.coordinates.as_ref().map(|each| [each[from.ix()], each[to.ix()]]);
        self.positions.take_if(|it| ends.is_some_and(|ends| !it.allow(ends, weight)));
    }

    pub(super) fn scale_positions_if_lost(&mut self) {
        if let (None, Some(coordinates)) = (&self.positions, &self.coordinates) {
            self.positions = Positions::new(&self.exits, coordinates);
        }
    }

    pub(super) fn in_space<const N: usize>(position: &[f64; N]) -> [f64; 3] {
        const { assert!(N == 2 || N == 3, "positions have two or three dimensions") };
        std::array::from_fn(|axis| position.get(axis).copied().unwrap_or(0.0))
    }

    /// Gives each node a position in two or three dimensions, in any unit, for the heuristic of A*.
    ///
    /// Paths stay the cheapest whatever the weights, because distances are scaled by the arc that is
    /// cheapest for its length. One that is far cheaper than the rest thus weakens the heuristic.
    ///
    /// # Errors
    /// Unless there is a finite position for each node.
    pub fn with_positions<const N: usize>(
        mut self,
        positions: &[[f64; N]],
    ) -> Result<Self, ModelError> {
        let expected = self.n_nodes() as usize;
        let n_finite =
            positions.iter().filter(|position| position.iter().all(|it| it.is_finite())).count();
        if let Some(given) =
            [positions.len(), n_finite].into_iter().find(|&given| given != expected)
        {
            return Err(ModelError::Positions { expected, given });
        }
        (self.coordinates, self.positions) =
            (Some(positions.iter().map(Self::in_space).collect()), None);
        self.scale_positions_if_lost();
        Ok(self)
    }

    /// The positions as they were given.
    #[doc(hidden)]
    pub fn coordinates(&self) -> Option<&[[f64; 3]]> {
        self.coordinates.as_deref()
    }

    /// The number of nodes, with any that have been removed.
    pub fn n_nodes(&self) -> u32 {
        self.region_of.len() as u32
    }

    /// The weight of the arc between two nodes, if there is one and it is open.
    pub fn weight(&self, from: impl Into<NodeId>, to: impl Into<NodeId>) -> Option<Cost> {
        let from = Some(from.into()).filter(|it| it.0 < self.n_nodes())?;
        self.exits.place_of(from, to.into()).map(|ix| Cost(self.exits.links[ix].weight))
    }

    #[doc(hidden)]
    #[inline]
    pub fn is_removed(&self, node: NodeId) -> bool {
        self.removed.contains(&node)
    }

    /// The open arcs, in order.
    pub(super) fn arcs(&self) -> impl Iterator<Item = (NodeId, NodeId, u32)> {
        self.nodes()
            .flat_map(|from| self.exits.of(from).iter().map(move |it| (from, it.node, it.weight)))
    }

    #[doc(hidden)]
    pub fn closed_arcs(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.closed.keys().copied()
    }

    /// The number of arcs that were kept, and are open.
    pub fn n_arcs(&self) -> usize {
        self.exits.links.len()
    }

    #[doc(hidden)]
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.n_nodes()).map(NodeId)
    }

    #[doc(hidden)]
    #[inline]
    pub fn exits(&self) -> &Adjacency {
        &self.exits
    }

    #[doc(hidden)]
    #[inline]
    pub fn entries(&self) -> &Adjacency {
        &self.entries
    }

    #[doc(hidden)]
    pub fn positions(&self) -> Option<&Positions> {
        self.positions.as_ref()
    }

    /// The same nodes, with every arc turned round.
    #[doc(hidden)]
    pub fn reversed(&self) -> Self {
        let arcs = self.arcs().map(|(from, to, weight)| (to, from, Cost(weight)));
        Self::new(self.n_nodes(), arcs).expect("it is as valid as this one")
    }

    /// The largest set of nodes that can all reach each other.
    #[doc(hidden)]
    pub fn largest_component(&self) -> Vec<NodeId> {
        let mut sizes = vec![0_u32; self.region_of.len()];
        self.region_of.iter().for_each(|region| sizes[region.vertex as usize] += 1);
        let largest = self.region_of.iter().max_by_key(|region| sizes[region.vertex as usize]);
        self.nodes().filter(|node| self.region_of.get(node.ix()) == largest).collect()
    }
}
