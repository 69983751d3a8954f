//! The plain data of Pathwave, and every rule that its backends must agree on.
//!
//! A [`Map`] and a [`Profile`] compile into a [`Layer`], which like a graph or a mesh is a [`Space`].
//! [`Triage`] settles each [`Request`], or makes it a [`Query`] that is known to have a path. A
//! solver takes a [`Batch`] of those, and writes what it finds into [`Paths`].
//!
//! This crate is an internal part of `pathwave`, which re-exports its stable items.

mod agent;
mod area;
mod batch;
mod cell;
mod checksum;
mod cost;
pub mod crowd;
mod damage;
mod diffusion;
mod digraph;
mod direction;
mod edit;
mod error;
mod explanation;
mod extent;
mod field;
mod floors;
pub mod graph;
mod heuristic;
mod hex;
pub mod hpa;
mod inflation;
pub mod jps;
pub mod labels;
pub mod landmarks;
mod layer;
mod length;
mod limits;
pub mod links;
mod lock;
mod map;
pub mod mesh;
mod move_costs;
mod node;
mod overlay;
mod paths;
mod placement;
mod profile;
mod query;
mod reach;
mod region_map;
mod regions;
mod request;
mod scent;
mod sight;
mod space;
mod status;
#[cfg(feature = "serde")]
mod stored;
#[cfg(test)]
mod testing;
mod threads;
mod tie_rule;
pub mod tiling;
mod triage;
mod wide;

pub use agent::{Agent, DIAGONAL_SHARE, walk};
pub use batch::{Batch, Groups, Sink};
pub use cell::{Cell, Point};
pub use cost::{Cost, StepCosts, UNREACHED};
pub use crowd::{Aim, Body};
pub use damage::Damage;
pub use diffusion::{DiffusionPlan, DiffusionRun};
pub use direction::{Direction, Moves, Side};
pub use edit::{Edit, apply_edits};
pub use error::ModelError;
pub use explanation::{Cause, Explanation, explain};
pub use extent::{Extent, Rect};
pub use field::{
    FieldContents, FieldDetail, FieldGrid, FieldLayout, FieldPlan, FieldSample, FieldSpec,
    FieldWords, Flow, FlowCode, Orientation, PathTree, Seed, follow,
};
pub use floors::{Floor, PathPart};
pub use heuristic::{Guidance, Heuristic};
pub use hex::{HexLayout, squared_gap};
pub use inflation::Inflation;
pub use labels::Shortcut;
pub use layer::{Layer, Surface};
pub use length::Length;
pub use links::{Link, LinkId, LinkKind};
pub use lock::lock;
pub use map::{Map, Terrain};
pub use move_costs::{AnyCosts, ByteCosts, MoveCosts, Reversed, WideCosts};
pub use node::Node;
pub use overlay::{Overlay, OverlayEdit};
pub use paths::{
    Found, OwnedPath, Path, PathBuilder, Paths, PathsShare, PathsWriter, Pose, TakenLink,
};
pub use placement::Placement;
pub use profile::{DiagonalRule, Profile, Weight};
pub use query::{Goals, GroupKey, Query, Search};
pub use region_map::{RegionId, RegionMap};
pub use request::{End, Request};
pub use scent::{Scent, damped, diffused};
pub use sight::{Segment, SegmentWeight};
pub use space::Space;
pub use status::Status;
pub use threads::{Flag, Threads, block_on, can_await_gpu, is_blocking, try_spawn, yield_now};
pub use tie_rule::trace;
pub use triage::{Queries, Triage};
pub use wide::{Charge, CostScale, WeightOptions, WideWeight};
