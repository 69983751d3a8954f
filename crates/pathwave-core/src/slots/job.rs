//! The job that feeds queries to one kernel, with two launches in flight.

use std::borrow::Cow;
use std::mem::offset_of;

use bytemuck::Pod;
use pathwave_model::{Query, Sink, Threads};

use super::collector::Collector;
use super::workspace::{
    POINTS_PER_RECORD, SLOTS_HEADER_BYTES, SlotLayout, Workspace, output_bytes,
};
use crate::device::{Bindings, Buffer, Commands, Dispatch, Kernel, Stamp};
use crate::job::{Demand, Grant, Job, Load};
use crate::shaders::slots::runner::{OutputHeader, Record, Schedule};
use crate::{AdapterKind, Gpu, Result};

/// About the microseconds that a launch takes.
const WORK_PER_SLICE: u32 = 2000;
/// lavapipe ends all loops of an invocation after 65,535 iterations, and a unit has up to 100.
const WORK_PER_SOFTWARE_SLICE: u32 = 400;
/// Queries that outgrow their slots run again in ones this many times as large.
pub(crate) const GROWTH: u64 = 4;

/// A kernel, and all that it needs beside its queries.
pub(crate) struct SlotKernel<'a, P> {
    pub layout: SlotLayout,
    pub params: P,
    /// The bindings after the parameters. `None` stands for the slots' own memory: the last two
    /// bindings can be the two `extra_bytes` of the layout.
    pub buffers: &'a [Option<&'a Buffer>],
}

/// The [`buffers`](SlotKernel::buffers) of a kernel, with the slots' `extras` in the gaps.
pub(super) fn own_or_given<'a>(
    extras: &'a [Buffer; 2],
    buffers: &'a [Option<&'a Buffer>],
) -> impl Iterator<Item = &'a Buffer> {
    let own = |ix| &extras[ix + extras.len() - buffers.len()];
    buffers.iter().enumerate().map(move |(ix, given)| given.unwrap_or_else(|| own(ix)))
}

/// Runs `queries` in slots for `capacity` items, and those that outgrow them in ever larger ones.
/// `on_outgrown` is told each capacity that was too small, and for how many.
pub(crate) async fn solve_growing<'a, P: Pod + Send + Sync>(
    gpu: &mut Gpu,
    mut capacity: u64,
    kernel_for: impl Fn(u64) -> SlotKernel<'a, P>,
    mut queries: Cow<'_, [Query]>,
    sink: &Sink,
    mut on_outgrown: impl FnMut(u64, usize),
) -> Result<()> {
    loop {
        queries = solve(gpu, kernel_for(capacity), &queries, sink).await?.into();
        if queries.is_empty() {
            return Ok(());
        }
        on_outgrown(capacity, queries.len());
        capacity *= GROWTH;
    }
}

/// Runs `queries` to their ends, and returns those that outgrew their slots.
async fn solve<P: Pod + Send + Sync>(
    gpu: &mut Gpu,
    SlotKernel { layout, params, buffers }: SlotKernel<'_, P>,
    queries: &[Query],
    sink: &Sink,
) -> Result<Vec<Query>> {
    if queries.is_empty() {
        return Ok(Vec::new());
    }
    let (kernel, workspace) =
        (gpu.kernel(layout.kernel)?, Workspace::take(gpu, layout, queries.len()).await?);
    let Workspace {
        schedule,
        queries: ring,
        slots,
        output,
        scratch,
        params: uniform,
        extras,
        plan,
        ..
    } = &workspace;
    gpu.write(uniform, 0, &[params]).await?;
    let mut all = vec![schedule, ring, slots, output, scratch, uniform];
    all.extend(own_or_given(extras, buffers));
    let usual_work =
        if gpu.kind() == AdapterKind::Software { WORK_PER_SOFTWARE_SLICE } else { WORK_PER_SLICE };
    let mut job = Slots {
        bindings: gpu.device.bind(&kernel, &all)?,
        kernel,
        workspace: &workspace,
        layout,
        n_slots: plan.slots_for(layout).min(layout.most_slots(gpu)).min(queries.len() as u64)
            as u32,
        work_per_slice: gpu.tuning.steps_per_slice.unwrap_or(usual_work).max(1),
        most_points: gpu.tuning.output_words.map_or(u64::MAX, u64::from).min(plan.n_points),
        wanted_points: 64 * queries.len().min(1 << 14) as u64,
        queries,
        n_delivered: 0,
        n_launched: 0,
        collector: Collector::default(),
        threads: gpu.threads.clone(),
        sink,
    };
    gpu.run(&mut job).await?;
    let (outgrown, bytes) = (job.collector.outgrown, plan.bytes());
    gpu.keep_idle(workspace, bytes);
    let candidates = queries.iter().take_while(|_| !outgrown.is_empty());
    Ok(candidates.filter(|query| outgrown.contains(&query.request_ix)).copied().collect())
}

struct Slots<'a> {
    kernel: Kernel,
    bindings: Bindings,
    workspace: &'a Workspace,
    layout: SlotLayout,
    n_slots: u32,
    work_per_slice: u32,
    most_points: u64,
    /// Each launch copies all the output that it was offered, so it is offered what it seems to need.
    wanted_points: u64,
    queries: &'a [Query],
    n_delivered: usize,
    n_launched: usize,
    collector: Collector,
    threads: Threads,
    sink: &'a Sink,
}

impl Job for Slots<'_> {
    fn demand(&self, n_in_flight: usize) -> Option<Demand> {
        // After a few queries, a second launch would find nothing to do.
        let n_left = self.queries.len() - self.collector.n_done;
        let depth = n_left.div_ceil(self.n_slots as usize).min(self.workspace.staging.len());
        let load = Load::Slots.after(self.n_launched);
        (n_in_flight < depth).then_some(Demand {
            load,
            count: self.work_per_slice,
            units_each: 1.0,
        })
    }

    fn record(&mut self, commands: &mut Commands<'_>, Grant { count, .. }: Grant) {
        let Self { workspace, layout, n_slots, n_delivered, .. } = *self;
        let end = self.queries.len().min(self.collector.n_done + workspace.plan.n_queries as usize);
        let n_points = self
            .wanted_points
            .min(self.most_points)
            .max(layout.record_points)
            .next_multiple_of(POINTS_PER_RECORD);
        let schedule = Schedule {
            query_mask: workspace.plan.n_queries as u32 - 1,
            n_tickets: end as u32,
            max_records: (n_points / POINTS_PER_RECORD) as u32,
            max_points: n_points as u32,
            work_per_slice: count,
        };
        commands.write_ring(
            &workspace.queries,
            n_delivered as u32,
            &self.queries[n_delivered..end],
        );
        commands.write(&workspace.schedule, 0, &[schedule]);
        if self.n_launched == 0 {
            commands.clear(
                &workspace.slots,
                SLOTS_HEADER_BYTES + u64::from(n_slots) * layout.kernel.slot_bytes(),
            );
            if layout.needs_zeroed_scratch {
                commands.clear(&workspace.scratch, u64::from(n_slots) * layout.scratch_bytes);
            }
        }
        commands.clear(&workspace.output, output_bytes(0));
        commands.run(&self.bindings, [Dispatch::new(&self.kernel, n_slots)]);
        let stamp = Stamp { offset: offset_of!(OutputHeader, n_groups_done), expected: n_slots };
        let staging = &workspace.staging[self.n_launched % workspace.staging.len()];
        commands.read_back(&workspace.output, 0..output_bytes(n_points), staging, Some(stamp));
        (self.n_delivered, self.n_launched) = (end, self.n_launched + 1);
    }

    fn absorb(&mut self, words: &[u32]) -> Result<()> {
        const RECORD_WORDS: usize = size_of::<Record>() / 4;
        let (header, body) = words.split_at(size_of::<OutputHeader>() / 4);
        let header: &OutputHeader = bytemuck::from_bytes(bytemuck::cast_slice(header));
        let max_records = body.len() / (RECORD_WORDS + POINTS_PER_RECORD as usize);
        let (records, points) = body.split_at(RECORD_WORDS * max_records);
        let offered = points.len() as u64;
        let records = &bytemuck::cast_slice(records)[..max_records.min(header.n_records as usize)];
        let points = &bytemuck::cast_slice(points)[..points.len().min(header.n_points as usize)];

        let n_ended = |collector: &Collector| collector.n_done - collector.outgrown.len();
        let n_before = n_ended(&self.collector);
        self.sink.write(|writer| self.collector.collect(records, points, &self.threads, writer));
        self.sink.advance(n_ended(&self.collector) - n_before, header.n_expansions.into());
        let used = u64::from(header.n_points).max(u64::from(header.n_records) * POINTS_PER_RECORD);
        self.wanted_points =
            if used > offered { 2 * used } else { (used + used / 4).max(offered / 2) };
        Ok(())
    }
}
