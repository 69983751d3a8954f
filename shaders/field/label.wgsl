// The rule that finds which goal each cell leads to: the same one as the cell that it moves to.

const NEEDS_FLOWS = true;

fn plane_base() -> u32 {
    return params.goals_base;
}

fn begin_tile(field_ix: u32) {}

fn update(place: u32, heading: u32) -> bool {
    let flow = flow_at(place);
    if flow == FLOW_ARRIVED {
        return false;
    }
    // Goal 0, as the apron holds it.
    var goal = ~0u;
    if flow != FLOW_UNREACHED {
        goal = atomicLoad(&values[place_toward(place, flow - FLOW_FIRST_MOVE)]);
    }
    return atomicExchange(&values[place], goal) != goal;
}

fn write_back(word_ix: u32, around: u32, in_apron: vec2u, goal: u32) {
    publish(word_ix, in_apron, goal);
}
