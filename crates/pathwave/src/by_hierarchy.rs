//! [`Algorithm::Hpa`](crate::Algorithm::Hpa): which requests become trips over the abstract graph,
//! and which are searched exactly.

use std::ops::Range;

use pathwave_model::hierarchy::{Lattice, Trip};
use pathwave_model::{Direction, Layer, PathsWriter, Point, Search};

use crate::{
    Cost, Engine, Error, LayerId, Options, Paths, Refinement, Report, Request, Status, routing,
};

/// A request with more pairs of a first cell and a goal than this is quicker to search exactly.
const MAX_TRIPS_PER_REQUEST: usize = 32;

/// What triage makes of a request.
#[derive(Debug)]
enum Verdict {
    Settled(Status),
    Exact,
    Plain { start: Point, goal: Point, bound: Cost },
    Several(Box<Candidates>),
}

/// A request that takes the cheapest of several trips, or more than the trip itself.
#[derive(Debug)]
struct Candidates {
    start: Point,
    /// Each with the step off a blocked start that comes before it.
    trips: Vec<(Option<Direction>, Point)>,
    bound: Cost,
    status: Status,
}

/// Kept from batch to batch: fresh memory for a million requests takes longer than their triage.
#[derive(Debug, Default)]
pub(crate) struct TripBuffers {
    verdicts: Vec<Verdict>,
    trips: Vec<Trip>,
}

impl Verdict {
    fn new(lattice: Lattice, triaged: Result<Search<'_>, Status>) -> Self {
        let Search { start, escapes, goals, bound, outcomes } = match triaged {
            Ok(search) => search,
            Err(status) => return Self::Settled(status),
        };
        let status = outcomes.within_bound;
        let ways_out = Direction::TIE_ORDER.into_iter().filter(|&escape| escapes.contains(escape));
        let first_steps = ways_out.map(Some).chain(escapes.is_empty().then_some(None));
        let trips = first_steps.flat_map(|step| goals.iter().map(move |&goal| (step, goal)));
        let is_short = |(step, goal)| lattice.is_short(after(start, step), goal);
        match goals {
            &[goal] if escapes.is_empty() && status == Status::Found => {
                if is_short((None, goal)) {
                    Self::Exact
                } else {
                    Self::Plain { start, goal, bound }
                }
            }
            _ if trips.clone().nth(MAX_TRIPS_PER_REQUEST).is_some()
                || trips.clone().any(is_short) =>
            {
                Self::Exact
            }
            _ => {
                Self::Several(Box::new(Candidates { start, trips: trips.collect(), bound, status }))
            }
        }
    }
}

fn after(start: Point, step: Option<Direction>) -> Point {
    step.map_or(start, |direction| start.step(direction))
}

impl Engine {
    pub(crate) fn solve_by_hierarchy(
        &mut self,
        id: LayerId,
        requests: &[Request],
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        let (layer, TripBuffers { verdicts, trips }) =
            (self.world.layer(id)?, &mut self.trip_buffers);
        let lattice = Lattice::new(layer.extent(), options.cluster_size);
        self.cpu.examine(layer, requests, verdicts, |triaged| Verdict::new(lattice, triaged));

        let (mut writer, mut exact, mut undecided) =
            (PathsWriter::start(paths, requests.len()), Vec::new(), Vec::new());
        let trip = |start, goal, bound: Cost, ix: usize| Trip {
            start,
            goal,
            bound: bound.0,
            request_ix: ix as u32,
        };
        trips.clear();
        for (request_ix, verdict) in verdicts.drain(..).enumerate() {
            match verdict {
                Verdict::Settled(status) => writer.refuse(request_ix, status),
                Verdict::Exact => exact.push(request_ix),
                Verdict::Plain { start, goal, bound } => {
                    trips.push(trip(start, goal, bound, request_ix))
                }
                // Their answers go after those of the batch, for now.
                Verdict::Several(candidates) => {
                    let first = trips.len();
                    for &(step, goal) in &candidates.trips {
                        trips.push(trip(
                            after(candidates.start, step),
                            goal,
                            candidates.bound,
                            writer.add_request(),
                        ));
                    }
                    let first_ix = trips[first].request_ix as usize;
                    undecided.push((
                        request_ix,
                        first_ix..first_ix + candidates.trips.len(),
                        candidates,
                    ));
                }
            }
        }
        let mut report = self.route_trips(id, requests.len(), options, &mut writer)?;

        // A trip beyond its bound may still have an exact path within it.
        let plain = self
            .trip_buffers
            .trips
            .iter()
            .map(|trip| trip.request_ix as usize)
            .filter(|&ix| ix < requests.len());
        exact.extend(plain.filter(|&ix| writer.answer_to(ix).0.cost().is_none()));
        let layer = self.world.layer(id)?;
        for (request_ix, answers, candidates) in undecided {
            if !candidates.decide(layer, options.refinement, answers, &mut writer, request_ix) {
                exact.push(request_ix);
            }
        }
        writer.truncate(requests.len());
        if let Some(exactly) = self.answer_exactly(id, requests, &exact, paths)? {
            match &mut report {
                Some(report) => report.absorb(&exactly),
                None => report = Some(exactly),
            }
        }
        options.report_progress(requests.len());
        Ok(report.unwrap_or_else(|| Report::on_cpu(self.cpu.n_threads(), 0)))
    }

    /// Answers the buffered trips, if there are any.
    fn route_trips(
        &mut self,
        id: LayerId,
        n_requests: usize,
        options: &Options<'_>,
        writer: &mut PathsWriter<'_>,
    ) -> Result<Option<Report>, Error> {
        let Self { world, cpu, selector, trip_buffers: TripBuffers { trips, .. }, .. } = self;
        if trips.is_empty() {
            return Ok(None);
        }
        let (live, size, n_threads) = (world.live_mut(id)?, options.cluster_size, cpu.n_threads());
        let progress = |n_done: usize| options.report_progress(n_done.min(n_requests));
        let on_gpu = selector.try_gpu(
            || {
                routing::gpu_saving_on_trips(
                    &live.layer,
                    trips,
                    live.has_hierarchy(size),
                    n_threads,
                )
            },
            |gpu| {
                cpu.install(|| {
                    gpu.reporting(|gpu| {
                        gpu.route(id, &live.layer, trips, options, writer, &progress)
                    })
                })
            },
        )?;
        Ok(on_gpu.or_else(|| {
            let stats =
                cpu.route(live.with_hierarchy(size), trips, options.refinement, writer, progress);
            Some(Report::on_cpu(n_threads, stats.expansions))
        }))
    }
}

impl Candidates {
    /// Answers the request with the first of the cheapest `answers`, unless all are too dear.
    fn decide(
        &self,
        layer: &Layer,
        refinement: Refinement,
        answers: Range<usize>,
        writer: &mut PathsWriter<'_>,
        request_ix: usize,
    ) -> bool {
        let priced = answers.zip(&self.trips).filter_map(|(ix, &(step, _))| {
            let first_cost = step.map_or(0, |step| layer.cost_into(self.start.step(step), step));
            Some((Cost(writer.answer_to(ix).0.cost()?.0.saturating_add(first_cost)), ix, step))
        });
        let Some((cost, ix, step)) =
            priced.filter(|&(cost, ..)| cost <= self.bound).min_by_key(|&(cost, ..)| cost)
        else {
            return false;
        };
        let (path, turns) = writer.answer_to(ix);
        let goes_straight_on = step
            .zip(path.cells().nth(1))
            .is_some_and(|(step, next)| turns[0].step(step).cell() == next);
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
        true
    }
}
