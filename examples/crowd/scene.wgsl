// What the example's shaders share. Lengths are in cells, and times in frames.

struct Scene {
    goals: array<vec4f, 3>,
    size: vec2f,
    frame: u32,
    n_agents: u32,
}

struct Agent {
    position: vec2f,
    velocity: vec2f,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var terrain: texture_2d<u32>;

// 0 is a wall, and so is all that is off the map.
fn weight_at(position: vec2f) -> u32 {
    let is_on_map = all(position >= vec2f(0.0)) && all(position < scene.size);
    return select(0u, textureLoad(terrain, vec2i(position), 0).r, is_on_map);
}

// Two numbers from 0 to 1.
fn random(a: u32, b: u32) -> vec2f {
    var bits = (a * 0x9e3779b9u) ^ (b * 0x85ebca6bu);
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return unpack2x16unorm(bits ^ (bits >> 16u));
}
