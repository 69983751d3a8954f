//! The native half of the Python package. The half in `../pathwave` documents the API, and brings
//! arrays into the few types and the order that this one takes.

mod arrays;
mod crowd;
mod engine;
mod error;
mod files;
mod graph;
mod hex;
mod layer;
mod links;
mod map;
mod mesh;
mod options;
mod paths;
mod picture;
mod warnings;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        crowd::Crowd,
        engine::{Engine, gpus},
        files::{cells_at, positions_of, read_graph, read_map, read_queries},
        graph::Graph,
        hex::Hex,
        layer::Layer,
        map::{Map, Profile},
        mesh::{Mesh, MeshSpace},
        paths::Paths,
        picture::Picture,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MAX_NODES: u32 = pathwave::Graph::MAX_NODES;

    /// Runs the `pathwave` command, and returns its exit status.
    #[pyfunction]
    fn run_command(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| {
            let status = pathwave_cli::run(words);
            // Only a program written in Rust does this when it ends.
            _ = std::io::stdout().flush();
            status
        })
    }
}
