// The rule that begins a repair: a cost that no move bears out any more is forgotten.
//
// Every step costs something, so cells cannot bear each other out in a circle. What is left is
// never too low, and just the cells whose cost has risen are gone.

const NEEDS_FLOWS = true;

fn plane_base() -> u32 {
    return params.costs_base;
}

fn begin_tile(field_ix: u32) {}

fn update(place: u32, heading: u32) -> bool {
    let is_goal = flow_at(place) == FLOW_ARRIVED && weight_at(place) != 0u;
    return !is_goal
        && supporting_flow(place) == FLOW_UNREACHED
        && atomicExchange(&values[place], UNREACHED) != UNREACHED;
}

fn write_back(word_ix: u32, around: u32, in_apron: vec2u, cost: u32) {
    publish(word_ix, in_apron, cost);
}
