// Moves each agent one step along a field, from one cell's centre to the next. `agent.rs` in the
// model does the same on the CPU. Positions and speeds are in 65,536ths of a cell.

import model::DIAGONAL_SHARE;
import package::common::model_types::Agent;
import package::field::sample::pathwave_sample;

const LANES = 128u;

@group(0) @binding(0) var<storage, read> pathwave_field: array<u32>;
@group(0) @binding(1) var<storage, read_write> agents: array<Agent>;

fn pack(cell: vec2i) -> u32 {
    return u32((cell.y << 16u) | cell.x);
}

fn walk(before: Agent) -> Agent {
    var position = before.position;
    var waypoint = position >> vec2u(16u);
    var here = pathwave_sample(waypoint);
    if !here.is_reached {
        return before;
    }
    // An agent leaves its cell only by the move that the field has for it now.
    if pack(waypoint + here.step) == before.waypoint {
        waypoint += here.step;
        here = pathwave_sample(waypoint);
    }
    var budget = before.speed;
    loop {
        let gap = (waypoint << vec2u(16u)) + 0x8000 - position;
        let per_axis = select(256u, DIAGONAL_SHARE, all(gap != vec2i(0)));
        let length = max(abs(gap.x), abs(gap.y));
        var reach = i32(budget * per_axis / 256u);
        // It never stops on a corner, which belongs to a cell that it only passes.
        reach += i32(reach > 0 && length - reach == 0x8000);
        position += clamp(gap, vec2i(-reach), vec2i(reach));
        if reach < length || all(here.step == vec2i(0)) {
            break;
        }
        budget -= u32(length) * 256u / per_axis;
        waypoint += here.step;
        here = pathwave_sample(waypoint);
    }
    return Agent(position, pack(waypoint), before.speed);
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) n_groups: vec3u) {
    for (var ix = id.x; ix < arrayLength(&agents); ix += n_groups.x * LANES) {
        agents[ix] = walk(agents[ix]);
    }
}
