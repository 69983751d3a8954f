//! The answers to a batch on a mesh.

use std::fmt;

use bytemuck::cast_slice;
use rayon::prelude::*;

use super::lattice::Xz;
use super::{Located, MeshPoint, MeshRequest, NavMesh};
use crate::{Path, Paths, Status, Threads};

/// Each thread writes so many paths at a time, to memory of their own.
const CHUNK: usize = 1024;

/// The answers to a batch on a [`NavMesh`], in the order of its requests.
#[derive(Clone, Default)]
pub struct MeshPaths {
    chunks: Vec<Chunk>,
}

#[derive(Clone, Default)]
struct Chunk {
    records: Vec<Record>,
    points: Vec<[f64; 3]>,
}

#[derive(Clone, Copy)]
struct Record {
    end: usize,
    summary: Summary,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Summary {
    status: Status,
    length: f64,
    goal_ix: u32,
    is_whole: bool,
    has_heights: bool,
}

/// The answer to one [`MeshRequest`].
#[derive(Clone, Copy, PartialEq)]
pub struct MeshPath<'a> {
    summary: Summary,
    points: &'a [[f64; 3]],
}

impl MeshPaths {
    /// An empty set of answers.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of answers.
    pub fn len(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK + last.records.len())
    }

    /// Whether there are no answers.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// The answer to the request at `index`.
    pub fn get(&self, index: usize) -> Option<MeshPath<'_>> {
        (index < self.len()).then(|| self.at(index))
    }

    /// Each answer in turn.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = MeshPath<'_>> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|index| self.at(index))
    }

    fn at(&self, index: usize) -> MeshPath<'_> {
        let (Chunk { records, points }, ix) = (&self.chunks[index / CHUNK], index % CHUNK);
        let first = ix.checked_sub(1).map_or(0, |before| records[before].end);
        MeshPath { summary: records[ix].summary, points: &points[first..records[ix].end] }
    }
}

/// A unit can keep its own path this way.
impl<'a> FromIterator<MeshPath<'a>> for MeshPaths {
    fn from_iter<I: IntoIterator<Item = MeshPath<'a>>>(paths: I) -> Self {
        let mut all = Self::new();
        all.extend(paths);
        all
    }
}

impl<'a> Extend<MeshPath<'a>> for MeshPaths {
    fn extend<I: IntoIterator<Item = MeshPath<'a>>>(&mut self, paths: I) {
        for MeshPath { summary, points } in paths {
            let mut chunk = self.chunks.pop_if(|it| it.records.len() < CHUNK).unwrap_or_default();
            chunk.points.extend(points);
            chunk.records.push(Record { end: chunk.points.len(), summary });
            self.chunks.push(chunk);
        }
    }
}

impl PartialEq for MeshPaths {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl fmt::Debug for MeshPaths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a> MeshPath<'a> {
    /// How the request ended.
    pub fn status(self) -> Status {
        self.summary.status
    }

    /// The Euclidean length in the plan, if there is a path.
    pub fn length(self) -> Option<f64> {
        self.status().has_path().then_some(self.summary.length)
    }

    /// The index of the goal that it leads to, or that a partial path ends nearest to.
    pub fn goal_index(self) -> Option<usize> {
        self.status().has_path().then_some(self.summary.goal_ix as usize)
    }

    /// False if the points stop short of the end, because only the first turns were asked for.
    pub fn is_whole(self) -> bool {
        self.summary.is_whole
    }

    /// The start, each true turn and the end, with heights if the mesh has them.
    ///
    /// A path that ends where it starts has one point. Without a path there are none.
    pub fn points(
        self,
    ) -> impl ExactSizeIterator<Item = MeshPoint> + DoubleEndedIterator + Clone + use<'a> {
        self.points.iter().map(move |&[x, y, z]| MeshPoint {
            x,
            y: self.summary.has_heights.then_some(y),
            z,
        })
    }

    /// From what its methods give, for a binding that has stored that.
    #[doc(hidden)]
    pub fn restore(
        status: Status,
        length: f64,
        goal_ix: u32,
        is_whole: bool,
        has_heights: bool,
        points: &'a [[f64; 3]],
    ) -> Self {
        Self { summary: Summary { status, length, goal_ix, is_whole, has_heights }, points }
    }
}

impl fmt::Debug for MeshPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points = Vec::from_iter(self.points().map(|it| it.to_string()));
        let mut fields = f.debug_struct("MeshPath");
        fields
            .field("status", &self.status())
            .field("length", &self.length())
            .field("points", &points);
        if self.is_whole() { fields.finish() } else { fields.finish_non_exhaustive() }
    }
}

impl NavMesh {
    /// The last step of a batch: from the corners in `routes` to points, of which `most_points` are kept.
    /// They take the memory of `older`, as the system takes longer to map new pages than these take to write.
    #[doc(hidden)]
    pub fn spell_out(
        &self,
        requests: &[MeshRequest],
        located: &[Located],
        routes: &Paths,
        most_points: usize,
        threads: &Threads,
        older: MeshPaths,
    ) -> MeshPaths {
        let fill = |(chunk_ix, chunk): (usize, &mut Chunk)| {
            let first = chunk_ix * CHUNK;
            chunk.records.clear();
            chunk.points.clear();
            for ix in first..requests.len().min(first + CHUNK) {
                let n_before = chunk.points.len();
                let route = routes.get(ix).expect("each request has an answer");
                let mut summary =
                    self.add_path(&requests[ix], &located[ix], route, &mut chunk.points);
                summary.is_whole = chunk.points.len() - n_before <= most_points;
                chunk.points.truncate(n_before.saturating_add(most_points));
                chunk.records.push(Record { end: chunk.points.len(), summary });
            }
        };
        let mut chunks = older.chunks;
        chunks.resize_with(requests.len().div_ceil(CHUNK), Chunk::default);
        if chunks.len() > 2 && threads.can_spawn() {
            threads.install(|| chunks.par_iter_mut().enumerate().for_each(fill));
        } else {
            chunks.iter_mut().enumerate().for_each(fill);
        }
        MeshPaths { chunks }
    }

    fn add_path(
        &self,
        request: &MeshRequest,
        located: &Located,
        route: Path<'_>,
        points: &mut Vec<[f64; 3]>,
    ) -> Summary {
        let has_heights = self.has_heights();
        let refused =
            |status| Summary { status, length: 0.0, goal_ix: 0, is_whole: true, has_heights };
        let [_, corners @ .., goal] = cast_slice::<_, u32>(route.points) else {
            return refused(route.status());
        };
        let (mesh, goal_ix) = (self.triangulation(), goal - self.n_corners());
        let (goal, n_before) = (located.aim.spot(goal_ix), points.len());
        let (mut here, mut length) = (self.as_given(located.start, request.start()), 0.0);
        let mut go_to = |point: MeshPoint| {
            length += std::mem::replace(&mut here, point).distance(point);
            points.push([point.x, point.y.unwrap_or(0.0), point.z]);
        };
        go_to(self.as_given(located.start, request.start()));
        let at = |corner: &u32| mesh.corners[*corner as usize].at;
        let mut before: Xz = located.start.at;
        for (corner, next) in corners.iter().zip(corners.iter().skip(1).map(at).chain([goal.at])) {
            let (inwards, onwards) = (at(corner) - before, next - at(corner));
            // At the tip of a thin wall, a path may turn right round.
            if inwards.cross(onwards) != 0 || inwards.dot(onwards) < 0 {
                go_to(self.vertex_in_world(mesh.vertex(mesh.corners[*corner as usize].edge)));
            }
            before = at(corner);
        }
        if goal.at != before {
            go_to(self.as_given(goal, request.goals()[goal_ix as usize]));
        }
        if length > request.length_limit {
            points.truncate(n_before);
            return refused(Status::OverLimit);
        }
        Summary { status: located.status, length, goal_ix, is_whole: true, has_heights }
    }
}
