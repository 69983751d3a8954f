//! Reads maps, meshes, graphs, links, profiles, queries and agents for Pathwave, writes fields and cost matrices, and draws paths, fields and crowds.
//!
//! Every error names its file and, where there is one, its line. What is read but may not be meant, such as
//! a map without any wall, is a warning through the `log` crate.

mod closed_moves;
mod crowd;
mod dimacs;
mod edge_attributes;
mod edge_list;
mod error;
mod field_file;
mod files;
mod floors;
mod geo_tags;
mod georeference;
mod label_file;
mod lattice;
mod lines;
mod links;
mod maps;
mod matrix;
mod mesh_queries;
mod meshes;
mod node_names;
mod numbers;
mod output;
mod picture;
mod profile;
mod queries;
mod raster_file;
mod table;

pub use closed_moves::read_closed_moves;
pub use crowd::{read_agents, write_positions};
pub use dimacs::{read_graph, read_graph_queries};
pub use edge_list::{EdgeListReader, read_graph_edits, read_named_queries};
pub use error::FileError;
pub use field_file::{Plane, write_field};
pub use georeference::Georeference;
pub use label_file::{read_labels, write_labels};
pub use links::read_links;
pub use maps::{MapFile, MapReader, read_map};
pub use matrix::{read_nodes, read_points, read_points_on, write_matrix};
pub use mesh_queries::{MeshQuery, read_mesh_points, read_mesh_queries};
pub use meshes::{read_mesh, read_mesh_with};
pub use node_names::{GraphFile, NodeNames};
pub use output::abandon_writes_and_exit;
pub use picture::Picture;
pub use picture::animation::Animation;
pub use profile::read_profile;
pub use queries::{Query, read_queries, read_world_queries};
