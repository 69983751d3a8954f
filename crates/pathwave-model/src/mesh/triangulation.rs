//! Triangles, how they adjoin, and the corners of the free space that they make.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::lattice::Xz;

pub(super) const NONE: u32 = u32::MAX;
/// The unit of cost leaves room for a path of this many times the mesh's extent, and more if need be.
const USUAL_DETOUR: u64 = 16;

/// One side of an edge. Triangle `t` has `3 * t` and the next two, and lies to their left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct HalfEdge(pub u32);

impl HalfEdge {
    pub const WALL: Self = Self(NONE);

    pub fn of(triangle: u32) -> [Self; 3] {
        [0, 1, 2].map(|side| Self(3 * triangle + side))
    }

    pub fn ix(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn triangle(self) -> u32 {
        self.0 / 3
    }

    pub fn next(self) -> Self {
        Self(if self.0 % 3 == 2 { self.0 - 2 } else { self.0 + 1 })
    }

    pub fn previous(self) -> Self {
        self.next().next()
    }
}

/// What a triangulation is made from.
#[derive(Clone, Debug, Default)]
pub(super) struct Soup {
    pub points: Vec<Xz>,
    pub heights: Vec<f64>,
    pub triangles: Vec<[u32; 3]>,
    /// Pairs of vertices, the lower first, whose edge cannot be crossed though it has two sides.
    pub walls: HashSet<[u32; 2]>,
}

/// A vertex round which the free space spans more than half a turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub at: Xz,
    /// Along its two walls, away from it. The obstacle lies to the left of the first and to the right of
    /// the second. Both are zero if the free space spans a whole turn.
    walls: [Xz; 2],
    /// One that leaves it.
    pub edge: HalfEdge,
}

impl Corner {
    /// Whether a segment from `from` could bend round it. If not, it would run on into the obstacle.
    #[inline(always)]
    pub fn is_taut_from(&self, from: Xz) -> bool {
        let onward = self.at - from;
        (self.walls[0].cross(onward) <= 0) | (onward.cross(self.walls[1]) <= 0)
    }
}

/// What lies ahead of a line of sight that enters a triangle by one half-edge, in one place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ahead {
    pub apex: Xz,
    pub corner: u32,
    /// By which the next triangles are entered, to the right and to the left of the apex.
    pub entries: [HalfEdge; 2],
}

pub(super) type Bounds = GeomWithData<Rectangle<[f64; 2]>, u32>;

#[derive(Debug)]
pub(super) struct Triangulation {
    pub soup: Soup,
    twins: Vec<HalfEdge>,
    pub ahead: Vec<Ahead>,
    /// In reading order, and then upwards.
    pub corners: Vec<Corner>,
    /// Equal for triangles that reach each other.
    pub regions: Vec<u32>,
    pub tree: RTree<Bounds>,
    region_trees: OnceLock<HashMap<u32, RTree<Bounds>>>,
    /// A unit of cost is two to this power in steps of the lattice. No path's cost overflows.
    pub cost_shift: u32,
}

impl Soup {
    /// For a plane.
    pub fn of(triangles: &[[Xz; 3]]) -> Self {
        let (mut numbers, mut points) = (HashMap::default(), Vec::new());
        let mut number = |point| {
            *numbers.entry(point).or_insert_with(|| {
                points.push(point);
                points.len() as u32 - 1
            })
        };
        let triangles = triangles.iter().map(|it| it.map(&mut number)).collect();
        Self { heights: vec![0.0; points.len()], points, triangles, ..Self::default() }
    }

    pub fn points_of(&self, triangle: u32) -> [Xz; 3] {
        self.triangles[triangle as usize].map(|vertex| self.points[vertex as usize])
    }

    /// That of the triangle's plane.
    pub fn height_at(&self, triangle: u32, [x, z]: [f64; 2]) -> f64 {
        let [a, b, c] = self.points_of(triangle);
        let heights = self.triangles[triangle as usize].map(|it| self.heights[it as usize]);
        if let Some(ix) = [a, b, c].iter().position(|it| it.to_floats() == [x, z]) {
            return heights[ix];
        }
        let ([bx, bz], [cx, cz]) = ((b - a).to_floats(), (c - a).to_floats());
        let (x, z, area) = (x - f64::from(a.x), z - f64::from(a.z), c.side_of(a, b) as f64);
        let rise = (x * cz - z * cx) * (heights[1] - heights[0])
            + (bx * z - bz * x) * (heights[2] - heights[0]);
        heights[0] + rise / area
    }

    pub fn tree(&self) -> RTree<Bounds> {
        let bounds = |ix| Bounds::new(Rectangle::from_aabb(box_of(self.points_of(ix), 0.0)), ix);
        RTree::bulk_load((0..self.triangles.len() as u32).map(bounds).collect())
    }
}

/// The bounding box of `points`, of which there are some, and `margin` more.
pub(super) fn box_of(points: impl IntoIterator<Item = Xz>, margin: f64) -> AABB<[f64; 2]> {
    let (low, high) = points.into_iter().fold(
        (Xz::new(i32::MAX, i32::MAX), Xz::new(i32::MIN, i32::MIN)),
        |(low, high), it| {
            (Xz::new(low.x.min(it.x), low.z.min(it.z)), Xz::new(high.x.max(it.x), high.z.max(it.z)))
        },
    );
    AABB::from_corners(
        low.to_floats().map(|it| it - margin),
        high.to_floats().map(|it| it + margin),
    )
}

impl Triangulation {
    /// No two triangles of `soup` have the same half-edge. `side` is that of its bounding box.
    pub fn new(soup: Soup, tree: RTree<Bounds>, side: i32) -> Self {
        let mut mesh = Self {
            twins: twins_of(&soup),
            soup,
            ahead: Vec::new(),
            corners: Vec::new(),
            regions: Vec::new(),
            tree,
            region_trees: OnceLock::new(),
            cost_shift: 0,
        };
        let (fan_of, fans) = mesh.fans();
        let mut corners = Vec::from_iter(fans.iter().filter_map(|&first| mesh.corner_at(first)));
        let height = |corner: &Corner| mesh.soup.heights[mesh.vertex(corner.edge) as usize];
        corners.sort_by(|a, b| a.at.cmp(&b.at).then_with(|| height(a).total_cmp(&height(b))));
        let mut numbers = vec![NONE; fans.len()];
        (0..).zip(&corners).for_each(|(ix, it)| numbers[fan_of[it.edge.ix()] as usize] = ix);
        let ahead = |edge: HalfEdge| Ahead {
            apex: mesh.origin(edge.previous()),
            corner: numbers[fan_of[edge.previous().ix()] as usize],
            entries: [edge.next(), edge.previous()].map(|it| mesh.twins[it.ix()]),
        };
        let ahead = mesh.half_edges().map(ahead).collect();

        let (regions, longest) = mesh.explore(&fan_of, &fans);
        // Each arc may be rounded up by one.
        let (longest, room) =
            (longest.max(USUAL_DETOUR * side as u64), u64::from(u32::MAX - (1 << 26)));
        mesh.cost_shift = (0..u64::BITS).find(|shift| longest >> shift <= room).unwrap_or(0);
        Self { ahead, corners, regions, ..mesh }
    }

    pub fn half_edges(&self) -> impl Iterator<Item = HalfEdge> + use<> {
        (0..self.twins.len() as u32).map(HalfEdge)
    }

    /// That which `edge` leaves.
    pub fn vertex(&self, edge: HalfEdge) -> u32 {
        self.soup.triangles.as_flattened()[edge.ix()]
    }

    #[inline]
    pub fn origin(&self, edge: HalfEdge) -> Xz {
        self.soup.points[self.vertex(edge) as usize]
    }

    #[inline]
    pub fn ends(&self, edge: HalfEdge) -> (Xz, Xz) {
        (self.origin(edge), self.origin(edge.next()))
    }

    /// The other side of `edge`, unless that is a wall.
    #[inline]
    pub fn twin(&self, edge: HalfEdge) -> Option<HalfEdge> {
        Some(self.twins[edge.ix()]).filter(|&it| it != HalfEdge::WALL)
    }

    /// The half-edges that leave the same vertex as `edge`, with no wall between: its *fan*. They turn to
    /// the left, from the wall if there is one.
    pub fn fan(&self, edge: HalfEdge) -> impl Iterator<Item = HalfEdge> {
        let rightwards =
            |it: &HalfEdge| self.twin(*it).map(HalfEdge::next).filter(|&it| it != edge);
        let first = std::iter::successors(Some(edge), rightwards).last().unwrap_or(edge);
        std::iter::successors(Some(first), move |it| {
            self.twin(it.previous()).filter(|&it| it != first)
        })
    }

    /// The corner that `edge` leaves, or [`NONE`].
    #[inline]
    pub fn corner_of(&self, edge: HalfEdge) -> u32 {
        self.ahead[edge.next().ix()].corner
    }

    /// The triangles of one region. A unit that is walled in need not look through all the others.
    pub fn tree_of(&self, region: u32) -> &RTree<Bounds> {
        let split = || {
            let mut each = HashMap::<_, Vec<_>>::default();
            for &bounds in &self.tree {
                each.entry(self.regions[bounds.data as usize]).or_default().push(bounds);
            }
            each.into_iter().map(|(region, all)| (region, RTree::bulk_load(all))).collect()
        };
        &self.region_trees.get_or_init(split)[&region]
    }

    /// The cost of a segment, and a lower bound on that of any path between its ends.
    #[inline(always)]
    pub fn cost_and_bound(&self, from: Xz, to: Xz) -> (u32, u32) {
        let [down, up] = (to - from).lengths().map(u64::from);
        (up.div_ceil(1 << self.cost_shift) as u32, (down >> self.cost_shift) as u32)
    }

    /// The fan of each half-edge, and the first half-edge of each fan. Where obstacles touch, a vertex has several.
    fn fans(&self) -> (Vec<u32>, Vec<HalfEdge>) {
        let (mut fan_of, mut fans) = (vec![NONE; self.twins.len()], Vec::new());
        for edge in self.half_edges() {
            if fan_of[edge.ix()] == NONE {
                self.fan(edge).for_each(|it| fan_of[it.ix()] = fans.len() as u32);
                fans.extend(self.fan(edge).next());
            }
        }
        (fan_of, fans)
    }

    fn corner_at(&self, first: HalfEdge) -> Option<Corner> {
        let (at, next) = self.ends(first);
        let (mut last, mut n_half_turns) = (Xz::ZERO, 0);
        for edge in self.fan(first) {
            // An odd count means over half a turn since the last whole one.
            last = self.origin(edge.previous()) - at;
            n_half_turns += u32::from(((next - at).cross(last) < 0) != (n_half_turns % 2 == 1));
        }
        let walls = match (self.twin(first), n_half_turns) {
            (None, 0) | (Some(_), ..=2) => return None,
            (None, 1) => [last, next - at],
            _ => [Xz::ZERO; 2],
        };
        Some(Corner { at, walls, edge: first })
    }

    /// The region of each triangle, and a bound on the length of every shortest path: Dijkstra's
    /// algorithm along the edges, from one vertex of each region.
    fn explore(&self, fan_of: &[u32], fans: &[HalfEdge]) -> (Vec<u32>, u64) {
        let (mut regions, mut longest) = (vec![NONE; self.soup.triangles.len()], 0);
        let (mut distances, mut open) = (vec![u64::MAX; fans.len()], BinaryHeap::new());
        for root in 0..fans.len() {
            if distances[root] == u64::MAX {
                distances[root] = 0;
                open.push(Reverse((0, root)));
            }
            while let Some(Reverse((distance, fan))) = open.pop() {
                if distance > distances[fan] {
                    continue;
                }
                for edge in self.fan(fans[fan]) {
                    regions[edge.triangle() as usize] = root as u32;
                    for other in [edge.next(), edge.previous()] {
                        let next = fan_of[other.ix()] as usize;
                        let further = distance
                            + u64::from((self.origin(other) - self.origin(edge)).lengths()[1]);
                        longest = longest.max(2 * further);
                        if further < distances[next] {
                            distances[next] = further;
                            open.push(Reverse((further, next)));
                        }
                    }
                }
            }
        }
        (regions, longest)
    }
}

fn twins_of(soup: &Soup) -> Vec<HalfEdge> {
    let vertices = soup.triangles.as_flattened();
    let keyed = |edge: HalfEdge| (ordered(vertices[edge.ix()], vertices[edge.next().ix()]), edge);
    let mut edges = Vec::from_iter((0..vertices.len() as u32).map(HalfEdge).map(keyed));
    edges.sort_unstable();
    let mut twins = vec![HalfEdge::WALL; vertices.len()];
    for sides in edges.chunk_by(|a, b| a.0 == b.0) {
        if let [(ends, one), (_, other)] = *sides
            && vertices[one.ix()] != vertices[other.ix()]
            && !soup.walls.contains(&ends)
        {
            (twins[one.ix()], twins[other.ix()]) = (other, one);
        }
    }
    twins
}

pub(super) fn ordered(one: u32, other: u32) -> [u32; 2] {
    [one.min(other), one.max(other)]
}
