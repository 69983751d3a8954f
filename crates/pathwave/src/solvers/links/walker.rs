//! What labels and landmarks know where there are links: walks, and the costs of those to and from each link.

use std::sync::Arc;

use pathwave_cpu::{Cpu, LinkFields};
use pathwave_model::{Batch, Cost, Layer, Point, Query, Sink, Status};

use crate::runtime::{Context, Estimate, Index, OnCpu, Solver};
use crate::solvers::field::cells;
use crate::solvers::labels::Labels;
use crate::solvers::landmarks::{Landmarks, MANY};
use crate::types::{Error, Result};

/// A method that finds walks on the backend `B`.
pub(crate) trait Walker<B: Send + 'static>: Send + Sync + Sized + 'static {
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

impl Walker<Cpu> for Landmarks<true> {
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
    Landmarks<true>: Solver<Layer, B>,
{
    let landmarks = cx.index().await?;
    MANY.solve(cx, landmarks, batch).await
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

/// The queries of those `pairs` that need a search. Its sink has the answers to the others.
pub(super) fn batch_of_walks(layer: &Layer, pairs: Vec<([Point; 2], u32)>) -> Batch {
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
    use pathwave_core::{Gpu, ResidentLabels};

    use super::*;
    use crate::runtime::gpu::OnGpu;
    use crate::solvers::on_host::OnHost;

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

    impl Walker<Gpu> for Landmarks<true> {
        type Index = OnHost<LinkFields>;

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
