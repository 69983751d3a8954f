// Samples each cell of a field, and a margin of one cell all round.

@group(0) @binding(0) var<storage, read> pathwave_field: array<u32>;
@group(0) @binding(1) var<storage, read_write> samples: array<array<u32, 5>>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let here: PathwaveSample = pathwave_sample(vec2i(id.xy) - 1);
    let step: vec2u = bitcast<vec2u>(here.step);
    let has_cost = here.cost != PATHWAVE_NONE;
    let flags = u32(here.is_reached) | (u32(has_cost) << 1u);
    samples[id.y * size.x + id.x] = array(flags, step.x, step.y, here.cost, here.goal);
}
