//! Answers the requests that need no search, and turns the others into queries.

use std::sync::Arc;

use bytemuck::Zeroable;
use foldhash::HashMap;
use rayon::iter::repeat_n;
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

/// Memory for queries, which is best kept from batch to batch: fresh memory takes longer than triage.
#[derive(Debug, Default)]
pub struct Queries {
    /// Those that need a search.
    pub open: Vec<Query>,
    spare: Vec<Query>,
}

/// Gives equal sets one index. The addresses spare a shared set from being hashed each time.
#[derive(Default)]
struct Interner {
    by_address: HashMap<usize, (u32, Arc<[Point]>)>,
    by_content: HashMap<Arc<[Point]>, u32>,
}

impl Triage {
    /// Replaces the open `queries` with those of `requests`, in order, and answers the rest into `writer`.
    pub fn run<S: Space>(
        space: &S,
        requests: &[S::Request],
        threads: &Threads,
        queries: &mut Queries,
        writer: &mut PathsWriter<'_>,
    ) -> Self {
        let Queries { open: queries, spare } = queries;
        set_length(queries, requests.len(), threads);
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
        triage.goals.located = match S::located(requests) {
            few if few.len() <= REQUESTS_PER_TASK => few.to_vec(),
            many => threads
                .install(|| many.par_iter().with_min_len(REQUESTS_PER_TASK).cloned().collect()),
        };
        for (ix, outcome) in others.into_iter().flatten() {
            let outcome = outcome.map(|ends| triage.add(ends, &mut queries[ix], &mut sets, writer));
            let is_open = outcome.unwrap_or_else(|status| {
                writer.refuse(ix, status);
                false
            });
            settled.extend((!is_open).then_some(ix));
        }
        if !settled.is_empty() {
            set_length(spare, requests.len() - settled.len(), threads);
            copy_except(queries, &settled, spare, threads);
            std::mem::swap(queries, spare);
        }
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

/// The contents do not matter. Memory that other threads have used is slow for one to write.
fn set_length(queries: &mut Vec<Query>, length: usize, threads: &Threads) {
    match length.saturating_sub(queries.len()) {
        ..=REQUESTS_PER_TASK => queries.resize(length, Query::zeroed()),
        n_more => threads.install(|| {
            queries.par_extend(repeat_n(Query::zeroed(), n_more).with_min_len(REQUESTS_PER_TASK))
        }),
    }
}

/// Fills `kept` with `all` but those at the ascending places `dropped`.
fn copy_except(all: &[Query], dropped: &[usize], kept: &mut [Query], threads: &Threads) {
    // For each that is dropped, how many are kept before it.
    let gaps = Vec::from_iter(dropped.iter().enumerate().map(|(n_before, ix)| ix - n_before));
    let copy = |(task_ix, kept): (usize, &mut [Query])| {
        let mut n_dropped = gaps.partition_point(|&gap| gap < task_ix * REQUESTS_PER_TASK);
        for (query, ix) in kept.iter_mut().zip(task_ix * REQUESTS_PER_TASK..) {
            while gaps.get(n_dropped) == Some(&ix) {
                n_dropped += 1;
            }
            *query = all[ix + n_dropped];
        }
    };
    if kept.len() <= REQUESTS_PER_TASK {
        return copy((0, kept));
    }
    threads.install(|| kept.par_chunks_mut(REQUESTS_PER_TASK).enumerate().for_each(copy));
}
