use std::fmt;

/// A position in the plan, with a height or without one.
///
/// On a grid, `z` counts rows: (3, 4) is the top left corner of that cell, and (3.5, 4.5) its centre.
/// It converts from `[x, z]` and from `[x, y, z]`, where y is up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MeshPoint {
    /// The first coordinate of the plan.
    pub x: f64,
    /// The height. In a request it picks the nearest floor, and without it the lowest is meant.
    pub y: Option<f64>,
    /// The second coordinate of the plan.
    pub z: f64,
}

impl MeshPoint {
    /// `[x, z]`.
    pub fn plan(self) -> [f64; 2] {
        [self.x, self.z]
    }

    /// The distance in the plan.
    pub fn distance(self, other: Self) -> f64 {
        let (dx, dz) = (other.x - self.x, other.z - self.z);
        (dx * dx + dz * dz).sqrt()
    }

    pub(super) fn is_finite(self) -> bool {
        self.x.is_finite() && self.z.is_finite() && self.y.is_none_or(f64::is_finite)
    }
}

impl From<[f64; 2]> for MeshPoint {
    fn from([x, z]: [f64; 2]) -> Self {
        Self { x, y: None, z }
    }
}

impl From<[f64; 3]> for MeshPoint {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y: Some(y), z }
    }
}

impl fmt::Display for MeshPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { x, y: Some(y), z } => write!(f, "{x},{y},{z}"),
            Self { x, y: None, z } => write!(f, "{x},{z}"),
        }
    }
}
