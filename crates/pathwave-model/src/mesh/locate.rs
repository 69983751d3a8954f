//! From a position to its triangle, or to the nearest point that has one.

use rstar::RTree;

use super::lattice::{SLACK, Xz, square_distance};
use super::spot::{Spot, depth_in};
use super::triangulation::{Bounds, HalfEdge};
use super::{MeshPoint, NavMesh};

impl NavMesh {
    /// Where `point` is. If it is off the mesh, the nearest spot within `distance` in the plan.
    pub(super) fn place(&self, point: MeshPoint, distance: f64) -> Option<Spot> {
        point.is_finite().then_some(())?;
        let lattice = &self.base.lattice;
        let snap = || {
            // Rounding may have put a point of a slanted wall just behind that.
            let slack = if self.base.is_grid { 0.0 } else { 2.0 * SLACK };
            let reach = (distance * lattice.steps_per_unit).max(0.0) + slack;
            (reach > 0.0).then(|| self.nearest(point, reach, &self.triangulation().tree))?
        };
        let Some(spot) = lattice.snap(point.plan()).and_then(|at| self.locate(at, point.y)) else {
            return snap().map(|(spot, _)| spot);
        };
        // A point just off an upper floor lies above a lower one. Its own floor, at any slope up to 60°,
        // would be over half as far away as it is straight down.
        let height = point.y.filter(|_| self.base.has_floors && distance > 0.0);
        let drop = height.map(|it| (it - self.height_at(spot)) * lattice.steps_per_unit);
        let other = drop.and_then(|drop| snap().filter(|&(_, square)| 4.0 * square < drop * drop));
        Some(other.map_or(spot, |(other, _)| other))
    }

    /// Whether its point, asked for again, would be here. On a wall it may belong to the other side.
    fn owns(&self, spot: Spot) -> bool {
        let mesh = self.triangulation();
        let located = || self.locate(spot.at, Some(self.height_at(spot)));
        depth_in(mesh.soup.points_of(spot.triangle), spot.at) > 0
            || located().is_some_and(|it| mesh.holds(spot.triangle, it))
    }

    fn locate(&self, at: Xz, height: Option<f64>) -> Option<Spot> {
        let (mesh, mut holders) = (self.triangulation(), Vec::new());
        let found = mesh.tree.locate_all_at_point_int(at.to_floats(), |bounds| {
            let (spot, depth) = (
                Spot { at, triangle: bounds.data },
                depth_in(mesh.soup.points_of(bounds.data), at),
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

    /// The nearest spot within `reach` steps in the plan, among the triangles of `tree`, and the square
    /// of its distance. A height counts towards that. Of equally near spots the first in reading order wins.
    pub(super) fn nearest(
        &self,
        point: MeshPoint,
        reach: f64,
        tree: &RTree<Bounds>,
    ) -> Option<(Spot, f64)> {
        let (mesh, lattice) = (self.triangulation(), &self.base.lattice);
        // Farther out, squares would overflow.
        let steps = lattice.in_steps(point.plan()).map(|it| it.clamp(-1e100, 1e100));
        let (mut best, mut limit) = (None::<(f64, Xz, f64, u32)>, reach * reach);
        for (bounds, least) in tree.nearest_neighbor_iter_with_distance_2(steps) {
            if least > limit {
                break;
            }
            let each = mesh.nearest_in(bounds.data, steps);
            if square_distance(each[0].to_floats(), steps) > limit {
                continue;
            }
            let spot_at = |&at: &Xz| Spot { at, triangle: bounds.data };
            let spot =
                each.iter().map(spot_at).find(|&it| self.owns(it)).unwrap_or(spot_at(&each[0]));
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
