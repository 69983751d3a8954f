// Marks are the 16-bit costs to eight landmarks. `landmarks.rs` in the model is their twin.

fn gains(start: vec4u, here: vec4u) -> vec4i {
    let gain = vec4i(start) - vec4i(here);
    return select(gain, abs(gain), params.is_symmetric != 0u);
}

// No more than the cost of any query between places with these marks.
fn bound_by_marks(start: vec4u, here: vec4u) -> u32 {
    let low = gains(start & vec4u(0xffffu), here & vec4u(0xffffu));
    let both = max(low, gains(start >> vec4u(16u), here >> vec4u(16u)));
    // One unit may be all rounding.
    return u32(max(max(max(both.x, both.y), max(both.z, both.w)), 1) - 1) << params.mark_shift;
}
