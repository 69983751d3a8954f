//! What a point sees, by triangular expansion (Bungiu, Hemmer, Hershberger, Huang and Kröller,
//! "Efficient Computation of Visibility Polygons", 2014).
//!
//! A cone of sight goes from triangle to triangle, and is split at each vertex inside it. Unlike there,
//! a ray ends at the first corner that it meets, and only the cones beside it go on.

use super::lattice::Xz;
use super::spot::Spot;
use super::triangulation::{Ahead, HalfEdge, NONE, Triangulation};

/// One side of a cone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub direction: Xz,
    /// Whether it has met no corner, so that what lies exactly on it is seen.
    pub is_clear: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cone {
    entry: HalfEdge,
    pub right: Ray,
    pub left: Ray,
}

impl Cone {
    /// Whether a point of the triangle that it enters is seen, which lies in `direction`.
    pub fn holds(&self, direction: Xz) -> bool {
        let is_within = |side: i64, ray: Ray| side > 0 || (side == 0 && ray.is_clear);
        is_within(self.right.direction.cross(direction), self.right)
            && is_within(direction.cross(self.left.direction), self.left)
    }
}

/// One thread's stack of cones.
#[derive(Debug, Default)]
pub struct Cones(Vec<Cone>);

impl Triangulation {
    /// Calls `on_corner` with each corner that `from` sees past no other, some of them twice.
    /// `on_triangle` gets each triangle that is seen, with the cone unless it is seen whole, and says whether that
    /// cone is wanted any further.
    #[inline(always)]
    pub(super) fn look(
        &self,
        from: Spot,
        Cones(stack): &mut Cones,
        mut on_corner: impl FnMut(u32),
        mut on_triangle: impl FnMut(u32, Option<&Cone>) -> bool,
    ) {
        let eye = from.at;
        let mut see = |&Ahead { apex, corner, .. }: &Ahead| {
            if corner != NONE {
                on_corner(corner);
            }
            Ray { direction: apex - eye, is_clear: corner == NONE }
        };
        self.for_each_holder(from, |triangle| {
            on_triangle(triangle, None);
            for edge in HalfEdge::of(triangle) {
                // What is ahead of one half-edge is the origin of that before it.
                let [right, left] = [edge.next(), edge.previous()].map(|it| &self.ahead[it.ix()]);
                if eye.side_of(right.apex, left.apex) > 0 {
                    let (right, left) = (see(right), see(left));
                    stack.extend(self.twin(edge).map(|entry| Cone { entry, right, left }));
                }
            }
        });
        while let Some(mut cone) = stack.pop() {
            while cone.entry != HalfEdge::WALL && on_triangle(cone.entry.triangle(), Some(&cone)) {
                let ahead = &self.ahead[cone.entry.ix()];
                let [right_entry, left_entry] = ahead.entries;
                let past_right = cone.right.direction.cross(ahead.apex - eye);
                let before_left = (ahead.apex - eye).cross(cone.left.direction);
                if past_right <= 0 {
                    if past_right == 0 && cone.right.is_clear {
                        cone.right = see(ahead);
                    }
                    cone.entry = left_entry;
                } else if before_left <= 0 {
                    if before_left == 0 && cone.left.is_clear {
                        cone.left = see(ahead);
                    }
                    cone.entry = right_entry;
                } else {
                    let middle = see(ahead);
                    if left_entry != HalfEdge::WALL {
                        stack.push(Cone { entry: left_entry, right: middle, left: cone.left });
                    }
                    (cone.entry, cone.left) = (right_entry, middle);
                }
            }
        }
    }
}
