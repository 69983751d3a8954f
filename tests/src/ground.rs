//! Seeded ground of triangles, and its shortest paths by a brute-force visibility graph.
//!
//! It shares no geometry with Pathwave: a segment is clear if triangles that it meets lead from its start
//! to its end, each adjoining the last in an edge that it meets too. All of that is in exact integers.

use std::collections::{BTreeSet, HashMap};

use pathwave::{Map, MeshOptions, MeshPoint, NavMesh, Terrain};

use crate::generate::Dice;

/// The parts of a unit in which points are given.
pub const PARTS: i64 = 1000;

/// In those parts.
pub type Xz = [i64; 2];

/// Some triangles of a grid whose vertices may have been moved.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct Ground {
    pub vertices: Vec<Xz>,
    pub triangles: Vec<[u32; 3]>,
    /// The other triangles of the grid.
    pub holes: Vec<[u32; 3]>,
    pub thin_walls: BTreeSet<[u32; 2]>,
}

/// A point, and the triangles that hold it with no wall between.
#[derive(Clone, Debug, PartialEq)]
pub struct Place(Xz, BTreeSet<usize>);

fn side(from: Xz, to: Xz, point: Xz) -> i128 {
    let [[ax, az], [bx, bz]] =
        [to, point].map(|it| [0, 1].map(|axis| i128::from(it[axis] - from[axis])));
    (ax * bz - az * bx).signum()
}

/// Whether two closed segments have a point in common. Either may be a point.
fn meet([a, b]: [Xz; 2], [c, d]: [Xz; 2]) -> bool {
    let overlaps = |axis: usize| {
        a[axis].min(b[axis]) <= c[axis].max(d[axis]) && c[axis].min(d[axis]) <= a[axis].max(b[axis])
    };
    overlaps(0)
        && overlaps(1)
        && side(a, b, c) * side(a, b, d) <= 0
        && side(c, d, a) * side(c, d, b) <= 0
}

/// In units.
pub fn in_units(point: Xz) -> MeshPoint {
    point.map(|it| it as f64 / PARTS as f64).into()
}

/// The reverse, for a point that has no finer fraction.
pub fn in_parts(point: MeshPoint) -> Xz {
    point.plan().map(|it| (it * PARTS as f64).round() as i64)
}

impl Ground {
    /// Two triangles for each cell of `map`.
    pub fn of(map: &Map) -> Self {
        let (width, height) = (map.width(), map.height());
        let vertices = (0..=height)
            .flat_map(|z| (0..=width).map(move |x| [x, z].map(|it| i64::from(it) * PARTS)));
        let mut ground = Self {
            vertices: vertices.collect(),
            triangles: vec![],
            holes: vec![],
            thin_walls: BTreeSet::new(),
        };
        for (x, z) in (0..height).flat_map(|z| (0..width).map(move |x| (x, z))) {
            let [a, d] = [z, z + 1].map(|z| z * (width + 1) + x);
            let is_wall = map.terrain((x as i32, z as i32)) == Some(Terrain::WALL);
            if is_wall { &mut ground.holes } else { &mut ground.triangles }
                .extend([[a, a + 1, d + 1], [a, d + 1, d]]);
        }
        ground
    }

    /// With obstacles that touch, corners in line, slivers and thin walls.
    pub fn random(dice: &mut Dice) -> Self {
        let [width, height] = [(); 2].map(|()| dice.roll(1..=7));
        let mut ground =
            Self::of(&Map::from_fn(width, height, |_| Terrain::OPEN).expect("it is small"));
        let shifts = dice.pick(&[&[0][..], &[0, 0, 250, -250], &[0, 499, -499, 1, 999]]);
        for ix in 0..ground.vertices.len() {
            let before = ground.vertices[ix];
            ground.vertices[ix] = before.map(|it| it + dice.pick(shifts));
            let is_on_border = before[0] % (i64::from(width) * PARTS) == 0
                || before[1] % (i64::from(height) * PARTS) == 0;
            if is_on_border
                || (0..ground.triangles.len())
                    .map(|it| ground.corners(it))
                    .any(|[a, b, c]| side(a, b, c) <= 0)
            {
                ground.vertices[ix] = before;
            }
        }
        let [hole_percent, wall_percent] = [dice.pick(&[5, 20, 35]), dice.pick(&[0, 0, 15])];
        // A hole that is thinner than rounding is a crack, and is mended.
        let is_wide = |triangle: [u32; 3]| {
            let [[ax, az], [bx, bz], [cx, cz]] = triangle.map(|it| ground.vertices[it as usize]);
            (bx - ax) * (cz - az) - (bz - az) * (cx - ax) > 100
        };
        ground.holes.extend(
            ground.triangles.extract_if(1.., |it| is_wide(*it) && dice.chance(hole_percent)),
        );
        let walls = ground.triangles.iter().filter(|_| dice.chance(wall_percent));
        ground.thin_walls = walls.map(|&[a, b, _]| [a.min(b), a.max(b)]).collect();
        ground
    }

    /// A mesh of `triangles`, with these vertices and thin walls.
    pub fn mesh_of(&self, triangles: impl IntoIterator<Item = [u32; 3]>) -> NavMesh {
        let options = MeshOptions::default().walls(self.thin_walls.iter().copied());
        NavMesh::with_options(self.vertices.iter().map(|&it| in_units(it)), triangles, &options)
            .expect("the ground is sound")
    }

    /// A vertex, a point of an edge, or any other near the ground.
    pub fn any_point(&self, dice: &mut Dice) -> Xz {
        let [a, b, _] =
            self.corners(dice.roll(0..=self.triangles.len().max(1) as u32 - 1) as usize);
        let anywhere = self.vertices[self.vertices.len() - 1]
            .map(|most| i64::from(dice.roll(0..=most as u32)));
        dice.pick(&[
            a,
            [0, 1].map(|axis| (a[axis] + b[axis]) / 2),
            anywhere,
            anywhere.map(|it| it / 250 * 250),
        ])
    }

    fn corners(&self, triangle: usize) -> [Xz; 3] {
        self.triangles.get(triangle).unwrap_or(&[0; 3]).map(|it| self.vertices[it as usize])
    }
}

/// The brute-force search.
#[derive(Debug)]
pub struct Visibility<'a> {
    ground: &'a Ground,
    /// Across each edge of each triangle.
    neighbours: Vec<[Option<usize>; 3]>,
    /// Every vertex, once for each side of it.
    vertices: Vec<Place>,
    sees: Vec<Vec<bool>>,
}

impl<'a> Visibility<'a> {
    /// Tries each pair of vertices.
    pub fn new(ground: &'a Ground) -> Self {
        let edges = |&[a, b, c]: &[u32; 3]| [[a, b], [b, c], [c, a]];
        let owners: HashMap<_, _> = (0..)
            .zip(&ground.triangles)
            .flat_map(|(ix, it)| edges(it).map(|edge| (edge, ix)))
            .collect();
        let across = |[a, b]: [u32; 2]| {
            owners
                .get(&[b, a])
                .copied()
                .filter(|_| !ground.thin_walls.contains(&[a.min(b), a.max(b)]))
        };
        let neighbours = ground.triangles.iter().map(|it| edges(it).map(across)).collect();
        let own = Self { ground, neighbours, vertices: Vec::new(), sees: Vec::new() };
        let vertices = Vec::from_iter(ground.vertices.iter().flat_map(|&it| own.places(it)));
        let sees = vertices
            .iter()
            .map(|from| vertices.iter().map(|to| own.is_clear(from, to)).collect())
            .collect();
        Self { vertices, sees, ..own }
    }

    /// Those that `point` can mean: several where obstacles touch.
    pub fn places(&self, point: Xz) -> Vec<Place> {
        let mut places = Vec::<Place>::new();
        for triangle in (0..self.neighbours.len()).filter(|&it| self.holds(it, point, 1)) {
            if !places.iter().any(|it| it.1.contains(&triangle)) {
                places.push(Place(point, self.reached([triangle].into(), [point; 2])));
            }
        }
        places
    }

    /// Whether it has what lies just south-east of its point.
    pub fn opens_south_east(&self, Place([x, z], triangles): &Place) -> bool {
        triangles
            .iter()
            .any(|&it| self.holds(it, [(x << 40) + (1 << 20), (z << 40) + (1 << 20) + 1], 1 << 40))
    }

    fn holds(&self, triangle: usize, point: Xz, scale: i64) -> bool {
        let [a, b, c] = self.ground.corners(triangle).map(|it| it.map(|at| at * scale));
        [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| side(from, to, point) >= 0)
    }

    fn reached(&self, mut triangles: BTreeSet<usize>, segment: [Xz; 2]) -> BTreeSet<usize> {
        let mut open = Vec::from_iter(triangles.iter().copied());
        while let Some(triangle) = open.pop() {
            let corners = self.ground.corners(triangle);
            for (ix, &next) in self.neighbours[triangle].iter().enumerate() {
                let is_met = meet(segment, [corners[ix], corners[(ix + 1) % 3]]);
                open.extend(next.filter(|&it| is_met && triangles.insert(it)));
            }
        }
        triangles
    }

    /// Whether a unit can go straight from one to the other.
    pub fn is_clear(&self, from: &Place, to: &Place) -> bool {
        !self.reached(from.1.clone(), [from.0, to.0]).is_disjoint(&to.1)
    }

    /// Whether it can go from `start` through `points`, straight from each to the next.
    pub fn is_path(&self, start: &Place, points: impl Iterator<Item = Xz>) -> bool {
        let go_on = |here: Vec<Place>, point| {
            self.places(point)
                .into_iter()
                .filter(|to| here.iter().any(|from| self.is_clear(from, to)))
                .collect()
        };
        !points.fold(vec![start.clone()], go_on).is_empty()
    }

    /// The shortest length in units, or infinity, by Bellman and Ford.
    pub fn length(&self, start: &Place, goal: &Place) -> f64 {
        let between = |from: &Place, to: &Place| in_units(from.0).distance(in_units(to.0));
        let straight = |from: &Place, to: &Place| {
            if self.is_clear(from, to) { between(from, to) } else { f64::INFINITY }
        };
        let mut lengths = Vec::from_iter(self.vertices.iter().map(|it| straight(start, it)));
        loop {
            let best = |(to, sees): (&Place, &Vec<bool>)| {
                let seen = self.vertices.iter().zip(&lengths).zip(sees).filter(|it| *it.1);
                seen.map(|((from, length), _)| length + between(from, to))
                    .fold(f64::INFINITY, f64::min)
            };
            let better = Vec::from_iter(self.vertices.iter().zip(&self.sees).map(best));
            if std::mem::replace(&mut lengths, better) == lengths {
                let by_vertices = self
                    .vertices
                    .iter()
                    .zip(lengths)
                    .map(|(it, length)| length + straight(it, goal));
                return by_vertices.fold(straight(start, goal), f64::min);
            }
        }
    }
}
