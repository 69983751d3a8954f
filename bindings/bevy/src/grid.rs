//! Between the world and the cells of a map.

use bevy::math::{Affine3A, DVec2};
use bevy::prelude::*;
use pathwave::{Cell, HexLayout, MeshPoint, Placement, Profile};

/// Where a map's cells lie in the world.
///
/// The map's `Transform` is at its top left corner, and its scale is the side of a cell, which is square. Columns run
/// along its x and rows down its y, so a map from a file is the right way up in 2D. For the ground of
/// a 3D game, turn it with `Quat::from_rotation_x(-FRAC_PI_2)`. Among hexagons the scale is the distance between
/// the centres of two neighbours.
#[derive(Clone, Copy, Debug)]
pub struct WorldGrid {
    to_world: Affine3A,
    to_map: Affine3A,
    unit: Placement,
    /// From the plan and the height to the axes of the map's transform.
    axes: Mat3,
}

impl WorldGrid {
    /// The grid of the map that has this transform.
    pub fn new(map: &Transform) -> Self {
        Self::with_axes(map, Mat3::from_diagonal(Vec3::new(1.0, -1.0, 1.0)))
    }

    pub(crate) fn of_mesh(map: &Transform, has_heights: bool) -> Self {
        let y_up = Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::Y);
        Self::with_axes(map, if has_heights { y_up } else { Mat3::IDENTITY })
    }

    fn with_axes(map: &Transform, axes: Mat3) -> Self {
        // 2D games may give z no scale.
        let scale = Vec3::select(map.scale.cmpeq(Vec3::ZERO), Vec3::ONE, map.scale);
        let to_world = map.with_scale(scale).compute_affine() * Affine3A::from_mat3(axes);
        Self { to_world, to_map: to_world.inverse(), unit: Placement::new([0.0; 2], 1.0), axes }
    }

    /// The same, where its map is now.
    pub(crate) fn moved(&self, map: &Transform) -> Self {
        Self::with_axes(map, self.axes).with_unit(self.unit)
    }

    /// For an any-angle path.
    pub(crate) fn point_at(&self, position: Vec3) -> MeshPoint {
        let local = self.to_map(position).as_dvec3();
        MeshPoint { y: Some(local.z), ..self.unit.point_at(local.truncate().into()).into() }
    }

    pub(crate) fn position_of_point(&self, point: MeshPoint) -> Vec3 {
        self.to_world(self.on_path(point.plan()).extend(point.y.unwrap_or(0.0)).as_vec3())
    }

    /// For the unit of `profile`. One of an even size is centred on the corner of its cell.
    #[must_use]
    pub fn for_unit(self, profile: &Profile) -> Self {
        self.with_unit(self.unit.for_unit(profile))
    }

    /// For a map that has this [layout](pathwave::Map::hex_layout).
    #[must_use]
    pub fn with_hexagons(self, layout: impl Into<Option<HexLayout>>) -> Self {
        self.with_unit(self.unit.with_hexagons(layout))
    }

    /// The cell of a unit at `position`. It may be off the map.
    pub fn cell_at(&self, position: Vec3) -> Cell {
        self.unit.cell_at(self.to_map(position).truncate())
    }

    /// The position of a unit that stands on `cell`, in the map's plane.
    pub fn position_of(&self, cell: impl Into<Cell>) -> Vec3 {
        self.to_world(self.unit.position_of::<Vec2>(cell).extend(0.0))
    }

    pub(crate) fn unit(&self) -> Placement {
        self.unit
    }

    pub(crate) fn with_unit(self, unit: Placement) -> Self {
        Self { unit, ..self }
    }

    /// In cells from the top left corner, with the height above the map last.
    pub(crate) fn to_map(self, position: Vec3) -> Vec3 {
        self.to_map.transform_point3(position)
    }

    pub(crate) fn to_world(self, point: Vec3) -> Vec3 {
        self.to_world.transform_point3(point)
    }

    /// Where on the map a unit is at this point of a path.
    pub(crate) fn on_path(&self, position: [f64; 2]) -> DVec2 {
        self.unit.position_at(position).into()
    }

    pub(crate) fn cell_size(&self) -> f32 {
        self.to_world.x_axis.length()
    }
}
