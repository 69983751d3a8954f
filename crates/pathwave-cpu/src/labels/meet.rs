//! The least cost from any of the first vertices of a query to any of its last.
//!
//! Region by region, the labels of the last vertices are folded into one, and that of each first
//! vertex is added to it.

use std::ops::Range;

use pathwave_model::labels::Branch;
use pathwave_model::{Point, UNREACHED};

use super::table::{Labels, Tie, WINDOW};

/// A vertex at which a path can enter or leave the network.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub vertex: u32,
    pub label: u32,
    pub branch: Branch,
    /// Of the leg between it and the start, or the goal.
    pub cost: u32,
    /// For a last vertex, where that leg ends.
    pub goal: Point,
    /// For a first vertex, a lower bound on the cost of a path through it, and the least found.
    pub estimate: u32,
    pub total: u32,
}

/// The ends in one region, and the number of hubs above it.
struct Visit {
    firsts: Range<usize>,
    lasts: Range<usize>,
    n_above: u32,
}

/// The two sides of a query.
#[derive(Default)]
pub(super) struct Ends {
    pub firsts: Vec<End>,
    pub lasts: Vec<End>,
    stack: Vec<Visit>,
    folded: Vec<[u32; WINDOW]>,
}

impl<T: Tie> Labels<T> {
    /// Returns the least cost, or `best` if that is no more. It becomes the `total` of the first
    /// vertices of the paths that have it.
    #[inline(always)]
    pub(super) fn meet(&self, ends: &mut Ends, mut best: u32) -> u32 {
        ends.stack.push(Visit {
            firsts: 0..ends.firsts.len(),
            lasts: 0..ends.lasts.len(),
            n_above: 0,
        });
        while let Some(visit) = ends.stack.pop() {
            let (firsts, lasts) =
                (&mut ends.firsts[visit.firsts.clone()], &mut ends.lasts[visit.lasts.clone()]);
            let (Some(&member), Some(_)) = (firsts.first(), lasts.first()) else { continue };
            let ([first_low, first_high], [last_low, last_high]) = (span(firsts), span(lasts));
            let region = first_low.min(last_low).common(first_high.max(last_high));
            let n_hubs = self
                .hierarchy
                .n_shared_hubs(&self.hierarchy.vertices[member.vertex as usize], region);

            ends.folded.clear();
            for first_hub in (visit.n_above..n_hubs).step_by(WINDOW) {
                ends.folded.push(self.fold(lasts, first_hub..n_hubs));
            }
            for first in firsts.iter_mut() {
                if first.estimate <= best {
                    first.total =
                        first.total.min(self.least_sum(first, visit.n_above, &ends.folded));
                    best = best.min(first.total);
                }
            }

            if first_low.max(last_low) < region || first_high.min(last_high) > region {
                let firsts = partition(firsts, visit.firsts.start, region, best);
                for (firsts, lasts) in
                    firsts.into_iter().zip(partition(lasts, visit.lasts.start, region, best))
                {
                    ends.stack.push(Visit { firsts, lasts, n_above: n_hubs });
                }
            }
        }
        best
    }

    /// For each of the first window of `hubs`, the least cost from it to a goal.
    #[inline(always)]
    fn fold(&self, lasts: &[End], hubs: Range<u32>) -> [u32; WINDOW] {
        let mut least = [UNREACHED; WINDOW];
        for last in lasts {
            let label = window(&self.from_hubs.costs, (last.label + hubs.start) as usize);
            for ix in 0..WINDOW {
                least[ix] = least[ix].min(label[ix].min(!last.cost) + last.cost);
            }
        }
        for (ix, cost) in (0..).zip(&mut least) {
            *cost = if ix < hubs.end - hubs.start { *cost } else { UNREACHED };
        }
        least
    }

    #[inline(always)]
    fn least_sum(&self, first: &End, first_hub: u32, folded: &[[u32; WINDOW]]) -> u32 {
        let (mut least, mut entry) = ([UNREACHED; WINDOW], (first.label + first_hub) as usize);
        for rest in folded {
            let label = window(&self.to_hubs.costs, entry);
            for ix in 0..WINDOW {
                least[ix] = least[ix].min(label[ix].min(!rest[ix]) + rest[ix]);
            }
            entry += WINDOW;
        }
        least.into_iter().fold(UNREACHED, u32::min).saturating_add(first.cost)
    }
}

#[inline(always)]
pub(super) fn window(costs: &[u32], first: usize) -> &[u32; WINDOW] {
    costs[first..].first_chunk().expect("the labels are padded")
}

/// The lowest and the highest region of `ends`.
#[inline(always)]
fn span(ends: &[End]) -> [Branch; 2] {
    ends.iter()
        .fold([ends[0].branch; 2], |[low, high], end| [low.min(end.branch), high.max(end.branch)])
}

/// Moves the `ends` in each half of `region` together, and returns where, if they begin at `offset`.
/// Those in its separator, and those that must cost more than `best`, lie between.
#[inline(always)]
fn partition(ends: &mut [End], offset: usize, region: Branch, best: u32) -> [Range<usize>; 2] {
    let (mut n_low, mut next, mut first_high) = (0, 0, ends.len());
    while next < first_high {
        let End { branch, estimate, .. } = ends[next];
        if branch > region && estimate <= best {
            first_high -= 1;
            ends.swap(next, first_high);
            continue;
        }
        if branch < region && estimate <= best {
            ends.swap(next, n_low);
            n_low += 1;
        }
        next += 1;
    }
    [offset..offset + n_low, offset + first_high..offset + ends.len()]
}
