//! The regions that a unit can get to from where it stands.

use crate::digraph::{Digraph, Region};

/// Buffers for one [`Reachable`] at a time.
#[derive(Debug, Default)]
pub(crate) struct Reach {
    /// The regions known to be reachable, in the order found.
    found: Vec<Region>,
    is_found: Vec<bool>,
}

/// A breadth-first search over regions that goes only as far as the questions put to it need.
pub(crate) struct Reachable<'a> {
    downstream: &'a Digraph,
    reach: &'a mut Reach,
    n_explored: usize,
}

impl Reach {
    /// Starts afresh from `origins`, along the arcs between regions.
    pub fn from<'a>(
        &'a mut self,
        downstream: &'a Digraph,
        origins: impl Iterator<Item = Region>,
    ) -> Reachable<'a> {
        for region in self.found.drain(..) {
            self.is_found[region.0 as usize] = false;
        }
        self.is_found.resize(downstream.n_vertices(), false);
        origins.for_each(|region| self.add(region));
        Reachable { downstream, reach: self, n_explored: 0 }
    }

    fn add(&mut self, region: Region) {
        if !std::mem::replace(&mut self.is_found[region.0 as usize], true) {
            self.found.push(region);
        }
    }
}

impl Reachable<'_> {
    pub fn includes(&mut self, region: Region) -> bool {
        while !self.reach.is_found[region.0 as usize] {
            let Some(&next) = self.reach.found.get(self.n_explored) else { return false };
            self.n_explored += 1;
            for &beyond in self.downstream.successors(next.0) {
                self.reach.add(Region(beyond));
            }
        }
        true
    }
}
