//! How the backends fill [`Paths`].

use std::ops::Range;

use super::{Path, Paths, Record};
use crate::{Cost, Point, Status};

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
        paths.points.clear();
        paths.records.clear();
        paths.records.resize(n_requests, Record::BLANK);
        Self(paths)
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
        self.point_to(request_ix, status, cost, first_point..self.0.points.len());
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

    /// The points of all paths. A backend may add many paths at once, and then
    /// [point to](Self::point_to) each.
    pub fn points(&mut self) -> &mut Vec<Point> {
        &mut self.0.points
    }

    /// Answers a request with a path that is among the [`points`](Self::points) already.
    #[inline]
    pub fn point_to(
        &mut self,
        request_ix: usize,
        status: Status,
        cost: Cost,
        points: Range<usize>,
    ) {
        let (first_point, n_points) = (points.start, points.len() as u32);
        self.0.records[request_ix] = Record { first_point, n_points, cost, status, is_whole: true };
    }

    /// Divides the requests among threads. Each of `shares` is where one's requests end, and the
    /// number of points that it will write.
    pub fn share_out(&mut self, shares: &[(usize, usize)]) -> Vec<PathsShare<'_>> {
        let Paths { records, points } = &mut *self.0;
        let (mut first_request, mut first_point) = (0, points.len());
        points.resize(
            first_point + shares.iter().map(|share| share.1).sum::<usize>(),
            Point::default(),
        );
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

    /// Copies all of `part`, as the answers to the requests at `request_ixs`.
    pub fn scatter(&mut self, request_ixs: impl IntoIterator<Item = usize>, part: &Paths) {
        self.copy(request_ixs, part.iter());
    }

    /// Takes one of `paths` as the answer to each of the requests at `request_ixs`.
    pub fn copy<'p>(
        &mut self,
        request_ixs: impl IntoIterator<Item = usize>,
        paths: impl Iterator<Item = Path<'p>>,
    ) {
        for (request_ix, path) in request_ixs.into_iter().zip(paths) {
            self.answer(request_ix, path.status, path.cost, path.points);
            self.0.records[request_ix].is_whole = path.is_whole;
        }
    }
}
