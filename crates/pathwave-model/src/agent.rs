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

    /// This agent, if [`new`](Self::new) and walking can make it, and otherwise the nearest such.
    ///
    /// Any bytes are an `Agent`. Some are too fast, and some head for a neighbour from off the line
    /// between the two centres, which can take them through a wall.
    #[doc(hidden)]
    #[must_use]
    pub fn sanitized(self) -> Self {
        let fresh = Self::new(self.position, self.speed);
        let (cell, next) = (self.cell(), self.waypoint.cell());
        let heading = [next.x - cell.x, next.y - cell.y];
        let offset = self.position.map(|at| at.rem_euclid(Self::CELL) - Self::CELL / 2);
        let progress = offset[0].abs().max(offset[1].abs());
        let is_under_way =
            (0..2).all(|axis| heading[axis].abs() <= 1 && offset[axis] == progress * heading[axis]);
        if is_under_way && fresh.waypoint.cell() == cell {
            Self { waypoint: self.waypoint, ..fresh }
        } else {
            fresh
        }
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
    let mut budget = agent.speed.min(Agent::MAX_SPEED);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;
    use crate::{Cost, Direction, Extent, FieldLayout};

    /// Random moves, which may run in circles but stay on the map.
    fn random_field(dice: &mut Dice) -> FieldWords {
        let extent = Extent { width: 8, height: 8 };
        let mut field = FieldWords::blank(FieldLayout::directions(extent), Cost::MAX);
        for point in extent.rect().points() {
            let toward = Direction::from_eighths(dice.below(8));
            let next = extent.neighbour(point, toward);
            field.set_flow(point, next.map_or(FlowCode::ARRIVED, |_| FlowCode::toward(toward)));
        }
        field
    }

    #[test]
    fn any_bytes_walk_no_faster_than_the_highest_speed() {
        let dice = &mut Dice(7);
        for _ in 0..2000 {
            let (field, end) = (random_field(dice), [8 << 16, u32::MAX][dice.below(2) as usize]);
            let words = [end, end, u32::MAX, u32::MAX].map(|end| dice.below(end));
            let mut agent: Agent = bytemuck::cast(words);
            let mut sanitized = agent.sanitized();
            assert_eq!(sanitized, Agent::new(agent.position, agent.speed));
            walk(&mut agent, &field);
            walk(&mut sanitized, &field);
            assert_eq!(agent.position, sanitized.position);
        }
    }

    #[test]
    fn sanitizing_leaves_a_walking_agent_as_it_is() {
        let dice = &mut Dice(8);
        for _ in 0..500 {
            let position = [(); 2].map(|()| (dice.below(40) as i32 - 4) << 14);
            let speed = (1 + dice.below(3)) << dice.below(22);
            let mut agent = Agent::new(position, speed);
            for field in [(); 4].map(|()| random_field(dice)).iter().flat_map(|field| [field; 20]) {
                assert_eq!(agent.sanitized(), agent);
                walk(&mut agent, field);
            }
        }
    }

    #[test]
    fn a_waypoint_that_would_cut_a_corner_is_dropped() {
        let fresh = Agent::new([Agent::CELL - 1, 0], 100);
        assert_eq!(Agent { waypoint: Point::new(1, 1), ..fresh }.sanitized(), fresh);
    }
}
