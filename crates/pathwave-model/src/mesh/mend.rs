//! From polygons as tools export them to triangles that adjoin exactly.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use rstar::primitives::Rectangle;
use rstar::{RTree, RTreeObject};

use super::base::Base;
use super::boolean::{Ring, difference, rings_of};
use super::delaunay::triangulate;
use super::lattice::{Lattice, Xz, area_of, edges_of};
use super::overlap::overlap;
use super::triangulation::{Bounds, Soup, Triangulation, box_of, ordered};
use super::{MeshError, MeshPoint, PolygonFault};
use crate::limits::MAX_MESH_VERTICES;

/// A ledge up to this high may be a step that the mesh was made to allow. Recast's default is 0.9.
const HIGHEST_STEP: f64 = 1.0;
/// A sliver that rises this many times its width is a wall.
const UPRIGHT: f64 = 1000.0;

/// How a [`NavMesh`](super::NavMesh) is made from polygons.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct MeshOptions {
    climb: Option<f64>,
    weld: f64,
    walls: Vec<[u32; 2]>,
}

impl MeshOptions {
    /// Polygons adjoin if they meet in the plan, and their heights there differ by no more than this. The
    /// default is a thousandth of the mesh's extent, and at most 0.25.
    pub fn climb(self, climb: impl Into<Option<f64>>) -> Self {
        Self { climb: climb.into(), ..self }
    }

    /// Vertices that are this near each other in the plan, or this near an edge, are taken to meet. A file
    /// with few decimals needs it. The errors of single precision are always allowed for.
    pub fn weld(self, weld: impl Into<Option<f64>>) -> Self {
        Self { weld: weld.into().unwrap_or(0.0), ..self }
    }

    /// The edges between these pairs of vertices cannot be crossed.
    pub fn walls(self, edges: impl IntoIterator<Item = [u32; 2]>) -> Self {
        Self { walls: edges.into_iter().collect(), ..self }
    }
}

/// A polygon that has an area, to the left of its vertices.
struct Polygon {
    ix: usize,
    ring: Vec<u32>,
}

pub(super) fn mend(
    vertices: &[MeshPoint],
    polygons: &[Vec<u32>],
    options: &MeshOptions,
) -> Result<Base, MeshError> {
    let used = used_vertices(vertices, polygons)?;
    let lattice = Lattice::around(used.iter().map(|&ix| vertices[ix].plan()));
    let usual_climb = (f64::from(lattice.side()) / lattice.steps_per_unit / 1000.0).min(0.25);
    let climb = Some(options.climb.unwrap_or(usual_climb)).filter(|&it| it >= 0.0);
    let climb = climb.ok_or(MeshError::Distance("the climb"))?;

    let noise = Some(options.weld * lattice.steps_per_unit);
    let noise = noise.filter(|it| (0.0..=f64::from(lattice.side() / 2)).contains(it));
    let noise = noise.ok_or(MeshError::Distance("the weld"))?.max(lattice.noise());

    let (mut soup, welded) = weld(vertices, &used, &lattice, noise, climb);
    let wall = |[one, other]: &[u32; 2]| Some(ordered(*welded.get(one)?, *welded.get(other)?));
    soup.walls = options.walls.iter().filter_map(wall).collect();
    let mut polygons = orient(polygons, &welded, &soup, noise, lattice.steps_per_unit)?;
    let ledges = split_at_t_junctions(&mut polygons, &soup, noise, climb);
    let steps = ledges.into_iter().filter(|&it| it > climb && it <= HIGHEST_STEP);
    if let Some(highest) = steps.reduce(f64::max).filter(|_| options.climb.is_none()) {
        log::warn!(
            "some polygons meet in the plan at heights up to {highest:.3} apart, and do not adjoin as the climb is {climb:.3}; give a greater climb if units take such steps"
        );
    }
    let mut polygon_of = Vec::new();
    for Polygon { ix, ring } in &polygons {
        let triangles = triangles_of(ring, &soup).ok_or(PolygonFault::CrossesItself.of(*ix))?;
        soup.triangles.extend(triangles);
        polygon_of.resize(soup.triangles.len(), *ix as u32);
    }
    let tree = soup.tree();
    let has_floors = find_floors(&soup, &tree, climb).map_err(|pair| {
        let [one, other] = pair.map(|it| polygon_of[it as usize] as usize);
        PolygonFault::Overlaps(one.min(other)).of(one.max(other))
    })?;
    Ok(Base {
        triangulation: Triangulation::new(soup, tree, lattice.side()),
        lattice,
        polygon_of,
        climb,
        has_heights: used.iter().any(|&ix| vertices[ix].y.is_some()),
        has_floors,
        is_grid: false,
    })
}

fn used_vertices(vertices: &[MeshPoint], polygons: &[Vec<u32>]) -> Result<Vec<usize>, MeshError> {
    let mut is_used = vec![false; vertices.len()];
    for (ix, polygon) in polygons.iter().enumerate() {
        if matches!(polygon.len(), 1 | 2) {
            return Err(PolygonFault::TooFewVertices.of(ix));
        }
        for &vertex in polygon {
            let point = vertices.get(vertex as usize).ok_or(PolygonFault::UnknownVertex(vertex));
            point.and_then(|&it| Lattice::check(it)).map_err(|fault| fault.of(ix))?;
            is_used[vertex as usize] = true;
        }
    }
    let n_edges: usize = polygons.iter().map(Vec::len).sum();
    let used = Vec::from_iter((0..vertices.len()).filter(|&ix| is_used[ix]));
    if n_edges > 6 * MAX_MESH_VERTICES { Err(MeshError::TooLarge) } else { Ok(used) }
}

/// Makes one of the vertices that are at one place. Returns those, and which each given vertex has become.
fn weld(
    vertices: &[MeshPoint],
    used: &[usize],
    lattice: &Lattice,
    noise: f64,
    climb: f64,
) -> (Soup, HashMap<u32, u32>) {
    let place = |&ix: &usize| {
        (lattice.snap(vertices[ix].plan()).unwrap_or_default(), vertices[ix].y.unwrap_or(0.0), ix)
    };
    let mut places = Vec::from_iter(used.iter().map(place));
    places.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (mut soup, mut welded) = (Soup::default(), HashMap::default());
    // Single precision puts copies of a vertex a little apart, so the squares round each are looked through.
    let (side, mut squares) = (noise as i32 + 1, HashMap::<_, Vec<u32>>::default());
    for (at, height, ix) in places {
        let square = Xz::new(at.x / side, at.z / side);
        let near = (0..6)
            .filter_map(|ix| squares.get(&(square + Xz::new(ix % 3 - 1, ix / 3 - 1))))
            .flatten();
        let is_copy = |&&it: &&u32| {
            let gap = soup.points[it as usize] - at;
            gap.dot(gap) as f64 <= noise * noise
                && (soup.heights[it as usize] - height).abs() <= climb
        };
        let known = near.filter(is_copy).min().copied();
        let vertex = known.unwrap_or_else(|| {
            squares.entry(square).or_default().push(soup.points.len() as u32);
            soup.points.push(at);
            soup.heights.push(height);
            soup.points.len() as u32 - 1
        });
        welded.insert(ix as u32, vertex);
    }
    (soup, welded)
}

/// Turns all the same way round, and drops repeats and those without area.
fn orient(
    polygons: &[Vec<u32>],
    welded: &HashMap<u32, u32>,
    soup: &Soup,
    noise: f64,
    steps_per_unit: f64,
) -> Result<Vec<Polygon>, MeshError> {
    let mut kept = Vec::new();
    for (ix, polygon) in polygons.iter().enumerate() {
        let mut ring = Vec::from_iter(polygon.iter().map(|vertex| welded[vertex]));
        let at = |vertex: &u32| soup.points[*vertex as usize];
        ring.dedup_by_key(|it| at(it));
        if ring.len() > 1 && ring.first().map(at) == ring.last().map(at) {
            ring.pop();
        }
        let points = Vec::from_iter(ring.iter().map(at));
        let perimeter: f64 =
            edges_of(&points).map(|(from, to)| f64::from((to - from).lengths()[1])).sum();
        match area_of(&points) {
            0 if points.iter().all(|it| it.side_of(points[0], points[1 % points.len()]) == 0) => {}
            0 => return Err(PolygonFault::CrossesItself.of(ix)),
            area => {
                let is_sliver = area.abs() as f64 <= noise * perimeter;
                let side_area = || steps_per_unit * upright_area(&ring, soup);
                if !is_sliver || side_area() < UPRIGHT * area.abs() as f64 {
                    kept.push((Polygon { ix, ring }, area, is_sliver));
                }
            }
        }
    }
    // A sliver that runs against most others was turned over by rounding.
    let usual = kept.iter().map(|(_, area, _)| area.signum()).sum::<i128>().signum();
    kept.retain(|&(_, area, is_sliver)| !is_sliver || area.signum() != -usual);

    let mut seen = HashSet::default();
    let turned = kept.into_iter().map(|(mut polygon, area, _)| {
        if area < 0 {
            polygon.ring.reverse();
        }
        let lowest = (0..polygon.ring.len()).min_by_key(|&ix| polygon.ring[ix]);
        polygon.ring.rotate_left(lowest.unwrap_or(0));
        polygon
    });
    let polygons = Vec::from_iter(turned.filter(|it| seen.insert(it.ring.clone())));
    if polygons.is_empty() { Err(MeshError::Empty) } else { Ok(polygons) }
}

/// Twice the area that a polygon shows from the side, in steps times height, by Newell's method.
fn upright_area(ring: &[u32], soup: &Soup) -> f64 {
    let [x, z] = edges_of(ring).fold([0.0; 2], |[x, z], (from, to)| {
        let [dx, dz] = (soup.points[to as usize] - soup.points[from as usize]).to_floats();
        let heights = soup.heights[from as usize] + soup.heights[to as usize];
        [x + dx * heights, z + dz * heights]
    });
    (x * x + z * z).sqrt()
}

/// Where one edge runs along several of the other side, as between tiles, gives it their vertices. Returns
/// the greatest difference in height between each two edges that run along each other.
fn split_at_t_junctions(polygons: &mut [Polygon], soup: &Soup, noise: f64, climb: f64) -> Vec<f64> {
    let mut n_sides = HashMap::<_, u32>::default();
    let edges = || polygons.iter().flat_map(|it| edges_of(&it.ring));
    edges().for_each(|(from, to)| *n_sides.entry(ordered(from, to)).or_default() += 1);
    let is_open = |&(from, to): &(u32, u32)| {
        n_sides[&ordered(from, to)] == 1 && !soup.walls.contains(&ordered(from, to))
    };
    let open = Vec::from_iter(edges().filter(is_open));
    let at = |vertex: u32| soup.points[vertex as usize];
    let bounds = |(ix, &(from, to)): (u32, &(u32, u32))| {
        Bounds::new(Rectangle::from_aabb(box_of([at(from), at(to)], noise)), ix)
    };
    let tree = RTree::bulk_load((0..).zip(&open).map(bounds).collect());

    let (mut inserted, mut ledges) = (HashMap::<_, Vec<(i64, u32)>>::default(), Vec::new());
    for own in &tree {
        let (from, to) = open[own.data as usize];
        let (along, length) = (at(to) - at(from), f64::from((at(to) - at(from)).lengths()[1]));
        let distance_along = |vertex| along.dot(at(vertex) - at(from));
        let is_in_line =
            |vertex| (at(vertex).side_of(at(from), at(to)) as f64).abs() <= noise * length;
        let [low, high] = [from, to].map(|it| soup.heights[it as usize]);
        let is_on_edge = |&vertex: &u32| {
            let share = distance_along(vertex) as f64 / along.dot(along) as f64;
            // A passage that is merely narrow has edges across it.
            let is_across =
                [from, to].iter().any(|&end| n_sides.get(&ordered(end, vertex)) > Some(&1));
            share > 0.0
                && share < 1.0
                && !is_across
                && (low + share * (high - low) - soup.heights[vertex as usize]).abs() <= climb
        };
        for other in tree.locate_in_envelope_intersecting(own.envelope()) {
            let (first, last) = open[other.data as usize];
            let [own_end, other_end] =
                [from, to].map(|it| (at(it).side_of(at(first), at(last)) as f64).abs());
            let is_within =
                own_end.max(other_end) <= noise * f64::from((at(last) - at(first)).lengths()[1]);
            if distance_along(first) > distance_along(last)
                && (is_within || is_in_line(first) && is_in_line(last))
            {
                let [far, near] =
                    [first, last].map(|it| distance_along(it) as f64 / along.dot(along) as f64);
                let [far_height, near_height] = [first, last].map(|it| soup.heights[it as usize]);
                let rise = |share: f64| {
                    let other =
                        near_height + (share - near) / (far - near) * (far_height - near_height);
                    (low + share * (high - low) - other).abs()
                };
                let is_beside = (far.min(1.0) - near.max(0.0)) * length > noise;
                ledges.extend(is_beside.then(|| rise(near.max(0.0)).max(rise(far.min(1.0)))));
                let junctions =
                    [first, last].into_iter().filter(|&it| is_in_line(it)).filter(is_on_edge);
                inserted
                    .entry((from, to))
                    .or_default()
                    .extend(junctions.map(|it| (distance_along(it), it)));
            }
        }
    }
    for Polygon { ring, .. } in polygons {
        let with_junctions = |edge: (u32, u32)| {
            let mut junctions = inserted.remove(&edge).unwrap_or_default();
            junctions.retain(|(_, vertex)| !ring.contains(vertex));
            junctions.sort_unstable();
            junctions.dedup_by_key(|it| it.0);
            [edge.0].into_iter().chain(junctions.into_iter().map(|it| it.1))
        };
        *ring = edges_of(ring).flat_map(with_junctions).collect();
    }
    ledges
}

fn triangles_of(ring: &[u32], soup: &Soup) -> Option<Vec<[u32; 3]>> {
    let points = Vec::from_iter(ring.iter().map(|&it| soup.points[it as usize]));
    if let [a, b, c] = *ring {
        return Some(vec![[a, b, c]]);
    }
    let triangles = triangulate(&Vec::from_iter(edges_of(&points)), &[])?;
    let vertices: HashMap<Xz, u32> = points.iter().copied().zip(ring.iter().copied()).collect();
    let area: i128 = triangles.iter().map(|it| area_of(it)).sum();
    (area == area_of(&points))
        .then(|| triangles.into_iter().map(|it| it.map(|at| vertices[&at])).collect())
}

/// Whether any triangle lies above another. The error has the first two that overlap at one height.
fn find_floors(soup: &Soup, tree: &RTree<Bounds>, climb: f64) -> Result<bool, [u32; 2]> {
    let (mut has_floors, mut owners) = (false, HashMap::default());
    for (one, vertices) in (0..).zip(&soup.triangles) {
        // Two on one side of an edge would fork the mesh, however steeply they part.
        for edge in edges_of(vertices) {
            match owners.entry(edge) {
                Entry::Occupied(other) => return Err([one, *other.get()]),
                Entry::Vacant(owner) => owner.insert(one),
            };
        }
    }
    // The border winds round each point once for every triangle there. Most meshes need no more than that.
    let border = owners.keys().filter(|&&(from, to)| !owners.contains_key(&(to, from)));
    let rings =
        rings_of(border.map(|&(from, to)| (soup.points[from as usize], soup.points[to as usize])));
    let area = |rings: &[Ring]| rings.iter().map(|it| area_of(it)).sum::<i128>();
    if area(&rings) == area(&difference(&rings, [])) {
        return Ok(false);
    }
    for one in 0..soup.triangles.len() as u32 {
        let corners = soup.points_of(one);
        let near = tree.locate_in_envelope_intersecting(box_of(corners, 0.0)).map(|it| it.data);
        let covered =
            Vec::from_iter(near.filter(|&it| it < one && overlap(corners, soup.points_of(it))));
        has_floors |= !covered.is_empty();
        if let Some(other) =
            covered.into_iter().filter(|&it| soup.are_at_one_height(one, it, climb)).min()
        {
            return Err([one, other]);
        }
    }
    Ok(has_floors)
}
