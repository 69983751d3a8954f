//! Files the records that a launch wrote under the requests that asked for them.

use std::collections::{HashMap, HashSet};

use pathwave_model::{Cost, PathsWriter, Point, Status};
use rayon::prelude::*;

use super::wire::{CONTINUED, OUTGROWN, OutputHeader, Record, UNFINISHED};
use crate::GpuError;

/// Fewer points than this are copied sooner than threads wake.
const POINTS_PER_TASK: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Collector {
    pub n_done: usize,
    /// The requests whose queries need larger slots.
    pub outgrown: HashSet<u32>,
    /// The first parts of paths that come in several records.
    unfinished: HashMap<u32, Vec<Point>>,
}

impl Collector {
    pub fn file(
        &mut self,
        words: &[u32],
        n_points: u64,
        n_slots: u32,
        writer: &mut PathsWriter<'_>,
    ) -> Result<OutputHeader, GpuError> {
        let (header, body) = words.split_at(size_of::<OutputHeader>() / 4);
        let header: OutputHeader = *bytemuck::from_bytes(bytemuck::cast_slice(header));
        if header.n_groups_done != n_slots {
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
            let part = first
                ..first + (record.length_and_flags & !(CONTINUED | UNFINISHED | OUTGROWN)) as usize;
            if record.length_and_flags & CONTINUED != 0 {
                self.unfinished.entry(record.request_ix).or_default().extend(&points[part]);
                continue;
            }
            self.n_done += 1;
            let (request_ix, cost) = (record.request_ix as usize, Cost(record.cost));
            if record.length_and_flags & OUTGROWN != 0 {
                self.outgrown.insert(record.request_ix);
            }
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
