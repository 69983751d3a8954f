//! The job that runs a batch of searches on one workspace, with two launches in flight.

use std::borrow::Cow;
use std::mem::offset_of;

use pathwave_model::{Batch, Guidance, Heuristic, Sink};

use super::plan::{self, N_STAGING_BUFFERS, Needs};
use super::rings::Rings;
use super::shape::{Searched, Shape, UNITS_PER_STEP};
use super::workspace::Workspace;
use crate::device::{Bindings, Commands, Dispatch, Kernel, Stamp};
use crate::job::{Demand, Grant, Job, Load};
use crate::shaders::astar::bindings::{OutputHeader, PoolHeader};
use crate::shaders::astar::params::{Params, RECORD_HEADER_WORDS};
use crate::{Gpu, Result, SearchCounts};

/// Each launch copies all the output that it was offered, so it is offered little until it
/// shows a need for more.
const LEAST_OUTPUT_WORDS: u32 = 1 << 17;

/// Answers `batch`.
pub async fn solve(gpu: &mut Gpu, searched: Searched<'_>, batch: &Batch) -> Result<()> {
    let mut queries = Cow::Borrowed(batch.queries());
    let goal_counts = queries.iter().map(|query| batch.search(query).goals.len() as u64);
    let mut needs = Needs::new(searched.layer, goal_counts);
    // The forward search on weights has pages of its own.
    needs.n_tiles *=
        if searched.landmarks.is_some() && !searched.layer.is_uniform() { 2 } else { 1 };
    while !queries.is_empty() {
        let workspace = Workspace::take(gpu, needs).await?;
        let shape = Shape::new(searched, needs, workspace.plan, gpu.kind(), gpu.tuning);
        log::debug!("searching in {} slots, {:?}", shape.params.n_slots, shape.variant);
        let (kernels, nodes) = (shape.kernels(gpu, false)?, &searched.resident.nodes);
        // Without landmarks their binding is never read, and any buffer does.
        let landmarks = searched.landmarks.map_or(nodes, |landmarks| &landmarks.costs);
        let mut job = Searches {
            bindings: workspace.bind(gpu, &kernels[0], [nodes, &workspace.output, landmarks])?,
            workspace: &workspace,
            shape,
            kernels,
            rings: Rings::new(&queries, &batch.goals),
            distance: Heuristic::new(searched.layer, Guidance::Distance),
            sink: &batch.sink,
            fixed_output_words: gpu.tuning.output_words,
            wanted_output_words: LEAST_OUTPUT_WORDS,
            n_launched: 0,
            is_exhausted: false,
            counts: gpu.counts,
        };
        gpu.run(&mut job).await?;
        let (is_exhausted, plan) = (job.is_exhausted, workspace.plan);
        gpu.counts = job.counts;
        if !is_exhausted {
            gpu.keep_idle(workspace, plan.bytes());
            break;
        }
        // One search has filled the pool. What is not done starts again in a larger one.
        drop(workspace);
        if needs.pages_for_any_search() <= shape.pool_pages().into() {
            needs.proven_pages = 2 * u64::from(shape.pool_pages());
        }
        Workspace::make_room_beyond(gpu, needs, plan.n_pages)?;
        batch.sink.write(|writer| queries.to_mut().retain(|query| !writer.has_path(query)));
    }
    Ok(())
}

struct Searches<'a> {
    workspace: &'a Workspace,
    shape: Shape,
    kernels: [Kernel; 3],
    bindings: Bindings,
    rings: Rings<'a>,
    distance: Heuristic,
    sink: &'a Sink,
    fixed_output_words: Option<u32>,
    wanted_output_words: u32,
    n_launched: usize,
    is_exhausted: bool,
    counts: SearchCounts,
}

impl Job for Searches<'_> {
    fn demand(&self, n_in_flight: usize) -> Option<Demand> {
        (n_in_flight < N_STAGING_BUFFERS && !self.rings.is_done() && !self.is_exhausted).then(
            || Demand {
                load: Load::Search.after(self.n_launched),
                count: self.shape.slices_per_launch * self.shape.params.steps_per_slice,
                units_each: UNITS_PER_STEP.into(),
            },
        )
    }

    fn record(&mut self, commands: &mut Commands<'_>, Grant { count, .. }: Grant) {
        let Self { workspace, shape, .. } = *self;
        let n_slices = count.div_ceil(shape.params.steps_per_slice);
        let output_words = (self.fixed_output_words.unwrap_or(self.wanted_output_words))
            .max(RECORD_HEADER_WORDS + shape.variant.near_capacity)
            .min(workspace.plan.output_words as u32);
        let n_tickets = self.rings.fill(commands, workspace, self.distance);
        let params =
            Params { n_tickets, output_words, steps_per_slice: count / n_slices, ..shape.params };
        commands.write(&workspace.params, 0, &[params]);
        commands.clear(&workspace.output, plan::output_bytes(0));
        let slice: [Dispatch<'_>; 3] = shape.slice(&self.kernels);
        if self.n_launched == 0 {
            commands.write(
                &workspace.pool,
                0,
                &[PoolHeader { typical_pages: shape.typical_pages, ..Default::default() }],
            );
            commands
                .clear(&workspace.slots, u64::from(params.n_slots) * shape.variant.slot_bytes());
            commands.run(&self.bindings, slice[1..].iter().copied());
        }
        commands.run(&self.bindings, (0..n_slices).flat_map(|_| slice));
        let stamp = Stamp {
            offset: offset_of!(OutputHeader, n_groups_done),
            expected: n_slices * params.n_slots,
        };
        let staging = &workspace.staging[self.n_launched % N_STAGING_BUFFERS];
        commands.read_back(
            &workspace.output,
            0..plan::output_bytes(output_words.into()),
            staging,
            Some(stamp),
        );
        self.n_launched += 1;
    }

    fn absorb(&mut self, words: &[u32]) -> Result<()> {
        let (header, body) = words.split_at(size_of::<OutputHeader>() / 4);
        let header: &OutputHeader = bytemuck::from_bytes(bytemuck::cast_slice(header));
        let records = &body[..body.len().min(header.n_words as usize)];
        let n_ended = self.sink.write(|writer| self.rings.collect(records, writer))?;
        self.sink.advance(n_ended, header.n_expansions.into());
        self.wanted_output_words = header.n_words.saturating_mul(2).max(LEAST_OUTPUT_WORDS);
        self.is_exhausted |= header.exhausted != 0;
        self.counts.steps += u64::from(header.n_steps);
        self.counts.restarts += u64::from(header.n_evictions);
        self.counts.full_outputs += u64::from(header.n_words as usize > body.len());
        Ok(())
    }
}
