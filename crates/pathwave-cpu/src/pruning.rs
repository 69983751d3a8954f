//! Which moves need not be tried after a given one. The twin of `search/grid_moves.wgsl`.
//!
//! After a move from a parent into a cell, most of the cell's neighbours can be reached from the
//! parent at least as cheaply without it. Ties go to the path that ends with a straight move, so
//! one cheapest path to every cell survives. On open ground this leaves about one move a cell
//! instead of eight. These are the pruning rules of jump point search, extended to weights.

use pathwave_model::{Direction, Layer, Moves, Node, Point, StepCosts};

/// A cell that is waiting to be expanded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Open {
    pub point: Point,
    pub cost: u32,
    pub onward: Moves,
}

/// The moves that are not worth making after the move from `parent` along `heading`.
pub(crate) trait Pruning {
    fn dominated(&self, parent: Point, parent_node: Node, heading: Direction, node: Node) -> Moves;
}

/// On uniform ground only the heading and the parent's entries matter.
#[derive(Debug)]
pub(crate) struct UniformPruning([[Moves; 8]; 256]);

impl UniformPruning {
    /// `None` if the weights of `layer` differ.
    pub fn of(layer: &Layer) -> Option<Self> {
        layer.is_uniform().then(|| Self::new(layer.profile().step_costs()))
    }

    fn new(costs: StepCosts) -> Self {
        Self(std::array::from_fn(|entries| {
            let parent = Node { entries: Moves(entries as u8), weight: 1 };
            std::array::from_fn(|eighths| {
                dominated(costs, parent, Direction::from_eighths(eighths as u32), 1, |_| 1)
            })
        }))
    }
}

impl Pruning for UniformPruning {
    #[inline]
    fn dominated(&self, _: Point, parent_node: Node, heading: Direction, _: Node) -> Moves {
        self.0[usize::from(parent_node.entries.0)][heading as usize]
    }
}

#[derive(Debug)]
pub(crate) struct WeightedPruning<'a>(pub &'a Layer);

impl Pruning for WeightedPruning<'_> {
    #[inline]
    fn dominated(&self, parent: Point, parent_node: Node, heading: Direction, node: Node) -> Moves {
        let weight_toward = |direction| self.0.node(parent.step(direction)).weight;
        dominated(self.0.profile().step_costs(), parent_node, heading, node.weight, weight_toward)
    }
}

#[inline(always)]
fn dominated(
    costs: StepCosts,
    parent: Node,
    heading: Direction,
    weight: u8,
    weight_toward: impl Fn(Direction) -> u8,
) -> Moves {
    let straight = |weight| u64::from(costs.straight()) * u64::from(weight);
    let diagonal = |weight| u64::from(costs.diagonal()) * u64::from(weight);
    let slant = i32::from(heading.is_diagonal());
    let (via_here, via_flank) = if heading.is_diagonal() {
        (diagonal(parent.weight), straight(parent.weight))
    } else {
        (straight(parent.weight), diagonal(parent.weight))
    };

    let turn_if = |is_dominated: bool, eighths| {
        Moves(u8::from(is_dominated) << heading.turned(eighths) as u8)
    };
    let mut moves = Moves::only(heading.opposite());
    for side in [1, -1] {
        let beside_parent = parent.entries.contains(heading.turned(2 * side));
        moves = moves | turn_if(slant == 0 && beside_parent, 3 * side);
        // The flank is the parent's neighbour next to this cell. Beyond it lies a diagonal of ours.
        let to_flank = heading.turned(side);
        if parent.entries.contains(to_flank) {
            let beyond_via_flank = via_flank + straight(weight_toward(to_flank));
            moves = moves
                | turn_if(via_flank < via_here + straight(weight), (2 + slant) * side)
                | turn_if(beyond_via_flank <= via_here + diagonal(weight), (1 + slant) * side);
        }
    }
    moves
}

#[cfg(test)]
mod tests {
    use super::*;
    use Direction::{East, South, SouthEast};

    fn onward(parent_entries: Moves, heading: Direction) -> Vec<Direction> {
        let parent = Node { entries: parent_entries, weight: 1 };
        (!dominated(StepCosts::default(), parent, heading, 1, |_| 1)).iter().collect()
    }

    #[test]
    fn open_ground_leaves_the_natural_neighbours_of_jump_point_search() {
        assert_eq!(onward(Moves::ALL, East), [East]);
        assert_eq!(onward(Moves::ALL, SouthEast), [East, SouthEast, South]);
    }

    #[test]
    fn a_wall_beside_the_parent_forces_the_turns_around_it() {
        let walled = !(Moves::only(South) | Moves::only(SouthEast));
        assert_eq!(onward(walled, East), [East, SouthEast, South, Direction::SouthWest]);
    }
}
