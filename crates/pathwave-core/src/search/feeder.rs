//! Turns requests into jobs as fast as the GPU's rings have room, and records back into answers.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use pathwave_model::{Guidance, Heuristic, Layer, Outcomes, PathsWriter, Point, Request, Triage};

use super::wire::{Job, Record};
use crate::GpuError;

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

#[derive(Clone, Copy, Debug)]
struct Asker {
    request_ix: usize,
    outcomes: Outcomes,
}

/// The end of a delivery. Its goals can be overwritten once all its jobs are answered.
#[derive(Clone, Copy, Debug)]
struct Mark {
    end_ticket: u32,
    n_goals: usize,
}

#[derive(Debug, Default)]
pub(super) struct Feeder {
    triage: Triage,
    n_examined: usize,
    n_answered: usize,
    /// The size of the largest goal set met so far.
    most_goals: usize,
    /// Who asked for each ticket from the oldest open one on; `None` once answered.
    askers: VecDeque<Option<Asker>>,
    oldest_ticket: u32,
    marks: VecDeque<Mark>,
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
        self.oldest_ticket + self.askers.len() as u32
    }

    pub fn has_open_jobs(&self) -> bool {
        !self.askers.is_empty()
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
        let mut waiting = Vec::new();
        let unexamined = requests.iter().enumerate().skip(self.n_examined);
        for (request_ix, request) in unexamined.take(rings.n_jobs - self.askers.len()) {
            match self.triage.examine(layer, request) {
                Err(status) => {
                    writer.refuse(request_ix, status);
                    self.n_answered += 1;
                }
                Ok(search) => {
                    self.most_goals = self.most_goals.max(search.goals.len());
                    if self.n_goals_in_use + search.goals.len() > rings.n_goals {
                        break;
                    }
                    let job = Job {
                        start: search.start,
                        escapes: search.escapes.0.into(),
                        bound: search.bound.0,
                        first_goal: delivery.first_goal.wrapping_add(delivery.goals.len() as u32),
                        n_goals: search.goals.len() as u32,
                    };
                    let length = distance.between(search.start, search.goals[0]);
                    waiting.push((length, job, Asker { request_ix, outcomes: search.outcomes }));
                    delivery.goals.extend_from_slice(search.goals);
                    self.n_goals_in_use += search.goals.len();
                }
            }
            self.n_examined += 1;
        }

        // With the longest first, a batch does not end on a few long searches running alone.
        waiting.sort_unstable_by_key(|&(length, ..)| Reverse(length));
        delivery.jobs.extend(waiting.iter().map(|&(_, job, _)| job));
        self.askers.extend(waiting.iter().map(|&(.., asker)| Some(asker)));
        if !waiting.is_empty() {
            let end_ticket = first_ticket + waiting.len() as u32;
            self.marks.push_back(Mark { end_ticket, n_goals: delivery.goals.len() });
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
        let asker = self.askers.get_mut(record.ticket.wrapping_sub(self.oldest_ticket) as usize);
        let Some(Asker { request_ix, outcomes }) = asker.and_then(Option::take) else {
            return Err(GpuError::device("it answered a job that was not open"));
        };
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
        while let Some(None) = self.askers.front() {
            self.askers.pop_front();
            self.oldest_ticket += 1;
            if let Some(mark) = self.marks.front().filter(|m| m.end_ticket == self.oldest_ticket) {
                self.n_goals_in_use -= mark.n_goals;
                self.marks.pop_front();
            }
        }
    }
}
