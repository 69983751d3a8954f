use std::sync::Arc;

use super::answers::{LinkStart, Path, TakenLink};
use super::geometry::{Cursor, Pose};
use crate::{Cell, Cost, HexLayout, Layer, Point, Segment, Status};

/// A path that a unit keeps, with how far it has come along it.
///
/// Its clones share the points. It moves the same, bit for bit, on every platform, and with the
/// feature `serde` it can be saved.
///
/// ```
/// # use pathwave_model::{OwnedPath, Path};
/// fn walk(path: Path<'_>) {
///     let mut path = OwnedPath::from(path);
///     while let Some(turn) = path.next_turn() {
///         path.advance(0.25);
///         println!("at {:?}, bound for {turn}, {} to go", path.pose(), path.remaining_length());
///     }
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct OwnedPath {
    pub(crate) status: Status,
    pub(crate) cost: Cost,
    pub(crate) points: Arc<[Point]>,
    pub(crate) links: Box<[LinkStart]>,
    pub(crate) is_whole: bool,
    pub(crate) hex: Option<HexLayout>,
    pub(crate) cursor: Cursor,
}

impl From<Path<'_>> for OwnedPath {
    fn from(Path { status, cost, points, links, is_whole, hex }: Path<'_>) -> Self {
        let (points, links) = (points.into(), links.into());
        Self { status, cost, points, links, is_whole, hex, cursor: Cursor::default() }
    }
}

impl OwnedPath {
    /// All of it, from the start.
    pub fn as_path(&self) -> Path<'_> {
        Path {
            status: self.status,
            cost: self.cost,
            points: &self.points,
            links: &self.links,
            is_whole: self.is_whole,
            hex: self.hex,
        }
    }

    /// Moves the unit on by `distance` cells, or to the end. It never moves back. A link has no length,
    /// so the unit takes one as soon as it gets there.
    pub fn advance(&mut self, distance: f64) {
        self.cursor = self.cursor.advanced(self.as_path(), distance);
    }

    /// Like [`advance`](Self::advance), but if the unit takes a link, it stops at the far end of that and returns
    /// it. A game can then show the climb or the jump in its own time.
    pub fn advance_through_link(&mut self, distance: f64) -> Option<TakenLink> {
        let next = self.links.iter().position(|it| it.point_ix as usize >= self.cursor.line_ix);
        let far_end = next.map_or(usize::MAX, |ix| self.links[ix].point_ix as usize + 1);
        self.cursor = self.cursor.advanced_up_to(self.as_path(), distance, far_end);
        self.as_path().links().nth(next.filter(|_| self.cursor.line_ix == far_end)?)
    }

    /// Where the unit is. `None` if the request had no path.
    pub fn pose(&self) -> Option<Pose> {
        self.cursor.pose(self.as_path())
    }

    /// Where it will be after `distance` more cells.
    pub fn pose_after(&self, distance: f64) -> Option<Pose> {
        self.cursor.advanced(self.as_path(), distance).pose(self.as_path())
    }

    /// The cell of the path that the unit is nearest to: the start for a new request.
    pub fn cell(&self) -> Option<Cell> {
        let line = self.cursor.line(self.as_path())?;
        let n_steps =
            (self.cursor.share(self.as_path()) * f64::from(line.n_steps())).round() as u32;
        Some(if n_steps == 0 { line.from } else { line.after(n_steps) }.cell())
    }

    /// The turning point or the end that the unit is heading for. `None` once it has arrived.
    pub fn next_turn(&self) -> Option<Cell> {
        self.remaining().next()
    }

    /// The turning points ahead of the unit, and the end.
    pub fn remaining(&self) -> impl ExactSizeIterator<Item = Cell> + Clone + use<'_> {
        let (path, Cursor { line_ix, along }) = (self.as_path(), self.cursor);
        let is_at_end = !path.takes_link_at(line_ix)
            && path.line(line_ix).is_none_or(|it| along >= path.length_of(it));
        path.turning_points().skip(line_ix + 1 + usize::from(is_at_end))
    }

    /// The distance to the end, in cells.
    pub fn remaining_length(&self) -> f64 {
        self.rest().fold(0.0, |sum, line| sum + self.as_path().length_of(line)) - self.cursor.along
    }

    /// Whether the unit of `layer` cannot follow the rest of it.
    #[doc(hidden)]
    pub fn is_cut(&self, layer: &Layer) -> bool {
        let n_made = self.cursor.line(self.as_path()).map_or(0, |line| {
            (self.cursor.share(self.as_path()) * f64::from(line.n_steps())) as u32
        });
        let (path, line_ix) = (self.as_path(), self.cursor.line_ix);
        let mut lines = self.rest().zip(std::iter::once(n_made).chain(std::iter::repeat(0)));
        Path { points: &self.points[line_ix..], ..path }.is_stranded(layer)
            || path.lacks_link_from(line_ix, layer)
            || !lines.all(|(line, n)| line.is_passable_after(n, layer))
    }

    /// The line that the unit is on, and those after it.
    fn rest(&self) -> impl Iterator<Item = Segment> {
        (self.cursor.line_ix..self.points.len().saturating_sub(1))
            .filter_map(|ix| self.as_path().line(ix))
    }
}
