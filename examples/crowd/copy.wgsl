// Copies the agents to be drawn out of a `CrowdSimulation`'s buffer. `docs/crowds.md` has its layout.

struct Body {
    position: vec2i,
    rest: array<u32, 14>,
}

@group(0) @binding(2) var<storage, read_write> agents: array<Agent>;
@group(0) @binding(3) var<storage, read> bodies: array<Body>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < scene.n_agents {
        let position = vec2f(bodies[id.x].position) / 65536.0;
        // A line must be a pixel long to be drawn, so one that is slow or new gets a dot.
        let moved = position - agents[id.x].position;
        agents[id.x] = Agent(position, select(vec2f(0.4), 2.0 * moved, length(moved) < 1.0 && length(moved) > 0.15));
    }
}
