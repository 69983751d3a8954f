//! Submits launches on one workspace, and reads them back in order.

use std::collections::VecDeque;

use super::feeder::{Delivery, Rings};
use super::plan::{self, Demand, N_STAGING_BUFFERS};
use super::shape::{Shape, UNITS_PER_STEP};
use super::wire::{self, OutputHeader, Params, PoolHeader, Record};
use super::workspace::Workspace;
use super::{Batch, SearchStats};
use crate::device::{Bindings, Device, Dispatch, Kernel, Load, Ration, Readback};
use crate::{Gpu, GpuError};

/// Each launch copies all the output that it was offered, so it is offered little until it
/// shows a need for more.
const LEAST_OUTPUT_WORDS: u32 = 1 << 17;

#[derive(Debug)]
struct Launch {
    readback: Readback,
    output_words: u32,
    n_slices: u32,
    /// Under a budget, a second launch could be wasted.
    is_limited: bool,
}

/// Whether the searches can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pool {
    Sufficient,
    /// One search has filled it.
    Exhausted,
}

#[derive(Debug)]
pub(super) struct Launcher {
    pub workspace: Workspace,
    pub shape: Shape,
    /// The search, the steward and the sweep.
    kernels: [Kernel; 3],
    bindings: Bindings,
    in_flight: VecDeque<Launch>,
    n_launched: usize,
    wanted_output_words: u32,
}

impl Launcher {
    pub fn new(gpu: &mut Gpu, batch: &Batch<'_>, demand: Demand) -> Result<Self, GpuError> {
        let workspace = gpu.take_workspace(demand)?;
        let shape = Shape::new(batch, demand, workspace.plan, gpu.kind, gpu.tuning);
        log::debug!("searching in {} slots, {:?}", shape.params.n_slots, shape.variant);
        let mut kernel = |variant| gpu.kernels.get(&gpu.device, variant);
        let kernels = [
            kernel(shape.variant.search(false))?,
            kernel(shape.variant.page_allocator())?,
            kernel(shape.variant.page_sweep())?,
        ];
        let Workspace { params, jobs, goals, slots, ledger, scratch, output, .. } = &workspace;
        let nodes = &batch.resident.nodes;
        // Without landmarks their binding is never read, and any buffer does.
        let marks = batch.landmarks.map_or(nodes, |landmarks| &landmarks.marks);
        let buffers = [params, nodes, jobs, goals, slots, ledger, scratch, output, marks];
        let bindings = gpu.device.bind(&kernels[0], &buffers)?;
        Ok(Self {
            workspace,
            shape,
            kernels,
            bindings,
            in_flight: VecDeque::new(),
            n_launched: 0,
            wanted_output_words: LEAST_OUTPUT_WORDS,
        })
    }

    pub fn rings(&self) -> Rings {
        let plan = self.workspace.plan;
        Rings { n_jobs: plan.n_jobs as usize, n_goals: plan.n_goals as usize }
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight.is_empty()
    }

    pub fn can_launch(&self) -> bool {
        self.in_flight.len() < N_STAGING_BUFFERS && !self.in_flight.iter().any(|it| it.is_limited)
    }

    /// Queues `delivery` for the next launch.
    pub fn deliver(&self, device: &Device, delivery: &Delivery) -> Result<(), GpuError> {
        let Workspace { jobs, goals, .. } = &self.workspace;
        device.checked(|| {
            device.write_ring(jobs, delivery.first_ticket, &delivery.jobs);
            device.write_ring(goals, delivery.first_goal, &delivery.goals);
        })
    }

    /// Submits more work on the jobs below `n_tickets`.
    pub fn launch(&mut self, gpu: &Gpu, n_tickets: u32) -> Result<(), GpuError> {
        let output_words = (gpu.tuning.output_words.unwrap_or(self.wanted_output_words))
            .max(wire::RECORD_HEADER_WORDS + self.shape.variant.near_capacity)
            .min(self.workspace.plan.output_words as u32);
        let usual_steps = self.shape.params.steps_per_slice;
        let ration = gpu.device.ration(
            Load::Search.after(self.n_launched),
            self.shape.slices_per_launch * usual_steps,
            UNITS_PER_STEP.into(),
        );
        let n_slices = ration.count.div_ceil(usual_steps);
        let params = Params {
            n_tickets,
            output_words,
            steps_per_slice: ration.count / n_slices,
            ..self.shape.params
        };
        let readback =
            gpu.device.checked(|| self.submit(&gpu.device, params, (n_slices, ration)))?;
        self.in_flight.push_back(Launch {
            readback,
            output_words,
            n_slices,
            is_limited: ration.is_limited,
        });
        self.n_launched += 1;
        Ok(())
    }

    /// Blocks until the oldest launch can be collected.
    pub fn wait(&self, device: &Device) -> Result<(), GpuError> {
        self.in_flight.front().map_or(Ok(()), |launch| launch.readback.wait(device))
    }

    /// Hands each record of the oldest launch to `take`, or returns `None` if it is not done.
    pub fn collect(
        &mut self,
        device: &Device,
        stats: &mut SearchStats,
        take: impl FnMut(Record<'_>) -> Result<(), GpuError>,
    ) -> Result<Option<Pool>, GpuError> {
        match self.in_flight.front() {
            Some(launch) if launch.readback.is_ready(device)? => {}
            _ => return Ok(None),
        }
        let Some(launch) = self.in_flight.pop_front() else { return Ok(None) };
        let header: OutputHeader = launch.readback.read(device, |words| {
            let (header, mut records) = wire::parse_output(words);
            if header.n_groups_done != launch.n_slices * self.shape.params.n_slots {
                return Err(GpuError::cut_short());
            }
            records.try_for_each(take).map(|()| header)
        })??;

        self.wanted_output_words = header.n_words.saturating_mul(2).max(LEAST_OUTPUT_WORDS);
        stats.launches += 1;
        stats.steps += u64::from(header.n_steps);
        stats.expansions += u64::from(header.n_expansions);
        stats.evictions += u64::from(header.n_evictions);
        stats.full_outputs += u64::from(header.n_words > launch.output_words);
        Ok(Some(if header.exhausted == 0 { Pool::Sufficient } else { Pool::Exhausted }))
    }

    fn submit(
        &self,
        device: &Device,
        params: Params,
        (n_slices, ration): (u32, Ration),
    ) -> Readback {
        let Self { workspace, kernels: [search, steward, sweep], .. } = self;
        let search = Dispatch::new(search, params.n_slots);
        let steward = Dispatch::new(steward, 1);
        let sweep = Dispatch::new(sweep, self.shape.sweep_groups());

        device.write(&workspace.params, 0, &[params]);
        let mut commands = device.commands_for(ration);
        commands.clear(&workspace.output, plan::output_bytes(0));
        if self.n_launched == 0 {
            let typical_pages = self.shape.typical_pages;
            device.write(
                &workspace.ledger,
                0,
                &[PoolHeader { typical_pages, ..Default::default() }],
            );
            let slot_bytes = u64::from(params.n_slots) * self.shape.variant.slot_bytes();
            commands.clear(&workspace.slots, slot_bytes);
            commands.run(&self.bindings, [steward, sweep]);
        }
        commands.run(&self.bindings, (0..n_slices).flat_map(|_| [search, steward, sweep]));
        let staging = &workspace.staging[self.n_launched % N_STAGING_BUFFERS];
        let bytes = plan::output_bytes(params.output_words.into());
        device.submit_and_read(commands, &workspace.output, staging, 0..bytes)
    }
}
