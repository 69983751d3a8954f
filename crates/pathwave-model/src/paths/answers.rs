use std::fmt;

use crate::{Cell, Cost, Direction, HexLayout, Layer, Point, Segment, Status};

/// The answers to a batch, in the order of its requests.
///
/// All paths share one array, at four bytes a turning point.
#[derive(Clone, Default)]
pub struct Paths {
    pub(super) records: Vec<Record>,
    pub(super) points: Vec<Point>,
    pub(super) hex: Option<HexLayout>,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    pub first_point: usize,
    pub n_points: u32,
    pub cost: Cost,
    pub status: Status,
    pub is_whole: bool,
}

impl Record {
    pub const BLANK: Self =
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

    pub(super) fn view(&self, record: &Record) -> Path<'_> {
        let points = &self.points[record.first_point..][..record.n_points as usize];
        Path {
            status: record.status,
            cost: record.cost,
            points,
            is_whole: record.is_whole,
            hex: self.hex,
        }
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
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Path<'a> {
    pub(crate) status: Status,
    pub(crate) cost: Cost,
    pub(crate) points: &'a [Point],
    pub(crate) is_whole: bool,
    pub(crate) hex: Option<HexLayout>,
}

impl fmt::Debug for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Path");
        fields.field("status", &self.status).field("cost", &self.cost);
        fields.field("points", &self.points).field("is_whole", &self.is_whole);
        self.hex.iter().for_each(|layout| _ = fields.field("hex", layout));
        fields.finish()
    }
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

    /// False if the points stop short of the path's end, because only the first turns were asked
    /// for, or the rest was not [refined](crate::hpa::Refinement).
    pub fn is_whole(self) -> bool {
        self.is_whole
    }

    /// How the cells of its map lie, if they are hexagons.
    pub fn hex_layout(self) -> Option<HexLayout> {
        self.hex
    }

    /// The start, each cell where the path turns, and the end. Among hexagons a turn is a change of the move
    /// in offset coordinates.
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
        self.lines().flat_map(Segment::crossings)
    }

    pub(crate) fn lines(self) -> impl Iterator<Item = Segment> + Clone + use<'a> {
        self.points.windows(2).map(|ends| Segment { from: ends[0], to: ends[1] })
    }

    /// Whether it leaves the map of `layer`, or ends where the unit does not fit.
    pub(crate) fn is_stranded(self, layer: &Layer) -> bool {
        self.points.iter().any(|point| layer.extent().point(point.cell()).is_none())
            || self.points.last().is_some_and(|&end| !layer.fits(end))
    }
}
