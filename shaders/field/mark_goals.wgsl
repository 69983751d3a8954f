// Marks the goals at which a unit stops: those from which no other is cheaper.

import model::FLOW_ARRIVED;
import package::common::grid::tiled_index;
import super::bindings::{
    LANES, field_start, fields, flow_shift, flow_word_ix, is_any_tile_active, params, seeds,
};

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) n_groups: vec3u) {
    if is_any_tile_active() {
        return;
    }
    for (var seed_ix = id.x; seed_ix < params.n_seeds; seed_ix += n_groups.x * LANES) {
        let seed = seeds[seed_ix];
        let cell_ix = tiled_index(seed.cell, params.tiles_across);
        let start = field_start(seed.field_ix);
        if seed.cost == ~atomicLoad(&fields[start + params.costs_base + cell_ix]) {
            // This flow has all its bits set, so it replaces any other.
            atomicOr(&fields[flow_word_ix(seed.field_ix, cell_ix)], FLOW_ARRIVED << flow_shift(cell_ix));
            if params.goals_base != 0u {
                atomicStore(&fields[start + params.goals_base + cell_ix], seed.goal_ix);
            }
        }
    }
}
