// Marks the goals and the damped cells, and sets each goal's value.

import package::common::grid::unpack_cell;
import super::bindings::{DAMPED, HELD, LANES, clock, params, row_major, scent_ix, scents, sources};
@publish import super::bindings::layer;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) n_groups: vec3u) {
    for (var ix = id.x; ix < params.n_sources; ix += n_groups.x * LANES) {
        let source = sources[ix];
        let position = unpack_cell(source.cell);
        let cell_ix = row_major(position);
        let is_goal = source.scent.x != 0u;
        atomicOr(&clock.flags[cell_ix / 16u], select(DAMPED, HELD, is_goal) << (2u * (cell_ix % 16u)));
        if is_goal {
            scents[scent_ix(clock.half, position)] = source.scent;
        }
    }
}
