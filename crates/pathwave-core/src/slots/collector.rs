//! Turns the records that a launch wrote into answers.

use std::collections::{HashMap, HashSet};

use pathwave_model::{Cost, PathsWriter, Point, Status, Threads};
use rayon::prelude::*;

use crate::shaders::slots::runner::{CONTINUED, OUTGROWN, Record, UNFINISHED};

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
    pub fn collect(
        &mut self,
        records: &[Record],
        points: &[Point],
        threads: &Threads,
        writer: &mut PathsWriter<'_>,
    ) {
        let (base, all) = (writer.points().len(), writer.points());
        if points.len() > POINTS_PER_TASK && threads.count() > 1 {
            threads.install(|| {
                all.par_extend(points.par_iter().with_min_len(POINTS_PER_TASK).copied())
            });
        } else {
            all.extend_from_slice(points);
        }
        for &Record { request_ix, cost, first_point, length_and_flags } in records {
            let (first, has) = (first_point as usize, |flag: u32| length_and_flags & flag != 0);
            let part =
                first..first + (length_and_flags & !(CONTINUED | UNFINISHED | OUTGROWN)) as usize;
            if has(CONTINUED) {
                self.unfinished.entry(request_ix).or_default().extend(&points[part]);
                continue;
            }
            self.n_done += 1;
            if has(OUTGROWN) {
                self.outgrown.insert(request_ix);
            }
            let earlier =
                if self.unfinished.is_empty() { None } else { self.unfinished.remove(&request_ix) };
            let (request_ix, cost) = (request_ix as usize, Cost(cost));
            match earlier {
                _ if cost > Cost::MAX => continue,
                None => writer.point_to(
                    request_ix,
                    Status::Found,
                    cost,
                    base + part.start..base + part.end,
                ),
                Some(earlier) => writer.answer(
                    request_ix,
                    Status::Found,
                    cost,
                    &[&earlier, &points[part]].concat(),
                ),
            }
            if has(UNFINISHED) {
                writer.mark_unfinished(request_ix);
            }
        }
    }
}
