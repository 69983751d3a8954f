//! What the steps on a layer cost.

use std::ops::RangeInclusive;

use super::Layer;
use super::weights::Wide;
use crate::{
    AnyCosts, ByteCosts, Charge, Direction, MoveCosts, Node, Point, WideCosts, WideWeight,
};

impl Layer {
    /// The least and the greatest weight of the nodes where the unit fits.
    pub fn weight_range(&self) -> RangeInclusive<u8> {
        self.weight_range.clone()
    }

    /// Whether the unit has one weight, of one byte, wherever it fits.
    pub fn is_uniform(&self) -> bool {
        self.wide.is_none() && self.weight_range.start() == self.weight_range.end()
    }

    /// Whether each move costs the same both ways, and is open both ways or neither.
    pub fn is_symmetric(&self) -> bool {
        (self.is_uniform() || self.charge() == Charge::Mean) && !self.has_closed_moves()
    }

    /// Whether the map has wide weights.
    pub fn is_wide(&self) -> bool {
        self.wide.is_some()
    }

    /// For each cell, the bits of its wide weight that its node lacks. Empty without wide weights.
    pub fn low_bits(&self) -> &[u16] {
        self.wide.as_ref().map_or(&[], |it| &it.low_bits)
    }

    /// Which weight a step is charged.
    pub fn charge(&self) -> Charge {
        self.wide.as_ref().map_or(Charge::Entered, |it| it.charge)
    }

    /// What its moves cost.
    #[inline]
    pub fn move_costs(&self) -> AnyCosts<'_> {
        let (nodes, steps) = (&self.nodes[..], self.steps);
        match &self.wide {
            None => AnyCosts::Byte(ByteCosts { nodes, steps }),
            &Some(Wide { ref low_bits, lengths, charge, .. }) => {
                AnyCosts::Wide(WideCosts { nodes, low_bits, lengths, charge })
            }
        }
    }

    /// What a weight is multiplied by for a straight and for a diagonal step.
    pub fn step_lengths(&self) -> [u32; 2] {
        self.wide.as_ref().map_or([self.steps.straight(), self.steps.diagonal()], |it| it.lengths)
    }

    /// The least that a straight and a diagonal step cost.
    pub fn cheapest_steps(&self) -> [u32; 2] {
        self.step_lengths().map(|length| match &self.wide {
            None => length.saturating_mul((*self.weight_range.start()).into()),
            Some(wide) => wide.least.cost(length),
        })
    }

    /// No less than any step costs.
    pub fn costliest_step(&self) -> u32 {
        self.cost_at(*self.weight_range.end(), self.step_lengths()[1])
    }

    /// The most that a step of `length` costs into a node of `weight`.
    fn cost_at(&self, weight: u8, length: u32) -> u32 {
        match self.wide {
            None => length.saturating_mul(weight.into()),
            Some(_) => WideWeight::join(weight, (1 << WideWeight::LOW_BITS) - 1).cost(length),
        }
    }

    /// Whether no move into the cell at `cell_ix` is new or cheaper, since it had `node` and `low_bits`.
    #[inline]
    pub(crate) fn is_no_cheaper(&self, cell_ix: usize, node: Node, low_bits: Option<u16>) -> bool {
        let now = self.nodes[cell_ix];
        now.weight == 0
            || node.weight != 0
                && (node.weight, low_bits) <= (now.weight, self.low_bits().get(cell_ix).copied())
                && now.entries.0 & !node.entries.0 == 0
    }

    /// A guess at what a straight step costs, for tuning.
    pub fn usual_step_cost(&self) -> u32 {
        let (least, greatest) = self.weight_range().into_inner();
        let middle = (u32::from(least) * u32::from(greatest)).isqrt() as u8;
        let weight = if self.is_wide() { self.histogram.median() } else { middle };
        self.cost_at(weight, self.step_lengths()[0])
    }

    /// The cost of entering `point` by a step in `direction`, saturating.
    #[inline]
    pub fn cost_into(&self, point: Point, direction: Direction) -> u32 {
        let entered = self.extent.index(point);
        match self.move_costs() {
            AnyCosts::Byte(costs) => costs.cost(direction, 0, costs.weight(entered)),
            AnyCosts::Wide(costs) => {
                let left = self.extent.index(point.step(direction.opposite()));
                costs.cost(direction, costs.weight(left), costs.weight(entered))
            }
        }
    }
}
