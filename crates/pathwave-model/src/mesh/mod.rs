//! Shortest any-angle paths, on navigation meshes and on grids.
//!
//! Every kind of input becomes a triangulation on a lattice of
//! integers. A shortest path turns only at its convex *corners*, and one graph defines the answer: the
//! two ends and the corners, joined where a segment is *taut* and passes through no other corner. It is
//! taut if it could bend round the corner at each of its ends. Its cost is its length, rounded up.
//!
//! The arcs between corners are an ordinary graph, which labels can serve. A query is *joined* to that
//! by the corners that its ends see, as in End Point Search (Shen, Cheema, Harabor and Stuckey,
//! "Euclidean Pathfinding with Compressed Path Databases", 2020).

mod base;
mod boolean;
mod carve;
mod delaunay;
mod error;
mod grid;
mod join;
mod joined;
mod lattice;
mod locate;
mod located;
mod mend;
mod nav_mesh;
mod obstacle;
mod overlap;
mod paths;
mod point;
mod ray;
mod request;
mod spot;
mod triage;
mod triangulation;
mod visibility;
mod windows;

pub use error::{MeshError, PolygonFault};
pub use join::{Direct, First, Join};
pub use joined::{Joined, JoinedQuery, Lists};
pub use located::Located;
pub use mend::MeshOptions;
pub use nav_mesh::NavMesh;
pub use obstacle::{MeshEdit, Obstacle, ObstacleId};
pub use paths::{MeshPath, MeshPaths};
pub use point::MeshPoint;
pub use ray::RayHit;
pub use request::MeshRequest;
pub use visibility::Cones;
pub use windows::Windows;
