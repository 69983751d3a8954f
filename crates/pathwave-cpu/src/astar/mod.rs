//! Best-first search from the goals back to the start.
//!
//! This is A* (Hart, Nilsson and Raphael, "A Formal Basis for the Heuristic Determination of Minimum
//! Cost Paths", 1968). It stores no parents: it settles ties too, and the tie rule traces the path.

mod bidirectional;
pub mod links;

use std::cmp::Reverse;

use pathwave_model::{
    Batch, Cost, Direction, Guidance, Heuristic, Layer, Moves, Point, Search, Status, trace,
};

use crate::buckets::Buckets;
use crate::costs::Costs;
use crate::cpu::Cpu;
use crate::landmarks::LandmarkTable;
use crate::pruning::{Arrival, Open, Pruning, UniformPruning, with_pruning};
use bidirectional::Bidirectional;

/// What all searches of a batch share.
#[derive(Debug)]
struct Rules<'a> {
    layer: &'a Layer,
    heuristic: Heuristic,
    landmarks: Option<&'a LandmarkTable>,
    uniform_pruning: Option<UniformPruning<'a>>,
}

impl<'a> Rules<'a> {
    fn new(layer: &'a Layer, guidance: Guidance, landmarks: Option<&'a LandmarkTable>) -> Self {
        let heuristic = Heuristic::new(layer, guidance);
        Self { layer, heuristic, landmarks, uniform_pruning: UniformPruning::of(layer) }
    }
}

/// Answers `batch` with walks, which take no link. `landmarks` tighten the heuristic.
pub fn solve(
    cpu: &Cpu,
    layer: &Layer,
    guidance: Guidance,
    landmarks: Option<&LandmarkTable>,
    batch: &Batch,
) {
    let (rules, queries) = (Rules::new(layer, guidance, landmarks), batch.queries());
    cpu.answer_each(queries, &batch.sink, |searcher: &mut Searcher, ix, (writer, place)| {
        if let Some((cost, points)) = searcher.find_path(&rules, &batch.search(&queries[ix])) {
            writer.answer(place, Status::Found, cost, points);
        }
        std::mem::take(&mut searcher.n_expansions)
    });
}

/// A lower bound on the cost from the start to a cell, which is given with its index.
trait Estimate: Fn(Point, usize) -> u32 + Copy {}

impl<F: Fn(Point, usize) -> u32 + Copy> Estimate for F {}

/// One thread's search state.
#[derive(Debug, Default)]
struct Searcher {
    costs: Costs,
    open: Buckets<Open>,
    due: Vec<Open>,
    /// Goals that are not open yet, with their estimates, the least last.
    seeds: Vec<(u32, Point)>,
    bidirectional: Bidirectional,
    points: Vec<Point>,
    n_expansions: u64,
}

impl Searcher {
    /// The cost and the turning points of the path, if there is one within the bound.
    fn find_path(&mut self, rules: &Rules<'_>, search: &Search<'_>) -> Option<(Cost, &[Point])> {
        let (layer, ends) = (rules.layer, [search.start, search.goals[0]]);
        // A blocked start has no landmark costs.
        let landmarks = rules.landmarks.filter(|_| search.escapes.is_empty());
        let suit_both_ends = landmarks.is_some_and(|it| it.tables().suit_both_ends(layer));
        match landmarks.map(|table| table.choose(layer, rules.heuristic, ends)) {
            Some(active) if search.goals.len() == 1 && suit_both_ends => {
                let both = &mut self.bidirectional;
                self.n_expansions += with_pruning!(layer, &rules.uniform_pruning, |pruning| {
                    both.settle(layer, pruning, &active, ends, search.bound.0)
                });
                return path(layer, search, |ix| both.cost_to_go(ix), &mut self.points);
            }
            Some(active) => {
                self.settle::<false>(rules, |point, ix| active.from_start(point, ix), search)
            }
            None => self.settle::<false>(
                rules,
                |point, _| rules.heuristic.between(point, ends[0]),
                search,
            ),
        }
        path(layer, search, |ix| self.costs.get(ix), &mut self.points)
    }

    /// Makes the cost to go exact on every cheapest path, as the tie rule needs.
    fn settle<const HAS_LINKS: bool>(
        &mut self,
        rules: &Rules<'_>,
        to_start: impl Estimate,
        search: &Search<'_>,
    ) {
        self.reset(rules, to_start, search);
        with_pruning!(rules.layer, &rules.uniform_pruning, |pruning| {
            self.expand_all::<HAS_LINKS>(rules, (pruning, to_start), search);
        });
    }

    fn expand_all<const HAS_LINKS: bool>(
        &mut self,
        rules: &Rules<'_>,
        strategy: (impl Pruning, impl Estimate),
        search: &Search<'_>,
    ) {
        let extent = rules.layer.extent();
        let mut due = std::mem::take(&mut self.due);
        let mut bound = search.bound.0;
        while self.open.advance(self.seeds.last().map(|&(estimate, _)| estimate)) {
            bound = bound.min(self.costs.get(extent.index(search.start)));
            if self.open.floor() > bound {
                break;
            }
            self.open.take_current(&mut due);
            while let Some((_, point)) = self.seeds.pop_if(|seed| self.open.is_due(seed.0)) {
                if self.costs.lower(extent.index(point), 0) {
                    let onward =
                        rules.layer.node(point).entries | move_to_blocked_start(search, point);
                    due.push(Open { point, cost: 0, onward });
                }
            }
            for open in due.drain(..) {
                if self.costs.is(extent.index(open.point), open.cost) {
                    self.expand::<HAS_LINKS>(rules, strategy, search, open);
                }
            }
        }
        self.due = due;
    }

    fn reset(&mut self, rules: &Rules<'_>, to_start: impl Estimate, search: &Search<'_>) {
        self.open.reset_for(rules.layer);
        self.costs.reset(rules.layer.extent().area());
        self.seeds.clear();
        let estimated = |&goal| (to_start(goal, rules.layer.extent().index(goal)), goal);
        self.seeds.extend(search.goals.iter().map(estimated));
        self.seeds.sort_unstable_by_key(|&seed| Reverse(seed));
    }

    /// Makes each onward move out of `open`.
    #[inline]
    fn expand<const HAS_LINKS: bool>(
        &mut self,
        rules: &Rules<'_>,
        (pruning, to_start): (impl Pruning, impl Estimate),
        search: &Search<'_>,
        open: Open,
    ) {
        let open_ix = rules.layer.extent().index(open.point);
        if HAS_LINKS {
            self.follow_links(rules.layer, to_start, search, open);
        }
        for heading in open.onward.iter() {
            let index_offset = rules.layer.extent().index_offset(heading);
            let (mut point, mut cell_ix, mut cost) = (open.point, open_ix, open.cost);
            // While the only move is straight on and is due, it need not go through the queue.
            loop {
                let parent_ix = cell_ix;
                (point, cell_ix) = (point.step(heading), cell_ix.wrapping_add_signed(index_offset));
                let arrival = Arrival { parent_ix, heading, cell_ix, point };
                cost = cost.saturating_add(pruning.cost(arrival));
                if !self.costs.lower(cell_ix, cost) {
                    break;
                }
                let mut onward = pruning.onward(arrival);
                if !search.escapes.is_empty() {
                    onward = onward | move_to_blocked_start(search, point);
                }
                let estimate = cost.saturating_add(to_start(point, cell_ix));
                let is_at_link = HAS_LINKS && rules.layer.links().touch(cell_ix);
                if onward != Moves::only(heading) || !self.open.is_due(estimate) || is_at_link {
                    self.open.push(estimate, Open { point, cost, onward });
                    break;
                }
                self.n_expansions += 1;
            }
        }
        self.n_expansions += 1;
    }
}

/// Traces the path over the cost to go from each cell's index, if there is one within the bound.
fn path<'p>(
    layer: &Layer,
    search: &Search<'_>,
    cost_to_go: impl Fn(usize) -> u32,
    points: &'p mut Vec<Point>,
) -> Option<(Cost, &'p [Point])> {
    let cost_to_go = |point| cost_to_go(layer.extent().index(point));
    let cost = Some(Cost(cost_to_go(search.start))).filter(|&cost| cost <= search.bound)?;
    points.clear();
    trace(layer, search.start, cost.0, cost_to_go, points);
    Some((cost, points))
}

/// No node lists a blocked cell as an entry, so an escaping start is joined on here.
#[cold]
fn move_to_blocked_start(search: &Search<'_>, point: Point) -> Moves {
    let leads_here = |&escape: &Direction| search.start.step(escape) == point;
    search.escapes.iter().filter(leads_here).map(Direction::opposite).collect()
}
