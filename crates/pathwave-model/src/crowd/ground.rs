//! The layer as an agent meets it: walls, closed moves and weights. `shaders/avoidance/ground.wgsl` is the twin
//! of this file.

use super::fixed::{CELL, COARSE_SHIFT, UNIT_BITS, Xy};
use crate::{AnyCosts, DiagonalRule, Direction, Layer, MoveCosts, Moves, Point};

/// Whatever its radius, an agent keeps no farther from walls than this, so that it fits wherever the layer's
/// unit does.
pub const MOST_CLEARANCE: i32 = CELL * 15 / 32;
const COARSE_CELL: i32 = CELL >> COARSE_SHIFT;

/// A layer whose straight moves are those of the agents.
#[derive(Clone, Copy, Debug)]
pub struct Ground<'a> {
    /// Its cells.
    pub layer: &'a Layer,
    /// The cost of a straight step at weight 1, and then any cost, are shifted down by this.
    pub cost_shift: u32,
    /// That cost.
    pub unit_cost: u32,
    /// Whether the entries of each cell are its [`open_moves`](Self::open_moves).
    is_plain: bool,
}

/// The directions of `offset` along each axis.
#[inline(always)]
fn headings(offset: Xy) -> [Direction; 2] {
    [
        if offset.x < 0 { Direction::West } else { Direction::East },
        if offset.y < 0 { Direction::North } else { Direction::South },
    ]
}

#[inline(always)]
fn between([across, down]: [Direction; 2]) -> Direction {
    if down == across.turned(2) { across.turned(1) } else { down.turned(1) }
}

impl<'a> Ground<'a> {
    /// `unit_cost` is that of a straight step at weight 1.
    pub fn new(layer: &'a Layer, unit_cost: u32) -> Self {
        let cost_shift = (unit_cost.max(1).ilog2() + 1 + UNIT_BITS).saturating_sub(u32::BITS);
        let is_plain =
            !layer.has_closed_moves() && layer.profile().diagonal_rule() == DiagonalRule::BothFree;
        Self { layer, cost_shift, unit_cost: unit_cost.max(1) >> cost_shift, is_plain }
    }

    #[inline(always)]
    fn can_step(self, from: Point, heading: Direction) -> bool {
        let to = self.layer.extent().neighbour(from, heading);
        to.is_some_and(|to| self.layer.node(to).entries.contains(heading.opposite()))
    }

    #[inline(always)]
    fn can_turn(self, from: Point, [first, second]: [Direction; 2]) -> bool {
        self.can_step(from, first) && self.can_step(from.step(first), second)
    }

    #[inline(always)]
    fn can_cut(self, from: Point, [across, down]: [Direction; 2]) -> bool {
        self.can_turn(from, [across, down]) && self.can_turn(from, [down, across])
    }

    /// The straight moves from `point`, and the diagonal ones that are open both ways round.
    #[inline(always)]
    pub(super) fn open_moves(self, point: Point) -> Moves {
        if self.is_plain {
            return self.layer.node(point).entries;
        }
        let is_open = |it: &Direction| match it.is_diagonal() {
            true => self.can_cut(point, [it.turned(-1), it.turned(1)]),
            false => self.can_step(point, *it),
        };
        Moves::ALL.iter().filter(is_open).collect()
    }

    /// The greatest weight byte of the cells that a straight line enters, unless a wall or a closed move is in
    /// its way. The ends must be under 128 cells apart along each axis.
    #[inline(always)]
    pub(super) fn look(self, from: Xy, to: Xy) -> Option<u8> {
        let (mut here, end, offset) =
            (from.point(), to.point(), (to >> COARSE_SHIFT) - (from >> COARSE_SHIFT));
        let (span, [across, down]) = (offset.map(i32::abs), headings(offset));
        let inside = (from >> COARSE_SHIFT).map(|it| it % COARSE_CELL);
        let to_border = |inside, offset| if offset < 0 { inside } else { COARSE_CELL - inside };
        // How much sooner the line meets the next row than the next column.
        let mut lead =
            to_border(inside.x, offset.x) * span.y - to_border(inside.y, offset.y) * span.x;
        // Within this it may pass on either side of a corner, as its ends are rounded.
        let (doubt, mut heaviest) = (2 * (span.x + span.y), 0);
        while here != end {
            let goes_across = here.x() != end.x() && (lead <= doubt || here.y() == end.y());
            let goes_down = here.y() != end.y() && (lead >= -doubt || !goes_across);
            let heading = if goes_down { down } else { across };
            if goes_across && goes_down {
                self.can_cut(here, [across, down]).then_some(())?;
                here = here.step(across);
            }
            here = here.step(heading);
            let node = self.layer.node(here);
            node.entries.contains(heading.opposite()).then_some(())?;
            heaviest = heaviest.max(node.weight);
            lead += COARSE_CELL * (i32::from(goes_across) * span.y - i32::from(goes_down) * span.x);
        }
        Some(heaviest)
    }

    /// The weight byte at `point`.
    #[inline(always)]
    pub(super) fn weight(self, point: Point) -> u8 {
        self.layer.node(point).weight
    }

    /// `speed` over the weight at `point`, if that is above 1.
    #[inline(always)]
    pub(super) fn slowed(self, speed: i32, point: Point) -> i32 {
        let cell_ix = self.layer.extent().index(point);
        let cost = match self.layer.move_costs() {
            AnyCosts::Byte(it) => it.cost(Direction::East, 0, it.weight(cell_ix)),
            AnyCosts::Wide(it) => it.cost(Direction::East, Default::default(), it.weight(cell_ix)),
        } >> self.cost_shift;
        if cost <= self.unit_cost {
            return speed;
        }
        ((speed * ((self.unit_cost << UNIT_BITS) / cost) as i32) >> UNIT_BITS).max(speed.min(1))
    }
}

/// Where an agent ends that goes from `start` towards `wanted`, which is under half a cell away. `open` has the
/// [moves](Ground::open_moves) of the cell that it starts in.
///
/// It keeps its `radius` from walls and corners. Last of all it is held back from any move that is not open, so
/// no pressure can take it through a wall.
#[inline(always)]
pub(super) fn off_walls(start: Xy, wanted: Xy, radius: i32, open: Moves) -> Xy {
    if open == Moves::ALL {
        return wanted;
    }
    let (centre, clearance) = (Xy::centre_of(start.point()), radius.min(MOST_CLEARANCE));
    let toward @ [across, down] = headings(wanted - centre);
    // The agent is mirrored into the south-east quarter of the cell.
    let signs = (wanted - centre).map(|it| if it < 0 { -1 } else { 1 });
    let mirrored = |it: Xy| Xy { x: it.x * signs.x, y: it.y * signs.y };
    let (corner, mut at) = (Xy { x: CELL / 2, y: CELL / 2 }, mirrored(wanted - centre));
    if !open.contains(across) {
        at.x = at.x.min(corner.x - clearance);
    }
    if !open.contains(down) {
        at.y = at.y.min(corner.y - clearance);
    }
    if !open.contains(between(toward)) {
        let away = (at - corner).map(|it| it.min(0) / 4);
        let depth = clearance - 4 * away.length();
        at += away.direction(away.length()).scaled(depth.max(0));
        // Only the inside of the corner's cell is left.
        let beyond = at - corner;
        if beyond.x >= 0 && beyond.y >= 0 {
            at = corner.map(|it| it - clearance);
        }
    }
    centre + mirrored(at)
}
