// The cells of the map, as the kernels that add up costs see them.

import kernel::params;
import package::common::grid::{pack_cell, tiled_index};
import package::common::move_cost::weighted_node;
import super::graph::is_on_map;

// The entries and all of the weight of a cell, or 0 off the map.
fn weighted_node_at(position: vec2u) -> u32 {
    let cell = select(0u, pack_cell(position), is_on_map(position));
    return select(0u, weighted_node(tiled_index(cell, params.grid.tiles_across)), is_on_map(position));
}
