//! What the solvers of a mesh are asked.

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::spot::Spot;
use crate::labels::Last;
use crate::{Cost, Status};

/// A request whose ends have been found.
#[derive(Clone, Debug)]
pub struct Located {
    /// Found or partial if there is a path. Otherwise the rest means nothing.
    pub(super) status: Status,
    pub(super) start: Spot,
    pub(super) aim: Aim,
    pub(super) bound: Option<Cost>,
}

#[derive(Clone, Debug)]
pub(super) enum Aim {
    /// With the index of the goal that it is, or is the nearest point to.
    One(Spot, u32),
    Set(Arc<GoalSet>),
}

#[derive(Debug)]
pub(super) struct GoalSet {
    /// For each goal as given.
    pub spots: Vec<Option<Spot>>,
    /// Each triangle that holds a goal, and the index of that, in order.
    pub holders: Vec<(u32, u32)>,
    pub regions: Vec<u32>,
    pub is_out_of_bounds: bool,
    pub lasts: OnceLock<Vec<Last>>,
    /// For a region that has no goal, where its partial paths end.
    pub nearest: Mutex<HashMap<u32, Option<(Spot, u32)>>>,
}
