// Reads the binding `layer`, which has two nodes a word.

import kernel::layer;

// The node at a `tiled_index`: its entries in the low byte, and its weight in the next.
fn node_bits(cell_ix: u32) -> u32 {
    return (layer[cell_ix / 2u] >> (16u * (cell_ix % 2u))) & 0xffffu;
}
