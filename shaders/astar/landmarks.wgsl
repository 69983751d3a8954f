// A lower bound on the cost from the start, from the stored costs to eight landmarks.

// The marks of each cell, at `tiled_index`.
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

fn landmark_bound(cell: u32) -> u32 {
    // A blocked start has no marks.
    if !HAS_LANDMARKS || state.job.escapes != 0u {
        return 0u;
    }
    return bound_by_marks(start_marks, marks_at(cell));
}
