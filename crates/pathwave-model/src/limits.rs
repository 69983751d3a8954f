//! The limits that errors quote. Each is public as a constant of the type that it limits.

pub(crate) const MAX_MAP_SIDE: u32 = 1 << 14;
pub(crate) const MAX_MAP_CELLS: usize = 1 << 26;
pub(crate) const MAX_LINKS: u32 = 1 << 22;
pub(crate) const MIN_CLUSTER_SIZE: u32 = 4;
pub(crate) const MAX_CLUSTER_SIZE: u32 = 32;
pub(crate) const MAX_GRAPH_NODES: u32 = 1 << 26;
pub(crate) const MAX_GRAPH_ARCS: usize = 1 << 27;
pub(crate) const MAX_MESH_VERTICES: usize = 1 << 23;
