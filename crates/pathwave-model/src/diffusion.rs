use std::cmp::Reverse;

use crate::{Cell, Layer, ModelError, Point, Scent};

/// The goals and the damped cells of one run of a diffusion, and how long it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct DiffusionRun {
    n_steps: Option<u32>,
    goals: Vec<(Cell, u32)>,
    damped: Vec<Cell>,
    damping: u8,
}

impl DiffusionRun {
    /// Starts afresh, and stops at the first step at which every reachable cell has a value.
    ///
    /// Without damping, climbing then arrives at a goal from each of those cells.
    pub fn until_settled() -> Self {
        Self { n_steps: None, goals: Vec::new(), damped: Vec::new(), damping: 0 }
    }

    /// Goes on from the values that are there, for `n_steps` steps.
    pub fn steps(n_steps: u32) -> Self {
        Self { n_steps: Some(n_steps), ..Self::until_settled() }
    }

    /// Holds `cell` at `strength` during this run.
    pub fn with_goal(mut self, cell: impl Into<Cell>, strength: u32) -> Self {
        self.goals.push((cell.into(), strength));
        self
    }

    /// Lets each of `cells` keep only `share` 256ths of its value in each step of this run.
    ///
    /// With the cells of pursuers here, each hides the goal from those behind it, and they spread.
    pub fn with_damping(mut self, cells: impl IntoIterator<Item = Cell>, share: u8) -> Self {
        (self.damped, self.damping) = (cells.into_iter().collect(), share);
        self
    }
}

/// A [`DiffusionRun`] as a backend needs it, for the layer as it is now.
#[derive(Clone, Debug)]
pub struct DiffusionPlan {
    /// `None` to start afresh and run until settled.
    pub n_steps: Option<u32>,
    /// One for each cell at most: the strongest there.
    pub goals: Vec<(Point, Scent)>,
    /// The cells that are damped.
    pub damped: Vec<Point>,
    /// What they keep, in 256ths.
    pub damping: u8,
}

impl DiffusionPlan {
    /// Drops the goals of no strength or where the unit does not fit, and damped cells off the map.
    ///
    /// # Errors
    /// If a goal is off the map.
    pub fn new(layer: &Layer, run: &DiffusionRun) -> Result<Self, ModelError> {
        let mut goals = Vec::with_capacity(run.goals.len());
        for &(cell, strength) in &run.goals {
            goals.push((layer.extent().locate(cell)?, Scent::of_strength(strength)));
        }
        goals.retain(|&(point, scent)| layer.fits(point) && scent != Scent::NONE);
        goals.sort_unstable_by_key(|&(point, scent)| (point, Reverse(scent)));
        goals.dedup_by_key(|&mut (point, _)| point);
        let damped = run.damped.iter().filter_map(|&cell| layer.extent().point(cell)).collect();
        Ok(Self { n_steps: run.n_steps, goals, damped, damping: run.damping })
    }
}
