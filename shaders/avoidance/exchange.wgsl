// Copies the bodies of some slots out of a crowd, or into it.

import package::common::model_types::Body;

const LANES = 128u;
const IS_INWARD = one_of(false, true);

struct List {
    length: u32,
    slots: array<u32>,
}

@group(0) @binding(0) var<storage, read> list: List;
@group(0) @binding(1) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(2) var<storage, read_write> copies: array<Body>;

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= list.length {
        return;
    }
    if IS_INWARD {
        bodies[list.slots[id.x]] = copies[id.x];
    } else {
        copies[id.x] = bodies[list.slots[id.x]];
    }
}
