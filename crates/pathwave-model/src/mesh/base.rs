//! A mesh as it was made, before any obstacle is cut out of it.

use super::delaunay::triangulate;
use super::lattice::{Lattice, Xz, edges_of, nearest_on};
use super::spot::depth_in;
use super::triangulation::{Soup, Triangulation};

#[derive(Debug)]
pub(super) struct Base {
    pub lattice: Lattice,
    pub triangulation: Triangulation,
    /// For each triangle. Empty if each is a polygon of its own.
    pub polygon_of: Vec<u32>,
    pub climb: f64,
    pub has_heights: bool,
    pub has_floors: bool,
    pub is_grid: bool,
}

impl Base {
    pub fn flat(lattice: Lattice, edges: &[(Xz, Xz)], is_grid: bool) -> Self {
        let soup =
            Soup::of(&triangulate(edges, &[]).expect("the edges of an outline do not cross"));
        let tree = soup.tree();
        let triangulation = Triangulation::new(soup, tree, lattice.side());
        Self {
            lattice,
            triangulation,
            polygon_of: Vec::new(),
            climb: 0.0,
            has_heights: false,
            has_floors: false,
            is_grid,
        }
    }

    pub fn polygon_of(&self, triangle: u32) -> usize {
        self.polygon_of.get(triangle as usize).map_or(triangle as usize, |&it| it as usize)
    }

    /// Of the triangles that are `wanted`, of which there are some, one that holds `at` or is the nearest.
    pub fn nearest_among(&self, at: [f64; 2], wanted: impl Fn(u32) -> bool) -> u32 {
        let (mesh, mut best) = (&self.triangulation, (f64::INFINITY, 0));
        for (bounds, least) in mesh.tree.nearest_neighbor_iter_with_distance_2(at) {
            if least > best.0 {
                break;
            } else if wanted(bounds.data) {
                let corners = mesh.soup.points_of(bounds.data);
                let is_inside =
                    depth_in(corners, Xz::new(at[0].round() as i32, at[1].round() as i32)) >= 0;
                let distances = edges_of(&corners).map(|(from, to)| nearest_on(from, to, at).1);
                let offer = (
                    if is_inside { 0.0 } else { distances.fold(f64::INFINITY, f64::min) },
                    bounds.data,
                );
                best = if offer < best { offer } else { best };
            }
        }
        best.1
    }
}
