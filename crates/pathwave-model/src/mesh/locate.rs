//! From a position to its triangle, or to the nearest point that has one.

use super::lattice::{SLACK, Xz, edges_of, nearest_on, square_distance};
use super::triangulation::{HalfEdge, Triangulation};
use super::{MeshPoint, NavMesh};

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

    /// Whether the triangle also holds what lies just south-east of the spot.
    fn opens_south_east(&self, Spot { at, triangle }: Spot) -> bool {
        edges_of(&self.soup.corners_of(triangle)).all(|(from, to)| {
            (at.side_of(from, to), (to - from).cross(Xz::new(1, 1)), (to - from).x) > (0, 0, 0)
        })
    }

    /// The point of the lattice in a triangle that is about the nearest to `point`, which is in steps.
    fn nearest_in(&self, triangle: u32, point: [f64; 2]) -> Xz {
        let corners = self.soup.corners_of(triangle);
        let on_edges = edges_of(&corners).map(|(from, to)| nearest_on(from, to, point));
        let on_edge = on_edges.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(point, |it| it.0);
        let is_near = point.iter().all(|it| it.abs() < 1e9);
        let around = [on_edge].into_iter().chain(is_near.then_some(point)).flat_map(|[x, z]| {
            let centre = Xz::new(x.round() as i32, z.round() as i32);
            (0..9).map(move |ix| centre + Xz::new(ix % 3 - 1, ix / 3 - 1))
        });
        let distance = |it: &Xz| square_distance(it.to_floats(), point);
        let inside = around.filter(|&it| depth_in(corners, it) >= 0).chain(corners);
        inside
            .min_by(|a, b| distance(a).total_cmp(&distance(b)).then(a.cmp(b)))
            .unwrap_or(corners[0])
    }
}

impl NavMesh {
    /// Where `point` is. If it is off the mesh, the nearest spot within `distance` in the plan.
    pub(super) fn place(&self, point: MeshPoint, distance: f64) -> Option<Spot> {
        point.is_finite().then_some(())?;
        let lattice = &self.base.lattice;
        lattice.snap(point.plan()).and_then(|at| self.locate(at, point.y)).or_else(|| {
            // Rounding may have put a point of a slanted wall just behind that.
            let slack = if self.base.is_grid { 0.0 } else { 2.0 * SLACK };
            let reach = (distance * lattice.steps_per_unit).max(0.0) + slack;
            (reach > 0.0).then(|| self.nearest(point, reach, |_| true))?.map(|(spot, _)| spot)
        })
    }

    fn locate(&self, at: Xz, height: Option<f64>) -> Option<Spot> {
        let (mesh, mut holders) = (self.triangulation(), Vec::new());
        let found = mesh.tree.locate_all_at_point_int(at.to_floats(), |bounds| {
            let (spot, depth) = (
                Spot { at, triangle: bounds.data },
                depth_in(mesh.soup.corners_of(bounds.data), at),
            );
            if depth > 0 && !self.base.has_floors {
                return std::ops::ControlFlow::Break(spot);
            }
            holders.extend((depth >= 0).then_some(spot));
            std::ops::ControlFlow::Continue(())
        });
        if let Some(spot) = found.break_value() {
            return Some(spot);
        }
        let misfit = |&spot: &Spot| {
            height.map_or(self.height_at(spot), |it| (self.height_at(spot) - it).abs())
        };
        let rank = |spot: &Spot| (misfit(spot), self.height_at(*spot));
        let best =
            *holders.iter().min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(a.cmp(b)))?;
        holders.retain(|&it| (self.height_at(it) - self.height_at(best)).abs() <= self.base.climb);

        // Where obstacles touch, the point belongs to the side that is south-east of it.
        let leaves_by_wall =
            |edge: &HalfEdge| mesh.origin(*edge) == at && mesh.twin(*edge).is_none();
        let n_fans =
            holders.iter().flat_map(|it| HalfEdge::of(it.triangle)).filter(leaves_by_wall).count();
        let south_east = holders.iter().filter(|&&it| mesh.opens_south_east(it)).min();
        south_east.or(holders.iter().min().filter(|_| !self.base.is_grid || n_fans < 2)).copied()
    }

    /// The nearest spot within `reach` steps in the plan, in a triangle that is `wanted`, and the square
    /// of its distance. A height counts towards that. Of equally near spots the first in reading order wins.
    pub(super) fn nearest(
        &self,
        point: MeshPoint,
        reach: f64,
        wanted: impl Fn(u32) -> bool,
    ) -> Option<(Spot, f64)> {
        let (mesh, lattice) = (self.triangulation(), &self.base.lattice);
        // Farther out, squares would overflow.
        let steps = lattice.in_steps(point.plan()).map(|it| it.clamp(-1e100, 1e100));
        let (mut best, mut limit) = (None::<(f64, Xz, f64, u32)>, reach * reach);
        for (bounds, least) in mesh.tree.nearest_neighbor_iter_with_distance_2(steps) {
            if least > limit {
                break;
            } else if !wanted(bounds.data) {
                continue;
            }
            let spot = Spot { at: mesh.nearest_in(bounds.data, steps), triangle: bounds.data };
            let (in_plan, height) =
                (square_distance(spot.at.to_floats(), steps), self.height_at(spot));
            let rise = point
                .y
                .filter(|_| self.base.has_heights)
                .map_or(0.0, |it| (it - height) * lattice.steps_per_unit);
            let offer = (in_plan + rise * rise, spot.at, height, spot.triangle);
            if in_plan <= reach * reach && best.is_none_or(|best| offer < best) {
                (best, limit) = (Some(offer), limit.min(offer.0));
            }
        }
        best.map(|(distance, at, _, triangle)| (Spot { at, triangle }, distance))
    }
}
