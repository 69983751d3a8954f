//! Between the engine's cells and costs, and the numbers that the user gives and reads.

use std::fmt;

use pathwave::{Cell, Cost, Placement, StepCosts};

use crate::args::Place;
use crate::failure::Failure;

#[derive(Clone, Copy, Debug)]
pub struct Units {
    pub step_costs: StepCosts,
    /// With `--world`.
    pub placement: Option<Placement>,
}

/// One axis of a cell, or of its position.
#[derive(Clone, Copy, Debug)]
pub enum Coordinate {
    Cells(i32),
    Metres(f64),
}

impl Units {
    pub fn cell(&self, place: Place) -> Result<Cell, Failure> {
        let refuse = |found| {
            Failure::BadInput(format!("a cell is two whole numbers, such as 12,7, not {found}"))
        };
        match (place, self.placement) {
            (Place::Node(node), _) => Err(refuse(node.to_string())),
            (Place::Pair(position), Some(placement)) => Ok(placement.cell_at_f64(position)),
            // A coordinate beyond 32 bits is off the map like any other, which is a status and no error.
            (Place::Pair([x, y]), None) if x.fract() == 0.0 && y.fract() == 0.0 => {
                Ok(Cell::new(x as i32, y as i32))
            }
            (Place::Pair([x, y]), None) => {
                Err(refuse(format!("{x},{y}; positions in metres need --world")))
            }
        }
    }

    pub fn spell(&self, cell: Cell) -> [Coordinate; 2] {
        match self.placement {
            Some(placement) => {
                placement.position_of_f64(cell).map(|at| Coordinate::Metres(tidy(at)))
            }
            None => [cell.x, cell.y].map(Coordinate::Cells),
        }
    }

    /// In straight steps, or in metres, of the cheapest ground.
    pub fn length(&self, cost: Cost) -> f64 {
        let steps = self.step_costs.in_steps(cost);
        self.placement.map_or(steps, |placement| tidy(steps * placement.cell_size()))
    }

    pub fn nearest_cost(&self, length: f64) -> Cost {
        let steps = length / self.placement.map_or(1.0, Placement::cell_size);
        Cost((steps * f64::from(self.step_costs.straight())).round() as u32)
    }

    /// Compared as printed, so that a path's own cost, given as the limit, lets it through.
    pub fn highest_cost_within(&self, length: f64) -> Cost {
        let nearest = self.nearest_cost(length);
        if self.length(nearest) <= length { nearest } else { Cost(nearest.0 - 1) }
    }
}

/// To a nanometre, so that 0.15 does not print as 0.15000000000000002, nor 0 as -0.
fn tidy(metres: f64) -> f64 {
    (metres * 1e9).round() / 1e9 + 0.0
}

impl fmt::Display for Coordinate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cells(at) => at.fmt(f),
            Self::Metres(at) => at.fmt(f),
        }
    }
}
