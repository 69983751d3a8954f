//! Which cells can reach which, exactly, so that no search has to prove that there is no path.
//!
//! The map is cut into tiles. Within a tile, cells joined by two-way moves form a *patch*. The
//! strongly connected components of the small graph of patches are the *regions*. An edit redoes
//! only its own tiles and that graph.

mod nearest;
mod patches;
mod row;

use crate::digraph::{Digraph, Region};
use crate::{DiagonalRule, Extent, Moves, Node, Point, Rect};
use patches::{Patches, TILE_SIDE};

/// Only one-way moves can link two patches of the same tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Traffic {
    TwoWay,
    MaybeOneWay,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Regions {
    patches: Patches,
    /// For each tile, where its patches begin in `of_patch`; and at last their number.
    first_patch: Vec<u32>,
    of_patch: Vec<Region>,
    /// The moves from one region into another. Only one-way moves make any.
    pub downstream: Digraph,
}

impl Regions {
    /// The regions of a map on which the unit fits nowhere.
    pub fn new(extent: Extent) -> Self {
        Self {
            patches: Patches::new(extent),
            first_patch: vec![0; extent.in_tiles(TILE_SIDE).area() + 1],
            of_patch: Vec::new(),
            downstream: Digraph::new(0, &[]),
        }
    }

    /// Catches up with `nodes`, which have changed only inside `changed`.
    pub fn refresh(
        &mut self,
        nodes: &[Node],
        rule: DiagonalRule,
        traffic: Traffic,
        changed: &[Rect],
    ) {
        // Under the other rules, two straight moves reach whatever a diagonal does.
        let moves = if rule == DiagonalRule::Always { Moves::ALL } else { Moves::STRAIGHT };
        if !self.patches.refresh(nodes, moves, traffic, changed) {
            return;
        }

        let mut n_patches = 0;
        for (first, count) in self.first_patch.iter_mut().zip(self.patches.counts().chain([0])) {
            *first = n_patches;
            n_patches += count;
        }
        let number = |patch: patches::Patch| self.first_patch[patch.tile_ix as usize] + patch.label;
        let arcs = self.patches.links().map(|(from, to)| (number(from), number(to))).collect();
        (self.of_patch, self.downstream) = Digraph::condense(n_patches, arcs);
    }

    /// The region with the most cells, as far as a sample shows.
    pub fn largest(&self, extent: Extent) -> Option<Region> {
        let mut seen: Vec<_> = extent.sample().filter_map(|point| self.of(point)).collect();
        seen.sort_unstable_by_key(|region| region.0);
        seen.chunk_by(PartialEq::eq).max_by_key(|run| run.len()).map(|run| run[0])
    }

    /// The region of `point`, or `None` where the unit does not fit.
    #[inline]
    pub fn of(&self, point: Point) -> Option<Region> {
        let patch = self.patches.of(point)?;
        Some(self.in_tile(patch.tile_ix as usize)[patch.label as usize])
    }

    /// The region of each patch of a tile.
    #[inline]
    fn in_tile(&self, tile_ix: usize) -> &[Region] {
        &self.of_patch[self.first_patch[tile_ix] as usize..self.first_patch[tile_ix + 1] as usize]
    }
}
