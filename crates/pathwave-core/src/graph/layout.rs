//! Lays a graph out as the kernel reads it.

use pathwave_model::graph::{Graph, Link};

use crate::shaders::graph::search::Block;

impl Block {
    const EMPTY: Self = Self { tails: [0; 4], weights: [u32::MAX; 4] };

    /// A block for `links`. Any that do not fit go into further `blocks`, as a shallow tree.
    fn new(links: &[Link], blocks: &mut Vec<Self>) -> Self {
        let (mut block, mut rest) = (Self::EMPTY, links);
        for ix in 0..links.len().min(4) {
            // Later entries take all that they can in one further block, so that earlier ones are direct.
            let share =
                rest.len().saturating_sub(4 * (3 - ix)).clamp(1, rest.len().div_ceil(4 - ix));
            let part = rest.split_off(..share).unwrap_or_default();
            (block.tails[ix], block.weights[ix]) = match part {
                [link] => (link.node.0, link.weight),
                _ => {
                    let further = Self::new(part, blocks);
                    blocks.push(further);
                    (blocks.len() as u32 - 1, 0)
                }
            };
        }
        block
    }
}

/// The kernel's `blocks`.
pub(crate) fn blocks(graph: &Graph) -> Vec<Block> {
    let mut blocks = vec![Block::EMPTY; graph.n_nodes().max(1) as usize];
    for node in graph.nodes() {
        blocks[node.ix()] = Block::new(graph.entries().of(node), &mut blocks);
    }
    blocks
}

/// The kernel's `exits`.
pub(crate) fn exits(graph: &Graph) -> Vec<u32> {
    let firsts = graph.exits().first_link.iter().map(|&link| graph.n_nodes() + 1 + 2 * link);
    firsts.chain(bytemuck::cast_slice(&graph.exits().links).iter().copied()).collect()
}
