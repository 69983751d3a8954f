//! Answers the requests that need no search, and turns the others into queries.

use std::sync::Arc;

use bytemuck::Zeroable;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::space::{Ends, Memo, Targets};
use crate::{Cost, Goals, Moves, PathsWriter, Point, Query, Space, Status, Threads};

/// Fewer requests take less time than waking a thread.
const REQUESTS_PER_TASK: usize = 4096;

/// What triage leaves to the solvers, beside the queries.
#[derive(Debug, Default)]
pub struct Triage {
    /// The goals of the queries that are no pairs.
    pub goals: Goals,
    /// The requests whose paths are [partial](Status::Partial).
    pub partial: Vec<usize>,
}

/// Gives equal sets one index. The addresses spare a shared set from being hashed each time.
#[derive(Default)]
struct Interner {
    by_address: HashMap<usize, (u32, Arc<[Point]>)>,
    by_content: HashMap<Arc<[Point]>, u32>,
}

impl Triage {
    /// Replaces `queries` with those of `requests`, in order, and answers the rest into `writer`.
    pub fn run<S: Space>(
        space: &S,
        requests: &[S::Request],
        threads: &Threads,
        queries: &mut Vec<Query>,
        writer: &mut PathsWriter<'_>,
    ) -> Self {
        queries.resize(requests.len(), Query::zeroed());
        // Pairs are complete after this. The others are returned, to be dealt with on one thread.
        let examine = |memo: &mut Memo, (task_ix, queries): (usize, &mut [Query])| {
            let mut others = Vec::new();
            for (query, ix) in queries.iter_mut().zip(task_ix * REQUESTS_PER_TASK..) {
                let limit = S::cost_limit(&requests[ix]).unwrap_or(Cost::MAX);
                (query.bound, query.request_ix) = (limit.min(Cost::MAX).0, ix as u32);
                match space.examine(&requests[ix], memo) {
                    Ok(Ends { start, escapes: Moves::NONE, targets: Targets::Goal(goal) })
                        if start != goal =>
                    {
                        (query.start, query.goal) = (start, goal)
                    }
                    outcome => others.push((ix, outcome)),
                }
            }
            others
        };
        let others: Vec<_> = if requests.len() <= REQUESTS_PER_TASK {
            vec![examine(&mut Memo::default(), (0, queries))]
        } else {
            let tasks = queries.par_chunks_mut(REQUESTS_PER_TASK).enumerate();
            threads.install(|| tasks.map_init(Memo::default, examine).collect())
        };

        let (mut triage, mut sets, mut settled) =
            (Self::default(), Interner::default(), Vec::new());
        for (ix, outcome) in others.into_iter().flatten() {
            let outcome = outcome.map(|ends| triage.add(ends, &mut queries[ix], &mut sets, writer));
            let is_open = outcome.unwrap_or_else(|status| {
                writer.refuse(ix, status);
                false
            });
            settled.extend((!is_open).then_some(ix));
        }
        // The runs between move as a whole, which is several times faster than `retain`.
        let ends = settled.iter().skip(1).copied().chain([requests.len()]);
        for (n_before, (&ix, end)) in settled.iter().zip(ends).enumerate() {
            queries.copy_within(ix + 1..end, ix - n_before);
        }
        queries.truncate(requests.len() - settled.len());
        triage
    }

    /// Returns whether `query` needs a search.
    fn add(
        &mut self,
        Ends { start, escapes, targets }: Ends,
        query: &mut Query,
        sets: &mut Interner,
        writer: &mut PathsWriter<'_>,
    ) -> bool {
        let request_ix = query.request_ix as usize;
        self.partial.extend(matches!(targets, Targets::Nearest(_)).then_some(request_ix));
        let set = match targets {
            Targets::Goal(goal) => [goal].into(),
            Targets::Goals(set) | Targets::Nearest(set) => set,
        };
        (query.start, query.goal) = (start, set[0]);
        if set.binary_search(&start).is_ok() {
            writer.answer(request_ix, Status::Found, Cost(0), &[start]);
            return false;
        }
        if set.len() > 1 || !escapes.is_empty() {
            let Interner { by_address, by_content } = sets;
            let (set_ix, _) = *by_address.entry(set.as_ptr().addr()).or_insert_with(|| {
                let known = by_content.entry(set.clone());
                (*known.or_insert_with(|| self.goals.add_set(set.clone())), set.clone())
            });
            query.goal = self.goals.add_compound(set_ix, escapes);
        }
        true
    }
}
