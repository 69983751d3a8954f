//! Answers queries from labels, in slots.

use std::borrow::Cow;
use std::sync::Arc;

use bytemuck::cast_slice;
use pathwave_model::labels::{Hierarchy, Last, Network, Shortcuts};
use pathwave_model::mesh::Joined;
use pathwave_model::{Batch, Query, Sink};

use super::banks::{Banks, N_BANKS, Plan};
use super::fill::{self, fill};
use super::joined::JoinedEnds;
use crate::device::Buffer;
use crate::in_place::InPlaceSpec;
use crate::shaders::labels::query::{MOST_HUBS, MOST_HUBS_IF_SMALL};
use crate::shaders::labels::{self, query::Params};
use crate::slots::{self, GoalSets, InPlaceSlots, SlotKernel, SlotLayout};
use crate::{Gpu, GpuError, Result};

/// A slot holds a path of this many points, until one needs more.
const FIRST_PATH_CAPACITY: u64 = 1024;
/// Enough for the uniforms and other small buffers of a batch.
const SMALL_BYTES: u64 = 1024;

/// The labels of a layer or a graph on the GPU.
#[derive(Debug)]
pub struct ResidentLabels {
    /// Goal sets are joined to the network on the host.
    hierarchy: Arc<Hierarchy>,
    banks: Banks,
    /// The tasks that were sent to fill them in.
    n_filled: u32,
    /// The most last vertices of a lone goal.
    most_lasts: u64,
}

/// What one kernel run must have room for.
#[derive(Clone, Copy)]
struct Capacity {
    n_points: u64,
    n_lasts: u64,
}

impl Capacity {
    fn layout(self, is_graph: bool, is_large: bool) -> SlotLayout {
        SlotLayout::new(
            labels::query(is_graph, is_large),
            4 * (self.n_points + self.n_lasts),
            self.n_points,
        )
    }
}

fn most_lasts(hierarchy: &Hierarchy) -> u64 {
    hierarchy.corners().map_or(1, |corners| corners.most_lasts().min(corners.each.len())) as u64
}

/// The bytes that the lists of ends may take at once.
fn room_for_ends(gpu: &mut Gpu) -> usize {
    (gpu.room() / 4).min(gpu.device.max_binding_bytes() / 4).min(1 << 25) as usize
}

impl ResidentLabels {
    /// The most buffers that they take.
    pub const N_BUFFERS: u64 = N_BANKS as u64;

    /// The size of those that `hierarchy` lays out.
    pub fn bytes_for(hierarchy: &Hierarchy) -> u64 {
        Plan::new(hierarchy).bytes()
    }

    /// Memory in which they are built, and answer any query with up to `most_goals`.
    pub fn least_bytes(hierarchy: &Hierarchy, most_goals: usize) -> u64 {
        // A path has at most two points for each vertex, and a slot grows in steps.
        let n_vertices = hierarchy.vertices.len() as u64;
        let n_points = (slots::GROWTH * 2 * n_vertices).max(FIRST_PATH_CAPACITY);
        let slot = Capacity { n_points, n_lasts: n_vertices }.layout(true, true).least_bytes();
        let goal_set = size_of::<Last>() as u64 * n_vertices + 4 * most_goals as u64 + SMALL_BYTES;
        Self::bytes_for(hierarchy) + fill::least_bytes(hierarchy).max(slot + goal_set)
    }

    /// Fails unless the budget and the device can hold the labels that `hierarchy` lays out.
    pub fn make_room(gpu: &mut Gpu, hierarchy: &Hierarchy) -> Result<()> {
        gpu.make_room(Self::least_bytes(hierarchy, 1))?;
        Plan::new(hierarchy).bank_length(gpu)?;
        if hierarchy.most_hubs > MOST_HUBS {
            return Err(GpuError::Unsuitable("the labels are too long for the GPU".into()));
        }
        Ok(())
    }

    /// Starts to fill in the labels for `shortcuts`. Work that is submitted later sees them whole.
    pub async fn new(gpu: &mut Gpu, shortcuts: &Shortcuts) -> Result<Self> {
        let hierarchy = shortcuts.hierarchy.clone();
        Self::make_room(gpu, &hierarchy)?;
        let banks = Banks::upload(gpu, &hierarchy, Plan::new(&hierarchy)).await?;
        let n_filled = fill(gpu, shortcuts, &banks).await?;
        let labels = Self { banks, n_filled, most_lasts: most_lasts(&hierarchy), hierarchy };
        // Compiling takes longer than filling them in, and no query should wait for it.
        gpu.compile_ahead(
            labels.kernel(Capacity { n_points: 0, n_lasts: 0 }, 0, &[]).layout.kernel,
        )?;
        Ok(labels)
    }

    /// What they are the labels of.
    pub fn network(&self) -> Arc<Network> {
        self.hierarchy.network.clone()
    }

    /// Their size.
    pub fn n_bytes(&self) -> u64 {
        self.banks.each.iter().map(Buffer::bytes).sum()
    }

    /// Answers `batch`, whose starts are not blocked. A path of over `most_points` is left unfinished.
    pub async fn solve(&self, gpu: &mut Gpu, batch: &Batch, most_points: u32) -> Result<()> {
        let (room, threads) = (room_for_ends(gpu), gpu.threads.clone());
        for (part, lasts) in self.hierarchy.in_parts(batch, room / size_of::<Last>(), &threads) {
            let (mut sets, mut queries) = (GoalSets::default(), Cow::from(part.queries()));
            for query in if lasts.is_empty() { &mut [] } else { &mut queries.to_mut()[..] } {
                let (original, Some(set_ix)) = (*query, part.goals.set_ix(query)) else { continue };
                let (goals, lasts) = (part.search(&original).goals, &lasts[&set_ix]);
                let counts = [goals.len() as u32, lasts.len() as u32];
                query.goal =
                    sets.add(goals, || [&counts, cast_slice(goals), cast_slice(lasts)].concat());
            }
            let n_lasts = lasts.values().map(|it| it.len() as u64).fold(self.most_lasts, u64::max);
            let lists = gpu.upload("the goal sets", &sets.words).await?;
            self.run(gpu, queries, &lists, n_lasts, most_points, &batch.sink).await?;
        }
        Ok(())
    }

    /// Answers those queries of a mesh that go by way of corners.
    pub async fn solve_joined(&self, gpu: &mut Gpu, joined: &Joined, sink: &Sink) -> Result<()> {
        let (room, all) = (room_for_ends(gpu), Vec::from_iter(joined.queries()));
        let mut left = all.iter();
        while left.len() > 0 {
            let (mut ends, mut queries, mut n_lasts) = (JoinedEnds::default(), Vec::new(), 1);
            while ends.n_bytes() <= room
                && let Some(joined) = left.next()
            {
                queries.push(ends.add(joined));
                n_lasts = n_lasts.max(joined.lasts.len() as u64);
            }
            let lists = ends.upload(gpu).await?;
            self.run(gpu, queries.into(), &lists, n_lasts, u32::MAX, sink).await?;
        }
        Ok(())
    }

    async fn run(
        &self,
        gpu: &mut Gpu,
        queries: Cow<'_, [Query]>,
        lists: &Buffer,
        n_lasts: u64,
        most_points: u32,
        sink: &Sink,
    ) -> Result<()> {
        let buffers = self.buffers(lists);
        let kernel_for =
            |n_points| self.kernel(Capacity { n_points, n_lasts }, most_points, &buffers);
        slots::solve_growing(gpu, FIRST_PATH_CAPACITY, kernel_for, queries, sink, |_, _| {}).await
    }

    /// The least memory for [`in_place`](Self::in_place).
    pub(crate) fn least_in_place(&self, spec: InPlaceSpec) -> u64 {
        let layout = self.kernel(self.capacity_for(spec), u32::MAX, &[]).layout;
        InPlaceSlots::least_bytes(layout, spec)
    }

    /// Slots that write into `answers`, in the buffers of any `old` ones.
    pub(crate) async fn in_place(
        &self,
        old: Option<InPlaceSlots>,
        gpu: &mut Gpu,
        spec: InPlaceSpec,
        answers: &Buffer,
    ) -> Result<InPlaceSlots> {
        // There are no goal sets, but something must be bound.
        let buffers = self.buffers(&self.banks.each[0]);
        let mut kernel = self.kernel(self.capacity_for(spec), spec.most_points, &buffers);
        kernel.params.answer_words = spec.answer_words() as u32;
        if let Some(n_packed) = spec.n_packed {
            kernel.params.first_packed = 1 + spec.n_requests * spec.answer_words() as u32;
            kernel.params.n_packed = n_packed;
        }
        InPlaceSlots::refreshed(old, gpu, kernel, spec, answers).await
    }

    /// It is rounded up, so that few edits change it.
    fn capacity_for(&self, spec: InPlaceSpec) -> Capacity {
        let longest = (2 * self.hierarchy.vertices.len() as u64 + 3).next_power_of_two();
        Capacity {
            n_points: longest.min(spec.max_points.min(spec.most_points).into()),
            n_lasts: self.most_lasts.max(1).next_multiple_of(64),
        }
    }

    fn buffers<'a>(&'a self, goal_sets: &'a Buffer) -> [Option<&'a Buffer>; 4] {
        let [first, second, third] = &self.banks.each;
        [goal_sets, first, second, third].map(Some)
    }

    fn kernel<'a>(
        &self,
        capacity: Capacity,
        most_points: u32,
        buffers: &'a [Option<&'a Buffer>],
    ) -> SlotKernel<'a, Params> {
        let corners = self.hierarchy.corners();
        let layout = capacity.layout(
            corners.is_none(),
            self.banks.is_split() || self.hierarchy.most_hubs > MOST_HUBS_IF_SMALL,
        );
        let costs = corners.map(|corners| corners.costs).unwrap_or_default();
        let params = Params {
            at: self.banks.layout,
            straight_cost: costs.straight,
            diagonal_cost: costs.diagonal,
            most_straight: u32::MAX / costs.straight.max(1),
            most_diagonal: u32::MAX / costs.diagonal.max(1),
            words_across: corners.map_or(0, |corners| corners.lines[0].stride),
            most_hubs: self.hierarchy.most_hubs,
            n_filled: self.n_filled,
            most_points,
            scratch_words: (layout.scratch_bytes / 4) as u32,
            path_capacity: capacity.n_points as u32,
            ..Params::default()
        };
        SlotKernel { layout, params, buffers }
    }
}
