//! What an algorithm must provide, to be chosen and run like any other.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use pathwave_cpu::Cpu;
use pathwave_model::{Batch, End, Goals, Groups, PathsWriter, Query, Search, Space};

use super::cache::{AfterEdit, Cache};
use super::cost::{Task, Work};
use super::index::{Context, Estimator, Index, OnCpu};
use crate::types::{Algorithm, Result, Settings};

/// Enough queries to tell the mean within about a tenth.
pub(crate) const N_SAMPLES: usize = 64;

/// A few of `items`, from all over.
pub(crate) fn spread<T>(items: &[T]) -> impl ExactSizeIterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(N_SAMPLES) | 1)
}

/// A batch, as far as a few of its queries show.
pub(crate) struct Sample<'a> {
    searches: Vec<Search<'a>>,
    pub n_queries: f64,
    /// For a method that shares work, the groups that do so.
    pub n_groups: f64,
}

impl<'a> Sample<'a> {
    pub fn new(queries: &'a [Query], goals: &'a Goals, role: Role) -> Self {
        let n_groups =
            role.shared_end().map_or(0, |end| Groups::new(queries, goals, end).firsts.len());
        let searches = spread(queries).map(|query| goals.search(query)).collect();
        Self { searches, n_queries: queries.len() as f64, n_groups: n_groups as f64 }
    }

    /// The work of the batch, if each query takes `units`.
    pub fn work(&self, units: impl Fn(&Search<'_>) -> f64) -> Work {
        let each = self.searches.iter().map(units);
        let (sum, longest) = each.fold((0.0, 0.0), |(sum, most), it| (sum + it, it.max(most)));
        let units = sum * self.n_queries / self.searches.len().max(1) as f64;
        Work { units, n_items: self.n_queries, longest }
    }
}

/// When a method is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It is exact, and `auto` weighs it against the others. Its units of work are expansions.
    Search,
    /// Another form of the algorithm of an earlier line, which only the CPU has and only `auto` takes.
    /// The GPU helps it with that line's solver.
    Variant,
    /// The search of the line before, with an index that is quicker to build and leaves more work. It
    /// serves until the other has been repaid. The two have one name, so what is learnt holds for both.
    Interim,
    /// Like a search, but only ever by name.
    Baseline,
    /// It is exact and shares work between queries that have this end in common. `auto` gives it those.
    Shared(End),
    /// Its paths may cost more.
    Inexact,
    /// So may these, and it shares work between queries with the same goals.
    InexactShared,
}

impl Role {
    pub fn shared_end(self) -> Option<End> {
        match self {
            Self::Shared(end) => Some(end),
            Self::InexactShared => Some(End::Goal),
            Self::Search | Self::Variant | Self::Interim | Self::Baseline | Self::Inexact => None,
        }
    }

    pub fn is_exact(self) -> bool {
        !matches!(self, Self::Inexact | Self::InexactShared)
    }
}

/// Joins the answers to queries that were made up into those that were asked, and returns the latter.
/// It is told whether a query without an answer is known to have none.
pub(crate) type Join<S> = Box<dyn FnOnce(&S, &mut PathsWriter<'_>, bool) -> Vec<Query> + Send>;

/// An algorithm on one kind of space: all that its two solvers have in common.
pub(crate) trait Method<S: Space>: Sync {
    /// Its name in a sentence, if a kind of space lacks it.
    fn title(&self) -> Option<&'static str> {
        None
    }

    /// Why it cannot run on `space`, if it cannot.
    fn check(&self, _: &S) -> Result<()> {
        Ok(())
    }

    /// Whether `auto` may take it on an overlay. It may not if each overlay would need an index of its own.
    fn suits_overlays(&self) -> bool {
        true
    }

    fn work(&self, space: &S, sample: &Sample<'_>) -> Work;

    /// Whether a query that it leaves without a path has none within its bound. If not, another
    /// method tries.
    fn is_conclusive(&self) -> bool {
        true
    }

    /// Whether it leaves the queries that share an end to a field, as `auto` does, even if it was
    /// asked for by name.
    fn yields_popular(&self, _: End, _: &S) -> bool {
        false
    }

    /// For a method that shares work: the groups among `queries`, if that shows without grouping them.
    fn n_groups(&self, _: &S, _: &Goals, _queries: &[Query]) -> Option<usize> {
        None
    }

    /// Whether A* stands in where its index does not fit, even if it was asked for by name.
    fn is_optional(&self) -> bool {
        false
    }

    /// Takes out the queries that it does not accept, and returns them. It may add others in their place.
    fn select(&self, _: Selection<'_, '_, S>) -> (Vec<Query>, Option<Join<S>>) {
        (Vec::new(), None)
    }
}

pub(crate) struct Selection<'a, 'w, S> {
    pub space: &'a S,
    pub settings: Settings,
    pub goals: &'a Goals,
    pub queries: &'a mut Vec<Query>,
    pub writer: &'a mut PathsWriter<'w>,
}

/// An algorithm on the backend `B`.
pub(crate) trait Solver<S: Space, B: Send>: Sync {
    /// What is built before it runs. It may ask its context for further indexes.
    type Index: Index<S, B>;

    /// The share of that build which `work` needs.
    fn share_built(&self, _: &S, _: Work) -> f64 {
        1.0
    }

    /// GPU memory in which it can do all that it must, for an error to name.
    fn least_bytes(&self, _: &S, _: Settings, _most_goals: usize) -> u64 {
        0
    }

    /// Builds the parts of its index that are otherwise built as they are needed.
    fn complete(&self, _: &mut Context<'_, S, B>, _: Arc<Self::Index>) {}

    fn solve(
        &self,
        cx: &mut Context<'_, S, B>,
        index: Arc<Self::Index>,
        batch: Batch,
    ) -> impl Future<Output = Result<()>> + Send;
}

/// What a solver needs built.
pub(crate) struct Need {
    /// The bytes of its index, unless that has them already.
    pub bytes: Option<u64>,
    pub n_buffers: u64,
    /// The seconds until that is ready: on its own backend, and before that on the host.
    pub seconds: f64,
    pub prerequisites: f64,
    /// Whether all that holds only until the index has been outlined.
    pub is_guess: bool,
    /// Whether edits cost it next to nothing.
    pub follows_edits: bool,
}

/// What to do with a solver.
pub(crate) enum Call {
    Outline,
    Build,
    BuildAll,
    Solve(Batch),
}

/// A [`Solver`] in a form that a table can hold.
pub(crate) trait AnySolver<S: Space, B>: Sync {
    /// `cache` is that of its backend.
    fn need(&self, estimator: &Estimator<'_, S>, cache: &Cache, work: Work) -> Need;

    fn build_prerequisites<'a>(&'a self, cx: &'a mut OnCpu<'_, S>) -> BoxFuture<'a, Result<()>>;

    fn least_bytes(&self, space: &S, settings: Settings, most_goals: usize) -> u64;

    fn call<'a>(&'a self, cx: &'a mut Context<'_, S, B>, call: Call) -> BoxFuture<'a, Result<()>>;
}

impl<S: Space, B: Send + 'static, T: Solver<S, B>> AnySolver<S, B> for T {
    fn need(&self, estimator: &Estimator<'_, S>, cache: &Cache, work: Work) -> Need {
        let left = estimator.work_left::<B, T::Index>(cache);
        let [seconds, prerequisites] = left.unwrap_or_default();
        let is_new = estimator.version::<B, T::Index>(cache).is_none();
        Need {
            bytes: is_new.then(|| estimator.estimate::<B, T::Index>().bytes),
            n_buffers: T::Index::N_BUFFERS,
            seconds: seconds * self.share_built(&estimator.live.space, work),
            prerequisites,
            is_guess: left.is_some() && T::Index::sure_estimate(estimator).is_none(),
            follows_edits: T::Index::AFTER_EDIT == AfterEdit::Updated,
        }
    }

    fn build_prerequisites<'a>(&'a self, cx: &'a mut OnCpu<'_, S>) -> BoxFuture<'a, Result<()>> {
        Box::pin(T::Index::build_prerequisites(cx))
    }

    fn least_bytes(&self, space: &S, settings: Settings, most_goals: usize) -> u64 {
        Solver::least_bytes(self, space, settings, most_goals)
    }

    fn call<'a>(&'a self, cx: &'a mut Context<'_, S, B>, call: Call) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            if let Call::Outline = call {
                drop(T::Index::outline(cx).await?);
                cx.host.make_room(0);
                return Ok(());
            }
            let index = cx.index::<T::Index>().await?;
            match call {
                Call::Outline | Call::Build => return Ok(()),
                Call::BuildAll => self.complete(cx, index.clone()),
                Call::Solve(batch) => self.solve(cx, index.clone(), batch).await?,
            }
            // It may have grown.
            cx.put(index);
            cx.cache.make_room(0);
            Ok(())
        })
    }
}

/// A line of the table of solvers, for a machine whose GPU is a `G`.
pub(crate) struct Row<S: Space, G: 'static> {
    pub algorithm: Algorithm,
    pub role: Role,
    pub task: Task,
    pub method: &'static dyn Method<S>,
    pub cpu: &'static dyn AnySolver<S, Cpu>,
    pub gpu: &'static dyn AnySolver<S, G>,
}

impl<S: Space, G: Send + 'static> Row<S, G> {
    /// `name` is that of the command line. [`Task`] explains the priors.
    pub const fn new(
        algorithm: Algorithm,
        name: &'static str,
        role: Role,
        method: &'static (impl Method<S> + Solver<S, Cpu> + Solver<S, G>),
        cpu: [f64; 2],
        gpu: [f64; 3],
    ) -> Self {
        Self { algorithm, role, task: Task { name, cpu, gpu }, method, cpu: method, gpu: method }
    }

    /// The same with another solver on the CPU.
    pub const fn on_cpu(self, cpu: &'static impl Solver<S, Cpu>) -> Self {
        Self { cpu, ..self }
    }
}

/// The solvers for one kind of space. The first accepts every query, and needs the least memory.
pub(crate) type Table<S, G> = &'static [Row<S, G>];
