//! What both backends need to build and to read distance labels.
//!
//! A [`Network`] is cut into nested regions by small vertex separators. The vertices of the
//! separators above a vertex are its *hubs*, and its *label* has its cost to and from each of them.
//! Every path has one highest vertex, which is a hub of both its ends, so the least sum over the
//! hubs that two labels share is the cost between their vertices.
//!
//! This is Dual-Hierarchy Labelling (Farhan, Koehler and Wang, 2025): a cost is that among the
//! vertices below the hub, and labels follow from [`Shortcuts`] without a search. Unlike there, arcs
//! are directed, and each cost comes with the tie rule's first arc, so that paths can be read too.
//!
//! After an edit each part is repaired in turn: the corners, the separators, and the shortcuts.

mod ageing;
mod branch;
mod corner_scan;
mod corners;
mod correspondence;
mod cut;
mod dissection;
mod file;
mod front;
mod goal_set;
mod hierarchy;
mod last;
mod leg;
mod lines;
mod network;
mod repair;
mod separators;
mod shortcuts;

pub use branch::Branch;
pub use corners::{Corner, Corners};
pub use correspondence::{Correspondence, Counterpart, HubRun};
pub use dissection::dissect;
pub use file::{LabelFileError, load, save};
pub use goal_set::LastsBySet;
pub use hierarchy::{Exit, Hierarchy, LABEL_ALIGNMENT, Region, Vertex};
pub use last::Last;
pub use leg::{Leg, LegCosts};
pub use network::{AT_HUB, Labelled, N_RANKS, Network, RANK_BITS};
pub use shortcuts::{RegionShortcuts, Shortcut, Shortcuts};
