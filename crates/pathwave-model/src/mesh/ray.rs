//! Follows a straight line through the triangles.

use foldhash::HashSet;

use super::lattice::{MAX_EXTENT, Xz, edges_of};
use super::spot::{Spot, depth_in};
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
    /// Goes from `from` straight to `to`, and leaves the triangles on the way in `trail`. It may touch walls.
    ///
    /// A line can go on by either side of a thin wall, or along a ramp or the floor beside it. Each such way is
    /// tried until one ends at a spot that `is_right`. Otherwise the outcome is that of the first.
    fn follow(
        &self,
        from: Spot,
        to: Xz,
        is_right: impl Fn(Spot) -> bool,
        trail: &mut Vec<u32>,
    ) -> Result<Spot, Blocked> {
        let (direction, mut forks, mut untried) = (to - from.at, HashSet::default(), Vec::new());
        let (mut next, mut first) = (Some((0, from.triangle)), None);
        while let Some((n_before, triangle)) = next {
            trail.truncate(n_before);
            let visit = |triangle| {
                trail.push(triangle);
                for edge in HalfEdge::of(triangle) {
                    let (at, corner) = (self.origin(edge), self.corner_of(edge));
                    let is_on_way = at.side_of(from.at, to) == 0
                        && (0..direction.dot(direction)).contains(&direction.dot(at - from.at));
                    if is_on_way && corner != NONE && forks.insert(corner) {
                        let ways = self.fan(edge).filter(|&it| self.leads_on(it, direction));
                        let n_before = if at == from.at { 0 } else { trail.len() };
                        untried.extend(ways.map(|it| (n_before, it.triangle())));
                    }
                }
            };
            let outcome = self.walk(Spot { triangle, ..from }, to, visit, |_| true);
            if outcome.as_ref().is_ok_and(|&it| is_right(it)) {
                return outcome;
            }
            first.get_or_insert_with(|| (outcome, trail.clone()));
            next = untried.pop();
        }
        let (outcome, first_trail) = first.expect("one way was tried");
        *trail = first_trail;
        outcome
    }

    /// Whether one sees the other past no corner.
    pub(super) fn sees(&self, from: Spot, to: Spot) -> bool {
        let is_plain = |edge| self.corner_of(edge) == NONE || self.origin(edge) == from.at;
        let sees_from = |triangle| {
            let outcome = self.walk(Spot { triangle, ..from }, to.at, |_| {}, is_plain);
            outcome.is_ok_and(|reached| self.holds(reached.triangle, to))
        };
        match HalfEdge::of(from.triangle).into_iter().find(|&it| self.origin(it) == from.at) {
            Some(edge) => {
                let mut ways = self.fan(edge).filter(|&it| self.leads_on(it, to.at - from.at));
                ways.any(|it| sees_from(it.triangle()))
            }
            None => sees_from(from.triangle),
        }
    }

    /// Whether a line from the origin of `edge` runs into its triangle, or along that.
    fn leads_on(&self, edge: HalfEdge, direction: Xz) -> bool {
        let [right, left] =
            [edge.next(), edge.previous()].map(|it| self.origin(it) - self.origin(edge));
        right.cross(direction) >= 0 && direction.cross(left) >= 0
    }

    /// One of those ways. It goes through a vertex only if it `may_pass` a half-edge that leaves that.
    #[inline(always)]
    fn walk(
        &self,
        from: Spot,
        to: Xz,
        mut visit: impl FnMut(u32),
        may_pass: impl Fn(HalfEdge) -> bool,
    ) -> Result<Spot, Blocked> {
        let (mut triangle, direction) = (from.triangle, to - from.at);
        loop {
            visit(triangle);
            if depth_in(self.soup.points_of(triangle), to) >= 0 {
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
            let wall = self.fan(exit).next().unwrap_or(exit);
            triangle = self
                .fan(exit)
                .find(|&it| self.leads_on(it, direction))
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
        let length = libm::hypot(to.x - from.x, to.z - from.z);
        let Some(start) = self.place(from, 0.0).filter(|_| length.is_finite()) else {
            return Some(RayHit { point: from, share: 0.0, normal: [0.0; 2] });
        };
        // Any wall is nearer than this.
        let reach = (1.5 * f64::from(MAX_EXTENT) / lattice.steps_per_unit / length).min(1.0);
        let near = [from.x + reach * (to.x - from.x), from.z + reach * (to.z - from.z)];
        let end = lattice.snap(if reach < 1.0 { near } else { to.plan() })?;
        let Blocked { wall, vertex } = mesh.follow(start, end, |_| true, &mut Vec::new()).err()?;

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
        let mut trail = Vec::new();
        for point in path.points().skip(1) {
            let Some(to) = self.place(point, 0.0) else { break };
            let reached = self.go_along(here, to, &mut trail);
            let bounds = box_of([here.at, to.at], 0.0);
            let sources = trail.iter().flat_map(|&it| self.sources(it, bounds));
            let entry = |source| {
                Some((
                    entry_into(base.triangulation.soup.points_of(source), here.at, to.at)?,
                    source,
                ))
            };
            let mut entries = Vec::from_iter(sources.filter_map(entry));
            entries.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            polygons.extend(entries.into_iter().map(|(_, source)| base.polygon_of(source)));
            let Some(reached) = reached else { break };
            here = reached;
        }
        polygons.dedup();
        polygons
    }

    /// Whether `path` can no longer be followed, because an edit has put something in its way.
    pub fn is_cut(&self, path: MeshPath<'_>) -> bool {
        let mut spots = path.points().map(|it| self.place(it, 0.0));
        let Some(first) = spots.next() else { return false };
        let mut trail = Vec::new();
        let go_on = |here, to: Option<Spot>| self.go_along(here, to?, &mut trail);
        first.and_then(|first| spots.try_fold(first, go_on)).is_none()
    }

    /// One line of a path. Where obstacles touch, it may end on another side than `to` is on.
    fn go_along(&self, from: Spot, to: Spot, trail: &mut Vec<u32>) -> Option<Spot> {
        let is_level = |it| (self.height_at(it) - self.height_at(to)).abs() <= self.base.climb;
        let mesh = self.triangulation();
        let vertex = |it: Spot| {
            HalfEdge::of(it.triangle).into_iter().find(|&edge| mesh.origin(edge) == it.at)
        };
        let is_corner =
            |it| is_level(it) && vertex(it).is_some_and(|edge| mesh.corner_of(edge) != NONE);
        let mut reach = |is_right: &dyn Fn(Spot) -> bool| {
            mesh.follow(from, to.at, is_right, trail).ok().filter(|&it| is_right(it))
        };
        // Of the sides of a vertex, a path turns on the one that is a corner.
        vertex(to).and_then(|_| reach(&is_corner)).or_else(|| reach(&is_level))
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
