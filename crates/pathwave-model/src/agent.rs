use bytemuck::{Pod, Zeroable};

use crate::{Cell, FieldWords, FlowCode, Map, Point};

/// The share of its speed, in 256ths, that an agent makes along each axis of a diagonal.
pub const DIAGONAL_SHARE: u32 = 181;

/// A member of a crowd. Its position is in fixed point, so every backend moves it alike.
///
/// It walks to the centre of its cell, and then from centre to centre along the field's moves. It
/// therefore makes only legal moves, and never passes through a wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Agent {
    position: [i32; 2],
    waypoint: Point,
    speed: u32,
}

impl Agent {
    /// The length of a cell's side, in the units of positions and speeds.
    pub const CELL: i32 = 1 << 16;
    /// The highest speed: sixteen cells a step.
    pub const MAX_SPEED: u32 = 1 << 20;

    /// An agent at `position` that covers `speed` in each step, or at most [`Self::MAX_SPEED`].
    pub fn new(position: [i32; 2], speed: u32) -> Self {
        let [x, y] = position.map(|at| (at.div_euclid(Self::CELL) as u32).min(Map::MAX_SIDE));
        Self { position, waypoint: Point::new(x, y), speed: speed.min(Self::MAX_SPEED) }
    }

    /// An agent at the centre of `cell`.
    pub fn at(cell: impl Into<Cell>, speed: u32) -> Self {
        Self::new(centre(cell.into()), speed)
    }

    /// Where the agent is. The centre of cell (0, 0) is at half of [`Self::CELL`] each way.
    pub fn position(self) -> [i32; 2] {
        self.position
    }

    /// The cell that holds its position.
    pub fn cell(self) -> Cell {
        self.position.map(|at| at.div_euclid(Self::CELL)).into()
    }
}

fn centre(cell: Cell) -> [i32; 2] {
    [cell.x, cell.y].map(|at| at.saturating_mul(Agent::CELL).saturating_add(Agent::CELL / 2))
}

/// Moves `agent` one step along `field`. The twin of `shaders/crowd/walk.wgsl`.
pub fn walk(agent: &mut Agent, field: &FieldWords) {
    let cell = field.layout().extent.point(agent.cell());
    let Some(cell) = cell.filter(|&cell| field.flow(cell) != FlowCode::UNREACHED) else { return };
    // An agent leaves its cell only by the move that the field has for it now.
    if field.flow(cell).direction().map(|direction| cell.step(direction)) != Some(agent.waypoint) {
        agent.waypoint = cell;
    }
    let mut budget = agent.speed;
    loop {
        let target = centre(agent.waypoint.cell());
        let gap = [0, 1].map(|axis| target[axis] - agent.position[axis]);
        let per_axis = if gap.contains(&0) { 256 } else { DIAGONAL_SHARE };
        let (mut reach, length) =
            ((budget * per_axis / 256) as i32, gap[0].abs().max(gap[1].abs()));
        // It never stops on a corner, which belongs to a cell that it only passes.
        reach += i32::from(reach > 0 && length - reach == Agent::CELL / 2);
        agent.position = [0, 1].map(|axis| agent.position[axis] + gap[axis].clamp(-reach, reach));
        let Some(direction) = field.flow(agent.waypoint).direction().filter(|_| reach >= length)
        else {
            return;
        };
        budget -= length as u32 * 256 / per_axis;
        agent.waypoint = agent.waypoint.step(direction);
    }
}
