//! Reads the tie rule's path out of the labels.
//!
//! A hub is *tight* if it is the highest vertex of a cheapest path from where the walk is. The next
//! arc is the best that the label has for any tight hub, and those for which it has another are tight
//! no more. So a step reads one rank for each. Only past a tight hub can others become tight, and
//! only there are whole labels read again.

use pathwave_model::Point;
use pathwave_model::labels::{AT_HUB, Exit, Leg, N_RANKS, RANK_BITS, Vertex};

use super::meet::{End, window};
use super::table::{Labels, Tie, WINDOW};
use crate::trail::Trail;

/// The tight hubs, in order.
pub(super) type Hubs = Vec<u32>;

impl<T: Tie> Labels<T> {
    /// Goes from `first`, where `left` is left to pay, to the goal of one of `lasts`.
    #[inline(always)]
    pub(super) fn walk(
        &self,
        first: u32,
        mut left: u32,
        lasts: &mut Vec<End>,
        hubs: &mut Hubs,
        trail: &mut Trail,
    ) {
        let (vertices, exits) = (&self.hierarchy.vertices, &self.hierarchy.exits);
        let is_on_layer = self.hierarchy.corners().is_some();
        let (mut here, mut label) = (&vertices[first as usize], vertices[first as usize].label);
        self.find_hubs(here, left, 0, lasts, hubs);
        loop {
            trail.go_to(here.place, is_on_layer);
            if trail.is_full() {
                return;
            }
            let (first_hub, is_at_hub) = (hubs[0], hubs[hubs.len() - 1] == here.hub_ix);
            let mut rank = self.keep_best(label, hubs);
            let (mut is_past_hub, mut leg) = (false, None);
            if is_at_hub {
                let (own_rank, goal) = self.leave_hub(here, left, lasts);
                if own_rank < rank {
                    hubs.clear();
                }
                (is_past_hub, rank, leg) = (own_rank <= rank, rank.min(own_rank), goal);
            }

            let exit = match here.n_exits {
                _ if rank >= N_RANKS || (leg.is_some() && !is_on_layer) => None,
                ..=N_RANKS => Some(exits[(here.first_exit + rank) as usize]),
                _ => self.try_exits(here, rank, left, first_hub, lasts, hubs),
            };
            let order = |to: Point| Leg::new(here.place, to).order();
            let is_before_leg = |exit: &Exit| {
                leg.is_none_or(|goal| order(vertices[exit.head as usize].place) < order(goal))
            };
            let Some(exit) = exit.filter(is_before_leg) else {
                return trail.go_to(leg.expect("labels lead to a goal"), is_on_layer);
            };
            let first_hub = hubs.first().map_or(here.hub_ix + 1, |&hub| hub.min(here.hub_ix + 1));
            let is_stale = is_past_hub || here.n_exits > N_RANKS;
            (here, label, left) = (&vertices[exit.head as usize], exit.label, left - exit.weight);
            if is_stale {
                self.find_hubs(here, left, first_hub, lasts, hubs);
            }
        }
    }

    /// The best rank that `label` has for any of `hubs`. Those for which it has another are dropped.
    #[inline(always)]
    fn keep_best(&self, label: u32, hubs: &mut Hubs) -> u32 {
        let rank_for = |hub: u32| self.to_hubs.ties[(label + hub) as usize].into() & AT_HUB;
        if let [lone] = hubs[..] {
            return rank_for(lone);
        }
        let best = hubs.iter().map(|&hub| rank_for(hub)).fold(AT_HUB, u32::min);
        hubs.retain(|&hub| rank_for(hub) == best);
        best
    }

    /// The best rank of the paths whose highest vertex is `hub` itself, and the goal if it is one leg away.
    #[inline(always)]
    fn leave_hub(&self, hub: &Vertex, left: u32, lasts: &[End]) -> (u32, Option<Point>) {
        let (mut best, mut goal) = (u32::MAX, None);
        for last in lasts.iter().filter(|last| hub.branch.common(last.branch) == hub.branch) {
            let entry = (last.label + hub.hub_ix) as usize;
            if self.from_hubs.costs[entry].saturating_add(last.cost) == left {
                best = best.min(self.from_hubs.ties[entry].into());
                goal = if last.label == hub.label { Some(last.goal) } else { goal };
            }
        }
        (best & AT_HUB, goal)
    }

    /// The first arc of `rank` that is on the path, at a vertex that has several to a rank.
    #[cold]
    fn try_exits(
        &self,
        here: &Vertex,
        rank: u32,
        left: u32,
        first_hub: u32,
        lasts: &[End],
        hubs: &mut Hubs,
    ) -> Option<Exit> {
        let mut fewest_arcs = |vertex, left| {
            let n_arcs = self.find_hubs(vertex, left, first_hub, &mut lasts.to_vec(), hubs);
            (!hubs.is_empty()).then_some(n_arcs)
        };
        let wanted = fewest_arcs(here, left).map(|n_arcs| n_arcs.saturating_sub(1));
        here.exits_of_rank(rank).map(|ix| self.hierarchy.exits[ix as usize]).find(|exit| {
            let head = &self.hierarchy.vertices[exit.head as usize];
            left.checked_sub(exit.weight).and_then(|left| fewest_arcs(head, left)) == wanted
        })
    }

    /// Finds the tight hubs of `here`, none of which is before `first_hub`, and drops the `lasts` that no
    /// cheapest path leads to. Returns the number of arcs that are left on a graph.
    #[inline(always)]
    pub(super) fn find_hubs(
        &self,
        here: &Vertex,
        left: u32,
        first_hub: u32,
        lasts: &mut Vec<End>,
        hubs: &mut Hubs,
    ) -> u32 {
        let (mut fewest_arcs, mut n_kept) = (u32::MAX, 0);
        hubs.clear();
        for last_ix in 0..lasts.len() {
            let (last, mut is_tight) = (lasts[last_ix], false);
            let n_hubs =
                if last.cost <= left { self.hierarchy.n_shared_hubs(here, last.branch) } else { 0 };
            for first in (first_hub..n_hubs).step_by(WINDOW) {
                let (to, from) = ((here.label + first) as usize, (last.label + first) as usize);
                let (to_hubs, from_hubs) =
                    (window(&self.to_hubs.costs, to), window(&self.from_hubs.costs, from));
                let mut tight = 0_u32;
                for ix in 0..WINDOW {
                    tight |= u32::from(
                        to_hubs[ix].min(!from_hubs[ix]) + from_hubs[ix] == left - last.cost,
                    ) << ix;
                }
                tight &= u32::MAX >> (WINDOW as u32).saturating_sub(n_hubs - first);
                is_tight |= tight != 0;
                while tight != 0 {
                    let ix = tight.trailing_zeros() as usize;
                    let n_arcs = (self.to_hubs.ties[to + ix].into() >> RANK_BITS)
                        + (self.from_hubs.ties[from + ix].into() >> RANK_BITS);
                    if n_arcs < fewest_arcs {
                        hubs.clear();
                        fewest_arcs = n_arcs;
                    }
                    hubs.extend((n_arcs == fewest_arcs).then_some(first + ix as u32));
                    tight &= tight - 1;
                }
            }
            lasts[n_kept] = last;
            n_kept += usize::from(is_tight);
        }
        lasts.truncate(n_kept);
        if n_kept > 1 {
            hubs.sort_unstable();
            hubs.dedup();
        }
        fewest_arcs
    }
}
