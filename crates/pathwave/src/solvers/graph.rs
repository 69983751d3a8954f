//! The methods on graphs: best-first search under three heuristics, and shortest-path trees.

use std::marker::PhantomData;
use std::sync::Arc;

use pathwave_cpu::{Cpu, graph};
use pathwave_model::graph::{Graph, GraphChange, GraphHeuristic};
use pathwave_model::landmarks::{LandmarkCosts, N_LANDMARKS, Scale};
use pathwave_model::{Batch, End, Goals, Query, Space};

use crate::runtime::{Estimate, Index, Method, OnCpu, Sample, Solver, Work};
use crate::types::Result;

/// What steers a search.
pub(crate) trait Heuristic: Send + Sync + Sized + 'static {
    const N_TREES: usize = 0;

    fn new(graph: &Graph) -> Self;

    fn heuristic<'a>(&'a self, graph: &'a Graph) -> GraphHeuristic<'a>;

    /// A guess at the share of the nodes that a search expands.
    fn share(graph: &Graph) -> f64;
}

pub(crate) struct Blind;
pub(crate) struct Positions;
pub(crate) struct LandmarkTable(Scale, Vec<LandmarkCosts>);

impl Heuristic for Blind {
    fn new(_: &Graph) -> Self {
        Self
    }

    fn heuristic<'a>(&'a self, _: &'a Graph) -> GraphHeuristic<'a> {
        GraphHeuristic::Blind
    }

    fn share(_: &Graph) -> f64 {
        0.5
    }
}

impl Heuristic for Positions {
    fn new(_: &Graph) -> Self {
        Self
    }

    fn heuristic<'a>(&'a self, graph: &'a Graph) -> GraphHeuristic<'a> {
        graph.positions().map_or(GraphHeuristic::Blind, GraphHeuristic::Positions)
    }

    fn share(graph: &Graph) -> f64 {
        if graph.positions().is_some() { 0.25 } else { 0.5 }
    }
}

impl Heuristic for LandmarkTable {
    const N_TREES: usize = N_LANDMARKS + 1;

    fn new(graph: &Graph) -> Self {
        let (scale, costs) = graph::landmarks(graph);
        Self(scale, costs)
    }

    fn heuristic<'a>(&'a self, _: &'a Graph) -> GraphHeuristic<'a> {
        GraphHeuristic::Landmarks(self.0, &self.1)
    }

    fn share(_: &Graph) -> f64 {
        0.06
    }
}

pub(crate) struct BestFirst<H>(PhantomData<H>);
pub(super) struct Trees;

pub(super) const A_STAR: BestFirst<Positions> = BestFirst(PhantomData);
pub(super) const DIJKSTRA: BestFirst<Blind> = BestFirst(PhantomData);
pub(super) const LANDMARKS: BestFirst<LandmarkTable> = BestFirst(PhantomData);

/// A heuristic in a cache.
pub(crate) struct Stored<H>(H);

impl<H: Heuristic> Method<Graph> for BestFirst<H> {
    fn work(&self, graph: &Graph, sample: &Sample<'_>) -> Work {
        let n_nodes = f64::from(graph.n_nodes());
        sample.work(|search| H::share(graph) * n_nodes + n_nodes.sqrt() + search.goals.len() as f64)
    }

    fn is_optional(&self) -> bool {
        H::N_TREES > 0
    }

    fn yields_popular(&self, _: End, graph: &Graph) -> bool {
        graph.n_nodes() <= 4096
    }
}

impl<H: Heuristic> Index<Graph, Cpu> for Stored<H> {
    const IS_LOWER_BOUND: bool = true;

    fn estimate(graph: &Graph, _: usize) -> Estimate {
        let bytes = u64::from(H::N_TREES > 0)
            * size_of::<LandmarkCosts>() as u64
            * u64::from(graph.n_nodes());
        Estimate { bytes, seconds: H::N_TREES as f64 * f64::from(graph.n_nodes()) * 70e-9 }
    }

    async fn build(cx: &mut OnCpu<'_, Graph>) -> Result<Self> {
        cx.offload(|_, graph| Self(H::new(graph))).await
    }

    fn outlasts(&self, graph: &Graph, changes: &[GraphChange]) -> bool {
        graph.keeps_bounds(changes)
    }
}

impl<H: Heuristic> Solver<Graph, Cpu> for BestFirst<H> {
    type Index = Stored<H>;

    async fn solve(
        &self,
        cx: &mut OnCpu<'_, Graph>,
        stored: Arc<Stored<H>>,
        batch: Batch,
    ) -> Result<()> {
        cx.offload(move |cpu, graph| graph::solve(cpu, graph, stored.0.heuristic(graph), &batch))
            .await
    }
}

impl Method<Graph> for Trees {
    /// An item is an arc of a path.
    fn work(&self, graph: &Graph, sample: &Sample<'_>) -> Work {
        let n_nodes = f64::from(graph.n_nodes());
        Work {
            units: sample.n_groups * n_nodes,
            n_items: sample.n_queries * n_nodes.sqrt(),
            longest: n_nodes,
        }
    }

    fn n_groups(&self, graph: &Graph, goals: &Goals, queries: &[Query]) -> Option<usize> {
        Some(graph.n_nodes() as usize).filter(|&n_nodes| goals.are_all_nodes(queries, n_nodes))
    }
}

impl Solver<Graph, Cpu> for Trees {
    type Index = ();

    async fn solve(&self, cx: &mut OnCpu<'_, Graph>, _: Arc<()>, batch: Batch) -> Result<()> {
        cx.offload(move |cpu, graph| graph::Forest::new(cpu, graph, &batch).solve(cpu)).await
    }
}

#[cfg(feature = "any-wgpu")]
mod gpu {
    use pathwave_core::{Gpu, ResidentGraph, ResidentHeuristic};

    use super::*;
    use crate::runtime::gpu::OnGpu;
    use crate::types::Settings;

    impl Index<Graph, Gpu> for ResidentGraph {
        fn estimate(graph: &Graph, _: usize) -> Estimate {
            let bytes = 36 * u64::from(graph.n_nodes()) + 8 * graph.n_arcs() as u64;
            Estimate { bytes, seconds: bytes as f64 * 1e-9 }
        }

        fn bytes(&self) -> Option<u64> {
            Some(self.n_bytes())
        }

        async fn build(cx: &mut OnGpu<'_, Graph>) -> Result<Self> {
            Ok(Self::upload(cx.backend, &cx.live.space).await?)
        }
    }

    /// The CPU chooses the landmarks, each after the one before.
    pub(crate) struct Uploaded<H>(ResidentHeuristic, PhantomData<H>);

    impl<H: Heuristic> Index<Graph, Gpu> for Uploaded<H> {
        const IS_LOWER_BOUND: bool = true;

        fn estimate(graph: &Graph, n_threads: usize) -> Estimate {
            Estimate {
                bytes: 16 * u64::from(graph.n_nodes()),
                ..Stored::<H>::estimate(graph, n_threads)
            }
        }

        async fn build(cx: &mut OnGpu<'_, Graph>) -> Result<Self> {
            let (graph, _pinned) = (cx.space(), cx.index::<ResidentGraph>().await?);
            Ok(Self(
                ResidentHeuristic::upload(cx.backend, H::new(graph).heuristic(graph)).await?,
                PhantomData,
            ))
        }

        fn outlasts(&self, graph: &Graph, changes: &[GraphChange]) -> bool {
            graph.keeps_bounds(changes)
        }
    }

    impl<H: Heuristic> Solver<Graph, Gpu> for BestFirst<H> {
        type Index = Uploaded<H>;

        fn least_bytes(&self, graph: &Graph, _: Settings, _: usize) -> u64 {
            ResidentGraph::least_bytes(graph)
        }

        async fn solve(
            &self,
            cx: &mut OnGpu<'_, Graph>,
            heuristic: Arc<Uploaded<H>>,
            batch: Batch,
        ) -> Result<()> {
            Ok(cx.index::<ResidentGraph>().await?.solve(cx.backend, &heuristic.0, &batch).await?)
        }
    }

    impl Solver<Graph, Gpu> for Trees {
        type Index = ResidentGraph;

        fn least_bytes(&self, graph: &Graph, _: Settings, _: usize) -> u64 {
            ResidentGraph::least_bytes(graph)
        }

        async fn solve(
            &self,
            cx: &mut OnGpu<'_, Graph>,
            resident: Arc<ResidentGraph>,
            batch: Batch,
        ) -> Result<()> {
            let forest = graph::Forest::new(&cx.cpu, cx.space(), &batch);
            for part in forest.parts() {
                let rows = resident
                    .cost_rows(cx.backend, &forest.goals(part.clone()), forest.nodes())
                    .await?;
                forest.follow(&cx.cpu, part, rows);
            }
            Ok(())
        }
    }
}
