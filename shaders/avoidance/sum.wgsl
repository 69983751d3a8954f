// Each workgroup adds up a block of buckets.

import super::bindings::{BLOCK, LANES, table};

var<workgroup> block_sum: atomic<u32>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        atomicStore(&block_sum, 0u);
    }
    workgroupBarrier();
    var sum = 0u;
    for (var ix = lane; ix < BLOCK; ix += LANES) {
        sum += atomicLoad(&table.buckets[group.x * BLOCK + ix].n_seen);
    }
    atomicAdd(&block_sum, sum);
    workgroupBarrier();
    if lane == 0u {
        table.block_sums[group.x] = atomicLoad(&block_sum);
    }
}
