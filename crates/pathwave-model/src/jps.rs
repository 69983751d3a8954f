//! What jump point search needs of a layer, and the jumps that it precomputes.
//!
//! Jump point search is from Harabor and Grastien, "Online Graph Pruning for Pathfinding on Grid
//! Maps" (2011), and precomputed jumps from their "Improving Jump Point Search" (2014). Here corners
//! are never cut, jumps have a bounded length, and ties are broken as in every other exact search.
//!
//! Searches run from the goal. Along a straight line a path need only turn at a *jump point*: a
//! cell just past a corner. From a diagonal it may branch off along either axis at any cell.

use crate::{DiagonalRule, Direction, Layer, Moves, Point};

/// Every column and row that is a multiple of this stops a jump too, which bounds its length.
pub const STOP_EVERY: u32 = 1024;
/// The most diagonal steps that one cell's entry records as free.
pub const MAX_REACH: u32 = 8;

/// Why jump point search cannot run on a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JumpRefusal {
    /// The unit has more than one weight.
    #[error("it needs equal weights, and this unit has weights from {0} to {1}")]
    UnequalWeights(u8, u8),
    /// The map has wide weights.
    #[error("it needs equal weights of 1 to 255, and this map has wide weights")]
    WideWeights,
    /// A one-way move or a thin wall affects the unit.
    #[error("it cannot follow closed moves")]
    ClosedMoves,
    /// A diagonal costs as much as one straight step, or as two.
    #[error("it needs a diagonal step to cost more than one straight step and less than two")]
    StepCosts,
    /// The cells are hexagons.
    #[error("it needs square cells, and this map has hexagons")]
    Hexagons,
    /// The diagonal rule is another.
    #[error("it needs the diagonal rule both-free")]
    DiagonalRule,
}

/// Whether jump point search finds the tie rule's paths on `layer`.
///
/// # Errors
/// The first reason why not.
pub fn check(layer: &Layer) -> Result<(), JumpRefusal> {
    let (costs, (least, greatest)) =
        (layer.profile().step_costs(), layer.weight_range().into_inner());
    if layer.hex().is_some() {
        Err(JumpRefusal::Hexagons)
    } else if layer.is_wide() {
        Err(JumpRefusal::WideWeights)
    } else if least != greatest {
        Err(JumpRefusal::UnequalWeights(least, greatest))
    } else if layer.has_closed_moves() {
        Err(JumpRefusal::ClosedMoves)
    } else if !(1..costs.straight()).contains(&(costs.diagonal() - costs.straight())) {
        Err(JumpRefusal::StepCosts)
    } else if layer.profile().diagonal_rule() != DiagonalRule::BothFree {
        Err(JumpRefusal::DiagonalRule)
    } else {
        Ok(())
    }
}

/// The turns that a straight move along `heading` forces, in a cell with these legal `moves`: to
/// each side that is open here but was not one cell back.
#[inline]
pub fn forced_sides(moves: Moves, heading: Direction) -> Moves {
    let is_forced = |side: i32| {
        moves.contains(heading.turned(2 * side)) & !moves.contains(heading.turned(3 * side))
    };
    let turn = |side: i32| Moves(u8::from(is_forced(side)) << heading.turned(2 * side) as u8);
    turn(1) | turn(-1)
}

/// Whether a jump along `heading` stops at `point`, where `moves` are legal, and goes on from there.
#[inline]
pub fn is_jump_point(point: Point, moves: Moves, heading: Direction) -> bool {
    let along = if heading.offset().0 == 0 { point.y() } else { point.x() };
    !forced_sides(moves, heading).is_empty() || (along % STOP_EVERY == 0 && along > 0)
}
