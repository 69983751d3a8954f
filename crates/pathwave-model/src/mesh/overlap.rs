//! Triangles that cover each other in the plan: floors, or a fault.

use super::lattice::{Xz, edges_of};
use super::triangulation::Soup;

/// Whether they have some area in common. If not, one has an edge that the other is wholly behind.
pub(super) fn overlap(one: [Xz; 3], other: [Xz; 3]) -> bool {
    let is_behind = |edges: [Xz; 3], points: [Xz; 3]| {
        edges_of(&edges).any(|(from, to)| points.iter().all(|it| it.side_of(from, to) <= 0))
    };
    !is_behind(one, other) && !is_behind(other, one)
}

/// The vertices of the part of `triangle` that is in the convex `window`, by Sutherland and Hodgman.
pub(super) fn clip(triangle: [Xz; 3], window: &[Xz]) -> Vec<[f64; 2]> {
    edges_of(window).fold(triangle.map(Xz::to_floats).to_vec(), |ring, (from, to)| {
        let ([x, z], [dx, dz]) = (from.to_floats(), (to - from).to_floats());
        let side = |it: [f64; 2]| dx * (it[1] - z) - dz * (it[0] - x);
        let kept = |(a, b): ([f64; 2], [f64; 2])| {
            let share = side(a) / (side(a) - side(b));
            let crossing = || [0, 1].map(|axis| a[axis] + share * (b[axis] - a[axis]));
            [(side(a) >= 0.0).then_some(a), ((side(a) < 0.0) != (side(b) < 0.0)).then(crossing)]
        };
        edges_of(&ring).flat_map(kept).flatten().collect()
    })
}

impl Soup {
    /// Whether neither of two triangles that overlap lies clearly above the other.
    pub fn are_at_one_height(&self, one: u32, other: u32, climb: f64) -> bool {
        let common = clip(self.points_of(one), &self.points_of(other));
        let rises = common.iter().map(|&it| self.height_at(one, it) - self.height_at(other, it));
        let (is_above, is_below) =
            (rises.clone().any(|it| it > climb), rises.clone().any(|it| it < -climb));
        !common.is_empty() && is_above == is_below
    }
}
