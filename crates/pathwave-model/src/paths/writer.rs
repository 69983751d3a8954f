//! How the backends fill [`Paths`].

use std::ops::Range;

use rayon::iter::repeat_n;
use rayon::prelude::*;

use super::answers::{LinkStart, Path, Paths, Record};
use super::builder::PathBuilder;
use crate::{Cost, HexLayout, Point, Query, Status, Threads};

/// Fewer than these are written sooner than threads wake.
const POINTS_PER_TASK: usize = 1 << 16;
const RECORDS_PER_TASK: usize = 1 << 13;

/// A path among some points.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "as in a `Path`")]
pub struct Found {
    pub request_ix: usize,
    pub cost: Cost,
    pub points: Range<usize>,
    pub is_whole: bool,
}

/// The part of some [`Paths`] that one thread writes.
pub struct PathsShare<'a> {
    first_request: usize,
    records: &'a mut [Record],
    first_point: usize,
    points: &'a mut [Point],
}

impl<'a> PathsShare<'a> {
    /// Answers a request as found, and returns the room for its points.
    #[inline]
    pub fn answer(&mut self, request_ix: usize, cost: Cost, n_points: usize) -> &'a mut [Point] {
        self.records[request_ix - self.first_request] = Record {
            first_point: self.first_point,
            n_points: n_points as u32,
            n_links: 0,
            cost,
            status: Status::Found,
            is_whole: true,
        };
        self.first_point += n_points;
        self.points.split_off_mut(..n_points).unwrap_or_default()
    }
}

/// Fills [`Paths`] in whatever order a backend finishes its searches.
pub struct PathsWriter<'a>(&'a mut Paths);

impl<'a> PathsWriter<'a> {
    /// Empties `paths`, keeping its memory, and makes room for `n_requests` answers.
    pub fn start(paths: &'a mut Paths, n_requests: usize) -> Self {
        paths.records.clear();
        let mut writer = Self(paths);
        writer.restart(n_requests);
        writer
    }

    /// The same, with the help of `threads`.
    pub fn start_on(threads: &Threads, paths: &'a mut Paths, n_requests: usize) -> Self {
        if n_requests <= 2 * RECORDS_PER_TASK {
            return Self::start(paths, n_requests);
        }
        let blanks = repeat_n(Record::BLANK, n_requests).with_min_len(RECORDS_PER_TASK);
        threads.install(|| blanks.collect_into_vec(&mut paths.records));
        paths.points.clear();
        paths.hex = None;
        Self(paths)
    }

    /// Like [`start`](Self::start), but earlier answers are left to dangle, and must not be read.
    pub fn restart(&mut self, n_requests: usize) {
        self.0.points.clear();
        self.0.hex = None;
        self.0.records.resize(n_requests, Record::BLANK);
    }

    /// Goes on with `paths` that were started earlier.
    pub fn resume(paths: &'a mut Paths) -> Self {
        Self(paths)
    }

    /// Answers a request with a status that has no path.
    pub fn refuse(&mut self, request_ix: usize, status: Status) {
        self.answer(request_ix, status, Cost(0), &[]);
    }

    /// Answers a request with a path, given by its turning points.
    #[inline]
    pub fn answer(&mut self, request_ix: usize, status: Status, cost: Cost, points: &[Point]) {
        let first_point = self.0.points.len();
        self.0.points.extend_from_slice(points);
        let n_points = points.len() as u32;
        self.0.records[request_ix] =
            Record { first_point, n_points, cost, status, ..Record::BLANK };
    }

    /// Answers a request as found, with a path that may take links.
    #[inline]
    pub fn answer_built(&mut self, request_ix: usize, cost: Cost, path: &PathBuilder) {
        self.answer_linked(request_ix, Status::Found, cost, &path.points, &path.links);
    }

    #[inline]
    fn answer_linked(
        &mut self,
        request_ix: usize,
        status: Status,
        cost: Cost,
        points: &[Point],
        links: &[LinkStart],
    ) {
        self.0.points.extend(bytemuck::cast_slice::<_, Point>(links));
        self.answer(request_ix, status, cost, points);
        self.0.records[request_ix].n_links = links.len() as u32;
    }

    /// Notes how the cells of all the answers lie.
    pub fn set_hex(&mut self, hex: Option<HexLayout>) {
        self.0.hex = hex;
    }

    /// Forgets all answers but the first `n_requests`.
    pub fn truncate(&mut self, n_requests: usize) {
        self.0.records.truncate(n_requests);
    }

    /// Adds a request after the last, and returns its index.
    pub fn add_request(&mut self) -> usize {
        self.0.records.push(Record::BLANK);
        self.0.records.len() - 1
    }

    /// The answer so far to a request, and its turning points.
    pub fn answer_to(&self, request_ix: usize) -> (Path<'_>, &[Point]) {
        let path = self.0.view(&self.0.records[request_ix]);
        (path, path.points)
    }

    /// Whether a query has been answered with a path.
    #[inline]
    pub fn has_path(&self, query: &Query) -> bool {
        self.0.records[query.request_ix as usize].status.has_path()
    }

    /// Notes that an answer, if it has a path, ends short of the goals.
    pub fn mark_partial(&mut self, request_ix: usize) {
        let status = &mut self.0.records[request_ix].status;
        *status = if status.has_path() { Status::Partial } else { *status };
    }

    /// Replaces the points of an answer with fewer, which cost `saving` less.
    pub fn shorten(
        &mut self,
        request_ix: usize,
        points: impl ExactSizeIterator<Item = Point>,
        saving: u32,
    ) {
        let record = &mut self.0.records[request_ix];
        (record.n_points, record.cost) = (points.len() as u32, Cost(record.cost.0 - saving));
        self.0.points[record.first_point..]
            .iter_mut()
            .zip(points)
            .for_each(|(old, new)| *old = new);
    }

    /// The number of requests.
    pub fn n_requests(&self) -> usize {
        self.0.len()
    }

    /// Notes that the points of an answer stop short of its end.
    pub fn mark_unfinished(&mut self, request_ix: usize) {
        self.0.records[request_ix].is_whole = false;
    }

    /// Cuts each path that has over `most_points` short.
    pub fn cut_short(&mut self, most_points: u32, threads: &Threads) {
        let cut = |record: &mut Record| {
            record.is_whole &= record.n_points <= most_points;
            record.n_points = record.n_points.min(most_points);
        };
        match &mut self.0.records[..] {
            few if few.len() <= 2 * RECORDS_PER_TASK => few.iter_mut().for_each(cut),
            many => {
                threads.install(|| many.par_iter_mut().with_min_len(RECORDS_PER_TASK).for_each(cut))
            }
        }
    }

    /// Answers the requests whose paths are among `points`. `found` has them, and its requests lie
    /// within `request_ixs`.
    pub fn append(
        &mut self,
        points: &[Point],
        found: impl Iterator<Item = Found> + Clone + Sync,
        request_ixs: Range<usize>,
        threads: &Threads,
    ) {
        let Paths { records, points: all, .. } = &mut *self.0;
        let (base, records) = (all.len(), &mut records[request_ixs.clone()]);
        // Each thread looks through all paths, and notes those of its own requests.
        let note = |first_ix: usize, records: &mut [Record]| {
            for Found { request_ix, cost, points, is_whole } in found.clone() {
                if let Some(record) = records.get_mut(request_ix.wrapping_sub(first_ix)) {
                    let (first_point, n_points) = (base + points.start, points.len() as u32);
                    *record = Record {
                        first_point,
                        n_points,
                        n_links: 0,
                        cost,
                        status: Status::Found,
                        is_whole,
                    };
                }
            }
        };
        let n_tasks =
            (found.size_hint().1.unwrap_or(0) / (RECORDS_PER_TASK / 2)).min(threads.count() / 2);
        if n_tasks < 2 && (points.len() <= 2 * POINTS_PER_TASK || threads.count() == 1) {
            all.extend_from_slice(points);
            return note(request_ixs.start, records);
        }
        let size = records.len().div_ceil(n_tasks.max(1)).max(1);
        let tasks = records.par_chunks_mut(size).enumerate();
        let note_all =
            || tasks.for_each(|(ix, records)| note(request_ixs.start + ix * size, records));
        let copy = || all.par_extend(points.par_iter().with_min_len(POINTS_PER_TASK).copied());
        threads.install(|| rayon::join(note_all, copy));
    }

    /// Divides the requests among threads. Each of `shares` is where one's requests end, and the
    /// number of points that it will write. This uses parallel iterators.
    pub fn share_out(&mut self, shares: &[(usize, usize)]) -> Vec<PathsShare<'_>> {
        let Paths { records, points, .. } = &mut *self.0;
        let (mut first_request, mut first_point) = (0, points.len());
        let n_new = shares.iter().map(|share| share.1).sum();
        points.par_extend(repeat_n(Point::default(), n_new).with_min_len(POINTS_PER_TASK));
        let (mut records, mut points) = (&mut records[..], &mut points[first_point..]);
        let share = |&(end, n_points): &(usize, usize)| {
            let (records, points) =
                (records.split_off_mut(..end - first_request)?, points.split_off_mut(..n_points)?);
            let share = PathsShare { first_request, records, first_point, points };
            (first_request, first_point) = (end, first_point + n_points);
            Some(share)
        };
        shares.iter().filter_map(share).collect()
    }

    /// Copies the answers of `other` to those of `request_ixs` that have a path there.
    pub fn copy_found(
        &mut self,
        request_ixs: impl Iterator<Item = usize>,
        other: &PathsWriter<'_>,
    ) {
        for ix in request_ixs.filter(|&ix| other.0.records[ix].status.has_path()) {
            self.copy([ix], other.0.get(ix).into_iter());
        }
    }

    /// Keeps those of `queries` that belong to a request here, and have no path.
    pub fn drop_answered(&self, queries: &mut Vec<Query>, threads: &Threads) {
        let is_open =
            |query: &Query| (query.request_ix as usize) < self.0.len() && !self.has_path(query);
        let all = || queries.par_iter().with_min_len(RECORDS_PER_TASK);
        if queries.len() > 2 * RECORDS_PER_TASK && !threads.install(|| all().any(is_open)) {
            queries.clear();
        }
        queries.retain(is_open);
    }

    /// Takes one of `paths` as the answer to each of the requests at `request_ixs`.
    pub fn copy<'p>(
        &mut self,
        request_ixs: impl IntoIterator<Item = usize>,
        paths: impl Iterator<Item = Path<'p>>,
    ) {
        for (request_ix, path) in request_ixs.into_iter().zip(paths) {
            let cost = path.cost().unwrap_or(Cost(0));
            self.answer_linked(request_ix, path.status(), cost, path.points, path.links);
            self.0.records[request_ix].is_whole = path.is_whole();
            self.0.hex = path.hex;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOOK: [Point; 3] = [Point::new(3, 0), Point::new(1, 2), Point::new(1, 3)];

    fn written(order: [usize; 3]) -> Paths {
        let mut paths = Paths::new();
        let mut writer = PathsWriter::start(&mut paths, 3);
        for request_ix in order {
            match request_ix {
                0 => writer.answer(0, Status::Found, Cost(38), &HOOK),
                1 => writer.answer(1, Status::Partial, Cost(0), &HOOK[..1]),
                _ => writer.refuse(2, Status::GoalBlocked),
            }
        }
        paths
    }

    #[test]
    fn cells_fill_in_the_runs_between_turning_points() {
        let paths = written([0, 1, 2]);
        let cells: Vec<Vec<_>> =
            paths.iter().map(|path| path.cells().map(|cell| (cell.x, cell.y)).collect()).collect();
        assert_eq!(cells, [vec![(3, 0), (2, 1), (1, 2), (1, 3)], vec![(3, 0)], vec![]]);
        let costs: Vec<_> = paths.iter().map(Path::cost).collect();
        assert_eq!(costs, [Some(Cost(38)), Some(Cost(0)), None]);
    }

    #[test]
    fn the_order_of_writing_does_not_show() {
        assert_eq!(written([0, 1, 2]), written([2, 1, 0]));
    }
}
