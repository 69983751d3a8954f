use pathwave_model::Guidance;

use crate::ClusterSize;

/// A way to search for one request after another. Each but plain A* and Dijkstra has a table that
/// is built for the layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Search(Guidance),
    Jumps,
    Hierarchy(ClusterSize),
}

impl Method {
    pub const A_STAR: Self = Self::Search(Guidance::Distance);
    pub const LANDMARKS: Self = Self::Search(Guidance::Landmarks);
}
