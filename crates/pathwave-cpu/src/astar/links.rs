//! The same search where there are links, which have a heuristic and a tie rule of their own.

use pathwave_model::links::{CheapLinks, LinkBound, LinkTracer};
use pathwave_model::{Batch, Cost, End, Guidance, Layer, PathBuilder, Search};

use super::{Estimate, Rules, Searcher, move_to_blocked_start};
use crate::cpu::Cpu;
use crate::pruning::Open;

/// One thread's search state.
#[derive(Debug, Default)]
struct State {
    searcher: Searcher,
    bound: LinkBound,
    tracer: LinkTracer,
    path: PathBuilder,
}

/// Answers `batch` with paths that may take links.
pub fn solve(cpu: &Cpu, layer: &Layer, guidance: Guidance, batch: &Batch) {
    let (rules, queries) = (&Rules::new(layer, guidance, None), batch.queries());
    let heuristic = rules.heuristic;
    let cheap = CheapLinks::new(layer, heuristic);
    cpu.answer_each(queries, &batch.sink, |state: &mut State, ix, (writer, place)| {
        let (State { searcher, bound, tracer, path }, search) = (state, batch.search(&queries[ix]));
        bound.reset(&cheap, [search.start, search.goals[0]]);
        searcher.settle::<true>(rules, |point, _| bound.to(heuristic, point), &search);
        let cost_to_go = |point| searcher.costs.get(layer.extent().index(point));
        let cost = Cost(cost_to_go(search.start));
        if cost <= search.bound {
            tracer.trace(layer, (search.start, search.goals), cost_to_go, path);
            writer.answer_built(place, cost, path);
        }
        std::mem::take(&mut searcher.n_expansions)
    });
}

impl Searcher {
    /// Goes back along each link that ends at `open`.
    #[inline]
    pub(super) fn follow_links(
        &mut self,
        layer: &Layer,
        to_start: impl Estimate,
        search: &Search<'_>,
        open: Open,
    ) {
        for link in layer.links_at(End::Goal, open.point) {
            let (point, cost) = (link.from, open.cost.saturating_add(link.cost));
            let cell_ix = layer.extent().index(point);
            if self.costs.lower(cell_ix, cost) {
                let onward = layer.node(point).entries | move_to_blocked_start(search, point);
                self.open.push(
                    cost.saturating_add(to_start(point, cell_ix)),
                    Open { point, cost, onward },
                );
            }
        }
    }
}
