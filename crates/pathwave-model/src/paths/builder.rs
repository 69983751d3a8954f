use super::answers::{LinkStart, Path};
use crate::links::LinkArc;
use crate::{Direction, Point};

/// A path that is put together from steps, walks and links.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct PathBuilder {
    /// The last of them may yet turn out to be no turn.
    pub(super) points: Vec<Point>,
    pub(super) links: Vec<LinkStart>,
    heading: Option<Direction>,
}

impl PathBuilder {
    /// Begins again at `start`.
    #[inline]
    pub fn restart(&mut self, start: Point) {
        self.points.clear();
        self.links.clear();
        self.points.push(start);
        self.heading = None;
    }

    /// Where it ends so far.
    #[inline]
    pub fn end(&self) -> Point {
        self.points[self.points.len() - 1]
    }

    /// Its turning points so far.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The number of links so far.
    pub fn n_links(&self) -> usize {
        self.links.len()
    }

    /// Goes on by one move.
    #[inline]
    pub fn step(&mut self, direction: Direction) {
        let next = self.end().step(direction);
        if self.heading.replace(direction) == Some(direction) {
            self.points.pop();
        }
        self.points.push(next);
    }

    /// Goes on in a straight line, and turns there.
    pub fn go_to(&mut self, point: Point) {
        self.points.push(point);
        self.heading = None;
    }

    /// Goes on by `link`, which begins here.
    pub fn take(&mut self, link: LinkArc) {
        self.links.push(LinkStart { point_ix: self.points.len() as u32 - 1, id: link.id });
        self.go_to(link.to);
    }

    /// Goes on from the start or from a link by `walk`, which begins there and takes no link.
    pub fn walk(&mut self, walk: Path<'_>) {
        self.points.extend(&walk.points[1..]);
    }
}
