//! The methods that differ where there are links.
//!
//! Labels and landmarks know only walks. With the costs of the walks from each start to the links and from
//! those to each goal, the table of the links tells which to take. The walks in between are then usual queries.

use std::marker::PhantomData;
use std::sync::Arc;

use foldhash::HashMap;
use pathwave_cpu::{Cpu, LinkFields, astar};
use pathwave_model::links::{Choices, LinkCosts};
use pathwave_model::{Batch, Cost, Layer, PathBuilder, Paths, Point, Query, Sink, Status};

use super::astar::BestFirst;
use super::field::cells;
use super::labels::Labels;
use super::landmarks::Landmarks;
use crate::runtime::{
    Context, Estimate, Index, Join, Method, OnCpu, Sample, Selection, Solver, Work,
};
use crate::types::{Error, Result};

/// The costs between this many queries and links are held at once.
const MOST_COSTS: usize = 1 << 22;
/// A query whose ties take this many more walks than its path has is left to A*.
const MOST_SPARE_WALKS: usize = 16;

/// A* or Dijkstra's algorithm. Their kernel knows no links, so on the GPU each query takes a field.
pub(super) struct Search<const IS_GUIDED: bool>;
/// A method that finds walks, and the table of the links.
pub(super) struct ByWalks<W>(W);

pub(super) const A_STAR: Search<true> = Search;
pub(super) const DIJKSTRA: Search<false> = Search;
pub(super) const LANDMARKS: ByWalks<Landmarks> = ByWalks(Landmarks);
pub(super) const LABELS: ByWalks<Labels> = ByWalks(Labels);

impl<const IS_GUIDED: bool> Method<Layer> for Search<IS_GUIDED> {
    fn work(&self, layer: &Layer, sample: &Sample<'_>) -> Work {
        BestFirst::<IS_GUIDED>.work(layer, sample)
    }
}

impl<const IS_GUIDED: bool> Solver<Layer, Cpu> for Search<IS_GUIDED> {
    type Index = ();

    async fn solve(&self, cx: &mut OnCpu<'_>, _: Arc<()>, batch: Batch) -> Result<()> {
        let guidance = BestFirst::<IS_GUIDED>::GUIDANCE;
        cx.offload(move |cpu, layer| astar::links::solve(cpu, layer, guidance, &batch)).await
    }
}

impl<W: Method<Layer>> Method<Layer> for ByWalks<W> {
    fn check(&self, layer: &Layer) -> Result<()> {
        match layer.links().all().len() {
            ..=LinkCosts::MAX_LINKS => self.0.check(layer),
            n_links => Err(Error::TooManyLinks { n_links, most: LinkCosts::MAX_LINKS }),
        }
    }

    fn suits_overlays(&self) -> bool {
        false
    }

    /// The cost to or from a link counts as a unit.
    fn work(&self, layer: &Layer, sample: &Sample<'_>) -> Work {
        let work = self.0.work(layer, sample);
        Work { units: work.units + work.n_items * 2.0 * layer.links().all().len() as f64, ..work }
    }

    /// Some are left to A*.
    fn is_conclusive(&self) -> bool {
        false
    }

    fn is_optional(&self) -> bool {
        self.0.is_optional()
    }

    fn select(&self, selection: Selection<'_, '_, Layer>) -> (Vec<Query>, Option<Join<Layer>>) {
        (selection.queries.extract_if(.., |query| !query.is_pair()).collect(), None)
    }
}

/// A method that finds walks on the backend `B`.
pub(super) trait Walker<B: Send + 'static>: Send + Sync + Sized + 'static {
    /// What takes longest to build.
    type Index: Index<Layer, B>;

    /// Answers `batch` with walks.
    fn walk(
        cx: &mut Context<'_, Layer, B>,
        batch: Batch,
    ) -> impl Future<Output = Result<()>> + Send;

    /// For each of `goals`, the cost of the walk to it from each of `starts`, or `u32::MAX`. Links start at all of
    /// the goals, or else end at all of the starts.
    fn costs(
        cx: &mut Context<'_, Layer, B>,
        starts: Vec<Point>,
        goals: Vec<Point>,
    ) -> impl Future<Output = Result<Vec<Vec<u32>>>> + Send;
}

impl Walker<Cpu> for Labels {
    type Index = pathwave_cpu::Labels<u8>;

    async fn walk(cx: &mut OnCpu<'_>, batch: Batch) -> Result<()> {
        let labels = cx.index::<pathwave_cpu::Labels<u8>>().await?;
        cx.offload(move |cpu, _| labels.solve(cpu, &batch, usize::MAX)).await
    }

    async fn costs(
        cx: &mut OnCpu<'_>,
        starts: Vec<Point>,
        goals: Vec<Point>,
    ) -> Result<Vec<Vec<u32>>> {
        let labels = cx.index::<pathwave_cpu::Labels<u8>>().await?;
        let [starts, goals] =
            [starts, goals].map(|points| Vec::from_iter(points.into_iter().map(Some)));
        cx.offload(move |cpu, _| labels.costs(cpu, &starts, &goals)).await
    }
}

impl Walker<Cpu> for Landmarks {
    type Index = LinkFields;

    async fn walk(cx: &mut OnCpu<'_>, batch: Batch) -> Result<()> {
        walk_by_landmarks(cx, batch).await
    }

    async fn costs(
        cx: &mut OnCpu<'_>,
        starts: Vec<Point>,
        goals: Vec<Point>,
    ) -> Result<Vec<Vec<u32>>> {
        costs_from_fields(cx, starts, goals).await
    }
}

async fn walk_by_landmarks<B: Send>(cx: &mut Context<'_, Layer, B>, batch: Batch) -> Result<()>
where
    Landmarks: Solver<Layer, B>,
{
    let landmarks = cx.index().await?;
    Landmarks.solve(cx, landmarks, batch).await
}

async fn costs_from_fields<B: Send>(
    cx: &mut Context<'_, Layer, B>,
    starts: Vec<Point>,
    goals: Vec<Point>,
) -> Result<Vec<Vec<u32>>> {
    let fields = cx.host_index::<LinkFields>().await?;
    cx.offload(move |cpu, _| fields.costs(cpu, &starts, &goals)).await
}

impl Index<Layer, Cpu> for LinkFields {
    fn estimate(layer: &Layer, n_threads: usize) -> Estimate {
        let n_each = (2 * layer.links().all().len()).div_ceil(n_threads);
        Estimate { bytes: Self::bytes_for(layer), seconds: n_each as f64 * cells(layer) * 35e-9 }
    }

    async fn build(cx: &mut OnCpu<'_>) -> Result<Self> {
        cx.offload(Self::new).await?.ok_or(Error::Stopped)
    }
}

/// The table of the links, as `W` works it out.
struct Table<W>(LinkCosts, PhantomData<W>);

impl<B: Send + 'static, W: Walker<B>> Index<Layer, B> for Table<W> {
    fn estimate(layer: &Layer, _: usize) -> Estimate {
        let n_links = layer.links().all().len();
        let nanos = (n_links as f64).powi(2) * (100.0 + n_links as f64 / 4.0);
        Estimate { bytes: LinkCosts::bytes_for(n_links), seconds: nanos * 1e-9 }
    }

    async fn build(cx: &mut Context<'_, Layer, B>) -> Result<Self> {
        let (froms, tos) = ends_of_links(cx.space());
        let walks = W::costs(cx, tos, froms).await?;
        cx.offload(move |_, layer| Self(LinkCosts::new(layer.links().all(), &walks), PhantomData))
            .await
    }
}

fn ends_of_links(layer: &Layer) -> (Vec<Point>, Vec<Point>) {
    layer.links().all().iter().map(|link| (link.from, link.to)).unzip()
}

impl<W: Walker<Cpu>> Solver<Layer, Cpu> for ByWalks<W> {
    type Index = W::Index;

    async fn solve(&self, cx: &mut OnCpu<'_>, _pinned: Arc<W::Index>, batch: Batch) -> Result<()> {
        by_walks::<_, W>(cx, batch).await
    }
}

async fn by_walks<B: Send + 'static, W: Walker<B>>(
    cx: &mut Context<'_, Layer, B>,
    batch: Batch,
) -> Result<()> {
    let (table, n_ends) = (cx.index::<Table<W>>().await?, 2 * cx.space().links().all().len());
    let parts = batch.queries().chunks(MOST_COSTS / n_ends);
    for queries in parts.take_while(|_| !batch.sink.is_closed()) {
        let choices = choices(cx, table.clone(), queries).await?;
        let n_expansions = answer::<B, W>(cx, queries, choices, &batch.sink).await?;
        batch.sink.advance(queries.len(), n_expansions + (queries.len() * n_ends) as u64);
    }
    Ok(())
}

/// For each of `queries`, its best paths by way of links.
async fn choices<B: Send + 'static, W: Walker<B>>(
    cx: &mut Context<'_, Layer, B>,
    table: Arc<Table<W>>,
    queries: &[Query],
) -> Result<Vec<Option<Choices>>> {
    let (starts, goals) = queries.iter().map(|query| (query.start, query.goal)).unzip();
    let (froms, tos) = ends_of_links(cx.space());
    let (to_links, from_links) =
        (W::costs(cx, starts, froms).await?, W::costs(cx, tos, goals).await?);
    let queries = Vec::from_iter(queries.iter().copied().enumerate());
    let choose = move |&(ix, Query { start, goal, bound, .. }): &(usize, _)| {
        let firsts = Vec::from_iter(to_links.iter().map(|column| column[ix]));
        table.0.choices([start, goal], &firsts, &from_links[ix], bound)
    };
    cx.offload(move |cpu, _| cpu.threads.map(&queries, 64, choose)).await
}

/// Answers each of `queries` with its walk if that costs no more than its `choices`, and else with one of those.
/// Returns the number of expansions.
async fn answer<B: Send + 'static, W: Walker<B>>(
    cx: &mut Context<'_, Layer, B>,
    queries: &[Query],
    mut choices: Vec<Option<Choices>>,
    sink: &Sink,
) -> Result<u64> {
    let direct = queries.iter().zip(&choices).map(|(query, choices)| {
        ([query.start, query.goal], choices.as_ref().map_or(query.bound, |it| it.cost))
    });
    let (direct, n_expansions) = walks::<B, W>(cx, Vec::from_iter(direct)).await?;
    let (mut pairs, mut places) = (Vec::new(), HashMap::default());
    for (choices, walk) in choices.iter_mut().zip(direct.iter()) {
        choices.take_if(|it| {
            walk.cost().is_some() || it.walks().nth(it.n_links + MOST_SPARE_WALKS).is_some()
        });
        for ends in choices.iter().flat_map(Choices::walks) {
            places.entry(ends).or_insert_with(|| {
                pairs.push((ends, Cost::MAX.0));
                pairs.len() - 1
            });
        }
    }
    let ((parts, n_more), mut path) = (walks::<B, W>(cx, pairs).await?, PathBuilder::default());
    sink.write(|writer| {
        writer.copy(queries.iter().map(|query| query.request_ix as usize), direct.iter());
        for (query, choices) in queries.iter().zip(&choices) {
            if let Some(choices) = choices {
                choices.choose(
                    |ends| parts.get(places[&ends]).expect("each pair has an answer"),
                    &mut path,
                );
                writer.answer_built(query.request_ix as usize, Cost(choices.cost), &path);
            }
        }
    });
    Ok(n_expansions + n_more)
}

/// The walk between each of `pairs`, if there is one within its bound, and the number of expansions.
async fn walks<B: Send + 'static, W: Walker<B>>(
    cx: &mut Context<'_, Layer, B>,
    pairs: Vec<([Point; 2], u32)>,
) -> Result<(Paths, u64)> {
    let batch = batch_of_walks(cx.space(), pairs);
    let sink = batch.sink.clone();
    if !batch.range.is_empty() {
        W::walk(cx, batch).await?;
    }
    Ok((sink.take(), sink.n_expansions()))
}

/// The queries of those `pairs` that need a search. Its sink has the answers to the others.
fn batch_of_walks(layer: &Layer, pairs: Vec<([Point; 2], u32)>) -> Batch {
    let (sink, mut queries) = (Sink::blank(pairs.len()), Vec::new());
    sink.write(|writer| {
        for (([start, goal], bound), request_ix) in pairs.into_iter().zip(0..) {
            if start == goal {
                writer.answer(request_ix as usize, Status::Found, Cost(0), &[start]);
            } else if layer.may_walk(start, goal) {
                queries.push(Query { start, goal, bound, request_ix });
            }
        }
    });
    Batch::new(queries, Arc::default(), sink)
}

#[cfg(feature = "any-wgpu")]
mod gpu {
    use pathwave_core::{Gpu, ResidentLabels, ResidentLayer};
    use pathwave_model::End;

    use super::*;
    use crate::runtime::Estimator;
    use crate::runtime::gpu::OnGpu;
    use crate::solvers::field::Field;
    use crate::types::Settings;

    impl<const IS_GUIDED: bool> Solver<Layer, Gpu> for Search<IS_GUIDED> {
        type Index = ResidentLayer;

        fn least_bytes(&self, layer: &Layer, settings: Settings, most_goals: usize) -> u64 {
            Solver::<_, Gpu>::least_bytes(&Field(End::Goal), layer, settings, most_goals)
        }

        async fn solve(
            &self,
            cx: &mut OnGpu<'_>,
            resident: Arc<ResidentLayer>,
            batch: Batch,
        ) -> Result<()> {
            Solver::solve(&Field(End::Goal), cx, resident, batch).await
        }
    }

    impl<W: Walker<Gpu>> Solver<Layer, Gpu> for ByWalks<W> {
        type Index = W::Index;

        async fn solve(
            &self,
            cx: &mut OnGpu<'_>,
            _pinned: Arc<W::Index>,
            batch: Batch,
        ) -> Result<()> {
            by_walks::<_, W>(cx, batch).await
        }
    }

    impl Walker<Gpu> for Labels {
        type Index = ResidentLabels;

        async fn walk(cx: &mut OnGpu<'_>, batch: Batch) -> Result<()> {
            Ok(cx.index::<ResidentLabels>().await?.solve(cx.backend, &batch, u32::MAX).await?)
        }

        /// Each takes a query.
        async fn costs(
            cx: &mut OnGpu<'_>,
            starts: Vec<Point>,
            goals: Vec<Point>,
        ) -> Result<Vec<Vec<u32>>> {
            let pairs = goals
                .iter()
                .flat_map(|&goal| starts.iter().map(move |&start| ([start, goal], Cost::MAX.0)));
            let batch = batch_of_walks(cx.space(), pairs.collect());
            if !batch.range.is_empty() {
                cx.index::<ResidentLabels>().await?.solve(cx.backend, &batch, 1).await?;
            }
            let walks = batch.sink.take();
            let mut costs = walks.iter().map(|walk| walk.cost().map_or(u32::MAX, |cost| cost.0));
            Ok(goals.iter().map(|_| costs.by_ref().take(starts.len()).collect()).collect())
        }
    }

    /// Stands for the fields of the links, which the host keeps.
    pub(crate) struct FieldsOnHost;

    impl Index<Layer, Gpu> for FieldsOnHost {
        fn estimate(_: &Layer, _: usize) -> Estimate {
            Estimate::default()
        }

        fn prerequisites(estimator: &Estimator<'_, Layer>) -> f64 {
            estimator.seconds_on_host::<LinkFields>()
        }

        async fn build_prerequisites(cx: &mut OnCpu<'_>) -> Result<()> {
            cx.index::<LinkFields>().await.map(drop)
        }

        async fn build(cx: &mut OnGpu<'_>) -> Result<Self> {
            cx.host_index::<LinkFields>().await.map(|_| Self)
        }
    }

    impl Walker<Gpu> for Landmarks {
        type Index = FieldsOnHost;

        async fn walk(cx: &mut OnGpu<'_>, batch: Batch) -> Result<()> {
            walk_by_landmarks(cx, batch).await
        }

        async fn costs(
            cx: &mut OnGpu<'_>,
            starts: Vec<Point>,
            goals: Vec<Point>,
        ) -> Result<Vec<Vec<u32>>> {
            costs_from_fields(cx, starts, goals).await
        }
    }
}
