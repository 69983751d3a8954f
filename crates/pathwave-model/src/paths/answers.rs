use std::fmt;

use bytemuck::{Pod, Zeroable};

use crate::{Cell, Cost, Direction, HexLayout, Layer, LinkId, Point, Segment, Status};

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
    /// They lie before its points, and each takes the room of two.
    pub n_links: u32,
    pub cost: Cost,
    pub status: Status,
    pub is_whole: bool,
}

impl Record {
    pub const BLANK: Self = Self {
        first_point: 0,
        n_points: 0,
        n_links: 0,
        cost: Cost(0),
        status: Status::NoPath,
        is_whole: true,
    };
}

/// Where a path takes a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LinkStart {
    pub point_ix: u32,
    pub id: LinkId,
}

/// A link that a path takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TakenLink {
    /// Its number on the map.
    pub id: LinkId,
    /// Where it begins.
    pub from: Cell,
    /// Where it ends.
    pub to: Cell,
    /// The place of `from` among the path's [turning points](Path::turning_points). The next is `to`.
    pub point_ix: usize,
    /// Its place among the path's [cells](Path::cells).
    pub cell_ix: usize,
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

    #[inline]
    pub(super) fn view(&self, record: &Record) -> Path<'_> {
        let points = &self.points[record.first_point..][..record.n_points as usize];
        let before =
            &self.points[record.first_point - 2 * record.n_links as usize..record.first_point];
        let links: &[LinkStart] = bytemuck::cast_slice(before);
        Path {
            // The points may have been cut short.
            links: &links[..links.partition_point(|it| it.point_ix + 1 < record.n_points)],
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
    pub(crate) links: &'a [LinkStart],
    pub(crate) is_whole: bool,
    pub(crate) hex: Option<HexLayout>,
}

impl fmt::Debug for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Path");
        fields.field("status", &self.status).field("cost", &self.cost);
        fields.field("points", &self.points).field("is_whole", &self.is_whole);
        self.hex.iter().for_each(|layout| _ = fields.field("hex", layout));
        if !self.links.is_empty() {
            fields.field("links", &self.links);
        }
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
    /// in offset coordinates. Both ends of a link are among them.
    ///
    /// A path that ends where it starts has one point. Without a path there are none.
    pub fn turning_points(
        self,
    ) -> impl ExactSizeIterator<Item = Cell> + DoubleEndedIterator + Clone + use<'a> {
        self.points.iter().map(|point| point.cell())
    }

    /// Every cell of the path, the start and the end included. For a smoothed path, those that it
    /// passes through. A link shows as its two ends.
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone + use<'a> {
        // Only the line of a link ends short of the next point.
        let entered = self.lines().zip(self.points.iter().skip(1)).flat_map(|(line, &next)| {
            line.crossings().map(|(point, _)| point).chain((line.to != next).then_some(next))
        });
        self.turning_points().take(1).chain(entered.map(Point::cell))
    }

    /// The links that it takes, in order.
    pub fn links(self) -> impl Iterator<Item = TakenLink> + Clone + use<'a> {
        let (mut lines, mut cell_ix) = (self.lines().enumerate(), 0);
        self.links.iter().zip(0..).map(move |(&LinkStart { point_ix, id }, n_before)| {
            let point_ix = point_ix as usize;
            let walked = lines.by_ref().take_while(|&(ix, _)| ix < point_ix);
            cell_ix += walked.map(|(_, line)| line.n_steps() as usize).sum::<usize>();
            let [from, to] = [point_ix, point_ix + 1].map(|ix| self.points[ix].cell());
            TakenLink { id, from, to, point_ix, cell_ix: cell_ix + n_before }
        })
    }

    #[doc(hidden)]
    pub fn crossings(self) -> impl Iterator<Item = (Point, Direction)> + Clone + use<'a> {
        self.lines().flat_map(Segment::crossings)
    }

    pub(crate) fn lines(self) -> impl Iterator<Item = Segment> + Clone + use<'a> {
        (0..self.points.len().saturating_sub(1)).filter_map(move |ix| self.line(ix))
    }

    /// The line from a point on. That of a link has no length, and nor has that from the last point.
    #[inline]
    pub(crate) fn line(self, point_ix: usize) -> Option<Segment> {
        let (from, next) = (*self.points.get(point_ix)?, self.points.get(point_ix + 1));
        Some(Segment { from, to: *next.filter(|_| !self.takes_link_at(point_ix)).unwrap_or(&from) })
    }

    #[inline]
    pub(crate) fn takes_link_at(self, point_ix: usize) -> bool {
        self.links.binary_search_by_key(&point_ix, |it| it.point_ix as usize).is_ok()
    }

    /// Whether the unit of `layer` can no longer take a link that begins at this point or a later one.
    pub(crate) fn lacks_link_from(self, point_ix: usize, layer: &Layer) -> bool {
        self.links.iter().filter(|it| it.point_ix as usize >= point_ix).any(|it| {
            let ends = &self.points[it.point_ix as usize..][..2];
            layer.links().get(it.id).is_none_or(|link| [link.from, link.to] != ends)
        })
    }

    /// Whether it leaves the map of `layer`, or ends where the unit does not fit.
    pub(crate) fn is_stranded(self, layer: &Layer) -> bool {
        self.points.iter().any(|point| layer.extent().point(point.cell()).is_none())
            || self.points.last().is_some_and(|&end| !layer.fits(end))
    }
}
