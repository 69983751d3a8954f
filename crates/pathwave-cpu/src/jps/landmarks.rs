//! Landmarks on the corner graph, and how they follow edits.
//!
//! Bounds need no exact costs, only ones that differ along no arc by more than it costs. So a repair
//! keeps the old ones, and lowers those that a new arc undercuts.

use std::array::from_fn;
use std::sync::Arc;

use multiversion::multiversion;
use pathwave_model::graph::{Adjacency, NodeId};
use pathwave_model::labels::{Corners, Network};
use pathwave_model::landmarks::{Scale, places};
use pathwave_model::{Layer, Point};
use rayon::prelude::*;

use crate::buckets::Buckets;
use crate::cpu::Cpu;

const N_LANDMARKS: usize = CornerGraph::N_LANDMARKS;
/// Costs within this many steps of each other share a bucket.
const BUCKET_STEPS: u32 = 4;
const N_BUCKETS: u64 = 250;
/// A repair never raises a cost, so after this many edits the bounds are made afresh.
const MAX_EDITS: usize = 400;
/// The same if this many passes over the arcs do not settle them.
const MAX_PASSES: usize = 64;

type LandmarkCosts = [u16; N_LANDMARKS];
type FullCosts = [u32; N_LANDMARKS];

/// The corner graph of a layer, with the costs between its landmarks and each corner.
#[derive(Debug)]
pub struct CornerGraph {
    pub(super) network: Arc<Network>,
    full_costs: Vec<FullCosts>,
    costs: Vec<LandmarkCosts>,
    scale: Scale,
    n_edits: usize,
}

/// Lower bounds on the cost to a goal, over any of the corners that are one leg from it.
pub(super) struct Bounds<'a> {
    graph: &'a CornerGraph,
    /// The least of their costs with the leg added, and the most with it taken off.
    with_leg: LandmarkCosts,
    less_leg: LandmarkCosts,
}

impl<'a> Bounds<'a> {
    pub fn new(graph: &'a CornerGraph) -> Self {
        Self { graph, with_leg: [u16::MAX; N_LANDMARKS], less_leg: [0; N_LANDMARKS] }
    }

    #[inline(always)]
    pub fn add_last(&mut self, corner: u32, leg: u32) {
        let (costs, leg) = (self.graph.costs[corner as usize], self.graph.scale.quantize(leg));
        self.with_leg = from_fn(|ix| self.with_leg[ix].min(costs[ix].saturating_add(leg)));
        self.less_leg = from_fn(|ix| self.less_leg[ix].max(costs[ix].saturating_sub(leg)));
    }

    #[inline(always)]
    pub fn at(&self, corner: u32) -> u32 {
        let costs = &self.graph.costs[corner as usize];
        let each: LandmarkCosts = from_fn(|ix| {
            let away = self.with_leg[ix].saturating_sub(costs[ix]);
            away.max(costs[ix].saturating_sub(self.less_leg[ix]))
        });
        // Rounding down may have widened the difference by one.
        u32::from(each.into_iter().fold(0, u16::max).saturating_sub(1)) << self.graph.scale.shift
    }
}

impl CornerGraph {
    /// How many landmarks it has.
    pub const N_LANDMARKS: usize = 16;
    /// What it takes for each corner, beside the network.
    pub const BYTES_PER_CORNER: u64 = size_of::<(LandmarkCosts, FullCosts)>() as u64;

    /// `network` must be that of `layer`.
    pub fn new(cpu: &Cpu, layer: &Layer, network: Arc<Network>) -> Self {
        let (corners, edges) = (corners_of(&network), network.exits.both_ways());
        let places = places(layer, N_LANDMARKS).into_par_iter();
        let columns: Vec<_> =
            cpu.threads.install(|| places.map(|it| costs_from(corners, &edges, it)).collect());
        // The finer the unit, the fewer corners seem to tie with a cheapest path.
        let most = columns.iter().flatten().filter(|&&it| it != u32::MAX).fold(1, |a, &b| b.max(a));
        let scale =
            Scale { shift: (most.ilog2() + 1).saturating_sub(u16::BITS), is_symmetric: true };
        let full_costs =
            Vec::from_iter((0..corners.each.len()).map(|it| from_fn(|ix| columns[ix][it])));
        Self { costs: quantized(&full_costs, scale), full_costs, scale, network, n_edits: 0 }
    }

    /// The same for its layer after `n_edits` more.
    pub fn repaired(
        &self,
        cpu: &Cpu,
        layer: &Layer,
        network: Arc<Network>,
        n_edits: usize,
    ) -> Self {
        let (scale, n_edits) = (self.scale, self.n_edits + n_edits);
        let old_costs = |point| {
            let number = self.corners().corner_at(point);
            number.map_or([u32::MAX; N_LANDMARKS], |it| self.full_costs[it as usize])
        };
        let mut full_costs =
            Vec::from_iter(corners_of(&network).each.iter().map(|it| old_costs(it.point)));
        if n_edits > MAX_EDITS || !relax(&network.exits, &mut full_costs) {
            return Self::new(cpu, layer, network);
        }
        Self { costs: quantized(&full_costs, scale), full_costs, scale, network, n_edits }
    }

    #[inline(always)]
    pub(super) fn corners(&self) -> &Corners {
        corners_of(&self.network)
    }
}

#[inline(always)]
fn corners_of(network: &Network) -> &Corners {
    network.corners.as_ref().expect("a layer has corners")
}

#[multiversion(targets("x86_64+avx2"))]
fn quantized(costs: &[FullCosts], scale: Scale) -> Vec<LandmarkCosts> {
    let mut quantized = vec![[0; N_LANDMARKS]; costs.len()];
    for (short, &full) in quantized.as_flattened_mut().iter_mut().zip(costs.as_flattened()) {
        *short = scale.quantize(full);
    }
    quantized
}

/// The algorithm of Bellman and Ford, along each arc both ways and for all landmarks at once. Returns
/// whether it has settled the costs.
#[multiversion(targets("x86_64+avx2"))]
fn relax(exits: &Adjacency, costs: &mut [FullCosts]) -> bool {
    // The pass in which each corner's costs last fell. An arc needs another look only if that is recent.
    let mut fell_in = vec![0; costs.len()];
    for pass in 1..=MAX_PASSES as u8 {
        let mut is_settled = true;
        for nth in 0..costs.len() {
            let tail = if pass % 2 == 0 { costs.len() - 1 - nth } else { nth };
            for link in exits.of(NodeId(tail as u32)) {
                let head = link.node.ix();
                if fell_in[tail].max(fell_in[head]) + 1 < pass {
                    continue;
                }
                for (from, to) in [(tail, head), (head, tail)] {
                    let (offered, mut lowered) = (costs[from], costs[to]);
                    let mut gain = 0;
                    for (cost, offered) in lowered.iter_mut().zip(offered) {
                        let least = offered.saturating_add(link.weight).min(*cost);
                        gain |= *cost - least;
                        *cost = least;
                    }
                    if gain != 0 {
                        (costs[to], fell_in[to], is_settled) = (lowered, pass, false);
                    }
                }
            }
        }
        if is_settled {
            return true;
        }
    }
    false
}

/// Dijkstra's algorithm.
fn costs_from(corners: &Corners, edges: &Adjacency, landmark: Option<Point>) -> Vec<u32> {
    let (mut open, mut due) = (Buckets::default(), Vec::new());
    let mut costs = vec![u32::MAX; corners.each.len()];
    let Some(landmark) = landmark else { return costs };
    let width = corners.costs.straight.saturating_mul(BUCKET_STEPS);
    open.reset(width, N_BUCKETS << width.ilog2());
    corners.firsts(landmark, |corner| {
        let cost = corners.costs.between(landmark, corners.each[corner as usize].point);
        costs[corner as usize] = cost;
        open.push_within_reach(cost, (corner, cost));
    });
    while open.advance(None) {
        open.take_current(&mut due);
        for (corner, cost) in due.drain(..) {
            if cost != costs[corner as usize] {
                continue;
            } else if !open.is_due(cost) {
                open.push_within_reach(cost, (corner, cost));
                continue;
            }
            for link in edges.of(NodeId(corner)) {
                let next = cost.saturating_add(link.weight);
                if next < costs[link.node.ix()] {
                    costs[link.node.ix()] = next;
                    open.push_within_reach(next, (link.node.0, next));
                }
            }
        }
    }
    costs
}
