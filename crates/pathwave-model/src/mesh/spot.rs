//! Points of the lattice, and the triangles that hold them.

use super::lattice::{Xz, edges_of, nearest_on, square_distance};
use super::triangulation::{HalfEdge, Triangulation};

/// A point of the free space, and a triangle that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    pub at: Xz,
    pub triangle: u32,
}

/// How far inside a triangle `at` is, by its nearest edge: 0 on that, and negative outside.
#[inline]
pub(super) fn depth_in([a, b, c]: [Xz; 3], at: Xz) -> i64 {
    at.side_of(a, b).min(at.side_of(b, c)).min(at.side_of(c, a))
}

impl Triangulation {
    /// Each triangle that holds `spot`, with no wall between.
    #[inline(always)]
    pub(super) fn for_each_holder(&self, spot: Spot, mut visit: impl FnMut(u32)) {
        let edges = HalfEdge::of(spot.triangle);
        if let Some(&edge) = edges.iter().find(|&&it| self.origin(it) == spot.at) {
            return self.fan(edge).for_each(|it| visit(it.triangle()));
        }
        let is_on =
            |&edge: &HalfEdge| spot.at.side_of(self.origin(edge), self.origin(edge.next())) == 0;
        let beyond = edges.into_iter().find(is_on).and_then(|edge| self.twin(edge));
        [spot.triangle].into_iter().chain(beyond.map(HalfEdge::triangle)).for_each(visit);
    }

    /// Whether `triangle` is one of those.
    pub(super) fn holds(&self, triangle: u32, spot: Spot) -> bool {
        let mut is_holder = false;
        self.for_each_holder(spot, |it| is_holder |= it == triangle);
        is_holder
    }

    /// Whether the triangle also holds what lies just south-east of the spot.
    pub(super) fn opens_south_east(&self, Spot { at, triangle }: Spot) -> bool {
        edges_of(&self.soup.points_of(triangle)).all(|(from, to)| {
            (at.side_of(from, to), (to - from).cross(Xz::new(1, 1)), (to - from).x) > (0, 0, 0)
        })
    }

    /// The points of the lattice in a triangle that are about the nearest to `point`, which is in steps. The
    /// nearest comes first, and there is one.
    pub(super) fn nearest_in(&self, triangle: u32, point: [f64; 2]) -> Vec<Xz> {
        let corners = self.soup.points_of(triangle);
        let on_edges = edges_of(&corners).map(|(from, to)| nearest_on(from, to, point));
        let on_edge = on_edges.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(point, |it| it.0);
        let is_near = point.iter().all(|it| it.abs() < 1e9);
        let around = [on_edge].into_iter().chain(is_near.then_some(point)).flat_map(|[x, z]| {
            let centre = Xz::new(x.round() as i32, z.round() as i32);
            (0..9).map(move |ix| centre + Xz::new(ix % 3 - 1, ix / 3 - 1))
        });
        let distance = |it: &Xz| square_distance(it.to_floats(), point);
        let mut inside =
            Vec::from_iter(around.filter(|&it| depth_in(corners, it) >= 0).chain(corners));
        inside.sort_by(|a, b| distance(a).total_cmp(&distance(b)).then(a.cmp(b)));
        inside
    }
}
