// Which workgroups run in a slice, and for how long. A slice is one dispatch of the search.
//
// Nothing tells how many workgroups a device runs at once. So more are dispatched than any does,
// and the first to use up its steps ends the slice for all. Those that had not started by then
// leave at once. A slice thus fills any device, and takes about as long on a small one as on a
// large one.

import super::bindings::{output, params, pool, slots};

const NO_SLOT = 0xffffffffu;
const STEPS_BETWEEN_CHECKS = 8u;

var<workgroup> assigned_slot: u32;
var<private> slot_ix: u32;

// Finds the workgroup's slot, and returns whether it should run.
fn take_slot(active_ix: u32, lane: u32) -> bool {
    if lane == 0u {
        assigned_slot = NO_SLOT;
        if active_ix < pool.n_active && atomicLoad(&pool.slice_is_over) == 0u {
            assigned_slot = slots[active_ix].active_slot;
        } else {
            if active_ix < pool.n_running {
                atomicStore(&pool.is_crowded, 1u);
            }
            atomicAdd(&output.n_groups_done, 1u);
        }
    }
    let assigned = workgroupUniformLoad(&assigned_slot);
    slot_ix = assigned;
    return assigned != NO_SLOT;
}

fn slice_goes_on(n_steps: u32) -> bool {
    if n_steps == params.steps_per_slice {
        atomicStore(&pool.slice_is_over, 1u - params.runs_every_slot);
        return false;
    }
    return (n_steps + 1u) % STEPS_BETWEEN_CHECKS != 0u || atomicLoad(&pool.slice_is_over) == 0u;
}
