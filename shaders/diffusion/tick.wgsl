// Moves the clock on after a dispatch of diffusion.
//
// That the last cell has its value shows only a step later. A dispatch that went past that step
// is not counted: its input is still there, and the next takes just the steps that were due.

import super::bindings::{clock, n_steps_due, params};
@publish import super::bindings::layer;

@compute @workgroup_size(1)
fn main() {
    let n_steps = n_steps_due();
    let last_growth = atomicLoad(&clock.last_growth);
    if params.settles != 0u && last_growth < clock.step + n_steps {
        clock.last_step = last_growth;
    } else if n_steps > 0u {
        clock.step += n_steps;
        clock.half = 1u - clock.half;
    }
}
