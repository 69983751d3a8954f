//! The costs between the ends of a query and the ports of their clusters.
//!
//! An exact cost takes a walk through the cluster, and most ports lead the wrong way. So the costs
//! begin as lower bounds, and are made exact only where it could matter.

use pathwave_model::{Guidance, Heuristic, Layer, Point, UNREACHED};

use super::cluster::{ClusterMap, Sense};

/// The links of one end.
pub(super) struct Links<'a> {
    layer: &'a Layer,
    map: &'a ClusterMap,
    end: (Point, Sense),
    costs: &'a mut Vec<u32>,
    /// A bit for each port.
    exact: u128,
}

impl<'a> Links<'a> {
    pub fn new(
        layer: &'a Layer,
        map: &'a ClusterMap,
        end: (Point, Sense),
        costs: &'a mut Vec<u32>,
    ) -> Self {
        let heuristic = Heuristic::new(layer, Guidance::Distance);
        costs.clear();
        costs.extend(map.ports.iter().map(|port| heuristic.between(end.0, port.point)));
        Self { layer, map, end, costs, exact: 0 }
    }

    pub fn settle_all(&mut self) {
        (0..self.costs.len()).for_each(|port_ix| _ = self.settle(port_ix));
    }

    /// Makes a cost exact, and returns whether that raised it.
    fn settle(&mut self, port_ix: usize) -> bool {
        let before = self.costs[port_ix];
        if self.exact >> port_ix & 1 == 0 {
            self.exact |= 1 << port_ix;
            self.costs[port_ix] = self.map.link(self.layer, self.end.0, port_ix, self.end.1);
        }
        self.costs[port_ix] > before
    }
}

/// Makes exact the links of every cheapest path. `between` has a row for each port of the goal's
/// cluster: the cost to it from each port of the start's.
pub(super) fn settle_cheapest(first: &mut Links<'_>, last: &mut Links<'_>, between: &[u32]) {
    let rows = between.chunks(first.costs.len().max(1));
    loop {
        let totals = |row: &[u32], rest: u32| {
            row.iter()
                .zip(&*first.costs)
                .map(|(cost, link)| cost.saturating_add(*link))
                .fold(UNREACHED, u32::min)
                .saturating_add(rest)
        };
        let least = rows
            .clone()
            .zip(&*last.costs)
            .map(|(row, &rest)| totals(row, rest))
            .fold(UNREACHED, u32::min);
        let mut has_risen = false;
        for (last_ix, row) in rows.clone().enumerate().filter(|_| least != UNREACHED) {
            for (first_ix, cost) in row.iter().enumerate() {
                if cost.saturating_add(first.costs[first_ix]).saturating_add(last.costs[last_ix])
                    == least
                {
                    has_risen |= first.settle(first_ix) || last.settle(last_ix);
                }
            }
        }
        if !has_risen {
            return;
        }
    }
}
