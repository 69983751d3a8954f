// Writes paths one after another, for the host to read.

import super::bindings::{PHASE_TRACED, output, params};
import super::params::{CONTINUED, END_OF_RECORDS, RECORD_HEADER_WORDS};
import super::search::{PAUSE, Step, bound, state};
import super::trace::finish_emit;

// Reserves a record in the output. If there is no room, the search waits for the next launch.
fn plan_emit(n_points: u32) -> Step {
    let first = atomicAdd(&output.n_words, RECORD_HEADER_WORDS + n_points);
    if first + RECORD_HEADER_WORDS + n_points > params.output_words {
        if first < params.output_words {
            output.words[first] = END_OF_RECORDS;
        }
        return PAUSE;
    }
    let is_last = state.phase == PHASE_TRACED;
    output.words[first] = state.ticket;
    output.words[first + 1u] = atomicLoad(&bound);
    output.words[first + 2u] = n_points | select(CONTINUED, 0u, is_last);
    return finish_emit(first + RECORD_HEADER_WORDS, n_points, n_points);
}
