//! A path as a line in the plane: its length, and the poses along it.

use super::answers::Path;
use crate::map::FULL_SPEED;
use crate::{Map, ModelError, Segment};

/// In cells. This bounds the number of poses.
const LEAST_SPACING: f64 = 1.0 / 1024.0;
/// The share of a spacing by which rounding may lengthen a path without adding a pose.
const ROUNDING: f64 = 1e-9;

/// A position on a path, and the way that the path goes there.
///
/// Cell (x, y) covers the square from (x, y) to (x + 1, y + 1), and a path runs between centres. Hexagons
/// have [their own](crate::HexLayout::centre).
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

/// A place on a path. It is at the end of a line only if that is the last, or is a link not yet taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cursor {
    pub line_ix: usize,
    /// The distance from the start of that line.
    pub along: f64,
}

impl Cursor {
    /// The line that it is on.
    pub fn line(self, path: Path<'_>) -> Option<Segment> {
        path.line(self.line_ix)
    }

    /// It moves neither back nor past the end.
    pub fn advanced(self, path: Path<'_>, distance: f64) -> Self {
        self.advanced_up_to(path, distance, usize::MAX)
    }

    /// The same, but not past the point `last_ix`.
    pub fn advanced_up_to(mut self, path: Path<'_>, distance: f64, last_ix: usize) -> Self {
        self.along += distance.max(0.0);
        while let Some(length) = self.line(path).map(|line| path.length_of(line)) {
            let is_last =
                self.line_ix + 2 >= path.points.len() && !path.takes_link_at(self.line_ix);
            if self.line_ix == last_ix {
                return Self { along: 0.0, ..self };
            } else if self.along < length || is_last {
                return Self { along: self.along.min(length), ..self };
            }
            self = Self { line_ix: self.line_ix + 1, along: self.along - length };
        }
        Self::default()
    }

    /// How much of its line lies behind it, from 0 to 1.
    pub fn share(self, path: Path<'_>) -> f64 {
        let line = self.line(path).filter(|line| line.from != line.to);
        line.map_or(1.0, |line| self.along / path.length_of(line))
    }

    pub fn pose(self, path: Path<'_>) -> Option<Pose> {
        let line = self.line(path)?;
        let (ends, share, length) = match path.hex {
            // A run of one move in offset coordinates may zigzag in the plane.
            Some(layout) if line.from != line.to => {
                let n_made = (self.along as u32).min(line.n_steps() - 1);
                let ends = [n_made, n_made + 1].map(|it| layout.centre(line.after(it).cell()));
                (ends, self.along - f64::from(n_made), 1.0)
            }
            Some(layout) => ([layout.centre(line.from.cell()); 2], 0.0, 1.0),
            None => {
                let ends =
                    [line.from, line.to].map(|it| [it.x(), it.y()].map(|at| f64::from(at) + 0.5));
                (ends, self.share(path), line.length())
            }
        };
        let [from, to] = ends;
        let span = [to[0] - from[0], to[1] - from[1]];
        Some(Pose {
            position: [0, 1].map(|axis| from[axis] + span[axis] * share),
            direction: if from == to { [1.0, 0.0] } else { span.map(|it| it / length) },
        })
    }
}

impl<'a> Path<'a> {
    /// The distance along its points, in cells. Unlike the cost, it takes no account of weights, and links
    /// have no length.
    pub fn length(self) -> f64 {
        self.lines().fold(0.0, |sum, line| sum + self.length_of(line))
    }

    pub(crate) fn length_of(self, line: Segment) -> f64 {
        if self.hex.is_some() { line.n_steps().into() } else { line.length() }
    }

    /// The time that it takes at `speed` cells in a unit of time, within the
    /// [speed limits](Map::speed_limit) of the cells that it enters on `map`.
    pub fn travel_time(self, map: &Map, speed: f64) -> f64 {
        let slowed = |line: Segment| {
            let limits = line.crossings().map(|(point, _)| map.speed_limit(point.cell()));
            let (sum, count) = limits.fold((0.0, 0.0), |(sum, count), limit| {
                (sum + f64::from(FULL_SPEED) / f64::from(limit), count + 1.0)
            });
            self.length_of(line) * (sum / f64::max(count, 1.0))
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
        let start = Cursor::default();
        let n_before_end = ((self.length() / spacing - ROUNDING).ceil() as usize)
            .max(usize::from(self.points.len() > 1));
        let even = std::iter::successors(Some(start), move |it| Some(it.advanced(self, spacing)));
        let all = even.take(n_before_end).chain([start.advanced(self, f64::INFINITY)]);
        Ok(all.filter_map(move |cursor| cursor.pose(self)))
    }
}
