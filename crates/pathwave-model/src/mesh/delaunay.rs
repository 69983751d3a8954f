//! Triangulates a region, with `spade`. No path depends on which triangles that gives, though the heights
//! inside a polygon that is not flat do.

use foldhash::HashMap;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::lattice::Xz;

/// The triangles to the left of `edges`, which must close. All their ends and any of `more` points
/// that lie there are vertices. `None` if two edges cross.
pub(super) fn triangulate(edges: &[(Xz, Xz)], more: &[Xz]) -> Option<Vec<[Xz; 3]>> {
    let mut points = Vec::from_iter(edges.iter().map(|edge| edge.0).chain(more.iter().copied()));
    points.sort_unstable();
    points.dedup();
    let points = points.into_iter().map(|point| Point2::from(point.to_floats())).collect();
    let mut cdt = ConstrainedDelaunayTriangulation::<Point2<f64>>::bulk_load(points).ok()?;
    let on_lattice = |point: Point2<f64>| Xz::new(point.x as i32, point.y as i32);
    let handles: HashMap<_, _> =
        cdt.vertices().map(|it| (on_lattice(it.position()), it.fix())).collect();

    let mut open = Vec::new();
    for (from, to) in edges {
        let parts = cdt.try_add_constraint(*handles.get(from)?, *handles.get(to)?);
        if parts.is_empty() {
            return None;
        }
        open.extend(parts);
    }
    let (mut is_inside, mut triangles) = (vec![false; cdt.num_all_faces()], Vec::new());
    while let Some(edge) = open.pop() {
        let face = cdt.directed_edge(edge).face().as_inner()?;
        if !std::mem::replace(&mut is_inside[face.fix().index()], true) {
            triangles.push(face.positions().map(on_lattice));
            let exits = face.adjacent_edges().into_iter().filter(|it| !it.is_constraint_edge());
            open.extend(exits.map(|it| it.rev().fix()));
        }
    }
    Some(triangles)
}
