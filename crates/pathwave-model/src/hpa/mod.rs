//! What the two backends' HPA* must agree on. `docs/hpa.md` states the rules.
//!
//! HPA* is from Botea, Müller and Schaeffer, "Near Optimal Hierarchical Path-Finding" (2004). Here
//! it has one level, and an entrance is one shared cell and not a pair of cells across a border.
//!
//! A [`Lattice`] of lines cuts the map into clusters. Neighbours share the line between them, so
//! every move lies within some cluster, even a diagonal at a corner. Chosen cells on the lines are
//! the *entrances*, and the nodes of the abstract graph. Seen from one of its clusters, an
//! entrance is a [`Port`].

mod cost_rows;
mod entrance_map;
mod entrances;
mod lattice;
mod numbering;
mod refinement;

pub use cost_rows::{Choice, CostRows, Wanted};
pub use entrance_map::{EntranceMap, Outline, Port};
pub use lattice::{Cluster, ClusterSize, Lattice};
pub use numbering::Numbering;
pub use refinement::Refinement;
