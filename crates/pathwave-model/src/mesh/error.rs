use super::MeshPoint;
use crate::limits::MAX_MESH_VERTICES;

/// Why there can be no such mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// One of the polygons is at fault.
    #[error("polygon {polygon} {fault}")]
    #[non_exhaustive]
    Polygon {
        /// Its index.
        polygon: usize,
        /// What is wrong with it.
        fault: PolygonFault,
    },
    /// An outline or an obstacle is at fault.
    #[error("{name} {fault}")]
    #[non_exhaustive]
    Outline {
        /// Which, such as `obstacle 3`.
        name: String,
        /// What is wrong with it.
        fault: PolygonFault,
    },
    /// No polygon has any area.
    #[error("the mesh has no polygon with any area in the plan, where y is up")]
    Empty,
    /// It is beyond [`NavMesh::MAX_VERTICES`](super::NavMesh::MAX_VERTICES).
    #[error("a mesh has at most {MAX_MESH_VERTICES} vertices, and its polygons six times as many")]
    TooLarge,
    /// A radius, a climb or a weld is out of range.
    #[error("{0} must be from 0 to about half the mesh's extent")]
    Distance(&'static str),
    /// The layer has what is named, such as unequal weights.
    #[error(
        "any-angle search cannot run here, as there are {0}. Smoothing straightens paths on any grid"
    )]
    Layer(&'static str),
    /// The layer has hexagons.
    #[error("any-angle search needs square cells, and this map has hexagons")]
    Hexagons,
    /// The layer has links or several floors.
    #[error("any-angle search on a grid cannot run with links or floors")]
    Links,
    /// There is no obstacle of this number.
    #[error("the mesh has no obstacle {0}")]
    UnknownObstacle(u64),
}

/// What can be wrong with a polygon.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PolygonFault {
    /// It has one or two vertices.
    #[error("has fewer than three vertices")]
    TooFewVertices,
    /// It has this index, and there are not so many vertices.
    #[error("names vertex {0}, which there is not")]
    UnknownVertex(u32),
    /// It has a vertex with these coordinates.
    #[error("has the vertex {0}, which is not finite or is too far out")]
    BadVertex(String),
    /// An obstacle reaches too far beyond the mesh.
    #[error("has a vertex that is off the mesh by over twice its extent")]
    TooFar,
    /// Two of its edges cross in the plan.
    #[error("crosses itself")]
    CrossesItself,
    /// It covers a part of the polygon of this index.
    #[error("overlaps polygon {0} at one height")]
    Overlaps(usize),
    /// Its bottom is above its top.
    #[error("has no range of heights")]
    NoHeights,
}

impl PolygonFault {
    pub(super) fn bad_vertex(point: MeshPoint) -> Self {
        let each = [Some(point.x), point.y, Some(point.z)].into_iter().flatten();
        Self::BadVertex(Vec::from_iter(each.map(|it| format!("{it:?}"))).join(","))
    }

    pub(super) fn of(self, polygon: usize) -> MeshError {
        MeshError::Polygon { polygon, fault: self }
    }
}
