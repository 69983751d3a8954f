//! Pathwave for Bevy: optimal paths for thousands of units, on the renderer's GPU or the CPU.
//!
//! Add the [`PathwavePlugin`], spawn a [`NavMap`], and give an entity a [`Goal`]. It gets a
//! [`NavPath`], which it walks if it has [`Follow`]. With a [`CrowdAgent`] it keeps apart from others. The manual is `docs/bevy.md`.

mod any_angle;
mod asset;
mod crowd;
mod cuts;
mod engine;
mod field;
mod follow;
#[cfg(feature = "gizmos")]
mod gizmos;
mod goal;
mod grid;
mod map;
mod mesh_map;
mod path;
mod plugin;
#[cfg(feature = "render")]
mod render;
mod search;

pub use any_angle::AnyAnglePath;
pub use asset::{MapAsset, MapHandle, MapSettings, MeshAsset, MeshHandle};
pub use crowd::{CrowdAgent, CrowdState};
pub use engine::Pathwave;
pub use field::NavField;
pub use follow::{Arrived, Follow, TookLink};
#[cfg(feature = "gizmos")]
pub use gizmos::{PathwaveGizmos, ShowGizmos};
pub use goal::{Goal, OnMap, UnitProfile};
pub use grid::WorldGrid;
pub use map::NavMap;
pub use mesh_map::MeshMap;
pub use path::NavPath;
pub use pathwave::{
    self, AgentStatus, Cell, Edit, FieldSpec, FrameBudget, Link, LinkId, Map, Profile, Status,
    Terrain,
};
pub use plugin::{PathwavePlugin, PathwaveSystems};
pub use search::Search;
