//! Cuts obstacles out of a mesh.
//!
//! The triangles near them are gathered into *patches*, each of which lies flat in the plan. A patch is
//! cut as a whole and triangulated anew, so that rounding does not bend an obstacle at each inner edge.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::base::Base;
use super::boolean::{Ring, all_edges, difference, rings_of};
use super::delaunay::triangulate;
use super::lattice::{SLACK, Xz, edges_of, nearest_on};
use super::obstacle::Footprint;
use super::overlap::{clip, overlap};
use super::triangulation::{HalfEdge, Soup, Triangulation, box_of};

/// What a triangle was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Triangle(u32),
    Patch(u32),
}

#[derive(Debug)]
pub(super) struct Carved {
    pub triangulation: Triangulation,
    pub sources: Vec<Source>,
    /// For the triangles of the base that are in one.
    pub patch_of: HashMap<u32, u32>,
}

/// The obstacles whose boxes reach over a triangle or a patch.
#[derive(Debug, Default)]
struct Over {
    blocking: BTreeSet<usize>,
    /// Those on other floors.
    sparing: BTreeSet<usize>,
}

#[derive(Default)]
struct Patch {
    triangles: Vec<u32>,
    over: Over,
    vertices: HashMap<Xz, u32>,
    edges: HashSet<(u32, u32)>,
}

pub(super) fn carve(base: &Base, obstacles: &[&Footprint]) -> Carved {
    let mesh = &base.triangulation;
    let (patches, patch_of) = gather(base, &obstacles_over(mesh, obstacles));
    let kept = (0..mesh.soup.triangles.len() as u32).filter(|it| !patch_of.contains_key(it));
    let mut sources = Vec::from_iter(kept.clone().map(Source::Triangle));
    let triangles = kept.map(|it| mesh.soup.triangles[it as usize]).collect();
    let mut soup = Soup { triangles, ..mesh.soup.clone() };

    // A vertex on the seam between two patches is shared, and any other new one is its patch's own.
    let mut new_vertices = HashMap::default();
    for (patch_ix, patch) in (0..).zip(&patches) {
        let is_own = |edge: HalfEdge| patch_of.get(&edge.triangle()) == Some(&patch_ix);
        let edges = patch.triangles.iter().flat_map(|&it| HalfEdge::of(it));
        let border = Vec::from_iter(edges.filter(|&it| !mesh.twin(it).is_some_and(is_own)));
        let seams = Vec::from_iter(border.iter().filter_map(|&it| Some(it.min(mesh.twin(it)?))));
        let holes = patch.over.blocking.iter().flat_map(|&ix| &obstacles[ix].rings);
        let rest = all_edges(&difference(&rings_of(border.iter().map(|&it| mesh.ends(it))), holes));
        let on_border = Vec::from_iter(border.iter().map(|&it| mesh.origin(it)));
        let mut vertex = |at: Xz| {
            patch.vertices.get(&at).copied().unwrap_or_else(|| {
                let is_near = |&&seam: &&HalfEdge| is_within_slack(mesh.ends(seam), at);
                let owner = seams.iter().filter(is_near).min().copied().ok_or(patch_ix);
                *new_vertices.entry((at, owner)).or_insert_with(|| {
                    let source = base
                        .nearest_among(at.to_floats(), |it| patch_of.get(&it) == Some(&patch_ix));
                    soup.points.push(at);
                    soup.heights.push(mesh.soup.height_at(source, at.to_floats()));
                    soup.points.len() as u32 - 1
                })
            })
        };
        let triangles =
            triangulate(&rest, &on_border).expect("the edges of a difference do not cross");
        let triangles = Vec::from_iter(triangles.into_iter().map(|it| it.map(&mut vertex)));
        soup.triangles.extend(triangles);
        sources.resize(soup.triangles.len(), Source::Patch(patch_ix));
    }
    let tree = soup.tree();
    Carved { triangulation: Triangulation::new(soup, tree, base.lattice.side()), sources, patch_of }
}

/// For the triangles that any obstacle blocks.
fn obstacles_over(mesh: &Triangulation, obstacles: &[&Footprint]) -> BTreeMap<u32, Over> {
    let mut over = BTreeMap::<_, Over>::new();
    for (ix, Footprint { rings, heights }) in
        obstacles.iter().enumerate().filter(|it| !it.1.rings.is_empty())
    {
        let bounds = box_of(rings.iter().flatten().copied(), 2.0 * SLACK);
        let ([left, top], [right, bottom]) =
            (bounds.lower().map(|it| it as i32), bounds.upper().map(|it| it as i32));
        let window = [(left, top), (right, top), (right, bottom), (left, bottom)]
            .map(|(x, z)| Xz::new(x, z));
        let is_in_range = |&triangle: &u32| {
            let part = clip(mesh.soup.points_of(triangle), &window);
            let each = part.iter().map(|&it| mesh.soup.height_at(triangle, it));
            each.clone().any(|it| it >= *heights.start())
                && each.clone().any(|it| it <= *heights.end())
        };
        let near =
            Vec::from_iter(mesh.tree.locate_in_envelope_intersecting(bounds).map(|it| it.data));
        let is_under = |&it: &u32| !clip(mesh.soup.points_of(it), &window).is_empty();
        let near = Vec::from_iter(near.into_iter().filter(is_under));
        let mut open = Vec::from_iter(near.iter().copied().filter(is_in_range));
        let mut blocked: HashSet<_> = open.iter().copied().collect();
        // A slope that leaves the range under the obstacle is blocked all the way, or its edges would not match.
        while let Some(triangle) = open.pop() {
            for twin in HalfEdge::of(triangle).into_iter().filter_map(|it| mesh.twin(it)) {
                if !blocked.contains(&twin.triangle())
                    && rings.iter().any(|it| touches(it, mesh.ends(twin)))
                {
                    blocked.insert(twin.triangle());
                    open.push(twin.triangle());
                }
            }
        }
        for triangle in near {
            let Over { blocking, sparing } = over.entry(triangle).or_default();
            if blocked.contains(&triangle) { blocking } else { sparing }.insert(ix);
        }
    }
    over.retain(|_, it| !it.blocking.is_empty());
    over
}

fn is_within_slack((from, to): (Xz, Xz), at: Xz) -> bool {
    nearest_on(from, to, at.to_floats()).1 <= SLACK * SLACK
}

/// Whether a segment meets the inside of `ring`, or nearly.
fn touches(ring: &Ring, (from, to): (Xz, Xz)) -> bool {
    let parts = |(a, b): (Xz, Xz), (c, d): (Xz, Xz)| {
        a.side_of(c, d).signum() * b.side_of(c, d).signum() < 0
    };
    let meets = |edge: (Xz, Xz)| {
        let is_near = is_within_slack((from, to), edge.0)
            || [from, to].iter().any(|&it| is_within_slack(edge, it));
        is_near || (parts(edge, (from, to)) && parts((from, to), edge))
    };
    let passes_right = |&(a, b): &(Xz, Xz)| {
        (a.z > from.z) != (b.z > from.z) && (from.side_of(a, b) > 0) == (b.z > a.z)
    };
    edges_of(ring).any(meets) || edges_of(ring).filter(passes_right).count() % 2 == 1
}

fn gather(base: &Base, over: &BTreeMap<u32, Over>) -> (Vec<Patch>, HashMap<u32, u32>) {
    let (mesh, mut patches, mut patch_of) = (&base.triangulation, Vec::new(), HashMap::default());
    for &seed in over.keys() {
        let (patch_ix, mut patch, mut open) = (patches.len() as u32, Patch::default(), vec![seed]);
        while let Some(triangle) = open.pop() {
            let Some(own) = over.get(&triangle).filter(|_| !patch_of.contains_key(&triangle))
            else {
                continue;
            };
            let bounds = box_of(mesh.soup.points_of(triangle), SLACK);
            let near = mesh.tree.locate_in_envelope_intersecting(bounds).map(|it| it.data);
            let mut taken = near.filter(|it| patch_of.get(it) == Some(&patch_ix));
            if patch.admits(mesh, triangle, own) && !taken.any(|it| clash(base, triangle, it)) {
                patch.add(mesh, triangle, own);
                patch_of.insert(triangle, patch_ix);
                open.extend(
                    HalfEdge::of(triangle)
                        .into_iter()
                        .filter_map(|it| Some(mesh.twin(it)?.triangle())),
                );
            }
        }
        patches.extend((!patch.triangles.is_empty()).then_some(patch));
    }
    (patches, patch_of)
}

/// Whether two triangles meet in the plan where they do not adjoin, as floors do, or a ramp and the
/// floor beside it. Cutting them as one would join them.
fn clash(base: &Base, one: u32, other: u32) -> bool {
    let soup = &base.triangulation.soup;
    let [one, other] = [one, other].map(|it| (soup.triangles[it as usize], soup.points_of(it)));
    let rests_on = |(own, points): ([u32; 3], [Xz; 3]), (shared, outline): ([u32; 3], [Xz; 3])| {
        let mut strangers = own.iter().zip(points).filter(|(it, _)| !shared.contains(it));
        strangers.any(|(_, at)| edges_of(&outline).any(|edge| is_within_slack(edge, at)))
    };
    (base.has_floors && overlap(one.1, other.1)) || rests_on(one, other) || rests_on(other, one)
}

impl Patch {
    /// It must not take in both sides of a thin wall, nor two floors of one obstacle.
    fn admits(&self, mesh: &Triangulation, triangle: u32, over: &Over) -> bool {
        let is_apart = |edge: HalfEdge| {
            let (from, to) = (mesh.vertex(edge), mesh.vertex(edge.next()));
            mesh.twin(edge).is_none() && self.edges.contains(&(to, from))
        };
        !HalfEdge::of(triangle).into_iter().any(is_apart)
            && over.blocking.is_disjoint(&self.over.sparing)
            && over.sparing.is_disjoint(&self.over.blocking)
    }

    fn add(&mut self, mesh: &Triangulation, triangle: u32, over: &Over) {
        let vertices = mesh.soup.triangles[triangle as usize];
        self.triangles.push(triangle);
        self.vertices.extend(mesh.soup.points_of(triangle).into_iter().zip(vertices));
        self.edges.extend(edges_of(&vertices));
        self.over.blocking.extend(&over.blocking);
        self.over.sparing.extend(&over.sparing);
    }
}
