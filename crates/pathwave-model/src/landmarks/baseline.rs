//! When the costs of landmarks outlast an edit.

use crate::{Layer, Node, Rect};

/// A layer as it was when the costs of its landmarks were worked out.
#[derive(Debug)]
pub struct Baseline {
    nodes: Vec<Node>,
    low_bits: Vec<u16>,
}

impl Baseline {
    /// `layer` as it is now.
    pub fn of(layer: &Layer) -> Self {
        Self { nodes: layer.nodes().to_vec(), low_bits: layer.low_bits().to_vec() }
    }

    /// The size of that of `layer`.
    pub fn bytes_for(layer: &Layer) -> u64 {
        (size_of_val(layer.nodes()) + size_of_val(layer.low_bits())) as u64
    }

    /// Its size.
    pub fn n_bytes(&self) -> u64 {
        (size_of_val(&self.nodes[..]) + size_of_val(&self.low_bits[..])) as u64
    }

    /// Whether the costs, which gave lower bounds until `layer` changed inside `changed`, still do.
    /// That is so while no move is new or cheaper.
    pub fn holds_for(&self, layer: &Layer, changed: &[Rect]) -> bool {
        let mut cell_ixs =
            changed.iter().flat_map(|it| it.points()).map(|it| layer.extent().index(it));
        cell_ixs.all(|ix| layer.is_no_cheaper(ix, self.nodes[ix], self.low_bits.get(ix).copied()))
    }
}
