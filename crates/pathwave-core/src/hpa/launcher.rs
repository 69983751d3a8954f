//! Feeds trips to one kernel, with two launches in flight, and files the paths that come back.

use std::collections::{HashMap, VecDeque};

use pathwave_model::hierarchy::Trip;
use pathwave_model::{Cost, PathsWriter, Point, Status};
use rayon::prelude::*;

use super::wire::{CONTINUED, OutputHeader, Params, Record, UNFINISHED};
use super::workspace::{POINTS_PER_RECORD, Workspace, output_bytes};
use crate::device::{Bindings, Device, Dispatch, Kernel, Readback};
use crate::{GpuError, Usage};

/// Fewer points than this are copied sooner than threads wake.
const POINTS_PER_TASK: usize = 1 << 16;

pub(super) struct Launcher<'a> {
    pub device: &'a Device,
    pub kernel: Kernel,
    pub bindings: Bindings,
    pub workspace: &'a Workspace,
    pub n_slots: u32,
    /// Complete but for the fields that change with each launch.
    pub params: Params,
    /// Each launch copies all the output that it was offered, so it is offered what it seems to
    /// need, within these bounds.
    pub least_points: u64,
    pub most_points: u64,
}

impl Launcher<'_> {
    /// Runs `trips` to their ends, and calls `progress` with the number done so far.
    pub fn run(
        &self,
        trips: &[Trip],
        writer: &mut PathsWriter<'_>,
        usage: &mut Usage,
        mut progress: impl FnMut(usize),
    ) -> Result<(), GpuError> {
        let (mut in_flight, mut filer) = (VecDeque::new(), Filer::default());
        let (mut n_delivered, mut n_launched, mut wanted_points) = (0, 0, 64 * trips.len() as u64);
        loop {
            // A second launch would find nothing to do after a few trips.
            let n_left = trips.len() - filer.n_done;
            let depth = if n_launched <= 1 && n_left <= self.n_slots as usize { 1 } else { 2 };
            while n_left > 0 && in_flight.len() < depth {
                let end = trips.len().min(filer.n_done + self.workspace.plan.n_trips as usize);
                let n_points = wanted_points
                    .min(self.most_points)
                    .max(self.least_points)
                    .next_multiple_of(POINTS_PER_RECORD);
                in_flight.push_back((
                    self.launch(&trips[..end], n_delivered, n_launched, n_points)?,
                    n_points,
                ));
                (n_delivered, n_launched) = (end, n_launched + 1);
            }
            let Some((readback, n_points)) = in_flight.pop_front() else { return Ok(()) };
            let header = readback.wait_and_read(self.device, |words| {
                filer.file(words, n_points, self.n_slots, writer)
            })??;
            let used =
                u64::from(header.n_points).max(u64::from(header.n_records) * POINTS_PER_RECORD);
            wanted_points =
                if used > n_points { 2 * used } else { (used + used / 4).max(n_points / 2) };
            usage.launches += 1;
            usage.expansions += u64::from(header.n_expansions);
            progress(filer.n_done);
        }
    }

    fn launch(
        &self,
        trips: &[Trip],
        n_delivered: usize,
        n_launched: usize,
        n_points: u64,
    ) -> Result<Readback, GpuError> {
        let Self { device, workspace, .. } = self;
        let params = Params {
            n_tickets: trips.len() as u32,
            max_records: (n_points / POINTS_PER_RECORD) as u32,
            max_points: n_points as u32,
            ..self.params
        };
        device.checked(|| {
            device.write_ring(&workspace.trips, n_delivered as u32, &trips[n_delivered..]);
            device.write(&workspace.params, 0, &[params]);
            let mut commands = device.commands();
            if n_launched == 0 {
                commands.clear(&workspace.slots, super::wire::SLOTS_HEADER_BYTES);
            }
            commands.clear(&workspace.output, output_bytes(0));
            commands.run(&self.bindings, [Dispatch::new(&self.kernel, self.n_slots)]);
            let staging = &workspace.staging[n_launched % 2];
            device.submit_and_read(commands, &workspace.output, staging, 0..output_bytes(n_points))
        })
    }
}

#[derive(Default)]
struct Filer {
    n_done: usize,
    /// The first parts of paths that come in several records.
    unfinished: HashMap<u32, Vec<Point>>,
}

impl Filer {
    fn file(
        &mut self,
        words: &[u32],
        n_points: u64,
        n_slots: u32,
        writer: &mut PathsWriter<'_>,
    ) -> Result<OutputHeader, GpuError> {
        let (header, body) = words.split_at(size_of::<OutputHeader>() / 4);
        let header: OutputHeader = *bytemuck::from_bytes(bytemuck::cast_slice(header));
        if header.n_signed_off != n_slots {
            return Err(GpuError::cut_short());
        }
        let (records, points) = body.split_at(body.len() - n_points as usize);
        let (records, points): (&[Record], &[Point]) =
            (bytemuck::cast_slice(records), bytemuck::cast_slice(points));
        let points = &points[..points.len().min(header.n_points as usize)];

        let base = writer.points().len();
        if points.len() > POINTS_PER_TASK {
            writer.points().par_extend(points.par_iter().with_min_len(POINTS_PER_TASK).copied());
        } else {
            writer.points().extend_from_slice(points);
        }
        for record in records.iter().take(header.n_records as usize) {
            let first = record.first_point as usize;
            let part =
                first..first + (record.length_and_flags & !(CONTINUED | UNFINISHED)) as usize;
            if record.length_and_flags & CONTINUED != 0 {
                self.unfinished.entry(record.request_ix).or_default().extend(&points[part]);
                continue;
            }
            self.n_done += 1;
            let (request_ix, cost) = (record.request_ix as usize, Cost(record.cost));
            if cost > Cost::MAX {
                continue;
            }
            let earlier = if self.unfinished.is_empty() {
                None
            } else {
                self.unfinished.remove(&record.request_ix)
            };
            match earlier {
                None => writer.point_to(
                    request_ix,
                    Status::Found,
                    cost,
                    base + part.start..base + part.end,
                ),
                Some(mut whole) => {
                    whole.extend(&points[part]);
                    writer.answer(request_ix, Status::Found, cost, &whole);
                }
            }
            if record.length_and_flags & UNFINISHED != 0 {
                writer.mark_unfinished(request_ix);
            }
        }
        Ok(header)
    }
}
