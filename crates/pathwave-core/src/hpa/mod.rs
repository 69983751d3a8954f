//! The host side of HPA*, in `shaders/hpa/`.
//!
//! The host decides where everything goes, so that it never has to wait for a build: it counts each
//! cluster's entrances, and the kernels find them and fill the room in.

mod build;
pub(crate) mod kernels;
mod route;
pub(crate) mod wire;

use std::ops::Range;

use pathwave_model::hpa::{EntranceMap, Lattice, Numbering, RouteRows};

use crate::device::Buffer;
use kernels::Source;
pub use route::Routing;

/// The abstraction of a layer on the GPU. It counts against the memory budget until it is dropped.
#[derive(Debug)]
pub struct ResidentHierarchy {
    layout: Layout,
    /// The length of a row of costs, with room for more nodes.
    row_words: u64,
    graph: Buffer,
    /// The fields of all ports, if the budget had room for them.
    fields: Option<Buffer>,
    /// The ports that have been sent to be surveyed, wrapping.
    tally: u32,
    route_rows: RouteRows,
    table: Option<Buffer>,
}

/// Where each cluster is kept.
#[derive(Debug)]
struct Layout {
    entrances: EntranceMap,
    block_words: Numbering,
    field_numbers: Numbering,
    /// Each cluster's run of those two.
    places: Vec<[Range<u64>; 2]>,
}

impl ResidentHierarchy {
    /// The lines that cut the layer into clusters.
    pub fn lattice(&self) -> Lattice {
        self.layout.entrances.lattice()
    }

    /// Frees the stored routes, and returns whether there were any.
    pub fn drop_routes(&mut self) -> bool {
        self.route_rows = RouteRows::new(&self.layout.entrances);
        self.table.take().is_some()
    }

    fn legs(&self) -> Source {
        if self.fields.is_some() { Source::Stored } else { Source::OnDemand }
    }

    /// Where the graph's buffer has the row of each node: at its end.
    fn row_of_base(&self) -> u64 {
        self.graph.bytes() / 4 - self.row_words
    }
}
