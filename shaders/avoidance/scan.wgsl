// Each workgroup finds where the buckets of its block begin, and zeroes their counts for the next substep.

import super::bindings::{BLOCK, BUCKETS_PER_LANE, LANES, table};

var<workgroup> before_block: atomic<u32>;
var<workgroup> sums: array<u32, LANES>;

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) n_groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let first_ix = group.x * BLOCK + lane * BUCKETS_PER_LANE;
    var own = 0u;
    for (var nth = 0u; nth < BUCKETS_PER_LANE; nth++) {
        own += atomicLoad(&table.buckets[first_ix + nth].n_seen);
    }
    sums[lane] = own;
    if lane == 0u {
        atomicStore(&before_block, 0u);
    }
    workgroupBarrier();
    var earlier = 0u;
    for (var block = lane; block < group.x; block += LANES) {
        earlier += table.block_sums[block];
    }
    atomicAdd(&before_block, earlier);

    // The scan of Hillis and Steele. Every lane reads before any writes.
    for (var gap = 1u; gap < LANES; gap *= 2u) {
        let sum = sums[lane] + select(0u, sums[(lane - gap) % LANES], lane >= gap);
        workgroupBarrier();
        sums[lane] = sum;
        workgroupBarrier();
    }
    var first = atomicLoad(&before_block) + sums[lane] - own;
    for (var ix = first_ix; ix < first_ix + BUCKETS_PER_LANE; ix++) {
        table.buckets[ix].first = first;
        first += atomicLoad(&table.buckets[ix].n_seen);
        atomicStore(&table.buckets[ix].n_seen, 0u);
        atomicStore(&table.buckets[ix].count, 0u);
    }
    if group.x == n_groups.x - 1u && lane == LANES - 1u {
        table.progress.n_seen = first;
        table.progress.n_agents = first + atomicExchange(&table.progress.n_unseen, 0u);
        atomicStore(&table.progress.n_astray, 0u);
    }
}
