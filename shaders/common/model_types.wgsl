// The types that the model crate owns. The build checks each against the Rust type of its name.

// A cell, packed as `y << 16 | x`.
alias Point = u32;

// The mantissa and the exponent of a value that diffuses.
alias Scent = vec2u;

// On a graph, `start` and `goal` are nodes.
struct Query {
    start: u32,
    goal: u32,
    bound: u32,
    request_ix: u32,
}

struct Agent {
    position: vec2i,
    // The cell whose centre the agent is walking to, packed.
    waypoint: u32,
    speed: u32,
}

struct Shortcut {
    label: u32,
    hub_ix: u32,
    to_hub: vec2u,
    from_hub: vec2u,
}

struct Aim {
    cell: u32,
    route_ix: u32,
}

struct Body {
    position: vec2i,
    velocity: vec2i,
    radius: i32,
    speed: i32,
    mass: i32,
    phase: u32,
    anchor: vec2i,
    effort: i32,
    goal: u32,
    spread: i32,
    guide: u32,
    aim: Aim,
}
