//! What a solver is given: queries, and a place for their answers.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::Waker;

use foldhash::HashMap;

use crate::{End, Goals, Paths, PathsWriter, Query, Search, lock};

/// Queries for a solver. It owns its parts, so that it can go to another thread.
#[derive(Clone, Debug)]
pub struct Batch {
    /// These queries and others.
    pub all: Arc<Vec<Query>>,
    /// Which of them are meant.
    pub range: Range<usize>,
    /// The goals of those that are no pairs.
    pub goals: Arc<Goals>,
    /// Where the answers go.
    pub sink: Arc<Sink>,
}

/// The queries of a [`Batch`], by their goals or by their starts.
#[derive(Debug, Default)]
pub struct Groups {
    /// The group of each query.
    pub group_ixs: Vec<u32>,
    /// The first query of each group.
    pub firsts: Vec<Query>,
}

impl Batch {
    /// All of `queries`.
    pub fn new(queries: Vec<Query>, goals: Arc<Goals>, sink: Arc<Sink>) -> Self {
        Self { range: 0..queries.len(), all: Arc::new(queries), goals, sink }
    }

    /// Other queries, with the same goals and the same sink.
    pub fn with_queries(&self, queries: Vec<Query>) -> Self {
        Self::new(queries, self.goals.clone(), self.sink.clone())
    }

    /// Its queries, `size` at a time, for as long as anybody waits for their answers.
    pub fn parts(&self, size: usize) -> impl Iterator<Item = Self> {
        let part = move |first: usize| Self {
            range: first..self.range.end.min(first + size),
            ..self.clone()
        };
        self.range.clone().step_by(size).map(part).take_while(|part| !part.sink.is_closed())
    }

    /// The queries.
    #[inline]
    pub fn queries(&self) -> &[Query] {
        &self.all[self.range.clone()]
    }

    /// What `query` asks.
    #[inline]
    pub fn search<'a>(&'a self, query: &'a Query) -> Search<'a> {
        self.goals.search(query)
    }
}

impl Groups {
    /// Numbers the groups in the order of their first queries.
    pub fn new(queries: &[Query], goals: &Goals, end: End) -> Self {
        const UNSEEN: u32 = u32::MAX;
        // The nodes of a small graph are looked up several times faster in an array.
        let (mut low, mut high) = (vec![UNSEEN; queries.len().min(1 << 16)], HashMap::default());
        let mut firsts = Vec::new();
        let group_ix = |query: &Query| {
            let key = goals.key(query, end);
            let known = match usize::try_from(key.0).ok().and_then(|ix| low.get_mut(ix)) {
                Some(known) => known,
                None => high.entry(key).or_insert(UNSEEN),
            };
            if *known == UNSEEN {
                *known = firsts.len() as u32;
                firsts.push(*query);
            }
            *known
        };
        Self { group_ixs: queries.iter().map(group_ix).collect(), firsts }
    }

    /// The number of queries in each group.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.firsts.len()];
        self.group_ixs.iter().for_each(|&ix| sizes[ix as usize] += 1);
        sizes
    }

    /// The queries of each group.
    pub fn split(&self, queries: &[Query]) -> Vec<Vec<Query>> {
        let mut members: Vec<_> = self.sizes().into_iter().map(Vec::with_capacity).collect();
        queries.iter().zip(&self.group_ixs).for_each(|(&it, &ix)| members[ix as usize].push(it));
        members
    }
}

/// The answers of one solver, and how far it has come.
#[derive(Debug, Default)]
pub struct Sink {
    paths: Mutex<Paths>,
    n_done: AtomicUsize,
    n_expansions: AtomicU64,
    is_closed: AtomicBool,
    listener: Option<Waker>,
}

impl Sink {
    /// Adds to `paths`, which have been [started](PathsWriter::start). Progress wakes `listener`.
    pub fn new(paths: Paths, listener: Option<Waker>) -> Arc<Self> {
        Arc::new(Self { paths: Mutex::new(paths), listener, ..Self::default() })
    }

    /// A sink with room for `n_requests` answers.
    pub fn blank(n_requests: usize) -> Arc<Self> {
        let mut paths = Paths::new();
        PathsWriter::start(&mut paths, n_requests);
        Self::new(paths, None)
    }

    /// An empty sink with the same listener.
    pub fn sibling(&self) -> Arc<Self> {
        Self::new(Paths::new(), self.listener.clone())
    }

    /// Lends the answers to `work`, which must not come back for them on another thread.
    pub fn write<T>(&self, work: impl FnOnce(&mut PathsWriter<'_>) -> T) -> T {
        let mut paths = lock(&self.paths);
        work(&mut PathsWriter::resume(&mut paths))
    }

    /// Takes the answers out.
    pub fn take(&self) -> Paths {
        std::mem::take(&mut lock(&self.paths))
    }

    /// Counts `n_queries` more as done, with or without a path, and the work that they took.
    pub fn advance(&self, n_queries: usize, n_expansions: u64) {
        self.n_expansions.fetch_add(n_expansions, Relaxed);
        self.n_done.fetch_add(n_queries, Relaxed);
        self.listener.iter().for_each(Waker::wake_by_ref);
    }

    /// The number of queries that are done.
    pub fn n_done(&self) -> usize {
        self.n_done.load(Relaxed)
    }

    /// The cells or nodes expanded so far.
    pub fn n_expansions(&self) -> u64 {
        self.n_expansions.load(Relaxed)
    }

    /// Tells a solver on another thread that nobody waits for it any more.
    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    /// Whether the solver may stop.
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }
}
