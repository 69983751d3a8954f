// Agents leave light in a texture that fades, and that is laid over the map.

@group(0) @binding(2) var<storage, read> agents: array<Agent>;
@group(0) @binding(3) var trails: texture_2d<f32>;

const TEAM_COLOURS = array(vec3f(1.0, 0.42, 0.08), vec3f(0.06, 0.62, 1.0), vec3f(0.9, 0.12, 0.62));
const TRAIL_KEPT = 0.9;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) light: vec3f,
}

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) on_map: vec2f,
}

fn to_clip(on_map: vec2f) -> vec4f {
    return vec4f((2.0 * on_map / scene.size - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0);
}

// A line from where each agent was to where it is.
@vertex
fn place_agent(@builtin(vertex_index) vertex: u32) -> Point {
    let ix = vertex / 2u;
    let agent = agents[ix];
    let light = TEAM_COLOURS[ix % 3u] * 0.16 * sqrt(1e5 / f32(scene.n_agents));
    return Point(to_clip(agent.position - f32(vertex % 2u) * agent.velocity), light);
}

@fragment
fn shine(point: Point) -> @location(0) vec4f {
    return vec4f(point.light, 0.0);
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> Pixel {
    let on_map = 2.0 * scene.size * vec2f(vec2u(vertex & 1u, vertex >> 1u));
    return Pixel(to_clip(on_map), on_map);
}

@fragment
fn fade() -> @location(0) vec4f {
    return vec4f(0.0, 0.0, 0.0, 1.0 - TRAIL_KEPT);
}

// How much wall, and how much wood, is around a place.
fn ground_around(on_map: vec2f) -> vec2f {
    var sum = vec3f(0.0);
    for (var ix = 0; ix < 9; ix++) {
        let centre = floor(on_map) + vec2f(vec2i(ix % 3, ix / 3)) - 0.5;
        let weight = weight_at(clamp(centre, vec2f(0.0), scene.size - 0.5));
        sum += max(1.5 - distance(centre, on_map), 0.0) * vec3f(f32(weight == 0u), f32(weight > 1u), 1.0);
    }
    return sum.xy / sum.z;
}

@fragment
fn compose(pixel: Pixel) -> @location(0) vec4f {
    let ground = ground_around(pixel.on_map);
    var light = textureLoad(trails, vec2i(pixel.position.xy), 0).rgb;
    for (var team = 0u; team < 3u; team++) {
        let gap = distance(pixel.on_map, scene.goals[team].xy);
        light += TEAM_COLOURS[team] * (10.0 * exp(-0.09 * gap * gap) + 4.0 * smoothstep(0.5, 0.1, abs(gap - 7.0)));
    }
    // Dense streams glow white instead of clipping.
    let glow = 1.0 - exp(-0.55 * light - 0.025 * (light.r + light.g + light.b));
    let floor = mix(vec3f(0.003, 0.004, 0.009), vec3f(0.003, 0.016, 0.011), ground.y) + glow;
    let wall = mix(vec3f(0.11, 0.13, 0.19), vec3f(0.018, 0.022, 0.036), smoothstep(0.55, 0.9, ground.x));
    return vec4f(mix(floor, wall, smoothstep(0.4, 0.6, ground.x)), 1.0);
}
