//! What the host and the graph kernel exchange. `shaders/graph/` documents each field.

use bytemuck::{Pod, Zeroable};
use pathwave_model::graph::{Graph, Link, NodeId};

pub(crate) const PROGRESS_WORDS: u32 = 9;
pub(crate) const RECORD_POINTS: u32 = 2048;
pub(crate) const NO_START: NodeId = NodeId(u32::MAX);
pub(crate) const BLIND: u32 = 0;
pub(crate) const BY_POSITIONS: u32 = 1;
pub(crate) const BY_LANDMARKS: u32 = 2;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Params {
    pub n_nodes: u32,
    pub n_blocks: u32,
    pub least_band: u32,
    pub greatest_band: u32,
    pub scratch_words: u32,
    pub far_capacity: u32,
    pub guidance: u32,
    pub mark_shift: u32,
    pub is_symmetric: u32,
    pub n_probes: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    pub tails: [u32; 4],
    pub weights: [u32; 4],
}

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
