//! Where the paths to a set of goals leave the network.

use bytemuck::cast;
use foldhash::HashMap;
use rayon::prelude::*;

use super::hierarchy::Hierarchy;
use super::last::Last;
use super::leg::Leg;
use crate::{Batch, Point, Query, Threads};

/// Of one goal among streets or on open ground.
const USUAL_LASTS: usize = 32;

/// The last vertices for each set of goals, by its number.
pub type LastsBySet = HashMap<u32, Vec<Last>>;

impl Hierarchy {
    /// Cuts `batch` into parts whose sets of goals have about `most_lasts` last vertices together.
    pub fn in_parts(
        &self,
        batch: &Batch,
        most_lasts: usize,
        threads: &Threads,
    ) -> impl Iterator<Item = (Batch, LastsBySet)> {
        let mut left = batch.range.clone();
        std::iter::from_fn(move || {
            let (mut sets, mut n_lasts) = (HashMap::default(), 0);
            let is_too_many = |query: &Query| {
                let Some(set_ix) = batch.goals.set_ix(query) else { return false };
                let goals = batch.goals.search(query).goals;
                if !sets.contains_key(&set_ix) {
                    n_lasts += goals.len() + self.vertices.len().min(USUAL_LASTS * goals.len());
                    if n_lasts > most_lasts && !sets.is_empty() {
                        return true;
                    }
                    sets.insert(set_ix, *query);
                }
                false
            };
            let compounds = if batch.goals.is_empty() { &[] } else { &batch.all[left.clone()] };
            let range = left.start
                ..left.start + compounds.iter().position(is_too_many).unwrap_or(left.len());
            left.start = range.end;
            let lasts = |(&set_ix, query)| (set_ix, self.lasts(batch.search(query).goals));
            let sets = match sets.len() {
                ..2 => sets.iter().map(lasts).collect(),
                _ => threads.install(|| sets.par_iter().map(lasts).collect()),
            };
            (!range.is_empty()).then(|| (Batch { range, ..batch.clone() }, sets))
        })
    }

    /// Each vertex that is one leg from any of `goals`, in order, with the tie rule's leg.
    fn lasts(&self, goals: &[Point]) -> Vec<Last> {
        let Some(corners) = self.corners() else {
            return goals.iter().map(|&goal| Last { vertex: cast(goal), cost: 0, goal }).collect();
        };
        let keep_best = |lasts: &mut Vec<Last>| {
            let order =
                |it: &Last| Leg::new(self.vertices[it.vertex as usize].place, it.goal).order();
            lasts.sort_unstable_by(|a, b| {
                (a.vertex, a.cost).cmp(&(b.vertex, b.cost)).then_with(|| order(a).cmp(&order(b)))
            });
            lasts.dedup_by_key(|last| last.vertex);
        };
        let mut lasts = Vec::new();
        for &goal in goals {
            corners.lasts(goal, |vertex| {
                let cost = corners.costs.between(self.vertices[vertex as usize].place, goal);
                lasts.push(Last { vertex, cost, goal });
            });
            if lasts.len() > 2 * self.vertices.len() {
                keep_best(&mut lasts);
            }
        }
        keep_best(&mut lasts);
        lasts
    }
}
