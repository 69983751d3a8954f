// What a batch of searches is given.

import package::common::distance::Distance;
import package::common::model_types::Point;
import package::common::weights::Weights;

// The bits of a page table entry that hold the page.
const PAGE_BITS = 22u;
// The workgroup size of the kernels that give a lane to each page or request.
const SWEEP_LANES = 256u;
// A record in the output begins with its ticket, its cost and its number of points.
const RECORD_HEADER_WORDS = 3u;
// Marks a record whose path goes on in a later one.
const CONTINUED = 1u << 31u;
// Stands in place of the ticket of the first record that did not fit.
const END_OF_RECORDS = 0xffffffffu;

struct Params {
    weights: Weights,
    distance: Distance,
    width: u32,
    height: u32,
    tiles_across: u32,
    // The entries of a slot's page table.
    n_tiles: u32,
    has_closed_moves: u32,
    // Costs to landmarks are stored shifted right by this much.
    landmark_shift: u32,
    // Those of `Tables` in the model, and the length of each table.
    n_landmarks: u32,
    n_tables: u32,
    n_bounds: u32,
    table_words: u32,
    // The bit of a cell that marks an entry of the forward search. 0 if there can be none.
    forward_bit: u32,
    costliest_step: u32,
    // The cost of a unit of delta, and the range of delta in such units.
    delta_unit: u32,
    first_delta: u32,
    least_delta: u32,
    greatest_delta: u32,
    n_slots: u32,
    // The pool is pages `first_page` to `end_page` of `scratch`. Page tables fill those before.
    first_page: u32,
    end_page: u32,
    // `searches` and `goals` are rings whose lengths are powers of two.
    search_mask: u32,
    goal_mask: u32,
    // Tickets below this have a search.
    n_tickets: u32,
    output_words: u32,
    // An application's answers are cut short after this many.
    most_points: u32,
    steps_per_slice: u32,
    // Whether a slice goes on for the other workgroups when one has used up its steps.
    runs_every_slot: u32,
    // The share of a typical search's pages that is set aside for each one admitted.
    reserve_share: f32,
}

// One search to run. Its ticket is its position in the queue of all searches.
struct Search {
    start: Point,
    // The moves off a blocked start.
    escapes: u32,
    bound: u32,
    first_goal: u32,
    n_goals: u32,
}
