//! A path as a line in the plane: its length, and the poses along it.

use super::answers::Path;
use crate::map::FULL_SPEED;
use crate::{Map, ModelError, Point, Segment};

/// In cells. This bounds the number of poses.
const LEAST_SPACING: f64 = 1.0 / 1024.0;
/// The share of a spacing by which rounding may lengthen a path without adding a pose.
const ROUNDING: f64 = 1e-9;

/// A position on a path, and the way that the path goes there.
///
/// Cell (x, y) covers the square from (x, y) to (x + 1, y + 1), and a path runs between centres.
/// [`Placement::pose_of`](crate::Placement::pose_of) gives the pose in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// x and y.
    pub position: [f64; 2],
    /// Of length 1. At a turn it is the way on, and on a path of one point it is along x.
    pub direction: [f64; 2],
}

impl Pose {
    /// The direction in radians, from the x axis towards the y axis: −π to π.
    pub fn heading(self) -> f64 {
        libm::atan2(self.direction[1], self.direction[0])
    }
}

/// A place on a path. It is at the end of a line only if that is the last.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cursor {
    pub line_ix: usize,
    /// The distance from the start of that line.
    pub along: f64,
}

impl Cursor {
    /// The line that it is on. A path of one point has one of no length.
    pub fn line(self, points: &[Point]) -> Option<Segment> {
        let from = *points.get(self.line_ix)?;
        Some(Segment { from, to: points.get(self.line_ix + 1).copied().unwrap_or(from) })
    }

    /// It moves neither back nor past the end.
    pub fn advanced(mut self, points: &[Point], distance: f64) -> Self {
        self.along += distance.max(0.0);
        while let Some(length) = self.line(points).map(Segment::length) {
            if self.along < length || self.line_ix + 2 >= points.len() {
                return Self { along: self.along.min(length), ..self };
            }
            self = Self { line_ix: self.line_ix + 1, along: self.along - length };
        }
        Self::default()
    }

    /// How much of `line` lies behind it, from 0 to 1.
    pub fn share_of(self, line: Segment) -> f64 {
        if line.from == line.to { 1.0 } else { self.along / line.length() }
    }

    pub fn pose(self, points: &[Point]) -> Option<Pose> {
        let line = self.line(points)?;
        let [from, to] = [line.from, line.to].map(|it| [it.x(), it.y()].map(f64::from));
        let span = [to[0] - from[0], to[1] - from[1]];
        Some(Pose {
            position: [0, 1].map(|axis| from[axis] + 0.5 + span[axis] * self.share_of(line)),
            direction: if from == to { [1.0, 0.0] } else { span.map(|it| it / line.length()) },
        })
    }
}

impl<'a> Path<'a> {
    /// The distance along its points, in cells. Unlike the cost, it takes no account of weights.
    pub fn length(self) -> f64 {
        self.lines().fold(0.0, |sum, line| sum + line.length())
    }

    /// The time that it takes at `speed` cells in a unit of time, within the
    /// [speed limits](Map::speed_limit) of the cells that it enters on `map`.
    pub fn travel_time(self, map: &Map, speed: f64) -> f64 {
        let slowed = |line: Segment| {
            let limits = line.crossings().map(|(point, _)| map.speed_limit(point.cell()));
            let (sum, count) = limits.fold((0.0, 0.0), |(sum, count), limit| {
                (sum + f64::from(FULL_SPEED) / f64::from(limit), count + 1.0)
            });
            line.length() * (sum / f64::max(count, 1.0))
        };
        self.lines().fold(0.0, |sum, line| sum + slowed(line)) / speed
    }

    /// A pose at the start, one after every `spacing` cells along the path, and one at the end.
    ///
    /// # Errors
    /// Unless `spacing` is at least 1/1024.
    pub fn poses(self, spacing: f64) -> Result<impl Iterator<Item = Pose> + use<'a>, ModelError> {
        if !(LEAST_SPACING..).contains(&spacing) {
            return Err(ModelError::Spacing);
        }
        let (points, start) = (self.points, Cursor::default());
        let n_before_end = ((self.length() / spacing - ROUNDING).ceil() as usize)
            .max(usize::from(points.len() > 1));
        let even = std::iter::successors(Some(start), move |it| Some(it.advanced(points, spacing)));
        let all = even.take(n_before_end).chain([start.advanced(points, f64::INFINITY)]);
        Ok(all.filter_map(|cursor| cursor.pose(points)))
    }
}
