// A lower bound on the cost from the start, from the stored costs to eight landmarks.
// `landmarks.rs` in the model is its twin.

// Eight 16-bit marks a cell, at `tiled_index`.
@group(0) @binding(8) var<storage, read> landmarks: array<vec4u>;

var<workgroup> start_marks: vec4u;

fn marks_at(cell: u32) -> vec4u {
    return landmarks[tiled_index(cell, params.tiles_across)];
}

fn note_start(start: u32) {
    if HAS_LANDMARKS {
        start_marks = marks_at(start);
    }
}

fn gains(start: vec4u, here: vec4u) -> vec4i {
    let gain = vec4i(start) - vec4i(here);
    return select(gain, abs(gain), params.is_symmetric != 0u);
}

fn landmark_bound(cell: u32) -> u32 {
    // A blocked start has no marks.
    if !HAS_LANDMARKS || state.job.escapes != 0u {
        return 0u;
    }
    let marks = marks_at(cell);
    let low = gains(start_marks & vec4u(0xffffu), marks & vec4u(0xffffu));
    let both = max(low, gains(start_marks >> vec4u(16u), marks >> vec4u(16u)));
    // One unit may be all rounding.
    return u32(max(max(max(both.x, both.y), max(both.z, both.w)), 1) - 1) << params.mark_shift;
}
