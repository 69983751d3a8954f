//! Hands queries to the GPU as fast as its rings have room, and turns its records into answers.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use pathwave_model::{Cost, Goals, Heuristic, PathsWriter, Point, Query, Status};

use super::workspace::Workspace;
use crate::device::Commands;
use crate::shaders::astar::params::{CONTINUED, END_OF_RECORDS, Search};
use crate::{GpuError, Result};

/// The host's side of a search.
#[derive(Clone, Copy, Debug)]
struct Ticket {
    /// `None` once it is answered.
    request_ix: Option<usize>,
    n_goals: usize,
}

#[derive(Debug)]
pub(super) struct Rings<'a> {
    waiting: &'a [Query],
    goals: &'a Goals,
    /// From the oldest that is not answered on. Both rings are freed in this order.
    tickets: VecDeque<Ticket>,
    oldest_ticket: u32,
    next_goal: u32,
    n_goals_in_use: usize,
    /// The first parts of paths that come in several records.
    unfinished: HashMap<u32, Vec<Point>>,
}

impl<'a> Rings<'a> {
    pub fn new(waiting: &'a [Query], goals: &'a Goals) -> Self {
        let (tickets, unfinished) = Default::default();
        Self {
            waiting,
            goals,
            tickets,
            oldest_ticket: 0,
            next_goal: 0,
            n_goals_in_use: 0,
            unfinished,
        }
    }

    pub fn is_done(&self) -> bool {
        self.waiting.is_empty() && self.tickets.is_empty()
    }

    /// Writes as many queries as there is room for, and returns the number of tickets issued so far.
    pub fn fill(
        &mut self,
        commands: &Commands<'_>,
        workspace: &Workspace,
        distance: Heuristic,
    ) -> u32 {
        let mut searches = Vec::new();
        for query in
            self.waiting.iter().take(workspace.plan.n_searches as usize - self.tickets.len())
        {
            let search = self.goals.search(query);
            if self.n_goals_in_use + search.goals.len() > workspace.plan.n_goals as usize {
                break;
            }
            self.n_goals_in_use += search.goals.len();
            searches.push((Reverse(distance.between(search.start, search.goals[0])), query));
        }
        self.waiting = &self.waiting[searches.len()..];
        // With the longest first, a batch does not end on a few long searches running alone.
        searches.sort_unstable_by_key(|&(length, _)| length);

        let (first_ticket, mut goals) =
            (self.oldest_ticket + self.tickets.len() as u32, Vec::new());
        let issue = |(_, query): (_, &Query)| {
            let (search, first_goal) =
                (self.goals.search(query), self.next_goal.wrapping_add(goals.len() as u32));
            let (escapes, n_goals) = (search.escapes.0.into(), search.goals.len());
            goals.extend_from_slice(search.goals);
            self.tickets.push_back(Ticket { request_ix: Some(query.request_ix as usize), n_goals });
            Search {
                start: query.start,
                escapes,
                bound: query.bound,
                first_goal,
                n_goals: n_goals as u32,
            }
        };
        let searches = Vec::from_iter(searches.into_iter().map(issue));
        commands.write_ring(&workspace.searches, first_ticket, &searches);
        commands.write_ring(&workspace.goals, self.next_goal, &goals);
        self.next_goal = self.next_goal.wrapping_add(goals.len() as u32);
        first_ticket + searches.len() as u32
    }

    /// Takes the records of a launch, and returns how many searches they end.
    pub fn collect(&mut self, mut records: &[u32], writer: &mut PathsWriter<'_>) -> Result<usize> {
        let mut n_ended = 0;
        while let Some((&[ticket, cost, length], rest)) = records.split_first_chunk()
            && ticket != END_OF_RECORDS
            && let Some((points, rest)) = rest.split_at_checked((length & !CONTINUED) as usize)
        {
            let points = bytemuck::cast_slice(points);
            records = rest;
            if length & CONTINUED != 0 {
                self.unfinished.entry(ticket).or_default().extend(points);
                continue;
            }
            let open = self.tickets.get_mut(ticket.wrapping_sub(self.oldest_ticket) as usize);
            let request_ix = open.and_then(|ticket| ticket.request_ix.take());
            let request_ix = request_ix
                .ok_or_else(|| GpuError::device("it answered a search that was not open"))?;
            let earlier =
                if self.unfinished.is_empty() { None } else { self.unfinished.remove(&ticket) };
            let whole = earlier.map(|earlier| [&earlier, points].concat());
            if Cost(cost) <= Cost::MAX {
                writer.answer(
                    request_ix,
                    Status::Found,
                    Cost(cost),
                    whole.as_deref().unwrap_or(points),
                );
            }
            n_ended += 1;
        }
        while let Some(&Ticket { request_ix: None, n_goals }) = self.tickets.front() {
            (self.n_goals_in_use, self.oldest_ticket) =
                (self.n_goals_in_use - n_goals, self.oldest_ticket + 1);
            self.tickets.pop_front();
        }
        Ok(n_ended)
    }
}
