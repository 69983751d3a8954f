//! The path that a unit has been given.

use bevy::prelude::*;
use pathwave::{Cost, LayerId, MapVersion, OwnedPath, Placement, Status};

use crate::WorldGrid;
use crate::map::Revision;
use crate::search::BatchId;

/// The answer to an entity's [`Goal`](crate::Goal), even if that is that there is no path.
///
/// Each answer is inserted, so `On<Insert, NavPath>` and `Changed<NavPath>` tell of it. The old one
/// stays until then. If the goal changes during a search, the path to the earlier one is still
/// delivered, while the [`Search`](crate::Search) stays pending. It dereferences to the path in cells, which knows how far the unit has come.
#[derive(Component, Debug, Deref, DerefMut)]
pub struct NavPath {
    #[deref]
    pub(crate) path: OwnedPath,
    pub(crate) batch: BatchId,
    pub(crate) map: Entity,
    pub(crate) layer: LayerId,
    pub(crate) unit: Placement,
    /// The path was sound at this revision, and at this version, which may be later.
    pub(crate) checked: (Revision, MapVersion),
    pub(crate) state: State,
    pub(crate) delivered_at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    New,
    /// The unit is on its way to it.
    Joining,
    Followed,
    Ended,
    /// An edit has cut it, or the unit was moved off it.
    Broken,
}

impl NavPath {
    /// How the search ended.
    pub fn status(&self) -> Status {
        self.path.as_path().status()
    }

    /// The cost of the whole path, if there is one.
    pub fn cost(&self) -> Option<Cost> {
        self.path.as_path().cost()
    }

    /// The map that it is on.
    pub fn map(&self) -> Entity {
        self.map
    }

    /// Whether the unit can no longer follow it. Another path has then been asked for.
    pub fn is_broken(&self) -> bool {
        self.state == State::Broken
    }

    /// The turns ahead and the end in the world, given the transform of [its map](Self::map).
    /// Among hexagons it is every cell ahead.
    pub fn waypoints(&self, map: &Transform) -> impl Iterator<Item = Vec3> + use<'_> {
        let grid = self.grid(map);
        let path = self.path.as_path();
        let n_turns_behind = path.turning_points().len() - self.path.remaining().len();
        let n_links = path.links().filter(|it| it.point_ix + 1 < n_turns_behind).count();
        let n_behind = 1 + n_links + (path.length() - self.path.remaining_length()) as usize;
        let cells = path.hex_layout().map(|_| path.cells().skip(n_behind));
        let turns = cells.is_none().then(|| self.path.remaining());
        let ahead = cells.into_iter().flatten().chain(turns.into_iter().flatten());
        ahead.map(move |cell| grid.position_of(cell))
    }

    pub(crate) fn grid(&self, map: &Transform) -> WorldGrid {
        WorldGrid::new(map).with_unit(self.unit)
    }
}
