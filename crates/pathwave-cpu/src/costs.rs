//! The cost to go from each cell, which a new search forgets without clearing it.

/// Each word is `stamp << 32 | !cost`. A newer stamp or a lower cost makes it greater, so one
/// comparison asks both whether a cell is new to this search and whether a cost improves on it.
#[derive(Debug, Default)]
pub(crate) struct Costs {
    words: Vec<u64>,
    stamp: u32,
}

impl Costs {
    /// Forgets all costs, and makes room for `n_cells`.
    pub fn reset(&mut self, n_cells: usize) {
        if self.words.len() < n_cells || self.stamp == u32::MAX {
            // Zeroed memory comes from the system page by page, as searches touch it.
            (self.words, self.stamp) = (vec![0; n_cells], 0);
        }
        self.stamp += 1;
    }

    /// Lowers the cost of a cell to `cost`, and returns whether that was an improvement.
    #[inline]
    pub fn lower(&mut self, cell_ix: usize, cost: u32) -> bool {
        let word = self.word(cost);
        let known = &mut self.words[cell_ix];
        let improves = word > *known;
        if improves {
            *known = word;
        }
        improves
    }

    #[inline]
    pub fn is(&self, cell_ix: usize, cost: u32) -> bool {
        self.words[cell_ix] == self.word(cost)
    }

    /// The cost of a cell, or `u32::MAX` if this search has not reached it.
    #[inline]
    pub fn get(&self, cell_ix: usize) -> u32 {
        !(self.words[cell_ix].max(self.word(u32::MAX)) as u32)
    }

    #[inline]
    fn word(&self, cost: u32) -> u64 {
        u64::from(self.stamp) << 32 | u64::from(!cost)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reset_forgets_every_cost_even_when_the_stamp_wraps() {
        let mut costs = Costs { words: vec![0; 2], stamp: u32::MAX - 2 };
        for _ in 0..4 {
            costs.reset(2);
            assert_eq!(costs.get(1), u32::MAX);
            assert!(costs.lower(1, 9) && costs.lower(1, 0) && !costs.lower(1, 0));
            assert_eq!(costs.get(1), 0);
        }
    }
}
