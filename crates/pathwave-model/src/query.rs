//! What is left of a request after triage.

use std::num::NonZeroUsize;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::mesh::Located;
use crate::{Cost, End, Moves, Point};

/// Neither a cell nor a node has this bit.
const COMPOUND: u32 = 1 << 31;

/// A request that is known to have a path. On a graph, each [`Point`] holds a node.
///
/// A solver answers it as found, or leaves it without a path if none lies within the bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Query {
    /// Where the path begins.
    pub start: Point,
    /// Where it ends, if this is a [pair](Self::is_pair). Otherwise the query's place in [`Goals`].
    pub goal: Point,
    /// The highest cost worth finding.
    pub bound: u32,
    /// Where its answer belongs.
    pub request_ix: u32,
}

impl Query {
    /// Whether it goes from a place where the unit fits to one other.
    #[inline]
    pub fn is_pair(self) -> bool {
        bytemuck::cast::<_, u32>(self.goal) < COMPOUND
    }
}

/// A [`Query`], spelt out.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    /// Where the path begins.
    pub start: Point,
    /// The moves off a blocked start. Empty if the unit fits there.
    pub escapes: Moves,
    /// Where the path may end: at least one place, sorted and distinct, and all can be reached.
    pub goals: &'a [Point],
    /// The highest cost worth finding.
    pub bound: Cost,
}

/// Equal for queries that one search can serve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupKey(pub u64);

/// The goals of a batch's queries that are no pairs.
#[derive(Debug, Default)]
pub struct Goals {
    sets: Vec<Arc<[Point]>>,
    compounds: Vec<Compound>,
    /// On a mesh, the ends of each request. Its query is a pair of two points that mean nothing.
    pub(crate) located: Vec<Located>,
    /// A benchmark's requests repeat after this many, and the repeats must share no work.
    pub period: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Debug)]
struct Compound {
    set_ix: u32,
    escapes: Moves,
}

impl Goals {
    /// Adds a set that differs from all before, and returns its index.
    pub(crate) fn add_set(&mut self, set: Arc<[Point]>) -> u32 {
        self.sets.push(set);
        self.sets.len() as u32 - 1
    }

    /// Returns the `goal` of a query for a set.
    pub(crate) fn add_compound(&mut self, set_ix: u32, escapes: Moves) -> Point {
        self.compounds.push(Compound { set_ix, escapes });
        bytemuck::cast(COMPOUND | (self.compounds.len() as u32 - 1))
    }

    /// Whether all queries are pairs.
    pub fn is_empty(&self) -> bool {
        self.compounds.is_empty()
    }

    /// Whether `queries` fall into exactly one group for each of `n_nodes` goals. It reads only as many as show that.
    pub fn are_all_nodes(&self, queries: &[Query], n_nodes: usize) -> bool {
        let repeats =
            |period: NonZeroUsize| queries.iter().any(|it| it.request_ix as usize >= period.get());
        if !self.is_empty() || queries.len() < n_nodes || self.period.is_some_and(repeats) {
            return false;
        }
        let mut is_seen = vec![false; n_nodes];
        let is_new = |query: &&Query| {
            !std::mem::replace(&mut is_seen[bytemuck::cast::<_, u32>(query.goal) as usize], true)
        };
        queries.iter().filter(is_new).take(n_nodes).count() == n_nodes
    }

    /// What `query` asks.
    #[inline]
    pub fn search<'a>(&'a self, query: &'a Query) -> Search<'a> {
        let (goals, escapes) = match self.compound(query) {
            Some(Compound { set_ix, escapes }) => (&*self.sets[set_ix as usize], escapes),
            None => (std::slice::from_ref(&query.goal), Moves::NONE),
        };
        Search { start: query.start, escapes, goals, bound: Cost(query.bound) }
    }

    /// The number of the set of goals of `query`, unless it is a pair.
    #[inline]
    pub fn set_ix(&self, query: &Query) -> Option<u32> {
        self.compound(query).map(|compound| compound.set_ix)
    }

    /// Tells which queries have the same `end`. A lone place of the first repeat is its own key. Only
    /// pairs share a start.
    #[inline]
    pub fn key(&self, query: &Query, end: End) -> GroupKey {
        let places = match (end, self.compound(query)) {
            (End::Start, None) => bytemuck::cast(query.start),
            (End::Goal, None) | (End::Start, Some(_)) => bytemuck::cast(query.goal),
            (End::Goal, Some(Compound { set_ix, .. })) => match *self.sets[set_ix as usize] {
                [lone] => bytemuck::cast(lone),
                _ => COMPOUND | set_ix,
            },
        };
        let period = self.period.filter(|period| query.request_ix as usize >= period.get());
        let repeat = period.map_or(0, |period| query.request_ix as usize / period);
        GroupKey((repeat as u64) << 32 | u64::from(places))
    }

    #[inline]
    fn compound(&self, query: &Query) -> Option<Compound> {
        let ix = bytemuck::cast::<_, u32>(query.goal).checked_sub(COMPOUND)?;
        Some(self.compounds[ix as usize])
    }
}
