//! Follows a straight line through the triangles.

use super::lattice::{MAX_EXTENT, Xz, edges_of};
use super::locate::{Spot, depth_in};
use super::triangulation::{HalfEdge, NONE, Triangulation, box_of};
use super::{MeshPath, MeshPoint, NavMesh};

/// Where a [ray](NavMesh::ray_cast) meets a wall.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The point, with the floor's height there.
    pub point: MeshPoint,
    /// The share of the way that is clear, from 0 to 1.
    pub share: f64,
    /// The wall's normal in the plan, towards the free space. Zero if the ray began off the mesh.
    pub normal: [f64; 2],
}

/// A wall, and the triangle from which a line runs into it.
struct Blocked {
    wall: HalfEdge,
    /// If it does so at a vertex.
    vertex: Option<Xz>,
}

impl Triangulation {
    /// Goes from `from` straight to `to`, and tells `visit` of each triangle. It may touch walls.
    fn walk(&self, from: Spot, to: Xz, visit: impl FnMut(u32)) -> Result<Spot, Blocked> {
        self.walk_past(from, to, visit, |_| true)
    }

    /// Whether one sees the other past no corner.
    pub(super) fn sees(&self, from: Spot, to: Spot) -> bool {
        let is_plain = |edge: HalfEdge| {
            self.ahead[edge.next().ix()].corner == NONE || self.origin(edge) == from.at
        };
        self.walk_past(from, to.at, |_| {}, is_plain).is_ok_and(|reached| {
            let mut is_there = false;
            self.for_each_holder(to, |triangle| is_there |= triangle == reached.triangle);
            is_there
        })
    }

    /// It goes through a vertex only if it `may_pass` a half-edge that leaves that.
    #[inline(always)]
    fn walk_past(
        &self,
        from: Spot,
        to: Xz,
        mut visit: impl FnMut(u32),
        may_pass: impl Fn(HalfEdge) -> bool,
    ) -> Result<Spot, Blocked> {
        let (mut triangle, direction) = (from.triangle, to - from.at);
        loop {
            visit(triangle);
            if depth_in(self.soup.corners_of(triangle), to) >= 0 {
                return Ok(Spot { at: to, triangle });
            }
            let side = |edge: HalfEdge| direction.cross(self.origin(edge) - from.at);
            let edges = HalfEdge::of(triangle);
            if let Some(&exit) = edges.iter().find(|&&it| side(it) < 0 && side(it.next()) > 0) {
                triangle = self.twin(exit).ok_or(Blocked { wall: exit, vertex: None })?.triangle();
                continue;
            }
            let on_line = edges.into_iter().filter(|&it| side(it) == 0);
            let exit = on_line.max_by_key(|&it| direction.dot(self.origin(it) - from.at));
            let exit = exit.expect("the line meets the triangle");
            let vertex = self.origin(exit);
            let leads_on = |edge: &HalfEdge| {
                let [right, left] =
                    [edge.next(), edge.previous()].map(|it| self.origin(it) - vertex);
                right.cross(direction) >= 0 && direction.cross(left) >= 0
            };
            let wall = self.fan(exit).next().unwrap_or(exit);
            triangle = self
                .fan(exit)
                .find(leads_on)
                .filter(|_| may_pass(exit))
                .ok_or(Blocked { wall, vertex: Some(vertex) })?
                .triangle();
        }
    }
}

impl NavMesh {
    /// Goes straight from `from` towards `to` in the plan, along the floor that `from` is on, and
    /// returns the first wall in the way. Like a path, it may touch walls.
    pub fn ray_cast(&self, from: impl Into<MeshPoint>, to: impl Into<MeshPoint>) -> Option<RayHit> {
        let (from, to, mesh, lattice) =
            (from.into(), to.into(), self.triangulation(), &self.base.lattice);
        let length = from.distance(to);
        let Some(start) = self.place(from, 0.0).filter(|_| length.is_finite()) else {
            return Some(RayHit { point: from, share: 0.0, normal: [0.0; 2] });
        };
        // Any wall is nearer than this.
        let reach = (1.5 * f64::from(MAX_EXTENT) / lattice.steps_per_unit / length).min(1.0);
        let near = [from.x + reach * (to.x - from.x), from.z + reach * (to.z - from.z)];
        let end = lattice.snap(if reach < 1.0 { near } else { to.plan() })?;
        let Blocked { wall, vertex } = mesh.walk(start, end, |_| {}).err()?;

        let (first, last) = mesh.ends(wall);
        let ([x, z], [dx, dz]) = (start.at.to_floats(), (end - start.at).to_floats());
        let at = vertex.map_or_else(
            || {
                let share = start.at.side_of(first, last) as f64
                    / (end - start.at).cross(last - first) as f64;
                [x + share * dx, z + share * dz]
            },
            Xz::to_floats,
        );
        let point = self.in_world(wall.triangle(), at);
        let [dx, dz] = (last - first).to_floats();
        let normal = [0.0 - dz, dx].map(|it| it / (dx * dx + dz * dz).sqrt());
        Some(RayHit { point, share: (from.distance(point) / length).min(1.0), normal })
    }

    /// The indices of the polygons that `path` goes through, in order. It ends where an edit has cut the path.
    pub fn polygons_crossed(&self, path: MeshPath<'_>) -> Vec<usize> {
        let (base, mut polygons) = (&self.base, Vec::new());
        let Some(mut here) = path.points().next().and_then(|it| self.place(it, 0.0)) else {
            return polygons;
        };
        polygons.extend(
            (path.points().len() == 1)
                .then(|| base.polygon_of(self.source_at(here.triangle, here.at.to_floats()))),
        );
        for to in path.points().skip(1).filter_map(|it| self.place(it, 0.0)) {
            let mut sources = Vec::new();
            let bounds = box_of([here.at, to.at], 0.0);
            let outcome = self
                .triangulation()
                .walk(here, to.at, |it| sources.extend(self.sources(it, bounds)));
            let entry = |source| {
                Some((
                    entry_into(base.triangulation.soup.corners_of(source), here.at, to.at)?,
                    source,
                ))
            };
            let mut entries = Vec::from_iter(sources.into_iter().filter_map(entry));
            entries.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            polygons.extend(entries.into_iter().map(|(_, source)| base.polygon_of(source)));
            let Ok(reached) = outcome else { break };
            here = reached;
        }
        polygons.dedup();
        polygons
    }

    /// Whether `path` can no longer be followed, because an edit has put something in its way.
    pub fn is_cut(&self, path: MeshPath<'_>) -> bool {
        let mut spots = path.points().map(|it| self.place(it, 0.0));
        let Some(first) = spots.next() else { return false };
        let go_on = |here, to: Option<Spot>| self.triangulation().walk(here, to?.at, |_| {}).ok();
        first.and_then(|first| spots.try_fold(first, go_on)).is_none()
    }
}

/// The share of a segment after which it enters a triangle, if it does more than touch that in a point.
fn entry_into(corners: [Xz; 3], from: Xz, to: Xz) -> Option<f64> {
    let (mut entry, mut exit) = (0.0_f64, 1.0_f64);
    for (first, last) in edges_of(&corners) {
        let [before, after] = [from, to].map(|it| it.side_of(first, last));
        let share = before as f64 / (before - after) as f64;
        match (before < 0, after < 0) {
            (true, true) => return None,
            (true, false) => entry = entry.max(share),
            (false, true) => exit = exit.min(share),
            (false, false) => {}
        }
    }
    (exit - entry > 1e-12).then_some(entry)
}
