// What a batch of searches is given. `search/wire.rs` is the host's side.

struct Params {
    width: u32,
    height: u32,
    tiles_across: u32,
    n_tiles: u32,
    straight_cost: u32,
    diagonal_cost: u32,
    // The heuristic's cost for each cell along the longer and the shorter axis.
    per_long: u32,
    per_short: u32,
    // The scale of the landmarks' marks.
    mark_shift: u32,
    is_symmetric: u32,
    // The cost of the cheapest step, and in such steps the widths that a band may have.
    band_unit: u32,
    first_band: u32,
    least_band: u32,
    greatest_band: u32,
    n_slots: u32,
    // The pool is pages `first_page` to `end_page` of `scratch`. Page tables fill those before.
    first_page: u32,
    end_page: u32,
    // `jobs` and `goals` are rings whose lengths are powers of two.
    job_mask: u32,
    goal_mask: u32,
    // Tickets below this have a job.
    n_tickets: u32,
    output_words: u32,
    steps_per_slice: u32,
    // Whether a slice goes on for the other workgroups when one has used up its steps.
    runs_every_slot: u32,
    // The share of a typical search's pages that is set aside for each one admitted.
    claim_share: f32,
}

struct Job {
    start: u32,
    // The moves off a blocked start.
    escapes: u32,
    bound: u32,
    first_goal: u32,
    n_goals: u32,
}
