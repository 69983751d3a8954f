// Costs are integers that stick at the top instead of wrapping.

const UNREACHED = 0xffffffffu;

fn saturating_add(a: u32, b: u32) -> u32 {
    return min(a, ~b) + b;
}

// `weight` must be below 256.
fn saturating_scale(cost: u32, weight: u32) -> u32 {
    let upper = (cost >> 8u) * weight + (((cost & 0xffu) * weight) >> 8u);
    return select(cost * weight, UNREACHED, upper > 0xffffffu);
}

// Quicker than `saturating_scale` in a loop, where the division is done once.
fn saturating_scale_both(costs: vec2u, weight: u32) -> vec2u {
    return select(costs * weight, vec2u(UNREACHED), vec2u(weight) > vec2u(UNREACHED) / costs);
}
