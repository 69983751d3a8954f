//! The `pathfinding` crate's A*, given every fair advantage: precomputed moves, packed nodes and
//! the same heuristic.

use pathfinding::directed::astar::astar;
use pathwave::{Cost, Request};
use pathwave_model::{Guidance, Heuristic, Layer, Moves, Point};

/// A layer, prepared for the `pathfinding` crate.
#[derive(Debug)]
pub struct PathfindingCrate<'a> {
    layer: &'a Layer,
    exits: Vec<Moves>,
    heuristic: Heuristic,
}

impl<'a> PathfindingCrate<'a> {
    /// Works out the moves from each cell.
    pub fn new(layer: &'a Layer) -> Self {
        let exits = layer.extent().rect().points().map(|point| layer.exits(point)).collect();
        Self { layer, exits, heuristic: Heuristic::new(layer, Guidance::Distance) }
    }

    /// Finds a path to the first goal of `request`, and returns its cost.
    pub fn solve(&self, request: &Request) -> Option<Cost> {
        let extent = self.layer.extent();
        let (start, goal) = (extent.point(request.start())?, extent.point(request.goals()[0])?);
        let successors = |&from: &Point| {
            self.exits[extent.index(from)].iter().map(move |direction| {
                let to = from.step(direction);
                (to, self.layer.cost_into(to, direction))
            })
        };
        let estimate = |&point: &Point| self.heuristic.between(point, goal);
        astar(&start, successors, estimate, |&point| point == goal).map(|(_, cost)| Cost(cost))
    }
}
