//! The costs from many starts to many goals.
//!
//! The labels of each end's vertices are folded into one cost for each hub. Those of the starts go into
//! a bucket for each separator, which each goal below it then scans. This is the method of Knopp and
//! others, "Computing Many-to-Many Shortest Paths Using Highway Hierarchies" (2007), with the hubs of a
//! separator in one bucket, so that a scan takes many starts at once.

use std::hash::BuildHasher;
use std::ops::Range;

use bytemuck::cast;
use foldhash::HashMap;
use foldhash::quality::FixedState;
use multiversion::multiversion;
use pathwave_model::labels::{Branch, Leg, Vertex};
use pathwave_model::{End, Point, UNREACHED};
use rayon::prelude::*;

use super::table::{Labels, Tie, WINDOW};
use crate::cpu::Cpu;

/// The buckets of this many starts fit a core's cache.
const STARTS_AT_ONCE: usize = 1024;

/// The costs between one end and the hubs above its vertices.
#[derive(Default)]
struct Folded {
    /// Each separator, and where its hubs are in `costs`.
    separators: Vec<(Branch, Range<usize>)>,
    costs: Vec<u32>,
    /// The vertices, each with the cost of the leg between it and the end.
    vertices: Vec<(Vertex, u32)>,
}

/// The starts below one separator.
struct Bucket {
    start_ixs: Vec<usize>,
    /// For each window of those, the costs to each hub in turn.
    costs: Vec<[u32; WINDOW]>,
}

/// How far one can go straight from a start.
struct Rays {
    start_ix: usize,
    start: Point,
    lengths: [u32; 4],
}

impl<T: Tie> Labels<T> {
    /// For each of `goals`, the cost to it from each of `starts`, or `u32::MAX`. `None` stands for a place
    /// where the unit does not fit.
    pub fn costs(
        &self,
        cpu: &Cpu,
        starts: &[Option<Point>],
        goals: &[Option<Point>],
    ) -> Vec<Vec<u32>> {
        cpu.threads.install(|| {
            let mut columns: Vec<_> =
                goals.par_iter().map(|_| vec![UNREACHED; starts.len()]).collect();
            for (starts, first_ix) in
                starts.chunks(STARTS_AT_ONCE).zip((0..).step_by(STARTS_AT_ONCE))
            {
                let (buckets, rays) = (self.buckets(starts), self.rays(starts));
                let each =
                    columns.par_iter_mut().zip(goals).filter_map(|(it, &goal)| Some((it, goal?)));
                each.for_each_init(Folded::default, |folded, (column, goal)| {
                    let column = &mut column[first_ix..];
                    fold(self, goal, End::Goal, folded);
                    for (branch, hubs) in &folded.separators {
                        if let Some(bucket) = buckets.get(branch) {
                            scan(bucket, &folded.costs[hubs.clone()], column);
                        }
                    }
                    self.add_single_legs(&rays, goal, column);
                });
            }
            columns
        })
    }

    fn buckets(&self, starts: &[Option<Point>]) -> HashMap<Branch, Bucket> {
        let fold_start = |start: &Option<Point>| {
            let mut folded = Folded::default();
            start.iter().for_each(|&start| fold(self, start, End::Start, &mut folded));
            folded
        };
        let folded: Vec<_> = starts.par_iter().map(fold_start).collect();
        // Each thread gathers the starts of its own share of the separators.
        let (n_shares, hasher) =
            (rayon::current_num_threads().next_power_of_two() as u64, FixedState::default());
        let gather = |share: u64| {
            let mut members = HashMap::<_, Vec<_>>::default();
            for (start_ix, Folded { separators, costs, .. }) in folded.iter().enumerate() {
                let own =
                    separators.iter().filter(|it| hasher.hash_one(it.0) & (n_shares - 1) == share);
                for (branch, hubs) in own {
                    members.entry(*branch).or_default().push((start_ix, &costs[hubs.clone()]));
                }
            }
            members.into_iter().map(|(branch, members)| (branch, Bucket::new(&members)))
        };
        let buckets = (0..n_shares).into_par_iter().flat_map_iter(gather).collect();
        folded.into_par_iter().for_each(drop);
        buckets
    }

    fn rays(&self, starts: &[Option<Point>]) -> Vec<Rays> {
        let rays = |(start_ix, &start): (_, &Option<Point>)| {
            Some(Rays {
                start_ix,
                start: start?,
                lengths: self.hierarchy.corners()?.ray_lengths(start?),
            })
        };
        starts.iter().enumerate().filter_map(rays).collect()
    }

    /// On a layer, a path may pass no corner.
    fn add_single_legs(&self, rays: &[Rays], goal: Point, column: &mut [u32]) {
        let Some(corners) = self.hierarchy.corners() else { return };
        for &Rays { start_ix, start, .. } in rays.iter().filter(|it| it.may_lead_to(goal)) {
            let least = &mut column[start_ix];
            let cost = corners.costs.between(start, goal);
            if cost < *least && (start == goal || corners.is_clear(start, Leg::new(start, goal))) {
                *least = cost;
            }
        }
    }
}

impl Rays {
    /// Whether the straight part of the leg is clear. That rules out most pairs without a cache miss.
    #[inline]
    fn may_lead_to(&self, goal: Point) -> bool {
        let (from, to) = (self.start, goal);
        let (across, down) = (from.x().abs_diff(to.x()), from.y().abs_diff(to.y()));
        let [in_row, in_column] =
            [usize::from(to.x() < from.x()), 2 + usize::from(to.y() < from.y())];
        across.abs_diff(down) <= self.lengths[if across >= down { in_row } else { in_column }]
    }
}

impl Bucket {
    fn new(members: &[(usize, &[u32])]) -> Self {
        let n_hubs = members[0].1.len();
        let mut costs = vec![[UNREACHED; WINDOW]; members.len().div_ceil(WINDOW) * n_hubs];
        for (ix, (_, to_hubs)) in members.iter().enumerate() {
            let window = &mut costs[ix / WINDOW * n_hubs..];
            window.iter_mut().zip(*to_hubs).for_each(|(costs, &cost)| costs[ix % WINDOW] = cost);
        }
        Self { start_ixs: members.iter().map(|it| it.0).collect(), costs }
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn fold<T: Tie>(labels: &Labels<T>, place: Point, end: End, folded: &mut Folded) {
    let (hierarchy, Folded { separators, costs, vertices }) = (&labels.hierarchy, folded);
    separators.clear();
    costs.clear();
    vertices.clear();
    if let Some(corners) = hierarchy.corners() {
        let add = |corner: u32| {
            let vertex = hierarchy.vertices[corner as usize];
            vertices.push((vertex, corners.costs.between(place, vertex.place)));
        };
        match end {
            End::Start => corners.firsts(place, add),
            End::Goal => corners.lasts(place, add),
        }
    } else {
        vertices.push((hierarchy.vertices[cast::<_, u32>(place) as usize], 0));
    }
    vertices.sort_unstable_by_key(|(vertex, _)| vertex.branch);

    let entries = if end == End::Start { &labels.to_hubs.costs } else { &labels.from_hubs.costs };
    let mut regions = vec![(Branch::ROOT, &vertices[..])];
    while let Some((branch, inside)) = regions.pop() {
        let Some((member, _)) = inside.first() else { continue };
        let (hubs, first) = (hierarchy.hubs_of(member, branch), costs.len());
        costs.resize(first + hubs.len(), UNREACHED);
        for &(Vertex { label, .. }, leg) in inside {
            for (least, &cost) in
                costs[first..].iter_mut().zip(&entries[label as usize..][hubs.clone()])
            {
                *least = (cost.min(!leg) + leg).min(*least);
            }
        }
        separators.extend((!hubs.is_empty()).then_some((branch, first..costs.len())));
        let low = &inside[..inside.partition_point(|(it, _)| it.branch < branch)];
        let high = &inside[inside.partition_point(|(it, _)| it.branch <= branch)..];
        regions.extend(branch.children().into_iter().zip([low, high]));
    }
}

/// Lowers the costs in `column` to those by way of the hubs of `bucket`.
#[multiversion(targets("x86_64+avx2"))]
fn scan(bucket: &Bucket, from_hubs: &[u32], column: &mut [u32]) {
    let windows = bucket.start_ixs.chunks(WINDOW).zip(bucket.costs.chunks(from_hubs.len()));
    for (start_ixs, to_hubs) in windows {
        let mut least = [UNREACHED; WINDOW];
        for (costs, &rest) in to_hubs.iter().zip(from_hubs) {
            for ix in 0..WINDOW {
                least[ix] = least[ix].min(costs[ix].min(!rest) + rest);
            }
        }
        start_ixs.iter().zip(least).for_each(|(&ix, cost)| column[ix] = column[ix].min(cost));
    }
}
