//! A*, Dijkstra's algorithm and labels on a mesh.
//!
//! The host joins each query's ends to the corners, for either backend. From there on the GPU runs the
//! kernels of graphs.

use std::sync::Arc;

use pathwave_cpu::{Cpu, KnownArcs};
use pathwave_model::mesh::NavMesh;
use pathwave_model::{Batch, Guidance};

use super::labels::{Labels, check_size};
use crate::runtime::{Estimate, Index, Method, OnCpu, Sample, Solver, Work};
use crate::types::Result;

pub(crate) struct BestFirst(Guidance);

pub(super) const A_STAR: BestFirst = BestFirst(Guidance::Distance);
pub(super) const DIJKSTRA: BestFirst = BestFirst(Guidance::Blind);

impl Method<NavMesh> for BestFirst {
    fn work(&self, mesh: &NavMesh, sample: &Sample<'_>) -> Work {
        let share = if self.0 == Guidance::Distance { 0.1 } else { 0.5 };
        sample.work(|_| 1.0 + share * f64::from(mesh.n_corners()))
    }
}

impl Method<NavMesh> for Labels {
    fn check(&self, mesh: &NavMesh) -> Result<()> {
        check_size(mesh)
    }

    fn work(&self, mesh: &NavMesh, sample: &Sample<'_>) -> Work {
        sample.work(|_| 10.0 + 0.6 * f64::from(mesh.n_corners()).sqrt())
    }
}

impl Index<NavMesh, Cpu> for KnownArcs {
    fn estimate(mesh: &NavMesh, _: usize) -> Estimate {
        Estimate { bytes: 0, seconds: 5e-9 * f64::from(mesh.n_corners()) }
    }

    fn bytes(&self) -> Option<u64> {
        Some(self.n_bytes())
    }

    async fn build(cx: &mut OnCpu<'_, NavMesh>) -> Result<Self> {
        Ok(Self::new(cx.space(), cx.host.room() / 2))
    }
}

impl Solver<NavMesh, Cpu> for BestFirst {
    type Index = KnownArcs;

    async fn solve(
        &self,
        cx: &mut OnCpu<'_, NavMesh>,
        arcs: Arc<KnownArcs>,
        batch: Batch,
    ) -> Result<()> {
        let guidance = self.0;
        cx.offload(move |cpu, mesh| arcs.solve(cpu, mesh, guidance, &batch)).await
    }
}

impl Solver<NavMesh, Cpu> for Labels {
    type Index = pathwave_cpu::Labels<u32>;

    async fn solve(
        &self,
        cx: &mut OnCpu<'_, NavMesh>,
        labels: Arc<Self::Index>,
        batch: Batch,
    ) -> Result<()> {
        cx.offload(move |cpu, mesh| labels.solve_on_mesh(cpu, mesh, &batch)).await
    }
}

#[cfg(feature = "any-wgpu")]
mod gpu {
    use pathwave_core::{Gpu, ResidentGraph, ResidentHeuristic, ResidentLabels};
    use pathwave_model::Sink;
    use pathwave_model::graph::GraphHeuristic;
    use pathwave_model::labels::Network;
    use pathwave_model::mesh::Joined;

    use super::*;
    use crate::runtime::gpu::OnGpu;
    use crate::solvers::on_host::OnHost;

    /// Enough queries to fill a large GPU. Four times as many were a quarter slower.
    const MOST_JOINED: usize = 1 << 14;

    /// Hands `batch` to `solve` in parts. The host joins each while the GPU works on the one before.
    async fn in_parts(
        cx: &mut OnGpu<'_, NavMesh>,
        network: Arc<Network>,
        batch: Batch,
        n_at_once: usize,
        mut solve: impl AsyncFnMut(&mut Gpu, &Joined) -> Result<()>,
    ) -> Result<()> {
        let mut parts = batch.parts(n_at_once);
        let mut begin = |cx: &OnGpu<'_, NavMesh>| {
            let (part, network) = (parts.next()?, network.clone());
            Some(cx.spawn(move |cpu, mesh| Joined::new(mesh, &network, part, &cpu.threads)))
        };
        let mut next = begin(cx);
        while let Some(joining) = next {
            let joined = joining.await?;
            next = begin(cx);
            solve(cx.backend, &joined).await?;
            joined.finish();
        }
        Ok(())
    }

    impl Solver<NavMesh, Gpu> for Labels {
        type Index = ResidentLabels;

        async fn solve(
            &self,
            cx: &mut OnGpu<'_, NavMesh>,
            labels: Arc<ResidentLabels>,
            batch: Batch,
        ) -> Result<()> {
            let sink = batch.sink.clone();
            in_parts(cx, labels.network(), batch, MOST_JOINED, async move |gpu, joined| {
                Ok(labels.solve_joined(gpu, joined, &sink).await?)
            })
            .await
        }
    }

    impl Solver<NavMesh, Gpu> for BestFirst {
        /// The GPU finds no arcs, so its search needs them all.
        type Index = OnHost<Network>;

        async fn solve(
            &self,
            cx: &mut OnGpu<'_, NavMesh>,
            _: Arc<Self::Index>,
            batch: Batch,
        ) -> Result<()> {
            let arcs = cx.host_index::<Network>().await?;
            // Each search also meets the starts of the others, so those must be few beside the corners.
            let (mesh, guidance) = (cx.live.space.clone(), self.0);
            let n_at_once = (mesh.n_corners() as usize / 2).clamp(256, MOST_JOINED);
            in_parts(cx, arcs.clone(), batch, n_at_once, async move |gpu, joined| {
                let (graph, queries) = joined.as_graph(&mesh, &arcs)?;
                if !queries.is_empty() {
                    let positions = graph.positions().filter(|_| guidance == Guidance::Distance);
                    let heuristic =
                        positions.map_or(GraphHeuristic::Blind, GraphHeuristic::Positions);
                    let resident = ResidentGraph::upload(gpu, &graph).await?;
                    let heuristic = ResidentHeuristic::upload(gpu, heuristic).await?;
                    let sink = Sink::blank(queries.len());
                    resident
                        .solve(gpu, &heuristic, &Batch::new(queries, Arc::default(), sink.clone()))
                        .await?;
                    joined.answer_with(&sink.take(), sink.n_expansions());
                }
                Ok(())
            })
            .await
        }
    }
}
