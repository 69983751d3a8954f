//! Labels and landmarks know only walks. With the costs of the walks from each start to the links and from
//! those to each goal, the table of the links tells which to take. The walks in between are then usual queries.

use std::marker::PhantomData;
use std::sync::Arc;

use foldhash::HashMap;
use pathwave_cpu::Cpu;
use pathwave_model::links::{Choices, LinkCosts};
use pathwave_model::{Batch, Cost, Layer, PathBuilder, Paths, Point, Query, Sink};

use super::walker::{Walker, batch_of_walks};
use crate::runtime::{
    Context, Estimate, Index, Join, Method, OnCpu, Sample, Selection, Solver, Work,
};
use crate::types::{Error, Result};

/// The costs between this many queries and links are held at once.
const MOST_COSTS: usize = 1 << 22;
/// A query whose ties take this many more walks than its path has is left to A*.
const MOST_SPARE_WALKS: usize = 16;

/// A method that finds walks, and the table of the links.
pub(crate) struct ByWalks<W>(pub W);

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
    for part in batch.parts(MOST_COSTS / n_ends) {
        let queries = part.queries();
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

#[cfg(feature = "any-wgpu")]
mod gpu {
    use pathwave_core::Gpu;

    use super::*;
    use crate::runtime::gpu::OnGpu;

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
}
