//! The integers in which all geometry that decides an answer is done.

use std::ops::{Add, Sub};

use super::{MeshPoint, PolygonFault};

/// The most lattice steps across a mesh. Obstacles may reach beyond it, and products still fit 64 bits.
pub(super) const MAX_EXTENT: i32 = 1 << 28;
const MAX_REACH: f64 = 3.0 * MAX_EXTENT as f64;
const MAX_COORDINATE: f64 = 1e12;
/// Rounding moves a point by less than this many steps, even twice over.
pub(super) const SLACK: f64 = 1.5;

/// A point or a vector of the lattice. They sort in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Xz {
    pub z: i32,
    pub x: i32,
}

impl Xz {
    pub const ZERO: Self = Self::new(0, 0);

    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// Positive if `other` points to the *left*: the side that z is on, seen along x.
    #[inline(always)]
    pub fn cross(self, other: Self) -> i64 {
        i64::from(self.x) * i64::from(other.z) - i64::from(self.z) * i64::from(other.x)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> i64 {
        i64::from(self.x) * i64::from(other.x) + i64::from(self.z) * i64::from(other.z)
    }

    /// Positive if it lies to the left of the line from `from` to `to`.
    #[inline(always)]
    pub fn side_of(self, from: Self, to: Self) -> i64 {
        (to - from).cross(self - from)
    }

    /// The length, rounded down and rounded up.
    #[inline(always)]
    pub fn lengths(self) -> [u32; 2] {
        // The float is within one of the root, and far faster than `isqrt`.
        let square = self.dot(self);
        let near = ((square as f64).sqrt() + 0.5) as i64;
        [near - i64::from(near * near > square), near + i64::from(near * near < square)]
            .map(|it| it as u32)
    }

    pub fn to_floats(self) -> [f64; 2] {
        [self.x.into(), self.z.into()]
    }
}

impl Add for Xz {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.z + other.z)
    }
}

impl Sub for Xz {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.z - other.z)
    }
}

/// Each item of a closed ring, with the next.
pub(super) fn edges_of<T: Copy>(ring: &[T]) -> impl Iterator<Item = (T, T)> + Clone {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// Twice the area, which is positive if the inside is to the left.
pub(super) fn area_of(ring: &[Xz]) -> i128 {
    edges_of(ring).map(|(from, to)| i128::from(from.cross(to))).sum()
}

/// The point of a segment that is nearest to `point`, and the square of its distance.
pub(super) fn nearest_on(from: Xz, to: Xz, [x, z]: [f64; 2]) -> ([f64; 2], f64) {
    let ([from_x, from_z], [dx, dz]) = (from.to_floats(), (to - from).to_floats());
    let share =
        (((x - from_x) * dx + (z - from_z) * dz) / (dx * dx + dz * dz).max(1.0)).clamp(0.0, 1.0);
    let nearest = [from_x + share * dx, from_z + share * dz];
    (nearest, square_distance(nearest, [x, z]))
}

pub(super) fn square_distance([x, z]: [f64; 2], [other_x, other_z]: [f64; 2]) -> f64 {
    (x - other_x) * (x - other_x) + (z - other_z) * (z - other_z)
}

/// Its step is a power of ten, so that points which are in line in a text file stay so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lattice {
    pub steps_per_unit: f64,
    origin: [f64; 2],
    /// The far corner of the mesh's bounding box. The near one is zero.
    pub extent: Xz,
}

impl Lattice {
    pub fn check(point: MeshPoint) -> Result<MeshPoint, PolygonFault> {
        let each = [point.x, point.y.unwrap_or(0.0), point.z];
        let is_near = each.iter().all(|it| it.abs() <= MAX_COORDINATE);
        is_near.then_some(point).ok_or_else(|| PolygonFault::bad_vertex(point))
    }

    /// The finest that holds `points`, which have been [checked](Self::check), and a millionth at most.
    pub fn around(points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        let [low, high] = points.fold([first; 2], |[low, high], it| {
            [[low[0].min(it[0]), low[1].min(it[1])], [high[0].max(it[0]), high[1].max(it[1])]]
        });
        let side = (high[0] - low[0]).max(high[1] - low[1]);
        let farthest = low.iter().chain(&high).fold(0.0, |most, it| it.abs().max(most));
        let mut steps_per_unit = 1e6;
        while side * steps_per_unit >= f64::from(MAX_EXTENT - 1) || farthest * steps_per_unit > 1e15
        {
            steps_per_unit /= 10.0;
        }
        let origin = low.map(|it| (it * steps_per_unit).round());
        let lattice = Self { steps_per_unit, origin, extent: Xz::ZERO };
        Self { extent: lattice.snap(high).unwrap_or_default(), ..lattice }
    }

    pub fn in_steps(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| point[axis] * self.steps_per_unit - self.origin[axis])
    }

    /// The nearest point of the lattice, unless that is far off the mesh.
    pub fn snap(&self, point: [f64; 2]) -> Option<Xz> {
        // Rounding comes first, so that the origin has no say in a tie.
        let [x, z] =
            [0, 1].map(|axis| (point[axis] * self.steps_per_unit).round() - self.origin[axis]);
        (x.abs() <= MAX_REACH && z.abs() <= MAX_REACH).then(|| Xz::new(x as i32, z as i32))
    }

    pub fn in_world(&self, at: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (at[axis] + self.origin[axis]) / self.steps_per_unit)
    }

    pub fn holds(&self, at: Xz) -> bool {
        (0..=self.extent.x).contains(&at.x) && (0..=self.extent.z).contains(&at.z)
    }

    /// The longer side of the bounding box, in steps.
    pub fn side(&self) -> i32 {
        self.extent.x.max(self.extent.z)
    }

    /// How far off the lattice single precision may have put a vertex, in steps.
    pub fn noise(&self) -> f64 {
        let farthest = self.origin[0].abs().max(self.origin[1].abs()) + f64::from(self.side());
        (farthest * 2.5e-7).clamp(SLACK, SLACK.max(f64::from(self.side()) * 1e-5))
    }
}
