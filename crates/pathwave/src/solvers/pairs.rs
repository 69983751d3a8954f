//! For methods that go from one cell to one other: a query with several goals or a blocked start
//! becomes a pair for each first cell and each goal, and takes the cheapest.

use pathwave_model::hpa::Refinement;
use pathwave_model::{Cost, Direction, Layer, PathsWriter, Point, Query, Search, Status};

use crate::runtime::{Join, Selection};
use crate::types::Algorithm;

/// A query with more pairs than this is left to a search from all its goals at once.
const MAX_PAIRS: usize = 32;

/// One way to answer a query: the step off its blocked start, and the answer that goes on from there.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    step: Option<Direction>,
    answer_ix: usize,
}

/// Leaves only pairs that are more than `short` steps apart as the crow flies.
pub(super) fn select(
    Selection { settings, goals, queries, writer, .. }: Selection<'_, '_, Layer>,
    short: u32,
    refinement: Refinement,
) -> (Vec<Query>, Option<Join<Layer>>) {
    let is_rejected =
        |query: &mut Query| !query.is_pair() || query.start.steps_to(query.goal) <= short;
    let (rejected, mut choices): (Vec<_>, _) =
        (queries.extract_if(.., is_rejected).collect(), Vec::new());
    // One search from all goals stops at the nearest, so `auto` is better off with that.
    let most = if settings.algorithm == Algorithm::Auto { 1 } else { MAX_PAIRS };
    for query in rejected.iter().filter(|query| !query.is_pair()) {
        let Search { start, escapes, goals, .. } = goals.search(query);
        let ways_out = Direction::TIE_ORDER.into_iter().filter(|&step| escapes.contains(step));
        let first_steps = ways_out.map(Some).chain(escapes.is_empty().then_some(None));
        let pairs = first_steps
            .flat_map(|step| goals.iter().map(move |&goal| (step, after(start, step), goal)));
        if pairs.clone().nth(most).is_some()
            || pairs.clone().any(|(_, from, to)| from.steps_to(to) <= short)
        {
            continue;
        }
        let add = |(step, start, goal)| {
            let answer_ix = writer.add_request();
            queries.push(Query { start, goal, request_ix: answer_ix as u32, ..*query });
            Candidate { step, answer_ix }
        };
        choices.push((*query, Vec::from_iter(pairs.map(add))));
    }
    let join = move |layer: &Layer, writer: &mut PathsWriter<'_>| {
        for (query, candidates) in choices {
            if let Some((cost, best)) = cheapest(layer, query, &candidates, writer) {
                answer(query, cost, best, refinement, writer);
            }
        }
    };
    (rejected, Some(Box::new(join)))
}

fn after(start: Point, step: Option<Direction>) -> Point {
    step.map_or(start, |direction| start.step(direction))
}

/// With ties settled by the tie rule. `None` if any has no path, or all cost too much.
fn cheapest(
    layer: &Layer,
    query: Query,
    candidates: &[Candidate],
    writer: &PathsWriter<'_>,
) -> Option<(Cost, Candidate)> {
    let path = |candidate: Candidate| writer.answer_to(candidate.answer_ix).0;
    let with_cost = |&candidate: &Candidate| {
        let first = candidate.step.map_or(0, |step| layer.cost_into(query.start.step(step), step));
        Some((Cost(path(candidate).cost()?.0.saturating_add(first)), candidate))
    };
    let moves = |it: Candidate| {
        it.step.into_iter().chain(path(it).crossings().map(|(_, step)| step)).map(Direction::rank)
    };
    let all: Vec<_> = candidates.iter().map(with_cost).collect::<Option<_>>()?;
    let best =
        all.into_iter().min_by(|a, b| a.0.cmp(&b.0).then_with(|| moves(a.1).cmp(moves(b.1))));
    best.filter(|&(cost, _)| cost.0 <= query.bound)
}

fn answer(
    query: Query,
    cost: Cost,
    best: Candidate,
    refinement: Refinement,
    writer: &mut PathsWriter<'_>,
) {
    let (path, turns) = writer.answer_to(best.answer_ix);
    let goes_straight_on = path.crossings().next().map(|(_, first)| first) == best.step;
    let rest = match best.step {
        _ if refinement.n_steps() == 0 => &[],
        Some(_) if !goes_straight_on => turns,
        _ => &turns[1..],
    };
    let (points, is_whole) = ([&[query.start], rest].concat(), path.is_whole());
    writer.answer(query.request_ix as usize, Status::Found, cost, &points);
    if !is_whole {
        writer.mark_unfinished(query.request_ix as usize);
    }
}
