//! What a move costs, from the weights of its two cells. A search is compiled for each kind.

use crate::{Charge, Direction, Node, StepCosts, WideWeight};

/// The costs of the moves on one layer.
pub trait MoveCosts: Copy + Sync {
    /// What is known of a cell.
    type Weight: Copy;

    /// That of the cell with this index, or of a wall if there is none. As this cannot panic, a weight
    /// that is not needed is not loaded.
    fn weight(self, cell_ix: usize) -> Self::Weight;

    /// The cost of a move along `direction` or against it, saturating.
    fn cost(self, direction: Direction, left: Self::Weight, entered: Self::Weight) -> u32;

    /// The same without saturating, which is quicker where costs are only compared.
    #[inline(always)]
    fn full_cost(self, direction: Direction, left: Self::Weight, entered: Self::Weight) -> u64 {
        self.cost(direction, left, entered).into()
    }
}

/// Those of a map of terrains.
#[derive(Clone, Copy, Debug)]
pub struct ByteCosts<'a> {
    pub(crate) nodes: &'a [Node],
    pub(crate) steps: StepCosts,
}

impl MoveCosts for ByteCosts<'_> {
    type Weight = u8;

    #[inline(always)]
    fn weight(self, cell_ix: usize) -> u8 {
        self.nodes.get(cell_ix).map_or(0, |node| node.weight)
    }

    #[inline(always)]
    fn cost(self, direction: Direction, _: u8, entered: u8) -> u32 {
        direction.cost(self.steps).saturating_mul(entered.into())
    }

    #[inline(always)]
    fn full_cost(self, direction: Direction, _: u8, entered: u8) -> u64 {
        u64::from(direction.cost(self.steps)) * u64::from(entered)
    }
}

/// Those of a map of wide weights.
#[derive(Clone, Copy, Debug)]
pub struct WideCosts<'a> {
    pub(crate) nodes: &'a [Node],
    pub(crate) low_bits: &'a [u16],
    pub(crate) lengths: [u32; 2],
    pub(crate) charge: Charge,
}

impl MoveCosts for WideCosts<'_> {
    type Weight = WideWeight;

    #[inline(always)]
    fn weight(self, cell_ix: usize) -> WideWeight {
        let parts = self.nodes.get(cell_ix).zip(self.low_bits.get(cell_ix));
        parts.map_or(WideWeight::WALL, |(node, &low)| WideWeight::join(node.weight, low))
    }

    /// A unit that escapes from a blocked cell pays for the one that it enters alone.
    #[inline(always)]
    fn cost(self, direction: Direction, left: WideWeight, entered: WideWeight) -> u32 {
        let length = self.lengths[usize::from(direction.is_diagonal())];
        match self.charge {
            Charge::Mean if left != WideWeight::WALL => entered.mean_cost(left, length),
            Charge::Mean | Charge::Entered => entered.cost(length),
        }
    }
}

/// The same with each move turned round, as a search from the goal meets it.
#[derive(Clone, Copy, Debug)]
pub struct Reversed<C>(pub C);

impl<C: MoveCosts> MoveCosts for Reversed<C> {
    type Weight = C::Weight;

    #[inline(always)]
    fn weight(self, cell_ix: usize) -> C::Weight {
        self.0.weight(cell_ix)
    }

    #[inline(always)]
    fn cost(self, direction: Direction, left: C::Weight, entered: C::Weight) -> u32 {
        self.0.cost(direction, entered, left)
    }

    #[inline(always)]
    fn full_cost(self, direction: Direction, left: C::Weight, entered: C::Weight) -> u64 {
        self.0.full_cost(direction, entered, left)
    }
}

/// Whichever a layer has.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "named for their types")]
pub enum AnyCosts<'a> {
    Byte(ByteCosts<'a>),
    Wide(WideCosts<'a>),
}
