//! What a unit asks for.

use std::sync::Arc;

use bevy::prelude::*;
use pathwave::{Cell, Length, MeshRequest, Profile, Request};

use crate::{Search, WorldGrid};

/// Where an entity wants to be. It gets a [`NavPath`](crate::NavPath) from its `Transform`, and
/// another whenever this names another cell. Removing it, or despawning, cancels the search.
///
/// A unit that finds itself in a wall may step out of it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform, Search)]
#[must_use]
pub struct Goal {
    target: Target,
    radius: Length,
    pub(crate) snap: Length,
    is_partial: bool,
    pub(crate) is_smooth: bool,
    pub(crate) is_any_angle: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    Cell(Cell),
    Position(Vec3),
}

impl Goal {
    /// The cell at this position of the world.
    pub fn at(position: Vec3) -> Self {
        Self::new(Target::Position(position))
    }

    /// A cell, by its column and its row from the top.
    pub fn cell(cell: impl Into<Cell>) -> Self {
        Self::new(Target::Cell(cell.into()))
    }

    /// Makes a goal of each cell within `radius`, which may be a whole number of cells.
    pub fn within(self, radius: impl Into<Length>) -> Self {
        Self { radius: radius.into(), ..self }
    }

    /// Moves a start or a goal where the unit does not fit by up to `distance` cells, to where it does.
    /// A unit that is buried deep in a wall needs this.
    pub fn snap(self, distance: impl Into<Length>) -> Self {
        Self { snap: distance.into(), ..self }
    }

    /// If the goal cannot be reached, settles for the nearest cell that can.
    pub fn partial(self) -> Self {
        Self { is_partial: true, ..self }
    }

    /// Straightens the path to any angle.
    pub fn smooth(self) -> Self {
        Self { is_smooth: true, ..self }
    }

    /// On a map of equal weights, asks for the shortest path at any angle, from and to the very
    /// positions. It comes as an [`AnyAnglePath`](crate::AnyAnglePath), for which `within` does not count.
    pub fn any_angle(self) -> Self {
        Self { is_any_angle: true, ..self }
    }

    /// Single precision may have put an end just behind a wall.
    pub(crate) fn mesh_request(&self, from: Vec3, grid: &WorldGrid) -> MeshRequest {
        let goal = match self.target {
            Target::Cell(cell) => grid.position_of(cell),
            Target::Position(position) => position,
        };
        let request = MeshRequest::new(grid.point_at(from), grid.point_at(goal));
        request.with_snap(self.snap.in_cells().max(0.01)).with_partial(self.is_partial)
    }

    fn new(target: Target) -> Self {
        Self {
            target,
            radius: Length::ZERO,
            snap: Length::ZERO,
            is_partial: false,
            is_smooth: false,
            is_any_angle: false,
        }
    }

    pub(crate) fn cell_on(&self, grid: &WorldGrid) -> Cell {
        match self.target {
            Target::Cell(cell) => cell,
            Target::Position(position) => grid.cell_at(position),
        }
    }

    /// Equal for goals that ask the same there.
    pub(crate) fn on(&self, grid: &WorldGrid) -> Self {
        Self { target: Target::Cell(self.cell_on(grid)), ..*self }
    }

    pub(crate) fn request(&self, start: Cell, grid: &WorldGrid) -> Request {
        let request =
            Request::new(start, self.cell_on(grid)).with_escape(true).with_snap(self.snap);
        request.with_goal_radius(self.radius).with_partial(self.is_partial)
    }
}

/// The map of a unit or a field. Where there is only one map, this can be left out.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct OnMap(#[entities] pub Entity);

/// A kind of unit other than the [map's own](crate::NavMap::profile). Clones share it.
#[derive(Component, Clone, Debug, PartialEq, Deref)]
pub struct UnitProfile(pub(crate) Arc<Profile>);

impl UnitProfile {
    /// Each map keeps a layer for each distinct profile, so have few.
    pub fn new(profile: Profile) -> Self {
        Self(profile.into())
    }
}
