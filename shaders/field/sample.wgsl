// Reads a Pathwave field in a shader of your own, in any stage.
//
// Bind the field's buffer under this name, in any group and binding:
//
//     @group(0) @binding(0) var<storage, read> pathwave_field: array<u32>;

const PATHWAVE_NONE = 0xffffffffu;

struct PathwaveSample {
    // Whether a goal can be reached from the cell.
    is_reached: bool,
    // What the next move adds to the cell. Zero at a goal, and where none can be reached.
    step: vec2i,
    // The cost to go, and the index of the goal that the moves lead to. Both are `PATHWAVE_NONE`
    // where no goal can be reached, and in a field of directions only.
    cost: u32,
    goal: u32,
}

fn pathwave_sample(cell: vec2i) -> PathwaveSample {
    var found = PathwaveSample(false, vec2i(0), PATHWAVE_NONE, PATHWAVE_NONE);
    let size = vec2u(pathwave_field[0], pathwave_field[1]);
    let position = vec2u(cell);
    if any(position >= size) {
        return found;
    }
    // Tiles of 32 x 32 cells, each made of blocks of 4 x 4.
    let tile_ix = position.y / 32u * ((size.x + 31u) / 32u) + position.x / 32u;
    let block = position & vec2u(28u);
    let ix = tile_ix * 1024u + block.y * 32u + block.x * 4u + position.y % 4u * 4u + position.x % 4u;

    let flow = (pathwave_field[8u + ix / 8u] >> (4u * (ix % 8u))) & 15u;
    found.is_reached = flow != 0u;
    if flow >= 1u && flow <= 8u {
        found.step = vec2i((vec2u(0x901au, 0x01a9u) >> vec2u(2u * (flow - 1u))) & vec2u(3u)) - 1;
    }
    let costs_base = pathwave_field[2];
    let goals_base = pathwave_field[3];
    if found.is_reached && costs_base != 0u {
        found.cost = ~pathwave_field[costs_base + ix];
        found.goal = 0u;
        if goals_base != 0u {
            found.goal = pathwave_field[goals_base + ix];
        }
    }
    return found;
}
