//! An agent as both backends hold it.

use bytemuck::{Pod, Zeroable};

use super::fixed::Xy;
use crate::Point;

/// The [goal](Body::goal) of those who follow the first field.
pub const FIRST_FIELD: u32 = 1 << 31;
/// That of those who have none.
pub const NO_GOAL: u32 = u32::MAX;

/// What an agent is doing. The numbers are part of the buffer's layout, and of saved crowds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Phase(pub u32);

#[expect(missing_docs, reason = "as in `AgentStatus`")]
impl Phase {
    /// No agent has this slot.
    pub const VACANT: Self = Self(0);
    pub const IDLE: Self = Self(1);
    pub const NO_PATH: Self = Self(2);
    pub const ARRIVED: Self = Self(3);
    pub const MOVING: Self = Self(4);
    pub const STUCK: Self = Self(5);
    /// It sees nothing of its path, and waits for a new one.
    pub const ASTRAY: Self = Self(6);

    /// Whether it is at its goal, or on its way there.
    #[inline(always)]
    pub fn has_way(self) -> bool {
        self.0 >= Self::ARRIVED.0
    }

    #[inline(always)]
    pub fn is_under_way(self) -> bool {
        self.0 >= Self::MOVING.0
    }
}

/// What leads an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Guide(pub u32);

impl Guide {
    /// A path that the engine has found.
    pub const GOAL: Self = Self(0);
    /// The application's own.
    pub const PATH: Self = Self(1);
    /// The moves of a field.
    pub const FIELD: Self = Self(2);
}

/// The cell that an agent heads for, which runs ahead of it along its path or its field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Aim {
    /// That cell.
    pub cell: Point,
    /// Among the routes, the turning point that it last passed, or where the field's moves begin.
    pub route_ix: u32,
}

/// All that is known of one agent. `docs/crowds.md` has the layout of the first half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct Body {
    pub position: Xy,
    /// Its last move.
    pub velocity: Xy,
    pub radius: i32,
    pub speed: i32,
    pub mass: i32,
    pub phase: Phase,
    /// Where it last made headway, or came to rest.
    pub anchor: Xy,
    /// The distance that it has lost since then, by being held up. At rest, the substeps that it has stood still.
    pub effort: i32,
    /// Agents with one goal have the same number here: its [`Point`], or else one of [`FIRST_FIELD`] and above.
    pub goal: u32,
    /// The radius within which all of those have room, in whole cells.
    pub spread: i32,
    pub guide: Guide,
    pub aim: Aim,
}
