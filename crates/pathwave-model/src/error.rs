use crate::{Cell, limits};

/// Why a map or a profile could not be made or changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A mesh cannot be made, or changed so.
    #[error(transparent)]
    Mesh(#[from] crate::mesh::MeshError),
    /// A crowd cannot be made, changed or restored so.
    #[error(transparent)]
    Crowd(#[from] crate::crowd::CrowdError),
    /// The map would be empty, or larger than the engine supports.
    #[error(
        "a map of {width} x {height} cells is not supported: \
         each side must be 1 to {}, and the whole at most {} cells",
        limits::MAX_MAP_SIDE,
        limits::MAX_MAP_CELLS
    )]
    MapSize {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
    },
    /// The terrain array does not have one entry for each cell.
    #[error("the map has {expected} cells, but {given} terrains were given")]
    TerrainCount {
        /// Width times height.
        expected: usize,
        /// The length of the array.
        given: usize,
    },
    /// A wide weight is negative, or beyond what the map's scale can hold.
    #[error("the weight of cell {cell} is out of range: {reason}")]
    #[non_exhaustive]
    WeightRange {
        /// The cell that has it, or the first of an edit.
        cell: Cell,
        /// The weight, and what is wrong with it.
        reason: String,
    },
    /// The number is not one that a [`CostScale`](crate::CostScale) can have.
    #[error("a cost scale must be a positive number, from 1e-150 to 1e150")]
    CostScale,
    /// Something that rests on terrains or on weights of one byte was asked of a map of wide weights.
    #[error("{0} needs a map of terrains, and this one has wide weights")]
    NeedsTerrains(&'static str),
    /// A wide weight was given to a map of terrains.
    #[error("only a map of wide weights can be given a weight: set a terrain instead")]
    NeedsWideWeights,
    /// A length, a rate or an added weight is negative or NaN.
    #[error("{0} must be a number that is not negative")]
    Negative(&'static str),
    /// Poses would not move on along their path.
    #[error("the spacing of poses must be at least 1/1024 of a cell")]
    Spacing,
    /// A speed limit is out of range, or was given to a map of terrains.
    #[error("a speed limit is 1 to 100 percent, and needs a map of wide weights")]
    SpeedLimit,
    /// The scale of a map of wide weights is too fine for the weights that inflation gives.
    #[error(
        "inflation gives weights up to 253, or more under a speed limit, which the cost scale cannot hold; give a smaller one"
    )]
    InflationRange,
    /// Something that rests on square cells was asked of a map of hexagons.
    #[error("{0} needs square cells, and this map has hexagons")]
    NeedsSquares(&'static str),
    /// A move was named by two cells that share no side.
    #[error("cell {0} shares no side with cell {1}")]
    NotNeighbours(Cell, Cell),
    /// Something that cannot follow links was asked of a unit that has some to take.
    #[error("{0} cannot follow links, and this unit has some that it can take")]
    NeedsNoLinks(&'static str),
    /// The cost of a link is negative or not finite.
    #[error("the cost of a link must be a finite number that is not negative")]
    LinkCost,
    /// The number of a link is too high.
    #[error("the number of a link must be below {}", limits::MAX_LINKS)]
    LinkNumber,
    /// An edit names a link that the map does not have.
    #[error("the map has no link {0}")]
    UnknownLink(u32),
    /// An end of a link is on none of the map's floors.
    #[error("cell {0} lies between the floors of the map")]
    BetweenFloors(Cell),
    /// Some maps cannot be the floors of one.
    #[error("floor {floor} {fault}")]
    #[non_exhaustive]
    Floor {
        /// Its number, from 0.
        floor: usize,
        /// What is wrong with it.
        fault: &'static str,
    },
    /// The state of a diffusion does not have one value for each cell.
    #[error("the map has {expected} cells, but {given} values were given")]
    ScentCount {
        /// Width times height.
        expected: usize,
        /// The number of values.
        given: usize,
    },
    /// An edit or a field names a cell that is not on the map.
    #[error("cell {cell} is outside the {width} x {height} map")]
    OffMap {
        /// The cell named.
        cell: Cell,
        /// The map's width.
        width: u32,
        /// The map's height.
        height: u32,
    },
    /// The step costs are out of order or too far apart.
    #[error("step costs {straight},{diagonal} break 0 < straight <= diagonal <= 2 x straight")]
    StepCosts {
        /// The straight cost given.
        straight: u32,
        /// The diagonal cost given.
        diagonal: u32,
    },
    /// The clusters would be too small or too large.
    #[error(
        "a cluster size of {size} is not supported: it must be {} to {}",
        limits::MIN_CLUSTER_SIZE,
        limits::MAX_CLUSTER_SIZE
    )]
    ClusterSize {
        /// The size given.
        size: u32,
    },
    /// The graph would be larger than the engine supports.
    #[error(
        "a graph may have at most {} nodes and {} arcs",
        limits::MAX_GRAPH_NODES,
        limits::MAX_GRAPH_ARCS
    )]
    GraphSize,
    /// An arc names a node that the graph does not have.
    #[error("node {node} is not among the graph's {n_nodes} nodes, which count from 0")]
    UnknownNode {
        /// The node named.
        node: u32,
        /// The number of nodes.
        n_nodes: u32,
    },
    /// The node has been removed from its graph.
    #[error("node {0} has been removed")]
    RemovedNode(u32),
    /// An edit names an arc that the graph does not have.
    #[error("the graph has no arc from node {from} to node {to}")]
    #[non_exhaustive]
    UnknownArc {
        /// The node that it would leave.
        from: u32,
        /// The node that it would enter.
        to: u32,
    },
    /// The positions are not one for each node, or not all finite.
    #[error("the graph needs {expected} finite positions, but has been given {given}")]
    Positions {
        /// The number of nodes.
        expected: usize,
        /// The number of positions, less any that are not finite if their number is right.
        given: usize,
    },
    /// The unit would cover no cell, or more than any map.
    #[error("a unit size of {size} is not supported: it must be 1 to {}", limits::MAX_MAP_SIDE)]
    UnitSize {
        /// The size given.
        size: u32,
    },
}
