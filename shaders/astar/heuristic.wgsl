// What guides a search, in each of its stages.
//
// With landmarks on weights, a search also runs forwards from the start. The two go on until each cell of each
// cheapest path has been expanded by one of them. The tie rule needs the cost to go all the way, so
// the backward search then goes on to the start alone. Its heuristic there is the exact cost that the
// forward search has found, which keeps it to those paths.

import package::common::saturating::{UNREACHED, saturating_add};
import super::bindings::{STAGE_BACKWARD, STAGE_BOTH};
import super::costs::known_cost;
import super::entry::{Entry, cell_of, cost_of, is_forward};
import super::landmarks::{average_estimate, bound_from_start};
import super::search::{IS_BIDIRECTIONAL, state};

// No more than the cost of any path by way of the entry.
fn estimate_of(entry: Entry) -> u32 {
    if !IS_BIDIRECTIONAL || state.stage == STAGE_BACKWARD {
        return saturating_add(cost_of(entry), bound_from_start(cell_of(entry)));
    } else if state.stage == STAGE_BOTH {
        return average_estimate(cell_of(entry), cost_of(entry), is_forward(entry));
    } else if is_forward(entry) {
        return UNREACHED;
    }
    return saturating_add(cost_of(entry), known_cost(cell_of(entry), true));
}
