//! The libraries that Pathwave is timed beside, each given every fair advantage.

use hierarchical_pathfinding::prelude::{MooreNeighborhood, PathCache, PathCacheConfig};
use pathfinding::directed::astar::astar;
use pathwave::{Cost, Request};
use pathwave_model::{Guidance, Heuristic, Layer, Moves, Point};

/// A layer, prepared for the `pathfinding` crate's A*: precomputed moves, packed nodes and the same
/// heuristic.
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

/// A layer, prepared for the `hierarchical_pathfinding` crate.
///
/// Its task is the easier one: it cuts corners, and prices a diagonal like a straight step.
#[derive(Debug)]
pub struct HierarchicalCrate<'a> {
    layer: &'a Layer,
    cache: PathCache<MooreNeighborhood>,
}

impl<'a> HierarchicalCrate<'a> {
    /// Builds its abstraction, with the paths inside each chunk cached.
    pub fn new(layer: &'a Layer, chunk_size: usize) -> Self {
        let (width, height) = (layer.extent().width as usize, layer.extent().height as usize);
        let (moves, settings) =
            (MooreNeighborhood::new(width, height), PathCacheConfig::with_chunk_size(chunk_size));
        Self { layer, cache: PathCache::new((width, height), weights_of(layer), moves, settings) }
    }

    /// Finds a path to the first goal of `request`, and returns its number of steps.
    pub fn solve(&self, request: &Request) -> Option<usize> {
        let [start, goal] =
            [request.start(), request.goals()[0]].map(|cell| (cell.x as usize, cell.y as usize));
        Some(
            self.cache
                .find_path(start, goal, weights_of(self.layer))?
                .resolve(weights_of(self.layer))
                .len(),
        )
    }
}

fn weights_of(layer: &Layer) -> impl Fn((usize, usize)) -> isize + Sync {
    |(x, y)| match layer.node(Point::new(x as u32, y as u32)).weight {
        0 => -1,
        weight => weight.into(),
    }
}
