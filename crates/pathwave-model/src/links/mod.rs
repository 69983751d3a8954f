//! One-way moves between any two cells: doors, ladders, teleporters.
//!
//! A map has [`Link`]s, and a layer keeps those that its unit can use as further arcs, in [`Links`]. Costs are
//! then found as ever, by a search or a field. What differs is the lower bound, since a link may be far
//! cheaper than it is long, and the tie rule, which first counts links.
//!
//! With few links, only walks need be searched for: [`LinkCosts`] has the costs between the links.

mod arcs;
mod bound;
mod flows;
mod link;
mod map;
mod table;
mod tie_rule;

pub use arcs::{LinkArc, Links};
pub use bound::{CheapLinks, LinkBound};
pub use flows::work_out_flows;
pub use link::{Link, LinkId, LinkKind};
pub use table::{Choices, LinkCosts};
pub use tie_rule::LinkTracer;
