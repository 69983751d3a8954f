//! The host side of searches on graphs, in `shaders/graph/`.

mod search;
pub(crate) mod wire;

use bytemuck::Pod;
use pathwave_model::graph::Graph;

use crate::device::{Buffer, Role};
use crate::{Gpu, GpuError};

/// The GPU's copy of a [`Graph`]. It counts against the memory budget until it is dropped.
#[derive(Debug)]
pub struct ResidentGraph {
    n_nodes: u32,
    n_blocks: u32,
    /// The open items that a slot holds. It grows when a search needs more.
    capacity: u64,
    /// The median of each node's cheapest arc that is not free, which sets the width of a band.
    usual_weight: u32,
    blocks: Buffer,
    exits: Buffer,
    /// The last guide that was used, and its kind.
    guide: Option<(u32, Buffer)>,
}

impl Gpu {
    /// Copies `graph` to the GPU. If there is no room, the error counts that for a search too.
    pub fn upload_graph(&mut self, graph: &Graph) -> Result<ResidentGraph, GpuError> {
        let (blocks, exits) = (wire::blocks(graph), wire::exits(graph));
        let guide_bytes = 16 * (graph.n_nodes() as usize + 1);
        let (n_blocks, capacity) = (blocks.len() as u32, search::usual_capacity(graph.n_nodes()));
        let bytes = (size_of_val(&blocks[..]) + size_of_val(&exits[..]) + guide_bytes) as u64;
        if self.make_room(bytes + search::least_bytes(n_blocks, capacity)).is_err() {
            return Err(self.budget.too_small_for(bytes + search::ample_bytes(n_blocks, capacity)));
        }
        let cheapest = |node| {
            graph
                .entries()
                .of(node)
                .iter()
                .map(|link| link.weight)
                .filter(|&weight| weight > 0)
                .min()
        };
        let mut weights: Vec<_> = graph
            .nodes()
            .step_by(graph.n_nodes() as usize / 1024 + 1)
            .filter_map(cheapest)
            .collect();
        weights.sort_unstable();
        Ok(ResidentGraph {
            n_nodes: graph.n_nodes(),
            n_blocks,
            capacity,
            usual_weight: weights.get(weights.len() / 2).copied().unwrap_or(1),
            blocks: self.upload_array("the graph's entries", &blocks)?,
            exits: self.upload_array("the graph's exits", &exits)?,
            guide: None,
        })
    }

    fn upload_array<T: Pod>(
        &mut self,
        label: &'static str,
        values: &[T],
    ) -> Result<Buffer, GpuError> {
        let buffer = self.allocate(
            label,
            Role::Overwritten,
            size_of_val(values).max(1).next_multiple_of(16) as u64,
        )?;
        self.device.checked(|| self.device.write(&buffer, 0, values))?;
        Ok(buffer)
    }
}
