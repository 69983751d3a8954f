// Which workgroups run in a slice, and for how long.
//
// Nothing tells how many workgroups a device runs at once. So more are dispatched than any does,
// and the first to use up its steps ends the slice for all. Those that had not started by then
// leave at once. A slice thus fills any device, and takes about as long on a small one as on a
// large one.

const NO_SLOT = 0xffffffffu;
const STEPS_BETWEEN_LOOKS = 8u;

var<workgroup> assigned_slot: u32;
var<private> slot_ix: u32;

// Finds the workgroup's slot, and returns whether it should run.
fn check_in(roster_ix: u32, lane: u32) -> bool {
    if lane == 0u {
        assigned_slot = NO_SLOT;
        if roster_ix < ledger.n_rostered && atomicLoad(&ledger.slice_is_over) == 0u {
            assigned_slot = slots[roster_ix].rostered_slot;
        } else {
            if roster_ix < ledger.n_running {
                atomicStore(&ledger.is_crowded, 1u);
            }
            atomicAdd(&output.n_signed_off, 1u);
        }
    }
    let assigned = workgroupUniformLoad(&assigned_slot);
    slot_ix = assigned;
    return assigned != NO_SLOT;
}

fn slice_goes_on(n_steps: u32) -> bool {
    if n_steps == params.steps_per_slice {
        atomicStore(&ledger.slice_is_over, 1u - params.runs_every_slot);
        return false;
    }
    return (n_steps + 1u) % STEPS_BETWEEN_LOOKS != 0u || atomicLoad(&ledger.slice_is_over) == 0u;
}
