// A lower bound on the cost from the start, from the stored costs to eight landmarks.

import package::common::alt::alt_bound;
import package::common::grid::tiled_index;
import super::bindings::{landmarks, params};
import super::search::state;

const HAS_LANDMARKS = one_of(false, true);

var<workgroup> start_landmark_costs: vec4u;

fn landmark_costs_at(cell: u32) -> vec4u {
    return landmarks[tiled_index(cell, params.tiles_across)];
}

fn note_start(start: u32) {
    if HAS_LANDMARKS {
        start_landmark_costs = landmark_costs_at(start);
    }
}

fn landmark_bound(cell: u32) -> u32 {
    // A blocked start has no costs to the landmarks.
    if !HAS_LANDMARKS || state.search.escapes != 0u {
        return 0u;
    }
    return alt_bound(start_landmark_costs, landmark_costs_at(cell));
}
