//! Turns requests into jobs as fast as the GPU's rings have room, and records back into answers.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use pathwave_model::{
    Guidance, Heuristic, Layer, Outcomes, PathsWriter, Point, Request, Search, Status, Triage,
};

use super::wire::{Record, Search as Job};
use crate::GpuError;

/// Finding the nearest cells is slow beside the rest of triage, and the GPU must not wait for it.
const MAX_PARTIAL_PER_FEED: usize = 256;

/// The lengths of the GPU's two rings.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rings {
    pub n_jobs: usize,
    pub n_goals: usize,
}

/// Jobs and goals that are ready to be written, and the positions where they belong.
#[derive(Debug, Default)]
pub(super) struct Delivery {
    pub first_ticket: u32,
    pub jobs: Vec<Job>,
    pub first_goal: u32,
    pub goals: Vec<Point>,
}

/// The host's side of a job.
#[derive(Clone, Copy, Debug)]
struct Ticket {
    request_ix: usize,
    outcomes: Outcomes,
    n_goals: usize,
    is_answered: bool,
}

#[derive(Debug, Default)]
pub(super) struct Feeder {
    triage: Triage,
    n_examined: usize,
    n_answered: usize,
    /// The size of the largest goal set met so far.
    most_goals: usize,
    /// From the oldest that is not answered on. Both rings are freed in this order.
    tickets: VecDeque<Ticket>,
    oldest_ticket: u32,
    n_goals_in_use: usize,
    delivery: Delivery,
    /// The first parts of paths that come in several records.
    unfinished: HashMap<u32, Vec<Point>>,
}

impl Feeder {
    pub fn n_answered(&self) -> usize {
        self.n_answered
    }

    pub fn most_goals(&self) -> usize {
        self.most_goals
    }

    /// The number of tickets issued.
    pub fn n_tickets(&self) -> u32 {
        self.oldest_ticket + self.tickets.len() as u32
    }

    pub fn has_open_jobs(&self) -> bool {
        !self.tickets.is_empty()
    }

    /// Starts the tickets again from 0, for new rings. No job may be open.
    pub fn rewind(&mut self) {
        (self.oldest_ticket, self.delivery) = (0, Delivery::default());
    }

    /// Examines the next requests, answers those that need no search, and returns the rest.
    pub fn feed(
        &mut self,
        layer: &Layer,
        requests: &[Request],
        rings: Rings,
        writer: &mut PathsWriter<'_>,
    ) -> &Delivery {
        let first_ticket = self.n_tickets();
        let delivery = &mut self.delivery;
        delivery.first_ticket = first_ticket;
        delivery.first_goal = delivery.first_goal.wrapping_add(delivery.goals.len() as u32);
        delivery.jobs.clear();
        delivery.goals.clear();

        let distance = Heuristic::new(layer, Guidance::Distance);
        let (mut waiting, mut goals, mut n_partial) = (Vec::new(), Vec::new(), 0);
        let unexamined = requests.iter().enumerate().skip(self.n_examined);
        for (request_ix, request) in unexamined.take(rings.n_jobs - self.tickets.len()) {
            match self.triage.examine(layer, request) {
                Err(status) => {
                    writer.refuse(request_ix, status);
                    self.n_answered += 1;
                }
                Ok(Search { start, escapes, goals: ends, bound, outcomes }) => {
                    let n_goals = ends.len();
                    self.most_goals = self.most_goals.max(n_goals);
                    if self.n_goals_in_use + n_goals > rings.n_goals {
                        break;
                    }
                    let (escapes, first_goal) = (escapes.0.into(), goals.len() as u32);
                    let job =
                        Job { start, escapes, bound: bound.0, first_goal, n_goals: n_goals as u32 };
                    let ticket = Ticket { request_ix, outcomes, n_goals, is_answered: false };
                    waiting.push((distance.between(start, ends[0]), job, ticket));
                    goals.extend_from_slice(ends);
                    self.n_goals_in_use += n_goals;
                    n_partial += usize::from(outcomes.within_bound == Status::Partial);
                }
            }
            self.n_examined += 1;
            if n_partial == MAX_PARTIAL_PER_FEED {
                break;
            }
        }

        // With the longest first, a batch does not end on a few long searches running alone.
        waiting.sort_unstable_by_key(|&(length, ..)| Reverse(length));
        for (_, job, ticket) in waiting {
            let first_goal = delivery.first_goal.wrapping_add(delivery.goals.len() as u32);
            delivery.goals.extend_from_slice(&goals[job.first_goal as usize..][..ticket.n_goals]);
            delivery.jobs.push(Job { first_goal, ..job });
            self.tickets.push_back(ticket);
        }
        delivery
    }

    /// Files a record under the request that asked for it.
    pub fn collect(
        &mut self,
        record: Record<'_>,
        writer: &mut PathsWriter<'_>,
    ) -> Result<(), GpuError> {
        if record.is_continued {
            self.unfinished.entry(record.ticket).or_default().extend(record.points);
            return Ok(());
        }
        let ticket = self.tickets.get_mut(record.ticket.wrapping_sub(self.oldest_ticket) as usize);
        let Some(ticket) = ticket.filter(|ticket| !ticket.is_answered) else {
            return Err(GpuError::device("it answered a job that was not open"));
        };
        ticket.is_answered = true;
        let Ticket { request_ix, outcomes, .. } = *ticket;
        let earlier =
            if self.unfinished.is_empty() { None } else { self.unfinished.remove(&record.ticket) };
        let whole = earlier.map(|earlier| [&earlier, record.points].concat());
        let points = whole.as_deref().unwrap_or(record.points);
        match record.cost {
            Some(cost) => writer.answer(request_ix, outcomes.within_bound, cost, points),
            None => writer.refuse(request_ix, outcomes.beyond_bound),
        }
        self.n_answered += 1;
        self.free_answered_jobs();
        Ok(())
    }

    fn free_answered_jobs(&mut self) {
        while let Some(ticket) = self.tickets.front().filter(|ticket| ticket.is_answered) {
            self.n_goals_in_use -= ticket.n_goals;
            self.oldest_ticket += 1;
            self.tickets.pop_front();
        }
    }
}
