//! The mesh as its users see it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use rstar::AABB;

use super::base::Base;
use super::boolean::{all_edges, difference, inside, margins};
use super::carve::{Carved, Source, carve};
use super::lattice::{Lattice, MAX_EXTENT, Xz};
use super::mend::mend;
use super::obstacle::{Footprint, ring_of};
use super::spot::Spot;
use super::triangulation::{Soup, Triangulation};
use super::{MeshEdit, MeshError, MeshOptions, MeshPoint, Obstacle, ObstacleId, grid};
use crate::Layer;
use crate::limits::MAX_MESH_VERTICES;

/// A coarser lattice does not keep the promised accuracy.
const FEWEST_STEPS_PER_UNIT: f64 = 1e4;

/// A navigation mesh: the ground on which a unit's centre may be. Paths on it take any angle.
///
/// Lengths are measured in the plan. It may have floors that lie above each other. Clones share their data.
///
/// ```
/// # use pathwave_model::mesh::*;
/// let vertices = [[0.0, 0.0], [4.0, 0.0], [4.0, 1.0], [1.0, 1.0], [1.0, 3.0], [0.0, 3.0]];
/// let mesh = NavMesh::new(vertices, [[0, 1, 2, 3], [0, 3, 4, 5]])?;
/// assert_eq!(mesh.nearest_point([3.0, 2.0]), Some([3.0, 1.0].into()));
/// assert_eq!(mesh.ray_cast([0.0, 2.0], [4.0, 2.0]).map(|hit| hit.share), Some(0.25));
/// # Ok::<(), MeshError>(())
/// ```
#[derive(Clone)]
pub struct NavMesh {
    pub(super) base: Arc<Base>,
    /// By which obstacles are grown, in steps of the lattice.
    radius: f64,
    obstacles: BTreeMap<ObstacleId, Arc<Footprint>>,
    carved: Option<Arc<Carved>>,
}

impl NavMesh {
    /// The most vertices, 2²³. On a grid, each turn of a wall is one.
    pub const MAX_VERTICES: usize = MAX_MESH_VERTICES;

    /// A mesh of `polygons`, which are indices of `vertices`, and need not be convex.
    ///
    /// What is plainly meant is mended: repeated vertices are welded, an edge that runs along several others
    /// adjoins them, and polygons may be wound either way. Repeated ones, and those without area in the
    /// plan, are left out.
    ///
    /// # Errors
    /// With the polygon, if one names no vertex or one that is not finite, crosses itself, or overlaps
    /// another at one height. Also if the mesh is empty or too large.
    pub fn new(
        vertices: impl IntoIterator<Item = impl Into<MeshPoint>>,
        polygons: impl IntoIterator<Item = impl IntoIterator<Item = u32>>,
    ) -> Result<Self, MeshError> {
        Self::with_options(vertices, polygons, &MeshOptions::default())
    }

    /// Like [`new`](Self::new), with settings.
    ///
    /// # Errors
    /// As for `new`, or if a setting is negative.
    pub fn with_options(
        vertices: impl IntoIterator<Item = impl Into<MeshPoint>>,
        polygons: impl IntoIterator<Item = impl IntoIterator<Item = u32>>,
        options: &MeshOptions,
    ) -> Result<Self, MeshError> {
        let vertices =
            Vec::from_iter(vertices.into_iter().take(Self::MAX_VERTICES + 1).map(Into::into));
        if vertices.len() > Self::MAX_VERTICES {
            return Err(MeshError::TooLarge);
        }
        mend(&vertices, &Vec::from_iter(polygons.into_iter().map(Vec::from_iter)), options)
            .map(Self::of)
    }

    /// The ground inside `outline`, and outside all `obstacles`, for a round unit of `radius`.
    ///
    /// The unit keeps that far from them, and from those that are [added later](Self::edit). It is taken
    /// for a polygon of 16 sides, which is under 2% wider across its corners.
    ///
    /// # Errors
    /// If a polygon has under three vertices or one that is not finite, or the radius is out of range.
    pub fn from_outline(
        outline: &[[f64; 2]],
        obstacles: &[Obstacle],
        radius: f64,
    ) -> Result<Self, MeshError> {
        let in_outline = |fault| MeshError::Outline { name: "the outline".into(), fault };
        outline
            .iter()
            .try_for_each(|&it| Lattice::check(it.into()).map(drop))
            .map_err(in_outline)?;
        let lattice = Lattice::around(outline.iter().copied());
        let ring = ring_of(outline, &lattice).map_err(in_outline)?;
        let radius = (radius * lattice.steps_per_unit).round();
        if !(0.0..=f64::from(MAX_EXTENT / 2)).contains(&radius) {
            return Err(MeshError::Distance("the radius"));
        }
        let mut holes = margins(&ring, radius);
        for (ix, obstacle) in (0..).zip(obstacles) {
            holes.extend(Footprint::new(obstacle, ix, &lattice, radius)?.rings);
        }
        let edges = all_edges(&difference(&inside(&ring), &holes));
        if edges.len() > Self::MAX_VERTICES {
            return Err(MeshError::TooLarge);
        }
        Ok(Self { radius, ..Self::of(Base::flat(lattice, &edges, false)) })
    }

    /// The cells of `layer` where its unit fits.
    #[doc(hidden)]
    pub fn of_layer(layer: &Layer) -> Result<Self, MeshError> {
        grid::check(layer)?;
        let extent = layer.extent();
        let lattice = Lattice::around([[0.0; 2], [extent.width, extent.height].map(f64::from)]);
        Ok(Self::of(Base::flat(
            lattice,
            &grid::outline(layer, lattice.steps_per_unit as i32)?,
            true,
        )))
    }

    fn of(base: Base) -> Self {
        if base.lattice.steps_per_unit < FEWEST_STEPS_PER_UNIT {
            log::warn!(
                "the mesh spans so far that its points are rounded to {}: a length may be off by that much at each turn, and narrower gaps close",
                1.0 / base.lattice.steps_per_unit
            );
        }
        Self { base: Arc::new(base), radius: 0.0, obstacles: BTreeMap::new(), carved: None }
    }

    /// Adds and removes obstacles, in order. It takes time for the whole mesh, so make many edits at once.
    ///
    /// # Errors
    /// If an obstacle has under three vertices, or one that is not finite or lies over twice the mesh's
    /// extent away, or if one to remove is not there. No edit is then made.
    pub fn edit(&mut self, edits: &[MeshEdit]) -> Result<(), MeshError> {
        let mut obstacles = self.obstacles.clone();
        for edit in edits {
            match edit {
                MeshEdit::Add(id, obstacle) => {
                    obstacles.insert(
                        *id,
                        Footprint::new(obstacle, id.0, &self.base.lattice, self.radius)?.into(),
                    );
                }
                MeshEdit::Remove(id) => {
                    drop(obstacles.remove(id).ok_or(MeshError::UnknownObstacle(id.0))?)
                }
            }
        }
        let footprints = Vec::from_iter(obstacles.values().map(|it| &**it));
        self.carved = (!footprints.is_empty()).then(|| carve(&self.base, &footprints).into());
        self.obstacles = obstacles;
        Ok(())
    }

    /// The point of the mesh that is nearest to `point`. A height counts, if both have one.
    ///
    /// `None` if the point is not finite, or obstacles cover all the mesh.
    pub fn nearest_point(&self, point: impl Into<MeshPoint>) -> Option<MeshPoint> {
        let point = Some(point.into()).filter(|it| it.is_finite())?;
        let (spot, _) = self.nearest(point, f64::INFINITY, &self.triangulation().tree)?;
        Some(self.as_given(spot, point))
    }

    /// Whether its points have heights.
    pub fn has_heights(&self) -> bool {
        self.base.has_heights
    }

    /// The least and the greatest x and z.
    pub fn bounds(&self) -> [[f64; 2]; 2] {
        [Xz::ZERO, self.base.lattice.extent].map(|it| self.base.lattice.in_world(it.to_floats()))
    }

    /// The ground that is left between the obstacles, for drawing.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [MeshPoint; 3]> {
        self.triangulation()
            .soup
            .triangles
            .iter()
            .map(|it| it.map(|vertex| self.vertex_in_world(vertex)))
    }

    /// The edges of that ground.
    pub fn walls(&self) -> impl Iterator<Item = [MeshPoint; 2]> {
        let mesh = self.triangulation();
        let walls = mesh.half_edges().filter(|&it| mesh.twin(it).is_none());
        walls.map(|edge| [edge, edge.next()].map(|it| self.vertex_in_world(mesh.vertex(it))))
    }

    #[inline]
    pub(super) fn triangulation(&self) -> &Triangulation {
        self.carved.as_ref().map_or(&self.base.triangulation, |it| &it.triangulation)
    }

    fn source(&self, triangle: u32) -> Source {
        self.carved.as_ref().map_or(Source::Triangle(triangle), |it| it.sources[triangle as usize])
    }

    fn is_in_patch(&self, triangle: u32, patch: u32) -> bool {
        self.carved.as_ref().is_some_and(|it| it.patch_of.get(&triangle) == Some(&patch))
    }

    /// The triangle of the base that has the point `at` of `triangle`.
    pub(super) fn source_at(&self, triangle: u32, at: [f64; 2]) -> u32 {
        match self.source(triangle) {
            Source::Triangle(source) => source,
            Source::Patch(patch) => self.base.nearest_among(at, |it| self.is_in_patch(it, patch)),
        }
    }

    /// Those that may have any point of it within `bounds`.
    pub(super) fn sources(&self, triangle: u32, bounds: AABB<[f64; 2]>) -> Vec<u32> {
        let near = self.base.triangulation.tree.locate_in_envelope_intersecting(bounds);
        match self.source(triangle) {
            Source::Triangle(source) => vec![source],
            Source::Patch(patch) => {
                near.map(|it| it.data).filter(|&it| self.is_in_patch(it, patch)).collect()
            }
        }
    }

    pub(super) fn height_at(&self, spot: Spot) -> f64 {
        self.in_world(spot.triangle, spot.at.to_floats()).y.unwrap_or(0.0)
    }

    pub(super) fn in_world(&self, triangle: u32, at: [f64; 2]) -> MeshPoint {
        let height = || self.base.triangulation.soup.height_at(self.source_at(triangle, at), at);
        MeshPoint { y: self.base.has_heights.then(height), ..self.base.lattice.in_world(at).into() }
    }

    pub(super) fn vertex_in_world(&self, vertex: u32) -> MeshPoint {
        let Soup { points, heights, .. } = &self.triangulation().soup;
        let [x, z] = self.base.lattice.in_world(points[vertex as usize].to_floats());
        MeshPoint { x, y: self.base.has_heights.then(|| heights[vertex as usize]), z }
    }

    /// `spot` in the world. If `given` was only rounded to it, that keeps its own coordinates.
    pub(super) fn as_given(&self, spot: Spot, given: MeshPoint) -> MeshPoint {
        let point = self.in_world(spot.triangle, spot.at.to_floats());
        let is_rounded = self.base.lattice.snap(given.plan()) == Some(spot.at);
        if is_rounded { MeshPoint { y: point.y, ..given } } else { point }
    }
}

impl fmt::Debug for NavMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NavMesh")
            .field("n_triangles", &self.triangles().len())
            .field("n_corners", &self.n_corners())
            .field("n_obstacles", &self.obstacles.len())
            .finish_non_exhaustive()
    }
}
