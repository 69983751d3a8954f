//! Distance labels, on layers, graphs and meshes.
//!
//! The host works out the network, its hierarchy, which tells the labels' size, and the shortcuts. Both
//! backends fill in their labels from those. After an edit each is repaired from the one before, but
//! the GPU fills in all of its labels again.

use std::sync::Arc;

use pathwave_cpu::{Cpu, Tie};
use pathwave_model::graph::Graph;
use pathwave_model::labels::{Hierarchy, Labelled, Network, Shortcuts, dissect};
use pathwave_model::mesh::NavMesh;
use pathwave_model::{Batch, Layer, Query, jps};

use super::astar::length;
use super::pairs;
use crate::runtime::{
    AfterEdit, Context, Estimate, Estimator, Index, Join, Method, OnCpu, Pinned, Sample, Selection,
    Solver, Work,
};
use crate::types::{Algorithm, Error, Result};

pub(crate) struct Labels;

/// Numbers that the time and the memory of a build follow.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    n_cells: f64,
    n_vertices: f64,
    n_entries: f64,
    most_hubs: f64,
}

/// A kind of space, as its labels see it.
pub(crate) trait Kind: Labelled {
    type Tie: Tie;
    /// Whether an edit leaves enough of them to be worth a repair.
    const IS_REPAIRED: bool = true;

    /// A low guess, which takes no time.
    fn guess(&self) -> Size;
}

impl Kind for Layer {
    type Tie = u8;

    fn guess(&self) -> Size {
        Size::guess(self.extent().area(), self.n_corners(), 2.0 * (self.n_islands() as f64).sqrt())
    }
}

impl Kind for Graph {
    type Tie = u32;

    fn guess(&self) -> Size {
        let n_cycles = (self.n_arcs() / 2).saturating_sub(self.n_nodes() as usize);
        Size::guess(0, self.n_nodes() as usize, (n_cycles as f64).sqrt() / 4.0)
    }
}

impl Kind for NavMesh {
    type Tie = u32;
    const IS_REPAIRED: bool = false;

    fn guess(&self) -> Size {
        // Finding the arcs of a corner takes about as long as scanning this many cells.
        let (n_corners, n_cells_each) = (self.n_corners() as usize, 400);
        let n_more = 2.0 * (n_corners as f64).sqrt() + 6.0 * (self.n_islands() as f64).sqrt();
        Size::guess(n_cells_each * n_corners, n_corners, n_more)
    }
}

const fn repaired<S: Kind>(least: f64, slope: f64) -> AfterEdit {
    if S::IS_REPAIRED { AfterEdit::Repaired { least, slope } } else { AfterEdit::Dropped }
}

impl Size {
    /// Even a tree has some hubs. Separators must cut each cycle, and add `n_more`.
    fn guess(n_cells: usize, n_vertices: usize, n_more: f64) -> Self {
        let (n_vertices, most_hubs) = (n_vertices as f64, 16.0 + n_more);
        Self { n_cells: n_cells as f64, n_vertices, n_entries: n_vertices * most_hubs, most_hubs }
    }

    fn of(hierarchy: &Hierarchy) -> Self {
        let (n_vertices, n_entries) = (hierarchy.vertices.len() as f64, hierarchy.n_entries as f64);
        Self { n_cells: 0.0, n_vertices, n_entries, most_hubs: hierarchy.most_hubs.into() }
    }

    /// That of the last hierarchy, which few edits change much, or else a guess.
    fn known<S: Kind>(estimator: &Estimator<'_, S>) -> Self {
        let guess = estimator.live.space.guess();
        estimator
            .latest::<Hierarchy>()
            .map_or(guess, |it| Self { n_cells: guess.n_cells, ..Self::of(&it) })
    }

    fn network(self, n_threads: usize) -> Estimate {
        let nanos = 12.0 * self.n_cells + 800.0 * self.n_vertices;
        Estimate {
            bytes: (5.0 * self.n_cells + 50.0 * self.n_vertices) as u64,
            seconds: shared(nanos, n_threads),
        }
    }

    fn hierarchy(self, n_threads: usize) -> Estimate {
        let nanos = 1000.0 * self.n_vertices * (2.0 + self.n_vertices).log2();
        Estimate { bytes: (50.0 * self.n_vertices) as u64, seconds: shared(nanos, n_threads) }
    }

    /// They are kept only where there is room to spare.
    fn shortcuts(self, n_threads: usize) -> Estimate {
        let nanos = 1000.0 * self.n_vertices + 0.4 * self.most_hubs.powi(3);
        Estimate { bytes: 0, seconds: shared(nanos, n_threads) }
    }

    fn labels<S: Kind>(self, n_threads: usize) -> Estimate {
        let bytes = self.n_entries as u64 * (4 + 2 * size_of::<S::Tie>() as u64);
        Estimate { bytes, seconds: 200e-6 + shared(15.0 * self.n_entries, n_threads) }
    }
}

/// The top of the tree gives few threads work.
fn shared(nanos: f64, n_threads: usize) -> f64 {
    nanos * 1e-9 / (n_threads as f64).powf(0.7)
}

pub(super) fn check_size(space: &impl Kind) -> Result<()> {
    let is_too_large = space.guess().n_entries > Hierarchy::MAX_ENTRIES as f64;
    if is_too_large { Err(Error::LabelsTooLarge) } else { Ok(()) }
}

impl Method<Layer> for Labels {
    fn check(&self, layer: &Layer) -> Result<()> {
        jps::check(layer).map_err(Error::Labels)?;
        check_size(layer)
    }

    fn suits_overlays(&self) -> bool {
        false
    }

    /// A unit is a vertex: an end of the query, or one on its path.
    fn work(&self, _: &Layer, sample: &Sample<'_>) -> Work {
        sample.work(|search| 20.0 + 0.2 * length(search) + 8.0 * search.goals.len() as f64)
    }

    fn select(&self, selection: Selection<'_, '_, Layer>) -> (Vec<Query>, Option<Join<Layer>>) {
        (Vec::new(), pairs::step_off_walls(selection))
    }
}

impl Method<Graph> for Labels {
    fn check(&self, graph: &Graph) -> Result<()> {
        if graph.n_nodes() > Hierarchy::MAX_NODES {
            Err(Error::LabelsTooLarge)
        } else {
            check_size(graph)
        }
    }

    fn work(&self, graph: &Graph, sample: &Sample<'_>) -> Work {
        sample.work(|search| 0.6 * f64::from(graph.n_nodes()).sqrt() + search.goals.len() as f64)
    }
}

impl<S: Kind> Index<S, Cpu> for Network {
    const AFTER_EDIT: AfterEdit = repaired::<S>(0.25, 2.0);
    const IS_OUTLINE: bool = true;

    fn estimate(space: &S, n_threads: usize) -> Estimate {
        space.guess().network(n_threads)
    }

    fn bytes(&self) -> Option<u64> {
        Some(self.n_bytes())
    }

    async fn build(cx: &mut OnCpu<'_, S>) -> Result<Self> {
        let (budget, room) = (cx.host.budget, cx.host.room());
        match cx.offload(|_, space| space.network_bytes()).await? {
            Some(bytes) if bytes > Hierarchy::MAX_ENTRIES => Err(Error::LabelsTooLarge),
            Some(bytes) if bytes > room => {
                Err(Error::HostBudgetTooSmall { needed: cx.host.bytes(true) + bytes, budget })
            }
            _ => cx.offload(move |cpu, space| cpu.threads.install(|| space.network(room))).await,
        }
    }

    async fn repair(
        self: Arc<Self>,
        cx: &mut OnCpu<'_, S>,
        changes: Vec<S::Change>,
    ) -> Result<Self> {
        cx.offload(move |cpu, space| cpu.threads.install(|| space.network_after(&self, &changes)))
            .await
    }
}

impl<S: Kind> Index<S, Cpu> for Hierarchy {
    const AFTER_EDIT: AfterEdit = repaired::<S>(0.015, 0.1);
    const IS_OUTLINE: bool = true;

    fn estimate(space: &S, n_threads: usize) -> Estimate {
        space.guess().hierarchy(n_threads)
    }

    fn sure_estimate(estimator: &Estimator<'_, S>) -> Option<Estimate> {
        Some(Size::known(estimator).hierarchy(estimator.n_threads))
    }

    fn prerequisites(estimator: &Estimator<'_, S>) -> f64 {
        estimator.seconds_on_host::<Network>()
    }

    fn bytes(&self) -> Option<u64> {
        Some(self.n_bytes())
    }

    async fn build(cx: &mut OnCpu<'_, S>) -> Result<Self> {
        let network = cx.index::<Network>().await?;
        let (bytes, budget) = (Self::least_bytes(&network), cx.host.budget);
        if cx.settings.algorithm == Algorithm::Auto && bytes > cx.host.room() {
            return Err(Error::HostBudgetTooSmall { needed: cx.host.bytes(true) + bytes, budget });
        }
        let work = move || {
            let branches = dissect(&network);
            let hierarchy = Self::new(network, &branches);
            let (n_vertices, bytes) = (branches.len(), hierarchy.label_bytes());
            let own = hierarchy.n_bytes() + hierarchy.network.n_bytes();
            log::info!(
                "the labels of {n_vertices} vertices take {bytes} bytes, and their hierarchy {own}"
            );
            hierarchy
        };
        cx.offload(move |cpu, _| cpu.threads.install(work)).await
    }

    async fn repair(self: Arc<Self>, cx: &mut OnCpu<'_, S>, _: Vec<S::Change>) -> Result<Self> {
        let network = cx.index::<Network>().await?;
        cx.offload(move |cpu, _| self.repaired(network, &cpu.threads)).await
    }
}

async fn hierarchy<S: Kind, B: Send>(cx: &mut Context<'_, S, B>) -> Result<Arc<Hierarchy>> {
    let hierarchy = cx.host_index::<Hierarchy>().await?;
    (hierarchy.n_entries <= Hierarchy::MAX_ENTRIES)
        .then_some(hierarchy)
        .ok_or(Error::LabelsTooLarge)
}

impl<S: Kind> Index<S, Cpu> for Shortcuts {
    const AFTER_EDIT: AfterEdit = repaired::<S>(0.4, 4.0);

    fn estimate(space: &S, n_threads: usize) -> Estimate {
        space.guess().shortcuts(n_threads)
    }

    fn sure_estimate(estimator: &Estimator<'_, S>) -> Option<Estimate> {
        Some(Size::known(estimator).shortcuts(estimator.n_threads))
    }

    fn prerequisites(estimator: &Estimator<'_, S>) -> f64 {
        estimator.seconds_on_host::<Hierarchy>()
    }

    fn bytes(&self) -> Option<u64> {
        Some(self.n_bytes())
    }

    async fn build(cx: &mut OnCpu<'_, S>) -> Result<Self> {
        shortcuts_after(cx, None).await
    }

    async fn repair(self: Arc<Self>, cx: &mut OnCpu<'_, S>, _: Vec<S::Change>) -> Result<Self> {
        shortcuts_after(cx, Some(self)).await
    }
}

async fn shortcuts_after<S: Kind>(
    cx: &mut OnCpu<'_, S>,
    older: Option<Arc<Shortcuts>>,
) -> Result<Shortcuts> {
    let hierarchy = hierarchy(cx).await?;
    cx.offload(move |cpu, _| cpu.threads.install(|| Shortcuts::new(hierarchy, older.as_deref())))
        .await
}

impl<S: Kind> Index<S, Cpu> for pathwave_cpu::Labels<S::Tie> {
    const AFTER_EDIT: AfterEdit = repaired::<S>(0.5, 4.0);

    fn estimate(space: &S, n_threads: usize) -> Estimate {
        space.guess().labels::<S>(n_threads)
    }

    fn sure_estimate(estimator: &Estimator<'_, S>) -> Option<Estimate> {
        let hierarchy = estimator.latest::<Hierarchy>()?;
        // Labels pin their hierarchy. If only the cache and this function hold it, it still counts as room.
        let is_pinned = Arc::strong_count(&hierarchy) > 2;
        let bytes = hierarchy.label_bytes() + if is_pinned { 0 } else { hierarchy.n_bytes() };
        Some(Estimate { bytes, ..Size::of(&hierarchy).labels::<S>(estimator.n_threads) })
    }

    fn prerequisites(estimator: &Estimator<'_, S>) -> f64 {
        estimator.seconds_on_host::<Shortcuts>()
    }

    async fn outline(cx: &mut OnCpu<'_, S>) -> Result<Option<Pinned>> {
        Ok(Some(hierarchy(cx).await?))
    }

    fn bytes(&self) -> Option<u64> {
        Some(self.n_bytes())
    }

    async fn build(cx: &mut OnCpu<'_, S>) -> Result<Self> {
        labels_after(cx, None).await
    }

    async fn repair(self: Arc<Self>, cx: &mut OnCpu<'_, S>, _: Vec<S::Change>) -> Result<Self> {
        labels_after(cx, Some(self)).await
    }
}

async fn labels_after<S: Kind>(
    cx: &mut OnCpu<'_, S>,
    older: Option<Arc<pathwave_cpu::Labels<S::Tie>>>,
) -> Result<pathwave_cpu::Labels<S::Tie>> {
    let shortcuts = cx.index::<Shortcuts>().await?;
    cx.offload(move |cpu, _| pathwave_cpu::Labels::new(cpu, &shortcuts, older.as_deref())).await
}

/// A space whose queries name their ends by cells or by nodes.
pub(crate) trait Discrete: Kind {}

impl Discrete for Layer {}
impl Discrete for Graph {}

impl<S: Discrete> Solver<S, Cpu> for Labels {
    type Index = pathwave_cpu::Labels<S::Tie>;

    async fn solve(
        &self,
        cx: &mut OnCpu<'_, S>,
        labels: Arc<Self::Index>,
        batch: Batch,
    ) -> Result<()> {
        let most_points = cx.settings.points_to_find() as usize;
        cx.offload(move |cpu, _| labels.solve(cpu, &batch, most_points)).await
    }
}

#[cfg(feature = "any-wgpu")]
mod gpu {
    use pathwave_core::{Gpu, ResidentLabels};

    use super::*;
    use crate::runtime::gpu::OnGpu;

    fn seconds(size: Size) -> f64 {
        2e-3 + 1e-9 * size.n_entries
    }

    impl<S: Kind> Index<S, Gpu> for ResidentLabels {
        const N_BUFFERS: u64 = Self::N_BUFFERS;

        fn estimate(space: &S, n_threads: usize) -> Estimate {
            Estimate { seconds: seconds(space.guess()), ..space.guess().labels::<S>(n_threads) }
        }

        fn sure_estimate(estimator: &Estimator<'_, S>) -> Option<Estimate> {
            let hierarchy = estimator.latest::<Hierarchy>()?;
            Some(Estimate {
                bytes: Self::bytes_for(&hierarchy),
                seconds: seconds(Size::of(&hierarchy)),
            })
        }

        fn prerequisites(estimator: &Estimator<'_, S>) -> f64 {
            estimator.seconds_on_host::<Shortcuts>()
        }

        async fn build_prerequisites(cx: &mut OnCpu<'_, S>) -> Result<()> {
            cx.index::<Shortcuts>().await.map(drop)
        }

        fn bytes(&self) -> Option<u64> {
            Some(self.n_bytes())
        }

        async fn outline(cx: &mut OnGpu<'_, S>) -> Result<Option<Pinned>> {
            Ok(Some(hierarchy(cx).await?))
        }

        async fn build(cx: &mut OnGpu<'_, S>) -> Result<Self> {
            let hierarchy = hierarchy(cx).await?;
            cx.host.make_room(0);
            let (needed, budget) = (cx.host.bytes(true), cx.host.budget);
            if needed > budget {
                return Err(Error::HostBudgetTooSmall { needed, budget });
            }
            Self::make_room(cx.backend, &hierarchy)?;
            let shortcuts = cx.host_index::<Shortcuts>().await?;
            Ok(Self::new(cx.backend, &shortcuts).await?)
        }
    }

    impl<S: Discrete> Solver<S, Gpu> for Labels {
        type Index = ResidentLabels;

        async fn solve(
            &self,
            cx: &mut OnGpu<'_, S>,
            labels: Arc<ResidentLabels>,
            batch: Batch,
        ) -> Result<()> {
            Ok(labels.solve(cx.backend, &batch, cx.settings.points_to_find()).await?)
        }
    }
}
