// Steers one team along its field. `pathwave_sample` comes from `pathwave::SAMPLE_WGSL`.

@group(0) @binding(2) var<storage, read_write> agents: array<Agent>;
@group(0) @binding(3) var<storage, read> pathwave_field: array<u32>;

override TEAM: u32;
const SPEED = 0.6;

// Towards where the field leads in a few moves, which rounds off its eight directions.
fn heading(position: vec2f, lane: vec2f) -> vec2f {
    var cell = vec2i(position + lane);
    if !pathwave_sample(cell).is_reached {
        cell = vec2i(position);
    }
    var ahead = vec2i(0);
    for (var n_moves = 0; n_moves < 5; n_moves++) {
        ahead += pathwave_sample(cell + ahead).step;
    }
    return vec2f(ahead) / max(length(vec2f(ahead)), 1.0);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let ix = 3u * id.x + TEAM;
    if ix >= scene.n_agents {
        return;
    }
    var agent = agents[ix];
    let weight = weight_at(agent.position);
    let luck = random(ix, scene.frame + 2u);
    // Newcomers take the places of those who have arrived, are walled in, or have had enough.
    if weight == 0u || distance(agent.position, scene.goals[TEAM].xy) < 4.0 || (ix / 3u + scene.frame) % 240u == 0u {
        agents[ix] = Agent(luck * scene.size, vec2f(0.0));
        return;
    }
    // Each reads the field a little to one side, and so the team spreads into a stream.
    let lane = 5.0 * (random(ix, 0u) - 0.5);
    let pace = SPEED * (0.7 + 0.6 * random(ix, 1u).x) / sqrt(f32(weight));
    agent.velocity = mix(agent.velocity, pace * heading(agent.position, lane) + 0.2 * (luck - 0.5), 0.16);
    if weight_at(agent.position + agent.velocity) == 0u {
        agent.velocity = 0.7 * pace * vec2f(pathwave_sample(vec2i(agent.position)).step);
    }
    agent.position += agent.velocity;
    agents[ix] = agent;
}
