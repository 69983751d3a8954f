// Samples a field at many cells for the host, as a user's shader would.

import super::sample::pathwave_sample;

const LANES = 128u;

// The host writes a cell into `step`, and the kernel replaces it with what it finds there.
struct Probe {
    step: vec2i,
    cost: u32,
    goal: u32,
    is_reached: u32,
    padding: u32,
}

@group(0) @binding(0) var<storage, read> pathwave_field: array<u32>;
@group(0) @binding(1) var<storage, read_write> probes: array<Probe>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&probes) {
        let found = pathwave_sample(probes[id.x].step);
        probes[id.x] = Probe(found.step, found.cost, found.goal, u32(found.is_reached), 0u);
    }
}
