use super::adjacency::{Adjacency, NodeId};
use super::heuristic::Positions;
use crate::reach::{Dag, Region};
use crate::{Cost, ModelError, limits};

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
    positions: Option<Positions>,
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
        let exits = Adjacency::new(n_nodes, &arcs);
        let (component, dag) =
            Dag::condense(n_nodes, arcs.iter().map(|(from, to, _)| (from.0, to.0)).collect());
        arcs.iter_mut().for_each(|(from, to, _)| std::mem::swap(from, to));
        arcs.sort_unstable();
        Ok(Self {
            exits,
            entries: Adjacency::new(n_nodes, &arcs),
            region_of: component.into_iter().map(|vertex| Region { dag_ix: 0, vertex }).collect(),
            downstream: [dag],
            positions: None,
        })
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
        const { assert!(N == 2 || N == 3, "positions have two or three dimensions") };
        let expected = self.n_nodes() as usize;
        let n_finite =
            positions.iter().filter(|position| position.iter().all(|it| it.is_finite())).count();
        if let Some(given) =
            [positions.len(), n_finite].into_iter().find(|&given| given != expected)
        {
            return Err(ModelError::Positions { expected, given });
        }
        self.positions = Positions::new(&self.exits, positions);
        Ok(self)
    }

    /// The number of nodes.
    pub fn n_nodes(&self) -> u32 {
        self.region_of.len() as u32
    }

    /// The number of arcs that were kept.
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
        let arcs = self.nodes().flat_map(|from| {
            self.exits.of(from).iter().map(move |link| (link.node, from, Cost(link.weight)))
        });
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
