//! Which moves need not be tried after a given one. The twin of `astar/grid_moves.wgsl`.
//!
//! After a move from a parent into a cell, most of the cell's neighbours can be reached from the
//! parent at least as cheaply without it. Ties go to the path that ends with a straight move, so
//! one cheapest path to every cell survives. On open ground this leaves about one move a cell
//! instead of eight. These are the pruning rules of jump point search, extended to weights.
//!
//! Among hexagons, every other heading takes the part of the straight ones.

use std::array::from_fn;

use pathwave_model::{Direction, HexLayout, Layer, MoveCosts, Moves, Point, Reversed};

/// A cell that is waiting to be expanded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Open {
    pub point: Point,
    pub cost: u32,
    pub onward: Moves,
}

/// A move that a search has made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    pub parent_ix: usize,
    pub heading: Direction,
    pub cell_ix: usize,
    pub point: Point,
}

/// The moves of a search in one direction: what they cost, and which are worth making.
pub(crate) trait Pruning: Copy {
    fn cost(self, arrival: Arrival) -> u32;

    fn onward(self, arrival: Arrival) -> Moves;

    /// That of a search the other way. With closed moves only its costs are right.
    fn reversed(self) -> impl Pruning;
}

/// Evaluates `$body` with `$name` as the [`Pruning`] of a search from the goals of `$layer`.
macro_rules! with_pruning {
    ($layer:expr, $uniform:expr, |$name:ident| $body:expr) => {{
        use $crate::pruning::{Hexagons, Squares, with_pruning};
        match Hexagons::of($layer) {
            None => with_pruning!($layer, $uniform, Squares, |$name| $body),
            Some(hexagons) => with_pruning!($layer, $uniform, hexagons, |$name| $body),
        }
    }};
    ($layer:expr, $uniform:expr, $shape:expr, |$name:ident| $body:expr) => {{
        use pathwave_model::{AnyCosts, Reversed};
        use $crate::pruning::{TabledPruning, WeightedPruning};
        match ($uniform, $layer.move_costs()) {
            (Some(uniform), _) => {
                let $name = TabledPruning(uniform, $shape);
                $body
            }
            (None, AnyCosts::Byte(costs)) => {
                let $name = WeightedPruning($layer, Reversed(costs), $shape);
                $body
            }
            (None, AnyCosts::Wide(costs)) => {
                let $name = WeightedPruning($layer, Reversed(costs), $shape);
                $body
            }
        }
    }};
}
pub(crate) use with_pruning;

/// The shape of the cells.
pub(crate) trait Shape: Copy {
    /// 0 or 1. Cells of one parity have the same moves.
    fn parity(self, point: Point) -> usize;

    /// The moves that are not worth making after one along `heading` into `point`.
    fn dominated<W: Copy>(
        self,
        from_parent: Moves,
        arrival: (Direction, Point),
        cost: impl Fn(Direction, W, W) -> u64,
        weight: impl Fn(Place) -> W,
    ) -> Moves;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Squares;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hexagons {
    layout: HexLayout,
    has_closed_moves: bool,
}

impl Hexagons {
    pub fn of(layer: &Layer) -> Option<Self> {
        layer.hex().map(|layout| Self { layout, has_closed_moves: layer.has_closed_moves() })
    }
}

/// On uniform ground only the parity, the heading and the parent's entries matter.
#[derive(Debug)]
pub(crate) struct UniformPruning<'a> {
    layer: &'a Layer,
    steps: [u32; 2],
    dominated: [[[Moves; 8]; 256]; 2],
}

impl<'a> UniformPruning<'a> {
    /// `None` if the weights of `layer` differ.
    pub fn of(layer: &'a Layer) -> Option<Self> {
        let (steps, dominated) = (layer.cheapest_steps(), [[[Moves::NONE; 8]; 256]; 2]);
        let mut pruning = layer.is_uniform().then_some(Self { layer, steps, dominated })?;
        match Hexagons::of(layer) {
            None => pruning.tabulate(Squares, Point::new(2, 2)),
            Some(shape) => {
                [2, 3].into_iter().for_each(|at| pruning.tabulate(shape, Point::new(at, at)))
            }
        }
        Some(pruning)
    }

    /// For the cells that are like `point`.
    fn tabulate(&mut self, shape: impl Shape, point: Point) {
        let lengths = self.layer.step_lengths();
        let cost =
            |direction: Direction, (), ()| lengths[usize::from(direction.is_diagonal())].into();
        let table = &mut self.dominated[shape.parity(point)];
        for entries in 0..=u8::MAX {
            // Each entry of the parent rules moves out by itself.
            let rest = entries & entries.wrapping_sub(1);
            table[usize::from(entries)] = if rest == 0 {
                from_fn(|eighths| {
                    let heading = Direction::from_eighths(eighths as u32);
                    shape.dominated(Moves(entries), (heading, point), cost, |_| ())
                })
            } else {
                let [some, others] = [entries ^ rest, rest].map(|it| table[usize::from(it)]);
                from_fn(|eighths| some[eighths] | others[eighths])
            };
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TabledPruning<'a, S>(pub &'a UniformPruning<'a>, pub S);

impl<S: Shape> Pruning for TabledPruning<'_, S> {
    #[inline(always)]
    fn cost(self, arrival: Arrival) -> u32 {
        self.0.steps[usize::from(arrival.heading.is_diagonal())]
    }

    #[inline(always)]
    fn onward(self, Arrival { parent_ix, heading, cell_ix, point }: Arrival) -> Moves {
        let Self(UniformPruning { layer, dominated, .. }, shape) = self;
        let [from_parent, moves] = [parent_ix, cell_ix].map(|ix| layer.nodes()[ix].entries);
        moves & !dominated[shape.parity(point)][usize::from(from_parent.0)][heading as usize]
    }

    fn reversed(self) -> impl Pruning {
        self
    }
}

/// The costs are those of the moves as the search makes them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WeightedPruning<'a, C, S>(pub &'a Layer, pub C, pub S);

impl<C: MoveCosts, S: Shape> Pruning for WeightedPruning<'_, C, S> {
    #[inline(always)]
    fn cost(self, Arrival { parent_ix, heading, cell_ix, .. }: Arrival) -> u32 {
        self.1.cost(heading, self.1.weight(parent_ix), self.1.weight(cell_ix))
    }

    #[inline(always)]
    fn onward(self, Arrival { parent_ix, heading, cell_ix, point }: Arrival) -> Moves {
        let Self(layer, costs, shape) = self;
        let [from_parent, moves] = [parent_ix, cell_ix].map(|ix| layer.nodes()[ix].entries);
        // Where there is no move, there may be no cell, and any weight will do.
        let beside =
            |ix: usize, toward| ix.wrapping_add_signed(layer.extent().index_offset(toward));
        let weight = |place| {
            costs.weight(match place {
                Place::Parent => parent_ix,
                Place::Here => cell_ix,
                Place::Flank(toward) => beside(parent_ix, toward),
                Place::Beyond(toward) => beside(cell_ix, toward),
            })
        };
        let cost = |direction, left, entered| costs.full_cost(direction, left, entered);
        moves & !shape.dominated(from_parent, (heading, point), cost, weight)
    }

    fn reversed(self) -> impl Pruning {
        WeightedPruning(self.0, Reversed(self.1), self.2)
    }
}

/// A search from a source past closed moves. It has the costs of another, and prunes nothing, because
/// the rules read the moves into a cell as those out of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AllExits<'a, P>(pub &'a Layer, pub P);

impl<P: Pruning> Pruning for AllExits<'_, P> {
    #[inline(always)]
    fn cost(self, arrival: Arrival) -> u32 {
        self.1.cost(arrival)
    }

    #[inline(always)]
    fn onward(self, Arrival { cell_ix, .. }: Arrival) -> Moves {
        // An index that wraps to another row is that of a cell with no entry from off the map.
        let is_exit = |&exit: &Direction| {
            let next_ix = cell_ix.wrapping_add_signed(self.0.extent().index_offset(exit));
            self.0.nodes().get(next_ix).is_some_and(|next| next.entries.contains(exit.opposite()))
        };
        Moves::ALL.iter().filter(is_exit).collect()
    }

    fn reversed(self) -> impl Pruning {
        self.1.reversed()
    }
}

/// A cell whose weight matters. The flank is the parent's neighbour next to this cell. The cell beyond
/// the flank is a diagonal step from this one, or among hexagons a sixth of a turn off the heading.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Parent,
    Here,
    Flank(Direction),
    Beyond(Direction),
}

impl Shape for Hexagons {
    #[inline(always)]
    fn parity(self, point: Point) -> usize {
        self.layout.is_shifted(point.cell()).into()
    }

    #[inline(always)]
    fn dominated<W: Copy>(
        self,
        from_parent: Moves,
        (heading, point): (Direction, Point),
        cost: impl Fn(Direction, W, W) -> u64,
        weight: impl Fn(Place) -> W,
    ) -> Moves {
        let (parent, here) = (weight(Place::Parent), weight(Place::Here));
        let cost = |left, entered| cost(Direction::East, left, entered);
        let [before, ring] =
            [point.step(heading.opposite()), point].map(|it| self.layout.ring(it.cell()));
        let sixths = before.iter().position(|&it| it == heading).unwrap_or(0);
        let (via_here, mut moves) = (cost(parent, here), Moves::only(heading.opposite()));
        for side in [1, 5] {
            let (to_flank, to_beyond) = (before[(sixths + side) % 6], ring[(sixths + side) % 6]);
            if from_parent.contains(to_flank) {
                let (flank, beyond) =
                    (weight(Place::Flank(to_flank)), weight(Place::Beyond(to_beyond)));
                let via_flank = cost(parent, flank);
                let skips_flank = via_flank < via_here + cost(here, flank);
                // The move from the flank to the cell beyond may be closed on its own.
                let skips_beyond = !self.has_closed_moves
                    && via_flank + cost(flank, beyond)
                        < via_here + cost(here, beyond) + u64::from(sixths % 2 == 0);
                moves = moves
                    | Moves(u8::from(skips_flank) << ring[(sixths + 2 * side) % 6] as u8)
                    | Moves(u8::from(skips_beyond) << to_beyond as u8);
            }
        }
        moves
    }
}

impl Shape for Squares {
    #[inline(always)]
    fn parity(self, _: Point) -> usize {
        0
    }

    #[inline(always)]
    fn dominated<W: Copy>(
        self,
        from_parent: Moves,
        (heading, _): (Direction, Point),
        cost: impl Fn(Direction, W, W) -> u64,
        weight: impl Fn(Place) -> W,
    ) -> Moves {
        let (parent, here) = (weight(Place::Parent), weight(Place::Here));
        let (slant, via_here) = (i32::from(heading.is_diagonal()), cost(heading, parent, here));
        let turn_if = |is_dominated: bool, eighths| {
            Moves(u8::from(is_dominated) << heading.turned(eighths) as u8)
        };
        let mut moves = Moves::only(heading.opposite());
        for side in [1, -1] {
            let beside_parent = from_parent.contains(heading.turned(2 * side));
            let (to_flank, to_beyond) = (heading.turned(side), heading.turned((1 + slant) * side));
            moves = moves | turn_if(slant == 0 && beside_parent, 3 * side);
            if from_parent.contains(to_flank) {
                let (flank, beyond) =
                    (weight(Place::Flank(to_flank)), weight(Place::Beyond(to_beyond)));
                let via_flank = cost(to_flank, parent, flank);
                let skips_flank = via_flank < via_here + cost(Direction::East, here, flank);
                let skips_beyond = via_flank + cost(Direction::East, flank, beyond)
                    <= via_here + cost(Direction::SouthEast, here, beyond);
                moves = moves
                    | turn_if(skips_flank, (2 + slant) * side)
                    | turn_if(skips_beyond, (1 + slant) * side);
            }
        }
        moves
    }
}

#[cfg(test)]
mod tests {
    use pathwave_model::{Map, Profile, Terrain};

    use super::*;
    use Direction::{East, South, SouthEast};

    fn onward(parent_entries: Moves, heading: Direction) -> Vec<Direction> {
        let cost = |direction: Direction, (), ()| direction.cost(Default::default()).into();
        (!Squares.dominated(parent_entries, (heading, Point::new(1, 1)), cost, |_| ()))
            .iter()
            .collect()
    }

    #[test]
    fn open_ground_leaves_the_natural_neighbours_of_jump_point_search() {
        assert_eq!(onward(Moves::ALL, East), [East]);
        assert_eq!(onward(Moves::ALL, SouthEast), [East, SouthEast, South]);
    }

    #[test]
    fn among_hexagons_every_other_heading_goes_only_straight_on() {
        for (_, layout) in HexLayout::NAMED {
            let (shape, parent) = (Hexagons { layout, has_closed_moves: false }, Point::new(5, 5));
            let moves = |point: Point| Moves::from_iter(*layout.ring(point.cell()));
            let n_onward = layout.ring(parent.cell()).map(|heading| {
                let point = parent.step(heading);
                (moves(point)
                    & !shape.dominated(moves(parent), (heading, point), |_, (), ()| 1, |_| ()))
                .iter()
                .count()
            });
            assert_eq!(n_onward, [1, 3, 1, 3, 1, 3]);
        }
    }

    #[test]
    fn the_table_has_what_the_rules_give() {
        let squares = Map::from_fn(8, 8, |_| Terrain::OPEN).unwrap();
        let hexagons = HexLayout::NAMED.map(|(_, layout)| squares.clone().with_hexagons(layout));
        for map in hexagons.into_iter().chain([squares]) {
            let layer = Layer::new(&map, Profile::default());
            let (table, costs) = (UniformPruning::of(&layer).unwrap(), layer.step_lengths());
            let cost = |it: Direction, (), ()| costs[usize::from(it.is_diagonal())].into();
            for (point, entries) in [4, 5].into_iter().flat_map(|at| {
                (0..=u8::MAX).map(move |entries| (Point::new(at, at), Moves(entries)))
            }) {
                for heading in Moves::ALL.iter() {
                    let arrival = (heading, point);
                    let (parity, expected) = match Hexagons::of(&layer) {
                        Some(it) => {
                            (it.parity(point), it.dominated(entries, arrival, cost, |_| ()))
                        }
                        None => (0, Squares.dominated(entries, arrival, cost, |_| ())),
                    };
                    let row = table.dominated[parity][usize::from(entries.0)];
                    assert_eq!(row[heading as usize], expected, "{entries:?} {heading:?}");
                }
            }
        }
    }

    #[test]
    fn a_wall_beside_the_parent_forces_the_turns_around_it() {
        let walled = !(Moves::only(South) | Moves::only(SouthEast));
        assert_eq!(onward(walled, East), [East, SouthEast, South, Direction::SouthWest]);
    }
}
