//! What a layer keeps of its weights beside its nodes: their range, and the rest of wide ones.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::{Charge, Extent, Map, Node, Rect, StepCosts, WideWeight};

/// How many nodes have each weight.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Histogram([u32; 256]);

impl Histogram {
    pub fn of_walls(count: usize) -> Self {
        Self(std::array::from_fn(|weight| if weight == 0 { count as u32 } else { 0 }))
    }

    /// Adds `nodes`, or takes them off.
    pub fn count(&mut self, nodes: &[Node], sign: i32) {
        for part in nodes.chunks(32) {
            // Most parts have one weight, or walls and one other.
            let usual = part.iter().map(|node| node.weight).fold(0, u8::max);
            let [n_usual, n_walls] = [usual, 0]
                .map(|weight| part.iter().map(|it| u8::from(it.weight == weight)).sum::<u8>());
            let mut add = |weight: u8, count: u8| {
                let total = &mut self.0[usize::from(weight)];
                *total = total.wrapping_add_signed(sign * i32::from(count));
            };
            if usual == 0 || usize::from(n_usual + n_walls) == part.len() {
                add(usual, part.len() as u8 - n_walls);
                add(0, n_walls);
            } else {
                part.iter().for_each(|node| add(node.weight, 1));
            }
        }
    }

    pub fn n_walls(&self) -> usize {
        self.0[0] as usize
    }

    pub fn range(&self) -> RangeInclusive<u8> {
        let mut present = (1..=u8::MAX).filter(|&weight| self.0[usize::from(weight)] > 0);
        let least = present.next().unwrap_or(1);
        least..=present.next_back().unwrap_or(least)
    }

    pub fn median(&self) -> u8 {
        let (half, mut n_seen) = (self.0[1..].iter().sum::<u32>() / 2, 0);
        let passes_half = |&weight: &u8| {
            n_seen += self.0[usize::from(weight)];
            n_seen > half
        };
        (1..=u8::MAX).find(passes_half).unwrap_or(1)
    }
}

/// A node has the top byte of a wide weight. That is never 0, so whatever asks only where the unit
/// fits needs no more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Wide {
    pub low_bits: Vec<u16>,
    pub lengths: [u32; 2],
    pub charge: Charge,
    /// The least weight of all, and that of each row.
    pub least: WideWeight,
    least_in_row: Vec<Option<WideWeight>>,
}

impl Wide {
    /// All walls, if `map` has wide weights.
    pub fn blank(map: &Map, steps: StepCosts) -> Option<Self> {
        map.wide().map(|wide| Self {
            low_bits: vec![0; map.extent().area()],
            lengths: WideWeight::lengths(steps),
            charge: wide.charge,
            least: WideWeight::WALL,
            least_in_row: vec![None; map.height() as usize],
        })
    }

    /// Finds the least weight again, after a change inside `changed`.
    pub fn refresh(&mut self, extent: Extent, nodes: &[Node], changed: &[Rect]) {
        let rows = BTreeSet::from_iter(changed.iter().flat_map(|rect| rect.rows()));
        for y in rows {
            let row = extent.span(y, 0..extent.width);
            let cells = nodes[row.clone()].iter().zip(&self.low_bits[row]);
            // Walls wrap round to the top.
            let less_one =
                cells.map(|(it, &low)| WideWeight::join(it.weight, low).0.wrapping_sub(1));
            self.least_in_row[y as usize] =
                less_one.fold(u32::MAX, u32::min).checked_add(1).map(WideWeight);
        }
        self.least = self.least_in_row.iter().flatten().copied().min().unwrap_or_default();
    }
}
