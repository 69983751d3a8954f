// Activates every dirty tile, to begin the rounds of another rule.

import super::bindings::{LANES, activate, active_tiles, n_tiles, params};

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) n_groups: vec3u) {
    for (var tile = id.x; tile < params.n_fields * n_tiles(); tile += n_groups.x * LANES) {
        if atomicLoad(&active_tiles.tiles[tile].is_dirty) != 0u {
            activate(tile, atomicLoad(&active_tiles.round) % 2u, 0u);
        }
    }
}
