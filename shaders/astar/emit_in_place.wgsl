// Writes each path into its own answer, whose status is set last.

import package::common::saturating::{UNREACHED, saturating_add};
import package::batch::answers::{
    STATUS_COST_OVERFLOW, STATUS_FOUND, STATUS_NO_PATH, STATUS_PENDING, STATUS_TOO_LONG,
};
import super::bindings::{PHASE_TRACED, output, params, searches};
import super::params::RECORD_HEADER_WORDS;
import super::search::{Step, bound, state};
import super::trace::finish_emit;

fn plan_emit(n_more: u32) -> Step {
    // Each request has one goal, at its own index.
    let answer = searches[state.ticket].first_goal * params.output_words;
    let room = params.output_words - RECORD_HEADER_WORDS;
    let n_written = min(output.words[answer + 2u], room);
    let n_points = min(output.words[answer + 2u] + n_more, params.most_points);
    output.words[answer + 2u] = n_points;
    if state.phase == PHASE_TRACED && output.words[answer] == STATUS_PENDING {
        output.words[answer] = status_of(n_points <= room);
        output.words[answer + 1u] = atomicLoad(&bound);
        atomicAdd(&output.n_words, 1u);
    }
    return finish_emit(answer + RECORD_HEADER_WORDS + n_written, n_more, min(n_points, room) - n_written);
}

fn status_of(fits: bool) -> u32 {
    if atomicLoad(&bound) != UNREACHED {
        return select(STATUS_TOO_LONG, STATUS_FOUND, fits);
    }
    // A move raises an estimate by at most twice its cost. If none can have overflowed, the search
    // has seen all that leads to the goal.
    let costliest = params.costliest_step;
    let may_overflow = saturating_add(saturating_add(state.threshold, costliest), costliest) == UNREACHED;
    return select(STATUS_NO_PATH, STATUS_COST_OVERFLOW, may_overflow);
}
