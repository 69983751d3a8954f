// The ALT lower bound, from the triangle inequality: Goldberg and Harrelson, "Computing the
// Shortest Path: A* Search Meets Graph Theory" (2005). Unlike there, only the costs towards the
// eight landmarks are kept, rounded to 16 bits each. `landmarks/tables.rs` in the model does the
// same on the CPU.

import kernel::params;

fn gains(start: vec4u, here: vec4u) -> vec4i {
    let gain = vec4i(start) - vec4i(here);
    return select(gain, abs(gain), params.is_symmetric != 0u);
}

// A lower bound on the cost between two places, given each one's costs to the landmarks.
fn alt_bound(start: vec4u, here: vec4u) -> u32 {
    let low = gains(start & vec4u(0xffffu), here & vec4u(0xffffu));
    let both = max(low, gains(start >> vec4u(16u), here >> vec4u(16u)));
    // One unit may be all rounding.
    return u32(max(max(max(both.x, both.y), max(both.z, both.w)), 1) - 1) << params.landmark_shift;
}
