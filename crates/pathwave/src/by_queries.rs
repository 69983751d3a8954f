//! HPA* and jump point search, which go from one cell to one other: which requests become such
//! queries, and which are left to A*.

use std::ops::Range;

use pathwave_model::hpa::Lattice;
use pathwave_model::{Direction, Layer, PathsWriter, Point, Query, Search};

use crate::method::Method;
use crate::selector::Side;
use crate::{
    Algorithm, Cost, Engine, Error, LayerId, Options, Paths, Refinement, Report, Request, Status,
    routing,
};

/// A request with more pairs of a first cell and a goal than this is searched as a whole.
const MAX_QUERIES_PER_REQUEST: usize = 32;

/// What triage makes of a request.
#[derive(Debug)]
enum Verdict {
    Refused(Status),
    Arrived(Status, Point),
    Exact,
    Plain { start: Point, goal: Point, bound: Cost },
    Several(Box<Candidates>),
}

/// A request that takes the cheapest of several queries, or more than the query itself.
#[derive(Debug)]
struct Candidates {
    start: Point,
    /// Each with the step off a blocked start that comes before it.
    queries: Vec<(Option<Direction>, Point)>,
    bound: Cost,
    status: Status,
}

/// Kept from batch to batch: fresh memory for a million requests takes longer than their triage.
#[derive(Debug, Default)]
pub(crate) struct QueryBuffers {
    verdicts: Vec<Verdict>,
    queries: Vec<Query>,
}

impl Verdict {
    /// A query of at most `short` steps as the crow flies is left to A*, and so is a request of more
    /// than `most_queries`.
    fn new((short, most_queries): (u32, usize), triaged: Result<Search<'_>, Status>) -> Self {
        let Search { start, escapes, goals, bound, outcomes } = match triaged {
            Ok(search) => search,
            Err(status) => return Self::Refused(status),
        };
        let status = outcomes.within_bound;
        let ways_out = Direction::TIE_ORDER.into_iter().filter(|&escape| escapes.contains(escape));
        let first_steps = ways_out.map(Some).chain(escapes.is_empty().then_some(None));
        let queries = first_steps.flat_map(|step| goals.iter().map(move |&goal| (step, goal)));
        let is_short = |(step, goal)| after(start, step).steps_to(goal) <= short;
        match goals {
            _ if goals.contains(&start) => Self::Arrived(status, start),
            &[goal] if escapes.is_empty() && status == Status::Found => {
                if is_short((None, goal)) {
                    Self::Exact
                } else {
                    Self::Plain { start, goal, bound }
                }
            }
            _ if queries.clone().nth(most_queries).is_some() || queries.clone().any(is_short) => {
                Self::Exact
            }
            _ => Self::Several(Box::new(Candidates {
                start,
                queries: queries.collect(),
                bound,
                status,
            })),
        }
    }
}

fn after(start: Point, step: Option<Direction>) -> Point {
    step.map_or(start, |direction| start.step(direction))
}

impl Engine {
    /// Without a `side`, it is chosen when the queries are known.
    pub(crate) fn solve_by_queries(
        &mut self,
        side: Option<Side>,
        method: Method,
        id: LayerId,
        requests: &[Request],
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        let (layer, QueryBuffers { verdicts, queries }) =
            (self.world.layer(id)?, &mut self.query_buffers);
        let (short, refinement) = match method {
            Method::Hierarchy(size) => {
                (Lattice::new(layer.extent(), size).short_query(), options.refinement)
            }
            _ => (0, Refinement::Whole),
        };
        // One search from all goals stops at the nearest, so it is the better choice where there is one.
        let most_queries =
            if options.algorithm == Algorithm::Auto { 1 } else { MAX_QUERIES_PER_REQUEST };
        self.cpu.examine(layer, requests, verdicts, |triaged| {
            Verdict::new((short, most_queries), triaged)
        });

        let (mut writer, mut exact, mut undecided) =
            (PathsWriter::start(paths, requests.len()), Vec::new(), Vec::new());
        let query = |start, goal, bound: Cost, ix: usize| Query {
            start,
            goal,
            bound: bound.0,
            request_ix: ix as u32,
        };
        queries.clear();
        for (request_ix, verdict) in verdicts.drain(..).enumerate() {
            match verdict {
                Verdict::Refused(status) => writer.refuse(request_ix, status),
                Verdict::Arrived(status, point) => {
                    writer.answer(request_ix, status, Cost(0), &[point])
                }
                Verdict::Exact => exact.push(request_ix),
                Verdict::Plain { start, goal, bound } => {
                    queries.push(query(start, goal, bound, request_ix))
                }
                // Their answers go after those of the batch, for now.
                Verdict::Several(candidates) => {
                    let first = queries.len();
                    for &(step, goal) in &candidates.queries {
                        queries.push(query(
                            after(candidates.start, step),
                            goal,
                            candidates.bound,
                            writer.add_request(),
                        ));
                    }
                    let first_ix = queries[first].request_ix as usize;
                    undecided.push((
                        request_ix,
                        first_ix..first_ix + candidates.queries.len(),
                        candidates,
                    ));
                }
            }
        }
        let report = self.run_queries(side, method, id, requests.len(), options, &mut writer)?;

        // A query may have outgrown the budget, or by HPA* a bound that an exact path is within.
        let plain = self
            .query_buffers
            .queries
            .iter()
            .map(|query| query.request_ix as usize)
            .filter(|&ix| ix < requests.len());
        exact.extend(plain.filter(|&ix| writer.answer_to(ix).0.cost().is_none()));
        let layer = self.world.layer(id)?;
        for (request_ix, answers, candidates) in undecided {
            match candidates.choose(layer, answers, &writer) {
                Some(choice) => candidates.answer(choice, refinement, &mut writer, request_ix),
                None => exact.push(request_ix),
            }
        }
        writer.truncate(requests.len());
        let exactly = self.answer_some(id, &[Method::A_STAR], requests, &exact, paths)?;
        options.report_progress(requests.len());
        Ok(Report::of_parts(report.into_iter().chain(exactly), self.cpu.n_threads()))
    }

    /// Answers the buffered queries, if there are any.
    fn run_queries(
        &mut self,
        side: Option<Side>,
        method: Method,
        id: LayerId,
        n_requests: usize,
        options: &Options<'_>,
        writer: &mut PathsWriter<'_>,
    ) -> Result<Option<Report>, Error> {
        let Self { world, cpu, selector, query_buffers: QueryBuffers { queries, .. }, .. } = self;
        if queries.is_empty() {
            return Ok(None);
        }
        let (live, n_threads) = (world.live_mut(id)?, cpu.n_threads());
        let (layer, n_queries) = (&live.layer, queries.len() as u64);
        let progress = |n_done: usize| {
            options.report_progress((n_done as u64 * n_requests as u64 / n_queries) as usize)
        };
        let saving =
            || routing::gpu_saving_on_queries(layer, queries, live.is_prepared(method), n_threads);
        let side = side.unwrap_or_else(|| selector.side_for(saving));
        let on_gpu = selector.try_on(side, |gpu| {
            cpu.install(|| {
                gpu.reporting(|gpu| match method {
                    Method::Jumps => gpu.jump(id, layer, queries, writer, &progress),
                    _ => gpu.route(id, layer, queries, options, writer, &progress),
                })
            })
        })?;
        if on_gpu.is_some() {
            return Ok(on_gpu);
        }
        let stats = if let Method::Hierarchy(size) = method {
            let (layer, hierarchy) = live.with_hierarchy(size);
            if options.pass_length.is_none() {
                cpu.store_popular_routes((layer, hierarchy), queries);
            }
            cpu.route((layer, hierarchy), queries, options.refinement, writer, progress)
        } else {
            cpu.jump(live.with_jumps(), queries, writer, progress)
        };
        Ok(Some(Report::on_cpu(n_threads, stats.expansions)))
    }
}

/// The query that a request takes, and what it costs with the step before it.
#[derive(Clone, Copy, Debug)]
struct Choice {
    cost: Cost,
    step: Option<Direction>,
    answer_ix: usize,
}

impl Candidates {
    /// The cheapest of `answers`, with ties settled by the tie rule. `None` if any is missing, or
    /// all are too dear.
    fn choose(
        &self,
        layer: &Layer,
        answers: Range<usize>,
        writer: &PathsWriter<'_>,
    ) -> Option<Choice> {
        let price = |(answer_ix, &(step, _)): (usize, &(Option<Direction>, Point))| {
            let first_cost = step.map_or(0, |step| layer.cost_into(self.start.step(step), step));
            let cost = Cost(writer.answer_to(answer_ix).0.cost()?.0.saturating_add(first_cost));
            Some(Choice { cost, step, answer_ix })
        };
        let moves = |choice: &Choice| {
            choice
                .step
                .into_iter()
                .chain(writer.answer_to(choice.answer_ix).0.crossings().map(|(_, step)| step))
                .map(Direction::rank)
        };
        let choices: Vec<_> = answers.zip(&self.queries).map(price).collect::<Option<_>>()?;
        let best = choices
            .into_iter()
            .min_by(|a, b| a.cost.cmp(&b.cost).then_with(|| moves(a).cmp(moves(b))));
        best.filter(|choice| choice.cost <= self.bound)
    }

    fn answer(
        &self,
        choice: Choice,
        refinement: Refinement,
        writer: &mut PathsWriter<'_>,
        request_ix: usize,
    ) {
        let Choice { cost, step, answer_ix: ix } = choice;
        let (path, turns) = writer.answer_to(ix);
        let goes_straight_on = path.crossings().next().map(|(_, first)| first) == step;
        let rest = match step {
            _ if refinement.n_steps() == 0 => &[],
            Some(_) if !goes_straight_on => turns,
            _ => &turns[1..],
        };
        let (points, is_whole) = ([&[self.start], rest].concat(), path.is_whole());
        writer.answer(request_ix, self.status, cost, &points);
        if !is_whole {
            writer.mark_unfinished(request_ix);
        }
    }
}
