//! Feeds queries to one kernel, with two launches in flight.

use std::collections::VecDeque;

use bytemuck::Pod;
use pathwave_model::{PathsWriter, Query};

use super::collector::Collector;
use super::workspace::{POINTS_PER_RECORD, output_bytes};
use super::{Appetite, Workspace};
use super::{SLOTS_HEADER_BYTES, wire::Schedule};
use crate::device::{Bindings, Buffer, Device, Dispatch, Kernel, Load, Ration, Readback};
use crate::{AdapterKind, Gpu, GpuError};

/// About the microseconds that a launch takes.
const WORK_PER_SLICE: u32 = 2000;
/// lavapipe ends all loops of an invocation after 65,535 iterations, and a unit has up to 100.
const WORK_PER_SOFTWARE_SLICE: u32 = 400;

/// A kernel, and all that it needs beside its queries.
pub(crate) struct Errand<'a, P> {
    pub kernel: Kernel,
    pub appetite: Appetite,
    pub params: P,
    /// The bindings after the parameters. `None` stands for the slots' own memory: the last two
    /// bindings can be the two `extra_bytes` of the appetite.
    pub buffers: &'a [Option<&'a Buffer>],
}

struct Launcher<'a> {
    device: &'a Device,
    kernel: &'a Kernel,
    bindings: Bindings,
    workspace: &'a Workspace,
    appetite: Appetite,
    n_slots: u32,
    work_per_slice: u32,
}

impl Gpu {
    /// Runs `queries` to their ends, and returns those that outgrew their slots. `progress` is called
    /// with the number done so far.
    pub(crate) fn run_in_slots<P: Pod>(
        &mut self,
        errand: &Errand<'_, P>,
        queries: &[Query],
        writer: &mut PathsWriter<'_>,
        mut progress: impl FnMut(usize),
    ) -> Result<Vec<Query>, GpuError> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let workspace = self.take_slots(errand.appetite, queries.len())?;
        self.usage.peak_bytes = self.usage.peak_bytes.max(self.budget.used());
        let launcher = Launcher::new(self, errand, &workspace, queries.len())?;
        let most_points =
            self.tuning.output_words.map_or(u64::MAX, u64::from).min(workspace.plan.n_points);

        let (mut in_flight, mut collector, mut usage) =
            (VecDeque::new(), Collector::default(), self.usage);
        // Each launch copies all the output that it was offered, so it is offered what it seems to need.
        let (mut n_delivered, mut n_launched, mut wanted_points) =
            (0, 0, 64 * queries.len().min(1 << 14) as u64);
        let mut is_limited = false;
        loop {
            // A second launch would find nothing to do after a few queries, and would waste a tight budget.
            let n_left = queries.len() - collector.n_done;
            let depth = if n_left <= launcher.n_slots as usize { 1 } else { 2 };
            while n_left > 0 && in_flight.len() < depth && (in_flight.is_empty() || !is_limited) {
                let ration = self.device.ration(
                    Load::Queries.after(n_launched),
                    launcher.work_per_slice,
                    1.0,
                );
                is_limited = ration.is_limited;
                let end = queries.len().min(collector.n_done + workspace.plan.n_queries as usize);
                let n_points = wanted_points
                    .min(most_points)
                    .max(errand.appetite.record_points)
                    .next_multiple_of(POINTS_PER_RECORD);
                in_flight.push_back((
                    launcher.launch(
                        &queries[..end],
                        n_delivered,
                        n_launched,
                        (n_points, ration),
                    )?,
                    n_points,
                ));
                (n_delivered, n_launched) = (end, n_launched + 1);
            }
            let Some((readback, n_points)) = in_flight.pop_front() else { break };
            let header = readback.wait_and_read(&self.device, |words| {
                collector.file(words, n_points, launcher.n_slots, writer)
            })??;
            let used =
                u64::from(header.n_points).max(u64::from(header.n_records) * POINTS_PER_RECORD);
            wanted_points =
                if used > n_points { 2 * used } else { (used + used / 4).max(n_points / 2) };
            usage.launches += 1;
            usage.expansions += u64::from(header.n_expansions);
            progress(collector.n_done - collector.outgrown.len());
        }
        (self.usage, self.idle_slots) = (usage, Some(workspace));
        let is_outgrown = |query: &&Query| collector.outgrown.contains(&query.request_ix);
        Ok(queries
            .iter()
            .take_while(|_| !collector.outgrown.is_empty())
            .filter(is_outgrown)
            .copied()
            .collect())
    }
}

impl<'a> Launcher<'a> {
    fn new<P: Pod>(
        gpu: &'a Gpu,
        errand: &'a Errand<'_, P>,
        workspace: &'a Workspace,
        n_queries: usize,
    ) -> Result<Self, GpuError> {
        let Workspace { schedule, queries, slots, output, scratch, params, extras, plan, .. } =
            workspace;
        let own_or_given = errand.buffers.iter().enumerate().map(|(ix, given)| {
            given.unwrap_or_else(|| &extras[ix + extras.len() - errand.buffers.len()])
        });
        let buffers: Vec<_> = [schedule, queries, slots, output, scratch, params]
            .into_iter()
            .chain(own_or_given)
            .collect();
        gpu.device.checked(|| gpu.device.write(params, 0, &[errand.params]))?;
        let usual_work = if gpu.kind == AdapterKind::Software {
            WORK_PER_SOFTWARE_SLICE
        } else {
            WORK_PER_SLICE
        };
        Ok(Self {
            device: &gpu.device,
            kernel: &errand.kernel,
            bindings: gpu.device.bind(&errand.kernel, &buffers)?,
            workspace,
            appetite: errand.appetite,
            n_slots: plan
                .slots_for(errand.appetite)
                .min(gpu.most_slots(errand.appetite))
                .min(n_queries as u64) as u32,
            work_per_slice: gpu.tuning.steps_per_slice.unwrap_or(usual_work).max(1),
        })
    }

    fn launch(
        &self,
        queries: &[Query],
        n_delivered: usize,
        n_launched: usize,
        (n_points, ration): (u64, Ration),
    ) -> Result<Readback, GpuError> {
        let (Self { device, workspace, appetite, .. }, n_slots) = (self, u64::from(self.n_slots));
        let schedule = Schedule {
            query_mask: workspace.plan.n_queries as u32 - 1,
            n_tickets: queries.len() as u32,
            max_records: (n_points / POINTS_PER_RECORD) as u32,
            max_points: n_points as u32,
            work_per_slice: ration.count,
        };
        device.checked(|| {
            device.write_ring(&workspace.queries, n_delivered as u32, &queries[n_delivered..]);
            device.write(&workspace.schedule, 0, &[schedule]);
            let mut commands = device.commands_for(ration);
            if n_launched == 0 {
                commands
                    .clear(&workspace.slots, SLOTS_HEADER_BYTES + n_slots * appetite.slot_bytes);
                if appetite.needs_zeroed_scratch {
                    commands.clear(&workspace.scratch, n_slots * appetite.scratch_bytes);
                }
            }
            commands.clear(&workspace.output, output_bytes(0));
            commands.run(&self.bindings, [Dispatch::new(self.kernel, self.n_slots)]);
            let staging = &workspace.staging[n_launched % 2];
            device.submit_and_read(commands, &workspace.output, staging, 0..output_bytes(n_points))
        })
    }
}
