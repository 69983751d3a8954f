mod writer;

use std::fmt;

use crate::{Cell, Cost, Direction, Point, Segment, Status};
pub use writer::{PathsShare, PathsWriter};

/// The answers to a batch, in the order of its requests.
///
/// All paths share one array, at four bytes a turning point.
#[derive(Clone, Default)]
pub struct Paths {
    records: Vec<Record>,
    points: Vec<Point>,
}

#[derive(Clone, Copy)]
struct Record {
    first_point: usize,
    n_points: u32,
    cost: Cost,
    status: Status,
    is_whole: bool,
}

impl Record {
    const BLANK: Self =
        Self { first_point: 0, n_points: 0, cost: Cost(0), status: Status::NoPath, is_whole: true };
}

impl Paths {
    /// An empty set of answers, to be filled and refilled without allocating each time.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of answers.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether there are no answers.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The answer to the request at `index`.
    pub fn get(&self, index: usize) -> Option<Path<'_>> {
        self.records.get(index).map(|record| self.view(record))
    }

    /// Each answer in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Path<'_>> + DoubleEndedIterator + Clone {
        self.records.iter().map(|record| self.view(record))
    }

    fn view(&self, record: &Record) -> Path<'_> {
        let points = &self.points[record.first_point..][..record.n_points as usize];
        Path { status: record.status, cost: record.cost, points, is_whole: record.is_whole }
    }
}

impl PartialEq for Paths {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Paths {}

impl fmt::Debug for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The answer to one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Path<'a> {
    status: Status,
    cost: Cost,
    pub(crate) points: &'a [Point],
    is_whole: bool,
}

impl<'a> Path<'a> {
    /// How the request ended.
    pub fn status(self) -> Status {
        self.status
    }

    /// The cost, if there is a path.
    pub fn cost(self) -> Option<Cost> {
        self.status.has_path().then_some(self.cost)
    }

    /// False if the points stop short of the path's end, because the rest was not
    /// [refined](crate::hpa::Refinement).
    pub fn is_whole(self) -> bool {
        self.is_whole
    }

    /// The start, each cell where the path turns, and the end.
    ///
    /// A path that ends where it starts has one point. Without a path there are none.
    pub fn turning_points(
        self,
    ) -> impl ExactSizeIterator<Item = Cell> + DoubleEndedIterator + Clone + use<'a> {
        self.points.iter().map(|point| point.cell())
    }

    /// Every cell of the path, the start and the end included. For a smoothed path, those that it
    /// passes through.
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone + use<'a> {
        self.turning_points().take(1).chain(self.crossings().map(|(point, _)| point.cell()))
    }

    #[doc(hidden)]
    pub fn crossings(self) -> impl Iterator<Item = (Point, Direction)> + Clone + use<'a> {
        self.points.windows(2).flat_map(|run| Segment { from: run[0], to: run[1] }.crossings())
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
